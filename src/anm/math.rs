//! The game's arithmetic, where it differs from Rust's.

use std::f32::consts::{PI, TAU};

/// The game gives up on an angle that is more turns than this out of range.
const MAX_WRAP_STEPS: usize = 34;

/// Brings an angle into -π..=π.
#[inline]
pub(super) fn wrap(mut angle: f32) -> f32 {
    for _ in 0..MAX_WRAP_STEPS {
        if angle > PI {
            angle -= TAU;
        } else if angle < -PI {
            angle += TAU;
        } else {
            break;
        }
    }
    angle
}

/// Rounds toward zero as x86 does: whatever does not fit gives the lowest integer.
#[inline]
pub(super) fn trunc(value: f32) -> i32 {
    if value < -(i32::MIN as f32) { value as i32 } else { i32::MIN }
}

pub(super) fn polar(angle: f32, radius: f32) -> [f32; 2] {
    let (sin, cos) = angle.sin_cos();
    [radius * cos, radius * sin]
}

/// Turns +x toward +y.
pub(super) fn turn([x, y]: [f32; 2], angle: f32) -> [f32; 2] {
    let (sin, cos) = angle.sin_cos();
    [x * cos - y * sin, x * sin + y * cos]
}

pub(super) fn add<const N: usize>(a: [f32; N], b: [f32; N]) -> [f32; N] {
    std::array::from_fn(|axis| a[axis] + b[axis])
}

pub(super) fn sub<const N: usize>(a: [f32; N], b: [f32; N]) -> [f32; N] {
    std::array::from_fn(|axis| a[axis] - b[axis])
}

pub(super) fn mul<const N: usize>(a: [f32; N], b: [f32; N]) -> [f32; N] {
    std::array::from_fn(|axis| a[axis] * b[axis])
}

pub(super) fn xy([x, y, _]: [f32; 3]) -> [f32; 2] {
    [x, y]
}
