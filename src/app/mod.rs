//! Everything that knows the user: their settings, profiles, library and files.

#[cfg(feature = "cli")]
pub(crate) mod convert;
#[cfg(feature = "cli")]
pub(crate) mod desktop;
#[cfg(feature = "cli")]
pub(crate) mod export;
pub(crate) mod folders;
#[cfg(feature = "cli")]
pub(crate) mod kinds;
#[cfg(feature = "cli")]
pub(crate) mod library;
#[cfg(feature = "cli")]
pub(crate) mod open;
#[cfg(feature = "cli")]
pub(crate) mod profiles;
#[cfg(feature = "cli")]
pub(crate) mod projects;
pub mod settings;
#[cfg(feature = "cli")]
pub(crate) mod tables;
#[cfg(feature = "cli")]
pub(crate) mod threads;
#[cfg(feature = "cli")]
pub(crate) mod verify;
#[cfg(feature = "cli")]
pub(crate) mod watch;
