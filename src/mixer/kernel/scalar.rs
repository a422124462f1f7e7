//! The reference kernel: the specifications' formulas, one sample at a time.

use super::Kernel;
use crate::engine::POSITION_BITS;

#[derive(Debug)]
pub(super) struct Scalar;

impl Kernel for Scalar {
    fn fetch(&self, source: &[u8], position: u32, step: u32, count: usize, out: &mut [u8]) {
        for (index, byte) in (0..).zip(&mut out[..count]) {
            *byte = source[((position + index * step) >> POSITION_BITS) as usize];
        }
    }

    fn add_unsigned(&self, bytes: &[u8], gain: u32, boost: u32, mix: &mut [u16]) {
        let word = |low: u16, high: u16| u32::from(low) | u32::from(high) << 16;
        for (&[even, odd], pair) in bytes.as_chunks().0.iter().zip(mix.as_chunks_mut::<2>().0) {
            // One multiplication serves both samples, so each can spill or carry into the other.
            let product = word(even.into(), odd.into()).wrapping_mul(gain) & 0xFFF8_FFFF;
            let sum = word(pair[0], pair[1]).wrapping_add(product >> (3 - boost));
            *pair = [sum as u16, (sum >> 16) as u16];
        }
    }

    fn add_signed(&self, bytes: &[u8], level: u32, mix: &mut [u16]) {
        for (&byte, sum) in bytes.iter().zip(mix) {
            *sum = sum.wrapping_add(((i32::from(byte as i8) * level as i32) >> 8) as u16);
        }
    }
}
