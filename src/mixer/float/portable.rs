//! Loops shaped so that a compiler can vectorise them for any processor.
//!
//! The free functions are always inlined, so that another kernel can have them compiled for its own
//! instructions.

use super::{Branch, Kernel, ONE, PHASE, POINTS, Pan, Phases, TAPS};

/// The sums that fit in the registers of any vector unit.
const SUMS: usize = 32;

#[derive(Debug)]
pub(super) struct Portable;

impl Kernel for Portable {
    fn decode(&self, bytes: &[u8], silence: u8, out: &mut [f32]) {
        decode(bytes, silence, out);
    }

    fn convolve(&self, taps: &Branch, input: &[f32], out: &mut [f32]) {
        for (index, block) in out.as_chunks_mut::<SUMS>().0.iter_mut().enumerate() {
            let mut sums = *block;
            let windows = input[index * SUMS..][..SUMS + TAPS - 1].array_windows::<SUMS>();
            for (tap, window) in taps.iter().zip(windows) {
                sums = std::array::from_fn(|lane| sums[lane] + tap * window[lane]);
            }
            *block = sums;
        }
    }

    fn interleave(&self, even: &[f32], odd: &[f32], out: &mut [f32]) {
        interleave(even, odd, out);
    }

    fn interpolate(
        &self,
        table: &Phases,
        input: &[f32],
        mut position: u64,
        step: u64,
        out: &mut [f32],
    ) {
        for sample in out {
            let points = &input[(position / ONE) as usize..][..POINTS];
            let phase = &table[(position as u32 / PHASE) as usize];
            let share = (position as u32 % PHASE) as f32 / PHASE as f32;
            let term = |at: usize| points[at] * (phase.base[at] + share * phase.slope[at]);
            let sums: [f32; 4] = std::array::from_fn(|at| term(at) + term(at + 4));
            *sample = (sums[0] + sums[2]) + (sums[1] + sums[3]);
            position += step;
        }
    }

    fn add(&self, voice: &[f32], gains: Pan, sides: [&mut [f32]; 2]) {
        add(voice, gains, sides);
    }
}

#[inline(always)]
pub(super) fn decode(bytes: &[u8], silence: u8, out: &mut [f32]) {
    for (sample, byte) in out[..bytes.len()].iter_mut().zip(bytes) {
        *sample = f32::from((byte ^ silence) as i8) / 128.0;
    }
}

#[inline(always)]
pub(super) fn interleave(even: &[f32], odd: &[f32], out: &mut [f32]) {
    let pairs = &mut out.as_chunks_mut().0[..even.len().min(odd.len())];
    for (pair, (&even, &odd)) in pairs.iter_mut().zip(even.iter().zip(odd)) {
        *pair = [even, odd];
    }
}

#[inline(always)]
pub(super) fn add(voice: &[f32], gains: Pan, [left, right]: [&mut [f32]; 2]) {
    let (left, right) = (&mut left[..voice.len()], &mut right[..voice.len()]);
    for (sample, (left, right)) in voice.iter().zip(left.iter_mut().zip(right)) {
        *left += sample * gains[0];
        *right += sample * gains[1];
    }
}
