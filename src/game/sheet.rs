//! Opening what a cue sheet names.
