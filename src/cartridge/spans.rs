//! Sets of addresses, and those that GAX data takes up.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::Arc;

use crate::gax::{Bank, Contents, Song};
use crate::image::Address;

/// Ranges of addresses, in order and apart from each other.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Spans(Vec<Range<Address>>);

impl Spans {
    /// Ranges with at most `gap` bytes between them become one.
    pub(crate) fn joined(ranges: impl IntoIterator<Item = Range<Address>>, gap: u32) -> Self {
        let mut ranges: Vec<_> = ranges.into_iter().filter(|range| !range.is_empty()).collect();
        ranges.sort_unstable_by_key(|range| range.start);
        let mut spans: Vec<Range<Address>> = Vec::new();
        for range in ranges {
            match spans.last_mut() {
                Some(last) if range.start.0 <= last.end.0.saturating_add(gap) => {
                    last.end = last.end.max(range.end);
                }
                _ => spans.push(range),
            }
        }
        Self(spans)
    }

    /// The samples, speech and patterns, which are nearly all of its bytes.
    pub(crate) fn of_gax_data(contents: &Contents) -> Self {
        let mut ranges: Vec<_> = contents.songs.iter().map(|song| patterns_of(song)).collect();
        let of_songs = contents.songs.iter().map(|song| &song.bank);
        let mut seen = HashSet::new();
        for bank in of_songs.chain(contents.fx_banks.iter().map(|fx| &fx.bank)) {
            if seen.insert(Arc::as_ptr(bank)) {
                ranges.extend(samples_of(bank));
                ranges.extend(bank.speech.iter().map(|clip| clip.address..clip.address + clip.len));
            }
        }
        Self::joined(ranges, 0)
    }

    pub(crate) fn ranges(&self) -> &[Range<Address>] {
        &self.0
    }

    pub(crate) fn contains(&self, address: Address) -> bool {
        self.overlaps(&(address..address + 1))
    }

    pub(crate) fn overlaps(&self, range: &Range<Address>) -> bool {
        let next = self.0.partition_point(|span| span.end <= range.start);
        self.0.get(next).is_some_and(|span| span.start < range.end)
    }
}

pub(crate) fn patterns_of(song: &Song) -> Range<Address> {
    song.pattern_base..song.patterns_end()
}

pub(crate) fn samples_of(bank: &Bank) -> impl Iterator<Item = Range<Address>> {
    bank.samples.iter().flatten().map(|sample| sample.address..sample.address + sample.len)
}
