//! The kernel for processors without one of their own: safe code with the checks out of the loops.

use super::scalar::Scalar;
use super::{BLOCK, Kernel};
use crate::engine::POSITION_BITS;

/// The reads that share one bounds check.
const GROUP: usize = 8;
/// A window that any `u8` can index.
const WINDOW: usize = 256;
const FRACTION: u32 = (1 << POSITION_BITS) - 1;
/// The bytes that are multiplied in one go: a frame at the usual rates.
const RUN: usize = 12 * BLOCK;
/// The highest gain whose product with a byte fits 16 bits.
const MAX_NARROW_GAIN: u32 = 257;

#[derive(Debug)]
pub(super) struct Portable;

impl Kernel for Portable {
    fn fetch(&self, source: &[u8], mut position: u32, step: u32, count: usize, out: &mut [u8]) {
        let reach = ((position + count as u32 * step) >> POSITION_BITS) as usize + WINDOW;
        if reach > source.len()
            || (FRACTION + GROUP as u32 * step) >> POSITION_BITS >= WINDOW as u32
        {
            return Scalar.fetch(source, position, step, count, out);
        }
        for group in &mut out.as_chunks_mut::<GROUP>().0[..count.div_ceil(GROUP)] {
            let window = &source[(position >> POSITION_BITS) as usize..][..WINDOW];
            let mut offset = position & FRACTION;
            for byte in group {
                *byte = window[usize::from((offset >> POSITION_BITS) as u8)];
                offset += step;
            }
            position += GROUP as u32 * step;
        }
    }

    fn add_unsigned(&self, bytes: &[u8], gain: u32, boost: u32, mix: &mut [u16]) {
        let narrow = gain <= MAX_NARROW_GAIN && cfg!(target_endian = "little");
        let words = match bytemuck::try_cast_slice_mut::<u16, u32>(mix) {
            Ok(words) if narrow => words,
            _ => return Scalar.add_unsigned(bytes, gain, boost, mix),
        };
        // Every processor multiplies 16-bit lanes; not all multiply 32-bit ones. In one loop the
        // compiler would widen the multiplication.
        let mut pairs = [0_u32; RUN / 2];
        for (bytes, words) in bytes.chunks(RUN).zip(words.chunks_mut(RUN / 2)) {
            let products: &mut [u16] = bytemuck::cast_slice_mut(&mut pairs);
            for (product, &byte) in products.iter_mut().zip(bytes) {
                *product = u16::from(byte) * gain as u16;
            }
            for (word, pair) in words.iter_mut().zip(&pairs) {
                *word = word.wrapping_add((pair & 0xFFF8_FFFF) >> (3 - boost));
            }
        }
    }

    fn add_signed(&self, bytes: &[u8], level: u32, mix: &mut [u16]) {
        // The level's two bytes are multiplied apart, so that nothing needs more than 16 bits.
        let (whole, fraction) = ((level >> 8) as i16, (level & 0xFF) as i16);
        for (&byte, sum) in bytes.iter().zip(mix) {
            let value = i16::from(byte as i8);
            *sum = sum.wrapping_add((value * whole).wrapping_add((value * fraction) >> 8) as u16);
        }
    }
}
