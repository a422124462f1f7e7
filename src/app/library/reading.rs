//! Reading an input, and keeping of its games only what the library shows.

use serde::{Deserialize, Serialize};

use super::entry::{GameEntry, SongEntry, SongId};
use super::input::Input;
use super::length::PlayLength;
use super::path::{self, StoredPath};
use super::songs::Marks;
use crate::engine::Timing;
use crate::error::ErrorKind;
use crate::game::{Container, Game, OpenOptions, Track};
use crate::profile::Profiles;

/// What an input held.
#[derive(Debug, Default)]
pub(super) struct Reading {
    pub(super) games: Vec<Description>,
    pub(super) problems: Problems,
    /// Whether the system refused, so that another try may fare better with the same file.
    pub(super) was_refused: bool,
}

/// Why files of an input gave no game, as messages that name each file.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(super) struct Problems {
    /// ROMs and the like that have no GAX data.
    pub(super) without_music: Vec<String>,
    pub(super) failures: Vec<String>,
}

/// A game that has yet to get its ids.
#[derive(Debug)]
pub(super) struct Description {
    pub(super) entry: GameEntry,
    /// One for each song.
    pub(super) marks: Vec<Marks>,
    pub(super) crc32: u32,
}

impl Reading {
    pub(super) fn of(input: &Input, options: &OpenOptions) -> Self {
        let mut reading = Self::default();
        let (Input::File(path) | Input::Project(path) | Input::Sets(path)) = input;
        let found: Box<dyn Iterator<Item = _>> = match Game::open_all(path, options) {
            Ok(games) => Box::new(games),
            Err(error) => Box::new(std::iter::once(Err(error))),
        };
        for found in found {
            match found {
                Ok(game) => reading.games.push(Description::of(&game, &options.profiles)),
                Err(error) if error.kind() == ErrorKind::Unsupported => {
                    reading.problems.without_music.push(error.to_string());
                }
                Err(error) => {
                    reading.was_refused |= matches!(error.kind(), ErrorKind::Io(_));
                    reading.problems.failures.push(error.to_string());
                }
            }
        }
        reading
    }
}

impl Description {
    pub(super) fn of(game: &Game, profiles: &Profiles) -> Self {
        let identity = game.profile().identity();
        let (path, member) = (game.path().to_owned(), game.member());
        let drivers: Vec<_> = game.drivers().iter().map(ToString::to_string).collect();
        let tracks = game.tracks().iter().enumerate();
        let entry = GameEntry {
            id: SongId::UNSET.game,
            name: game.name().to_owned(),
            code: game.code().map(str::to_owned),
            is_demo: path::is_demo(&path),
            files: vec![game.path().into()],
            path,
            member: member.map(StoredPath::from),
            profile_stamp: profiles.fingerprint(&identity),
            identity,
            drivers: drivers.join(", "),
            effect_count: game.fx_banks().first().map_or(0, |fx| fx.effects().count()),
            has_game_numbers: game.has_game_numbers(),
            is_project: game.container() == Container::Project,
            is_missing: false,
            songs: tracks.map(|(index, track)| song_entry(game, index, track)).collect(),
        };
        Self { entry, marks: game.tracks().iter().map(Marks::of).collect(), crc32: game.crc32() }
    }
}

fn song_entry(game: &Game, index: usize, track: &Track) -> SongEntry {
    let timing = Timing::adjusted(&track.song, track.params.speed_adjust.unwrap_or(0));
    SongEntry {
        id: SongId::UNSET,
        index,
        number: track.number,
        place: track.number,
        title: track.title.clone(),
        artist: track.artist.clone(),
        minigsf: track
            .rip
            .as_ref()
            .map(|rip| StoredPath(game.location().with_file_name(&rip.file_name))),
        game_numbers: track.game_numbers.clone(),
        address: track.song.address,
        channels: track.song.channels.len(),
        pass_frames: timing.frames,
        loop_frame: timing.loop_frame,
        is_hidden: false,
        is_extra: false,
        // Playing a song that the driver refuses will say why.
        length: PlayLength::of(game, track).unwrap_or(PlayLength::fixed(timing.frames)),
    }
}
