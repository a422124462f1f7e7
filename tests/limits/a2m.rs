//! The limits of A2M.
