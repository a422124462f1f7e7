//! Finding the array of pointers by which a game numbers its songs.

use crate::image::{Address, Image};

const MAX_SLOTS: u32 = 1024;
/// More empty slots in a row than this end a table.
const MAX_EMPTY_RUN: u32 = 16;

/// Words that are each a song's address or zero, from one song to another.
#[derive(Debug, Clone, Copy)]
pub(crate) struct SongArray {
    pub(crate) address: Address,
    pub(crate) slots: u32,
    /// How many of the slots are not empty.
    pub(crate) songs: usize,
}

impl SongArray {
    /// The song in each slot.
    pub(crate) fn entries(&self, image: &Image) -> Vec<Option<Address>> {
        let words = (0..self.slots).filter_map(|index| image.word(self.address + 4 * index));
        words.map(|word| (word != 0).then_some(Address(word))).collect()
    }
}

pub(crate) struct SongTableSearch<'a> {
    image: &'a Image,
    /// In rising order.
    songs: Vec<Address>,
}

impl<'a> SongTableSearch<'a> {
    pub(crate) fn new(image: &'a Image, songs: &[Address]) -> Self {
        let mut songs = songs.to_vec();
        songs.sort_unstable();
        Self { image, songs }
    }

    pub(crate) fn is_song(&self, address: Address) -> bool {
        self.songs.binary_search(&address).is_ok()
    }

    /// The array that starts at `address`, up to its last song.
    pub(crate) fn at(&self, address: Address) -> SongArray {
        let mut array = SongArray { address, slots: 0, songs: 0 };
        for index in 0..MAX_SLOTS {
            match self.image.word(address + 4 * index) {
                Some(0) if index - array.slots < MAX_EMPTY_RUN => {}
                Some(word) if self.is_song(Address(word)) => {
                    array.slots = index + 1;
                    array.songs += 1;
                }
                _ => break,
            }
        }
        array
    }

    /// The first array that starts at `address` or within `bytes` after it.
    pub(crate) fn first_after(&self, address: Address, bytes: u32) -> Option<SongArray> {
        // One pointer by itself is what any code that starts a song has.
        let enough = self.songs.len().min(2);
        let starts = (0..=bytes).step_by(4).map(|gap| address + gap);
        starts
            .filter(|&start| self.image.word(start).is_some_and(|word| self.is_song(Address(word))))
            .map(|start| self.at(start))
            .find(|array| array.songs >= enough)
    }

    /// The array with the most songs, if any has several.
    pub(crate) fn longest(&self) -> Option<SongArray> {
        let first = self.songs.first()?.0;
        let span = self.songs.last()?.0 - first;
        let mut best: Option<SongArray> = None;
        let mut searched_to = Address(0);
        for (start, word) in self.image.words_where(move |word| word.wrapping_sub(first) <= span) {
            if start >= searched_to && self.is_song(Address(word)) {
                let array = self.at(start);
                searched_to = start + 4 * array.slots;
                if array.songs > best.map_or(1, |best| best.songs) {
                    best = Some(array);
                }
            }
        }
        best
    }
}
