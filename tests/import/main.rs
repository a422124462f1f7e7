//! Importing tracker modules.

#[path = "../support/mod.rs"]
mod support;

mod commands;
mod common;
mod damage;
mod modules;
mod score;
mod sound;
