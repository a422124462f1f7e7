//! What is kept of a function once it has been read.

use std::collections::HashSet;

use super::MAX_VENEER_STEPS;
use super::value::{TermId, Terms, Value};
use super::walk;
use crate::image::{Address, Image};

/// The address of an instruction, with bit 0 set for Thumb.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Place(pub(crate) u32);

impl Place {
    pub(crate) fn thumb(address: Address) -> Self {
        Self(address.0 | 1)
    }

    pub(crate) fn address(self) -> Address {
        Address(self.0 & !1)
    }

    pub(crate) fn is_thumb(self) -> bool {
        self.0 & 1 == 1
    }

    /// Another address in the same instruction set.
    pub(super) fn moved_to(self, address: u32) -> Self {
        Self(if self.is_thumb() { address | 1 } else { address & !3 })
    }

    pub(super) fn after(self, len: u32) -> Self {
        Self(self.0.wrapping_add(len))
    }
}

#[derive(Debug)]
pub(crate) struct Function {
    pub(crate) entry: Place,
    pub(crate) terms: Terms,
    /// With those of the functions that it hands an array's element to.
    pub(crate) calls: Vec<Call>,
    /// Only of the driver's magic word, and of values that could be, or come from, a table.
    pub(crate) stores: Vec<Store>,
    /// The words that it loads from literal pools, with those of the functions that it was
    /// followed into.
    pub(crate) literals: Vec<u32>,
    /// Those from its own pool.
    pub(crate) own_literals: Vec<u32>,
    /// What it leaves in r0.
    pub(crate) result: Option<Value>,
    /// The instructions that were followed.
    pub(crate) steps: usize,
}

#[derive(Debug, Clone)]
pub(crate) struct Call {
    pub(crate) site: Address,
    /// A [`Place`], if it is known.
    pub(crate) target: Value,
    pub(crate) arguments: [Value; 4],
    /// If r0 points at a halfword that was just written: it and the fields after it.
    pub(crate) block: Option<Box<Block>>,
    /// Whether the function itself makes it, and not one that it calls.
    pub(crate) is_own: bool,
    /// Whether it is a jump that does not come back.
    pub(crate) is_tail: bool,
}

/// The fields of the block that `GAX2_fx` takes.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Block {
    pub(crate) number: Value,
    pub(crate) voice: Option<Value>,
    pub(crate) priority: Option<Value>,
    pub(crate) note: Option<Value>,
    pub(crate) volume: Option<Value>,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Store {
    pub(crate) address: Value,
    pub(crate) value: Value,
}

impl Function {
    pub(super) fn unread(entry: Place) -> Self {
        Self {
            entry,
            terms: Terms::new(),
            calls: Vec::new(),
            stores: Vec::new(),
            literals: Vec::new(),
            own_literals: Vec::new(),
            result: None,
            steps: 0,
        }
    }

    /// Reads the function by itself. `None` if the bytes there are data.
    pub(crate) fn read(image: &Image, entry: Place) -> Option<Self> {
        walk::read(image, entry, &HashSet::new()).ok()
    }

    /// Where it leads, if it only jumps on.
    pub(super) fn veneer_target(&self) -> Option<Place> {
        let [call] = self.calls.as_slice() else { return None };
        let is_untouched =
            |(index, value): (usize, &Value)| value.term() == Some(TermId::entry(index));
        let passes_all = call.arguments.iter().enumerate().take(3).all(is_untouched);
        (call.is_tail && self.steps <= MAX_VENEER_STEPS && passes_all)
            .then_some(Place(call.target.known()?))
    }

    /// Whether its literal pool points at something that starts with `text`.
    pub(crate) fn says(&self, image: &Image, text: &[u8]) -> bool {
        self.own_literals.iter().any(|&literal| image.tail(Address(literal)).starts_with(text))
    }
}

impl Call {
    /// Where an effect's number would be.
    pub(crate) fn number(&self) -> Value {
        self.block.as_ref().map_or(self.arguments[0], |block| block.number)
    }
}
