//! Telling the driver's effect calls from other functions.

use std::collections::{BTreeMap, HashSet};

use memchr::memmem;

use super::evidence::Evidence;
use crate::cartridge::code::{Call, Function, Place, Program, Term, Value, is_ram};
use crate::cartridge::locate::{self, FX_EX_LIMIT, FX_LIMIT};
use crate::cartridge::{EntryPoints, Routine};
use crate::image::{Address, Image};

/// The offsets of the effect bank's address in the start-up parameters, before 3.05 and since.
const BANK_OFFSETS: [u32; 2] = [0x2C, 0x30];
/// The effect calls lie this close to `GAX2_init` in every known build.
const DRIVER_SPAN: u32 = 0x1400;
/// `GAX_fx` lies this close before `GAX_fx_ex`.
const FX_SPAN: u32 = 0x180;
/// A cartridge holds a driver for each game in it.
const MAX_COPIES: usize = 16;
const MAX_ANCHORS: usize = 256;

/// The driver's functions that start an effect.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum EntryPoint {
    Fx,
    FxEx,
    Block,
}

impl EntryPoint {
    fn routine(self) -> Routine {
        match self {
            Self::Fx => Routine::Fx,
            Self::FxEx => Routine::FxEx,
            Self::Block => Routine::FxParams,
        }
    }
}

/// What is known of the driver's code.
#[derive(Debug, Default)]
pub(super) struct Driver {
    known: BTreeMap<Place, EntryPoint>,
    /// The functions to which the game passes its start-up parameters.
    start_ups: Vec<Place>,
    /// The variables that those use.
    variables: HashSet<u32>,
}

impl Driver {
    /// Looks for the builds that the format notes describe.
    pub(super) fn by_signature(image: &Image) -> Self {
        let mut driver = Self::default();
        // GAX2_fx begins too plainly to be looked for in a whole image.
        for entry_point in [EntryPoint::Fx, EntryPoint::FxEx] {
            for signature in entry_point.routine().signatures() {
                for offset in memmem::find_iter(image.bytes(), signature).take(MAX_COPIES) {
                    driver.known.insert(Place::thumb(image.address_of(offset)), entry_point);
                }
            }
        }
        for linked in locate::drivers(image, &EntryPoints::default()) {
            for entry_point in [EntryPoint::Fx, EntryPoint::FxEx, EntryPoint::Block] {
                if let Some(address) = linked.entry_points.get(entry_point.routine()) {
                    driver.known.insert(Place::thumb(address), entry_point);
                }
            }
        }
        driver
    }

    pub(super) fn known(&self) -> impl Iterator<Item = Place> {
        self.known.keys().copied()
    }

    /// Places around which the sound code is likely to be, in order.
    pub(super) fn anchors(&self, image: &Image, bank: Address) -> Vec<Address> {
        let word = bank.0.to_le_bytes();
        let holders = memmem::find_iter(image.bytes(), &word).filter(|offset| offset % 4 == 0);
        let holders = holders.take(MAX_ANCHORS).map(|offset| image.address_of(offset));
        let mut anchors: Vec<_> = holders.chain(self.known.keys().map(|at| at.address())).collect();
        anchors.sort_unstable();
        anchors
    }

    /// Adds what the code shows of other builds.
    pub(super) fn learn(&mut self, program: &Program, bank: Address) {
        for function in program.functions() {
            self.learn_start_up(program, function, bank);
            for entry_point in [EntryPoint::Fx, EntryPoint::Block] {
                if entry_point
                    .routine()
                    .text()
                    .is_some_and(|text| function.says(program.image, text))
                {
                    self.known.entry(function.entry).or_insert(entry_point);
                }
            }
        }
        // Beside the driver's own variables, these limits on a priority are telling.
        for (literal, entry_point) in [(FX_EX_LIMIT, EntryPoint::FxEx), (FX_LIMIT, EntryPoint::Fx)]
        {
            let is_it = |function: &&Function| {
                let ahead = Place(function.entry.0.saturating_add(FX_SPAN));
                let mut next = self.known.range(function.entry..ahead).map(|(_, next)| *next);
                function.own_literals.contains(&literal)
                    && self.shares_variable(function)
                    && (entry_point == EntryPoint::FxEx
                        || next.any(|next| next == EntryPoint::FxEx))
            };
            if !self.known.values().any(|old| *old == entry_point)
                && let Some(function) = program.functions().find(is_it)
            {
                self.known.entry(function.entry).or_insert(entry_point);
            }
        }
    }

