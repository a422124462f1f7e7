//! A frame of stereo sound, and where each voice stands in it.

use crate::engine::VoiceId;
use crate::mixer::float::Pan;

/// How far from the middle each pair of channels stands at full width. Low channels tend to carry
/// the tune and the bass, so the first pair is not the widest.
const PAIRS: [f32; 4] = [0.6, 1.0, 0.35, 0.8];

/// Keeps a voice's power wherever it stands, and is unity in the middle.
///
/// The first channel, a last one without a partner, and effects are in the middle. The others pair
/// off, and the pairs take turns to start on the left, so that neither side is the busier.
pub(super) fn pan(voice: VoiceId, channels: usize, width: f32) -> Pan {
    let VoiceId::Channel(channel @ 1..) = voice else { return [1.0; 2] };
    let (pair, second) = (usize::from(channel - 1) / 2, channel % 2 == 0);
    if 2 * pair + 2 >= channels {
        return [1.0; 2];
    }
    let side = if second == (pair % 2 == 0) { 1.0 } else { -1.0 };
    let place = side * width * PAIRS[pair % PAIRS.len()];
    [(1.0 - place).sqrt(), (1.0 + place).sqrt()]
}

/// The left and the right side of a frame.
#[derive(Debug, Clone)]
pub(super) struct Stereo {
    sides: [Vec<f32>; 2],
    len: usize,
}

impl Stereo {
    pub(super) fn new(longest: usize) -> Self {
        Self { sides: [vec![0.0; longest], vec![0.0; longest]], len: 0 }
    }

    /// Starts a frame of `len` silent samples.
    pub(super) fn clear(&mut self, len: usize) {
        self.len = len;
        for side in self.sides_mut() {
            side.fill(0.0);
        }
    }

    pub(super) fn len(&self) -> usize {
        self.len
    }

    pub(super) fn sides(&self) -> [&[f32]; 2] {
        self.sides.each_ref().map(|side| &side[..self.len])
    }

    pub(super) fn sides_mut(&mut self) -> [&mut [f32]; 2] {
        self.sides.each_mut().map(|side| &mut side[..self.len])
    }

    pub(super) fn add(&mut self, other: &Self) {
        for (side, more) in self.sides_mut().into_iter().zip(other.sides()) {
            side.iter_mut().zip(more).for_each(|(sum, value)| *sum += value);
        }
    }
}

/// Zero for what is far below hearing, so that nothing decays into slow subnormal numbers.
#[inline]
pub(super) fn flush(value: f32) -> f32 {
    if value.abs() < 1e-12 { 0.0 } else { value }
}
