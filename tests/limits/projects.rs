//! The limits of projects.
