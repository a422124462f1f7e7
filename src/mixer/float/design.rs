//! What the filters and interpolators are designed with.

use super::{PHASES, POINTS, Phase, Phases};

/// The Kaiser window at a `place` from -1 to 1, not brought to any particular height.
pub(in crate::mixer) fn kaiser(beta: f64, place: f64) -> f64 {
    bessel_i0(beta * (1.0 - place * place).sqrt())
}

fn bessel_i0(x: f64) -> f64 {
    let mut term = 1.0;
    let mut sum = 1.0;
    for k in 1..32 {
        term *= (x / f64::from(2 * k)).powi(2);
        sum += term;
    }
    sum
}

/// An interpolator's table. `weights` give the value a fraction after the last point of their
/// first half.
pub(in crate::mixer) fn phases(weights: impl Fn(f64) -> [f64; POINTS]) -> Phases {
    let rows: Vec<_> = (0..=PHASES).map(|phase| weights(phase as f64 / PHASES as f64)).collect();
    std::array::from_fn(|phase| {
        let (base, next) = (rows[phase], rows[phase + 1]);
        let slope = std::array::from_fn(|point| (next[point] - base[point]) as f32);
        Phase { base: base.map(|weight| weight as f32), slope }
    })
}
