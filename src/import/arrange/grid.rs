//! The rows and orders of the GAX song, and the frames at which they should fall.
//!
//! A row of the module stays a row, unless it is too short or too long for GAX.

use std::ops::Range;

use crate::gax::{FRAMES_PER_SECOND, Song};
use crate::import::play::Performance;
use crate::project::LONGEST_PLAIN_ROW;

/// The most frames by which `EDx` delays a note.
pub(super) const MAX_DELAY: u32 = 15;

#[derive(Debug)]
pub(super) struct Grid<'a> {
    times: &'a [f64],
    pub(super) rows: Vec<GridRow>,
    /// The rows of each order.
    pub(super) orders: Vec<Range<usize>>,
    /// `None` if the song stops in its last row.
    pub(super) loop_row: Option<usize>,
}

#[derive(Debug, Clone)]
pub(super) struct GridRow {
    pub(super) ticks: Range<usize>,
    /// At least 1. Rows of one speed differ by a frame, so that each starts on the nearest one.
    pub(super) frames: u32,
}

impl<'a> Grid<'a> {
    pub(super) fn new(played: &'a Performance) -> Self {
        let frame = |tick: usize| (played.times[tick] * FRAMES_PER_SECOND).round() as u32;
        let starts_note =
            |tick: usize| played.notes.binary_search_by_key(&tick, |it| it.first_tick).is_ok();
        let mut starts: Vec<usize> = Vec::new();
        let mut pattern_starts = Vec::new();
        let mut loop_row = None;
        for (index, row) in played.rows.iter().enumerate() {
            if starts.last().is_none_or(|&last| frame(last) < frame(row.first_tick)) {
                starts.push(row.first_tick);
            }
            if played.loop_row == Some(index) {
                loop_row = Some(starts.len() - 1);
            }
            if row.starts_pattern || played.loop_row == Some(index) {
                pattern_starts.push(starts.len() - 1);
            }
            let end = played.rows.get(index + 1).map_or(played.end_tick, |next| next.first_tick);
            for tick in row.first_tick + 1..end {
                let start = frame(starts[starts.len() - 1]);
                let is_too_late = frame(tick) - start > MAX_DELAY && starts_note(tick);
                // Keeping time may lengthen a row by a frame.
                if is_too_late || frame(tick + 1) - start >= u32::from(LONGEST_PLAIN_ROW) {
                    starts.push(tick);
                }
            }
        }
        if loop_row.is_none() {
            // One row silences the last notes, and one stops the song.
            pattern_starts.push(starts.len());
            starts.extend([played.end_tick; 2]);
        }
        starts.push(played.end_tick);
        let row = |&[start, end]: &[usize; 2]| GridRow {
            ticks: start..end,
            frames: (frame(end) - frame(start)).max(1),
        };
        let rows: Vec<_> = starts.array_windows().map(row).collect();
        let orders = orders(pattern_starts, rows.len(), loop_row.unwrap_or(0));
        Self { times: &played.times, rows, orders, loop_row }
    }

    /// The row that holds `tick`, which is within the song.
    pub(super) fn row_of(&self, tick: usize) -> usize {
        self.rows.partition_point(|row| row.ticks.end <= tick)
    }

    /// The first row that starts at `tick` or later. After the last it is the number of rows.
    pub(super) fn row_from(&self, tick: usize) -> usize {
        self.rows.partition_point(|row| row.ticks.start < tick)
    }

    pub(super) fn end_tick(&self) -> usize {
        self.rows[self.rows.len() - 1].ticks.end
    }

    /// The ticks that were played, those of the next pass included.
    pub(super) fn played_ticks(&self) -> usize {
        self.times.len() - 1
    }

    /// The exact length of `ticks`, which is the same wherever in the song they fall.
    pub(super) fn frames_in(&self, ticks: Range<usize>) -> f32 {
        ((self.times[ticks.end] - self.times[ticks.start]) * FRAMES_PER_SECOND) as f32
    }
}

/// An order for each of the module's patterns, or else orders of equal length if those are too many.
fn orders(mut starts: Vec<usize>, rows: usize, loop_row: usize) -> Vec<Range<usize>> {
    let cut = |starts: &[usize], longest: usize| -> Vec<Range<usize>> {
        let pieces = |&[start, end]: &[usize; 2]| {
            (start..end).step_by(longest).map(move |first| first..end.min(first + longest))
        };
        starts.array_windows().flat_map(pieces).collect()
    };
    starts.push(rows);
    let max_orders = usize::from(Song::MAX_ORDERS);
    let by_pattern = cut(&starts, 256);
    if by_pattern.len() <= max_orders {
        return by_pattern;
    }
    let longest = rows.div_ceil(max_orders - 2).next_multiple_of(64).min(Song::MAX_ROWS.into());
    cut(&[0, loop_row, rows], longest)
}
