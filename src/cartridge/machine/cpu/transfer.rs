//! Loads and stores, with what the ARM7TDMI makes of odd addresses and register lists.

use super::{Bus, Cpu, MODE_BITS, PC, USER, bit, sign_extend};

/// A misaligned load is rotated, which GAX 2's half-rate mixer depends on.
#[inline(always)]
pub(super) fn load_word(bus: &mut Bus, address: u32) -> u32 {
    bus.read::<4>(address).rotate_right(8 * (address & 3))
}

#[inline(always)]
pub(super) fn load_half(bus: &mut Bus, address: u32) -> u32 {
    bus.read::<2>(address).rotate_right(8 * (address & 1))
}

#[inline(always)]
pub(super) fn load_signed_byte(bus: &mut Bus, address: u32) -> u32 {
    sign_extend(bus.read::<1>(address), 8)
}

#[inline(always)]
pub(super) fn load_signed_half(bus: &mut Bus, address: u32) -> u32 {
    if bit(address, 0) {
        return load_signed_byte(bus, address);
    }
    sign_extend(bus.read::<2>(address), 16)
}

/// A transfer of several registers.
#[derive(Clone, Copy)]
pub(super) struct Multiple {
    pub(super) base: usize,
    /// A bit for each register.
    pub(super) list: u32,
    pub(super) is_load: bool,
    pub(super) goes_up: bool,
    /// The address moves before each register, and not after it.
    pub(super) moves_first: bool,
    pub(super) writes_back: bool,
}

impl Cpu {
    pub(super) fn transfer_multiple(&mut self, transfer: Multiple, bus: &mut Bus) {
        let Multiple { base, mut list, is_load, goes_up, moves_first, writes_back } = transfer;
        let mut len = 4 * list.count_ones();
        if list == 0 {
            // An empty list moves the program counter alone, and the base as if by all registers.
            list = 1 << PC;
            len = 64;
        }
        let start = self.registers[base];
        let end = if goes_up { start.wrapping_add(len) } else { start.wrapping_sub(len) };
        let mut address = if goes_up { start } else { end };
        if moves_first == goes_up {
            address = address.wrapping_add(4);
        }
        // A loaded base wins over the write-back. A stored one has moved, unless it comes first.
        if is_load && writes_back {
            self.registers[base] = end;
        }
        while list != 0 {
            let index = list.trailing_zeros() as usize & PC;
            list &= list - 1;
            if is_load {
                self.set_register(index, bus.read::<4>(address));
            } else {
                bus.write::<4>(address, self.stored_value(index));
                if writes_back {
                    self.registers[base] = end;
                }
            }
            address = address.wrapping_add(4);
        }
    }

    /// The form with `^`: a return from an exception, or else a transfer of the user's registers.
    pub(super) fn transfer_privileged(&mut self, transfer: Multiple, bus: &mut Bus) {
        if transfer.is_load && bit(transfer.list, PC as u32) {
            // Until the status is back, it is not known how the address is to be aligned.
            self.is_thumb = true;
            self.transfer_multiple(transfer, bus);
            self.is_thumb = false;
            self.restore_status();
            self.jump(self.next);
            return;
        }
        let control = self.control;
        let address = self.registers[transfer.base];
        self.set_control(control & !MODE_BITS | USER);
        let is_base_listed = bit(transfer.list, transfer.base as u32);
        let users_base = self.registers[transfer.base];
        self.registers[transfer.base] = address;
        self.transfer_multiple(transfer, bus);
        let moved = self.registers[transfer.base];
        if !is_base_listed {
            self.registers[transfer.base] = users_base;
        }
        self.set_control(control);
        if transfer.writes_back {
            self.registers[transfer.base] = moved;
        }
    }

    /// A stored program counter is one instruction further ahead.
    #[inline(always)]
    pub(super) fn stored_value(&self, index: usize) -> u32 {
        let ahead = if index == PC { self.instruction_len() } else { 0 };
        self.registers[index].wrapping_add(ahead)
    }
}
