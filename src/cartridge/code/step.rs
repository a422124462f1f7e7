//! What one ARM or Thumb instruction does to a [`State`].

use unarm::{
    AddrLdrStr, AddrLdrStrPost, AddrMiscLoad, Ins, LdmStmMode, LdrStrOffset, MiscLoadOffset, Op2,
    Op2Shift, Reg, RegList, ShiftOp,
};

use super::function::{Function, Place, Store};
use super::state::{Flags, State};
use super::value::Width;
use super::value::{Term, Value, is_ram, is_rom};
use crate::cartridge::locate::generation_of;
use crate::image::{Address, Image};

/// The last of the BIOS's calls.
const LAST_SERVICE: u32 = 0x2A;

/// Where control goes next.
#[derive(Debug, Clone, Copy)]
pub(super) enum Flow {
    Next,
    Branch(Place),
    Call(Place),
    /// To a computed address. Its lowest bit chooses the instruction set, if `exchange` is set.
    Jump {
        to: Value,
        exchange: bool,
    },
    /// No compiler writes this, so these bytes are data.
    Fault,
}

/// The instruction at `place`, and its length.
pub(super) fn decode(image: &Image, place: Place) -> (Ins, u32) {
    let options = unarm::Options::default();
    let at = place.address().0;
    match image.word(Address(at)) {
        // Padding would otherwise run on as moves.
        Some(word) if place.is_thumb() && word & 0xFFFF != 0 => {
            unarm::parse_thumb(word, at, &options)
        }
        Some(word) if !place.is_thumb() && word != 0 && word >> 28 != 15 => {
            (unarm::parse_arm(word, at, &options), 4)
        }
        _ => (Ins::Illegal, 4),
    }
}

pub(super) struct Step<'a> {
    pub(super) image: &'a Image,
    pub(super) function: &'a mut Function,
    pub(super) state: &'a mut State,
    pub(super) place: Place,
}

