//! Five minutes of playing on a busy machine.

fn main() {}