    fn learn_start_up(&mut self, program: &Program, function: &Function, bank: Address) {
        for store in function.stores.iter().filter(|store| store.value == bank.0.into()) {
            let takes_block = |call: &&Call| {
                store.address.past(call.arguments[0]).is_some_and(|at| BANK_OFFSETS.contains(&at))
            };
            let last = function.calls.iter().rfind(takes_block);
            let Some(start_up) = last.and_then(|call| program.callee(function, call)) else {
                continue;
            };
            if self.start_ups.len() < MAX_COPIES && !self.start_ups.contains(&start_up) {
                self.start_ups.push(start_up);
                let literals = program.function(start_up).into_iter().flat_map(|f| &f.literals);
                self.variables.extend(literals.filter(|&&at| is_ram(at)));
            }
        }
    }

    fn start_up_near(&self, place: Place) -> Option<Place> {
        let is_near = |start_up: &Place| (1..=DRIVER_SPAN).contains(&start_up.0.abs_diff(place.0));
        self.start_ups.iter().copied().find(is_near)
    }

    fn shares_variable(&self, function: &Function) -> bool {
        self.start_up_near(function.entry).is_some()
            && function.literals.iter().any(|literal| self.variables.contains(literal))
    }

    pub(super) fn entry_point(&self, callee: Place) -> Option<EntryPoint> {
        self.known.get(&callee).copied()
    }

    /// Which of the driver's calls `callee` is, or else which `call` looks most like.
    pub(super) fn kind_of(&self, callee: Place, call: &Call) -> EntryPoint {
        self.entry_point(callee).unwrap_or(match shape(call) {
            Some(_) if call.block.is_some() => EntryPoint::Block,
            Some(_) => EntryPoint::FxEx,
            None => EntryPoint::Fx,
        })
    }

    /// Whether `call` goes straight to a function known to start an effect.
    pub(super) fn is_called(&self, call: &Call) -> bool {
        call.target.known().is_some_and(|target| self.known.contains_key(&Place(target)))
    }

    /// The reasons to take `call` for one that starts an effect.
    pub(super) fn weigh(&self, program: &Program, caller: &Function, call: &Call) -> Evidence {
        let mut evidence = Evidence::default();
        let Some(callee) = program.callee(caller, call) else { return evidence };
        let at = callee.address();
        if let Some(entry_point) = self.entry_point(callee) {
            let name = entry_point.routine().name();
            evidence
                .add(Evidence::SETTLED, format!("The function at {at} is the driver's {name}."));
            return evidence;
        }
        if self.known.len() >= 2 {
            evidence
                .add(-4, format!("But the function at {at} is none of the driver's effect calls."));
            return evidence;
        }
        if let Some((weight, shape)) = shape(call) {
            evidence.add(weight, format!("The call at {} {shape}.", call.site));
        }
        if let Some(start_up) = self.start_up_near(callee).map(Place::address) {
            let place =
                format!("The function at {at} lies near the driver's start-up at {start_up}");
            match program.function(callee).is_some_and(|callee| self.shares_variable(callee)) {
                true => evidence.add(2, format!("{place}, and uses the same variable.")),
                false => evidence.add(1, format!("{place}.")),
            }
        }
        evidence
    }
}

/// How far a call's arguments look like those of `GAX_fx_ex` or `GAX2_fx`.
fn shape(call: &Call) -> Option<(i32, &'static str)> {
    let [_, any_voice, _, own_note] = call.arguments.map(|value| value == u32::MAX.into());
    match (&call.block, any_voice, own_note) {
        (Some(block), ..) => {
            let fields = [block.voice, block.priority, block.note, block.volume];
            let is_default = |value: &Value| matches!(value.known(), Some(0xFFFF | u32::MAX));
            let defaults = fields.iter().flatten().filter(|value| is_default(value)).count();
            let weight = if defaults > 0 { 3 } else { 2 };
            (fields.iter().flatten().count() >= 2)
                .then_some((weight, "passes a block like GAX2_fx's"))
        }
        (None, true, true) => Some((4, "passes -1 for any voice and for no note, as to GAX_fx_ex")),
        (None, true, false) => Some((2, "passes -1 for any voice, as to GAX_fx_ex")),
        (None, false, true) => Some((2, "passes -1 for no note, as to GAX_fx_ex")),
        (None, false, false) => None,
    }
}

/// Whether `later` could set the volume of the voice on which `start` has put an effect.
pub(super) fn may_set_volume(function: &Function, start: &Call, later: &Call) -> bool {
    let terms = &function.terms;
    let voice = later.arguments[0];
    let is_result =
        voice.term().is_some_and(|id| matches!(terms.get(terms.unchecked(id)), Term::Returned));
    later.target != start.target && (is_result || voice == start.arguments[1])
}
