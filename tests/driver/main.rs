//! The engine and the exact mixers, against the original drivers' output and the specifications.

#[path = "../support/mod.rs"]
mod support;

mod damage;
mod near_misses;
mod sheets;
mod timing;
mod vectors;
mod versions;
