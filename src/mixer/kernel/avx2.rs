//! The AVX2 kernel.
//!
//! It fetches without a gather. Sixteen neighbouring reads lie close together, so each half of a
//! register loads the source bytes around them and picks from those with a byte shuffle.

#![allow(unsafe_code, reason = "vector instructions")]

use std::arch::x86_64::*;

use super::portable::Portable;
use super::{BLOCK, Kernel};
use crate::engine::POSITION_BITS;

/// The bytes in half a register: the reads that it makes, and the source bytes that it holds.
const LANE: usize = 16;
/// Beyond this many loads for each sixteen reads, single bytes are quicker.
const MAX_WINDOWS: usize = 8;

/// Proof that the processor has AVX2 and FMA: only [`Avx2::detect`] makes one.
#[derive(Debug)]
pub(in crate::mixer) struct Avx2(());

impl Avx2 {
    pub(in crate::mixer) fn detect() -> Option<&'static Self> {
        (is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma")).then_some(&Self(()))
    }
}

impl Kernel for Avx2 {
    fn fetch(&self, source: &[u8], position: u32, step: u32, count: usize, out: &mut [u8]) {
        // SAFETY: `self` proves AVX2.
        unsafe { fetch(source, position, step, count, out) }
    }

    fn add_unsigned(&self, bytes: &[u8], gain: u32, boost: u32, mix: &mut [u16]) {
        // SAFETY: `self` proves AVX2.
        unsafe { add_unsigned(bytes, gain, boost, mix) }
    }

    fn add_signed(&self, bytes: &[u8], level: u32, mix: &mut [u16]) {
        match i16::try_from(level) {
            // SAFETY: `self` proves AVX2.
            Ok(level) => unsafe { add_signed(bytes, level, mix) },
            Err(_) => Portable.add_signed(bytes, level, mix),
        }
    }
}

#[target_feature(enable = "avx2")]
fn fetch(source: &[u8], position: u32, step: u32, count: usize, out: &mut [u8]) {
    let (position, stride) = (position as usize, step as usize);
    let windows = ((((LANE - 1) * stride + (1 << POSITION_BITS) - 1) >> POSITION_BITS) / LANE) + 1;
    let blocks = &mut out.as_chunks_mut::<BLOCK>().0[..count.div_ceil(BLOCK)];
    let reach = ((position + blocks.len() * BLOCK * stride) >> POSITION_BITS) + windows * LANE;
    if windows > MAX_WINDOWS || reach > source.len() {
        return Portable.fetch(source, position as u32, step, count, out);
    }
    // SAFETY: no load ends beyond `reach`, which is inside `source`.
    unsafe {
        // Constant counts let the compiler unroll the common cases.
        match windows {
            1 => fetch_blocks(source.as_ptr(), position, stride, 1, blocks),
            2 => fetch_blocks(source.as_ptr(), position, stride, 2, blocks),
            _ => fetch_blocks(source.as_ptr(), position, stride, windows, blocks),
        }
    }
}

