//! Projects and patches on disk.
