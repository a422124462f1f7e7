//! The exact mixers' inner loops, in three forms that give the same bytes.

#[cfg(target_arch = "x86_64")]
pub(super) mod avx2;
mod portable;
mod scalar;

use std::sync::OnceLock;

use crate::error::{Error, Result};

/// What [`use_kernel`] has asked for.
static FORCED: OnceLock<Instructions> = OnceLock::new();

/// Makes every mixer from now on use `scalar`, `portable` or `avx2` instructions, and not the
/// fastest that this processor has. It is for comparisons: the exact mixers' bytes stay the same.
///
/// # Errors
/// If this processor has no such kernel, or another was asked for before.
pub fn use_kernel(name: &str) -> Result<()> {
    let available = Instructions::available();
    let Some(&wanted) = available.iter().find(|it| name.eq_ignore_ascii_case(it.name())) else {
        let names: Vec<_> = available.iter().map(|it| it.name()).collect();
        let names = names.join(", ");
        return Err(Error::request(format!("this processor has: {names}")));
    };
    if *FORCED.get_or_init(|| wanted) != wanted {
        return Err(Error::request("the kernel can be chosen only once"));
    }
    Ok(())
}

/// The samples that a kernel may handle in one go. Buffers are padded to this.
pub(super) const BLOCK: usize = 32;

/// The loops that take nearly all of an exact mixer's time.
pub(super) trait Kernel: Sync + std::fmt::Debug {
    /// Sets `out[i]` to `source[(position + i * step) >> 11]` for each `i` below `count`.
    ///
    /// All those bytes must be inside `source`, and `position` below 2048. `out` has room for a
    /// [`BLOCK`] beyond `count`, which may be overwritten.
    fn fetch(&self, source: &[u8], position: u32, step: u32, count: usize, out: &mut [u8]);

    /// Adds unsigned bytes as GAX 3 does, two at a time. Both slices hold the same whole blocks.
    fn add_unsigned(&self, bytes: &[u8], gain: u32, boost: u32, mix: &mut [u16]);

    /// Adds signed bytes as GAX 2 does. Both slices hold the same whole blocks.
    fn add_signed(&self, bytes: &[u8], level: u32, mix: &mut [u16]);
}

/// The instructions that the mixers use.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Instructions {
    /// The formulas as the specifications give them: the reference for the others.
    Scalar,
    /// Loops shaped so that a compiler can vectorise them for any processor.
    Portable,
    /// Only where the processor has AVX2 and FMA.
    #[cfg(target_arch = "x86_64")]
    Avx2,
}

impl Instructions {
    /// What this processor can run, slowest first.
    pub(crate) fn available() -> Vec<Self> {
        #[cfg(target_arch = "x86_64")]
        if avx2::Avx2::detect().is_some() {
            return vec![Self::Scalar, Self::Portable, Self::Avx2];
        }
        vec![Self::Scalar, Self::Portable]
    }

    /// The fastest, unless [`use_kernel`] has named another.
    pub(crate) fn chosen() -> Self {
        let fastest = || Self::available().pop().unwrap_or(Self::Portable);
        FORCED.get().copied().unwrap_or_else(fastest)
    }

    /// As [`Self::available`], and says so past the capture of a test's output if AVX2 is absent.
    #[cfg(test)]
    pub(crate) fn to_compare() -> Vec<Self> {
        use std::io::Write;
        static SAID: std::sync::Once = std::sync::Once::new();
        let available = Self::available();
        if available.last() == Some(&Self::Portable) {
            let note = "This processor has no AVX2, so those kernels were not compared.";
            SAID.call_once(|| writeln!(std::io::stderr(), "{note}").unwrap());
        }
        available
    }

    fn name(self) -> &'static str {
        match self {
            Self::Scalar => "scalar",
            Self::Portable => "portable",
            #[cfg(target_arch = "x86_64")]
            Self::Avx2 => "avx2",
        }
    }

    pub(super) fn kernel(self) -> &'static dyn Kernel {
        match self {
            Self::Scalar => &scalar::Scalar,
            Self::Portable => &portable::Portable,
            #[cfg(target_arch = "x86_64")]
            Self::Avx2 => avx2::Avx2::detect().map_or(&portable::Portable, |kernel| kernel),
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    fn kernels() -> impl Iterator<Item = &'static dyn Kernel> {
        Instructions::to_compare().into_iter().map(Instructions::kernel)
    }

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, cases: 2000, ..Config::default() })]

        #[test]
        fn every_kernel_fetches_as_the_scalar_one_does(
            position in 0..2048u32,
            step in prop_oneof![1..5000u32, 1..20_000u32, 1..400_000u32],
            count in 1..705usize,
            spare in prop_oneof![0..600usize, Just(20_000)],
        ) {
            let len = ((position as usize + (count - 1) * step as usize) >> 11) + 1 + spare;
            let source: Vec<u8> = (0..len).map(|index| (index % 251) as u8).collect();
            let mut expected = vec![0; count + BLOCK];
            scalar::Scalar.fetch(&source, position, step, count, &mut expected);
            for kernel in kernels() {
                let mut out = vec![0; count + BLOCK];
                kernel.fetch(&source, position, step, count, &mut out);
                prop_assert_eq!(&out[..count], &expected[..count], "{:?}", kernel);
            }
        }

        #[test]
        fn every_kernel_adds_as_the_scalar_one_does(
            bytes in prop::collection::vec(any::<u8>(), BLOCK),
            mix in prop::collection::vec(any::<u16>(), BLOCK),
            level in prop_oneof![0..300u32, 0..65_536u32],
            boost in 0..3u32,
        ) {
            let add = |kernel: &dyn Kernel| {
                let (mut unsigned, mut signed) = (mix.clone(), mix.clone());
                kernel.add_unsigned(&bytes, level, boost, &mut unsigned);
                kernel.add_signed(&bytes, level, &mut signed);
                (unsigned, signed)
            };
            for kernel in kernels() {
                prop_assert_eq!(add(kernel), add(&scalar::Scalar), "{:?}", kernel);
            }
        }
    }
}
