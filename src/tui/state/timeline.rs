//! Between frames and places in a song.

use std::ops::Range;

use crate::engine::Timing;

#[derive(Debug, Clone)]
pub(crate) struct Timeline(pub(crate) Timing);

impl Timeline {
    /// The frames of an order in the first pass, if the song gets that far.
    pub(crate) fn order(&self, order: usize) -> Option<Range<u64>> {
        let Timing { order_frames, frames, .. } = &self.0;
        Some(*order_frames.get(order)?..*order_frames.get(order + 1).unwrap_or(frames))
    }

    pub(crate) fn order_at(&self, frame: u64) -> usize {
        let (_, frame) = self.fold(frame);
        self.0.order_frames.partition_point(|&start| start <= frame).saturating_sub(1)
    }

    /// The frames that each pass after the first takes.
    pub(crate) fn loop_len(&self) -> Option<u64> {
        self.0.loop_frame.map(|start| self.0.frames - start).filter(|&len| len > 0)
    }

    /// How often the song has looped by `frame`, and the frame of the first pass that matches it.
    pub(crate) fn fold(&self, frame: u64) -> (u64, u64) {
        match (self.loop_len(), frame.checked_sub(self.0.frames)) {
            (Some(len), Some(beyond)) => (1 + beyond / len, self.0.frames - len + beyond % len),
            _ => (0, frame),
        }
    }

    /// The same place in the song after an edit or at another tempo: the same pass and order, and
    /// as far through it.
    pub(crate) fn carry(&self, frame: u64, to: &Self) -> u64 {
        let (passes, folded) = self.fold(frame);
        let order = self.order_at(frame);
        let last = to.0.order_frames.len().saturating_sub(1);
        let (Some(old), Some(new)) = (self.order(order), to.order(order.min(last))) else {
            return 0;
        };
        let into = (folded - old.start) * (new.end - new.start) / (old.end - old.start).max(1);
        let is_in_loop = to.0.loop_frame.is_some_and(|start| start <= new.start);
        new.start + into + passes * to.loop_len().filter(|_| is_in_loop).unwrap_or(0)
    }
}
