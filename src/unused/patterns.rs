//! What a song plays, and the patterns that it leaves out.

use std::collections::{BTreeMap, BTreeSet};

use super::{Certainty, Item, Thing, Verdict};
use crate::engine::row_times;
use crate::game::Track;
use crate::gax::{PatternReader, Row, Song};

/// The first byte of the title that follows a song's patterns.
const TITLE_MARK: u8 = b'"';

/// What is reached in the first pass through a song and in its repeat.
pub(super) struct Played {
    pub(super) instruments: BTreeSet<u8>,
    patterns: BTreeSet<u16>,
}

impl Played {
    pub(super) fn in_song(song: &Song) -> Self {
        // A break can leave an order before its last row.
        let mut last_rows = BTreeMap::new();
        for time in row_times(song, 0).take_while(|time| time.pass < 2) {
            let last = last_rows.entry(time.order).or_insert(0);
            *last = time.row.max(*last);
        }
        let mut rows_played = BTreeMap::new();
        for (order, last_row) in last_rows {
            for entry in song.channels.iter().filter_map(|orders| orders.get(order)) {
                let rows = rows_played.entry(entry.pattern).or_insert(0);
                *rows = (usize::from(last_row) + 1).max(*rows);
            }
        }
        let rows =
            rows_played.iter().flat_map(|(&pattern, &rows)| song.pattern(pattern).take(rows));
        Self {
            instruments: rows.map(|row| row.instrument).collect(),
            patterns: rows_played.keys().copied().collect(),
        }
    }
}

/// The patterns of `track` that hold something and are never played.
pub(super) fn unused<'a>(track: &'a Track, played: &Played, all: &[&Track]) -> Vec<Item<'a>> {
    let song = &*track.song;
    let own = ordered(song);
    // Songs can share their pattern data. The first of them reports what none of them names.
    let mut sharing = all.iter().filter(|other| other.song.pattern_base == song.pattern_base);
    let is_first = sharing.next().is_some_and(|first| first.song.address == song.address);
    let others = all.iter().filter(|other| {
        other.song.pattern_base == song.pattern_base && other.song.address != song.address
    });
    let foreign: BTreeSet<_> = others.flat_map(|other| ordered(&other.song)).collect();
    let mut found = BTreeMap::new();
    for &offset in own.iter().filter(|it| !played.patterns.contains(it) && !foreign.contains(it)) {
        found.insert(offset, "the song stops before the orders that name it");
    }
    if is_first {
        for offset in unnamed(song, &(&own | &foreign)) {
            found.insert(offset, "no order names it");
        }
    }
    found.retain(|&offset, _| song.pattern(offset).any(|row| row != Row::default()));
    let item = |(offset, reason)| Item {
        thing: Thing::Pattern { track, offset },
        verdict: Verdict::new(Certainty::Certain, reason),
    };
    found.into_iter().map(item).collect()
}

fn ordered(song: &Song) -> BTreeSet<u16> {
    song.channels.iter().flatten().map(|order| order.pattern).collect()
}

/// The patterns that lie between the `named` ones. Patterns have no list and no end mark, so bytes
/// count as patterns only if they lead exactly to the next named one, or to the title.
fn unnamed(song: &Song, named: &BTreeSet<u16>) -> Vec<u16> {
    let data = song.pattern_data();
    let mut found = Vec::new();
    let mut start = 0;
    for &next in named {
        let (run, end) = run_of_patterns(song, start, |offset| offset >= usize::from(next));
        if end == usize::from(next) {
            found.extend(run);
        }
        start = end_of(song, next);
    }
    if !song.title.is_empty() {
        // An empty pattern is the single byte 1, and any other starts with 0.
        let (run, end) = run_of_patterns(song, start, |at| data.get(at).is_none_or(|&it| it > 1));
        if data.get(end) == Some(&TITLE_MARK) {
            found.extend(run);
        }
    }
    found
}

/// The patterns that follow each other from `start` until `is_end`, and the offset after them.
fn run_of_patterns(song: &Song, start: usize, is_end: impl Fn(usize) -> bool) -> (Vec<u16>, usize) {
    let mut run = Vec::new();
    let mut offset = start;
    while !is_end(offset)
        && let Ok(pattern) = u16::try_from(offset)
    {
        run.push(pattern);
        offset = end_of(song, pattern);
    }
    (run, offset)
}

fn end_of(song: &Song, pattern: u16) -> usize {
    let data = song.pattern_data();
    let mut reader = PatternReader::open(data, pattern);
    for _ in 0..song.rows {
        reader.next_row(data);
    }
    reader.offset()
}
