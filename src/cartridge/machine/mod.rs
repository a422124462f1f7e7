//! As much of a Game Boy Advance as sound code needs.
//!
//! It is a sandbox: the code reaches nothing but this memory, and every way of running it has a
//! limit. Time passes a scan line at a time, and an instruction counts as one cycle, so that
//! whatever keeps up on a console does so here.

mod bios;
mod bus;
mod cpu;
mod io;
mod rom;

use std::fmt;

pub(super) use bus::{Bus, EXTERNAL_RAM, EXTERNAL_RAM_LEN, INTERNAL_RAM};
pub(super) use cpu::LR;
pub(super) use io::Fifo;
pub(super) use rom::Overlay;

use self::cpu::{Cpu, SP, Trap};
use self::io::{CYCLES_PER_LINE, LINES_PER_FRAME};
use self::rom::Reads;
use crate::error::{Error, Result};
use crate::image::{Address, Image};

/// Where a function returns to when gaxdeck has called it. There is no code there.
pub(super) const RETURN: Address = Address(0x100);
/// No instruction is at an odd address.
const NOWHERE: u32 = 1;

/// A clone is a saved state.
#[derive(Clone)]
pub(super) struct Machine {
    pub(super) cpu: Cpu,
    pub(super) bus: Bus,
    /// Whether the program is inside a BIOS call that waits for an interrupt.
    is_waiting: bool,
    lines: u64,
}

impl fmt::Debug for Machine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Machine(at {} in frame {})", self.place(), self.frames())
    }
}

impl Machine {
    /// Switched on, and about to run the start of the image.
    pub(super) fn new(image: &Image, overlay: &Overlay, entry: Address) -> Self {
        let bus = Bus::new(image, overlay);
        Self { cpu: Cpu::new(entry.0), bus, is_waiting: false, lines: 0 }
    }

    /// The address of the next instruction.
    pub(super) fn place(&self) -> Address {
        Address(self.cpu.place())
    }

    /// The frames that have passed.
    pub(super) fn frames(&self) -> u64 {
        self.lines / u64::from(LINES_PER_FRAME)
    }

    pub(super) fn is_halted(&self) -> bool {
        self.bus.io.is_halted
    }

    pub(super) fn can_be_interrupted(&self) -> bool {
        self.bus.io.allows_interrupts() && self.cpu.takes_interrupts()
    }

    /// Whether a DMA channel has been aimed at a sound queue since this was last asked.
    pub(super) fn take_sound_set_up(&mut self) -> bool {
        std::mem::take(&mut self.bus.io.has_aimed_at_sound)
    }

    /// From now on, keeps a record of what is read from the cartridge.
    pub(super) fn note_reads(&mut self) {
        self.bus.rom.note_reads();
    }

    pub(super) fn reads(&self) -> Option<&Reads> {
        self.bus.rom.reads.as_ref()
    }

    fn next_line(&mut self) {
        self.lines += 1;
        self.bus.io.next_line();
        if self.bus.io.has_interrupt() {
            self.bus.io.is_halted = false;
            if self.can_be_interrupted() {
                self.enter_interrupt();
            }
        }
        if !self.is_halted() {
            self.bus.steps_left += i64::from(CYCLES_PER_LINE);
        }
    }

    /// Runs to the end of the line, or to one of `stops`.
    fn finish_line(&mut self, stops: [u32; 2]) -> Result<()> {
        while let Err(trap) = self.cpu.run(&mut self.bus, stops) {
            let served = match trap {
                Trap::Service(service) => self.serve(service),
                Trap::NoCode if self.cpu.place() == bios::INTERRUPT_RETURN => {
                    self.leave_interrupt();
                    Ok(())
                }
                Trap::NoCode => Err(Error::malformed("the code jumps to where there is none")),
                Trap::Undefined => {
                    self.cpu.repeat();
                    Err(Error::malformed("the code runs into something that is no instruction"))
                }
            };
            served.map_err(|error| error.at(self.place()))?;
        }
        Ok(())
    }

    /// Runs one instruction, or else moves on to the next line.
    pub(super) fn step(&mut self) -> Result<()> {
        if self.bus.steps_left <= 0 {
            self.next_line();
            return Ok(());
        }
        self.run_one_instruction()
    }

    /// Runs an instruction, whether or not the line has time left for it.
    pub(super) fn run_one_instruction(&mut self) -> Result<()> {
        let later = self.bus.steps_left - 1;
        self.bus.steps_left = 1;
        self.finish_line([NOWHERE; 2])?;
        if !self.is_halted() {
            self.bus.steps_left += later;
        }
        Ok(())
    }

    /// Runs until the next instruction is at `goal` or at `other`, which may be so already.
    pub(super) fn run_to(
        &mut self,
        goal: Address,
        other: Option<Address>,
        max_frames: u64,
    ) -> Result<()> {
        let stops = [goal.0, other.map_or(NOWHERE, |other| other.0)];
        for _ in 0..max_frames * u64::from(LINES_PER_FRAME) {
            self.finish_line(stops)?;
            if stops.contains(&self.cpu.place()) {
                return Ok(());
            }
            self.next_line();
        }
        let message = format!("the code hangs: it has not finished after {max_frames} frames");
        Err(Error::limit(message).at(self.place()))
    }

    /// Runs to the end of the frame that begins next, or that has begun.
    pub(super) fn run_frame(&mut self) -> Result<()> {
        loop {
            self.finish_line([NOWHERE; 2])?;
            self.next_line();
            if self.bus.io.is_frame_over() {
                return self.finish_line([NOWHERE; 2]);
            }
        }
    }

    /// Makes ready to run a function that returns to [`RETURN`], undisturbed by interrupts. The
    /// address is odd for Thumb code.
    pub(super) fn enter(&mut self, function: u32, arguments: &[u32]) {
        self.cpu.registers[..arguments.len()].copy_from_slice(arguments);
        self.cpu.registers[LR] = RETURN.0;
        self.cpu.mask_interrupts();
        self.cpu.exchange(function);
    }

    /// Puts bytes on the stack, and gives their address.
    pub(super) fn push(&mut self, bytes: &[u8]) -> u32 {
        let address = self.cpu.registers[SP].wrapping_sub(bytes.len() as u32);
        self.cpu.registers[SP] = address;
        self.bus.write_bytes(address, bytes);
        address
    }

    pub(super) fn pop(&mut self, len: usize) {
        self.cpu.registers[SP] = self.cpu.registers[SP].wrapping_add(len as u32);
    }

    /// Replaces `samples` by what the DMA brings to `fifo` in a frame: none if it is not running.
    pub(super) fn take_sound(&mut self, fifo: Fifo, samples: &mut Vec<i8>) {
        samples.clear();
        let Some(playing) = self.bus.io.play_frame(fifo) else { return };
        if playing.is_audible {
            let addresses = (0..playing.len).map(|index| playing.address.wrapping_add(index));
            samples.extend(addresses.map(|address| self.bus.read::<1>(address) as i8));
        } else {
            samples.resize(playing.len as usize, 0);
        }
    }
}
