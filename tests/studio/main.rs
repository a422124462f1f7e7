//! The studio mixer's sound, by measurement.

#[path = "../support/mod.rs"]
mod support;

mod effects;
mod levels;
mod loops;
mod measure;
mod resampling;
mod rig;
mod songs;
