//! Where a song's notes fall, and how well that fits a beat and a bar.

use std::collections::HashMap;

use crate::export::transcript::{RowFrames, Transcript};

/// A longer note marks its row no more than one of two seconds does.
const LONGEST_ACCENT_FRAMES: usize = 120;

pub(super) struct Rhythm {
    /// The instrument and key of each note, by row and channel.
    notes: HashMap<(usize, usize), (u8, i32)>,
    rows: usize,
    /// For each row of a pattern, the weight of the notes that start there: long and loud is heavy.
    accents: Vec<f64>,
}

impl Rhythm {
    pub(super) fn of(transcript: &Transcript, pattern_rows: usize) -> Self {
        let mut notes = HashMap::new();
        let mut accents = vec![0.0; pattern_rows];
        for (channel, moments) in transcript.channels.iter().enumerate() {
            for note in transcript.notes(channel, |_| true) {
                let start = note.frames.start;
                let row = transcript.rows.partition_point(|row| row.frames().end <= start);
                notes.insert((row, channel), (note.instrument, note.key));
                let length = note.frames.len().min(LONGEST_ACCENT_FRAMES);
                let level = moments[start].controls.row_level;
                if let Some(accent) = accents.get_mut(usize::from(transcript.rows[row].row)) {
                    *accent += length as f64 * f64::from(level);
                }
            }
        }
        // Long notes on the bar lines would otherwise drown the beats.
        let accents = accents.into_iter().map(f64::sqrt).collect();
        Self { notes, rows: transcript.written_orders().sum(), accents }
    }

    /// Pearson's correlation of the accents with those of a metre, whose units are given in rows.
    pub(super) fn stress(&self, eighth: usize, beat: usize, bar: usize) -> f64 {
        let falls_on = |row: usize, unit: usize| f64::from(row.is_multiple_of(unit));
        // The bar line counts twice, since it alone tells 3/4 from 4/4.
        let stress = |row| falls_on(row, eighth) + falls_on(row, beat) + 2.0 * falls_on(row, bar);
        let expected = centred(&Vec::from_iter((0..self.accents.len()).map(stress)));
        let found = centred(&self.accents);
        let scale = (dot(&expected, &expected) * dot(&found, &found)).sqrt();
        if scale > 0.0 { dot(&expected, &found) / scale } else { 0.0 }
    }

    /// How far the notes come again after `lag` rows, from 0 to 1. The same instrument counts for
    /// a half, and the same key for the rest.
    pub(super) fn recurrence(&self, lag: usize) -> f64 {
        let mut halves = 0_u32;
        let mut compared = 0_u32;
        for (&(row, channel), &(instrument, key)) in &self.notes {
            if row + lag >= self.rows {
                continue;
            }
            compared += 1;
            match self.notes.get(&(row + lag, channel)) {
                Some(&later) if later == (instrument, key) => halves += 2,
                Some(&(later, _)) if later == instrument => halves += 1,
                _ => {}
            }
        }
        f64::from(halves) / f64::from(2 * compared.max(1))
    }
}

fn centred(values: &[f64]) -> Vec<f64> {
    let mean = values.iter().sum::<f64>() / values.len() as f64;
    values.iter().map(|value| value - mean).collect()
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}
