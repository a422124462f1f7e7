//! A game as a patch needs to know it.

use std::sync::Arc;

use super::blocks::{self, Block, Origin};
use crate::cartridge::EntryPoints;
use crate::engine::{Params, Setup};
use crate::error::{Error, Result};
use crate::fx::{Table, TableLayout};
use crate::gax::write::{Draft, record_len};
use crate::gax::{self, FxBank, Song};
use crate::image::{Address, Image};

/// A cartridge image to be patched.
#[derive(Debug, Clone)]
pub struct Rom {
    pub(crate) image: Image,
    /// How much of the image its file holds.
    pub(crate) file_len: usize,
    /// By number.
    pub(crate) songs: Vec<RomSong>,
    pub(crate) fx_banks: Vec<Arc<FxBank>>,
    /// The game's number for each slot of its song table, and where the slot is.
    pub(crate) slots: Vec<(u16, Address)>,
    /// The game's own numbers for the effects of its first bank.
    pub(crate) table: Option<Table>,
    /// Where it has that table. It is needed only to change rows.
    pub(crate) table_layout: Option<TableLayout>,
    /// The driver's routines, as far as a profile names them.
    pub(crate) entry_points: EntryPoints,
    /// Its data, as a project would have it.
    pub(super) draft: Draft,
    /// What earlier patches wrote.
    pub(super) blocks: Vec<Block>,
}

#[derive(Debug, Clone)]
pub(crate) struct RomSong {
    pub(crate) song: Arc<Song>,
    /// The best name known, or empty.
    pub(crate) title: String,
    pub(crate) game_numbers: Vec<u16>,
    /// What the game overrides when it starts the song.
    pub(crate) params: Params,
    pub(crate) fx_bank: Option<Arc<FxBank>>,
}

impl RomSong {
    /// How messages speak of it, if it is at `index`.
    pub(crate) fn name(&self, index: usize) -> String {
        match self.title.as_str() {
            "" => format!("song {}", index + 1),
            title => format!("song {} \"{title}\"", index + 1),
        }
    }

    pub(crate) fn setup(&self) -> Setup {
        let mut setup = Setup::new(Some(Arc::clone(&self.song)), self.fx_bank.clone());
        setup.params = self.params.clone();
        setup
    }
}

impl Rom {
    /// With only what the image's GAX data says: no profile's names, and no game numbers.
    pub fn new(image: Image) -> Result<Self> {
        let contents = gax::scan(&image, None)?;
        if contents.songs.is_empty() && contents.fx_banks.is_empty() {
            return Err(Error::unsupported("expected a cartridge image with GAX data"));
        }
        let mut draft = Draft::of(&contents.songs, &contents.fx_banks)?;
        draft.adapt(None);
        let fx_banks = contents.fx_banks;
        let songs = contents.songs.into_iter().map(|song| {
            let generation = song.driver.generation();
            RomSong {
                title: song.title.clone(),
                game_numbers: Vec::new(),
                params: Params::default(),
                fx_bank: fx_banks.iter().find(|it| it.driver.generation() == generation).cloned(),
                song,
            }
        });
        let songs = songs.collect();
        let blocks = blocks::find(&image);
        let file_len = image.bytes().len();
        Ok(Self {
            image,
            file_len,
            songs,
            fx_banks,
            slots: Vec::new(),
            table: None,
            table_layout: None,
            entry_points: EntryPoints::default(),
            draft,
            blocks,
        })
    }

    /// How messages speak of the song at `index`.
    pub(super) fn song_name(&self, index: usize) -> String {
        self.songs[index].name(index)
    }

    fn block_of(&self, index: usize) -> Option<&Block> {
        let patterns = self.songs[index].song.pattern_base;
        self.blocks.iter().find(|block| block.range.contains(&patterns))
    }

    /// Whether an earlier patch wrote the song at `index`.
    pub(super) fn is_patched(&self, index: usize) -> bool {
        self.block_of(index).is_some()
    }

    /// What the song at `index` was before the first patch, or `None` if a patch added it.
    pub(super) fn origin(&self, index: usize) -> Option<Origin> {
        let RomSong { song, title, .. } = &self.songs[index];
        match self.block_of(index) {
            Some(block) => block.origin.clone(),
            None => Some(Origin {
                address: song.address,
                room: record_len(song.driver.generation(), song.channels.len()),
                title: title.clone(),
            }),
        }
    }

    /// The place and the target of each aligned word that points into the ROM and is not sound.
    pub(super) fn pointers(&self) -> impl Iterator<Item = (Address, Address)> {
        let banks = self.songs.iter().map(|it| &it.song.bank);
        let banks = banks.chain(self.fx_banks.iter().map(|it| &it.bank));
        let samples = banks.flat_map(|bank| bank.samples.iter().flatten());
        let mut sound: Vec<_> = samples.map(|it| (it.address, it.address + it.len)).collect();
        sound.sort_unstable();
        sound.dedup();
        let is_sound = move |at: Address| {
            let before = sound.partition_point(|(start, _)| *start <= at);
            sound[..before].last().is_some_and(|(_, end)| at < *end)
        };
        let words = self.image.bytes().as_chunks::<4>().0.iter().enumerate();
        words
            .map(|(index, word)| (index, Address(u32::from_le_bytes(*word))))
            .filter(|(_, target)| self.image.contains(*target))
            .map(|(index, target)| (self.image.address_of(4 * index), target))
            .filter(move |(at, _)| !is_sound(*at))
    }
}
