//! The array that gives the songs the game's own numbers.

use serde::Serialize;

use super::decoder::{before, expected, require_aligned};
use super::{Basis, Decoder};
use crate::error::Result;
use crate::gax::song_table::SongTableSearch;
use crate::image::Address;

const WHAT: &str = "a song table";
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
        let search = SongTableSearch::new(&self.image, &songs);
        let address = match self.settings.song_table {
            Some(address) => address,
            None if songs.is_empty() || !self.is_engine() => return Ok(None),
            None => {
                let labels = self.label_run();
                let near =
                    labels.and_then(|labels| search.first_after(labels.end(), MAX_LABEL_GAP));
                let Some(found) = near.or_else(|| search.longest()) else { return Ok(None) };
                found.address
            }
        };
        require_aligned(WHAT, address, 4)?;
        let count = self.settings.song_count.map_or_else(|| search.at(address).slots, u32::from);
        let words = self.image.read(address, 4 * count.max(1) as usize, WHAT)?.as_chunks().0;
        let entries: Vec<_> = (words.iter().take(count as usize))
            .map(|&word| Some(Address(u32::from_le_bytes(word))).filter(|song| song.0 != 0))
            .collect();
        if !entries.iter().flatten().any(|&song| search.is_song(song)) {
            return Err(expected(WHAT, address, "no slot holds the address of a song"));
        }
        let basis = Basis::given_or_detected(self.settings.song_table);
        let zero_before =
            basis == Basis::Detected && self.image.word(before(address, 4)) == Some(0);
        songs.retain(|&song| !entries.contains(&Some(song)));
        Ok(Some(SongTable { address, basis, entries, unlisted: songs, zero_before }))
    }
}
