//! One cue being played: a renderer that gives a sample at a time.
//!
//! A deck is built and freed off the mixing thread. Nothing else that it does allocates.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use super::{Snapshot, Stereo};
use crate::engine::Call;
use crate::gax::FRAMES_PER_SECOND;
use crate::render::{Bookmark, Renderer};

/// A deck that was built later than this takes over a little behind, which bounds the mixing.
const MAX_CATCH_UP_SECONDS: f64 = 0.25;

/// One jump back, made ready beforehand.
#[derive(Debug)]
pub(super) struct Loop {
    pub(super) start: Bookmark,
    pub(super) end: u64,
    /// Whether music that is already past the end jumps too.
    pub(super) pulls_back: bool,
}

#[derive(Debug)]
pub(super) struct Deck {
    renderer: Renderer,
    /// The frame that `waiting` comes from.
    frame: u64,
    waiting: VecDeque<Stereo>,
    recent: VecDeque<f32>,
    /// The frame of the latest seek or jump, and the samples played since.
    origin: u64,
    samples_played: u64,
    /// The frame being played, for the thread that builds this deck's successor.
    progress: Arc<AtomicU64>,
    next_loop: Option<Box<Loop>>,
    spent_loop: Option<Box<Loop>>,
    is_finished: bool,
}

impl Deck {
    /// Renders the first frame at once, so that a paused display shows the place.
    pub(super) fn new(renderer: Renderer, next_loop: Option<Box<Loop>>) -> Box<Self> {
        let frame = renderer.frame();
        let mut deck = Box::new(Self {
            frame,
            waiting: VecDeque::with_capacity(renderer.longest_block()),
            recent: VecDeque::from(vec![0.0; Snapshot::SAMPLES]),
            origin: frame,
            samples_played: 0,
            progress: Arc::new(AtomicU64::new(frame)),
            next_loop,
            spent_loop: None,
            is_finished: false,
            renderer,
        });
        deck.render();
        deck
    }

    pub(super) fn renderer(&self) -> &Renderer {
        &self.renderer
    }

    pub(super) fn frame(&self) -> u64 {
        self.frame
    }

    pub(super) fn progress(&self) -> Arc<AtomicU64> {
        Arc::clone(&self.progress)
    }

    pub(super) fn recent(&self) -> impl Iterator<Item = f32> {
        self.recent.iter().copied()
    }

    pub(super) fn is_finished(&self) -> bool {
        self.is_finished
    }

    /// Whether the next sample is the first of a frame, or the silence that follows the last.
    pub(super) fn is_between_frames(&self) -> bool {
        self.waiting.is_empty() && !self.is_finished
    }

    pub(super) fn next(&mut self) -> Stereo {
        if self.is_between_frames() {
            self.render();
        }
        let Some(sample) = self.waiting.pop_front() else { return [0.0; 2] };
        self.samples_played += 1;
        sample
    }

    pub(super) fn upcoming(&self) -> Stereo {
        self.waiting.front().copied().unwrap_or_default()
    }

    fn render(&mut self) {
        self.jump_if_due();
        self.progress.store(self.place() as u64, Ordering::Relaxed);
        self.frame = self.renderer.frame().min(self.renderer.total_frames());
        let channels = self.renderer.channels();
        let Some(block) = self.renderer.next_block() else {
            self.is_finished = true;
            return;
        };
        for values in block.chunks_exact(channels) {
            let sample = [values[0], values[channels - 1]];
            self.waiting.push_back(sample);
            self.recent.pop_front();
            self.recent.push_back((sample[0] + sample[1]) / 2.0);
        }
    }

    fn jump_if_due(&mut self) {
        let played = self.renderer.engine().frames_played();
        let Some(next) = &mut self.next_loop else { return };
        let is_due = played == next.end || (next.pulls_back && played > next.end);
        if is_due && self.spent_loop.is_none() {
            self.renderer.jump_to(&mut next.start);
            self.spent_loop = self.next_loop.take();
            self.origin = self.renderer.frame();
            self.samples_played = 0;
        }
    }

    /// Where the next sample lies, in frames.
    fn place(&self) -> f64 {
        let seconds = self.samples_played as f64 / f64::from(self.renderer.sample_rate());
        self.origin as f64 + seconds * FRAMES_PER_SECOND
    }

    /// Skips what `old` has played since its `frame`, for which this deck was built.
    pub(super) fn catch_up_with(&mut self, old: &Self, frame: u64) {
        let seconds = (old.place() - frame as f64) / FRAMES_PER_SECOND;
        let rate = f64::from(self.renderer.sample_rate());
        let samples = (seconds.clamp(0.0, MAX_CATCH_UP_SECONDS) * rate).round() as usize;
        for _ in 0..samples {
            self.next();
        }
    }

    /// Returns the loop that it had.
    pub(super) fn replace_loop(&mut self, next: Option<Box<Loop>>) -> Option<Box<Loop>> {
        std::mem::replace(&mut self.next_loop, next)
    }

    pub(super) fn take_spent_loop(&mut self) -> Option<Box<Loop>> {
        self.spent_loop.take()
    }

    pub(super) fn set_muted_channels(&mut self, mask: u32) {
        self.renderer.set_muted_channels(mask);
    }

    pub(super) fn call(&mut self, call: &Call) {
        self.renderer.call(call);
    }

    /// Says whether the effect got a voice.
    pub(super) fn fire(&mut self, start: &Call, volume: u32) -> bool {
        let voice = self.renderer.call(start).and_then(|voice| u32::try_from(voice).ok());
        if voice.is_some() {
            self.renderer.call(&Call::FxVolume { channel: voice, volume });
        }
        voice.is_some()
    }
}
