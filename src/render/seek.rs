//! Saved states from which to reach any frame.
//!
//! Reverb and filter remember sound, so an exact seek has to mix its way from an earlier state.

use super::take::Take;
use crate::error::Result;
use crate::mixer::{ExactMixer, Stem};

/// Frames between saved states: a few milliseconds of mixing at worst.
const INTERVAL: u64 = 512;

/// State `n` is that before frame `n * INTERVAL`, with no channel muted. There is always a first.
#[derive(Debug, Clone)]
pub(super) struct Checkpoints(Vec<(Take, ExactMixer)>);

impl Checkpoints {
    pub(super) fn new(start: &Take, stem: Option<Stem>) -> Result<Self> {
        let mut mixer = ExactMixer::new(start.engine())?;
        stem.into_iter().for_each(|stem| mixer.isolate(stem));
        Ok(Self(vec![(start.clone(), mixer)]))
    }

    /// Saves one more state, unless those there reach `total_frames`. Returns whether it did.
    #[cfg(feature = "playback")]
    pub(super) fn extend(&mut self, total_frames: u64) -> bool {
        /// They reach 23 minutes. Each holds a copy of the reverb's memory.
        const MAX_STATES: usize = 160;
        let next = self.0.len() as u64 * INTERVAL;
        let wanted = next < total_frames && self.0.len() < MAX_STATES;
        if wanted {
            self.0.push(self.mixed_to(next, 0));
        }
        wanted
    }

    fn before(&self, frame: u64, muted_channels: u32) -> (Take, &ExactMixer) {
        let (take, mixer) = &self.0[((frame / INTERVAL) as usize).min(self.0.len() - 1)];
        let mut take = take.clone();
        take.engine_mut().set_muted_channels(muted_channels);
        (take, mixer)
    }

    pub(super) fn take_at(&self, frame: u64, muted_channels: u32) -> Take {
        let (mut take, _) = self.before(frame, muted_channels);
        while take.frame() < frame {
            take.step();
        }
        take
    }

    pub(super) fn mixed_to(&self, frame: u64, muted_channels: u32) -> (Take, ExactMixer) {
        let (mut take, mixer) = self.before(frame, muted_channels);
        let mut mixer = mixer.clone();
        while take.frame() < frame {
            mixer.mix(take.step());
        }
        (take, mixer)
    }
}
