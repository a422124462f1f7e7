//! From a value that the code loads to the layout of the table that it loads it from.

use super::driver::{self, EntryPoint};
use crate::cartridge::code::{
    Call, Fact, Function, Part, Program, Term, TermId, Value, Width, is_ram, is_rom,
};
use crate::fx::{Field, FieldType, GameNumber, Table, TableLayout};
use crate::image::Address;

const MAX_STRIDE: u32 = 256;
/// How far a game's numbers may start from 0 where no test says so.
const MAX_FIRST: u32 = 1024;
/// How many start-up copies from ROM to RAM are tried for a table in RAM.
const MAX_COPIES: usize = 64;

/// A number that comes from one column of an array.
#[derive(Debug, Clone, Copy)]
pub(super) struct Column {
    address: Value,
    /// Where the row's pointer is, if the array holds pointers.
    slot: Option<Value>,
    /// With offset 0.
    field: Field,
    /// The number, with the tests that it has passed.
    term: TermId,
}

impl Column {
    /// `value` as a column, if the arithmetic on it is simple enough to write in a [`Field`].
    pub(super) fn exact(function: &Function, value: Value) -> Option<Self> {
        let terms = &function.terms;
        let Part { term, factor } = value.single()?;
        let (load, mask) = match terms.get(terms.unchecked(term)) {
            Term::Bits { of, mask } => (terms.unchecked(of), Some(mask)),
            _ => (terms.unchecked(term), None),
        };
        let Term::Load { address, kind } = terms.get(load) else { return None };
        let scale = (factor != 1).then_some(factor.cast_signed());
        let add = (value.constant != 0).then_some(value.constant.cast_signed());
        let field = Field { mask, scale, add, ..Field::new(0, field_type(kind)) };
        if address.is_indexed() {
            return Some(Self { address, slot: None, field, term });
        }
        let pointer = address.single().filter(|part| part.factor == 1)?;
        match terms.get(terms.unchecked(pointer.term)) {
            Term::Load { address: slot, kind: Width::U32 }
                if slot.is_indexed() && address.constant < MAX_STRIDE =>
            {
                Some(Self { address, slot: Some(slot), field, term })
            }
            _ => None,
        }
    }

    /// The address that is calculated from the row's number.
    fn element(&self) -> Value {
        self.slot.unwrap_or(self.address)
    }

    /// The column that `value` depends on, as a volume does when it is scaled by a setting.
    fn behind(function: &Function, value: Value) -> Option<Self> {
        Self::exact(function, value).or_else(|| {
            let mut term = function.terms.element_in(value)?;
            while let Term::Derived(of) = function.terms.get(function.terms.unchecked(term)) {
                term = of;
            }
            Self::exact(function, term.into())
        })
    }

    /// How far this lies from `other`, if both are in the same row.
    fn offset_from(&self, other: &Self, function: &Function) -> Option<i32> {
        let plain = |address: Value| {
            let unchecked = |part: &Part| (function.terms.unchecked(part.term), part.factor);
            let mut parts: Vec<_> = address.parts().iter().map(unchecked).collect();
            parts.sort_unstable();
            parts
        };
        let offset = self.address.constant.wrapping_sub(other.address.constant).cast_signed();
        let is_another = offset != 0 || self.field.mask != other.field.mask;
        (plain(self.address) == plain(other.address) && is_another).then_some(offset)
    }
}

fn field_type(width: Width) -> FieldType {
    match width {
        Width::U8 => FieldType::U8,
        Width::S8 => FieldType::S8,
        Width::U16 => FieldType::U16,
        Width::S16 => FieldType::S16,
        Width::U32 => FieldType::U32,
    }
}

/// The other columns that go to the driver with a bank number.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Settings {
    voice: Option<Column>,
    priority: Option<Column>,
    note: Option<Column>,
    volume: Option<Column>,
}

impl Settings {
    pub(super) fn of(function: &Function, index: usize, callee: Option<EntryPoint>) -> Self {
        let call = &function.calls[index];
        let [_, voice, priority, note] = call.arguments.map(Some);
        let (values, volume) = match &call.block {
            Some(block) => ([block.voice, block.priority, block.note], block.volume),
            None if callee == Some(EntryPoint::Fx) || !fills_registers(function, call) => {
                ([None; 3], None)
            }
            None => ([voice, priority, note], None),
        };
        let [voice, priority, note] = values.map(|value| Column::exact(function, value?));
        let later = function.calls[index + 1..].iter();
        let volumes = later.filter(|later| driver::may_set_volume(function, call, later));
        let mut volumes = volume.into_iter().chain(volumes.map(|later| later.arguments[1]));
        let volume = volumes.find_map(|value| Column::behind(function, value));
        Self { voice, priority, note, volume }
    }
}

