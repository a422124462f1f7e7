//! The last stage of every mixer's sound: no DC, and no sample at full scale.

use std::ops::Range;

use super::dc::DcBlocker;
use crate::mixer::Limiter;

/// -2.5 dB. Where the driver clips, the wave between its bytes rises up to 2.3 dB above them. All
/// mixers and songs lose the same, so they keep their levels, and at a gain of 1 the limiter has
/// next to nothing to do.
const HEADROOM: f32 = 0.75;

/// The frames after which nothing audible is left of how the stage began.
pub(super) const WARM_UP_FRAMES: u64 = 48;

/// The part of a gain that is applied ahead of the limiter. The rest comes after it, so that a
/// gain below 1 changes nothing but the level.
pub(super) fn boost(gain: f32) -> f32 {
    gain.abs().max(1.0)
}

/// For `N` channels. Clone a new one to start again.
#[derive(Debug, Clone)]
pub(super) struct Master<const N: usize> {
    /// For the sound, and for the whole mix if the sound is a stem of that.
    dc_blockers: Option<[[DcBlocker; N]; 2]>,
    limiter: Limiter<N>,
    /// The samples that the limiter's look-ahead puts before the first real one.
    to_drop: usize,
}

impl<const N: usize> Master<N> {
    pub(super) fn new(rate_hz: f64, longest_frame: usize, gain: f32) -> Self {
        let sides = || std::array::from_fn(|_| DcBlocker::new(rate_hz));
        let limiter = Limiter::new(rate_hz.round() as u32, longest_frame, HEADROOM * boost(gain));
        Self { dc_blockers: Some([sides(), sides()]), to_drop: limiter.latency(), limiter }
    }

    /// One that leaves the driver's values as they are, until they near full scale.
    pub(super) fn limiting_only(rate_hz: f64, longest_frame: usize, gain: f32) -> Self {
        let limiter = Limiter::new(rate_hz.round() as u32, longest_frame, boost(gain));
        Self { dc_blockers: None, to_drop: limiter.latency(), limiter }
    }

    /// A copy of a stage that has heard nothing, for sound from `sample` on.
    pub(super) fn starting_at(&self, sample: u64) -> Self {
        let mut master = self.clone();
        master.limiter.start_at(sample);
        master
    }

    /// Interleaves `sound` into `out`, and returns the values there that count. A stem comes with
    /// the `whole` mix, so that all stems are turned down alike.
    pub(super) fn run(
        &mut self,
        mut sound: [&mut [f32]; N],
        mut whole: Option<[&mut [f32]; N]>,
        out: &mut [f32],
    ) -> Range<usize> {
        if let Some([for_sound, for_whole]) = &mut self.dc_blockers {
            for (blocker, side) in for_sound.iter_mut().zip(&mut sound) {
                blocker.run(side);
            }
            for (blocker, side) in for_whole.iter_mut().zip(whole.iter_mut().flatten()) {
                blocker.run(side);
            }
        }
        let len = sound[0].len();
        let whole = whole.map(|sides| sides.map(|side| &*side));
        self.limiter.run(sound.map(|side| &*side), whole, out);
        let dropped = self.to_drop.min(len);
        self.to_drop -= dropped;
        N * dropped..N * len
    }
}
