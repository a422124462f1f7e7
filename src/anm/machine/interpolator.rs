//! Moves a value to a goal over time. Floats, colours, alphas and angles each round their own way.

use std::array::from_fn;
use std::f32::consts::{PI, TAU};

use super::easing::{ease, hermite_weights};
use super::timer::Timer;
use crate::anm::math::{trunc, wrap};

pub(super) const LINEAR: i32 = 0;
/// The goal is added in every step.
const CONSTANT_VELOCITY: i32 = 7;
pub(super) const HERMITE: i32 = 8;
/// The goal is added to the second tangent, which is added in every step.
const CONSTANT_ACCELERATION: i32 = 17;

pub(super) trait Component: Copy + Default {
    fn plus(self, other: Self) -> Self;

    fn times(self, factor: f32) -> Self;

    fn distance_to(self, goal: Self) -> Self;

    #[inline]
    fn toward(self, goal: Self, share: f32) -> Self {
        self.distance_to(goal).times(share).plus(self)
    }

    fn weighted_sum(terms: [Self; 4], weights: [f32; 4]) -> Self {
        let [a, b, c, d] = from_fn(|term| terms[term].times(weights[term]));
        a.plus(b).plus(c).plus(d)
    }
}

impl Component for f32 {
    #[inline]
    fn plus(self, other: Self) -> Self {
        self + other
    }

    #[inline]
    fn times(self, factor: f32) -> Self {
        self * factor
    }

    #[inline]
    fn distance_to(self, goal: Self) -> Self {
        goal - self
    }
}

/// Red, green or blue: every product is truncated.
impl Component for i32 {
    #[inline]
    fn plus(self, other: Self) -> Self {
        self.wrapping_add(other)
    }

    #[inline]
    fn times(self, factor: f32) -> Self {
        trunc(self as f32 * factor)
    }

    #[inline]
    fn distance_to(self, goal: Self) -> Self {
        goal.wrapping_sub(self)
    }
}

/// Only the whole result is truncated, so a falling alpha rounds down where a falling red rounds up.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Opacity(pub(super) i32);

impl Component for Opacity {
    #[inline]
    fn plus(self, other: Self) -> Self {
        Self(self.0.plus(other.0))
    }

    #[inline]
    fn times(self, factor: f32) -> Self {
        Self(self.0.times(factor))
    }

    #[inline]
    fn distance_to(self, goal: Self) -> Self {
        Self(self.0.distance_to(goal.0))
    }

    #[inline]
    fn toward(self, goal: Self, share: f32) -> Self {
        Self(trunc((self.0 as f32).toward(goal.0 as f32, share)))
    }

    fn weighted_sum(terms: [Self; 4], weights: [f32; 4]) -> Self {
        Self(trunc(f32::weighted_sum(terms.map(|term| term.0 as f32), weights)))
    }
}

/// Wrapped after every operation, and turned the short way.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Angle(pub(super) f32);

impl Component for Angle {
    #[inline]
    fn plus(self, other: Self) -> Self {
        Self(wrap(self.0 + other.0))
    }

    #[inline]
    fn times(self, factor: f32) -> Self {
        Self(wrap(self.0 * factor))
    }

    #[inline]
    fn distance_to(self, Self(goal): Self) -> Self {
        Self(match goal - self.0 {
            distance if distance > PI => goal - (self.0 + TAU),
            distance if distance < -PI => goal - (self.0 - TAU),
            distance => distance,
        })
    }
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Timing {
    /// In frames. Zero is idle, and a negative one never ends.
    pub(super) duration: i32,
    pub(super) mode: i32,
}

#[derive(Debug, Clone)]
pub(super) struct Interpolator<T, const N: usize> {
    timing: Timing,
    timer: Timer,
    start: [T; N],
    goal: [T; N],
    pub(super) tangents: [[T; N]; 2],
}

impl<T: Component, const N: usize> Default for Interpolator<T, N> {
    fn default() -> Self {
        let (timing, zero) = (Timing { duration: 0, mode: LINEAR }, [T::default(); N]);
        Self { timing, timer: Timer::default(), start: zero, goal: zero, tangents: [zero; 2] }
    }
}

impl<T: Component, const N: usize> Interpolator<T, N> {
    pub(super) fn begin(&mut self, timing: Timing, start: [T; N], goal: [T; N]) {
        *self = Self { timing, start, goal, ..Self::default() };
    }

    pub(super) fn begin_with_old_tangents(&mut self, timing: Timing, start: [T; N], goal: [T; N]) {
        *self = Self { timing, start, goal, tangents: self.tangents, timer: Timer::default() };
    }

    /// The value for this run, unless the interpolator is idle.
    #[inline]
    pub(super) fn step(&mut self, speed: f32) -> Option<[T; N]> {
        let Timing { duration, mode } = self.timing;
        if duration == 0 {
            return None;
        }
        if duration > 0 {
            self.timer.tick(speed);
            if self.timer.whole >= duration {
                self.timing.duration = 0;
                let accumulates = matches!(mode, CONSTANT_VELOCITY | CONSTANT_ACCELERATION);
                return Some(if accumulates { self.start } else { self.goal });
            }
        }
        Some(self.advance(self.timer.exact / duration as f32))
    }

    #[inline]
    fn advance(&mut self, x: f32) -> [T; N] {
        let Self { start, goal, tangents: [m0, m1], timing, .. } = self;
        match timing.mode {
            CONSTANT_VELOCITY => {
                *start = from_fn(|i| start[i].plus(goal[i]));
                *start
            }
            CONSTANT_ACCELERATION => {
                *start = from_fn(|i| start[i].plus(m1[i]));
                *m1 = from_fn(|i| m1[i].plus(goal[i]));
                *start
            }
            HERMITE => {
                let weights = hermite_weights(x);
                from_fn(|i| T::weighted_sum([start[i], goal[i], m0[i], m1[i]], weights))
            }
            mode => {
                let share = ease(mode, x);
                let mut value = *start;
                for (value, &goal) in value.iter_mut().zip(&*goal) {
                    *value = value.toward(goal, share);
                }
                value
            }
        }
    }
}
