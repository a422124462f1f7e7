//! What the interpreter knows of a register: a constant plus multiples of up to two unknowns.
//!
//! Shifts, adds and multiplies in any order come to the same sum, so `base + 12 * number + 4` is
//! recognised however a compiler spelled it.

use crate::image::{Address, Image};

/// What a load reads.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Width {
    U8,
    S8,
    U16,
    S16,
    U32,
}

impl Width {
    pub(super) fn size(self) -> u32 {
        match self {
            Self::U8 | Self::S8 => 1,
            Self::U16 | Self::S16 => 2,
            Self::U32 => 4,
        }
    }

    /// What the load leaves in its register.
    pub(super) fn read(self, image: &Image, address: Address) -> Option<u32> {
        Some(match self {
            Self::U8 => image.record::<1>(address)?.u8(0).into(),
            Self::S8 => image.record::<1>(address)?.u8(0).cast_signed() as u32,
            Self::U16 => image.record::<2>(address)?.u16(0).into(),
            Self::S16 => image.record::<2>(address)?.i16(0) as u32,
            Self::U32 => image.word(address)?,
        })
    }
}

/// An unknown, as an index into its function's [`Terms`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Default)]
pub(crate) struct TermId(u32);

/// `factor` times a term. An unused part has both at 0.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub(crate) struct Part {
    pub(crate) term: TermId,
    pub(crate) factor: u32,
}

/// A sum in wrapping arithmetic. Equal sums have equal fields.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub(crate) struct Value {
    pub(crate) constant: u32,
    parts: [Part; 2],
}

/// What a branch has shown about a term.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Fact {
    Within { low: i32, high: i32 },
    Differs(i32),
}

#[derive(Debug, Clone, Copy)]
pub(crate) enum Term {
    /// What a register held when the function began.
    Entry(u8),
    Unknown,
    /// A number read from a fixed place in the ROM. Unlike a constant, it may be a table's.
    Fixed(u32),
    Load {
        address: Value,
        kind: Width,
    },
    /// The masked bits, moved down to bit 0.
    Bits {
        of: TermId,
        mask: u32,
    },
    /// The same number as `of`, on a path that has tested it.
    Checked {
        of: TermId,
        fact: Fact,
    },
    /// The outcome of arithmetic that is not followed, with an array element among its inputs.
    Derived(TermId),
    /// The result of a call.
    Returned,
}

pub(crate) fn is_rom(address: u32) -> bool {
    matches!(address >> 24, 8 | 9)
}

pub(crate) fn is_ram(address: u32) -> bool {
    matches!(address, 0x0200_0000..0x0204_0000 | 0x0300_0000..0x0300_8000)
}

impl TermId {
    pub(super) const STACK: Self = Self(13);
    pub(super) const LINK: Self = Self(14);
    /// What a call leaves in the registers that it need not keep.
    pub(super) const CLOBBERED: Self = Self(15);

    pub(super) fn entry(register: usize) -> Self {
        Self(register as u32)
    }
}

impl From<u32> for Value {
    fn from(constant: u32) -> Self {
        Self { constant, ..Self::default() }
    }
}

impl From<TermId> for Value {
    fn from(term: TermId) -> Self {
        Self { constant: 0, parts: [Part { term, factor: 1 }, Part::default()] }
    }
}

impl Value {
    pub(crate) fn parts(&self) -> &[Part] {
        &self.parts[..self.parts.iter().filter(|part| part.factor != 0).count()]
    }

    pub(crate) fn known(self) -> Option<u32> {
        (self.parts[0].factor == 0).then_some(self.constant)
    }

    /// The one part, whatever the constant.
    pub(crate) fn single(self) -> Option<Part> {
        (self.parts[0].factor != 0 && self.parts[1].factor == 0).then_some(self.parts[0])
    }

    /// The term, if the value is nothing else.
    pub(crate) fn term(self) -> Option<TermId> {
        self.single().filter(|part| part.factor == 1 && self.constant == 0).map(|part| part.term)
    }

    pub(crate) fn is_on_stack(self) -> bool {
        self.parts().iter().any(|part| part.term == TermId::STACK)
    }

    /// Whether this is an address like `array + size * index`.
    pub(crate) fn is_indexed(self) -> bool {
        let has_base = self.parts[1].factor != 0 || is_rom(self.constant) || is_ram(self.constant);
        self.known().is_none() && has_base && !self.is_on_stack()
    }

    /// How far this lies past `other`, if they differ only by a constant.
    pub(crate) fn past(self, other: Self) -> Option<u32> {
        (self.parts == other.parts).then(|| self.constant.wrapping_sub(other.constant))
    }

    pub(crate) fn offset(self, by: u32) -> Self {
        Self { constant: self.constant.wrapping_add(by), ..self }
    }

    pub(super) fn times(self, by: u32) -> Self {
        self.map(|number| number.wrapping_mul(by))
    }

    fn map(self, change: impl Fn(u32) -> u32) -> Self {
        let parts = self.parts.map(|part| Part { factor: change(part.factor), ..part });
        Self { constant: change(self.constant), parts }.tidy()
    }

