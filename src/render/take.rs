//! A cue being played for a rendering, which may have to end what the driver would not.

use crate::cue::{Cue, Event, Runner};
use crate::engine::{Engine, Frame};
use crate::error::Result;

/// Where a rendering steps in to end a song, which the driver would play or hold for ever.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Cuts {
    /// From this frame on, the song halts at the end of its pass.
    pub(super) last_pass: Option<u64>,
    /// Held notes are released at this frame.
    pub(super) release: Option<u64>,
}

impl Cuts {
    /// Whether the song is to halt after its first pass, which the driver's own flag can do too.
    pub(super) fn halts_the_song(self) -> bool {
        self.last_pass == Some(0)
    }
}

/// A runner with cuts. A clone is a saved state.
#[derive(Debug, Clone)]
pub(super) struct Take {
    runner: Runner,
    pub(super) cuts: Cuts,
    muted_channels: u32,
}

impl Take {
    pub(super) fn new(cue: &Cue, cuts: Cuts) -> Result<Self> {
        Ok(Self { runner: Runner::new(cue)?, cuts, muted_channels: 0 })
    }

    pub(super) fn engine(&self) -> &Engine {
        self.runner.engine()
    }

    pub(super) fn engine_mut(&mut self) -> &mut Engine {
        self.runner.engine_mut()
    }

    pub(super) fn frame(&self) -> u64 {
        self.engine().frames_played()
    }

    pub(super) fn has_calls_left(&self) -> bool {
        self.runner.has_calls_left()
    }

    pub(super) fn due(&self) -> &[Event] {
        self.runner.due()
    }

    /// Returns the mask that held before.
    pub(super) fn set_muted_channels(&mut self, mask: u32) -> u32 {
        self.engine_mut().set_muted_channels(mask);
        std::mem::replace(&mut self.muted_channels, mask)
    }

    #[inline]
    pub(super) fn step(&mut self) -> Frame<'_> {
        let now = Some(self.frame());
        if self.cuts.last_pass == now {
            self.engine_mut().stop_at_end();
        }
        if self.cuts.release == now {
            self.engine_mut().release_notes();
        }
        self.runner.step()
    }
}
