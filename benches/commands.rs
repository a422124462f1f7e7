//! Whole commands against the module players.

fn main() {}
