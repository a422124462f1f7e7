//! A song as a game presents it, and the ways to ask for one.

use std::path::PathBuf;
use std::str::FromStr;
use std::sync::Arc;

use super::Tags;
use crate::engine::{Params, Setup};
use crate::error::{Error, Result};
use crate::gax::{FxBank, MixRate, Song};
use crate::image::Address;
use crate::profile::SongKey;

/// A song, with all that its file and its game's profile say about it.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Track {
    /// From 1, in address order or a `.gax` file's own. A profile never changes it.
    pub number: usize,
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
    /// The driver parameters that the minigsf or the profile implies.
    pub params: Params,
    /// The minigsf that selects the song.
    pub rip: Option<Rip>,
    /// The title without the profile's say.
    pub(super) own_title: String,
}

/// A minigsf: a few bytes that select one song of a GSF set, and tags that describe it.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Rip {
    /// The file's own name, without its folder.
    pub file_name: PathBuf,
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
            own_title: title.clone(),
            title,
            params: Params::default(),
            artist: song.artist.clone(),
            game_numbers: Vec::new(),
            symbol: None,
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

/// A way to ask [`Game::track`](super::Game::track) for a song.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Selector {
    /// By [`Track::number`].
    Number(usize),
    /// By [`Song::address`].
    Address(Address),
    /// By one of [`Track::game_numbers`].
    GameNumber(u16),
    /// By [`Track::title`]: exactly, else in any case, else by a part that only one title has.
    Title(String),
}

/// Reads a number, or an address that starts with `0x`.
impl FromStr for Selector {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let number = text.trim().parse().map(Self::Number);
        number.or_else(|_| text.parse().map(Self::Address)).map_err(|_| {
            Error::request(
                "expected a song's number, or an address like 0x08001f54 (--title takes a name)",
            )
        })
    }
}

impl Selector {
    pub(super) fn find<'a>(&self, tracks: &'a [Track]) -> Result<&'a Track> {
        let first = |fits: &dyn Fn(&Track) -> bool| tracks.iter().find(|track| fits(track));
        let found = match *self {
            _ if tracks.is_empty() => Err("there are no songs, only effects".into()),
            Self::Number(number) => first(&|track| track.number == number).ok_or_else(|| {
                format!("there is no song {number}: the songs are numbered 1 to {}", tracks.len())
            }),
            Self::Address(address) => first(&|track| track.song.address == address)
                .ok_or_else(|| format!("there is no song at {address}")),
            Self::GameNumber(number) => first(&|track| track.game_numbers.contains(&number))
                .ok_or_else(|| format!("no song has the game number {number}")),
            Self::Title(ref title) => by_title(tracks, title),
        };
        found.map_err(Error::request)
    }
}

fn by_title<'a>(tracks: &'a [Track], wanted: &str) -> std::result::Result<&'a Track, String> {
    const MAX_LISTED: usize = 8;
    let lower = wanted.to_lowercase();
    // "1" is no way to ask for the song called "12".
    let is_number = wanted.bytes().all(|byte| byte.is_ascii_digit());
    let tests: [&dyn Fn(&Track) -> bool; 4] = [
        &|track| track.title == wanted,
        &|track| track.title.to_lowercase() == lower,
        &|track| track.song.title.to_lowercase() == lower,
        &|track| !is_number && track.title.to_lowercase().contains(&lower),
    ];
    for fits in tests {
        match tracks.iter().filter(|track| fits(track)).collect::<Vec<_>>()[..] {
            [] => {}
            [only] => return Ok(only),
            ref several => {
                let mut list: Vec<_> = (several.iter().take(MAX_LISTED))
                    .map(|track| format!("{} ({})", track.number, track.title))
                    .collect();
                list.extend((several.len() > MAX_LISTED).then(|| "more".into()));
                return Err(format!(
                    "`{wanted}` fits songs {}; choose one with --song",
                    list.join(", ")
                ));
            }
        }
    }
    Err(format!("no song is called `{wanted}`"))
}
