//! The workstation, driven through a pseudo-terminal as a user would drive it.

#![cfg(all(unix, feature = "cli"))]

#[path = "../support/mod.rs"]
mod support;

mod effects;
mod faults;
mod library;
mod listening;
mod player;
mod screens;
mod session;
mod sound;
mod tones;
