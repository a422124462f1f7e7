//! Which song a GSF file means. Running it tells for sure. Where it cannot be run, the few bytes
//! that its code would read are the next best thing.

use std::sync::Arc;

use memchr::memmem;

use crate::cartridge::Cartridge;
use crate::engine::{Flags, Params};
use crate::error::{ErrorKind, Result};
use crate::gax::song_table::SongTableSearch;
use crate::gax::{self, Driver, Reader};
use crate::image::{Address, Image};
use crate::source::gsf::{Outermost, Patch, Stub};
use crate::source::names;

/// How many words of a patch are tried as songs that the scan missed.
const MAX_TRIED_WORDS: usize = 64;
/// How many entries a trimmed song array may have lost before its first.
const MAX_LOST_ENTRIES: usize = 64;
/// After this many files have run for as long as they may, the rest of a set is not tried.
const MAX_ENDLESS_RUNS: usize = 4;

/// What a file asks of the driver.
#[derive(Clone)]
pub(super) struct Choice {
    pub(super) song: Address,
    pub(super) effects: Effects,
    pub(super) params: Params,
    /// Whether the file has only an index, which was looked up in a likely array of songs.
    pub(super) is_guess: bool,
    /// The file, if it could be run.
    pub(super) cartridge: Option<Cartridge>,
}

#[derive(Clone, Copy)]
pub(super) enum Effects {
    Unstated,
    None,
    Bank(Address),
}

impl Choice {
    fn of_song(song: Address) -> Self {
        let params = Params::default();
        Self { song, effects: Effects::Unstated, params, is_guess: false, cartridge: None }
    }

    fn of_stub(stub: Stub) -> Self {
        let params = Params {
            fx_channels: Some(Stub::FX_VOICES),
            flags: Flags::from_bits_truncate(stub.flags),
            mixing_rate: stub.mixing_rate.map(u32::from),
            volume: stub.volume.map(u32::from),
            ..Params::default()
        };
        let effects = stub.fx_bank.map_or(Effects::None, Effects::Bank);
        Self { effects, params, ..Self::of_song(stub.song) }
    }
}

/// The songs of an image, and those that only a minigsf can vouch for.
pub(super) struct Songs<'a> {
    image: &'a Image,
    pub(super) found: gax::Contents,
    reader: Reader<'a>,
    endless_runs: usize,
}

impl<'a> Songs<'a> {
    pub(super) fn scan(image: &'a Image, driver: Option<&'a Driver>) -> Result<Self> {
        let found = gax::scan(image, driver)?;
        Ok(Self { image, found, reader: Reader::new(image, driver), endless_runs: 0 })
    }

    /// What a file is sure to mean, if anything.
    pub(super) fn chosen_by(&mut self, file: &Outermost) -> Result<Option<Choice>> {
        let mut choice = self.run(file)?;
        if choice.is_none()
            && let Some(patch) = &file.patch
        {
            choice = self.named_in(patch)?;
        }
        if choice.is_none()
            && let Some(song) = file.only_song
            && self.is_song(song)?
        {
            choice = Some(Choice::of_song(song));
        }
        if let Some(Choice { effects: Effects::Bank(address), .. }) = choice {
            self.add_bank(address);
        }
        Ok(choice)
    }

    fn run(&mut self, file: &Outermost) -> Result<Option<Choice>> {
        // Most sets are for another driver, and there one run is enough to show it.
        let most_runs = if self.found.songs.is_empty() { 1 } else { MAX_ENDLESS_RUNS };
        // What a library plays by itself is an accident of how it was made.
        if self.endless_runs >= most_runs || names::is_library(&file.location) {
            return Ok(None);
        }
        let Patch { offset, bytes } = file.patch.clone().unwrap_or_default();
        let cartridge = match Cartridge::of_gsf(self.image, file.entry, offset, &bytes) {
            Ok(cartridge) => cartridge,
            Err(error) => {
                self.endless_runs += usize::from(error.kind() == ErrorKind::Limit);
                return Ok(None);
            }
        };
        let start_up = cartridge.start_up(None);
        let Some(song) = start_up.song else { return Ok(None) };
        // An image made of several complete files has the start-up of the first.
        if file.only_song.is_some_and(|own| own != song) || !self.is_song(song)? {
            return Ok(None);
        }
        Ok(Some(Choice {
            effects: start_up.fx_bank.map_or(Effects::None, Effects::Bank),
            params: start_up.params,
            cartridge: Some(cartridge),
            ..Choice::of_song(song)
        }))
    }

