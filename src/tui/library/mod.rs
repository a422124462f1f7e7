//! The Library view: favourites, playlists and games as one list that folds, and the queue.

mod commands;
mod draw;
mod edit;
mod keys;
mod playlists;
mod song_list;
mod sort;

use std::collections::HashMap;

pub(crate) use commands::Command;
pub(crate) use draw::{DETAILS_HEIGHT, details, draw, queue};
pub(crate) use keys::{KEYS, QUEUE_KEYS};
pub(crate) use song_list::SongList;

use self::sort::GameSort;
use super::games::Games;
use super::widgets::{Cursor, Motion};
use crate::app::library::{GameEntry, GameId, Search, SongId, Source};
use crate::game::SongOrder;
use crate::render::RenderOptions;

/// Up to this many games show their songs unasked.
const FEW_GAMES: usize = 4;

/// Songs under one heading.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) enum Group {
    Favourites,
    Playlist(String),
    Game(GameId),
}

impl Group {
    /// The list in which play goes on after one of its songs.
    fn source(&self) -> Source {
        match self {
            Self::Favourites => Source::Favourites,
            Self::Playlist(name) => Source::Playlist(name.clone()),
            Self::Game(_) => Source::Games,
        }
    }

    /// The group that shows `song` as a part of `source`.
    fn within(source: &Source, song: SongId) -> Self {
        match source {
            Source::Favourites => Self::Favourites,
            Source::Playlist(name) => Self::Playlist(name.clone()),
            Source::Games => Self::Game(song.game),
        }
    }

    pub(crate) fn name<'a>(&'a self, games: &'a Games) -> &'a str {
        match self {
            Self::Favourites => "Favourites",
            Self::Playlist(name) => name,
            Self::Game(game) => games.entry(*game).map_or("", |game| &game.name),
        }
    }
}

/// A line of the list.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Row {
    pub(crate) group: Group,
    /// `None` for the group's heading.
    pub(crate) member: Option<Member>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Member {
    pub(crate) song: SongId,
    /// Its index in the group. A playlist may have a song twice.
    index: usize,
}

#[derive(Debug, Default)]
pub(crate) struct LibraryView {
    rows: Vec<Row>,
    /// The [`Games::version`] that the rows were made from.
    version: u64,
    /// What the list has of games, folded or not.
    shown_games: Vec<GameId>,
    song_count: usize,
    pub(crate) cursor: Cursor,
    pub(crate) queue_cursor: Cursor,
    game_sort: GameSort,
    song_sort: SongOrder,
    /// The options by which songs are sorted by length.
    sorted_with: RenderOptions,
    words: String,
    search: Search,
    /// The groups that the user has folded or unfolded.
    folds: HashMap<Group, bool>,
    shows_hidden: bool,
    /// The playlist that was last added to, which is offered again.
    last_playlist: Option<String>,
}

impl LibraryView {
    pub(crate) fn rows(&self) -> &[Row] {
        &self.rows
    }

    pub(crate) fn selected(&self) -> Option<&Row> {
        self.rows.get(self.cursor.index())
    }

    pub(crate) fn selected_song(&self) -> Option<SongId> {
        Some(self.selected()?.member?.song)
    }

    pub(crate) fn selected_game(&self) -> Option<GameId> {
        match self.selected()? {
            Row { member: Some(member), .. } => Some(member.song.game),
            Row { group: Group::Game(game), .. } => Some(*game),
            Row { .. } => None,
        }
    }

    /// The song under the cursor, or those of the heading under it.
    pub(crate) fn selected_songs(&self, games: &Games) -> Vec<SongId> {
        match self.selected() {
            Some(Row { member: Some(member), .. }) => vec![member.song],
            Some(heading) => self.songs_of(&heading.group, games),
            None => Vec::new(),
        }
    }

    pub(crate) fn is_searching(&self) -> bool {
        !self.search.is_empty()
    }

    pub(crate) fn search_words(&self) -> &str {
        &self.words
    }

    /// A group's songs as they are shown when it is unfolded.
    pub(crate) fn songs_of(&self, group: &Group, games: &Games) -> Vec<SongId> {
        self.members(group, games).iter().map(|member| member.song).collect()
    }

    fn members(&self, group: &Group, games: &Games) -> Vec<Member> {
        let songs = match group {
            Group::Favourites => games.favourites.clone(),
            Group::Playlist(name) => games.playlist(name).to_vec(),
            Group::Game(game) => games.entry(*game).map_or(Vec::new(), |it| self.songs_in(it)),
        };
        let members = songs.into_iter().enumerate().map(|(index, song)| Member { song, index });
        members.filter(|member| games.song(member.song).is_some()).collect()
    }

    fn songs_in(&self, game: &GameEntry) -> Vec<SongId> {
        let mut songs: Vec<_> = game.songs.iter().collect();
        songs.retain(|song| self.shows_hidden || !song.is_hidden);
        if self.is_searching() {
            songs.retain(|song| self.search.finds(game, song));
        }
        sort::songs(&mut songs, self.song_sort, &self.sorted_with);
        songs.iter().map(|song| song.id).collect()
    }

