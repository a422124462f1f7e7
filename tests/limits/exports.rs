//! The limits of exports.
