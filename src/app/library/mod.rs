//! The games that the user has opened, remembered on disk.
