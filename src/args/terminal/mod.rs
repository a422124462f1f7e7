//! The terminal, signals and job control.
