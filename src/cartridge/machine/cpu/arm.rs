//! The ARM instruction set.

use super::alu::{Operand, is_test};
use super::transfer::{Multiple, load_half, load_signed_byte, load_signed_half, load_word};
use super::{
    Bus, Cpu, LR, MODE_BITS, Outcome, PC, THUMB_BIT, Trap, USER, bank_of, bit, bits, sign_extend,
};

const ALWAYS: u32 = 14;

// The bits that several kinds of instruction have in common.
const SETS_FLAGS: u32 = 20;
const IS_LOAD: u32 = 20;
const WRITES_BACK: u32 = 21;
const GOES_UP: u32 = 23;
const MOVES_FIRST: u32 = 24;

/// The register whose number starts at bit `lowest`.
#[inline(always)]
fn register(op: u32, lowest: u32) -> usize {
    bits(op, lowest, 4) as usize
}

/// The tests that set no flags are other instructions.
#[inline(always)]
fn is_status_transfer(op: u32) -> bool {
    op & 0x0190_0000 == 0x0100_0000
}

impl Cpu {
    #[inline(always)]
    pub(super) fn run_arm(&mut self, op: u32, bus: &mut Bus) -> Outcome {
        if op >> 28 != ALWAYS && !self.holds(op >> 28) {
            return Ok(());
        }
        match bits(op, 25, 3) {
            0 if op & 0xF0 == 0x90 => return self.multiply_or_swap(op, bus),
            0 if op & 0x90 == 0x90 => return self.transfer_half(op, bus),
            0 if is_status_transfer(op) => return self.exchange_or_status(op),
            0 if bit(op, 4) => {
                // Reading the amount takes a cycle, in which the program counter moves on.
                self.registers[PC] += 4;
                let amount = self.registers[register(op, 8)];
                let operand = self.shift(bits(op, 5, 2), self.registers[register(op, 0)], amount);
                self.process(op, operand);
            }
            0 => self.process(op, self.shifted_register(op)),
            1 if is_status_transfer(op) => self.write_status(op, self.constant(op).value),
            1 => self.process(op, self.constant(op)),
            2 => self.transfer_word_or_byte(op, bits(op, 0, 12), bus),
            3 if bit(op, 4) => return Err(Trap::Undefined),
            3 => self.transfer_word_or_byte(op, self.shifted_register(op).value, bus),
            4 => self.transfer_list(op, bus),
            5 => {
                if bit(op, 24) {
                    self.registers[LR] = self.next;
                }
                self.next = self.registers[PC].wrapping_add(sign_extend(op, 24) << 2);
            }
            7 if bit(op, 24) => return Err(Trap::Service(bits(op, 16, 8) as u8)),
            _ => return Err(Trap::Undefined),
        }
        Ok(())
    }

    #[inline(always)]
    fn shifted_register(&self, op: u32) -> Operand {
        self.shift_by_constant(bits(op, 5, 2), self.registers[register(op, 0)], bits(op, 7, 5))
    }

    #[inline(always)]
    fn constant(&self, op: u32) -> Operand {
        let rotation = 2 * bits(op, 8, 4);
        let value = bits(op, 0, 8).rotate_right(rotation);
        Operand { value, carry: if rotation == 0 { self.flags.carry } else { bit(value, 31) } }
    }

    #[inline(always)]
    fn process(&mut self, op: u32, operand: Operand) {
        let operation = bits(op, 21, 4);
        let first = self.registers[register(op, 16)];
        let result = self.calculate(operation, first, operand, bit(op, SETS_FLAGS));
        let target = register(op, 12);
        if target == PC && bit(op, SETS_FLAGS) {
            self.restore_status();
        }
        if !is_test(operation) {
            self.set_register(target, result);
        }
    }

    #[inline(always)]
    fn multiply_or_swap(&mut self, op: u32, bus: &mut Bus) -> Outcome {
        let a = self.registers[register(op, 0)];
        let b = self.registers[register(op, 8)];
        let high = register(op, 16);
        let low = register(op, 12);
        let accumulates = bit(op, 21);
        match bits(op, 22, 3) {
            0 => {
                let addend = if accumulates { self.registers[low] } else { 0 };
                let result = a.wrapping_mul(b).wrapping_add(addend);
                self.registers[high] = result;
                if bit(op, SETS_FLAGS) {
                    self.set_sign_and_zero(result);
                }
            }
            2 => self.finish_long_product(op, u64::from(a) * u64::from(b)),
            3 => {
                let product = i64::from(a.cast_signed()) * i64::from(b.cast_signed());
                self.finish_long_product(op, product.cast_unsigned());
            }
            4 => {
                let address = self.registers[high];
                self.registers[low] = load_word(bus, address);
                bus.write::<4>(address, a);
            }
            5 => {
                let address = self.registers[high];
                self.registers[low] = bus.read::<1>(address);
                bus.write::<1>(address, a);
            }
            _ => return Err(Trap::Undefined),
        }
        Ok(())
    }

