//! A song or cue as a stream of audio: loops, fades, mutes, seeking and resampling.
//!
//! Playback and export both go through a [`Renderer`]. [`RawRenderer`] gives the driver's own bytes.

mod cartridge;
mod dc;
mod options;
mod plan;
mod raw;
mod resample;
mod seam;
mod seek;
mod sound;
mod take;

use std::ops::Range;

pub use cartridge::{Cartridge, RunningDriver, SharedCartridge};
pub use options::{Ending, Length, MixerKind, Rate, RenderOptions, Streams};
pub(crate) use plan::length_in_frames;
pub use raw::RawRenderer;

use crate::cue::Cue;
use crate::engine::Engine;
use crate::error::Result;
use crate::gax::FRAMES_PER_SECOND;
use plan::Plan;
use seam::Seam;
use seek::Checkpoints;
use sound::Sound;
use take::Take;

/// Renders a [`Cue`] as floating-point samples, a block at a time and in constant memory.
#[derive(Debug)]
pub struct Renderer {
    options: RenderOptions,
    plan: Plan,
    take: Take,
    sound: Sound,
    checkpoints: Checkpoints,
    seam: Option<Seam>,
    block: Vec<f32>,
    /// The next sample that `sound` gives, counted from the start of the cue.
    position: u64,
    /// Samples before this one only warm up the mixer after a seek.
    first_heard: u64,
}

impl Renderer {
    /// Works out the length, and moves to [`RenderOptions::start`].
    ///
    /// # Errors
    /// If the driver refuses the cue, an option is out of range, or the result would be over a limit.
    pub fn new(cue: &Cue, options: &RenderOptions) -> Result<Self> {
        Self::with_effects(cue, options, !cue.events.is_empty())
    }

    /// As [`Self::new`], for a host that will make calls as the sound plays.
    pub fn live(cue: &Cue, options: &RenderOptions) -> Result<Self> {
        Self::with_effects(cue, options, true)
    }

    /// The most values that a block can have.
    pub fn longest_block(&self) -> usize {
        self.channels() * (self.sample_at(1.0) as usize + 64)
    }

    /// `effects_may_play` is for cues that get calls as they go: only then is a second stream needed.
    pub(crate) fn with_effects(
        cue: &Cue,
        options: &RenderOptions,
        effects_may_play: bool,
    ) -> Result<Self> {
        options.check()?;
        let plan = Plan::new(cue, options)?;
        let take = Take::new(cue, plan.cuts)?;
        let sound = Sound::new(take.engine(), options, effects_may_play)?;
        let checkpoints = Checkpoints::new(&take, options.stem)?;
        let (block, options) = (Vec::new(), options.clone());
        let mut renderer = Self {
            options,
            plan,
            take,
            sound,
            checkpoints,
            seam: None,
            block,
            position: 0,
            first_heard: 0,
        };
        renderer.seam = renderer.loop_samples().map(|samples| Seam::new(samples, &renderer));
        renderer.seek_sample(renderer.first_sample());
        Ok(renderer)
    }

    /// In Hz. For [`Rate::Native`] it is the hardware's true rate, rounded.
    pub fn sample_rate(&self) -> u32 {
        self.sound.rate().round() as u32
    }

    /// 1 for the exact mixer and 2 for the studio mixer.
    pub fn channels(&self) -> usize {
        self.sound.channels()
    }

    /// How many samples of each channel there are from [`RenderOptions::start`] to the end.
    pub fn total_samples(&self) -> u64 {
        self.end_sample().saturating_sub(self.first_sample())
    }

    /// The samples that repeat without a seam, with [`Ending::LoopPoints`] and a song that loops.
    pub fn loop_samples(&self) -> Option<Range<u64>> {
        let frames = self.plan.looped.as_ref()?;
        Some(self.sample_at(frames.start as f64)..self.sample_at(frames.end as f64))
    }

    /// The next samples, about a video frame of them, or `None` at the end. Channels are
    /// interleaved, and full scale is 1.
    pub fn next_block(&mut self) -> Option<&[f32]> {
        let (channels, end) = (self.channels(), self.end_sample());
        loop {
            if self.position.max(self.first_heard) >= end {
                return None;
            }
            self.sound.mix(self.take.step(), &mut self.block);
            let made = self.position..self.position + (self.block.len() / channels) as u64;
            self.position = made.end;
            let heard = made.start.max(self.first_heard)..made.end.min(end);
            if !heard.is_empty() {
                let offset = |sample: u64| (sample - made.start) as usize * channels;
                let part = offset(heard.start)..offset(heard.end);
                self.shape(part.clone(), heard);
                return Some(&self.block[part]);
            }
        }
    }

