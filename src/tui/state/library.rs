//! The open games, and their songs as a list that can be searched and sorted.

use std::sync::Arc;

use crate::engine::Timing;
use crate::game::{Game, Track};

use super::cursor::{Cursor, Motion};
use super::effects::EffectTable;
use super::uses::Uses;

/// Stays the same while other games are opened and closed.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct GameId(u64);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct SongId {
    pub(crate) game: GameId,
    /// Its place in [`Game::tracks`].
    pub(crate) index: usize,
}

/// A game, and what is worked out from it once.
#[derive(Debug)]
pub(crate) struct OpenGame {
    pub(crate) game: Arc<Game>,
    /// One for each track.
    pub(crate) timings: Vec<Timing>,
    /// Or why there is none.
    pub(crate) effects: crate::Result<EffectTable>,
    /// Which of the game's banks those are.
    pub(crate) bank: usize,
    pub(crate) uses: Uses,
    /// For a project folder, the state of its files when they were last read.
    pub(crate) stamp: Option<u64>,
    pub(crate) is_reloading: bool,
}

impl OpenGame {
    pub(crate) fn new(game: Game, stamp: Option<u64>) -> Self {
        Self {
            timings: game.tracks().iter().map(|track| Timing::of(&track.song)).collect(),
            effects: EffectTable::of(&game, 0),
            bank: 0,
            uses: Uses::default(),
            game: Arc::new(game),
            stamp,
            is_reloading: false,
        }
    }

    pub(crate) fn has_unsaved_table(&self) -> bool {
        self.effects.as_ref().is_ok_and(EffectTable::is_unsaved)
    }
}

/// A line of the list.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Entry {
    Game(GameId),
    Song(SongId),
}

impl Entry {
    pub(crate) fn game(self) -> GameId {
        match self {
            Self::Game(game) | Self::Song(SongId { game, .. }) => game,
        }
    }

    pub(crate) fn song(self) -> Option<SongId> {
        if let Self::Song(song) = self { Some(song) } else { None }
    }
}

/// The order of the songs within each game.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub(crate) enum Sort {
    #[default]
    Number,
    GameNumber,
    Title,
    Length,
}

impl Sort {
    pub(crate) const ALL: [Self; 4] = [Self::Number, Self::GameNumber, Self::Title, Self::Length];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Number => "number",
            Self::GameNumber => "game number",
            Self::Title => "title",
            Self::Length => "length",
        }
    }
}

#[derive(Debug, Default)]
pub(crate) struct Library {
    games: Vec<(GameId, OpenGame)>,
    ever_opened: u64,
    entries: Vec<Entry>,
    pub(crate) cursor: Cursor,
    sort: Sort,
    search: String,
}

impl Library {
    /// Adds a game. One that is open already is left as it is.
    pub(crate) fn add(&mut self, open: OpenGame) -> GameId {
        let place = |game: &Game| {
            let path = game.path().canonicalize().unwrap_or_else(|_| game.path().into());
            (path, game.member().map(ToOwned::to_owned))
        };
        let is_same =
            |known: &Game| known.name() == open.game.name() && place(known) == place(&open.game);
        if let Some((id, _)) = self.games().find(|(_, known)| is_same(&known.game)) {
            return id;
        }
        self.ever_opened += 1;
        let id = GameId(self.ever_opened);
        self.games.push((id, open));
        self.refresh();
        id
    }

    pub(crate) fn close(&mut self, id: GameId) {
        self.games.retain(|(known, _)| *known != id);
        self.refresh();
    }

    pub(crate) fn games(&self) -> impl Iterator<Item = (GameId, &OpenGame)> {
        self.games.iter().map(|(id, open)| (*id, open))
    }

    pub(crate) fn ids(&self) -> Vec<GameId> {
        self.games().map(|(id, _)| id).collect()
    }

    pub(crate) fn get(&self, id: GameId) -> Option<&OpenGame> {
        self.games().find(|(known, _)| *known == id).map(|(_, open)| open)
    }

