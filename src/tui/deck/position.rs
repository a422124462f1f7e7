//! The place in a piece: seeking, looping an order, and the tempo.

use std::ops::RangeInclusive;
use std::time::{Duration, Instant};

use super::{Deck, Timeline, speed_adjust};
use crate::engine::Call;
use crate::gax::FRAMES_PER_SECOND;

/// Frames taken from each row.
const TEMPO_STEPS: RangeInclusive<i8> = -12..=12;
/// A seek is heard well within this time, even with the largest buffer.
const SEEK_PATIENCE: Duration = Duration::from_secs(2);
/// How far past its goal a seek may have played on by the time that it is seen.
const SEEK_SLACK_FRAMES: u64 = 15;

/// A seek that has yet to be heard. The next starts from there.
#[derive(Debug, Clone, Copy)]
pub(super) struct Seek {
    frame: u64,
    since: Instant,
}

impl Seek {
    pub(super) fn is_over(self, heard_frame: u64) -> bool {
        heard_frame.abs_diff(self.frame) <= SEEK_SLACK_FRAMES
            || self.since.elapsed() > SEEK_PATIENCE
    }
}

impl Deck {
    pub(crate) fn frame(&self) -> u64 {
        match (self.seek, &self.now) {
            (Some(seek), _) => seek.frame,
            (None, Some(now)) => now.frame,
            (None, None) if self.is_waiting() => self.start_frame,
            (None, None) => 0,
        }
    }

    /// The same place with the tempo unchanged, as it is at the next start.
    pub(super) fn frame_at_own_tempo(&self) -> u64 {
        match &self.music {
            Some(music) if self.tempo != 0 => self.frame_in(self.timeline_of(music, 0).as_ref()),
            _ => self.frame(),
        }
    }

    pub(super) fn total_frames(&self) -> u64 {
        match (&self.now, &self.piece) {
            (Some(now), _) => now.total_frames,
            (None, Some(piece)) => piece.frames,
            (None, None) => 0,
        }
    }

    pub(crate) fn order(&self) -> Option<usize> {
        Some(self.timeline.as_ref()?.order_at(self.frame()))
    }

    pub(super) fn frame_in(&self, other: Option<&Timeline>) -> u64 {
        match (&self.timeline, other) {
            (Some(own), Some(other)) => own.carry(self.frame(), other),
            _ => 0,
        }
    }

    /// Leaves a looped order if `frame` is outside it.
    pub(super) fn seek(&mut self, frame: u64) {
        let frame = frame.min(self.total_frames().saturating_sub(1));
        if self.is_waiting() {
            self.start_frame = frame;
            return;
        }
        let looped = self.looped_order.and_then(|order| self.timeline.as_ref()?.order(order));
        if looped.is_some_and(|looped| !looped.contains(&frame)) {
            self.loop_order(None);
        }
        self.player.seek(frame);
        self.expect_frame(frame);
    }

    fn expect_frame(&mut self, frame: u64) {
        self.seek = Some(Seek { frame, since: Instant::now() });
    }

    pub(super) fn seek_seconds(&mut self, seconds: f64) {
        let frames = (seconds * FRAMES_PER_SECOND).round() as i64;
        self.seek(self.frame().saturating_add_signed(frames));
    }

    /// A loop moves along.
    pub(crate) fn seek_order(&mut self, order: usize) {
        let Some(frames) = self.timeline.as_ref().and_then(|it| it.order(order)) else { return };
        let was_looping = self.looped_order.is_some();
        self.seek(frames.start);
        if was_looping {
            self.loop_order(Some(order));
        }
    }

    pub(crate) fn loop_order(&mut self, order: Option<usize>) {
        let Some(timeline) = &self.timeline else { return };
        let Some(frames) = order.and_then(|order| timeline.order(order)) else {
            self.looped_order = None;
            self.player.loop_range(None);
            return;
        };
        // The loop lies in the first pass, where nothing fades.
        let folded = timeline.fold(self.frame());
        if folded.loops > 0 {
            self.player.seek(folded.frame);
            self.expect_frame(folded.frame);
        }
        self.looped_order = order;
        self.player.loop_range(Some(frames));
    }

    /// Says whether the song can go at that tempo.
    pub(super) fn change_tempo(&mut self, steps: i8) -> bool {
        let tempo = self.tempo + steps;
        let (Some(music), Some(old)) = (&self.music, &self.timeline) else { return false };
        let Some(new) = self.timeline_of(music, tempo) else { return false };
        if !TEMPO_STEPS.contains(&tempo) || !new.is_retiming_of(old, 0.cmp(&steps)) {
            return false;
        }
        self.player.call(Call::SpeedAdjust { frames: speed_adjust(music, tempo) });
        self.expect_frame(self.frame_in(Some(&new)));
        self.tempo = tempo;
        self.timeline = Some(new);
        true
    }
}
