//! Beats, bars and tempo: where each frame falls in musical time.

use crate::engine::RowTime;
use crate::export::performance::{Performance, RowFrames};
use crate::gax::FRAMES_PER_SECOND;

pub(super) const TICKS_PER_BEAT: u16 = 960;
const FASTEST_BPM: f64 = 180.0;
/// MIDI stores a beat's microseconds in 24 bits.
const MAX_BEAT_FRAMES: u32 = 1000;
/// Fewer alternating rows than this are changes of tempo.
const MIN_ALTERNATING_ROWS: usize = 4;

/// Every row has the same number of ticks, swing aside, and the tempo follows the song's speed.
#[derive(Debug)]
pub(super) struct Grid<'a> {
    rows: &'a [RowTime],
    loop_row: Option<usize>,
    rows_per_beat: u32,
    /// For each row, the frames of two rows at its tempo. Speeds that alternate are swing.
    paces: Vec<u32>,
    /// Each row's first tick, and then the song's last.
    starts: Vec<u32>,
}

/// A bar of `count` notes, each `1 / 2^unit` of a whole note.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Metre {
    pub(super) count: u8,
    pub(super) unit: u8,
}

impl<'a> Grid<'a> {
    pub(super) fn new(performance: &'a Performance) -> Self {
        let rows = &performance.rows[..];
        let mut pairs: Vec<_> = rows.windows(2).map(|it| it[0].frames + it[1].frames).collect();
        pairs.sort_unstable();
        let usual = pairs.get(pairs.len() / 2).map_or(6.0, |&pair| f64::from(pair) / 2.0);
        let longest = rows.iter().map(|row| u32::from(row.frames)).max().unwrap_or(1);
        let bpm = |rows_per_beat: u32| 60.0 * FRAMES_PER_SECOND / usual / f64::from(rows_per_beat);
        let mut rows_per_beat = 1;
        while bpm(rows_per_beat) > FASTEST_BPM && 2 * rows_per_beat * longest <= MAX_BEAT_FRAMES {
            rows_per_beat *= 2;
        }
        let (loop_row, paces, starts) = (performance.loop_row, Vec::new(), Vec::new());
        let mut grid = Self { rows, loop_row, rows_per_beat, paces, starts };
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
        row as u32 * (u32::from(TICKS_PER_BEAT) / self.rows_per_beat)
    }

    pub(super) fn end_tick(&self) -> u32 {
        self.row_tick(self.rows.len())
    }

    pub(super) fn tick(&self, frame: usize) -> u32 {
        let row = self.rows.partition_point(|row| row.frames().end <= frame);
        let into = |time: &RowTime| self.ticks_in((frame - time.frames().start) as u32, row);
        self.starts[row] + self.rows.get(row).map_or(0, into)
    }

    /// The tick of each change of tempo, and the new microseconds per beat.
    pub(super) fn tempos(&self) -> impl Iterator<Item = (u32, u32)> {
        let is_stated = |&row: &usize| {
            row == 0 || self.paces[row] != self.paces[row - 1] || Some(row) == self.loop_row
        };
        (0..self.rows.len()).filter(is_stated).map(|row| {
            let beat = f64::from(self.paces[row] * self.rows_per_beat) / 2.0 / FRAMES_PER_SECOND;
            (self.row_tick(row), (beat * 1e6).round() as u32)
        })
    }

    /// The tick of each change of metre. Every order starts a bar.
    pub(super) fn metres(&self, rows_per_pattern: u16) -> Vec<(u32, Metre)> {
        let beat = self.rows_per_beat as usize;
        let fills = |beats: usize| usize::from(rows_per_pattern).is_multiple_of(beats * beat);
        let bar = beat * if fills(3) && !fills(4) { 3 } else { 4 };
        let mut metres = Vec::new();
        let mut row = 0;
        for order in self.rows.chunk_by(|a, b| a.order == b.order) {
            let rest = order.len() % bar;
            if order.len() >= bar {
                metres.push((self.row_tick(row), self.metre(bar)));
            }
            row += order.len();
            if rest > 0 {
                metres.push((self.row_tick(row - rest), self.metre(rest)));
            }
        }
        metres.dedup_by_key(|(_, metre)| *metre);
        metres
    }

    fn metre(&self, rows: usize) -> Metre {
        let halvings = self.rows_per_beat.ilog2();
        let shared = rows.trailing_zeros().min(halvings);
        Metre { count: (rows >> shared) as u8, unit: (2 + halvings - shared) as u8 }
    }
}
