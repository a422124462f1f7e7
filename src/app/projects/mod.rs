//! Projects and patches on disk.

mod patch;

pub(crate) use patch::{PatchOutput, rom_of};
