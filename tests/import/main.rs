//! Importing tracker modules.

#[path = "../support/mod.rs"]
mod support;

mod commands;
mod common;
mod modules;
mod score;
mod sound;
