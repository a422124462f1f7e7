//! Projects: unpacking, the text formats, packing, patching, and the demo games.

#[path = "../support/mod.rs"]
mod support;

mod banks;
mod commands;
mod common;
mod demo;
mod hacks;
mod manual;
mod mistakes;
mod patch;
mod random;
mod round_trip;
mod samples;
