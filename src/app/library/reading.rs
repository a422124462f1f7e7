//! Reading an input, and keeping of its games only what the library shows.

use serde::{Deserialize, Serialize};

use super::entry::{GameEntry, SongEntry, SongId};
use super::input::Input;
use super::length::PlayLength;
use super::path::{self, StoredPath};
use super::songs::Marks;
use crate::app::open;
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
    /// Kinds of file that are not read, such as RAR.
    pub(super) unread: Vec<String>,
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
        for game in open::games(&input.paths(), options) {
            match game {
                Ok(game) => reading.games.push(Description::of(&game, &options.profiles)),
                Err(error) => {
                    let list = match error.kind() {
                        ErrorKind::NoGaxData => &mut reading.problems.without_music,
                        ErrorKind::Unsupported => &mut reading.problems.unread,
                        _ => &mut reading.problems.failures,
                    };
                    list.push(error.to_string());
                    reading.was_refused |= matches!(error.kind(), ErrorKind::Io(_));
                }
            }
        }
        reading
    }
}

impl Problems {
    pub(super) fn append(&mut self, more: &Self, is_wanted: impl Fn(&str) -> bool) {
        let wanted = |messages: &[String]| -> Vec<String> {
            messages.iter().filter(|message| is_wanted(message)).cloned().collect()
        };
        self.without_music.extend(wanted(&more.without_music));
        self.unread.extend(wanted(&more.unread));
        self.failures.extend(wanted(&more.failures));
    }
}

impl Description {
    pub(super) fn of(game: &Game, profiles: &Profiles) -> Self {
        let identity = game.profile().identity();
        let (path, member) = game.origin();
        let drivers: Vec<_> = game.drivers().iter().map(ToString::to_string).collect();
        let tracks = game.tracks().iter().enumerate();
        let entry = GameEntry {
            id: SongId::UNSET.game,
            name: game.name().to_owned(),
            code: game.code().map(str::to_owned),
            is_demo: path::is_demo(&path),
            files: game.files().iter().cloned().map(StoredPath).collect(),
            path,
            member: member.map(StoredPath),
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
        place: track.place,
        title: track.title.clone(),
        artist: track.artist.clone(),
        minigsf: track.rip.as_ref().map(|rip| StoredPath(rip.location.clone())),
        game_numbers: track.game_numbers.clone(),
        address: track.song.address,
        channels: track.song.channels.len(),
        params: track.params.clone(),
        pass_frames: timing.frames,
        loop_frame: timing.loop_frame,
        is_hidden: track.is_hidden,
        is_extra: track.is_extra,
        // Playing a song that the driver refuses will say why.
        length: PlayLength::of(game, track).unwrap_or(PlayLength::fixed(timing.frames)),
    }
}
