//! Reading a waveform between its samples, as a lower rate would have it.

use std::f32::consts::PI;

use super::Waveform;

pub(super) const TAPS: usize = 16;
const PHASE_BITS: u32 = 5;
const PHASES: usize = 1 << PHASE_BITS;
/// The bits after the point in a position.
const POSITION_BITS: u32 = 32;
/// Samples and taps are whole numbers at these scales, which makes their products vector code.
const SAMPLE_SCALE: i16 = 64;
const TAP_SCALE: f32 = 8192.0;

pub(super) struct Resampler {
    samples: Vec<i16>,
    /// A windowed sinc for each phase.
    kernel: [[i16; TAPS]; PHASES],
}

impl Resampler {
    /// For the first `len` samples of `waveform`. It passes what a rate `ratio` times lower can hold.
    pub(super) fn new(waveform: Waveform<'_>, len: usize, ratio: f32) -> Self {
        let mean = (waveform.mean * f32::from(SAMPLE_SCALE)) as i16;
        let scaled = |&value: &i8| i16::from(value) * SAMPLE_SCALE - mean;
        let tap = |distance: f32| {
            let angle = PI * distance / ratio;
            let edge = distance / (TAPS / 2) as f32;
            let sinc = if angle == 0.0 { 1.0 } else { angle.sin() / angle };
            (TAP_SCALE * sinc * (1.0 - edge * edge).powi(2) / ratio) as i16
        };
        // The kernel is even, so half of it serves for both sides.
        let half: [i16; TAPS / 2 * PHASES + 1] =
            std::array::from_fn(|step| tap(step as f32 / PHASES as f32));
        let phase = |phase: usize| {
            let centre = (TAPS / 2 - 1) * PHASES + phase;
            std::array::from_fn(|index| half[centre.abs_diff(index * PHASES)])
        };
        Self {
            samples: waveform.pcm[..len].iter().map(scaled).collect(),
            kernel: std::array::from_fn(phase),
        }
    }

    pub(super) fn len(&self) -> usize {
        self.samples.len()
    }

    /// Fills `values` from `start` on, in steps of `step`. The very ends of the waveform read as 0.
    pub(super) fn read(&self, start: f64, step: f64, values: &mut [f32]) {
        let fixed = |position: f64| (position * (1_u64 << POSITION_BITS) as f64) as i64;
        let first_tap = start - (TAPS / 2 - 1) as f64;
        let mut position = fixed(first_tap + 0.5 / PHASES as f64);
        let step = fixed(step);
        for value in values {
            let index = (position >> POSITION_BITS) as usize;
            let phase = (position >> (POSITION_BITS - PHASE_BITS)) as usize % PHASES;
            let window = self.samples.get(index..).and_then(<[i16]>::first_chunk);
            let sum = window.map_or(0, |window| product(window, &self.kernel[phase]));
            *value = sum as f32 / (TAP_SCALE * f32::from(SAMPLE_SCALE));
            position = position.wrapping_add(step);
        }
    }
}

#[inline]
fn product(samples: &[i16; TAPS], taps: &[i16; TAPS]) -> i32 {
    let mut sum = 0_i32;
    for index in 0..TAPS {
        sum = sum.wrapping_add(i32::from(samples[index]) * i32::from(taps[index]));
    }
    sum
}