    /// The sum, unless it has over two unknowns.
    pub(super) fn plus(mut self, other: Self) -> Option<Self> {
        for part in other.parts() {
            let same = self.parts().iter().position(|own| own.term == part.term);
            let slot = same.unwrap_or(self.parts().len());
            let own = self.parts.get_mut(slot)?;
            *own = Part { term: part.term, factor: own.factor.wrapping_add(part.factor) };
            self = self.tidy();
        }
        Some(self.offset(other.constant))
    }

    #[inline]
    pub(super) fn replace(&mut self, old: TermId, new: TermId) {
        if let Some(part) = self.parts.iter_mut().find(|part| part.term == old && part.factor != 0)
        {
            part.term = new;
            *self = self.tidy();
        }
    }

    fn tidy(mut self) -> Self {
        let [a, b] = self.parts.map(|part| if part.factor == 0 { Part::default() } else { part });
        self.parts =
            if b.factor != 0 && (a.factor == 0 || b.term < a.term) { [b, a] } else { [a, b] };
        self
    }
}

/// The unknowns of one function.
#[derive(Debug)]
pub(crate) struct Terms {
    /// Each with whether it comes from an element of an array.
    list: Vec<(Term, bool)>,
}

impl Terms {
    pub(super) fn new() -> Self {
        let entries = (0..15).map(Term::Entry).chain([Term::Unknown]);
        let mut list = Vec::with_capacity(64);
        list.extend(entries.map(|term| (term, false)));
        Self { list }
    }

    pub(crate) fn get(&self, id: TermId) -> Term {
        self.list[id.0 as usize].0
    }

    pub(crate) fn ids(&self) -> impl Iterator<Item = TermId> {
        (0..self.list.len() as u32).map(TermId)
    }

    pub(super) fn add(&mut self, term: Term) -> TermId {
        let is_element = match term {
            // What an element points at belongs to it, as a row does to its pointer.
            Term::Load { address, .. } => {
                address.is_indexed() || self.element_in(address).is_some()
            }
            Term::Bits { of, .. } | Term::Checked { of, .. } | Term::Derived(of) => {
                self.list[of.0 as usize].1
            }
            _ => false,
        };
        self.list.push((term, is_element));
        TermId(self.list.len() as u32 - 1)
    }

    /// The part of `value` that comes from an element of an array.
    pub(crate) fn element_in(&self, value: Value) -> Option<TermId> {
        value.parts().iter().map(|part| part.term).find(|term| self.list[term.0 as usize].1)
    }

    /// `id` and the terms that it is a checked form of, newest first.
    fn lineage(&self, id: TermId) -> impl Iterator<Item = TermId> {
        std::iter::successors(Some(id), |&id| match self.get(id) {
            Term::Checked { of, .. } => Some(of),
            _ => None,
        })
    }

    /// The term as it was before any test.
    pub(crate) fn unchecked(&self, id: TermId) -> TermId {
        self.lineage(id).last().unwrap_or(id)
    }

    /// Every test that the term has passed, before or after being masked.
    pub(crate) fn facts(&self, id: TermId) -> Vec<Fact> {
        let fact =
            |id| if let Term::Checked { fact, .. } = self.get(id) { Some(fact) } else { None };
        let mut facts: Vec<_> = self.lineage(id).filter_map(fact).collect();
        if let Term::Bits { of, mask } = self.get(self.unchecked(id))
            && mask & 1 == 1
        {
            facts.extend(self.lineage(of).filter_map(fact));
        }
        facts
    }

    /// The number that `value` is, if the code or the cartridge fixes it.
    pub(crate) fn number(&self, value: Value) -> Option<u32> {
        match value.single().map(|part| (part.factor, self.get(part.term))) {
            Some((1, Term::Fixed(number))) => Some(number.wrapping_add(value.constant)),
            _ => value.known(),
        }
    }

    /// The argument that `value` is, but for tests and the narrowing of its type.
    pub(crate) fn argument(&self, value: Value) -> Option<usize> {
        match self.get(self.unchecked(value.term()?)) {
            Term::Entry(register @ 0..4) => Some(register.into()),
            Term::Bits { of, mask } if mask & 0x7F == 0x7F => self.argument(of.into()),
            _ => None,
        }
    }

    /// What a register holds where two paths meet. The search asks what *may* reach a call, so of
    /// two different values the one that tells more is kept.
    pub(super) fn join(&self, mut a: Value, mut b: Value) -> Value {
        let (first, second) = (a, b);
        for (own, other) in first.parts().iter().flat_map(|a| second.parts.map(|b| (*a, b))) {
            if other.factor == 0 || own.term == other.term {
                continue;
            }
            // A term is always newer than the one that it is a checked form of.
            let (mut x, mut y) = (own.term, other.term);
            while x != y
                && let Term::Checked { of, .. } = self.get(x.max(y))
            {
                x = x.min(y);
                y = of;
            }
            if x == y {
                a.replace(own.term, x);
                b.replace(other.term, x);
            }
        }
        if self.interest(b) > self.interest(a) { b } else { a }
    }

