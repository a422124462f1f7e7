//! The level of a rendering as it begins, goes on and ends.

use std::ops::Range;

/// Ranges are in samples from the start of the cue.
#[derive(Debug)]
pub(super) struct Fades {
    pub(super) rise: Range<u64>,
    /// Its last sample is silent, and so are all after it.
    pub(super) fall: Range<u64>,
    pub(super) gain: f32,
    pub(super) channels: usize,
}

impl Fades {
    /// `block` holds `samples`.
    pub(super) fn apply(&self, block: &mut [f32], samples: &Range<u64>) {
        if samples.start < self.rise.end && !self.rise.is_empty() {
            let risen = samples.start as f64 - self.rise.start as f64;
            self.slope(block, risen, 1.0, &self.rise);
        }
        if samples.end > self.fall.start {
            let left = self.fall.end as f64 - (samples.start + 1) as f64;
            self.slope(block, left, -1.0, &self.fall);
        }
        if self.gain != 1.0 {
            for value in block {
                *value *= self.gain;
            }
        }
    }

    /// The block starts `distance` samples from the silent end of `fade`, and each sample adds `step`.
    fn slope(&self, block: &mut [f32], distance: f64, step: f32, fade: &Range<u64>) {
        let len = (fade.end - fade.start).max(1) as f32;
        // A shift and 32 bits, where a division and `enumerate` would keep the loop out of vectors.
        let shift = self.channels.ilog2();
        for (value, index) in block.iter_mut().zip(0..i32::MAX) {
            let level = ((distance as f32 + step * (index >> shift) as f32) / len).clamp(0.0, 1.0);
            // The square makes a fade sound even, where a straight line seems to drop at its end.
            *value *= level * level;
        }
    }
}