    /// Applies gain, fades and the loop's seam to the part of the block that holds `samples`.
    fn shape(&mut self, part: Range<usize>, samples: Range<u64>) {
        let channels = self.channels();
        let fade_out = self.sample_at(self.plan.fade.start)..self.sample_at(self.plan.fade.end);
        let fade_in = self.first_sample()..self.sample_at(self.plan.start + self.plan.fade_in);
        let (block, gain) = (&mut self.block[part], self.options.gain);
        if samples.start < fade_in.end || samples.end > fade_out.start {
            for (sample, values) in samples.clone().zip(block.chunks_exact_mut(channels)) {
                let level = progress(&fade_in, sample) * (1.0 - progress(&fade_out, sample + 1));
                // The square makes a fade sound even, where a straight line seems to drop at its end.
                values.iter_mut().for_each(|value| *value *= gain * level * level);
            }
        } else if gain != 1.0 {
            block.iter_mut().for_each(|value| *value *= gain);
        }
        if let Some(seam) = &mut self.seam {
            seam.apply(block, samples);
        }
    }

    /// Goes on from a video frame. The exact mixer then gives what it would have given from the
    /// start, reverb included.
    pub fn seek(&mut self, frame: u64) {
        self.seek_sample(self.sample_at(frame as f64).max(self.first_sample()));
    }

    fn seek_sample(&mut self, sample: u64) {
        self.first_heard = sample.min(self.end_sample());
        let frame = (self.first_heard as f64 / self.sound.rate() * FRAMES_PER_SECOND) as u64;
        let from = frame.saturating_sub(self.sound.warm_up_frames());
        self.take = self.sound.resume(&self.checkpoints, from, self.options.muted_channels);
        self.position = self.sample_at(from as f64);
    }

    /// The video frame that the next block starts in.
    pub fn frame(&self) -> u64 {
        (self.position.max(self.first_heard) as f64 / self.sound.rate() * FRAMES_PER_SECOND).round()
            as u64
    }

    /// The length of the whole in video frames, from the start of the cue.
    pub fn total_frames(&self) -> u64 {
        self.plan.end.ceil() as u64
    }

    /// How many passes of the song come before the ending, unless a length decides.
    pub(crate) fn passes(&self) -> Option<u32> {
        self.plan.passes
    }

    /// Why the stream ended early, if it did. Only a cartridge's code can fail on the way.
    pub fn fault(&self) -> Option<&crate::Error> {
        None
    }

    /// The engine, as the latest block left it.
    pub fn engine(&self) -> &Engine {
        self.take.engine()
    }

    fn sample_at(&self, frame: f64) -> u64 {
        (frame / FRAMES_PER_SECOND * self.sound.rate()).round() as u64
    }

    fn first_sample(&self) -> u64 {
        self.sample_at(self.plan.start)
    }

    fn end_sample(&self) -> u64 {
        self.sample_at(self.plan.end)
    }
}

/// The state at one frame, made ahead so that a jump there costs nothing.
#[derive(Debug)]
pub(crate) struct Bookmark(Take);

/// What live playback needs besides.
#[cfg(feature = "playback")]
impl Renderer {
    pub(crate) fn call(&mut self, call: &crate::engine::Call) -> Option<i32> {
        self.take.engine_mut().call(call)
    }

    pub(crate) fn set_muted_channels(&mut self, mask: u32) {
        self.options.muted_channels = mask;
        self.take.engine_mut().set_muted_channels(mask);
    }

    /// Moves the music to a frame but lets the reverb ring on, as a jump within a song would.
    pub(crate) fn jump(&mut self, frame: u64) {
        self.take = self.checkpoints.take_at(frame, self.options.muted_channels);
        (self.position, self.first_heard) = (self.sample_at(frame as f64), 0);
    }

    pub(crate) fn bookmark(&self, frame: u64) -> Bookmark {
        Bookmark(self.checkpoints.take_at(frame, 0))
    }

    pub(crate) fn jump_to(&mut self, bookmark: &mut Bookmark) {
        std::mem::swap(&mut self.take, &mut bookmark.0);
        self.take.engine_mut().set_muted_channels(self.options.muted_channels);
        self.position = self.sample_at(self.take.frame() as f64);
        self.first_heard = 0;
    }

    /// The frames in which the song plays on as the driver has it: no fade, and no halt.
    pub(crate) fn steady_frames(&self) -> Range<f64> {
        let halt = self.plan.cuts.last_pass.map_or(f64::INFINITY, |frame| frame as f64);
        self.plan.start + self.plan.fade_in..self.plan.fade.start.min(self.plan.end).min(halt)
    }

    /// Does a little of the work that makes later seeks quick. Returns whether any is left.
    pub(crate) fn prepare_seeks(&mut self) -> bool {
        self.checkpoints.extend(self.total_frames())
    }

    /// Takes over the saved states of a renderer of the same cue, whatever its mixer and rate.
    pub(crate) fn inherit_checkpoints(&mut self, other: &Self) {
        if self.plan.cuts == other.plan.cuts {
            self.checkpoints = other.checkpoints.clone();
        }
    }
}

/// How far `sample` is through `range`, from 0 to 1.
fn progress(range: &Range<u64>, sample: u64) -> f32 {
    if sample >= range.end {
        return 1.0;
    }
    sample.saturating_sub(range.start) as f32 / (range.end - range.start).max(1) as f32
}
