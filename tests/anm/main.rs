//! ANM files, their script machine and their renderer.

#![cfg(feature = "anm")]

#[path = "../support/mod.rs"]
mod support;

mod assemble;
mod bad_input;
mod commands;
mod container;
mod drawing;
mod harness;
mod machine;
mod properties;
mod vectors;
