//! Packing a project into a copy of a game's ROM.
//!
//! Only what differs from the ROM is written. A song keeps its address wherever its record fits
//! there, so that its number, its name and every way in which the game reaches it stay right.

mod apply;
mod blocks;
mod effect;
mod format;
mod memory;
mod pairing;
mod plan;
mod rom;
mod rows;
mod space;

pub(crate) use format::{PatchFormat, moved_len};
pub(crate) use memory::Demand;
pub use rom::Rom;

use super::{PackOptions, Project};
use crate::error::Result;
use crate::image::Image;
use plan::Plan;

/// A copy of a ROM with changes in it.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Patched {
    /// The whole ROM.
    pub image: Image,
    /// Everything that was written, in words, each after its address. Empty if the ROM has it all
    /// already.
    pub changes: Vec<String>,
    /// What may not sound or work as meant.
    pub warnings: Vec<String>,
}

impl Project {
    /// Puts what differs from `rom` into a copy of it, in the ROM's own layout.
    ///
    /// # Errors
    /// If the ROM has no room, or it is unclear which song one of the project's replaces. Unless
    /// [`PackOptions::insist`] is set, also if a song needs more work memory than the game is known
    /// to have, or a bank is over 1 MB before 3.04.
    pub fn pack_into(&self, rom: &Rom, options: &PackOptions) -> Result<Patched> {
        apply::apply(&Plan::of_project(self, rom, options)?, rom, options)
    }
}
