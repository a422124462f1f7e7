//! Running a GSF from its entry point up to the driver's start.
//!
//! Nothing here depends on the driver's version. The start is the last call with a ready parameter
//! block before the sound hardware is set up.

use super::block::Block;
use super::code::is_ram;
use super::machine::{LR, Machine, Overlay};
use crate::error::{Error, Result};
use crate::image::{Address, Image};

/// A rip's start-up takes some ten thousand steps, and a whole game's may clear all memory.
const MAX_STEPS: u32 = 2_000_000;
/// Waiting takes few steps. This is ten seconds.
const MAX_FRAMES: u64 = 600;

/// How a GSF starts its driver.
#[derive(Debug, Clone)]
pub(super) struct Boot {
    entry: Address,
    /// The steps from the entry point to the first instruction of `GAX2_init`.
    steps: u32,
    pub(super) block_address: Address,
    pub(super) block: Block,
}

impl Boot {
    pub(super) fn run(image: &Image, overlay: &Overlay, entry: Address) -> Result<Self> {
        let mut machine = Machine::new(image, overlay, entry);
        let mut candidate = None;
        let mut started: Option<(Self, u64)> = None;
        for steps in 1..=MAX_STEPS {
            let place = machine.place();
            let following = place + machine.cpu.instruction_len();
            if let Err(error) = step(&mut machine) {
                return started.map(|(boot, _)| boot).ok_or(error);
            }
            let has_jumped = machine.place() != following && machine.place() != place;
            if has_jumped && is_function_entry(&mut machine, following) {
                let block_address = Address(machine.cpu.registers[0]);
                if let Some(block) = ready_block(&mut machine, image, block_address) {
                    candidate = Some(Self { entry, steps, block_address, block });
                }
            }
            if machine.take_sound_set_up()
                && let Some(boot) = candidate.take()
            {
                started = Some((boot, machine.frames()));
            }
            // A game's own start-up may start a song, which the ripper's code replaces at once.
            let is_settled =
                |(_, frame): &mut (Self, u64)| machine.is_halted() || machine.frames() > *frame + 1;
            if let Some((boot, _)) = started.take_if(is_settled) {
                return Ok(boot);
            }
            if machine.frames() > MAX_FRAMES {
                break;
            }
        }
        Err(Error::limit(format!(
            "it has not started GAX within {MAX_STEPS} instructions and {MAX_FRAMES} frames"
        )))
    }

    /// A machine that is about to run `GAX2_init`.
    pub(super) fn replay(&self, image: &Image, overlay: &Overlay) -> Result<Machine> {
        let mut machine = Machine::new(image, overlay, self.entry);
        for _ in 0..self.steps {
            machine.step()?;
        }
        Ok(machine)
    }
}

/// One step. Code that leads nowhere fails at once, since a set has hundreds of files to run.
fn step(machine: &mut Machine) -> Result<()> {
    const ARM_BRANCH_TO_ITSELF: u32 = 0xEAFF_FFFE;
    const THUMB_BRANCH_TO_ITSELF: u32 = 0xE7FE;

    let place = machine.place();
    let word = machine.bus.read::<4>(place.0);
    let half = machine.bus.read::<2>(place.0);
    let is_stuck = match machine.cpu.instruction_len() {
        2 => half == THUMB_BRANCH_TO_ITSELF,
        _ => word == ARM_BRANCH_TO_ITSELF,
    };
    let is_in_bios = place.0 >> 24 == 0;
    if word == 0 && !is_in_bios || is_stuck && !machine.can_be_interrupted() {
        return Err(Error::malformed("its code ends before it has started GAX").at(place));
    }
    machine.step()
}

/// Whether the jump that has just been made is a call, or leads to a prologue as a tail call does.
fn is_function_entry(machine: &mut Machine, following: Address) -> bool {
    let pushes_link = machine.bus.read::<2>(machine.place().0) >> 8 == 0xB5;
    machine.cpu.registers[LR] & !1 == following.0 || pushes_link
}

fn ready_block(machine: &mut Machine, image: &Image, address: Address) -> Option<Block> {
    if !is_ram(address.0) || !address.is_aligned() {
        return None;
    }
    let block = Block::new(machine.bus.read_bytes(address.0), image);
    block.is_ready(image).then_some(block)
}
