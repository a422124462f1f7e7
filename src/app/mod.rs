//! Everything that knows the user: their settings, profiles, library and files.

pub(crate) mod export;
pub(crate) mod library;
pub mod settings;
pub(crate) mod tables;
