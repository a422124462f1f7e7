//! Loops shaped so that a compiler can vectorise them for any processor.
//!
//! The free functions are always inlined, so that another kernel can have them compiled for its own
//! instructions.

use super::{BLOCK, Branch, Follower, GROUP, Kernel, ONE, PHASE, POINTS, Pan, Phases, RUN, TAPS};

/// The samples in the narrowest vector unit's register.
const LANES: usize = 4;

#[derive(Debug)]
pub(super) struct Portable;

impl Kernel for Portable {
    fn decode(&self, bytes: &[u8], silence: u8, out: &mut [f32]) {
        decode(bytes, silence, out);
    }

    fn convolve(&self, taps: &Branch, input: &[f32], out: &mut [f32]) {
        for (index, block) in out.as_chunks_mut::<BLOCK>().0.iter_mut().enumerate() {
            let mut sums = *block;
            let windows = input[index * BLOCK..][..BLOCK + TAPS - 1].array_windows::<BLOCK>();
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
        // Adding across a register is slow, so that is left until it can be done for many.
        let mut partial_sums = [[0.0; LANES]; RUN];
        let mut shares = [0.0; RUN];
        for samples in out.chunks_mut(RUN) {
            self::shares(position, step, &mut shares[..samples.len()]);
            for (sums, share) in partial_sums[..samples.len()].iter_mut().zip(&shares) {
                let first = (position / ONE) as usize;
                let points = &input[first..first + POINTS];
                let phase = &table[(position as u32 / PHASE) as usize];
                let term = |at: usize| points[at] * (phase.base[at] + share * phase.slope[at]);
                *sums = std::array::from_fn(|lane| term(lane) + term(lane + LANES));
                position += step;
            }
            for (sample, sums) in samples.iter_mut().zip(&partial_sums) {
                *sample = (sums[0] + sums[2]) + (sums[1] + sums[3]);
            }
        }
    }

    fn remove_offset(
        &self,
        follower: &Follower,
        mut offset: f32,
        samples: &mut [[f32; GROUP]],
    ) -> f32 {
        // In halves, which each fill a register.
        for half in samples.as_flattened_mut().as_chunks_mut::<LANES>().0 {
            let part = |sample: usize, after: usize| half[sample] * follower.shares[sample][after];
            let offsets: [f32; LANES] = std::array::from_fn(|after| {
                let heard = (part(0, after) + part(1, after)) + (part(2, after) + part(3, after));
                heard + offset * follower.decay[after]
            });
            *half = std::array::from_fn(|index| half[index] - offsets[index]);
            offset = offsets[LANES - 1];
        }
        offset
    }

    fn add(&self, voice: &[f32], gains: Pan, sides: [&mut [f32]; 2]) {
        add(voice, gains, sides);
    }
}

/// How far each position is from its phase to the next.
#[inline(always)]
pub(super) fn shares(position: u64, step: u64, out: &mut [f32]) {
    let mut fraction = position as u32;
    for share in out {
        *share = (fraction % PHASE) as i32 as f32 / PHASE as f32;
        fraction = fraction.wrapping_add(step as u32);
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
