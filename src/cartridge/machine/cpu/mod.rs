//! The ARM7TDMI: its registers and modes, and the loop that runs it.

mod alu;
mod arm;
mod thumb;
mod transfer;

use super::bus::Bus;

pub(crate) const SP: usize = 13;
pub(crate) const LR: usize = 14;
const PC: usize = 15;

const USER: u32 = 0x10;
const FIQ: u32 = 0x11;
const IRQ: u32 = 0x12;
const SUPERVISOR: u32 = 0x13;
const ABORT: u32 = 0x17;
const UNDEFINED: u32 = 0x1B;
const SYSTEM: u32 = 0x1F;
const MODE_BITS: u32 = 0x1F;
const THUMB_BIT: u32 = 0x20;
const IRQ_MASK_BIT: u32 = 0x80;

/// Where the BIOS leaves the stacks.
const SYSTEM_STACK: u32 = 0x0300_7F00;
const IRQ_STACK: u32 = 0x0300_7FA0;
const SUPERVISOR_STACK: u32 = 0x0300_7FE0;

/// Something that the processor cannot deal with by itself.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Trap {
    /// A call of the BIOS, by its number.
    Service(u8),
    Undefined,
    /// The next instruction is in neither RAM nor the cartridge.
    NoCode,
}

type Outcome = Result<(), Trap>;

/// The registers that each mode has for itself.
#[derive(Debug, Clone, Copy, Default)]
struct Bank {
    sp: u32,
    lr: u32,
    saved_status: u32,
}

#[derive(Debug, Clone, Copy, Default)]
struct Flags {
    negative: bool,
    zero: bool,
    carry: bool,
    overflow: bool,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Cpu {
    /// While an instruction runs, the last is two instructions ahead of it, as programs see it.
    pub(crate) registers: [u32; 16],
    /// The address of the next instruction.
    next: u32,
    flags: Flags,
    is_thumb: bool,
    /// The mode and the interrupt masks, as the status register has them.
    control: u32,
    banks: [Bank; 6],
    /// r8 to r12 of the FIQ mode, or in that mode those of all others.
    other_high_registers: [u32; 5],
}

fn bank_of(control: u32) -> usize {
    match control & MODE_BITS {
        FIQ => 1,
        IRQ => 2,
        SUPERVISOR => 3,
        ABORT => 4,
        UNDEFINED => 5,
        _ => 0,
    }
}

/// The `len` bits of an instruction from bit `lowest` up.
#[inline(always)]
fn bits(op: u32, lowest: u32, len: u32) -> u32 {
    (op >> lowest) & ((1 << len) - 1)
}

#[inline(always)]
fn bit(op: u32, index: u32) -> bool {
    op & (1 << index) != 0
}

/// The lowest `len` bits as a signed number.
#[inline(always)]
fn sign_extend(value: u32, len: u32) -> u32 {
    ((value << (32 - len)).cast_signed() >> (32 - len)).cast_unsigned()
}

impl Cpu {
    /// As the BIOS hands it to a program that starts at `entry`.
    pub(super) fn new(entry: u32) -> Self {
        let mut cpu = Self { control: SYSTEM, ..Self::default() };
        cpu.registers[SP] = SYSTEM_STACK;
        cpu.banks[bank_of(IRQ)].sp = IRQ_STACK;
        cpu.banks[bank_of(SUPERVISOR)].sp = SUPERVISOR_STACK;
        cpu.exchange(entry);
        cpu
    }

    /// The address of the next instruction.
    pub(crate) fn place(&self) -> u32 {
        self.next
    }

    pub(crate) fn instruction_len(&self) -> u32 {
        if self.is_thumb { 2 } else { 4 }
    }

    /// Goes back to the instruction that has just run.
    pub(super) fn repeat(&mut self) {
        self.next = self.next.wrapping_sub(self.instruction_len());
    }

    /// Jumps within the instruction set.
    #[inline(always)]
    pub(super) fn jump(&mut self, target: u32) {
        self.next = if self.is_thumb { target & !1 } else { target & !3 };
    }

