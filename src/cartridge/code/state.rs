//! Registers, memory and flags on one path through a function.

use unarm::Cond;

use super::value::Width;
use super::value::{Fact, Part, Term, TermId, Terms, Value, is_ram, is_rom};
use crate::image::{Address, Image};

/// How many places in memory are remembered. The oldest outside the stack goes first.
const MAX_CELLS: usize = 48;

pub(super) const SP: usize = 13;
pub(super) const LR: usize = 14;

#[derive(Debug, Clone, Copy, PartialEq)]
struct Cell {
    address: Value,
    size: u32,
    value: Value,
    /// False if it is remembered only so that a second load gives the same term.
    written: bool,
}

/// The comparison that set the flags.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Flags {
    pub(super) left: Value,
    pub(super) right: Value,
    /// False if only zero and sign mean anything.
    pub(super) ordered: bool,
}

#[derive(Debug, Clone)]
pub(super) struct State {
    pub(super) registers: [Value; 15],
    pub(super) flags: Option<Flags>,
    cells: Vec<Cell>,
}

impl State {
    pub(super) fn at_entry() -> Self {
        let registers = std::array::from_fn(|register| TermId::entry(register).into());
        Self { registers, flags: None, cells: Vec::new() }
    }

    pub(super) fn load(
        &mut self,
        terms: &mut Terms,
        image: &Image,
        address: Value,
        kind: Width,
    ) -> Value {
        if let Some(number) = address.known().and_then(|at| kind.read(image, Address(at))) {
            let is_pointer = is_rom(number) || is_ram(number);
            return if is_pointer { number.into() } else { terms.add(Term::Fixed(number)).into() };
        }
        let size = kind.size();
        let covering = self.cells.iter().rev().find_map(|cell| {
            let past = address.past(cell.address).filter(|&past| past < cell.size)?;
            Some((past, *cell))
        });
        let from = match covering {
            Some((0, cell)) if cell.size == size => return cell.value,
            // Part of a row that was copied whole.
            Some((past, cell)) if cell.written => match cell.value.term().map(|id| terms.get(id)) {
                Some(Term::Load { address, .. }) => address.offset(past),
                _ if past == 0 => return cell.value,
                _ => address,
            },
            _ => address,
        };
        let value = terms.add(Term::Load { address: from, kind }).into();
        self.remember(Cell { address, size, value, written: false });
        value
    }

    pub(super) fn store(&mut self, address: Value, size: u32, value: Value) {
        self.cells.retain(|cell| cell.address.past(address).is_none_or(|past| past >= size));
        self.remember(Cell { address, size, value, written: true });
    }

    fn remember(&mut self, cell: Cell) {
        if self.cells.len() == MAX_CELLS {
            let oldest = self.cells.iter().position(|cell| !cell.address.is_on_stack());
            self.cells.remove(oldest.unwrap_or(MAX_CELLS - 1));
        }
        self.cells.push(cell);
    }

    /// What this function has put in the `size` bytes at `address`.
    pub(super) fn written(&self, address: Value, size: u32) -> Option<Value> {
        let is_it = |cell: &&Cell| cell.written && cell.size >= size && cell.address == address;
        self.cells.iter().rfind(is_it).map(|cell| cell.value)
    }

    /// The byte that this function has last put at `address`, if that is a constant.
    pub(super) fn written_byte(&self, address: Value, terms: &Terms) -> Option<u8> {
        for cell in self.cells.iter().rev().filter(|cell| cell.written) {
            if let Some(index) = address.past(cell.address)
                && index < cell.size
            {
                return Some(terms.number(cell.value)?.to_le_bytes()[index as usize]);
            }
        }
        None
    }

    /// Forgets what was written wherever `is_lost` says so of the address and the value.
    pub(super) fn forget(&mut self, is_lost: impl Fn(Value, Value) -> bool) {
        self.cells.retain(|cell| !cell.written || !is_lost(cell.address, cell.value));
    }

    /// Keeps only the memory and flags that another path agrees on. Says whether any were lost.
    pub(super) fn keep_shared_memory(&mut self, other: &Self) -> bool {
        let count = self.cells.len();
        self.cells.retain(|cell| other.cells.contains(cell));
        self.flags = None;
        self.cells.len() < count
    }

