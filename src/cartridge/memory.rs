//! Asking the driver how much work memory a song needs.

use super::Cartridge;
use super::block::Block;
use super::host::EXTERNAL;
use super::locate::Linked;
use crate::engine::Setup;
use crate::error::Result;

/// The bytes after the work memory that are watched. Builds without checks just write on.
const GUARD_LEN: u32 = 0x1000;
const GUARD: [u8; GUARD_LEN as usize] = [0xA5; _];

impl Cartridge {
    /// The least work memory, in bytes, with which the driver starts `setup` and stays inside it.
    ///
    /// # Errors
    /// As [`Self::start`], which includes a song that no console has the memory for.
    pub fn work_memory_needed(&self, setup: &Setup) -> Result<u32> {
        let linked = self.linked(setup)?;
        let block = self.block_for(linked, setup)?;
        let ram = linked.free_ram(self.image(), EXTERNAL);
        let mut enough = (ram.len() as u32).saturating_sub(Block::LEN as u32 + GUARD_LEN);
        self.stays_inside(linked, block, ram.start, enough)?;
        let mut too_little = 0;
        while enough - too_little > 1 {
            let len = enough.midpoint(too_little);
            if self.stays_inside(linked, block, ram.start, len).unwrap_or(false) {
                enough = len;
            } else {
                too_little = len;
            }
        }
        Ok(enough)
    }

    /// Starts the driver with `len` bytes, and mixes into both halves of its buffer.
    fn stays_inside(&self, linked: &Linked, mut block: Block, at: u32, len: u32) -> Result<bool> {
        let end = at + Block::LEN as u32 + len;
        block.lend(at..end);
        let mut machine = self.machine();
        machine.bus.write_bytes(end, &GUARD);
        let mut started = self.start_rom(machine, linked, block, at)?;
        started.run_frame()?;
        started.run_frame()?;
        Ok(started.machine.bus.read_bytes(end) == GUARD)
    }
}
