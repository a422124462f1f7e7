//! The threads that long jobs share.

pub(crate) fn prepare_pool() {}
