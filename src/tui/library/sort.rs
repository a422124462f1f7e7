//! The orders in which games and their songs can be shown.

use std::cmp::Reverse;

use crate::app::library::{GameEntry, SongEntry};
use crate::game::SongOrder;
use crate::render::RenderOptions;
use crate::source::names::NameOrder;
use crate::text;
use crate::tui::games::Games;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub(super) enum GameSort {
    /// Those that were opened since the start, and then the rest by name.
    #[default]
    Opened,
    Name,
    Newest,
    Path,
}

impl GameSort {
    pub(super) const ALL: [Self; 4] = [Self::Opened, Self::Name, Self::Newest, Self::Path];

    pub(super) fn description(self) -> &'static str {
        match self {
            Self::Opened => "by name, after those just opened",
            Self::Name => "by name",
            Self::Newest => "the newest first",
            Self::Path => "by folder and file",
        }
    }

    pub(super) fn sort(self, listed: &mut [&GameEntry], games: &Games) {
        listed.sort_by(|a, b| a.by_name(b));
        match self {
            Self::Opened => {
                listed
                    .sort_by_cached_key(|it| games.place_among_opened(it.id).unwrap_or(usize::MAX));
            }
            Self::Name => {}
            Self::Newest => listed.sort_by_key(|game| Reverse(game.id)),
            Self::Path => listed.sort_by_cached_key(|game| game.location()),
        }
    }
}

/// As [`SongOrder::tracks`], from what the library knows. `songs` come in the album's order, and
/// their lengths are those that are shown.
pub(super) fn songs(songs: &mut [&SongEntry], order: SongOrder, options: &RenderOptions) {
    match order {
        SongOrder::Album => {}
        SongOrder::Number => songs.sort_by_key(|song| song.number),
        SongOrder::Game => {
            songs.sort_by_key(|song| song.game_numbers.iter().copied().min().unwrap_or(u16::MAX));
        }
        SongOrder::Minigsf => songs.sort_by_cached_key(|song| {
            (song.minigsf().is_none(), song.minigsf().map(NameOrder::of))
        }),
        SongOrder::Title => songs.sort_by_cached_key(|song| text::folded(&song.title)),
        SongOrder::Length => songs.sort_by_cached_key(|song| song.frames(options)),
    }
}