    /// Call [`Self::refresh`] after changing its songs.
    pub(crate) fn get_mut(&mut self, id: GameId) -> Option<&mut OpenGame> {
        self.games.iter_mut().find(|(known, _)| *known == id).map(|(_, open)| open)
    }

    pub(crate) fn track(&self, song: SongId) -> Option<(&OpenGame, &Track)> {
        let open = self.get(song.game)?;
        Some((open, open.game.tracks().get(song.index)?))
    }

    pub(crate) fn entries(&self) -> &[Entry] {
        &self.entries
    }

    pub(crate) fn selected(&self) -> Option<Entry> {
        self.entries.get(self.cursor.index()).copied()
    }

    /// The song under the cursor, or those that show of the game under it.
    pub(crate) fn selected_songs(&self) -> Vec<SongId> {
        let selected = self.selected();
        let songs = self.entries.iter().filter_map(|entry| entry.song());
        songs
            .filter(|&song| {
                [Entry::Song(song), Entry::Game(song.game)].map(Some).contains(&selected)
            })
            .collect()
    }

    pub(crate) fn select(&mut self, entry: Entry) {
        let index = self.entries.iter().position(|&known| known == entry);
        self.cursor.go(index.map_or(Motion::Lines(0), Motion::To), self.entries.len());
    }

    /// A game's songs in the list's order, whatever is being searched for.
    pub(crate) fn songs_of(&self, game: GameId) -> Vec<SongId> {
        let Some(open) = self.get(game) else { return Vec::new() };
        let tracks = open.game.tracks();
        let mut indices: Vec<usize> = (0..tracks.len()).collect();
        match self.sort {
            Sort::Number => {}
            Sort::GameNumber => indices.sort_by_key(|&index| {
                tracks[index].game_numbers.iter().copied().min().unwrap_or(u16::MAX)
            }),
            Sort::Title => indices.sort_by_cached_key(|&index| tracks[index].title.to_lowercase()),
            Sort::Length => indices.sort_by_key(|&index| open.timings[index].frames),
        }
        indices.into_iter().map(|index| SongId { game, index }).collect()
    }

    pub(crate) fn songs(&self) -> Vec<SongId> {
        self.games().flat_map(|(id, _)| self.songs_of(id)).collect()
    }

    pub(crate) fn sort(&self) -> Sort {
        self.sort
    }

    pub(crate) fn set_sort(&mut self, sort: Sort) {
        self.sort = sort;
        self.refresh();
    }

    pub(crate) fn search(&self) -> &str {
        &self.search
    }

    /// Shows only the songs that have every word of `search`, and goes to the first.
    pub(crate) fn set_search(&mut self, search: &str) {
        search.trim().clone_into(&mut self.search);
        self.refresh();
        if !self.search.is_empty() {
            self.cursor.go(Motion::To(1), self.entries.len());
        }
    }

    /// Lists the games again, and keeps the cursor on its entry.
    pub(crate) fn refresh(&mut self) {
        let selected = self.selected();
        let mut entries = Vec::new();
        for (id, _) in self.games() {
            let mut songs = self.songs_of(id);
            songs.retain(|&song| self.is_found(song));
            if self.search.is_empty() || !songs.is_empty() {
                entries.push(Entry::Game(id));
                entries.extend(songs.into_iter().map(Entry::Song));
            }
        }
        self.entries = entries;
        if let Some(entry) = selected {
            self.select(entry);
        }
    }

    fn is_found(&self, song: SongId) -> bool {
        self.search.is_empty()
            || self.track(song).is_some_and(|(open, track)| {
                let text = format!("{} {} {}", track.title, track.artist, open.game.name());
                has_every_word(&text, &self.search)
            })
    }
}

pub(super) fn has_every_word(text: &str, words: &str) -> bool {
    let text = text.to_lowercase();
    words.to_lowercase().split_whitespace().all(|word| text.contains(word))
}
