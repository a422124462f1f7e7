//! The Thumb instruction set.

use super::alu::{
    ADC, ADD, AND, ASR, BIC, CMN, CMP, EOR, LSL, LSR, MOV, MVN, ORR, Operand, ROR, SBC, SUB, TST,
    is_test,
};
use super::transfer::{Multiple, load_half, load_signed_byte, load_signed_half, load_word};
use super::{Bus, Cpu, LR, Outcome, PC, SP, Trap, bit, bits, sign_extend};

/// The register, of the first eight, whose number starts at bit `lowest`.
#[inline(always)]
fn register(op: u32, lowest: u32) -> usize {
    bits(op, lowest, 3) as usize
}

impl Cpu {
    #[inline(always)]
    pub(super) fn run_thumb(&mut self, op: u32, bus: &mut Bus) -> Outcome {
        // Instructions have either two registers and 5 bits, or one register and 8 bits.
        let target = register(op, 0);
        let source = self.registers[register(op, 3)];
        let small = bits(op, 6, 5);
        let only = register(op, 8);
        let byte = bits(op, 0, 8);
        let stack = self.registers[SP];
        let pool = self.registers[PC] & !3;
        match op >> 11 {
            0 => self.move_shifted(target, self.shift_by_constant(LSL, source, small)),
            1 => self.move_shifted(target, self.shift_by_constant(LSR, source, small)),
            2 => self.move_shifted(target, self.shift_by_constant(ASR, source, small)),
            3 => {
                let other = if bit(op, 10) { small & 7 } else { self.registers[register(op, 6)] };
                if bit(op, 9) {
                    self.operate(SUB, target, source, other);
                } else {
                    self.operate(ADD, target, source, other);
                }
            }
            4 => self.operate(MOV, only, 0, byte),
            5 => self.operate(CMP, only, self.registers[only], byte),
            6 => self.operate(ADD, only, self.registers[only], byte),
            7 => self.operate(SUB, only, self.registers[only], byte),
            8 if bit(op, 10) => self.operate_on_high_registers(op),
            8 => self.operate_on_two(bits(op, 6, 4), target, source),
            9 => self.registers[only] = bus.read::<4>(pool + 4 * byte),
            10 | 11 => self.transfer_by_register(op, bus),
            12 => bus.write::<4>(source.wrapping_add(4 * small), self.registers[target]),
            13 => self.registers[target] = load_word(bus, source.wrapping_add(4 * small)),
            14 => bus.write::<1>(source.wrapping_add(small), self.registers[target]),
            15 => self.registers[target] = bus.read::<1>(source.wrapping_add(small)),
            16 => bus.write::<2>(source.wrapping_add(2 * small), self.registers[target]),
            17 => self.registers[target] = load_half(bus, source.wrapping_add(2 * small)),
            18 => bus.write::<4>(stack.wrapping_add(4 * byte), self.registers[only]),
            19 => self.registers[only] = load_word(bus, stack.wrapping_add(4 * byte)),
            20 => self.registers[only] = pool + 4 * byte,
            21 => self.registers[only] = stack.wrapping_add(4 * byte),
            22 | 23 => return self.use_stack(op, bus),
            24 | 25 => self.transfer_multiple(upwards(only, byte, bit(op, 11)), bus),
            26 | 27 => match bits(op, 8, 4) {
                15 => return Err(Trap::Service(byte as u8)),
                14 => return Err(Trap::Undefined),
                condition if self.holds(condition) => self.branch(sign_extend(op, 8)),
                _ => {}
            },
            28 => self.branch(sign_extend(op, 11)),
            // A call is two instructions, of which the first adds the upper part of the distance.
            30 => self.registers[LR] = self.registers[PC].wrapping_add(sign_extend(op, 11) << 12),
            31 => {
                let callee = self.registers[LR].wrapping_add(2 * bits(op, 0, 11));
                self.registers[LR] = self.next | 1;
                self.jump(callee);
            }
            _ => return Err(Trap::Undefined),
        }
        Ok(())
    }

