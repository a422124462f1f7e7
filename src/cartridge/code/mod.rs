//! A small abstract interpreter for ARM and Thumb code, and questions about a whole program.

mod certain;
mod entries;
mod function;
mod sites;
mod state;
mod step;
mod value;
mod walk;

use std::collections::{BTreeMap, HashMap, HashSet};

pub(super) use certain::{Protocol, Visit};
pub(crate) use entries::MAX_INSTRUCTIONS;
pub(super) use entries::thumb_functions_in;
pub(crate) use function::{Call, Function, Place};
pub(super) use sites::{called_entry, callers_of, entries_before, veneer_before};
pub(crate) use value::{Fact, Part, Term, TermId, Value, Width, is_ram, is_rom};

use super::Spans;
use crate::image::{Address, Image};

/// How many functions a value is traced back through.
const MAX_TRACE_DEPTH: usize = 4;
/// How many places are looked at in tracing one value.
const MAX_TRACE_WORK: usize = 256;
/// The most instructions in a veneer.
const MAX_VENEER_STEPS: usize = 6;

/// The functions of an image.
pub(crate) struct Program<'a> {
    pub(crate) image: &'a Image,
    /// False if the limit left code unread.
    pub(crate) is_complete: bool,
    functions: BTreeMap<Place, Function>,
    /// By callee: the caller, and the index of its call.
    callers: HashMap<Place, Vec<(Place, usize)>>,
    /// By the constant in the address, which is a variable's address or a field's offset.
    stores: HashMap<u32, Vec<(Place, Value)>>,
}

/// Where the values of one argument come from, looking through functions that only pass it on.
#[derive(Debug, Default)]
pub(crate) struct Callers {
    /// The sites that pass a constant, with that constant.
    pub(crate) constants: BTreeMap<Address, u32>,
    /// The sites that pass something else.
    pub(crate) others: HashSet<Address>,
}

impl Callers {
    pub(crate) fn distinct(&self) -> Vec<u32> {
        let mut numbers: Vec<_> = self.constants.values().copied().collect();
        numbers.sort_unstable();
        numbers.dedup();
        numbers
    }
}

impl<'a> Program<'a> {
    /// Reads the code, beginning with that nearest to the sorted `anchors`.
    /// Nothing inside `data` is taken for a function.
    pub(crate) fn read(image: &'a Image, anchors: &[Address], data: &Spans) -> Self {
        let entries::Reader { functions, is_complete, .. } =
            entries::Reader::read_all(image, anchors, data);
        let (callers, mut stores) = (HashMap::new(), HashMap::<_, Vec<_>>::new());
        for function in functions.values() {
            for store in function.stores.iter().filter(|store| !store.address.is_on_stack()) {
                stores
                    .entry(store.address.constant)
                    .or_default()
                    .push((function.entry, store.value));
            }
        }
        let mut program = Self { image, is_complete, functions, callers, stores };
        let mut callers = HashMap::<_, Vec<_>>::new();
        for function in program.functions().filter(|function| function.veneer_target().is_none()) {
            for (index, call) in function.calls.iter().enumerate().filter(|(_, call)| call.is_own) {
                if let Some(callee) = program.callee(function, call) {
                    callers.entry(callee).or_default().push((function.entry, index));
                }
            }
        }
        program.callers = callers;
        program
    }

    pub(crate) fn functions(&self) -> impl Iterator<Item = &Function> {
        self.functions.values()
    }

    pub(crate) fn function(&self, entry: Place) -> Option<&Function> {
        self.functions.get(&entry)
    }

    /// The calls of one function.
    pub(crate) fn calls_to(&self, callee: Place) -> impl Iterator<Item = (&Function, &Call)> {
        self.callers.get(&callee).into_iter().flatten().map(|(caller, index)| {
            let caller = &self.functions[caller];
            (caller, &caller.calls[*index])
        })
    }

    /// The function that a call ends up in, past veneers and pointers with only one value.
    pub(crate) fn callee(&self, caller: &Function, call: &Call) -> Option<Place> {
        let only = || <[u32; 1]>::try_from(self.pointers(caller, call.target)).ok().map(|[at]| at);
        let first = Place(call.target.known().or_else(only)?);
        let onward = |place: &Place| self.function(*place)?.veneer_target();
        std::iter::successors(Some(first), onward).take(MAX_TRACE_DEPTH).last()
    }

    /// The addresses that a value may hold, from what callers pass and what is stored elsewhere.
    pub(crate) fn pointers(&self, function: &Function, value: Value) -> Vec<u32> {
        let mut found = self.trace(function, value, MAX_TRACE_DEPTH, &mut { MAX_TRACE_WORK });
        found.sort_unstable();
        found.dedup();
        found
    }

    fn trace(&self, function: &Function, value: Value, depth: usize, work: &mut usize) -> Vec<u32> {
        if let Some(known) = value.known() {
            return (is_rom(known) || is_ram(known)).then_some(known).into_iter().collect();
        }
        let Some(part) = value.single().filter(|part| part.factor == 1 && depth > 0) else {
            return Vec::new();
        };
        let mut sources: Vec<(&Function, Value)> = Vec::new();
        match function.terms.get(function.terms.unchecked(part.term)) {
            Term::Entry(register @ 0..4) => {
                let calls = self.calls_to(function.entry).take(*work);
                sources.extend(
                    calls.map(|(caller, call)| (caller, call.arguments[register as usize])),
                );
            }
            Term::Load { address, kind: Width::U32 } => {
                let mut places = self.trace(function, address, depth - 1, work);
                let words = places.iter().filter_map(|&at| self.image.word(Address(at)));
                sources.extend(words.map(|word| (function, word.into())));
                // Where the object is unknown, a store to the same offset in any object will do.
                places.extend(address.known().is_none().then_some(address.constant));
                let stores =
                    places.iter().filter_map(|at| self.stores.get(at)).flatten().take(*work);
                sources.extend(stores.map(|(storer, value)| (&self.functions[storer], *value)));
            }
            _ => {}
        }
        *work = work.saturating_sub(sources.len());
        let found =
            sources.into_iter().flat_map(|(f, value)| self.trace(f, value, depth - 1, work));
        found.map(|pointer| pointer.wrapping_add(value.constant)).collect()
    }

    /// What is passed to `callee`, in one register or else where an effect's number would be.
    pub(crate) fn callers(&self, callee: Place, register: Option<usize>) -> Callers {
        let mut callers = Callers::default();
        let (mut open, mut seen) = (vec![(callee, register)], HashSet::new());
        while let Some((callee, register)) = open.pop() {
            for (caller, call) in self.calls_to(callee) {
                let value = register.map_or(call.number(), |register| call.arguments[register]);
                match (value.known(), caller.terms.argument(value)) {
                    (Some(number), _) => {
                        callers.constants.insert(call.site, number);
                    }
                    (None, None) => {
                        callers.others.insert(call.site);
                    }
                    (None, own) => {
                        if seen.insert((caller.entry, own)) {
                            open.push((caller.entry, own));
                        }
                    }
                }
            }
        }
        callers
    }
}
