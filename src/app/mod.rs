//! Everything that knows the user: their settings, profiles, library and files.

pub(crate) mod convert;
pub(crate) mod desktop;
pub(crate) mod export;
pub(crate) mod folders;
pub(crate) mod kinds;
pub(crate) mod library;
pub(crate) mod open;
pub(crate) mod profiles;
pub(crate) mod projects;
pub(crate) mod settings;
pub(crate) mod tables;
pub(crate) mod threads;
pub(crate) mod unused;
pub(crate) mod verify;
pub(crate) mod watch;
