//! gaxdeck in the place of the game: it finds room in RAM, and calls the driver's functions.

use std::ops::Range;

use super::block::{Block, Field};
use super::entry_points::{EntryPoints, Routine};
use super::locate::Linked;
use super::machine::{EXTERNAL_RAM, EXTERNAL_RAM_LEN, INTERNAL_RAM, Machine, Overlay, RETURN};
use crate::error::{Error, Result};
use crate::image::{Address, Image};

/// How long one call may take. On a console, a frame's work has to fit in one frame.
pub(super) const MAX_FRAMES_PER_CALL: u64 = 4;
/// The internal RAM below the stacks.
pub(super) const INTERNAL: Range<u32> = INTERNAL_RAM..INTERNAL_RAM + 0x7A00;
pub(super) const EXTERNAL: Range<u32> = EXTERNAL_RAM..EXTERNAL_RAM + EXTERNAL_RAM_LEN as u32;
/// The room left on both sides of each known variable of the driver, where it has a few more.
const MARGIN: u32 = 0x100;
/// The longest complaint that is read. The driver's have about 100 characters.
const MAX_COMPLAINT_LEN: usize = 200;

impl Linked {
    /// The longest stretch of `ram` that neither the driver's variables nor the image take up.
    pub(super) fn free_ram(&self, image: &Image, ram: Range<u32>) -> Range<u32> {
        let mut start = ram.start;
        if image.base().0 == ram.start {
            start += (image.bytes().len() as u32).next_multiple_of(4);
        }
        let inside = self.variables.iter().filter(|&variable| ram.contains(variable));
        let mut ends: Vec<u32> = inside.map(|variable| (variable & !3) - MARGIN).collect();
        ends.push(ram.end);
        ends.sort_unstable();
        let mut longest = ram.start..ram.start;
        for end in ends {
            if (start..end).len() > longest.len() {
                longest = start..end;
            }
            start = start.max(end + 2 * MARGIN);
        }
        longest
    }

    /// The block as `GAX2_new` fills it.
    pub(super) fn fresh_block(&self, image: &Image, overlay: &Overlay) -> Result<Block> {
        let mut machine = Machine::new(image, overlay, image.base());
        let address = self.free_ram(image, EXTERNAL).start;
        call(&mut machine, &self.entry_points, Routine::New, &[address])?;
        Ok(Block::new(machine.bus.read_bytes(address), image))
    }
}

impl Block {
    /// Puts the work memory behind the block, which is to lie at the start of `ram`.
    pub(super) fn lend(&mut self, ram: Range<u32>) {
        let start = ram.start + Self::LEN as u32;
        self.set(Field::WorkMemory, start);
        self.set(Field::WorkMemoryLen, ram.end.saturating_sub(start));
    }
}

/// Calls one of the driver's functions, and leaves the processor as it was.
pub(super) fn call(
    machine: &mut Machine,
    entry_points: &EntryPoints,
    routine: Routine,
    arguments: &[u32],
) -> Result<u32> {
    let interrupted = machine.cpu.clone();
    machine.enter(entry_points.need(routine)?.0 | 1, arguments);
    run_to(machine, entry_points, RETURN, MAX_FRAMES_PER_CALL)
        .map_err(|error| error.during(format_args!("in the driver's {}", routine.name())))?;
    let result = machine.cpu.registers[0];
    machine.cpu = interrupted;
    Ok(result)
}

/// Runs up to `goal`. If the driver shows its error screen on the way, that is the error.
pub(super) fn run_to(
    machine: &mut Machine,
    entry_points: &EntryPoints,
    goal: Address,
    max_frames: u64,
) -> Result<()> {
    machine.run_to(goal, entry_points.get(Routine::Assert), max_frames)?;
    if machine.place() == goal {
        return Ok(());
    }
    let text: [u8; MAX_COMPLAINT_LEN] = machine.bus.read_bytes(machine.cpu.registers[1]);
    let is_text = |byte: &&u8| byte.is_ascii_graphic() || **byte == b' ';
    let complaint: String = text.iter().take_while(is_text).map(|&byte| char::from(byte)).collect();
    Err(Error::request(format!("it stops with its error screen: {complaint}")))
}

/// Runs `GAX2_init` on a block, which it first writes to `address`.
pub(super) fn init(
    machine: &mut Machine,
    entry_points: &EntryPoints,
    block: &Block,
    address: u32,
) -> Result<()> {
    machine.bus.write_bytes(address, block.own_bytes());
    let has_started = call(machine, entry_points, Routine::Init, &[address])? & 0xFF != 0;
    if !has_started {
        return Err(Error::request("the driver's GAX2_init refuses to start so"));
    }
    Ok(())
}
