//! Taking the constant part out of a sound, as the console's output capacitor does.

use std::f64::consts::PI;

use super::float::{self, Follower, Kernel};
use super::kernel::Instructions;

/// Low enough to take only 0.17 dB from a tone of 20 Hz.
const CUTOFF_HZ: f64 = 4.0;
/// An offset this small is gone, and must not decay into slow subnormal numbers.
const NEGLIGIBLE: f32 = 1e-12;

/// A first-order high-pass: it follows the sound's offset slowly, and takes that off.
#[derive(Debug, Clone)]
pub(crate) struct DcBlocker {
    kernel: &'static dyn Kernel,
    follower: Follower,
    offset: f32,
}

impl DcBlocker {
    /// The video frames in which an offset falls by 60 dB.
    pub(crate) const SETTLING_FRAMES: u64 = 17;

    pub(crate) fn new(rate_hz: f64) -> Self {
        let kept = (-2.0 * PI * CUTOFF_HZ / rate_hz).exp();
        let share = |sample: usize, after: usize| match after.checked_sub(sample) {
            Some(age) => ((1.0 - kept) * kept.powi(age as i32)) as f32,
            None => 0.0,
        };
        let follower = Follower {
            decay: std::array::from_fn(|after| kept.powi(after as i32 + 1) as f32),
            shares: std::array::from_fn(|sample| std::array::from_fn(|after| share(sample, after))),
        };
        Self { kernel: float::kernel(Instructions::chosen()), follower, offset: 0.0 }
    }

    pub(crate) fn restart(&mut self) {
        self.offset = 0.0;
    }

    pub(crate) fn run(&mut self, samples: &mut [f32]) {
        let (groups, rest) = samples.as_chunks_mut();
        let mut offset = self.kernel.remove_offset(&self.follower, self.offset, groups);
        for sample in rest {
            offset = offset * self.follower.decay[0] + *sample * self.follower.shares[0][0];
            *sample -= offset;
        }
        self.offset = if offset.abs() < NEGLIGIBLE { 0.0 } else { offset };
    }
}
