//! The limits of files that are opened.