    #[inline(always)]
    fn branch(&mut self, halfwords: u32) {
        self.next = self.registers[PC].wrapping_add(halfwords << 1);
    }

    #[inline(always)]
    fn move_shifted(&mut self, target: usize, operand: Operand) {
        self.registers[target] = self.calculate(MOV, 0, operand, true);
    }

    #[inline(always)]
    fn operate(&mut self, operation: u32, target: usize, a: u32, b: u32) {
        let result = self.calculate(operation, a, self.unshifted(b), true);
        if !is_test(operation) {
            self.registers[target] = result;
        }
    }

    #[inline(always)]
    fn operate_on_two(&mut self, code: u32, target: usize, b: u32) {
        let a = self.registers[target];
        match code {
            0 => self.operate(AND, target, a, b),
            1 => self.operate(EOR, target, a, b),
            2 => self.move_shifted(target, self.shift(LSL, a, b)),
            3 => self.move_shifted(target, self.shift(LSR, a, b)),
            4 => self.move_shifted(target, self.shift(ASR, a, b)),
            5 => self.operate(ADC, target, a, b),
            6 => self.operate(SBC, target, a, b),
            7 => self.move_shifted(target, self.shift(ROR, a, b)),
            8 => self.operate(TST, target, a, b),
            9 => self.operate(SUB, target, 0, b),
            10 => self.operate(CMP, target, a, b),
            11 => self.operate(CMN, target, a, b),
            12 => self.operate(ORR, target, a, b),
            13 => self.operate(MOV, target, 0, a.wrapping_mul(b)),
            14 => self.operate(BIC, target, a, b),
            _ => self.operate(MVN, target, 0, b),
        }
    }

    #[inline(always)]
    fn operate_on_high_registers(&mut self, op: u32) {
        let target = register(op, 0) | usize::from(bit(op, 7)) << 3;
        let a = self.registers[target];
        let b = self.registers[bits(op, 3, 4) as usize];
        match bits(op, 8, 2) {
            0 => self.set_register(target, a.wrapping_add(b)),
            1 => self.operate(CMP, target, a, b),
            2 => self.set_register(target, b),
            _ => self.exchange(b),
        }
    }

    #[inline(always)]
    fn transfer_by_register(&mut self, op: u32, bus: &mut Bus) {
        let address = self.registers[register(op, 3)].wrapping_add(self.registers[register(op, 6)]);
        let value = &mut self.registers[register(op, 0)];
        match bits(op, 9, 3) {
            0 => bus.write::<4>(address, *value),
            1 => bus.write::<2>(address, *value),
            2 => bus.write::<1>(address, *value),
            3 => *value = load_signed_byte(bus, address),
            4 => *value = load_word(bus, address),
            5 => *value = load_half(bus, address),
            6 => *value = bus.read::<1>(address),
            _ => *value = load_signed_half(bus, address),
        }
    }

    fn use_stack(&mut self, op: u32, bus: &mut Bus) -> Outcome {
        let distance = 4 * bits(op, 0, 7);
        let list = bits(op, 0, 8);
        let extra = bits(op, 8, 1);
        match bits(op, 8, 4) {
            0 if bit(op, 7) => self.registers[SP] = self.registers[SP].wrapping_sub(distance),
            0 => self.registers[SP] = self.registers[SP].wrapping_add(distance),
            4 | 5 => {
                let store = upwards(SP, list | extra << LR, false);
                self.transfer_multiple(
                    Multiple { goes_up: false, moves_first: true, ..store },
                    bus,
                );
            }
            12 | 13 => self.transfer_multiple(upwards(SP, list | extra << PC, true), bus),
            _ => return Err(Trap::Undefined),
        }
        Ok(())
    }
}

fn upwards(base: usize, list: u32, is_load: bool) -> Multiple {
    Multiple { base, list, is_load, goes_up: true, moves_first: false, writes_back: true }
}
