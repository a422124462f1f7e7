//! A place in a list.

use std::cell::Cell;
use std::ops::Range;

/// Rows kept in sight beyond the chosen one.
const LOOKAHEAD: usize = 2;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Motion {
    Lines(isize),
    Pages(isize),
    To(usize),
}

impl Motion {
    pub(crate) const FIRST: Self = Self::To(0);
    pub(crate) const LAST: Self = Self::To(usize::MAX);
}

#[derive(Debug, Default)]
pub(crate) struct Cursor {
    index: usize,
    // Only drawing knows how much room a list has.
    top: Cell<usize>,
    page: Cell<usize>,
}

impl Cursor {
    pub(crate) fn index(&self) -> usize {
        self.index
    }

    pub(crate) fn go(&mut self, motion: Motion, len: usize) {
        let wanted = match motion {
            Motion::Lines(lines) => self.index.saturating_add_signed(lines),
            Motion::Pages(pages) => {
                self.index.saturating_add_signed(pages * self.page.get().max(1) as isize)
            }
            Motion::To(index) => index,
        };
        self.index = wanted.min(len.saturating_sub(1));
    }

    /// Stays where it is, or goes to the last row of a list that has become shorter.
    pub(crate) fn keep_within(&mut self, len: usize) {
        self.go(Motion::Lines(0), len);
    }

    /// The rows to show in `height` lines. It scrolls no more than it must.
    pub(crate) fn window(&self, len: usize, height: usize) -> Range<usize> {
        let lookahead = LOOKAHEAD.min(height.saturating_sub(1) / 2);
        let top = (self.top.get())
            .min(self.index.saturating_sub(lookahead))
            .max((self.index + lookahead + 1).saturating_sub(height))
            .min(len.saturating_sub(height));
        self.top.set(top);
        self.page.set(height);
        top..len.min(top + height)
    }
}

/// A place in a text, which is its first line in sight.
#[derive(Debug, Default)]
pub(crate) struct Scroll {
    first: Cursor,
    places: Cell<usize>,
}

impl Scroll {
    pub(crate) fn go(&mut self, motion: Motion) {
        self.first.go(motion, self.places.get());
    }

    pub(crate) fn window(&self, len: usize, height: usize) -> Range<usize> {
        let last_top = len.saturating_sub(height);
        self.places.set(last_top + 1);
        self.first.page.set(height);
        let top = self.first.index.min(last_top);
        top..len.min(top + height)
    }
}

/// The item `steps` after `current`, going round at the ends.
pub(crate) fn cycle<T: Copy + PartialEq>(items: &[T], current: T, steps: isize) -> T {
    let at = items.iter().position(|&item| item == current).unwrap_or(0);
    match (at as isize + steps).checked_rem_euclid(items.len() as isize) {
        Some(next) => items[next as usize],
        None => current,
    }
}
