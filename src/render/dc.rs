//! Taking the constant part out of a sound, as the console's output capacitor does.

use std::f64::consts::PI;

/// Low enough to take only 0.17 dB from a tone of 20 Hz.
const CUTOFF_HZ: f64 = 4.0;
/// The frames in which an offset falls by 60 dB.
pub(super) const SETTLING_FRAMES: u64 = 17;
/// An offset this small is gone, and must not decay into slow subnormal numbers.
const NEGLIGIBLE: f32 = 1e-12;
/// The samples that are worked out side by side.
const GROUP: usize = 8;

/// A first-order high-pass: it follows the sound's offset slowly, and takes that off.
///
/// Each sample's offset depends on the one before, which would leave the processor waiting. So
/// the offsets of a whole group are written in terms of its first offset and its samples.
#[derive(Debug, Clone)]
pub(super) struct DcBlocker {
    offset: f32,
    /// What is left of the first offset after each sample of a group.
    decay: [f32; GROUP],
    /// For each sample of a group, its share in the offset after each.
    shares: [[f32; GROUP]; GROUP],
}

impl DcBlocker {
    pub(super) fn new(rate_hz: f64) -> Self {
        let kept = (-2.0 * PI * CUTOFF_HZ / rate_hz).exp();
        let share = |sample: usize, after: usize| match after.checked_sub(sample) {
            Some(age) => ((1.0 - kept) * kept.powi(age as i32)) as f32,
            None => 0.0,
        };
        Self {
            offset: 0.0,
            decay: std::array::from_fn(|after| kept.powi(after as i32 + 1) as f32),
            shares: std::array::from_fn(|sample| std::array::from_fn(|after| share(sample, after))),
        }
    }

    pub(super) fn run(&mut self, samples: &mut [f32]) {
        let mut offset = self.offset;
        let (groups, rest) = samples.as_chunks_mut::<GROUP>();
        for group in groups {
            let mut offsets = [0.0; GROUP];
            for (sample, shares) in group.iter().zip(&self.shares) {
                offsets = std::array::from_fn(|after| offsets[after] + sample * shares[after]);
            }
            offsets = std::array::from_fn(|after| offsets[after] + offset * self.decay[after]);
            *group = std::array::from_fn(|index| group[index] - offsets[index]);
            offset = offsets[GROUP - 1];
        }
        for sample in rest {
            offset = offset * self.decay[0] + *sample * self.shares[0][0];
            *sample -= offset;
        }
        self.offset = if offset.abs() < NEGLIGIBLE { 0.0 } else { offset };
    }
}
