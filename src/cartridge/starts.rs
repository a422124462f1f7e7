//! The places where a game's code starts the driver, and what it is sure to pass there.

use super::block::{Block, Field, StartUp};
use super::code::{
    Place, Protocol, Visit, called_entry, callers_of, entries_before, veneer_before,
};
use super::entry_points::{EntryPoints, Routine};
use crate::image::{Address, Image};

/// The most calls of one function that are read. The game with the most has 13.
const MAX_SITES: usize = 64;
/// The most functions that only hand a block on to `GAX2_init`.
const MAX_WRAPPERS: usize = 8;
/// How far the driver's other functions lie before `GAX2_new`, and after `GAX2_init`.
const LIBRARY_BEFORE: u32 = 0x400;
const LIBRARY_AFTER: u32 = 0x1000;

/// For each of [`Field::ALL`], its value unless that is in doubt.
#[derive(Debug, Clone, Copy, Default)]
struct Start([Option<u32>; Field::ALL.len()]);

impl Start {
    fn get(&self, field: Field) -> Option<u32> {
        self.0[field as usize]
    }

    fn agreed_with(mut self, other: Self) -> Self {
        for (own, other) in self.0.iter_mut().zip(other.0) {
            if *own != other {
                *own = None;
            }
        }
        self
    }
}

/// Every way in which a game starts one copy of the driver.
#[derive(Debug, Clone, Default)]
pub(super) struct Starts(Vec<Start>);

impl Starts {
    /// `fresh` is the block as `GAX2_new` leaves it.
    pub(super) fn read(image: &Image, entry_points: &EntryPoints, fresh: &Block) -> Self {
        let (Some(new), Some(init)) =
            (entry_points.get(Routine::New), entry_points.get(Routine::Init))
        else {
            return Self::default();
        };
        let mut fields = Vec::new();
        let mut places = Vec::new();
        for field in Field::ALL {
            if let (Some((offset, size)), Some(default)) = (fresh.place(field), fresh.get(field)) {
                fields.push(field);
                places.push((offset as u32, size as u32, default));
            }
        }
        let mut protocol = Protocol {
            image,
            fills: Place::thumb(new),
            takes: Place::thumb(init),
            // `GAX2_calc_mem` sets the size of the work memory.
            library: Address(new.0.saturating_sub(LIBRARY_BEFORE))..init + LIBRARY_AFTER,
            library_field: 4,
            wrappers: Vec::new(),
            fields: places,
        };
        let mut starts = Vec::new();
        let mut callees = vec![protocol.takes];
        while let Some(callee) = callees.pop() {
            for (index, site) in callers_of(image, callee).enumerate() {
                if index == MAX_SITES {
                    return Self::default();
                }
                let wrapper = if let Some(veneer) = veneer_before(image, site, callee) {
                    veneer
                } else if let Some((entry, visits)) = function_around(&protocol, site) {
                    if !visits.iter().all(|visit| visit.is_callers_block) {
                        starts.extend(visits.iter().map(|visit| start_of(visit, &fields)));
                        continue;
                    }
                    called_entry(image, entry)
                } else {
                    // It may pass anything.
                    starts.push(Start::default());
                    continue;
                };
                if protocol.wrappers.len() == MAX_WRAPPERS {
                    return Self::default();
                }
                if !protocol.wrappers.contains(&wrapper) {
                    protocol.wrappers.push(wrapper);
                    callees.push(wrapper);
                }
            }
        }
        Self(starts)
    }

    /// What the starts that may play `song` agree on. For no song, those that have effects.
    pub(super) fn for_song(&self, song: Option<Address>) -> StartUp {
        let names_it =
            |start: &Start| song.is_some_and(|song| start.get(Field::Song) == Some(song.0));
        let names_any = |start: &Start| song.is_some() && start.get(Field::Song).is_none();
        let could_serve = |start: &Start| {
            let needed = if song.is_some() { Field::Song } else { Field::FxBank };
            start.get(needed) != Some(0)
        };
        let tests: [&dyn Fn(&Start) -> bool; 3] = [&names_it, &names_any, &could_serve];
        for fits in tests {
            if let Some(agreed) = self.0.iter().copied().filter(fits).reduce(Start::agreed_with) {
                return StartUp { song, ..StartUp::from_fields(|field| agreed.get(field)) };
            }
        }
        StartUp::default()
    }
}

fn function_around(protocol: &Protocol, site: Address) -> Option<(Place, Vec<Visit>)> {
    let entries = entries_before(protocol.image, site).into_iter();
    let mut readings = entries.map(|entry| (entry, protocol.visits(entry, site)));
    readings.find(|(_, visits)| !visits.is_empty())
}

fn start_of(visit: &Visit, fields: &[Field]) -> Start {
    let mut start = Start::default();
    for (&field, &value) in fields.iter().zip(&visit.values) {
        start.0[field as usize] = value;
    }
    start
}