    pub(super) fn clobber_registers(&mut self, result: Value) {
        for register in [1, 2, 3, 12, LR] {
            self.registers[register] = TermId::CLOBBERED.into();
        }
        self.registers[0] = result;
        self.flags = None;
    }

    pub(super) fn after_call(&mut self, result: Value) {
        self.clobber_registers(result);
        self.cells.retain(|cell| cell.address.is_on_stack() || is_rom(cell.address.constant));
    }

    /// Takes in another path that has come to the same instruction.
    pub(super) fn join(&mut self, other: &Self, terms: &Terms) {
        let join = |own: &mut Value, other: Value| {
            if *own != other {
                *own = terms.join(*own, other);
            }
        };
        for (own, other) in self.registers.iter_mut().zip(other.registers) {
            join(own, other);
        }
        if self.flags != other.flags {
            self.flags = None;
        }
        for cell in &other.cells {
            match self.cells.iter_mut().find(|own| own.address == cell.address) {
                Some(own) => join(&mut own.value, cell.value),
                None if cell.written => self.remember(*cell),
                None => {}
            }
        }
    }

    /// Notes what follows from `condition` holding.
    pub(super) fn assume(&mut self, condition: Cond, terms: &mut Terms) {
        let Some((old, fact)) = self.flags.and_then(|flags| flags.fact(condition, terms)) else {
            return;
        };
        let new = terms.add(Term::Checked { of: old, fact });
        let cells = self.cells.iter_mut().flat_map(|cell| [&mut cell.address, &mut cell.value]);
        let flags = self.flags.iter_mut().flat_map(|flags| [&mut flags.left, &mut flags.right]);
        for own in self.registers.iter_mut().chain(cells).chain(flags) {
            own.replace(old, new);
        }
    }
}

impl Flags {
    fn fact(self, condition: Cond, terms: &Terms) -> Option<(TermId, Fact)> {
        let (value, limit, condition) = match terms.number(self.right) {
            Some(limit) => (self.left, limit, condition),
            None => (self.right, terms.number(self.left)?, mirrored(condition)),
        };
        let Part { term, factor } = value.single()?;
        let [factor, added, limit] =
            [factor, value.constant, limit].map(|number| i64::from(number.cast_signed()));
        if factor < 0 || matches!(term, TermId::CLOBBERED | TermId::STACK) {
            return None;
        }
        let solve = |bound: i64| (bound - added).div_euclid(factor) as i32;
        let within = |low, high| Fact::Within { low, high };
        let fact = match condition {
            Cond::Ne => Fact::Differs(solve(limit)),
            Cond::Eq if factor == 1 => within(solve(limit), solve(limit)),
            Cond::Pl => within(solve(limit), i32::MAX),
            _ if !self.ordered => return None,
            // An unsigned test after a subtraction checks both ends at once.
            Cond::Ls => within(solve(0), solve(limit)),
            Cond::Lo => within(solve(0), solve(limit - 1)),
            Cond::Le => within(i32::MIN, solve(limit)),
            Cond::Lt => within(i32::MIN, solve(limit - 1)),
            Cond::Hi | Cond::Hs if added != 0 => return None,
            Cond::Ge | Cond::Hs => within(solve(limit), i32::MAX),
            Cond::Gt | Cond::Hi => within(solve(limit + factor), i32::MAX),
            _ => return None,
        };
        Some((term, fact))
    }
}

/// The condition with its operands exchanged.
fn mirrored(condition: Cond) -> Cond {
    let pairs = [
        (Cond::Hi, Cond::Lo),
        (Cond::Hs, Cond::Ls),
        (Cond::Gt, Cond::Lt),
        (Cond::Ge, Cond::Le),
        (Cond::Pl, Cond::Mi),
    ];
    let mut both_ways = pairs.into_iter().flat_map(|(a, b)| [(a, b), (b, a)]);
    both_ways.find(|pair| pair.0 == condition).map_or(condition, |pair| pair.1)
}
