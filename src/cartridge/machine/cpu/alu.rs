//! The shifter and the arithmetic that both instruction sets share.

use super::{Cpu, bit};

// The shifts and the operations, numbered as ARM instructions have them.
pub(super) const LSL: u32 = 0;
pub(super) const LSR: u32 = 1;
pub(super) const ASR: u32 = 2;
pub(super) const ROR: u32 = 3;

pub(super) const AND: u32 = 0;
pub(super) const EOR: u32 = 1;
pub(super) const SUB: u32 = 2;
pub(super) const RSB: u32 = 3;
pub(super) const ADD: u32 = 4;
pub(super) const ADC: u32 = 5;
pub(super) const SBC: u32 = 6;
pub(super) const RSC: u32 = 7;
pub(super) const TST: u32 = 8;
pub(super) const TEQ: u32 = 9;
pub(super) const CMP: u32 = 10;
pub(super) const CMN: u32 = 11;
pub(super) const ORR: u32 = 12;
pub(super) const MOV: u32 = 13;
pub(super) const BIC: u32 = 14;
pub(super) const MVN: u32 = 15;

/// Whether the operation only sets flags.
#[inline(always)]
pub(super) fn is_test(operation: u32) -> bool {
    (TST..=CMN).contains(&operation)
}

/// What leaves the shifter.
#[derive(Clone, Copy)]
pub(super) struct Operand {
    pub(super) value: u32,
    pub(super) carry: bool,
}

impl Cpu {
    #[inline(always)]
    pub(super) fn unshifted(&self, value: u32) -> Operand {
        Operand { value, carry: self.flags.carry }
    }

    /// A shift by an amount from a register, of which the lowest byte counts.
    #[inline(always)]
    pub(super) fn shift(&self, kind: u32, value: u32, amount: u32) -> Operand {
        let amount = amount & 0xFF;
        if amount == 0 {
            return self.unshifted(value);
        }
        // In 64 bits, the bit that falls out lands beside the result.
        let far = amount.min(33);
        match kind {
            LSL => {
                let wide = u64::from(value) << far;
                Operand { value: wide as u32, carry: wide & (1 << 32) != 0 }
            }
            LSR => {
                let wide = (u64::from(value) << 1) >> far;
                Operand { value: (wide >> 1) as u32, carry: wide & 1 != 0 }
            }
            ASR => {
                let wide = (i64::from(value.cast_signed()) << 1) >> far;
                Operand { value: (wide >> 1) as u32, carry: wide & 1 != 0 }
            }
            _ => {
                let value = value.rotate_right(amount);
                Operand { value, carry: bit(value, 31) }
            }
        }
    }

    /// A shift by an amount in the instruction, where 0 has other meanings.
    #[inline(always)]
    pub(super) fn shift_by_constant(&self, kind: u32, value: u32, amount: u32) -> Operand {
        match (amount, kind) {
            (1.., _) => self.shift(kind, value, amount),
            (0, LSL) => self.unshifted(value),
            (0, ROR) => {
                let through_carry = u32::from(self.flags.carry) << 31 | value >> 1;
                Operand { value: through_carry, carry: bit(value, 0) }
            }
            (0, _) => self.shift(kind, value, 32),
        }
    }

    #[inline(always)]
    pub(super) fn set_sign_and_zero(&mut self, result: u32) {
        self.flags.negative = bit(result, 31);
        self.flags.zero = result == 0;
    }

    #[inline(always)]
    fn add(&mut self, a: u32, b: u32, carry: bool, sets_flags: bool) -> u32 {
        let wide = u64::from(a) + u64::from(b) + u64::from(carry);
        let result = wide as u32;
        if sets_flags {
            self.set_sign_and_zero(result);
            self.flags.carry = wide >> 32 != 0;
            self.flags.overflow = bit((a ^ result) & (b ^ result), 31);
        }
        result
    }

    #[inline(always)]
    pub(super) fn calculate(
        &mut self,
        operation: u32,
        a: u32,
        b: Operand,
        sets_flags: bool,
    ) -> u32 {
        let carry = self.flags.carry;
        let result = match operation {
            SUB | CMP => return self.add(a, !b.value, true, sets_flags),
            RSB => return self.add(b.value, !a, true, sets_flags),
            ADD | CMN => return self.add(a, b.value, false, sets_flags),
            ADC => return self.add(a, b.value, carry, sets_flags),
            SBC => return self.add(a, !b.value, carry, sets_flags),
            RSC => return self.add(b.value, !a, carry, sets_flags),
            AND | TST => a & b.value,
            EOR | TEQ => a ^ b.value,
            ORR => a | b.value,
            MOV => b.value,
            BIC => a & !b.value,
            _ => !b.value,
        };
        if sets_flags {
            self.set_sign_and_zero(result);
            self.flags.carry = b.carry;
        }
        result
    }
}
