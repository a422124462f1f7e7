//! The last stage of every mixer's sound, after which no sample is at full scale.

use std::ops::Range;

use super::RenderOptions;
use crate::mixer::Limiter;

/// -2.5 dB. Where the driver clips, the wave between its bytes rises up to 2.3 dB above them. All
/// mixers and songs lose the same, so they keep their levels, and at a gain of 1 the exact mix
/// needs no limiting.
pub(super) const HEADROOM: f32 = 0.75;

/// The frames after which nothing audible is left of how a limiter or a DC blocker began.
pub(super) const WARM_UP_FRAMES: u64 = 48;

/// The part of the gain that is applied ahead of the limiter. The rest comes after it, so that a
/// gain below 1 changes nothing but the level, and so that the ceiling can be lowered.
pub(super) fn boost(options: &RenderOptions) -> f32 {
    (options.gain.abs() / options.ceiling).max(1.0)
}

/// A limiter for `N` channels, without its delay.
#[derive(Debug)]
pub(super) struct Master<const N: usize> {
    limiter: Limiter<N>,
    /// One that has heard nothing, to start from after a seek.
    fresh: Limiter<N>,
    /// The samples that the limiter's look-ahead puts before the first real one.
    to_drop: usize,
}

impl<const N: usize> Master<N> {
    /// The sound is multiplied by `drive` wherever that keeps it below full scale.
    pub(super) fn new(rate_hz: f64, longest_frame: usize, drive: f32) -> Self {
        let fresh = Limiter::new(rate_hz.round() as u32, longest_frame, drive);
        Self { limiter: fresh.clone(), to_drop: fresh.latency(), fresh }
    }

    /// Forgets what it has heard, for sound from `sample` on.
    pub(super) fn restart(&mut self, sample: u64) {
        self.limiter = self.fresh.clone();
        self.limiter.start_at(sample);
        self.to_drop = self.limiter.latency();
    }

    /// As [`Limiter::run`]. Returns the values of `out` that count.
    pub(super) fn run(
        &mut self,
        sound: [&[f32]; N],
        whole: Option<[&[f32]; N]>,
        out: &mut [f32],
    ) -> Range<usize> {
        self.limiter.run(sound, whole, out);
        let len = sound[0].len();
        let dropped = self.to_drop.min(len);
        self.to_drop -= dropped;
        N * dropped..N * len
    }
}
