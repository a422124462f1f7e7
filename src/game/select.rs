//! The ways to ask for a song.

use std::str::FromStr;

use super::{Game, Track};
use crate::error::{Error, Remedy, Result};
use crate::image::Address;
use crate::text::folded;

/// A way to ask [`Game::track`] for a song.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Selector {
    /// By [`Track::number`].
    Number(usize),
    /// By [`Track::place`].
    Place(usize),
    /// By [`Song::address`](crate::gax::Song::address).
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
            Error::request("expected a song's number, or an address like 0x08001f54")
                .with_remedy(Remedy::ChooseTitle)
        })
    }
}

impl Game {
    /// Each song once, by number.
    pub fn songs(&self) -> Vec<&Track> {
        let mut songs: Vec<_> = self.tracks.iter().collect();
        songs.sort_by_key(|track| (track.number, drawbacks(track)));
        songs.dedup_by_key(|track| track.number);
        songs
    }

    /// The tracks that the files themselves select, as minigsfs and playlists do.
    pub fn selection(&self) -> Vec<&Track> {
        self.tracks.iter().filter(|track| track.own.is_selected).collect()
    }

    /// The track that the file itself selects, if that is just one.
    pub fn selected(&self) -> Option<&Track> {
        match self.selection()[..] {
            [only] => Some(only),
            _ => None,
        }
    }

    /// The track to take where nothing selects one.
    ///
    /// # Errors
    /// If there is none, or a minigsf means a song that could not be told.
    pub(crate) fn default_track(&self) -> Result<&Track> {
        let Some(first) = self.tracks.first() else { return Err(self.no_songs()) };
        if self.has_unread_choice && first.rip.is_none() {
            let error = Error::request("it is not known which song this stands for");
            return Err(error.with_remedy(Remedy::ChooseSong).in_file(self.location()));
        }
        Ok(first)
    }

    pub(crate) fn no_songs(&self) -> Error {
        Error::request("holds effects but no songs: see `gaxdeck fx`").in_file(self.location())
    }

    /// The one track that `selector` means.
    pub fn track(&self, selector: &Selector) -> Result<&Track> {
        self.find(selector).map_err(|error| error.in_file(self.location()))
    }

    fn find(&self, selector: &Selector) -> Result<&Track> {
        if self.tracks.is_empty() {
            return Err(Error::request("there are no songs, only effects"));
        }
        let best = |fits: &dyn Fn(&Track) -> bool, otherwise: String| {
            let fitting = self.tracks.iter().filter(|track| fits(track));
            fitting.min_by_key(|track| drawbacks(track)).ok_or(Error::request(otherwise))
        };
        match *selector {
            Selector::Number(number) => {
                let count = self.tracks.iter().map(|track| track.number).max().unwrap_or(0);
                let otherwise =
                    format!("there is no song {number}: the songs are numbered 1 to {count}");
                best(&|track| track.number == number, otherwise)
            }
            Selector::Place(place) => {
                let last = self.tracks.iter().map(|track| track.place).max().unwrap_or(0);
                let otherwise = format!("there is no track {place}: the last is {last}");
                best(&|track| track.place == place, otherwise)
            }
            Selector::Address(address) => best(
                &|track| track.song.address == address,
                format!("there is no song at {address}"),
            ),
            Selector::GameNumber(_) if !self.has_game_numbers() => {
                let error = Error::request("the game's own song numbers are not known");
                Err(error.with_remedy(Remedy::ChooseSong))
            }
            Selector::GameNumber(number) => {
                let otherwise = format!("no song has the game number {number}");
                best(&|track| track.game_numbers.contains(&number), otherwise)
            }
            Selector::Title(ref title) => by_title(&self.tracks, title),
        }
    }
}

/// Of several tracks for one song, the one with the least of these stands for it.
fn drawbacks(track: &Track) -> [bool; 4] {
    let params = &track.own.params;
    let is_edited = !params.flags.is_empty() || params.mixing_rate.or(params.volume).is_some();
    [
        track.is_hidden,
        track.rip.as_ref().is_some_and(|rip| rip.is_guess),
        is_edited,
        track.tags().is_none_or(|tags| tags.text("title").is_none()),
    ]
}

fn by_title<'a>(tracks: &'a [Track], wanted: &str) -> Result<&'a Track> {
    let loose = folded(wanted);
    // "1" is no way to ask for the song called "12".
    let is_number = wanted.bytes().all(|byte| byte.is_ascii_digit());
    let file_stem = |track: &Track| Some(track.rip.as_ref()?.file_name.file_stem()?.to_owned());
    let tests: [&dyn Fn(&Track) -> bool; 5] = [
        &|track| track.title == wanted,
        &|track| folded(&track.title) == loose,
        &|track| folded(&track.song.title) == loose,
        &|track| file_stem(track).is_some_and(|stem| folded(&stem.to_string_lossy()) == loose),
        &|track| !is_number && folded(&track.title).contains(&loose),
    ];
    for fits in tests {
        let mut fitting: Vec<_> = tracks.iter().filter(|track| fits(track)).collect();
        fitting.sort_by_key(|track| (track.number, drawbacks(track)));
        fitting.dedup_by_key(|track| track.number);
        match fitting[..] {
            [] => {}
            [only] => return Ok(only),
            _ => return Err(ambiguous(wanted, &fitting)),
        }
    }
    Err(Error::request(format!("no song is called `{wanted}`")))
}

fn ambiguous(wanted: &str, tracks: &[&Track]) -> Error {
    const MAX_LISTED: usize = 8;
    let label = |track: &&Track| format!("{} ({})", track.number, track.title);
    let mut list: Vec<_> = tracks.iter().take(MAX_LISTED).map(label).collect();
    if tracks.len() > MAX_LISTED {
        list.push("more".into());
    }
    let message = format!("`{wanted}` fits songs {}", list.join(", "));
    Error::request(message).with_remedy(Remedy::ChooseSong)
}
