//! Beats, bars and tempo: where each frame falls in musical time.

use super::metre::{Counting, Metre};
use crate::engine::RowTime;
use crate::export::transcript::{RowFrames, Transcript};
use crate::gax::FRAMES_PER_SECOND;

pub(super) const TICKS_PER_QUARTER: u16 = 960;
/// Fewer alternating rows than this are changes of tempo.
const MIN_ALTERNATING_ROWS: usize = 4;

/// Every row has the same number of ticks, swing aside, and the tempo follows the song's speed.
#[derive(Debug)]
pub(super) struct Grid<'a> {
    rows: &'a [RowTime],
    loop_row: Option<usize>,
    counting: Counting,
    /// For each row, the frames of two rows at its tempo. Speeds that alternate are swing.
    paces: Vec<u32>,
    /// Each row's first tick, and then the song's last.
    starts: Vec<u32>,
}

impl<'a> Grid<'a> {
    pub(super) fn new(transcript: &'a Transcript, counting: Counting) -> Self {
        let rows = &transcript.rows[..];
        let loop_row = transcript.loop_row;
        let mut grid = Self { rows, loop_row, counting, paces: Vec::new(), starts: Vec::new() };
        while grid.paces.len() < rows.len() {
            grid.add_stretch();
        }
        grid.starts.push(grid.end_tick());
        grid
    }

    /// Places the next rows that share a tempo. A tempo for each row would put swung rows on the
    /// grid too, but is of no use to a musician, and makes FluidSynth drift.
    fn add_stretch(&mut self) {
        let first = self.paces.len();
        let count = self.alternating_rows(first);
        let own = u32::from(self.rows[first].frames);
        let other = if count > 1 { u32::from(self.rows[first + 1].frames) } else { own };
        for row in first..first + count {
            self.paces.push(own + other);
            self.starts.push(match (row - first) % 2 {
                1 => self.row_tick(row - 1) + self.ticks_in(own, row),
                _ => self.row_tick(row),
            });
        }
    }

    /// How many rows from `first` on have two speeds in turn, or else 1.
    fn alternating_rows(&self, first: usize) -> usize {
        let end = self.loop_row.filter(|&row| row > first).unwrap_or(self.rows.len());
        let pairs = self.rows[first..end].as_chunks::<2>().0.iter();
        let mut pairs = pairs.map(|[a, b]| (a.frames, b.frames)).peekable();
        let pair = pairs.peek().copied().filter(|(a, b)| a != b);
        let rows = 2 * pairs.take_while(|&other| Some(other) == pair).count();
        if rows < MIN_ALTERNATING_ROWS { 1 } else { rows }
    }

    /// The length of `frames` at the tempo of `row`.
    fn ticks_in(&self, frames: u32, row: usize) -> u32 {
        (self.row_tick(2) * frames + self.paces[row] / 2) / self.paces[row]
    }

    /// Where a row falls without swing.
    pub(super) fn row_tick(&self, row: usize) -> u32 {
        row as u32 * (u32::from(TICKS_PER_QUARTER) / self.rows_per_quarter())
    }

    pub(super) fn end_tick(&self) -> u32 {
        self.row_tick(self.rows.len())
    }

    pub(super) fn tick(&self, frame: usize) -> u32 {
        let row = self.rows.partition_point(|row| row.frames().end <= frame);
        let into = |time: &RowTime| self.ticks_in((frame - time.frames().start) as u32, row);
        self.starts[row] + self.rows.get(row).map_or(0, into)
    }

    /// The tick of each change of tempo, and the new microseconds per quarter note.
    pub(super) fn tempos(&self) -> impl Iterator<Item = (u32, u32)> {
        let is_stated = |&row: &usize| {
            row == 0 || self.paces[row] != self.paces[row - 1] || Some(row) == self.loop_row
        };
        (0..self.rows.len()).filter(is_stated).map(|row| {
            let beat =
                f64::from(self.paces[row] * self.rows_per_quarter()) / 2.0 / FRAMES_PER_SECOND;
            (self.row_tick(row), (beat * 1e6).round() as u32)
        })
    }

    /// The tick of each change of metre. An order that is cut short ends with a short bar.
    pub(super) fn metres(&self) -> Vec<(u32, Metre)> {
        let Counting { metre, follows_orders, .. } = self.counting;
        let (Some(bar), true) = (self.counting.bar_rows(), follows_orders) else {
            return vec![(0, metre)];
        };
        let mut metres = Vec::new();
        let mut row = 0;
        let mut orders = self.rows.chunk_by(|a, b| a.order == b.order).peekable();
        while let Some(order) = orders.next() {
            // A song that stops has no later bar to keep in place.
            let is_the_end = orders.peek().is_none() && self.loop_row.is_none();
            let rest = if is_the_end { 0 } else { order.len() % bar };
            if order.len() > rest {
                metres.push((self.row_tick(row), metre));
            }
            row += order.len();
            if rest > 0 {
                metres.push((self.row_tick(row - rest), self.counting.short_bar(rest)));
            }
        }
        metres.dedup_by_key(|(_, metre)| *metre);
        metres
    }

    fn rows_per_quarter(&self) -> u32 {
        self.counting.rows_per_quarter as u32
    }
}
