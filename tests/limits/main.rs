//! Tries each limit of `docs/limits.md`, at it and past it, under caps on memory and time.
//!
//! Run it with `cargo test --release --test limits`. `GAXDECK_PROGRAM` names another build to try.

#[path = "../support/mod.rs"]
mod support;

mod a2m;
mod anm;
mod cap;
mod effects;
mod exports;
mod files;
mod projects;
mod rendering;
