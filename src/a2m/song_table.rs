//! The array that gives the songs the game's own numbers.

use serde::Serialize;

use super::decoder::{before, distance, expected, require_aligned, words_where};
use super::{Basis, Decoder};
use crate::error::Result;
use crate::image::{Address, Image};

const WHAT: &str = "a song table";
const MAX_SLOTS: u32 = 1024;
/// More empty slots in a row than this end a table.
const MAX_EMPTY_RUN: u32 = 16;
/// How far after the debug labels a table still counts as theirs.
const MAX_LABEL_GAP: u32 = 0x400;

/// The songs in the game's own order. A slot's index is its game number.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct SongTable {
    /// The address of slot 0.
    pub address: Address,
    /// Whether that address was given or found.
    pub basis: Basis,
    /// The song in each slot. An empty slot is silence, and a song may be in several.
    pub entries: Vec<Option<Address>>,
    /// The songs in no slot: unused, or started some other way.
    pub unlisted: Vec<Address>,
    /// Whether a zero precedes a table that was found. It may be padding, or the true slot 0.
    pub zero_before: bool,
}

impl SongTable {
    /// The game's numbers for the song at `song`.
    pub fn game_numbers(&self, song: Address) -> Vec<u16> {
        let slots = (0..=u16::MAX).zip(&self.entries);
        slots.filter(|(_, entry)| **entry == Some(song)).map(|(number, _)| number).collect()
    }
}

impl Decoder {
    /// The table that lists `songs`. It is searched for only in a game that uses the engine, and
    /// only a table given in the settings can be an error.
    pub fn song_table(&self, songs: &[Address]) -> Result<Option<SongTable>> {
        let mut songs = songs.to_vec();
        songs.sort_unstable();
        let runs = Runs { image: &self.image, songs: &songs };
        let address = match self.settings.song_table {
            Some(address) => address,
            None if songs.is_empty() || !self.is_engine() => return Ok(None),
            None => match runs.best(self.label_run().map(|labels| labels.end())) {
                Some(address) => address,
                None => return Ok(None),
            },
        };
        require_aligned(WHAT, address, 4)?;
        let count = self.settings.song_count.map_or_else(|| runs.measure(address).0, u32::from);
        let words = self.image.read(address, 4 * count.max(1) as usize, WHAT)?.as_chunks().0;
        let entries: Vec<_> = (words.iter().take(count as usize))
            .map(|&word| Some(Address(u32::from_le_bytes(word))).filter(|song| song.0 != 0))
            .collect();
        if !entries.iter().flatten().any(|song| runs.is_song(song.0)) {
            return Err(expected(WHAT, address, "no slot holds the address of a song"));
        }
        let basis = Basis::given_or_detected(self.settings.song_table);
        let zero_before =
            basis == Basis::Detected && self.image.word(before(address, 4)) == Some(0);
        songs.retain(|&song| !entries.contains(&Some(song)));
        Ok(Some(SongTable { address, basis, entries, unlisted: songs, zero_before }))
    }
}

/// Runs of words that are each a song's address or zero.
struct Runs<'a> {
    image: &'a Image,
    /// In rising order.
    songs: &'a [Address],
}

impl Runs<'_> {
    fn is_song(&self, word: u32) -> bool {
        self.songs.binary_search(&Address(word)).is_ok()
    }

    /// How many slots the run at `start` has up to its last song, and how many songs.
    fn measure(&self, start: Address) -> (u32, usize) {
        let (mut slots, mut songs) = (0, 0);
        for index in 0..MAX_SLOTS {
            match self.image.word(start + 4 * index) {
                Some(0) if index - slots < MAX_EMPTY_RUN => {}
                Some(word) if self.is_song(word) => (slots, songs) = (index + 1, songs + 1),
                _ => break,
            }
        }
        (slots, songs)
    }

    /// The start of the first run after the labels, else of the one with the most songs.
    fn best(&self, labels_end: Option<Address>) -> Option<Address> {
        // One pointer by itself is what any code that starts a song has.
        let enough = self.songs.len().min(2);
        let near = labels_end.and_then(|end| {
            (0..=MAX_LABEL_GAP).step_by(4).map(|gap| end + gap).find(|&start| {
                self.image.word(start).is_some_and(|word| self.is_song(word))
                    && self.measure(start).1 >= enough
            })
        });
        near.or_else(|| self.longest())
    }

    fn longest(&self) -> Option<Address> {
        let (first, last) = (*self.songs.first()?, *self.songs.last()?);
        let among_songs = move |word| distance(first, Address(word)) <= distance(first, last);
        let (mut best, mut most, mut searched_to) = (None, 1, Address(0));
        for (start, word) in words_where(self.image, among_songs) {
            if start >= searched_to && self.is_song(word) {
                let (slots, songs) = self.measure(start);
                searched_to = start + 4 * slots;
                if songs > most {
                    (best, most) = (Some(start), songs);
                }
            }
        }
        best
    }
}
