//! From a pitch to the step by which a playhead moves.

use std::sync::LazyLock;

use crate::gax::{Generation, MixRate, Pitch};

const OCTAVE: usize = 384;

/// The ninth octave of the driver's table, from which it shifts the others down.
static TOP_OCTAVE: LazyLock<[u32; OCTAVE]> = LazyLock::new(|| {
    std::array::from_fn(|index| (440.0 * ((index as f64 - 288.0) / 384.0 + 21.0).exp2()) as u32)
});

/// Turns pitches into steps for one driver and rate.
#[derive(Debug, Clone, Copy)]
pub(super) struct Tuning {
    generation: Generation,
    top_octave: &'static [u32; OCTAVE],
    /// 2^32 divided by the rate. The driver rounds this first, so dividing directly gives other steps.
    reciprocal: u64,
}

impl Tuning {
    pub(super) fn new(generation: Generation, rate: MixRate) -> Self {
        // No rate divides 2^32, so one less gives the same quotient with a cheaper division.
        Self { generation, top_octave: &TOP_OCTAVE, reciprocal: (u32::MAX / rate.nominal()).into() }
    }

    /// The pitch that the driver plays when asked for `pitch`.
    pub(super) fn limit(self, pitch: i32) -> Pitch {
        Pitch(match self.generation {
            // GAX 2 compares without sign, so too low a pitch gives the highest.
            Generation::Gax2 => (pitch as u32).min(3827) as i32,
            Generation::Gax3 => pitch.clamp(0, 3825),
        })
    }

    /// Bytes per second times 2048, for a pitch within the limits.
    fn frequency(self, pitch: Pitch) -> u32 {
        let index = pitch.0 as usize;
        // GAX 3 stores the table at half this size, which loses the lowest bit.
        let precision = if self.generation == Generation::Gax3 { !1 } else { !0 };
        (self.top_octave[index % OCTAVE] & precision) >> (9 - index / OCTAVE)
    }

    pub(super) fn step(self, pitch: Pitch) -> i32 {
        ((u64::from(self.frequency(pitch)) * self.reciprocal) >> 32) as i32
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::gax::Layout;

    fn sum_of_frequencies(layout: Layout, pitches: std::ops::Range<i32>) -> u64 {
        let tuning =
            Tuning::new(layout.generation(), MixRate::for_request(0, &layout.usual_driver()));
        pitches.map(|pitch| u64::from(tuning.frequency(Pitch(pitch)))).sum()
    }

    #[test]
    fn the_tables_have_the_drivers_check_sums() {
        assert_eq!(sum_of_frequencies(Layout::Gax2, 0..3828), 593_762_840_697);
        assert_eq!(sum_of_frequencies(Layout::Gax301, 3072..3456), 151_842_669_621);
    }
}
