//! Finding the functions of an image and reading them all, within a limit.

use std::collections::{BTreeMap, HashSet};
use std::ops::Range;

use rayon::prelude::*;

use super::function::{Function, Place};
use super::value::is_rom;
use super::walk;
use crate::cartridge::Spans;
use crate::image::{Address, Image};

/// The most instructions followed in one search: about 5 MiB of Thumb code. The largest games have
/// 2 MiB.
pub(crate) const MAX_INSTRUCTIONS: usize = 3_000_000;
/// Functions read between two checks of that limit.
const BATCH: usize = 256;
/// How far calls are followed to functions that have no prologue.
const MAX_ROUNDS: usize = 4;
/// The longest function that is taken for one that only looks something up.
const MAX_ACCESSOR_STEPS: usize = 80;
/// Instructions that a compiler may schedule ahead of a prologue.
pub(super) const MAX_LEAD_IN: usize = 6;

pub(super) struct Reader<'a> {
    image: &'a Image,
    /// Places known to concern sound, in order. Code is read outwards from them.
    anchors: &'a [Address],
    data: &'a Spans,
    tried: HashSet<Place>,
    accessors: HashSet<Place>,
    spent: usize,
    pub(super) functions: BTreeMap<Place, Function>,
    /// False if the limit left code unread.
    pub(super) is_complete: bool,
}

impl<'a> Reader<'a> {
    pub(super) fn read_all(image: &'a Image, anchors: &'a [Address], data: &'a Spans) -> Self {
        let mut reader = Self {
            image,
            anchors,
            data,
            tried: HashSet::new(),
            accessors: HashSet::new(),
            spent: 0,
            functions: BTreeMap::new(),
            is_complete: true,
        };
        let mut entries = prologues(image, 0..image.bytes().len());
        entries.push(Place(image.base().0));
        // Later rounds must have their share, or no function without a prologue would be read.
        reader.read(entries, MAX_INSTRUCTIONS / 4 * 3);
        for _ in 0..MAX_ROUNDS {
            reader.read(reader.mentioned(), (reader.spent + MAX_INSTRUCTIONS) / 2);
        }
        reader.reread_with_accessors();
        reader
    }

    fn distance(&self, place: Place) -> u32 {
        let after = self.anchors.partition_point(|anchor| anchor.0 < place.0);
        let near = self.anchors.iter().skip(after.saturating_sub(1)).take(2);
        near.map(|anchor| anchor.0.abs_diff(place.0)).min().unwrap_or(place.0)
    }

    fn read(&mut self, mut entries: Vec<Place>, limit: usize) {
        entries.retain(|entry| !self.data.contains(entry.address()));
        entries.sort_by_cached_key(|&entry| (self.distance(entry), entry));
        entries.dedup();
        for batch in entries.chunks(BATCH) {
            if self.spent >= limit {
                self.is_complete = false;
                return;
            }
            self.tried.extend(batch);
            let read = |&entry: &Place| walk::read(self.image, entry, &self.accessors);
            for outcome in batch.par_iter().with_min_len(16).map(read).collect::<Vec<_>>() {
                // Even data costs about as much as a few instructions to turn down.
                self.spent += 4 + outcome.as_ref().map_or_else(|&steps| steps, |f| f.steps);
                if let Ok(function) = outcome {
                    self.functions.insert(function.entry, function);
                }
            }
        }
    }

    /// Unread functions that the code calls, or holds a pointer to.
    fn mentioned(&self) -> Vec<Place> {
        let of = |function: &'_ Function| {
            let called = function.calls.iter().filter_map(|call| call.target.known());
            let held = function.literals.iter().copied().filter(|literal| literal & 1 == 1);
            let places = called.chain(held).map(Place);
            places
                .filter(|place| self.image.contains(place.address()) && !self.tried.contains(place))
                .collect::<Vec<_>>()
        };
        self.functions.values().flat_map(of).collect()
    }

    /// A wrapper may leave the lookup to another function, which shows only once that has been read.
    fn reread_with_accessors(&mut self) {
        let accessors = self.functions.values().filter(|function| is_accessor(function));
        self.accessors = accessors.map(|function| function.entry).collect();
        let calls_one = |function: &&Function| {
            let mut targets = function.calls.iter().filter_map(|call| call.target.known());
            targets.any(|target| self.accessors.contains(&Place(target)))
        };
        let callers = self.functions.values().filter(calls_one).map(|function| function.entry);
        self.read(callers.collect(), self.spent + MAX_INSTRUCTIONS / 4);
    }
}

fn is_accessor(function: &Function) -> bool {
    function.steps <= MAX_ACCESSOR_STEPS
        && function.result.is_some_and(|result| {
            let is_element = function.terms.element_in(result).is_some();
            is_element || result.is_indexed() || is_rom(result.constant)
        })
}

/// The Thumb functions that begin with a push in a range of offsets, in order.
pub(crate) fn thumb_functions_in(image: &Image, offsets: Range<usize>) -> Vec<Function> {
    let entries = prologues(image, offsets).into_iter().filter(|entry| entry.is_thumb());
    entries.filter_map(|entry| Function::read(image, entry)).collect()
}

/// Every instruction that pushes the return address. In data, most of them are no such thing.
pub(super) fn prologues(image: &Image, offsets: Range<usize>) -> Vec<Place> {
    let start = offsets.start & !3;
    let bytes = &image.bytes()[start..offsets.end.min(image.bytes().len())];
    let at = |offset| image.address_of(start + offset).0;
    let thumb = memchr::memchr_iter(0xB5, bytes).filter(|offset| offset % 2 == 1);
    let thumb = thumb.map(|offset| Place(at(thumb_lead_in(bytes, offset - 1)) | 1));
    let arm = memchr::memmem::find_iter(bytes, &[0x2D, 0xE9])
        .filter(|&offset| offset % 4 == 2 && bytes[offset - 1] & 0x40 != 0);
    let lone_push = memchr::memmem::find_iter(bytes, &[0x04, 0xE0, 0x2D, 0xE5]);
    let arm = arm.map(|offset| offset - 2).chain(lone_push.filter(|offset| offset % 4 == 0));
    thumb.chain(arm.map(|offset| Place(at(offset)))).collect()
}

/// Backs up from a `push` over loads, moves and shifts, but not into a literal pool.
fn thumb_lead_in(bytes: &[u8], push: usize) -> usize {
    let before = bytes[..push].as_rchunks::<2>().1.iter().rev().take(MAX_LEAD_IN);
    let is_set_up = |half: &&[u8; 2]| matches!(u16::from_le_bytes(**half), 1..0x0200 | 0x2000..0x2800 | 0x4800..0x5000);
    push - 2 * before.take_while(is_set_up).count()
}
