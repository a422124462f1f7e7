//! The cartridge machine against mGBA.

fn main() {}
