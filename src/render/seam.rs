//! Closing a loop without a click.
//!
//! Two passes never match to the sample, so the loop's last moments are blended into those that
//! lead up to its start. The jump back then goes on exactly as the music did the first time.

use std::ops::Range;

/// The length of the blend, in video frames.
pub(super) const FRAMES: u64 = 1;

#[derive(Debug)]
pub(super) struct Seam {
    looped: Range<u64>,
    len: u64,
    channels: usize,
    lead_in: Vec<f32>,
}

impl Seam {
    /// `len` is the blend's, in samples.
    pub(super) fn new(looped: Range<u64>, len: u64, channels: usize) -> Self {
        let len = len.min(looped.start).min(looped.end - looped.start);
        Self { looped, len, channels, lead_in: vec![0.0; len as usize * channels] }
    }

    pub(super) fn looped(&self) -> Range<u64> {
        self.looped.clone()
    }

    pub(super) fn apply(&mut self, block: &mut [f32], samples: Range<u64>) {
        let place_before = |point: u64, sample: u64| {
            (sample + self.len).checked_sub(point).filter(|&at| at < self.len)
        };
        for (sample, values) in samples.zip(block.chunks_exact_mut(self.channels)) {
            if let Some(at) = place_before(self.looped.start, sample) {
                self.lead_in[at as usize * self.channels..][..self.channels]
                    .copy_from_slice(values);
            } else if let Some(at) = place_before(self.looped.end, sample) {
                let share = (at + 1) as f32 / self.len as f32;
                for (value, lead) in
                    values.iter_mut().zip(&self.lead_in[at as usize * self.channels..])
                {
                    *value += (lead - *value) * share;
                }
            }
        }
    }
}