    fn named_in(&mut self, patch: &Patch) -> Result<Option<Choice>> {
        if let Some(stub) = patch.stub()
            && self.is_song(stub.song)?
        {
            return Ok(Some(Choice::of_stub(stub)));
        }
        if let Some(song) = patch.words().find(|&word| self.position(word).is_ok()) {
            return Ok(Some(Choice::of_song(song)));
        }
        for word in patch.words().take(MAX_TRIED_WORDS) {
            if self.is_song(word)? {
                return Ok(Some(Choice::of_song(word)));
            }
        }
        Ok(None)
    }

    /// Adds a bank that the scan missed, if one is there.
    fn add_bank(&mut self, address: Address) {
        if self.found.fx_banks.iter().all(|bank| bank.address != address)
            && let Ok(bank) = self.reader.fx_bank(address)
            && bank.address == address
        {
            self.found.fx_banks.push(Arc::new(bank));
        }
    }

    pub(super) fn song(&self, address: Address) -> Option<&Arc<gax::Song>> {
        self.found.songs.get(self.position(address).ok()?)
    }

    fn position(&self, address: Address) -> std::result::Result<usize, usize> {
        self.found.songs.binary_search_by_key(&address, |song| song.address)
    }

    /// Checks only what playing needs, since trimming takes away what the scan goes by.
    fn is_song(&mut self, address: Address) -> Result<bool> {
        let Err(position) = self.position(address) else { return Ok(true) };
        match self.reader.song(address) {
            Ok(song) if address.is_aligned() => self.found.songs.insert(position, Arc::new(song)),
            Err(error) if error.kind() == ErrorKind::Limit => return Err(error),
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// Whether every byte that the songs never read was zeroed.
    pub(super) fn is_trimmed(&self) -> bool {
        self.found.banners.is_empty()
            && self.found.songs.iter().all(|song| song.title.is_empty() && song.artist.is_empty())
    }

    /// The likeliest array of songs, for files that have these `indexes` and nothing more.
    ///
    /// Zeros before its first song may be entries or padding. Code that uses the array has its
    /// address, which settles that. Failing this, a trimmed set has lost those before its first.
    pub(super) fn array_for(&self, indexes: &[usize]) -> Option<Array> {
        let lowest = *indexes.iter().min()?;
        let likely_zeros = if self.is_trimmed() && indexes.len() > 1 { lowest } else { 0 };
        let image = self.image;
        let songs: Vec<_> = self.found.songs.iter().map(|song| song.address).collect();
        let table = SongTableSearch::new(image, &songs).longest()?;
        let start = |zeros: usize| table.address + (4 * zeros as u32).wrapping_neg();
        let most =
            (1..=MAX_LOST_ENTRIES).take_while(|&zeros| image.word(start(zeros)) == Some(0)).count();
        let zeros = (0..=most)
            .find(|&zeros| is_pointed_at(image, start(zeros)))
            .unwrap_or(likely_zeros.min(most));
        let entries = [vec![None; zeros], table.entries(image)].concat();
        Some(Array { address: start(zeros), entries })
    }
}

/// What seems to be the game's array of songs.
pub(super) struct Array {
    pub(super) address: Address,
    entries: Vec<Option<Address>>,
}

impl Array {
    pub(super) fn guess(&self, index: usize) -> Option<Choice> {
        let song = (*self.entries.get(index)?)?;
        Some(Choice { is_guess: true, ..Choice::of_song(song) })
    }
}

fn is_pointed_at(image: &Image, address: Address) -> bool {
    memmem::find_iter(image.bytes(), &address.0.to_le_bytes()).any(|offset| offset % 4 == 0)
}