    fn interest(&self, value: Value) -> u8 {
        match value.term() {
            Some(TermId::CLOBBERED) => 0,
            _ if self.element_in(value).is_some() => 5,
            _ if value.is_indexed() => 4,
            _ if is_rom(value.constant) => 3,
            _ if value.known().is_none() => 2,
            _ => 1,
        }
    }

    /// The result of an operation that is not followed.
    pub(super) fn mix(&mut self, a: Value, b: Value) -> Value {
        // A volume is a row's, times a setting that may be an element of some array in RAM.
        let in_rom = |term: &TermId| self.source(*term).is_some_and(|(at, _)| is_rom(at.constant));
        let (a, b) = (self.element_in(a), self.element_in(b));
        let element = b.filter(in_rom).or(a).or(b);
        self.add(element.map_or(Term::Unknown, Term::Derived)).into()
    }

    /// The load that a term comes from, however it has been changed since.
    pub(crate) fn source(&self, mut id: TermId) -> Option<(Value, Width)> {
        loop {
            match self.get(id) {
                Term::Load { address, kind } => return Some((address, kind)),
                Term::Bits { of, .. } | Term::Checked { of, .. } | Term::Derived(of) => id = of,
                _ => return None,
            }
        }
    }

    pub(super) fn sum(&mut self, a: Value, b: Value) -> Value {
        a.plus(b).unwrap_or_else(|| self.mix(a, b))
    }

    /// The constant that a value was found to equal, or else the value. Compilers reuse such a register.
    pub(super) fn settled(&self, value: Value) -> Value {
        match value.single().map(|part| (part.factor, self.get(part.term))) {
            Some((1, Term::Checked { fact: Fact::Within { low, high }, .. })) if low == high => {
                value.constant.wrapping_add_signed(low).into()
            }
            _ => value,
        }
    }

    pub(super) fn product(&mut self, a: Value, b: Value) -> Value {
        match (self.settled(a).known(), self.settled(b).known()) {
            (Some(by), _) => b.times(by),
            (_, Some(by)) => a.times(by),
            _ => self.mix(a, b),
        }
    }

    pub(super) fn and(&mut self, a: Value, b: Value) -> Value {
        let (value, mask) = match (a.known(), b.known()) {
            (Some(a), Some(b)) => return (a & b).into(),
            (Some(mask), None) => (b, mask),
            (None, Some(mask)) => (a, mask),
            (None, None) => return self.mix(a, b),
        };
        match value.term() {
            _ if mask == 0 => 0.into(),
            Some(term) => self.bits(term, mask, false).times(1 << mask.trailing_zeros()),
            None if matches!(mask, 0xFF | 0xFFFF) => value,
            None => {
                let of = self.add(Term::Unknown);
                Value::from(self.add(Term::Bits { of, mask })).times(1 << mask.trailing_zeros())
            }
        }
    }

    /// Some bits of a term, moved down. Whole bytes of a load are a narrower load.
    fn bits(&mut self, of: TermId, mask: u32, signed: bool) -> Value {
        let Term::Load { address, kind } = self.get(self.unchecked(of)) else {
            return self.add(Term::Bits { of, mask }).into();
        };
        let all = u32::MAX >> (32 - 8 * kind.size());
        let (is_wider, mask) = (mask > all, mask & all);
        let low = mask.trailing_zeros();
        let narrow = match (mask.checked_shr(low), low % 8, signed && !is_wider) {
            (None, ..) => return 0.into(),
            (Some(0xFF), 0, false) => Width::U8,
            (Some(0xFF), 0, true) => Width::S8,
            (Some(0xFFFF), 0, false) => Width::U16,
            (Some(0xFFFF), 0, true) => Width::S16,
            _ if mask == all => kind,
            _ => return self.add(Term::Bits { of, mask }).into(),
        };
        if narrow == kind || is_wider && mask == all {
            return of.into();
        }
        self.add(Term::Load { address: address.offset(low / 8), kind: narrow }).into()
    }

    /// A shift up and back is how compilers narrow a type. An argument is taken to fit its type.
    pub(super) fn shift_right(&mut self, value: Value, by: u32, signed: bool) -> Value {
        let by = by.min(31);
        let arithmetic = |number: u32| (number.cast_signed() >> by).cast_unsigned();
        if let Some(number) = value.known() {
            return if signed { arithmetic(number) } else { number >> by }.into();
        }
        if let Some(Part { term, factor }) = value.single()
            && value.constant == 0
            && factor.is_power_of_two()
            && matches!(self.get(self.unchecked(term)), Term::Load { .. })
        {
            let up = factor.trailing_zeros();
            let mask = (u32::MAX >> up) & (u32::MAX << by.saturating_sub(up));
            return self.bits(term, mask, signed).times(1 << up.saturating_sub(by));
        }
        let divided = value.map(arithmetic);
        if divided.times(1 << by) == value { divided } else { self.mix(value, 0.into()) }
    }
}
