//! When a song's rows fall, found without running a voice.

use super::rules::Rules;
use super::transport::Transport;
use crate::gax::{PatternReader, Song};

/// A song's length and loop point, in video frames.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Timing {
    /// One pass: up to the jump back, or up to and including the frame in which the song stops.
    pub frames: u64,
    /// The frame that the song jumps back to, or `None` if it stops.
    pub loop_frame: Option<u64>,
    /// The frame at which each order starts. It is short of orders if the song stops early.
    pub order_frames: Vec<u64>,
}

impl Timing {
    /// Reads through the song once. A song cannot jump, so that is at most 255 patterns of 511 rows.
    pub fn of(song: &Song) -> Self {
        Self::adjusted(song, 0)
    }

    /// As [`Self::of`], under [`Params::speed_adjust`](super::Params::speed_adjust).
    pub fn adjusted(song: &Song, speed_adjust: i8) -> Self {
        let mut timing = Self { frames: 0, loop_frame: None, order_frames: Vec::new() };
        for time in row_times(song, speed_adjust) {
            if time.pass > 0 {
                timing.loop_frame = timing.order_frames.get(time.order).copied();
                break;
            }
            if time.row == 0 {
                timing.order_frames.push(time.frame);
            }
            timing.frames = time.frame + u64::from(time.frames);
        }
        timing
    }
}

/// One row as it is played.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct RowTime {
    /// From 0.
    pub(crate) pass: u32,
    pub(crate) order: usize,
    pub(crate) row: u16,
    /// The row's first frame.
    pub(crate) frame: u64,
    /// How long it lasts. A row that stops the song counts as 1.
    pub(crate) frames: u16,
}

/// Every row in the order of playing: without end, unless the song stops.
pub(crate) fn row_times(song: &Song, speed_adjust: i8) -> impl Iterator<Item = RowTime> {
    let (rules, data) = (Rules::of(&song.driver), song.pattern_data());
    let mut transport = Transport::new(false);
    let mut readers = vec![PatternReader::default(); song.channels.len()];
    let mut frame = 0;
    std::iter::from_fn(move || {
        let tick =
            Some(transport.advance(song, rules, speed_adjust)).filter(|tick| tick.starts_row)?;
        for (reader, orders) in readers.iter_mut().zip(&song.channels) {
            if transport.is_halted() {
                break;
            }
            if tick.starts_order {
                *reader = PatternReader::open(data, orders.get(transport.order())?.pattern);
            }
            transport.apply(reader.next_row(data).action());
        }
        let waits = if transport.speed == 0 { 0 } else { transport.skip_to_next_row(rules) };
        let (pass, order, row) = (transport.passes, transport.order(), transport.row);
        let time = RowTime { pass, order, row, frame, frames: 1 + u16::from(waits) };
        frame += u64::from(time.frames);
        Some(time)
    })
}