impl Step<'_> {
    /// Runs the instruction, whatever its condition.
    pub(super) fn run(mut self, ins: &Ins) -> Flow {
        match *ins {
            Ins::B { target, .. } => Flow::Branch(self.place.moved_to(target.addr)),
            Ins::Bl { target, .. } => Flow::Call(self.place.moved_to(target.addr)),
            Ins::Bx { rm, .. } => Flow::Jump { to: self.read(rm), exchange: true },
            Ins::Cmp { rn, op2, .. } => self.compare(rn, op2, 1),
            Ins::Cmn { rn, op2, .. } => self.compare(rn, op2, u32::MAX),
            Ins::Tst { .. } | Ins::Teq { .. } | Ins::Msr { .. } => {
                self.state.flags = None;
                Flow::Next
            }
            Ins::Sub { s: true, rd, rn, op2, .. } => {
                self.compare(rn, op2, 1);
                let (left, right) = (self.read(rn), self.operand(op2));
                let difference = self.function.terms.sum(left, right.times(u32::MAX));
                self.write(rd, difference)
            }
            Ins::Svc { imm, .. }
                if imm <= LAST_SERVICE || imm >> 16 <= LAST_SERVICE && imm > 255 =>
            {
                self.state.after_call(self.function.terms.add(Term::Unknown).into());
                Flow::Next
            }
            _ => self.transfer(ins).or_else(|| self.calculate(ins)).unwrap_or(Flow::Fault),
        }
    }

    fn read(&self, register: Reg) -> Value {
        let ahead = if self.place.is_thumb() { 4 } else { 8 };
        let pc = || (self.place.address() + ahead).0.into();
        self.state.registers.get(register as usize).copied().unwrap_or_else(pc)
    }

    /// As the base of an address, the program counter is rounded down to a word.
    fn base(&self, register: Reg) -> Value {
        let value = self.read(register);
        if register == Reg::Pc { (value.constant & !3).into() } else { value }
    }

    fn write(&mut self, register: Reg, value: Value) -> Flow {
        match self.state.registers.get_mut(register as usize) {
            Some(slot) => *slot = value,
            None => return Flow::Jump { to: value, exchange: false },
        }
        Flow::Next
    }

    fn compare(&mut self, left: Reg, right: Op2, sign: u32) -> Flow {
        let (left, right) = (self.read(left), self.operand(right).times(sign));
        self.state.flags = Some(Flags { left, right, ordered: true });
        Flow::Next
    }

    fn operand(&mut self, op2: Op2) -> Value {
        match op2 {
            Op2::Imm(immediate) => immediate.imm.into(),
            Op2::ShiftImm(op) => self.shift(op.rm, op.shift_op, Op2Shift::Imm(op.imm)),
            Op2::ShiftReg(op) => self.shift(op.rm, op.shift_op, Op2Shift::Reg(op.rs)),
        }
    }

    fn shift(&mut self, register: Reg, op: ShiftOp, by: Op2Shift) -> Value {
        let value = self.read(register);
        let by = match by {
            Op2Shift::Imm(by) => by.into(),
            Op2Shift::Reg(by) => self.read(by),
        };
        let terms = &mut self.function.terms;
        match (op, by.known()) {
            (_, Some(0)) => value,
            (ShiftOp::Lsl, Some(by)) => value.times(1_u32.checked_shl(by).unwrap_or(0)),
            (ShiftOp::Lsr, Some(by)) => terms.shift_right(value, by, false),
            (ShiftOp::Asr, Some(by)) => terms.shift_right(value, by, true),
            _ => terms.mix(value, by),
        }
    }

    fn calculate(&mut self, ins: &Ins) -> Option<Flow> {
        let not = |value: Value| value.times(u32::MAX).offset(u32::MAX);
        let (sets_flags, rd, result) = match *ins {
            Ins::Mov { s, rd, op2, .. } => (s, rd, self.operand(op2)),
            Ins::Mvn { s, rd, op2, .. } => (s, rd, not(self.operand(op2))),
            Ins::Neg { rd, rm } => (true, rd, self.read(rm).times(u32::MAX)),
            Ins::Lsl { s, rd, rn, op2, .. } => (s, rd, self.shift(rn, ShiftOp::Lsl, op2)),
            Ins::Lsr { s, rd, rn, op2, .. } => (s, rd, self.shift(rn, ShiftOp::Lsr, op2)),
            Ins::Asr { s, rd, rn, op2, .. } => (s, rd, self.shift(rn, ShiftOp::Asr, op2)),
            Ins::Ror { s, rd, rn, op2, .. } => (s, rd, self.shift(rn, ShiftOp::Ror, op2)),
            Ins::Mul { s, rd, rn, rm, .. } => (s, rd, self.multiply(rn, rm, 0.into())),
            Ins::Mla { s, rd, rn, rm, ra, .. } => (s, rd, self.multiply(rn, rm, self.read(ra))),
            Ins::Smull { s, rd_lo, rd_hi, rn, rm, .. }
            | Ins::Umull { s, rd_lo, rd_hi, rn, rm, .. }
            | Ins::Smlal { s, rd_lo, rd_hi, rn, rm, .. }
            | Ins::Umlal { s, rd_lo, rd_hi, rn, rm, .. } => {
                let (a, b) = (self.read(rn), self.read(rm));
                let product = self.function.terms.mix(a, b);
                self.write(rd_lo, product);
                (s, rd_hi, product)
            }
            Ins::Mrs { rd, .. }
            | Ins::Rrx { rd, .. }
            | Ins::Swp { rd, .. }
            | Ins::Swpb { rd, .. } => (false, rd, self.function.terms.add(Term::Unknown).into()),
            Ins::Add { s, rd, rn, op2, .. }
            | Ins::Sub { s, rd, rn, op2, .. }
            | Ins::Rsb { s, rd, rn, op2, .. }
            | Ins::And { s, rd, rn, op2, .. }
            | Ins::Bic { s, rd, rn, op2, .. }
            | Ins::Orr { s, rd, rn, op2, .. }
            | Ins::Eor { s, rd, rn, op2, .. }
            | Ins::Adc { s, rd, rn, op2, .. }
            | Ins::Sbc { s, rd, rn, op2, .. }
            | Ins::Rsc { s, rd, rn, op2, .. } => {
                let a = if matches!(op2, Op2::Imm(_)) { self.base(rn) } else { self.read(rn) };
                let b = self.operand(op2);
                let terms = &mut self.function.terms;
                let result = match (ins, a.known().zip(b.known())) {
                    (Ins::Add { .. }, _) => terms.sum(a, b),
                    (Ins::Sub { .. }, _) => terms.sum(a, b.times(u32::MAX)),
                    (Ins::Rsb { .. }, _) => terms.sum(b, a.times(u32::MAX)),
                    (Ins::And { .. }, _) => terms.and(a, b),
                    (Ins::Bic { .. }, _) => terms.and(a, not(b)),
                    (Ins::Orr { .. }, Some((a, b))) => (a | b).into(),
                    (Ins::Eor { .. }, Some((a, b))) => (a ^ b).into(),
                    _ => terms.mix(a, b),
                };
                (s, rd, result)
            }
            _ => return None,
        };
        if sets_flags {
            self.state.flags = Some(Flags { left: result, right: 0.into(), ordered: false });
        }
        Some(self.write(rd, result))
    }

    fn multiply(&mut self, a: Reg, b: Reg, add: Value) -> Value {
        let (a, b) = (self.read(a), self.read(b));
        let product = self.function.terms.product(a, b);
        self.function.terms.sum(product, add)
    }

    fn transfer(&mut self, ins: &Ins) -> Option<Flow> {
        Some(match *ins {
            Ins::Ldr { rd, addr: addr @ AddrLdrStr::Pre { rn: Reg::Pc, .. }, .. } => {
                let address = self.address(addr);
                self.load_literal(rd, address)
            }
            Ins::Ldr { rd, addr, .. } => self.load(rd, addr, Width::U32),
            Ins::Ldrb { rd, addr, .. } => self.load(rd, addr, Width::U8),
            Ins::Ldrh { rd, addr, .. } => self.load(rd, general(addr), Width::U16),
            Ins::Ldrsb { rd, addr, .. } => self.load(rd, general(addr), Width::S8),
            Ins::Ldrsh { rd, addr, .. } => self.load(rd, general(addr), Width::S16),
            Ins::Str { rd, addr, .. } => self.store(rd, addr, 4),
            Ins::Strb { rd, addr, .. } => self.store(rd, addr, 1),
            Ins::Strh { rd, addr, .. } => self.store(rd, general(addr), 2),
            Ins::Push { regs, .. } => self.store_many(Reg::Sp, LdmStmMode::Db, true, regs),
            Ins::Pop { regs, .. } => self.load_many(Reg::Sp, LdmStmMode::Ia, true, regs),
            Ins::Stm { mode, rn, writeback, regs, .. } => {
                self.store_many(rn, mode, writeback, regs)
            }
            Ins::Ldm { mode, rn, writeback, regs, .. } => self.load_many(rn, mode, writeback, regs),
            _ => return None,
        })
    }

    /// The address of a transfer, with its base written back if it asks for that.
    fn address(&mut self, addr: AddrLdrStr) -> Value {
        let offset = match addr.offset() {
            LdrStrOffset::Imm(offset) => offset.cast_unsigned().into(),
            LdrStrOffset::Reg { subtract, rm, shift_op, imm } => self
                .shift(rm, shift_op, Op2Shift::Imm(imm))
                .times(if subtract { u32::MAX } else { 1 }),
        };
        let (rn, is_before, writeback) = match addr {
            AddrLdrStr::Pre { rn, writeback, .. } => (rn, true, writeback),
            AddrLdrStr::Post(post) => (post.rn, false, true),
        };
        let base = self.base(rn);
        let moved = self.function.terms.sum(base, offset);
        if writeback {
            self.write(rn, moved);
        }
        if is_before { moved } else { base }
    }

    fn load_literal(&mut self, rd: Reg, address: Value) -> Flow {
        let value = match address.known().map(|at| self.image.word(Address(at))) {
            Some(None) => return Flow::Fault,
            Some(Some(word)) => {
                self.function.literals.push(word);
                word.into()
            }
            None => self.function.terms.add(Term::Load { address, kind: Width::U32 }).into(),
        };
        self.write(rd, value)
    }

    fn load(&mut self, rd: Reg, addr: AddrLdrStr, kind: Width) -> Flow {
        let address = self.address(addr);
        let value = self.state.load(&mut self.function.terms, self.image, address, kind);
        self.write(rd, value)
    }

    fn store(&mut self, rd: Reg, addr: AddrLdrStr, size: u32) -> Flow {
        let value = self.read(rd);
        let address = self.address(addr);
        self.put(address, size, value);
        Flow::Next
    }

    fn put(&mut self, address: Value, size: u32, value: Value) {
        self.state.store(address, size, value);
        let terms = &self.function.terms;
        let is_telling = |value| is_rom(value) || is_ram(value) || generation_of(value).is_some();
        let may_matter_later = !address.is_on_stack()
            && (size == 4 && terms.argument(value).is_some() || terms.element_in(value).is_some());
        if value.known().is_some_and(is_telling) || may_matter_later {
            self.function.stores.push(Store { address, value });
        }
    }

    /// The lowest address of a transfer of several registers, and its base afterwards.
    fn span(&self, rn: Reg, mode: LdmStmMode, regs: RegList) -> (Value, Value) {
        let (base, len) = (self.read(rn), 4 * regs.len());
        let (above, below) = (base.offset(len), base.offset(len.wrapping_neg()));
        match mode {
            LdmStmMode::Ia => (base, above),
            LdmStmMode::Ib => (base.offset(4), above),
            LdmStmMode::Db => (below, below),
            LdmStmMode::Da => (below.offset(4), below),
        }
    }

    fn store_many(&mut self, rn: Reg, mode: LdmStmMode, writeback: bool, regs: RegList) -> Flow {
        let (lowest, after) = self.span(rn, mode, regs);
        for (index, register) in (0..).zip(regs.iter()) {
            self.put(lowest.offset(4 * index), 4, self.read(register));
        }
        if writeback { self.write(rn, after) } else { Flow::Next }
    }

    fn load_many(&mut self, rn: Reg, mode: LdmStmMode, writeback: bool, regs: RegList) -> Flow {
        let (lowest, after) = self.span(rn, mode, regs);
        let mut flow = if writeback { self.write(rn, after) } else { Flow::Next };
        for (index, register) in (0..).zip(regs.iter()) {
            let (terms, address) = (&mut self.function.terms, lowest.offset(4 * index));
            let value = self.state.load(terms, self.image, address, Width::U32);
            flow = self.write(register, value);
        }
        flow
    }
}

/// A halfword transfer's address, in the form that other transfers have.
fn general(addr: AddrMiscLoad) -> AddrLdrStr {
    let offset = match addr.offset() {
        MiscLoadOffset::Imm(offset) => LdrStrOffset::Imm(offset),
        MiscLoadOffset::Reg { subtract, rm } => {
            LdrStrOffset::Reg { subtract, rm, shift_op: ShiftOp::Lsl, imm: 0 }
        }
    };
    match addr {
        AddrMiscLoad::Pre { rn, writeback, .. } => AddrLdrStr::Pre { rn, offset, writeback },
        AddrMiscLoad::Post { rn, .. } => AddrLdrStr::Post(AddrLdrStrPost { rn, offset }),
    }
}
