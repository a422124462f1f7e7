//! What is to be played, in order. It can grow while it plays, as more files are read.

use std::sync::Arc;

use crate::Result;
use crate::export::audio::Recording;

/// Makes a recording when its turn comes, so that a collection need not be held in memory.
pub(super) type Maker = Arc<dyn Fn() -> Result<Recording> + Send + Sync>;

pub(super) fn ready(recording: Recording) -> Maker {
    Arc::new(move || Ok(recording.clone()))
}

#[derive(Clone)]
pub(super) struct Entry {
    /// Its place among the entries as they were given.
    pub(super) index: usize,
    pub(super) make: Maker,
}

#[derive(Default)]
pub(super) struct Queue {
    entries: Vec<Entry>,
    /// It passes the last entry at the end, and while the next is yet to be found.
    place: usize,
    is_shuffled: bool,
    /// Until then, even the first place is open to a shuffle.
    has_begun: bool,
}

impl Queue {
    pub(super) fn extend(&mut self, makers: impl IntoIterator<Item = Maker>) {
        for make in makers {
            self.push(make);
        }
    }

    fn push(&mut self, make: Maker) {
        let last = self.entries.len();
        self.entries.push(Entry { index: last, make });
        let first_open = self.first_open_place();
        if self.is_shuffled && first_open < last {
            self.entries.swap(last, fastrand::usize(first_open..=last));
        }
    }

    fn first_open_place(&self) -> usize {
        if self.has_begun { self.place + 1 } else { self.place }
    }

    /// The entry whose turn it is.
    pub(super) fn begin(&mut self) -> Option<&Entry> {
        let entry = self.entries.get(self.place)?;
        self.has_begun = true;
        Some(entry)
    }

    pub(super) fn go_to(&mut self, place: usize) {
        self.place = place;
        self.has_begun = false;
    }

    /// Goes to the entry that was given as number `index`. In a shuffle, all the others follow it.
    pub(super) fn start_with(&mut self, index: usize) {
        let Some(place) = self.entries.iter().position(|entry| entry.index == index) else {
            return;
        };
        if self.is_shuffled {
            self.entries.swap(self.place, place);
        } else {
            self.place = place;
        }
    }

    pub(super) fn place(&self) -> usize {
        self.place
    }

    pub(super) fn len(&self) -> usize {
        self.entries.len()
    }

    pub(super) fn is_shuffled(&self) -> bool {
        self.is_shuffled
    }

    /// Shuffles what is yet to come, or goes back to the given order. What is playing plays on.
    pub(super) fn set_shuffled(&mut self, is_shuffled: bool) {
        self.is_shuffled = is_shuffled;
        if is_shuffled {
            let first_open = self.first_open_place().min(self.entries.len());
            fastrand::shuffle(&mut self.entries[first_open..]);
        } else {
            self.place = self.entries.get(self.place).map_or(self.place, |entry| entry.index);
            self.entries.sort_by_key(|entry| entry.index);
        }
    }
}
