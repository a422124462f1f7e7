//! Holes in the samples of trimmed GSF sets.
//!
//! Trimming zeroes each byte that the driver never read, and in GAX 3 a zero is full negative swing.
//! The driver skips those bytes again, but a filter reads them all.

use super::{Bank, Sample};

/// Trimming leaves shorter gaps alone.
const SHORTEST_HOLE: usize = 4;
/// A longer run of zeros is neither the gap between two reads nor the floor of a wave.
const LONGEST_GAP: usize = 256;
/// The bytes over which sound dies away into a longer hole.
const DECAY: usize = 32;
/// How far from silence a byte must be to belong to a pulse or a clipped wave.
const NEAR_RAIL: u8 = 96;
const SILENCE: u8 = 0x80;

/// The bytes that [`mend`] must see on each side of those that are used.
pub(crate) const CONTEXT: usize = LONGEST_GAP + 1;

impl Bank {
    /// A trimmed set has no instrument 0. GAX 2 samples are signed, so their holes are silence already.
    pub(crate) fn has_holes(&self) -> bool {
        self.image.word(self.instrument_table) == Some(0) && self.silence() == SILENCE
    }

    /// As [`Self::pcm`], with any holes mended.
    pub(crate) fn mended_pcm(&self, sample: Sample) -> Vec<i8> {
        let mut pcm = self.pcm(sample);
        if self.has_holes() {
            let bytes: &mut [u8] = bytemuck::cast_slice_mut(&mut pcm);
            bytes.iter_mut().for_each(|byte| *byte ^= SILENCE);
            mend(bytes, 1);
            bytes.iter_mut().for_each(|byte| *byte ^= SILENCE);
        }
        pcm
    }
}

/// Fills the holes in unsigned `bytes`, of which the driver reads one in every `stride`.
pub(crate) fn mend(bytes: &mut [u8], stride: usize) {
    let mut end = 0;
    while let Some(found) = memchr::memchr(0, &bytes[end..]) {
        let start = end + found;
        end = start + bytes[start..].iter().take_while(|&&byte| byte == 0).count();
        let before = start.checked_sub(1).map_or(SILENCE, |index| bytes[index]);
        let after = bytes.get(end).copied().unwrap_or(SILENCE);
        let run = &mut bytes[start..end];
        let is_loud = |byte: u8| byte.abs_diff(SILENCE) >= NEAR_RAIL;
        if run.len() > LONGEST_GAP {
            run.fill(SILENCE);
            bridge(before, &mut run[..DECAY], SILENCE);
            bridge(SILENCE, &mut run[end - start - DECAY..], after);
        } else if run.len() >= SHORTEST_HOLE {
            let is_waveform = run.len() > stride && is_loud(before) && is_loud(after);
            if !is_waveform {
                bridge(before, run, after);
            }
        }
    }
}

fn bridge(before: u8, gap: &mut [u8], after: u8) {
    let slope = (f32::from(after) - f32::from(before)) / (gap.len() + 1) as f32;
    for (index, byte) in gap.iter_mut().enumerate() {
        *byte = (f32::from(before) + slope * (index + 1) as f32 + 0.5) as u8;
    }
}
