//! A library of 3,000 ROMs.

fn main() {}
