//! The library, through `gaxdeck library`.

#[path = "../support/mod.rs"]
mod support;

mod changes;
mod home;
mod listing;
mod stored;