/// Whether r1 to r3 hold arguments, and not what was left over from the lookup.
fn fills_registers(function: &Function, call: &Call) -> bool {
    call.arguments[1..].iter().all(|value| {
        let is_address = value.is_indexed() || is_rom(value.constant) || is_ram(value.constant);
        let is_stale =
            value.term().is_some_and(|id| matches!(function.terms.get(id), Term::Unknown));
        !is_address && !is_stale || value.term().is_some() && *value == call.arguments[1]
    })
}

/// How the code came by a table's address.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Origin {
    Literal,
    /// From a variable, a field or an argument.
    Indirect,
    /// The table is in RAM, and this is what may have been copied there.
    Copied,
}

/// One reading of a lookup.
#[derive(Debug, Clone)]
pub(super) struct Lookup {
    /// Its count is the most that the code allows.
    pub(super) layout: TableLayout,
    pub(super) origin: Origin,
    /// Whether a range check gave the count.
    pub(super) is_checked: bool,
    /// The argument that is the row's number.
    pub(super) argument: Option<usize>,
}

/// Every table that `bank` may be a column of.
pub(super) fn lookups(
    program: &Program,
    function: &Function,
    bank: Column,
    settings: Settings,
    copies: &[(u32, u32)],
) -> Vec<Lookup> {
    let element = bank.element();
    let start = element.constant;
    let mut bases = Vec::new();
    match *element.parts() {
        [index] if is_rom(start) => bases.push((index, start, Origin::Literal, None)),
        [index] => {
            let before = copies[..copies.partition_point(|copy| copy.0 <= start)].iter().rev();
            let source = |&(to, from): &(u32, u32)| from.wrapping_add(start - to);
            bases.extend(
                before.take(MAX_COPIES).map(|copy| (index, source(copy), Origin::Copied, None)),
            );
        }
        [a, b] => {
            for (base, index) in [(a, b), (b, a)].into_iter().filter(|pair| pair.0.factor == 1) {
                let pointers = program.pointers(function, base.term.into()).into_iter();
                let based = |at: u32| (index, at.wrapping_add(start), Origin::Indirect, Some(at));
                bases.extend(pointers.filter(|&at| is_rom(at)).map(based));
            }
        }
        _ => {}
    }
    let read = |(index, start, origin, pointer): (Part, u32, Origin, Option<u32>)| {
        let shift = start.wrapping_sub(element.constant);
        let literals = function.literals.iter().map(|literal| literal.wrapping_add(shift));
        let anchors = pointer.map_or_else(|| literals.collect(), |pointer| vec![pointer]);
        Site { program, function, bank, settings, index, start, anchors }.read(origin)
    };
    bases.into_iter().filter_map(read).collect()
}

/// A lookup whose base is known.
struct Site<'a> {
    program: &'a Program<'a>,
    function: &'a Function,
    bank: Column,
    settings: Settings,
    index: Part,
    /// Where the bank number would be for index 0.
    start: u32,
    /// The addresses that the code itself holds. One of them is likely to be the table's.
    anchors: Vec<u32>,
}

