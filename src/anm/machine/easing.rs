//! The curves of the interpolation modes. Each keeps the game's order of operations, since one bit
//! of difference can move a colour by 1.

use std::f32::consts::FRAC_PI_2;

/// How far modes 22 to 26 pull back and modes 27 to 31 overshoot.
const PULLS: [f32; 5] = [0.25, 0.3, 0.35, 0.38, 0.4];

/// The share of the way that is done when share `x` of the time has gone.
pub(super) fn ease(mode: i32, x: f32) -> f32 {
    let y = 2.0 * x;
    let first_half = y < 1.0;
    match mode {
        1..=3 => power(x, mode + 1),
        4..=6 => 1.0 - power(1.0 - x, mode - 2),
        9..=11 if first_half => power(y, mode - 7) / 2.0,
        9..=11 => (2.0 - power(2.0 - y, mode - 7)) / 2.0,
        12..=14 if first_half => 0.5 - power(1.0 - y, mode - 10) / 2.0,
        12..=14 => power(y - 1.0, mode - 10) / 2.0 + 0.5,
        15 => 0.0,
        16 => 1.0,
        18 => sine_out(x),
        19 => sine_in(x),
        20 if first_half => sine_out(y) / 2.0,
        20 => (1.0 - sine_out(y)) / 2.0 + 0.5,
        21 if first_half => sine_in(y) / 2.0,
        21 => sine_out(y - 1.0) / 2.0 + 0.5,
        22..=26 => pull_back(x, PULLS[(mode - 22) as usize]),
        27..=31 => 1.0 - pull_back(1.0 - x, PULLS[(mode - 27) as usize]),
        _ => x,
    }
}

/// The weights of the start, the goal and the two tangents on a cubic Hermite curve.
pub(super) fn hermite_weights(x: f32) -> [f32; 4] {
    [
        (x - 1.0) * (x - 1.0) * (2.0 * x + 1.0),
        x * x * (3.0 - 2.0 * x),
        (1.0 - x) * (1.0 - x) * x,
        (x - 1.0) * x * x,
    ]
}

fn power(base: f32, exponent: i32) -> f32 {
    (1..exponent).fold(base, |product, _| product * base)
}

fn sine_out(x: f32) -> f32 {
    (x * FRAC_PI_2).sin()
}

fn sine_in(x: f32) -> f32 {
    1.0 - (x * FRAC_PI_2 + FRAC_PI_2).sin()
}

/// A parabola from (0, 0) to (1, 1) that is lowest at `pull`.
fn pull_back(x: f32, pull: f32) -> f32 {
    let span = (1.0 - pull) * (1.0 - pull);
    let dip = pull * pull / span;
    ((x - pull) * (x - pull) / span - dip) / (1.0 - dip)
}
