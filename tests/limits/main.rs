//! Tries the limits of `docs/limits.md`, at them and past them, under caps on memory and time.
//!
//! Run it with `cargo test --release --test limits`. `GAXDECK_PROGRAM` names another build to try.

#![cfg(target_os = "linux")]
#![allow(dead_code, reason = "other test programs use the rest of the borrowed modules")]

#[path = "../anm/assemble.rs"]
mod assemble;
#[path = "../containers/build.rs"]
mod build;
#[path = "../tui/session.rs"]
mod session;
#[path = "../support/mod.rs"]
mod support;

mod a2m;
mod anm;
mod cartridge;
mod effects;
mod exports;
mod files;
mod objects;
mod projects;
mod rendering;
mod seven_zip;
mod trial;
mod workstation;
