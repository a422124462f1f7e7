//! The engine and the exact mixers, against the original drivers' output and the specifications.

#[path = "../support/mod.rs"]
mod support;

mod vectors;
