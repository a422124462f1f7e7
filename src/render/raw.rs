//! The driver's own bytes.

use std::time::Duration;

use super::plan::Plan;
use super::{Ending, MixerKind, RenderOptions, Streams};
use crate::cue::{Cue, Runner};
use crate::engine::{Engine, Flags};
use crate::error::Result;
use crate::mixer::ExactMixer;

/// Renders a [`Cue`] as the bytes that the driver puts in its sound buffers.
///
/// Of the options it follows those that choose a stretch of time, mutes, stem and stream. It has no
/// gain or fade, and leaves a stopped song's notes to ring as the driver does.
#[derive(Debug, Clone)]
pub struct RawRenderer {
    runner: Runner,
    mixer: ExactMixer,
    streams: Streams,
    start: u64,
    end: u64,
}

impl RawRenderer {
    /// Works out the length, and moves to [`RenderOptions::start`].
    ///
    /// # Errors
    /// As [`Renderer::new`](super::Renderer::new).
    pub fn new(cue: &Cue, options: &RenderOptions) -> Result<Self> {
        let mut cue = cue.clone();
        if options.ending == Ending::Stop {
            cue.setup.params.flags |= Flags::STOP_ON_SONG_END;
        }
        let plain = RenderOptions {
            mixer: MixerKind::Exact,
            fade: Some(Duration::ZERO),
            ..options.clone()
        };
        plain.check()?;
        let plan = Plan::new(&cue, &plain)?;
        if plan.cuts.halts_the_song() {
            cue.setup.params.flags |= Flags::STOP_ON_SONG_END;
        }
        let mut runner = Runner::new(&cue)?;
        runner.engine_mut().set_muted_channels(options.muted_channels);
        options.streams.rate(runner.engine())?;
        let mut mixer = ExactMixer::new(runner.engine())?;
        options.stem.into_iter().for_each(|stem| mixer.isolate(stem));
        let (start, end) = (plan.start.round() as u64, plan.end.round() as u64);
        for _ in 0..start {
            mixer.mix(runner.step());
        }
        Ok(Self { runner, mixer, streams: options.streams, start, end })
    }

    /// How many frames there are from [`RenderOptions::start`] to the end.
    pub fn total_frames(&self) -> u64 {
        self.end.saturating_sub(self.start)
    }

    /// The engine, as the latest frame left it.
    pub fn engine(&self) -> &Engine {
        self.runner.engine()
    }

    /// Why the stream ended early, if it did. Only a cartridge's code can fail on the way.
    pub fn fault(&self) -> Option<&crate::Error> {
        None
    }

    /// The next frame, or `None` at the end.
    pub fn next_frame(&mut self) -> Option<&[i8]> {
        (self.engine().frames_played() < self.end)
            .then(|| self.streams.bytes(self.mixer.mix(self.runner.step())))
    }
}