    /// The songs of every game that is shown.
    pub(crate) fn shown_songs(&self, games: &Games) -> Vec<SongId> {
        let shown = self.shown_games.iter().filter_map(|&game| games.entry(game));
        shown.flat_map(|game| self.songs_in(game)).collect()
    }

    /// The songs that play in turn. A search limits them to what it finds.
    pub(crate) fn songs_from(&self, source: &Source, games: &Games) -> Vec<SongId> {
        let mut songs = match source {
            Source::Favourites if !self.is_searching() => self.songs_of(&Group::Favourites, games),
            Source::Playlist(name) if !self.is_searching() => {
                self.songs_of(&Group::Playlist(name.clone()), games)
            }
            _ => {
                let mut shown = self.shown_songs(games);
                shown.retain(|&song| games.song(song).is_some_and(|(_, song)| !song.is_hidden));
                shown
            }
        };
        songs.retain(|song| games.entry(song.game).is_some_and(|game| !game.is_missing));
        songs
    }

    fn is_folded(&self, group: &Group) -> bool {
        match (self.folds.get(group), group) {
            _ if self.is_searching() => false,
            (Some(&is_folded), _) => is_folded,
            (None, Group::Game(_)) => self.shown_games.len() > FEW_GAMES,
            (None, _) => true,
        }
    }

    fn set_folded(&mut self, group: Group, is_folded: bool, games: &Games) {
        self.folds.insert(group, is_folded);
        self.rebuild(games);
    }

    /// Shows only the songs that have every one of `words`, and goes to the first.
    pub(crate) fn set_search(&mut self, words: &str, games: &Games) {
        words.trim().clone_into(&mut self.words);
        self.search = Search::new(words);
        let found = self.selected().filter(|row| row.member.is_some()).cloned();
        self.rebuild(games);
        if self.is_searching() {
            self.cursor.go(Motion::To(1), self.rows.len());
        } else if let Some(Row { group, member: Some(member) }) = found {
            self.reveal(group, Some(member.song), games);
        }
    }

    /// Keeps the rows up to date with the library.
    pub(crate) fn follow(&mut self, games: &Games) {
        if self.version != games.version() {
            self.rebuild(games);
        }
    }

    /// Makes the rows again, and keeps the cursor on its own.
    fn rebuild(&mut self, games: &Games) {
        let selected = self.selected().cloned();
        let mut listed = games.listed();
        self.game_sort.sort(&mut listed, games);
        self.shown_games.clear();
        self.song_count = 0;
        for game in listed {
            let count = self.songs_in(game).len();
            if count > 0 || !self.is_searching() {
                self.shown_games.push(game.id);
                self.song_count += count;
            }
        }
        let mut rows = Vec::new();
        for group in self.groups(games) {
            rows.push(Row { group: group.clone(), member: None });
            if !self.is_folded(&group) {
                for member in self.members(&group, games) {
                    rows.push(Row { group: group.clone(), member: Some(member) });
                }
            }
        }
        self.rows = rows;
        self.version = games.version();
        match selected {
            Some(row) => self.select(&row.group, row.member.map(|member| member.song)),
            None => self.cursor.go(Motion::FIRST, self.rows.len()),
        }
    }

    /// A search looks through the games alone, so that it finds each song once.
    fn groups(&self, games: &Games) -> Vec<Group> {
        let mut groups = Vec::new();
        if !self.is_searching() {
            if !games.favourites.is_empty() {
                groups.push(Group::Favourites);
            }
            groups.extend(games.playlists.iter().map(|it| Group::Playlist(it.name.clone())));
        }
        groups.extend(self.shown_games.iter().copied().map(Group::Game));
        groups
    }

    /// Goes to the nearest row of a song or, without one, to the heading. If the song has left an
    /// unfolded group, the cursor stays where it was.
    fn select(&mut self, group: &Group, song: Option<SongId>) {
        let song = if self.is_folded(group) { None } else { song };
        let is_wanted = |row: &Row| row.group == *group && row.member.map(|it| it.song) == song;
        let wanted = self.rows.iter().enumerate().filter(|(_, row)| is_wanted(row));
        let nearest =
            wanted.map(|(index, _)| index).min_by_key(|it| it.abs_diff(self.cursor.index()));
        self.cursor.go(nearest.map_or(Motion::Lines(0), Motion::To), self.rows.len());
    }

    /// Unfolds a group, and goes to one of its songs, or else to its first.
    fn reveal(&mut self, group: Group, song: Option<SongId>, games: &Games) {
        self.set_folded(group.clone(), false, games);
        let song = song.or_else(|| self.songs_of(&group, games).first().copied());
        self.select(&group, song);
    }

    /// A cursor that was on the playing song follows to the next.
    pub(crate) fn follow_playing(&mut self, playing: SongId, next: SongId, source: &Source) {
        if self.selected_song() == Some(playing) {
            let source = if self.is_searching() { &Source::Games } else { source };
            self.select(&Group::within(source, next), Some(next));
        }
    }
}
