//! Time signatures, and hearing which one a song is in. GAX itself knows only rows.

use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;

use super::rhythm::Rhythm;
use crate::error::{Error, Result};
use crate::export::transcript::Transcript;
use crate::gax::FRAMES_PER_SECOND;

/// The tempos that a listener would count in, in beats a minute.
const SLOWEST_BPM: f64 = 50.0;
const FASTEST_BPM: f64 = 180.0;
/// MIDI stores a quarter note's microseconds in 24 bits.
const MAX_QUARTER_FRAMES: usize = 1000;
/// Trackers show four rows to the beat, and composers keep to that down to this tempo.
const SLOWEST_USUAL_BPM: f64 = 60.0;
const USUAL_ROWS_PER_QUARTER: usize = 4;
/// How much better a rarer metre must fit, on a scale up to 2. Longer bars fit a little better by
/// chance, since music repeats itself.
const MARGIN: f64 = 0.1;

const COMMON_TIME: Metre = Metre { count: 4, unit: 4 };
/// The usual ones first.
const METRES: [Metre; 7] = [
    COMMON_TIME,
    Metre { count: 3, unit: 4 },
    Metre { count: 6, unit: 8 },
    Metre { count: 12, unit: 8 },
    Metre { count: 9, unit: 8 },
    Metre { count: 5, unit: 4 },
    Metre { count: 7, unit: 4 },
];

/// A time signature. It is read from text such as `3/4`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Metre {
    pub(super) count: u8,
    /// A power of two.
    pub(super) unit: u16,
}

impl FromStr for Metre {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        if let Some((count, unit)) = text.split_once('/')
            && let Ok(count @ 1..=32) = count.trim().parse()
            && let Ok(unit @ (1 | 2 | 4 | 8 | 16 | 32)) = unit.trim().parse()
        {
            return Ok(Self { count, unit });
        }
        Err(Error::request("expected a metre like 3/4 or 6/8: 1 to 32, over 1, 2, 4, 8, 16 or 32"))
    }
}

impl fmt::Display for Metre {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.count, self.unit)
    }
}

impl Metre {
    /// Whether it is counted in dotted quarters.
    pub(super) fn is_compound(self) -> bool {
        self.unit == 8 && self.count > 3 && self.count.is_multiple_of(3)
    }
}

/// A way to count a song's rows.
#[derive(Debug, Clone, Copy)]
pub(super) struct Counting {
    pub(super) metre: Metre,
    /// A power of two.
    pub(super) rows_per_quarter: usize,
    /// Whether the bars are laid out afresh in each order.
    pub(super) follows_orders: bool,
}

impl Counting {
    /// The counting that fits the song best, in the `chosen` metre if there is one.
    pub(super) fn of(transcript: &Transcript, chosen: Option<Metre>) -> Self {
        let pace = Pace::of(transcript);
        let order_rows = usual_order_rows(transcript);
        let metres = if chosen.is_some() { chosen.as_slice() } else { &METRES };
        let mut candidates = Vec::new();
        for &metre in metres {
            for rows_per_quarter in pace.rows_per_quarter(metre) {
                let counting = Self { metre, rows_per_quarter, follows_orders: true };
                if let Some(bar) = counting.bar_rows()
                    && let Some(beat) = counting.beat_rows()
                    && order_rows.is_multiple_of(bar)
                {
                    candidates.push((counting, beat, bar));
                }
            }
        }
        // Composers nearly always put 1, 2, 4 or 8 bars in a pattern.
        candidates.sort_by_key(|&(_, _, bar)| !(order_rows / bar).is_power_of_two());

        let rhythm = Rhythm::of(transcript, order_rows);
        let mut best: Option<(Self, f64)> = None;
        for (counting, beat, bar) in candidates {
            let eighth = (counting.rows_per_quarter / 2).max(1);
            let fit = rhythm.stress(eighth, beat, bar) + rhythm.recurrence(bar);
            if best.is_none_or(|(_, best_fit)| fit > best_fit + MARGIN) {
                best = Some((counting, fit));
            }
        }
        match best {
            Some((counting, _)) => counting,
            None => {
                let metre = chosen.unwrap_or(COMMON_TIME);
                let rows_per_quarter = pace.rows_per_quarter(metre)[0];
                Self { metre, rows_per_quarter, follows_orders: chosen.is_none() }
            }
        }
    }

    /// `None` if a bar would end within a row.
    pub(super) fn bar_rows(self) -> Option<usize> {
        self.rows_in(self.metre.count.into(), self.metre.unit.into())
    }

    fn beat_rows(self) -> Option<usize> {
        if self.metre.is_compound() { self.rows_in(3, 8) } else { self.rows_in(1, 4) }
    }

    fn rows_in(self, count: usize, unit: usize) -> Option<usize> {
        let scaled = 4 * self.rows_per_quarter * count;
        scaled.is_multiple_of(unit).then_some(scaled / unit)
    }

    /// The metre of a bar that is cut short after `rows`.
    pub(super) fn short_bar(self, rows: usize) -> Metre {
        let rows_per_note = 1 << rows.trailing_zeros().min(self.rows_per_quarter.ilog2());
        let unit = 4 * self.rows_per_quarter / rows_per_note;
        Metre { count: (rows / rows_per_note).min(u8::MAX.into()) as u8, unit: unit as u16 }
    }
}

/// How many frames a song's rows last.
struct Pace {
    usual: f64,
    longest: usize,
}

impl Pace {
    fn of(transcript: &Transcript) -> Self {
        let rows = &transcript.rows;
        // Pairs, since speeds may alternate.
        let mut pairs: Vec<_> =
            rows.windows(2).map(|pair| pair[0].frames + pair[1].frames).collect();
        pairs.sort_unstable();
        Self {
            usual: pairs.get(pairs.len() / 2).map_or(6.0, |&pair| f64::from(pair) / 2.0),
            longest: rows.iter().map(|row| usize::from(row.frames)).max().unwrap_or(1),
        }
    }

    /// The one or two numbers of rows that give a tempo to count in, the likelier first. Common
    /// time keeps to that one, since it fits at either tempo.
    fn rows_per_quarter(&self, metre: Metre) -> Vec<usize> {
        let quarters_per_beat = if metre.is_compound() { 1.5 } else { 1.0 };
        let bpm =
            |rows: usize| 60.0 * FRAMES_PER_SECOND / (self.usual * rows as f64 * quarters_per_beat);
        let can_double = |rows: usize| 2 * rows * self.longest <= MAX_QUARTER_FRAMES;
        let mut rows = 1;
        while bpm(rows) > FASTEST_BPM && can_double(rows) {
            rows *= 2;
        }
        let mut choices = vec![rows];
        if bpm(2 * rows) >= SLOWEST_BPM && can_double(rows) {
            choices.push(2 * rows);
        }
        let is_usual = 2 * rows == USUAL_ROWS_PER_QUARTER && bpm(2 * rows) >= SLOWEST_USUAL_BPM;
        if is_usual && !metre.is_compound() {
            choices.reverse();
        }
        if metre == COMMON_TIME {
            choices.truncate(1);
        }
        choices
    }
}

/// The length, as played, of the orders that hold the most rows.
fn usual_order_rows(transcript: &Transcript) -> usize {
    let mut totals = BTreeMap::<usize, usize>::new();
    for rows in transcript.written_orders() {
        *totals.entry(rows).or_default() += rows;
    }
    totals.into_iter().max_by_key(|&(_, total)| total).map_or(1, |(rows, _)| rows)
}
