//! The floating-point inner loops of the studio mixer and the resampler, in two forms that agree within rounding.

#[cfg(target_arch = "x86_64")]
mod avx2;
pub(super) mod design;
mod portable;

use crate::mixer::kernel::Instructions;

/// The outputs of a convolution that are made in one go.
pub(super) const BLOCK: usize = 32;
/// The taps of a convolution. Longer filters take several.
pub(super) const TAPS: usize = 32;
/// The samples that the interpolator weighs, and also the outputs that it makes in one go.
pub(super) const POINTS: usize = 8;
/// The outputs for which the interpolator prepares in one go.
const RUN: usize = 256;
const PHASE_BITS: u32 = 7;
/// The fractions for which the interpolator has weights. It draws lines between them.
pub(super) const PHASES: usize = 1 << PHASE_BITS;
/// One sample, as a position.
pub(super) const ONE: u64 = 1 << 32;
/// One phase, as a position.
const PHASE: u32 = (ONE >> PHASE_BITS) as u32;

/// The gains into the left and the right side.
pub(super) type Pan = [f32; 2];
pub(super) type Branch = [f32; TAPS];
pub(super) type Phases = [Phase; PHASES];

/// The interpolator's weights for one fraction, and their change up to the next.
#[derive(Debug)]
#[repr(C, align(64))]
pub(super) struct Phase {
    pub(super) base: [f32; POINTS],
    pub(super) slope: [f32; POINTS],
}

/// The samples whose offsets are worked out side by side.
pub(super) const GROUP: usize = 8;

/// How an offset follows a sound. Each sample's depends on the one before, which would leave the
/// processor waiting. So those of a whole group are given in terms of what is known at its start.
#[derive(Debug, Clone)]
pub(super) struct Follower {
    /// What is left of the first offset after each sample.
    pub(super) decay: [f32; GROUP],
    /// For each sample, its share in the offset after each.
    pub(super) shares: [[f32; GROUP]; GROUP],
}

/// The loops that take nearly all of their time. Each panics if an input is too short.
pub(super) trait Kernel: Sync + std::fmt::Debug {
    /// Turns stored bytes into samples of full scale 1.
    fn decode(&self, bytes: &[u8], silence: u8, out: &mut [f32]);

    /// Adds `taps[k] * input[i + k]` to `out[i]` for every `k`. `out` is whole [`BLOCK`]s.
    fn convolve(&self, taps: &Branch, input: &[f32], out: &mut [f32]);

    /// Takes from `even` and `odd` in turn, for as long as both last.
    fn interleave(&self, even: &[f32], odd: &[f32], out: &mut [f32]);

    /// Weighs the [`POINTS`] samples from `position + i * step` on. `out` is a multiple of them.
    fn interpolate(&self, table: &Phases, input: &[f32], position: u64, step: u64, out: &mut [f32]);

    /// Adds a voice to both sides.
    fn add(&self, voice: &[f32], gains: Pan, sides: [&mut [f32]; 2]);

    /// Takes its offset off each sample, and returns the last offset.
    fn remove_offset(&self, follower: &Follower, offset: f32, samples: &mut [[f32; GROUP]]) -> f32;
}

pub(super) fn kernel(instructions: Instructions) -> &'static dyn Kernel {
    match instructions {
        Instructions::Scalar | Instructions::Portable => &portable::Portable,
        #[cfg(target_arch = "x86_64")]
        Instructions::Avx2 => {
            crate::mixer::kernel::avx2::Avx2::detect().map_or(&portable::Portable, |kernel| kernel)
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::super::studio::filters::FILTERS;
    use super::*;

    /// Every loop in turn, each on what the one before made.
    fn run(kernel: &dyn Kernel, bytes: &[u8], silence: u8, position: u64, step: u64) -> Vec<f32> {
        let [mut source, mut midpoints, mut doubled, mut voice, mut left, mut right] =
            [bytes.len(), 3 * BLOCK, 12 * BLOCK, 64, 61, 61].map(|len| vec![0.25; len]);
        kernel.decode(bytes, silence, &mut source);
        kernel.convolve(&FILTERS.halving[0][0], &source, &mut midpoints);
        kernel.interleave(&source[..3 * BLOCK - 3], &midpoints, &mut doubled);
        kernel.interpolate(&FILTERS.interpolator, &doubled, position, step, &mut voice);
        kernel.add(&voice[..61], [0.3, 1.1], [&mut left, &mut right]);
        let follower = Follower {
            decay: std::array::from_fn(|after| 0.9_f32.powi(after as i32 + 1)),
            shares: std::array::from_fn(|sample| {
                let share = |after: usize| 0.1 * 0.9_f32.powi(after as i32 - sample as i32);
                std::array::from_fn(|after| if after < sample { 0.0 } else { share(after) })
            }),
        };
        let offset = kernel.remove_offset(&follower, 0.5, left.as_chunks_mut().0);
        [source, midpoints, doubled, voice, left, right, vec![offset]].concat()
    }

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

        #[test]
        fn every_kernel_agrees_with_the_portable_one(
            bytes in prop::collection::vec(any::<u8>(), 3 * BLOCK + TAPS..300),
            silence in prop_oneof![Just(0), Just(0x80)],
            position in 0..9 * ONE,
            step in 0..5 * ONE,
        ) {
            let expected = run(&portable::Portable, &bytes, silence, position, step);
            for kernel in Instructions::to_compare().into_iter().map(kernel) {
                let found = run(kernel, &bytes, silence, position, step);
                let error = found.iter().zip(&expected).map(|(a, b)| (a - b).abs());
                prop_assert!(error.fold(0.0, f32::max) < 2e-6, "{:?}", kernel);
            }
        }
    }
}
