//! Time in frames, which slow motion makes fractional.

use crate::anm::math::trunc;

#[derive(Debug, Clone, Copy, Default)]
pub(in crate::anm) struct Timer {
    pub(in crate::anm) whole: i32,
    pub(in crate::anm) exact: f32,
}

#[inline]
fn is_normal(speed: f32) -> bool {
    0.99 < speed && speed < 1.01
}

impl Timer {
    pub(super) fn at(frame: i32) -> Self {
        Self { whole: frame, exact: frame as f32 }
    }

    #[inline]
    pub(super) fn tick(&mut self, speed: f32) {
        if is_normal(speed) {
            self.whole = self.whole.wrapping_add(1);
            self.exact += 1.0;
        } else {
            self.rewind(-speed);
        }
    }

    /// Cancels the coming tick.
    pub(super) fn back(&mut self, speed: f32) {
        self.rewind(if is_normal(speed) { 1.0 } else { speed });
    }

    #[inline]
    pub(super) fn rewind(&mut self, frames: f32) {
        self.exact -= frames;
        self.whole = trunc(self.exact);
    }
}
