//! Opening what the user named.
