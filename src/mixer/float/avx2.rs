//! The AVX2 and FMA kernel.

#![allow(unsafe_code, reason = "vector instructions")]

use std::arch::x86_64::*;

use super::{BLOCK, Branch, Kernel, ONE, PHASE, POINTS, Pan, Phases, TAPS, portable};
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

/// Taps that lie a register apart meet the same inputs, so they go together and share each load.
#[target_feature(enable = "avx2,fma")]
fn convolve(taps: &Branch, input: &[f32], out: &mut [f32]) {
    const SUMS: usize = BLOCK / LANES;
    const GROUP: usize = TAPS / LANES;
    for (index, block) in out.as_chunks_mut::<BLOCK>().0.iter_mut().enumerate() {
        let input = &input[index * BLOCK..][..BLOCK + TAPS - 1];
        let mut sums: [_; SUMS] = std::array::from_fn(|sum| load(&block[sum * LANES..]));
        for lane in 0..LANES {
            for member in 0..GROUP {
                let tap = _mm256_set1_ps(taps[lane + member * LANES]);
                for (index, sum) in sums.iter_mut().enumerate() {
                    let samples = load(&input[lane + (member + index) * LANES..]);
                    *sum = _mm256_fmadd_ps(tap, samples, *sum);
                }
            }
        }
        for (sum, out) in sums.into_iter().zip(block.chunks_exact_mut(LANES)) {
            store(sum, out);
        }
    }
}

/// One register holds all the points of one output, so nothing is gathered.
#[target_feature(enable = "avx2,fma")]
fn interpolate(table: &Phases, input: &[f32], mut position: u64, step: u64, out: &mut [f32]) {
    let last = u128::from(position) + u128::from(step) * out.len().saturating_sub(1) as u128;
    assert!(
        last <= u64::MAX.into() && last / u128::from(ONE) + POINTS as u128 <= input.len() as u128
    );

    let [start, stride] = [position, step].map(|value| _mm256_set1_epi32(value as i32));
    let offsets = _mm256_mullo_epi32(stride, _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7));
    let mut fractions = _mm256_add_epi32(start, offsets);
    for block in out.as_chunks_mut::<LANES>().0 {
        let within = _mm256_and_si256(fractions, _mm256_set1_epi32(PHASE as i32 - 1));
        let shares = _mm256_mul_ps(_mm256_cvtepi32_ps(within), _mm256_set1_ps(1.0 / PHASE as f32));
        fractions = _mm256_add_epi32(fractions, _mm256_slli_epi32::<3>(stride));
        let mut weigh = |share| {
            let phase = &table[(position as u32 / PHASE) as usize];
            // SAFETY: the assertion covers the last position, and none is higher.
            let points = unsafe { _mm256_loadu_ps(input.as_ptr().add((position / ONE) as usize)) };
            position = position.wrapping_add(step);
            _mm256_mul_ps(points, _mm256_fmadd_ps(share, load(&phase.slope), load(&phase.base)))
        };
        let mut four = |shares| {
            let first = fold(weigh(spread::<0x00>(shares)), weigh(spread::<0x55>(shares)));
            fold(first, fold(weigh(spread::<0xAA>(shares)), weigh(spread::<0xFF>(shares))))
        };
        let low = four(_mm256_permute2f128_ps::<0x00>(shares, shares));
        let high = four(_mm256_permute2f128_ps::<0x11>(shares, shares));
        let crossed = _mm256_permute2f128_ps::<0x21>(low, high);
        store(_mm256_add_ps(_mm256_blend_ps::<0xF0>(low, high), crossed), block);
    }
}

/// Fills each half of a register from the lane of it that `PICK` names four times.
#[inline]
#[target_feature(enable = "avx2,fma")]
fn spread<const PICK: i32>(value: __m256) -> __m256 {
    _mm256_permute_ps::<PICK>(value)
}

/// In each half: the sums of `a`'s neighbouring lanes, then those of `b`'s.
#[inline]
#[target_feature(enable = "avx2,fma")]
fn fold(a: __m256, b: __m256) -> __m256 {
    _mm256_add_ps(_mm256_shuffle_ps::<0x88>(a, b), _mm256_shuffle_ps::<0xDD>(a, b))
}
