//! The resampler's filters. Their frequencies are relative, so one set serves every rate and pitch.

use std::f64::consts::PI;
use std::sync::LazyLock;

use crate::mixer::float::design::{kaiser, phases};
use crate::mixer::float::{Branch, POINTS, Phases, TAPS};

pub(in crate::mixer) static FILTERS: LazyLock<Filters> = LazyLock::new(Filters::design);

/// In radians per sample: where the interpolator is exact. It is within -82 dB of that up to a
/// fifth of its rate, which is 0.4 of the sample's, and best in the bass.
const EXACT_AT: [f64; POINTS / 2] = [0.01, 0.62, 1.02, 1.24];

#[derive(Debug)]
pub(in crate::mixer) struct Filters {
    /// Gives the value halfway between two bytes. Flat to 0.41 of their rate.
    pub(in crate::mixer) midpoint: [Branch; 1],
    /// Halves the rate, for even and for odd samples. Flat to 0.32 of the new rate, closed at 0.49.
    pub(in crate::mixer) halving: [[Branch; 1]; 2],
    /// The same with a steeper edge: flat to 0.41, closed at 0.5.
    pub(in crate::mixer) output: [[Branch; 2]; 2],
    pub(in crate::mixer) interpolator: Phases,
}

impl Filters {
    fn design() -> Self {
        Self {
            midpoint: [low_pass::<1>(0.5, 9.5, 0.5)[0]],
            halving: decimator(0.395),
            output: decimator(0.453),
            interpolator: phases(weights),
        }
    }
}

/// The two halves of a low-pass at twice the rate that `cutoff` is a share of.
fn decimator<const N: usize>(cutoff: f64) -> [[Branch; N]; 2] {
    [0.25, -0.25]
        .map(|shift| low_pass::<N>(cutoff, 9.0, 0.5 + shift).map(|taps| taps.map(|tap| tap / 2.0)))
}

/// A Kaiser-windowed sinc of unity gain, centred `fraction` after the last tap of its first half.
fn low_pass<const N: usize>(cutoff: f64, beta: f64, fraction: f64) -> [Branch; N] {
    let half = (N * TAPS / 2) as f64;
    let tap = |index: usize| {
        let time = index as f64 - (half - 1.0 + fraction);
        kaiser(beta, time / half) * (2.0 * PI * cutoff * time).sin() / time
    };
    let sum: f64 = (0..N * TAPS).map(tap).sum();
    std::array::from_fn(|part| std::array::from_fn(|index| (tap(part * TAPS + index) / sum) as f32))
}

/// The weights that give the value `fraction` after the last point of the first half.
fn weights(fraction: f64) -> [f64; POINTS] {
    let centre = (POINTS / 2 - 1) as f64 + fraction;
    solve(std::array::from_fn(|row| {
        // A cosine and a sine at each frequency must come out right.
        let wave = |time: f64| (EXACT_AT[row / 2] * time + (row % 2) as f64 * PI / 2.0).cos();
        (std::array::from_fn(|point| wave(point as f64 - centre)), wave(0.0))
    }))
}

/// Gauss-Jordan elimination. Each equation is its factors and its result.
fn solve(mut equations: [([f64; POINTS], f64); POINTS]) -> [f64; POINTS] {
    for column in 0..POINTS {
        equations[column..].sort_by(|a, b| b.0[column].abs().total_cmp(&a.0[column].abs()));
        let pivot = equations[column];
        for (_, row) in equations.iter_mut().enumerate().filter(|(index, _)| *index != column) {
            let factor = row.0[column] / pivot.0[column];
            row.0.iter_mut().zip(pivot.0).for_each(|(own, other)| *own -= factor * other);
            row.1 -= factor * pivot.1;
        }
    }
    std::array::from_fn(|index| equations[index].1 / equations[index].0[index])
}
