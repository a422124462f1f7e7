//! A song as a game presents it.

use std::path::PathBuf;
use std::sync::Arc;

use super::Tags;
use crate::cartridge::{Cartridge, EntryPoints};
use crate::engine::{Params, Setup};
use crate::gax::{FxBank, MixRate, Song};
use crate::image::Address;
use crate::profile::{SongKey, SongSettings};

/// A song, with all that its file and its game's profile say about it.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Track {
    /// The song's number: from 1, in address order or a `.gax` file's own. A profile never changes
    /// it. Two minigsfs that select one song are two tracks with one number.
    pub number: usize,
    /// Its place in the album, from 1. No two tracks have the same.
    pub place: usize,
    /// Whether it is a song of a GSF set's library that no minigsf selects.
    pub is_extra: bool,
    /// Whether a profile or a playlist leaves it out of the album.
    pub is_hidden: bool,
    /// The best name known, or else the song's address. It may hold any character: see
    /// [`crate::text`].
    pub title: String,
    /// Empty if unknown.
    pub artist: String,
    /// The numbers by which the game asks for the song. Empty if it never does, or if
    /// [`Game::has_game_numbers`](super::Game::has_game_numbers) is false.
    pub game_numbers: Vec<u16>,
    /// Its name in a linker object.
    pub symbol: Option<String>,
    /// The song's data.
    pub song: Arc<Song>,
    /// The effect bank that the game would start the driver with.
    pub fx_bank: Option<Arc<FxBank>>,
    /// The driver parameters that the minigsf, the profile or the game's code sets.
    pub params: Params,
    /// The minigsf that selects the song.
    pub rip: Option<Rip>,
    /// The driver's code, as the minigsf or else the game starts it.
    pub cartridge: Cartridge,
    /// What the profile says about it.
    pub(crate) settings: SongSettings,
    pub(super) own: Own,
}

/// What a track's files say, before any profile.
#[derive(Debug, Clone, Default)]
pub(super) struct Own {
    pub(super) title: String,
    pub(super) artist: String,
    /// Those of its minigsf.
    pub(super) params: Params,
    /// Its minigsf, if that could be run.
    pub(super) cartridge: Option<Cartridge>,
    /// Its turn in a set or a playlist.
    pub(super) turn: Option<usize>,
    /// The place that a lone minigsf has in its set.
    pub(super) place: Option<usize>,
    /// Whether the user asked for it, by naming its minigsf or a playlist.
    pub(super) is_selected: bool,
    /// Whether a playlist has it.
    pub(super) is_listed: bool,
    /// Whether a playlist has other songs of the game, and not this one.
    pub(super) is_left_out: bool,
}

/// A minigsf: a few bytes that select one song of a GSF set, and tags that describe it.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Rip {
    /// The file's own name, without its folder.
    pub file_name: PathBuf,
    /// Its path, which may go on into an archive.
    pub(crate) location: PathBuf,
    /// Its tags, with the length, fade and volume.
    pub tags: Tags,
    /// Whether the file holds only an index, which was looked up in a likely table of songs.
    pub is_guess: bool,
    /// The effect bank that it names. A trimmed set has nothing left at that address.
    pub fx_bank: Option<Address>,
}

impl Track {
    pub(super) fn new(number: usize, song: Arc<Song>) -> Self {
        let is_blank = song.title.trim().is_empty();
        let title = if is_blank { song.address.to_string() } else { song.title.clone() };
        Self {
            number,
            place: number,
            is_extra: false,
            is_hidden: false,
            own: Own { title: title.clone(), artist: song.artist.clone(), ..Own::default() },
            settings: SongSettings::default(),
            title,
            params: Params::default(),
            artist: song.artist.clone(),
            game_numbers: Vec::new(),
            symbol: None,
            cartridge: Cartridge::of_rom(&song.bank.image, &EntryPoints::default()),
            song,
            fx_bank: None,
            rip: None,
        }
    }

    /// What to start the driver with, to hear the song as its game or file means it.
    pub fn setup(&self) -> Setup {
        let mut setup = Setup::new(Some(Arc::clone(&self.song)), self.fx_bank.clone());
        setup.params = self.params.clone();
        setup
    }

    /// The rate at which it is mixed with [`Self::params`].
    pub fn mix_rate(&self) -> MixRate {
        let chosen = self.params.mixing_rate.map(|hz| MixRate::for_request(hz, &self.song.driver));
        chosen.unwrap_or_else(|| self.song.mix_rate())
    }

    /// Whether [`Self::title`] is a name, and not the address standing in for one.
    pub fn has_title(&self) -> bool {
        self.title != self.song.address.to_string()
    }

    /// Whether the game was opened by a playlist that has other songs of it, and not this one.
    pub(crate) fn is_unlisted(&self) -> bool {
        self.own.is_left_out
    }

    /// The keys by which a profile may mean this track, the closest first.
    pub(crate) fn profile_keys(&self) -> Vec<SongKey> {
        let file = self.rip.as_ref().map(|rip| rip.file_name.to_string_lossy().into_owned());
        let song = [SongKey::Address(self.song.address), SongKey::Number(self.number)];
        file.map(SongKey::File).into_iter().chain(song).collect()
    }

    /// The tags of the minigsf that selects the song.
    pub fn tags(&self) -> Option<&Tags> {
        self.rip.as_ref().map(|rip| &rip.tags)
    }
}
