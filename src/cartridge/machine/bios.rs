//! What the BIOS does for sound code: interrupts, waiting, division and copying.

use super::Machine;
use super::bus::{Bus, EXTERNAL_RAM_LEN};
use super::cpu::{LR, SP};
use super::io::Transfer;
use crate::error::{Error, Result};

/// Where an interrupt handler returns to. There is no code there, so the machine takes over.
pub(super) const INTERRUPT_RETURN: u32 = 0x138;
/// Where a program leaves the address of its interrupt handler.
const HANDLER: u32 = 0x0300_7FFC;
/// Where that handler notes the interrupts that it has served.
const SERVED: u32 = 0x0300_7FF8;
const SAVED_REGISTERS: [usize; 6] = [0, 1, 2, 3, 12, LR];

const RESET_RAM: u8 = 0x01;
const HALT: u8 = 0x02;
const WAIT_FOR_INTERRUPT: u8 = 0x04;
const WAIT_FOR_FRAME: u8 = 0x05;
const DIVIDE: u8 = 0x06;
const DIVIDE_REVERSED: u8 = 0x07;
const SQUARE_ROOT: u8 = 0x08;
const COPY: u8 = 0x0B;
const FAST_COPY: u8 = 0x0C;
const UNPACK_LZ77: u8 = 0x11;
const UNPACK_LZ77_TO_VIDEO: u8 = 0x12;
const SET_SOUND_BIAS: u8 = 0x19;

impl Machine {
    pub(super) fn enter_interrupt(&mut self) {
        self.cpu.enter_interrupt();
        for index in SAVED_REGISTERS.into_iter().rev() {
            self.cpu.registers[SP] = self.cpu.registers[SP].wrapping_sub(4);
            self.bus.write::<4>(self.cpu.registers[SP], self.cpu.registers[index]);
        }
        self.cpu.registers[0] = 0x0400_0000;
        self.cpu.registers[LR] = INTERRUPT_RETURN;
        self.cpu.jump(self.bus.read::<4>(HANDLER));
    }

    pub(super) fn leave_interrupt(&mut self) {
        for index in SAVED_REGISTERS {
            self.cpu.registers[index] = self.bus.read::<4>(self.cpu.registers[SP]);
            self.cpu.registers[SP] = self.cpu.registers[SP].wrapping_add(4);
        }
        let interrupted = self.cpu.registers[LR].wrapping_sub(4);
        self.cpu.restore_status();
        self.cpu.jump(interrupted);
    }

    pub(super) fn serve(&mut self, service: u8) -> Result<()> {
        let [r0, r1, r2, ..] = self.cpu.registers;
        match service {
            RESET_RAM => self.reset_ram(r0),
            HALT => self.halt(),
            WAIT_FOR_INTERRUPT => self.wait_for(r1, r0 != 0),
            WAIT_FOR_FRAME => self.wait_for(1, true),
            DIVIDE => self.divide(r0, r1)?,
            DIVIDE_REVERSED => self.divide(r1, r0)?,
            SQUARE_ROOT => self.cpu.registers[0] = r0.isqrt(),
            COPY => self.bus.copy(transfer(r0, r1, r2, r2 & 1 << 26 != 0)),
            FAST_COPY => {
                let words = transfer(r0, r1, r2, true);
                self.bus.copy(Transfer { count: words.count.next_multiple_of(8), ..words });
            }
            UNPACK_LZ77 | UNPACK_LZ77_TO_VIDEO => unpack_lz77(&mut self.bus, r0, r1),
            SET_SOUND_BIAS => {}
            _ => {
                self.cpu.repeat();
                return Err(Error::unsupported(format!(
                    "the code needs BIOS call {service:#04x}, which gaxdeck's machine does not have"
                )));
            }
        }
        Ok(())
    }

    fn reset_ram(&mut self, parts: u32) {
        // Clearing takes time, which keeps a loop of such calls within the limit on steps.
        self.bus.steps_left -= (EXTERNAL_RAM_LEN / 32) as i64;
        if parts & 1 != 0 {
            self.bus.clear_external_ram();
        }
        if parts & 2 != 0 {
            self.bus.clear_internal_ram();
        }
    }

    fn halt(&mut self) {
        self.bus.io.is_halted = true;
        self.bus.steps_left = self.bus.steps_left.min(0);
    }

    /// The call is made again after each interrupt, until one of `wanted` has been served.
    fn wait_for(&mut self, wanted: u32, must_be_new: bool) {
        self.bus.io.allow_interrupts();
        let served = self.bus.read::<2>(SERVED);
        self.bus.write::<2>(SERVED, served & !wanted);
        let counts = self.is_waiting || !must_be_new;
        self.is_waiting = !counts || served & wanted == 0;
        if self.is_waiting {
            self.cpu.repeat();
            self.halt();
        }
    }

    fn divide(&mut self, dividend: u32, divisor: u32) -> Result<()> {
        if divisor == 0 {
            return Err(Error::malformed("the code divides by zero, which hangs a console"));
        }
        let quotient = dividend.cast_signed().wrapping_div(divisor.cast_signed());
        let remainder = dividend.cast_signed().wrapping_rem(divisor.cast_signed());
        self.cpu.registers[0] = quotient.cast_unsigned();
        self.cpu.registers[1] = remainder.cast_unsigned();
        self.cpu.registers[3] = quotient.unsigned_abs();
        Ok(())
    }
}

fn transfer(from: u32, to: u32, control: u32, is_words: bool) -> Transfer {
    let unit = if is_words { 4 } else { 2 };
    let is_fill = control & 1 << 24 != 0;
    let from_step = if is_fill { 0 } else { unit };
    Transfer { from, to, count: control & 0x1F_FFFF, is_words, from_step, to_step: unit }
}

/// Games keep the code for their internal RAM packed so.
fn unpack_lz77(bus: &mut Bus, source: u32, start: u32) {
    let len = (bus.read::<4>(source) >> 8).min(EXTERNAL_RAM_LEN as u32);
    bus.steps_left -= i64::from(len);
    if !matches!(start >> 24, 2 | 3) {
        return;
    }
    let mut from = source.wrapping_add(3);
    let mut next_byte = |bus: &mut Bus| {
        from = from.wrapping_add(1);
        bus.read::<1>(from)
    };
    let mut to = start;
    while to < start + len {
        let kinds = next_byte(bus);
        for is_repeat in (0..8).rev().map(|index| kinds >> index & 1 == 1) {
            if to >= start + len {
                break;
            }
            let first = next_byte(bus);
            if !is_repeat {
                bus.write::<1>(to, first);
                to += 1;
                continue;
            }
            let distance = ((first & 15) << 8 | next_byte(bus)) + 1;
            for _ in 0..(first >> 4) + 3 {
                let byte = bus.read::<1>(to - distance);
                bus.write::<1>(to, byte);
                to += 1;
            }
        }
    }
}
