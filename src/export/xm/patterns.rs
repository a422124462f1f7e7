//! The song's rows as XM patterns, with their speed and tempo.

use std::collections::BTreeMap;
use std::ops::Range;

use super::cell::{Cell, Effect};
use super::follower::{Follower, Slot};
use crate::error::{Error, Result};
use crate::export::transcript::{RowFrames, Transcript};
use crate::gax::FRAMES_PER_SECOND;
use crate::losses::Losses;

/// FastTracker 2's limits.
const MAX_CHANNELS: usize = 32;
const MAX_ROWS: usize = 256;
const MAX_ORDERS: usize = 256;
const MAX_SPEED: usize = 31;

/// A tick would be a frame at 149.32, which XM cannot say, so these two take turns. Players round a
/// tick down to whole samples, and at the usual rates these lose next to nothing by that.
pub(super) const TEMPO: u8 = 150;
const SLOW_TEMPO: u8 = 147;
/// How far from the true time the module gets before the tempo changes.
const SLACK_SECONDS: f64 = 0.004;
/// How far it may get for the sake of using a pattern again.
const REUSE_SLACK_SECONDS: f64 = 0.012;

type Pattern = Vec<Vec<Cell>>;

#[derive(Debug, Default)]
pub(super) struct Score {
    pub(super) channels: usize,
    pub(super) patterns: Vec<Pattern>,
    pub(super) orders: Vec<u8>,
    pub(super) restart: usize,
    pub(super) first_speed: usize,
    /// Each pattern before it was given its tempo, and the seconds that it gains.
    drafts: Vec<(Pattern, f64)>,
    /// The seconds by which the orders so far are ahead of the song.
    lead: f64,
}

impl Score {
    pub(super) fn new(
        transcript: &Transcript,
        slots: &BTreeMap<u8, Slot>,
        losses: &mut Losses,
    ) -> Result<Self> {
        // One more channel has room for the speed, and FastTracker 2 counts them in pairs.
        let channels = (transcript.channels.len() + 1).next_multiple_of(2).min(MAX_CHANNELS);
        let (orders, restart) = layout(transcript)?;
        let first_speed = orders.first().and_then(|rows| rows.first()).map_or(6, Range::len);
        let mut score = Self { channels, restart, first_speed, ..Self::default() };
        let mut followers: Vec<_> = (0..channels).map(|_| Follower::new(slots)).collect();
        for rows in orders {
            let mut pattern = vec![vec![Cell::default(); channels]; rows.len()];
            for (cells, frames) in pattern.iter_mut().zip(&rows) {
                let voices = followers.iter_mut().zip(&transcript.channels);
                for (cell, (follower, moments)) in cells.iter_mut().zip(voices) {
                    *cell = follower.cell(&moments[frames.clone()], losses);
                }
            }
            write_speeds(&mut pattern, &rows, losses);
            score.append(pattern, &rows);
        }
        Ok(score)
    }

    fn append(&mut self, mut pattern: Pattern, rows: &[Range<usize>]) {
        let known = self.drafts.iter().position(|(draft, gained)| {
            (self.lead + gained).abs() <= REUSE_SLACK_SECONDS && *draft == pattern
        });
        let index = known.unwrap_or_else(|| {
            self.drafts.push((pattern.clone(), write_tempos(&mut pattern, rows, self.lead)));
            self.patterns.push(pattern);
            self.patterns.len() - 1
        });
        self.lead += self.drafts[index].1;
        self.orders.push(index as u8);
    }
}

/// The frames of each row of each order, and the order to go back to. What is too long is split.
fn layout(transcript: &Transcript) -> Result<(Vec<Vec<Range<usize>>>, usize)> {
    let loop_order = transcript.loop_row.map(|row| transcript.rows[row].order);
    let mut orders = Vec::new();
    let mut restart = 0;
    for order in transcript.rows.chunk_by(|a, b| a.order == b.order) {
        if Some(order[0].order) == loop_order {
            restart = orders.len();
        }
        let pieces = order.iter().map(RowFrames::frames).flat_map(|frames| {
            frames.clone().step_by(MAX_SPEED).map(move |at| at..frames.end.min(at + MAX_SPEED))
        });
        orders.extend(pieces.collect::<Vec<_>>().chunks(MAX_ROWS).map(<[_]>::to_vec));
    }
    if orders.len() > MAX_ORDERS {
        let needed = orders.len();
        return Err(Error::limit(format!("it needs {needed} orders, and XM has {MAX_ORDERS}")));
    }
    Ok((orders, restart))
}

/// Every pattern states its speed and tempo, so that it is right anywhere in the order list.
fn write_speeds(pattern: &mut Pattern, rows: &[Range<usize>], losses: &mut Losses) {
    let mut speed = 0;
    for (cells, frames) in pattern.iter_mut().zip(rows) {
        if speed == frames.len() {
            continue;
        }
        speed = frames.len();
        if !place(cells, speed as u8) {
            losses.count("an effect of channel 32 gives way to a change of speed");
            cells[MAX_CHANNELS - 1].effect = Some((Effect::Speed, speed as u8));
        }
    }
}

/// Returns the seconds that the pattern adds to `lead`.
fn write_tempos(pattern: &mut Pattern, rows: &[Range<usize>], lead: f64) -> f64 {
    let mut stated = None;
    let mut gained = 0.0;
    for (cells, frames) in pattern.iter_mut().zip(rows) {
        let turn = if stated == Some(SLOW_TEMPO) { -SLACK_SECONDS } else { SLACK_SECONDS };
        let wanted = if lead + gained > turn { SLOW_TEMPO } else { TEMPO };
        if stated != Some(wanted) && place(cells, wanted) {
            stated = Some(wanted);
        }
        let tick_seconds = 2.5 / f64::from(stated.unwrap_or(TEMPO));
        gained += frames.len() as f64 * (1.0 / FRAMES_PER_SECOND - tick_seconds);
    }
    gained
}

/// Puts `Fxx` in the last channel that has no effect. Returns whether there is one.
fn place(cells: &mut [Cell], value: u8) -> bool {
    let Some(free) = cells.iter_mut().rfind(|cell| cell.effect.is_none()) else { return false };
    free.effect = Some((Effect::Speed, value));
    true
}
