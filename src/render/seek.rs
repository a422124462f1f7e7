//! Saved states from which to reach any frame.
//!
//! Reverb and filter remember sound, so an exact seek has to mix its way from an earlier state.
//! The studio mixer need only follow its way.

use super::bytes::ByteMixer;
use super::take::Take;
use crate::error::Result;
use crate::mixer::studio::Drift;

/// Frames between saved states: a few milliseconds of mixing at worst.
const INTERVAL: u64 = 512;

/// State `n` is that before frame `n * INTERVAL`, with no channel muted. There is always a first.
#[derive(Debug, Clone)]
pub(super) struct Checkpoints(Vec<State>);

#[derive(Debug, Clone)]
struct State {
    take: Take,
    mixer: ByteMixer,
    drift: Drift,
}

impl Checkpoints {
    pub(super) fn new(take: Take, mixer: ByteMixer) -> Self {
        Self(vec![State { take, mixer, drift: Drift::default() }])
    }

    pub(super) fn are_of_a_cartridge(&self) -> bool {
        self.0[0].mixer.is_cartridge()
    }

    /// Saves one more state, unless those there reach `total_frames`. Returns whether it did.
    pub(super) fn extend(&mut self, total_frames: u64) -> bool {
        /// They reach 23 minutes. Each holds a copy of the reverb's memory.
        const MAX_STATES: usize = 160;
        let next = self.0.len() as u64 * INTERVAL;
        if next >= total_frames || self.0.len() >= MAX_STATES {
            return false;
        }
        // Whoever plays or seeks as far as a fault will be told of it.
        let Ok((take, mixer)) = self.mixed_to(next, 0) else { return false };
        let (_, drift) = self.followed_to(next, 0);
        self.0.push(State { take, mixer, drift });
        true
    }

    fn before(&self, frame: u64) -> &State {
        &self.0[((frame / INTERVAL) as usize).min(self.0.len() - 1)]
    }

    pub(super) fn followed_to(&self, frame: u64, muted_channels: u32) -> (Take, Drift) {
        let saved = self.before(frame);
        let mut take = saved.take.clone();
        let mut drift = saved.drift.clone();
        take.set_muted_channels(muted_channels);
        while take.frame() < frame {
            drift.follow(take.step());
        }
        (take, drift)
    }

    pub(super) fn mixed_to(&self, frame: u64, muted_channels: u32) -> Result<(Take, ByteMixer)> {
        let saved = self.before(frame);
        let mut take = saved.take.clone();
        let mut mixer = saved.mixer.clone();
        mixer.mute(&mut take, muted_channels)?;
        mixer.mix_to(&mut take, frame)?;
        Ok((take, mixer))
    }
}
