//! A song or cue as a stream of audio: loops, fades, mutes, seeking and resampling.
//!
//! Playback and export both go through a [`Renderer`]. [`RawRenderer`] gives the driver's own bytes.

mod bytes;
mod cartridge;
mod fades;
mod live;
mod master;
mod options;
mod plan;
mod raw;
mod seam;
mod seek;
mod sound;
mod stream;
mod take;

use std::ops::Range;

pub use cartridge::{Cartridge, RunningDriver, SharedCartridge};
pub(crate) use live::Bookmark;
pub use options::{Ending, Length, MixerKind, Rate, RenderOptions, Streams};
pub(crate) use plan::length_in_frames;
pub use raw::RawRenderer;

use crate::cue::Cue;
use crate::engine::Engine;
use crate::error::{Error, Result};
use crate::gax::FRAMES_PER_SECOND;
use bytes::ByteMixer;
use fades::Fades;
use plan::Plan;
use seam::Seam;
use seek::Checkpoints;
use sound::Sound;
use take::Take;

/// Half a millisecond, in frames. A song's first byte can lie far from zero, and a file that began
/// on it would begin with a click.
const OPENING_RISE: f64 = 0.03;

/// Renders a [`Cue`] as floating-point samples, a block at a time and in constant memory.
///
/// The samples have no DC and stay below full scale at any gain. Only the exact or the cartridge's
/// mix at [`Rate::Native`] is left as the driver's own values.
#[derive(Debug)]
pub struct Renderer {
    plan: Plan,
    take: Take,
    sound: Sound,
    checkpoints: Checkpoints,
    fades: Fades,
    seam: Option<Seam>,
    muted_channels: u32,
    block: Vec<f32>,
    /// The samples from [`RenderOptions::start`] to the end, counted from the start of the cue.
    span: Range<u64>,
    /// The next sample that `sound` gives.
    position: u64,
    /// Samples before this one only warm up the mixer after a seek.
    first_heard: u64,
    fault: Option<Error>,
}

impl Renderer {
    /// Works out the length, and moves to [`RenderOptions::start`].
    ///
    /// # Errors
    /// If the driver refuses the cue, an option is out of range, or the result would be over a limit.
    pub fn new(cue: &Cue, options: &RenderOptions) -> Result<Self> {
        Self::with_effects(cue, options, !cue.events.is_empty())
    }

    /// Only if `effects_may_play` is a second stream mixed.
    fn with_effects(cue: &Cue, options: &RenderOptions, effects_may_play: bool) -> Result<Self> {
        let plan = Plan::new(cue, options)?;
        let take = Take::new(cue, plan.cuts)?;
        let mixer = ByteMixer::new(cue, plan.cuts, take.engine(), options)?;
        let sound = Sound::new(take.engine(), &mixer, options, effects_may_play)?;

        let at = |frame: f64| sample_at(frame, sound.rate_hz());
        let opens_on_a_byte = !options.is_studio() && options.rate != Rate::Native;
        let opening = if opens_on_a_byte && plan.start == 0.0 { OPENING_RISE } else { 0.0 };
        let fades = Fades {
            rise: at(plan.start)..at(plan.start + plan.fade_in.max(opening)),
            fall: at(plan.fade.start)..at(plan.fade.end),
            gain: options.gain / master::boost(options),
            channels: sound.channels(),
        };
        let seam = plan.looped.as_ref().map(|frames| {
            let looped = at(frames.start as f64)..at(frames.end as f64);
            Seam::new(looped, at(seam::FRAMES as f64), sound.channels())
        });
        let mut renderer = Self {
            checkpoints: Checkpoints::new(take.clone(), mixer),
            block: vec![0.0; sound.channels() * sound::longest_frame(sound.rate_hz())],
            span: at(plan.start)..at(plan.end),
            muted_channels: options.muted_channels,
            position: 0,
            first_heard: 0,
            fault: None,
            plan,
            take,
            sound,
            fades,
            seam,
        };
        renderer.seek_sample(renderer.span.start)?;
        Ok(renderer)
    }

