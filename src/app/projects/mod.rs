//! Projects and patches on disk.

mod patch;

pub(crate) use patch::{PatchOutput, patch, rom_of};