    /// Jumps to Thumb code if the address is odd, and else to ARM code.
    #[inline(always)]
    pub(crate) fn exchange(&mut self, target: u32) {
        self.is_thumb = bit(target, 0);
        self.jump(target);
    }

    #[inline(always)]
    fn set_register(&mut self, index: usize, value: u32) {
        if index == PC {
            self.jump(value);
        } else {
            self.registers[index] = value;
        }
    }

    pub(super) fn takes_interrupts(&self) -> bool {
        self.control & IRQ_MASK_BIT == 0
    }

    pub(super) fn mask_interrupts(&mut self) {
        self.control |= IRQ_MASK_BIT;
    }

    /// Changes to the interrupt mode, with the address to come back to in the link register.
    pub(super) fn enter_interrupt(&mut self) {
        let status = self.status();
        self.set_status(status & !(MODE_BITS | THUMB_BIT) | IRQ | IRQ_MASK_BIT);
        self.banks[bank_of(IRQ)].saved_status = status;
        self.registers[LR] = self.next.wrapping_add(4);
    }

    /// Takes back the status that was saved on entering this mode, if the mode has one.
    pub(super) fn restore_status(&mut self) {
        self.set_status(self.saved_status());
    }

    fn status(&self) -> u32 {
        let Flags { negative, zero, carry, overflow } = self.flags;
        u32::from(negative) << 31
            | u32::from(zero) << 30
            | u32::from(carry) << 29
            | u32::from(overflow) << 28
            | u32::from(self.is_thumb) << 5
            | self.control
    }

    fn saved_status(&self) -> u32 {
        match bank_of(self.control) {
            0 => self.status(),
            bank => self.banks[bank].saved_status,
        }
    }

    fn set_status(&mut self, status: u32) {
        self.flags = Flags {
            negative: bit(status, 31),
            zero: bit(status, 30),
            carry: bit(status, 29),
            overflow: bit(status, 28),
        };
        self.is_thumb = status & THUMB_BIT != 0;
        self.set_control(status & 0xFF & !THUMB_BIT);
    }

    fn set_control(&mut self, control: u32) {
        let old = bank_of(self.control);
        let new = bank_of(control);
        self.control = control;
        self.banks[old].sp = self.registers[SP];
        self.banks[old].lr = self.registers[LR];
        self.registers[SP] = self.banks[new].sp;
        self.registers[LR] = self.banks[new].lr;
        if (old == bank_of(FIQ)) != (new == bank_of(FIQ)) {
            self.registers[8..SP].swap_with_slice(&mut self.other_high_registers);
        }
    }

    #[inline(always)]
    fn holds(&self, condition: u32) -> bool {
        let Flags { negative, zero, carry, overflow } = self.flags;
        let test = match condition >> 1 {
            0 => zero,
            1 => carry,
            2 => negative,
            3 => overflow,
            4 => carry && !zero,
            5 => negative == overflow,
            6 => !zero && negative == overflow,
            _ => true,
        };
        // Each odd condition is the opposite of the even one before it.
        test != bit(condition, 0)
    }

    /// Runs until the bus has no steps left, or the next instruction is at one of `stops`.
    pub(super) fn run(&mut self, bus: &mut Bus, stops: [u32; 2]) -> Outcome {
        while bus.steps_left > 0 && self.next != stops[0] && self.next != stops[1] {
            bus.steps_left -= 1;
            let at = self.next;
            if self.is_thumb {
                let op = bus.fetch::<2>(at).ok_or(Trap::NoCode)?;
                self.next = at + 2;
                self.registers[PC] = at + 4;
                self.run_thumb(op, bus)?;
            } else {
                let op = bus.fetch::<4>(at).ok_or(Trap::NoCode)?;
                self.next = at + 4;
                self.registers[PC] = at + 8;
                self.run_arm(op, bus)?;
            }
        }
        Ok(())
    }
}
