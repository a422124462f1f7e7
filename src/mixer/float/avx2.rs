//! The AVX2 and FMA kernel.

#![allow(unsafe_code, reason = "vector instructions")]

use std::arch::x86_64::*;

use super::{
    BLOCK, Branch, Follower, GROUP, Kernel, ONE, PHASE, POINTS, Pan, Phases, RUN, TAPS, portable,
};
use crate::mixer::kernel::avx2::Avx2;

/// The samples in a register.
const LANES: usize = 8;

impl Kernel for Avx2 {
    fn decode(&self, bytes: &[u8], silence: u8, out: &mut [f32]) {
        // SAFETY: `self` proves the instructions.
        unsafe { decode(bytes, silence, out) }
    }

    fn convolve(&self, taps: &Branch, input: &[f32], out: &mut [f32]) {
        // SAFETY: `self` proves the instructions.
        unsafe { convolve(taps, input, out) }
    }

    fn interleave(&self, even: &[f32], odd: &[f32], out: &mut [f32]) {
        // SAFETY: `self` proves the instructions.
        unsafe { interleave(even, odd, out) }
    }

    fn interpolate(
        &self,
        table: &Phases,
        input: &[f32],
        position: u64,
        step: u64,
        out: &mut [f32],
    ) {
        // SAFETY: `self` proves the instructions.
        unsafe { interpolate(table, input, position, step, out) }
    }

    fn add(&self, voice: &[f32], gains: Pan, sides: [&mut [f32]; 2]) {
        // SAFETY: `self` proves the instructions.
        unsafe { add(voice, gains, sides) }
    }

    fn remove_offset(&self, follower: &Follower, offset: f32, samples: &mut [[f32; GROUP]]) -> f32 {
        // SAFETY: `self` proves the instructions.
        unsafe { remove_offset(follower, offset, samples) }
    }
}

#[target_feature(enable = "avx2,fma")]
fn decode(bytes: &[u8], silence: u8, out: &mut [f32]) {
    portable::decode(bytes, silence, out);
}

#[target_feature(enable = "avx2,fma")]
fn interleave(even: &[f32], odd: &[f32], out: &mut [f32]) {
    portable::interleave(even, odd, out);
}

#[target_feature(enable = "avx2,fma")]
fn add(voice: &[f32], gains: Pan, sides: [&mut [f32]; 2]) {
    portable::add(voice, gains, sides);
}

#[inline]
#[target_feature(enable = "avx2,fma")]
fn load(samples: &[f32]) -> __m256 {
    // SAFETY: the slice is a register long.
    unsafe { _mm256_loadu_ps(samples[..LANES].as_ptr()) }
}

#[inline]
#[target_feature(enable = "avx2,fma")]
fn store(value: __m256, out: &mut [f32]) {
    // SAFETY: the slice is a register long.
    unsafe { _mm256_storeu_ps(out[..LANES].as_mut_ptr(), value) }
}

#[target_feature(enable = "avx2,fma")]
fn remove_offset(follower: &Follower, offset: f32, samples: &mut [[f32; GROUP]]) -> f32 {
    let (decay, group_decay) = (load(&follower.decay), _mm256_set1_ps(follower.decay[GROUP - 1]));
    let mut offset = _mm256_set1_ps(offset);
    for group in samples {
        let mut heard = _mm256_setzero_ps();
        for (&sample, shares) in group.iter().zip(&follower.shares) {
            heard = _mm256_fmadd_ps(_mm256_set1_ps(sample), load(shares), heard);
        }
        store(_mm256_sub_ps(load(group), _mm256_fmadd_ps(offset, decay, heard)), group);
        let last_heard = _mm256_permutevar8x32_ps(heard, _mm256_set1_epi32(GROUP as i32 - 1));
        offset = _mm256_fmadd_ps(offset, group_decay, last_heard);
    }
    _mm256_cvtss_f32(offset)
}