/// # Safety
/// Needs AVX2, and `windows` lanes of readable bytes at the position of every sixteenth read.
#[inline(always)]
unsafe fn fetch_blocks(
    source: *const u8,
    mut position: usize,
    step: usize,
    windows: usize,
    blocks: &mut [[u8; BLOCK]],
) {
    // Fractions sit in the top bits of 16-bit lanes, where they wrap by themselves.
    let fraction = |position: usize| (position << (16 - POSITION_BITS)) as i16;
    // SAFETY: the caller's promises cover the instructions and the loads; stores go to whole blocks.
    unsafe {
        // Read `k` of a lane lies `k * step` further on: some whole bytes, and one more if the
        // lane's own fraction carries.
        let scaled_step = _mm256_set1_epi16(fraction(step));
        let whole_step = _mm256_set1_epi16((step >> POSITION_BITS) as i16);
        let first_reads = _mm256_setr_epi16(0, 1, 2, 3, 4, 5, 6, 7, 0, 1, 2, 3, 4, 5, 6, 7);
        let last_reads = _mm256_add_epi16(first_reads, _mm256_set1_epi16(8));
        let whole_bytes = _mm256_packus_epi16(
            _mm256_add_epi16(
                _mm256_mullo_epi16(first_reads, whole_step),
                _mm256_mulhi_epu16(first_reads, scaled_step),
            ),
            _mm256_add_epi16(
                _mm256_mullo_epi16(last_reads, whole_step),
                _mm256_mulhi_epu16(last_reads, scaled_step),
            ),
        );
        // There is only a signed comparison, so both of its sides have their top bit flipped.
        let room = _mm256_set1_epi16(i16::MAX);
        let first_room = _mm256_xor_si256(_mm256_mullo_epi16(first_reads, scaled_step), room);
        let last_room = _mm256_xor_si256(_mm256_mullo_epi16(last_reads, scaled_step), room);
        let mut fractions = _mm256_setr_m128i(
            _mm_set1_epi16(fraction(position) ^ i16::MIN),
            _mm_set1_epi16(fraction(position + LANE * step) ^ i16::MIN),
        );
        let block_fraction = _mm256_set1_epi16(fraction(BLOCK * step));

        for block in blocks {
            let carries = _mm256_packs_epi16(
                _mm256_cmpgt_epi16(fractions, first_room),
                _mm256_cmpgt_epi16(fractions, last_room),
            );
            let mut offsets = _mm256_sub_epi8(whole_bytes, carries);
            let low = source.add(position >> POSITION_BITS);
            let high = source.add((position + LANE * step) >> POSITION_BITS);
            let mut bytes =
                _mm256_shuffle_epi8(_mm256_loadu2_m128i(high.cast(), low.cast()), offsets);
            for window in 1..windows {
                // Each later window takes over the reads that reach it.
                offsets = _mm256_sub_epi8(offsets, _mm256_set1_epi8(LANE as i8));
                let loaded = _mm256_loadu2_m128i(
                    high.add(window * LANE).cast(),
                    low.add(window * LANE).cast(),
                );
                bytes = _mm256_blendv_epi8(_mm256_shuffle_epi8(loaded, offsets), bytes, offsets);
            }
            _mm256_storeu_si256(block.as_mut_ptr().cast(), bytes);
            fractions = _mm256_add_epi16(fractions, block_fraction);
            position += BLOCK * step;
        }
    }
}

/// Replaces each sixteen sums by `add(sums, bytes)`.
#[inline]
#[target_feature(enable = "avx2")]
fn accumulate(bytes: &[u8], mix: &mut [u16], add: impl Fn(__m256i, __m128i) -> __m256i) {
    for (bytes, sums) in bytes.as_chunks::<LANE>().0.iter().zip(mix.as_chunks_mut::<LANE>().0) {
        *sums = bytemuck::cast(add(bytemuck::cast(*sums), bytemuck::cast(*bytes)));
    }
}

#[target_feature(enable = "avx2")]
fn add_unsigned(bytes: &[u8], gain: u32, boost: u32, mix: &mut [u16]) {
    let (gain, mask) = (_mm256_set1_epi32(gain as i32), _mm256_set1_epi32(0xFFF8_FFFF_u32 as i32));
    let shift = _mm256_set1_epi32(3 - boost as i32);
    accumulate(bytes, mix, |sums, bytes| {
        let products =
            _mm256_and_si256(_mm256_mullo_epi32(_mm256_cvtepu8_epi16(bytes), gain), mask);
        _mm256_add_epi32(sums, _mm256_srlv_epi32(products, shift))
    });
}

#[target_feature(enable = "avx2")]
fn add_signed(bytes: &[u8], level: i16, mix: &mut [u16]) {
    let level = _mm256_set1_epi16(level);
    accumulate(bytes, mix, |sums, bytes| {
        let values = _mm256_slli_epi16::<8>(_mm256_cvtepu8_epi16(bytes));
        _mm256_add_epi16(sums, _mm256_mulhi_epi16(values, level))
    });
}
