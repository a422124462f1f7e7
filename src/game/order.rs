//! The order of a game's tracks, and their places in its album.

use std::collections::HashSet;

use super::{Container, Game, Track};
use crate::engine::Timing;
use crate::source::names::NameOrder;
use crate::text;

/// An order in which to list, play or write a game's tracks.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub(crate) enum SongOrder {
    /// As a GSF set's ripper, a playlist, the profile or the game has them
    #[default]
    Album,
    /// As they lie in the file
    Number,
    /// By the game's own numbers
    Game,
    /// By the names of a GSF set's files
    Minigsf,
    /// By title, in any case
    Title,
    /// The shortest first
    Length,
}

impl SongOrder {
    pub(crate) const ALL: [Self; 6] =
        [Self::Album, Self::Number, Self::Game, Self::Minigsf, Self::Title, Self::Length];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Album => "album",
            Self::Number => "number",
            Self::Game => "game number",
            Self::Minigsf => "minigsf",
            Self::Title => "title",
            Self::Length => "length",
        }
    }

    /// Indexes into [`Game::tracks`]. Tracks without a game number or a minigsf come last in those
    /// orders.
    pub(crate) fn indexes(self, game: &Game) -> Vec<usize> {
        let tracks = game.tracks();
        match self {
            Self::Album => indexes_by(tracks, |track| track.place),
            Self::Number => indexes_by(tracks, |track| track.number),
            Self::Game => indexes_by(tracks, by_game_number),
            Self::Minigsf => indexes_by(tracks, |track| {
                let name = track.rip.as_ref().map(|rip| NameOrder::of(&rip.file_name));
                (name.is_none(), name)
            }),
            Self::Title => indexes_by(tracks, |track| text::folded(&track.title)),
            Self::Length => indexes_by(tracks, |track| Timing::of(&track.song).frames),
        }
    }

    pub(crate) fn tracks(self, game: &Game) -> Vec<&Track> {
        self.indexes(game).into_iter().map(|index| &game.tracks[index]).collect()
    }
}

fn indexes_by<Key: Ord>(tracks: &[Track], key: impl Fn(&Track) -> Key) -> Vec<usize> {
    let mut indexes: Vec<_> = (0..tracks.len()).collect();
    indexes.sort_by_cached_key(|&index| key(&tracks[index]));
    indexes
}

fn by_game_number(track: &Track) -> (bool, Option<u16>, usize) {
    (track.game_numbers.is_empty(), track.game_numbers.first().copied(), track.number)
}

impl Game {
    /// Makes `order` the album's: the tracks move, and their places are counted anew.
    pub(crate) fn sort(&mut self, order: SongOrder) {
        if order == SongOrder::Album {
            return;
        }
        self.tracks = order.tracks(self).into_iter().cloned().collect();
        self.tracks.sort_by_key(|track| track.is_hidden);
        self.count_places();
    }

    /// Puts the tracks in the album's order. Those that claim a place get it, and the others fill
    /// the rest in turn.
    pub(super) fn arrange(&mut self) {
        let turn = |track: &Track| track.own.turn.unwrap_or(usize::MAX);
        self.tracks.sort_by_key(|track| (track.is_hidden, turn(track), by_game_number(track)));
        let mut taken = HashSet::new();
        let mut others = Vec::new();
        for track in &mut self.tracks {
            match claimed_place(track) {
                Some(place) if taken.insert(place) => track.place = place,
                _ => others.push(track),
            }
        }
        let last_claimed = taken.iter().max().copied().unwrap_or(0);
        let mut place = 0;
        for track in others {
            place = 1 + if track.is_hidden { place.max(last_claimed) } else { place };
            while taken.contains(&place) {
                place += 1;
            }
            track.place = place;
        }
        self.tracks.sort_by_key(|track| track.place);
        // The rest of a lone minigsf's set is unknown, so its place may lie beyond all the others.
        if self.container != Container::Gsf {
            self.count_places();
        }
    }

    fn count_places(&mut self) {
        for (place, track) in (1..).zip(&mut self.tracks) {
            track.place = place;
        }
    }
}

/// A playlist's order is its own.
fn claimed_place(track: &Track) -> Option<usize> {
    if track.is_hidden || track.own.is_listed {
        return None;
    }
    track.settings.place.map(|place| place.get().into()).or(track.own.place)
}