/// Two blocks at a time give the processor enough sums to keep it busy.
#[target_feature(enable = "avx2,fma")]
fn convolve(taps: &Branch, input: &[f32], out: &mut [f32]) {
    let (pairs, last) = out.as_chunks_mut::<{ 2 * BLOCK }>();
    for (index, pair) in pairs.iter_mut().enumerate() {
        convolve_registers::<{ 2 * BLOCK / LANES }>(taps, &input[index * 2 * BLOCK..], pair);
    }
    if !last.is_empty() {
        convolve_registers::<{ BLOCK / LANES }>(taps, &input[pairs.len() * 2 * BLOCK..], last);
    }
}

/// Taps that lie a register apart meet the same inputs, so they go together and share each load.
#[inline]
#[target_feature(enable = "avx2,fma")]
fn convolve_registers<const SUMS: usize>(taps: &Branch, input: &[f32], out: &mut [f32]) {
    let (input, out) = (&input[..SUMS * LANES + TAPS - 1], &mut out[..SUMS * LANES]);
    let mut sums: [_; SUMS] = std::array::from_fn(|sum| load(&out[sum * LANES..]));
    for lane in 0..LANES {
        for member in 0..TAPS / LANES {
            let tap = _mm256_set1_ps(taps[lane + member * LANES]);
            for (index, sum) in sums.iter_mut().enumerate() {
                let samples = load(&input[lane + (member + index) * LANES..]);
                *sum = _mm256_fmadd_ps(tap, samples, *sum);
            }
        }
    }
    for (sum, out) in sums.into_iter().zip(out.chunks_exact_mut(LANES)) {
        store(sum, out);
    }
}

/// One register holds all the points of one output, so nothing is gathered.
#[target_feature(enable = "avx2,fma")]
fn interpolate(table: &Phases, input: &[f32], mut position: u64, step: u64, out: &mut [f32]) {
    let last = u128::from(position) + u128::from(step) * out.len().saturating_sub(1) as u128;
    assert!(
        last <= u64::MAX.into() && last / u128::from(ONE) + POINTS as u128 <= input.len() as u128
    );

    // Each share is worked out ahead, since a load fills a register with it at no cost.
    let mut shares = [0.0; RUN];
    for run in out.chunks_mut(RUN) {
        portable::shares(position, step, &mut shares[..run.len()]);
        for (block, shares) in
            run.as_chunks_mut::<LANES>().0.iter_mut().zip(shares.as_chunks::<LANES>().0)
        {
            let mut weigh = |index: usize| {
                let phase = &table[(position as u32 / PHASE) as usize];
                // SAFETY: the assertion covers the last position, and none is higher.
                let points =
                    unsafe { _mm256_loadu_ps(input.as_ptr().add((position / ONE) as usize)) };
                position = position.wrapping_add(step);
                let share = _mm256_set1_ps(shares[index]);
                _mm256_mul_ps(points, _mm256_fmadd_ps(share, load(&phase.slope), load(&phase.base)))
            };
            let low = sum_halves([weigh(0), weigh(1), weigh(2), weigh(3)]);
            let high = sum_halves([weigh(4), weigh(5), weigh(6), weigh(7)]);
            let crossed = _mm256_permute2f128_ps::<0x21>(low, high);
            store(_mm256_add_ps(_mm256_blend_ps::<0xF0>(low, high), crossed), block);
        }
    }
}

/// In each half: the sum of that half of each register. Adding neighbouring lanes would be plainer,
/// but the compiler makes `vhaddps` of that, which takes several times as long.
#[inline]
#[target_feature(enable = "avx2,fma")]
fn sum_halves([a, b, c, d]: [__m256; 4]) -> __m256 {
    let first = _mm256_add_ps(_mm256_unpacklo_ps(a, b), _mm256_unpackhi_ps(a, b));
    let second = _mm256_add_ps(_mm256_unpacklo_ps(c, d), _mm256_unpackhi_ps(c, d));
    let crossed = _mm256_shuffle_ps::<0x4E>(first, second);
    _mm256_add_ps(_mm256_blend_ps::<0xCC>(first, second), crossed)
}