impl Site<'_> {
    fn read(&self, origin: Origin) -> Option<Lookup> {
        let pointers = self.bank.slot.is_some();
        let stride = self.index.factor;
        let size = if pointers { 4 } else { self.bank.field.kind.size() };
        let is_aligned = stride.is_multiple_of(size) && self.start.is_multiple_of(size);
        if stride > MAX_STRIDE || !is_aligned || self.bank.field.scale.is_some() {
            return None;
        }
        let (low, high) = self.range();
        let first = self.first(low);
        let bank_at = self.start.wrapping_add(first * stride);
        let (address, offset) = if pointers {
            (Address(bank_at), self.bank.address.constant.cast_signed())
        } else {
            let offset = self.bank_offset(bank_at);
            (Address(bank_at.wrapping_sub(offset.cast_unsigned())), offset)
        };
        let field = |column: Option<Column>| {
            let offset = column?.offset_from(&self.bank, self.function)?.checked_add(offset)?;
            Some(Field { offset, ..column?.field })
        };
        let checked = high.and_then(|high| high.checked_sub(first)).map(|last| last + 1);
        let count = checked.unwrap_or(u32::MAX).min(self.masked()).min(Table::MAX_ROWS as u32);
        let layout = TableLayout {
            pointers,
            first: GameNumber(first.try_into().ok()?),
            none: self.none(),
            priority: field(self.settings.priority).map(signed_word),
            volume: field(self.settings.volume),
            note: field(self.settings.note).map(signed_word),
            voice: field(self.settings.voice).map(signed_word),
            ..TableLayout::new(address, count, stride, Field { offset, ..self.bank.field })
        };
        let argument = self.function.terms.argument(self.index.term.into());
        Some(Lookup { layout, origin, is_checked: checked == Some(count), argument })
    }

    /// The lowest index that the code lets through, and the highest if it has one.
    fn range(&self) -> (u32, Option<u32>) {
        let facts = self.function.terms.facts(self.index.term).into_iter();
        let (low, high) = facts.fold((0, i32::MAX), |range, fact| match fact {
            Fact::Within { low, high } => (range.0.max(low), range.1.min(high)),
            Fact::Differs(_) => range,
        });
        let in_range = |number: i32| u16::try_from(number).ok().map(u32::from);
        (in_range(low).unwrap_or(0), in_range(high))
    }

    /// The rows that a mask on the index leaves.
    fn masked(&self) -> u32 {
        let terms = &self.function.terms;
        match terms.get(terms.unchecked(self.index.term)) {
            Term::Bits { mask, .. } => (mask >> mask.trailing_zeros()).saturating_add(1),
            _ => u32::MAX,
        }
    }

    /// The game number of the first row.
    fn first(&self, lowest_allowed: u32) -> u32 {
        let stride = self.index.factor;
        let row_of =
            |anchor: &u32| anchor.wrapping_sub(self.start).wrapping_add(stride - 1) / stride;
        let anchored = self.anchors.iter().map(row_of).min();
        match anchored.filter(|&row| row <= MAX_FIRST.max(lowest_allowed)) {
            Some(row @ 1..) => row,
            // A check that keeps out number 0 may guard a placeholder row, or no row at all.
            Some(0) if lowest_allowed == 1 && self.has_placeholder() => 0,
            _ => lowest_allowed,
        }
    }

    fn has_placeholder(&self) -> bool {
        let kind = if self.bank.slot.is_some() { FieldType::U32 } else { self.bank.field.kind };
        let stored = kind.read(self.program.image, Address(self.start));
        let is_silent = stored.is_some_and(|stored| stored == 0 || stored == kind.wrap(-1));
        // Narrow rows that end on a word are more likely the padding before the table.
        let second = self.start.wrapping_add(self.index.factor);
        is_silent && (self.index.factor >= 4 || !second.is_multiple_of(4))
    }

    /// A row starts at the lowest address that the code holds or reads, within a stride.
    fn bank_offset(&self, bank_at: u32) -> i32 {
        let terms = &self.function.terms;
        let loads = terms.ids().filter(|&id| matches!(terms.get(id), Term::Load { .. }));
        let columns = loads.filter_map(|id| Column::exact(self.function, id.into()));
        let read = columns.filter_map(|column| self.bank.offset_from(&column, self.function));
        let held = self.anchors.iter().map(|anchor| bank_at.wrapping_sub(*anchor).cast_signed());
        let room = (self.index.factor - self.bank.field.kind.size()).cast_signed();
        read.chain(held).filter(|offset| (0..=room).contains(offset)).max().unwrap_or(0)
    }

    /// The stored value that the code tests for before it plays.
    fn none(&self) -> Option<i64> {
        let kind = self.bank.field.kind;
        self.function.terms.facts(self.bank.term).into_iter().find_map(|fact| match fact {
            Fact::Differs(none) => Some(kind.wrap(none.into())),
            Fact::Within { low: 1, .. } => Some(0),
            Fact::Within { low: 0, high: i32::MAX } => Some(kind.wrap(-1)),
            Fact::Within { .. } => None,
        })
    }
}

/// A load of a word does not say whether it is signed, but the driver's arguments are.
fn signed_word(field: Field) -> Field {
    let is_word = field.kind == FieldType::U32 && field.mask.is_none();
    Field { kind: if is_word { FieldType::S32 } else { field.kind }, ..field }
}

/// Pairs of a RAM and a ROM address that code loads together, as start-up code does to copy
/// variables. In order.
pub(super) fn copies(program: &Program) -> Vec<(u32, u32)> {
    let mut pairs = Vec::new();
    for function in program.functions() {
        for (index, &to) in function.literals.iter().enumerate().filter(|(_, to)| is_ram(**to)) {
            let near = function.literals.iter().skip(index.saturating_sub(2)).take(5);
            pairs.extend(
                near.filter(|&&from| is_rom(from) && from % 4 == to % 4).map(|&from| (to, from)),
            );
        }
    }
    pairs.sort_unstable();
    pairs.dedup();
    pairs
}