    fn finish_long_product(&mut self, op: u32, mut result: u64) {
        let high = register(op, 16);
        let low = register(op, 12);
        if bit(op, 21) {
            let addend = u64::from(self.registers[high]) << 32 | u64::from(self.registers[low]);
            result = result.wrapping_add(addend);
        }
        self.registers[low] = result as u32;
        self.registers[high] = (result >> 32) as u32;
        if bit(op, SETS_FLAGS) {
            self.flags.negative = result >> 63 != 0;
            self.flags.zero = result == 0;
        }
    }

    fn exchange_or_status(&mut self, op: u32) -> Outcome {
        let source = self.registers[register(op, 0)];
        if op & 0x0FFF_FFF0 == 0x012F_FF10 {
            self.exchange(source);
        } else if op & 0xF0 != 0 {
            return Err(Trap::Undefined);
        } else if bit(op, 21) {
            self.write_status(op, source);
        } else {
            let status = if bit(op, 22) { self.saved_status() } else { self.status() };
            self.registers[register(op, 12)] = status;
        }
        Ok(())
    }

    fn write_status(&mut self, op: u32, value: u32) {
        let mut mask = 0;
        if bit(op, 19) {
            mask |= 0xF000_0000;
        }
        if bit(op, 16) && self.control & MODE_BITS != USER {
            mask |= 0xFF;
        }
        if bit(op, 22) {
            let saved = &mut self.banks[bank_of(self.control)].saved_status;
            *saved = *saved & !mask | value & mask;
        } else {
            mask &= !THUMB_BIT;
            self.set_status(self.status() & !mask | value & mask);
        }
    }

    /// The address of a transfer, with the base written back if the instruction asks for that.
    #[inline(always)]
    fn indexed_address(&mut self, op: u32, offset: u32) -> u32 {
        let base = self.registers[register(op, 16)];
        let moved =
            if bit(op, GOES_UP) { base.wrapping_add(offset) } else { base.wrapping_sub(offset) };
        if !bit(op, MOVES_FIRST) || bit(op, WRITES_BACK) {
            self.registers[register(op, 16)] = moved;
        }
        if bit(op, MOVES_FIRST) { moved } else { base }
    }

    #[inline(always)]
    fn transfer_word_or_byte(&mut self, op: u32, offset: u32, bus: &mut Bus) {
        let index = register(op, 12);
        let value = self.stored_value(index);
        let address = self.indexed_address(op, offset);
        let is_byte = bit(op, 22);
        match (bit(op, IS_LOAD), is_byte) {
            (true, false) => self.set_register(index, load_word(bus, address)),
            (true, true) => self.set_register(index, bus.read::<1>(address)),
            (false, false) => bus.write::<4>(address, value),
            (false, true) => bus.write::<1>(address, value),
        }
    }

    #[inline(always)]
    fn transfer_half(&mut self, op: u32, bus: &mut Bus) -> Outcome {
        let offset = if bit(op, 22) {
            bits(op, 8, 4) << 4 | bits(op, 0, 4)
        } else {
            self.registers[register(op, 0)]
        };
        let index = register(op, 12);
        let value = self.stored_value(index);
        let address = self.indexed_address(op, offset);
        match (bit(op, IS_LOAD), bits(op, 5, 2)) {
            (false, 1) => bus.write::<2>(address, value),
            (false, _) => return Err(Trap::Undefined),
            (true, 1) => self.set_register(index, load_half(bus, address)),
            (true, 2) => self.set_register(index, load_signed_byte(bus, address)),
            (true, _) => self.set_register(index, load_signed_half(bus, address)),
        }
        Ok(())
    }

    fn transfer_list(&mut self, op: u32, bus: &mut Bus) {
        let transfer = Multiple {
            base: register(op, 16),
            list: bits(op, 0, 16),
            is_load: bit(op, IS_LOAD),
            goes_up: bit(op, GOES_UP),
            moves_first: bit(op, MOVES_FIRST),
            writes_back: bit(op, WRITES_BACK),
        };
        if bit(op, 22) {
            self.transfer_privileged(transfer, bus);
        } else {
            self.transfer_multiple(transfer, bus);
        }
    }
}