    /// In Hz. For [`Rate::Native`] it is the hardware's true rate, rounded.
    pub fn sample_rate(&self) -> u32 {
        self.sound.rate_hz().round() as u32
    }

    /// 2 for the studio mixer, and 1 for the others.
    pub fn channels(&self) -> usize {
        self.sound.channels()
    }

    /// How many samples of each channel there are from [`RenderOptions::start`] to the end.
    pub fn total_samples(&self) -> u64 {
        self.span.end.saturating_sub(self.span.start)
    }

    /// The samples that repeat without a seam, with [`Ending::LoopPoints`] and a song that loops.
    pub fn loop_samples(&self) -> Option<Range<u64>> {
        self.seam.as_ref().map(Seam::looped)
    }

    /// The most values that a block can have.
    pub fn longest_block(&self) -> usize {
        self.block.len()
    }

    /// The next samples, about a video frame of them, or `None` at the end. Channels are
    /// interleaved, and full scale is 1.
    ///
    /// It is fit for an audio callback: it takes no lock, and allocates only in a frame in which
    /// the driver starts a jingle or starts up again.
    pub fn next_block(&mut self) -> Option<&[f32]> {
        while self.position.max(self.first_heard) < self.span.end && self.fault.is_none() {
            match self.mix() {
                Ok(heard) if heard.is_empty() => {}
                Ok(heard) => return Some(&self.block[heard]),
                Err(fault) => self.fault = Some(fault),
            }
        }
        None
    }

    /// Plays one frame, and says which values of the block are to be heard.
    fn mix(&mut self) -> Result<Range<usize>> {
        let channels = self.channels();
        let values = self.sound.mix(&mut self.take, &mut self.block)?;
        let made = self.position..self.position + (values.len() / channels) as u64;
        self.position = made.end;
        let samples = made.start.max(self.first_heard)..made.end.min(self.span.end);
        if samples.is_empty() {
            return Ok(0..0);
        }
        let index_of = |sample: u64| values.start + (sample - made.start) as usize * channels;
        let heard = index_of(samples.start)..index_of(samples.end);
        let block = &mut self.block[heard.clone()];
        self.fades.apply(block, &samples);
        if let Some(seam) = &mut self.seam {
            seam.apply(block, samples);
        }
        Ok(heard)
    }

    /// Goes on from a video frame, with what playing from the start would have given there.
    pub fn seek(&mut self, frame: u64) {
        let sample = sample_at(frame as f64, self.sound.rate_hz());
        self.fault = self.seek_sample(sample.max(self.span.start)).err();
    }

    fn seek_sample(&mut self, sample: u64) -> Result<()> {
        self.first_heard = sample.min(self.span.end);
        let frame = self.frame_at(self.first_heard) as u64;
        let from = frame.saturating_sub(self.sound.warm_up_frames());
        let (take, position) = self.sound.resume(&self.checkpoints, from, self.muted_channels)?;
        self.take = take;
        self.position = position;
        let longest = sound::longest_frame(self.sound.rate_hz()) as u64;
        while self.position + longest <= self.first_heard {
            self.mix()?;
        }
        Ok(())
    }

    /// The video frame that the next block starts in.
    pub fn frame(&self) -> u64 {
        self.frame_at(self.position.max(self.first_heard)).round() as u64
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
    pub fn fault(&self) -> Option<&Error> {
        self.fault.as_ref()
    }

    /// The engine, as the latest block left it.
    pub fn engine(&self) -> &Engine {
        self.take.engine()
    }

    fn frame_at(&self, sample: u64) -> f64 {
        sample as f64 / self.sound.rate_hz() * FRAMES_PER_SECOND
    }
}

fn sample_at(frame: f64, rate_hz: f64) -> u64 {
    (frame / FRAMES_PER_SECOND * rate_hz).round() as u64
}
