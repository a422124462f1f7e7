//! Between frames and places in a song.

use std::cmp::Ordering;
use std::ops::Range;

use crate::engine::Timing;

#[derive(Debug, Clone)]
pub(crate) struct Timeline {
    timing: Timing,
}

/// A frame of a later pass, as the frame of the first that sounds the same.
#[derive(Debug, Clone, Copy)]
pub(super) struct Folded {
    /// How often the song has looped by then.
    pub(super) loops: u64,
    pub(super) frame: u64,
}

impl Timeline {
    pub(super) fn new(timing: Timing) -> Self {
        Self { timing }
    }

    pub(crate) fn order_count(&self) -> usize {
        self.timing.order_frames.len()
    }

    pub(crate) fn loops(&self) -> bool {
        self.timing.loop_frame.is_some()
    }

    /// The frames of an order in the first pass, if the song gets that far.
    pub(crate) fn order(&self, order: usize) -> Option<Range<u64>> {
        let Timing { order_frames, frames, .. } = &self.timing;
        Some(*order_frames.get(order)?..*order_frames.get(order + 1).unwrap_or(frames))
    }

    pub(super) fn order_at(&self, frame: u64) -> usize {
        let frame = self.fold(frame).frame;
        self.timing.order_frames.partition_point(|&start| start <= frame).saturating_sub(1)
    }

    /// The frames of the first pass that each later one repeats.
    pub(super) fn repeated(&self) -> Option<Range<u64>> {
        let frames = self.timing.loop_frame?..self.timing.frames;
        if frames.is_empty() { None } else { Some(frames) }
    }

    pub(super) fn fold(&self, frame: u64) -> Folded {
        match self.repeated() {
            Some(repeated) if frame >= repeated.end => {
                let len = repeated.end - repeated.start;
                let beyond = frame - repeated.end;
                Folded { loops: 1 + beyond / len, frame: repeated.start + beyond % len }
            }
            _ => Folded { loops: 0, frame },
        }
    }

    /// Whether this is the same music as `other`, and as `length` says in length. A row that a
    /// tempo leaves with no frames stops the song, or wraps round to the slowest speed.
    pub(super) fn is_retiming_of(&self, other: &Self, length: Ordering) -> bool {
        self.loops() == other.loops()
            && self.order_count() == other.order_count()
            && self.timing.frames.cmp(&other.timing.frames) == length
    }

    /// The same place in the song after an edit or at another tempo: the same pass and order, and
    /// as far through it.
    pub(super) fn carry(&self, frame: u64, to: &Self) -> u64 {
        let folded = self.fold(frame);
        let order = self.order_at(frame);
        let last = to.order_count().saturating_sub(1);
        let (Some(old), Some(new)) = (self.order(order), to.order(order.min(last))) else {
            return 0;
        };
        let into = (folded.frame - old.start) * (new.end - new.start);
        let in_first_pass = new.start + into / (old.end - old.start).max(1);
        match to.repeated() {
            Some(repeated) if repeated.start <= new.start => {
                in_first_pass + folded.loops * (repeated.end - repeated.start)
            }
            _ => in_first_pass,
        }
    }
}
