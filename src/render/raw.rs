//! The driver's own bytes.

use std::time::Duration;

use super::bytes::ByteMixer;
use super::plan::Plan;
use super::take::{Cuts, Take};
use super::{Ending, MixerKind, RenderOptions, Streams};
use crate::cue::Cue;
use crate::engine::{Engine, Flags};
use crate::error::{Error, Result};

/// Renders a [`Cue`] as the bytes that the driver puts in its sound buffers.
///
/// Of the options it follows those that choose a stretch of time, mutes, stem and stream, and
/// [`MixerKind::Cartridge`]. It has no gain or fade, and leaves a stopped song's notes to ring as
/// the driver does.
#[derive(Debug, Clone)]
pub struct RawRenderer {
    take: Take,
    mixer: ByteMixer,
    streams: Streams,
    start: u64,
    end: u64,
    fault: Option<Error>,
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
        // The length is the same whoever mixes, so that two drivers' bytes can be compared.
        let plain = RenderOptions {
            mixer: MixerKind::Exact,
            fade: Some(Duration::ZERO),
            ..options.clone()
        };
        let plan = Plan::new(&cue, &plain)?;
        if plan.cuts.halts_the_song() {
            cue.setup.params.flags |= Flags::STOP_ON_SONG_END;
        }
        let mut take = Take::new(&cue, Cuts::default())?;
        let mut mixer = ByteMixer::new(&cue, take.cuts, take.engine(), options)?;
        options.streams.frame_len(mixer.frame_lens())?;
        mixer.mute(&mut take, options.muted_channels)?;
        let start = plan.start.round() as u64;
        mixer.mix_to(&mut take, start)?;
        let end = plan.end.round() as u64;
        Ok(Self { take, mixer, streams: options.streams, start, end, fault: None })
    }

    /// How many frames there are from [`RenderOptions::start`] to the end.
    pub fn total_frames(&self) -> u64 {
        self.end.saturating_sub(self.start)
    }

    /// The engine, as the latest frame left it.
    pub fn engine(&self) -> &Engine {
        self.take.engine()
    }

    /// Why the stream ended early, if it did. Only a cartridge's code can fail on the way.
    pub fn fault(&self) -> Option<&Error> {
        self.fault.as_ref()
    }

    /// The next frame, or `None` at the end.
    pub fn next_frame(&mut self) -> Option<&[i8]> {
        if self.take.frame() >= self.end || self.fault.is_some() {
            return None;
        }
        match self.mixer.mix(&mut self.take) {
            Ok(mixed) => Some(self.streams.bytes(mixed)),
            Err(fault) => {
                self.fault = Some(fault);
                None
            }
        }
    }
}
