//! The games as the views see them: what the library knows of all, and the few that are loaded.

mod loading;
mod opening;

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

pub(crate) use opening::{Progress, Wish};

use self::loading::Slot;
use self::opening::Arrival;
use crate::Result;
use crate::app::library::{GameEntry, GameId, Library, Playlist, SongEntry, SongId};
use crate::app::watch::Watch;

/// What the library holds, read at one time. Reading it opens no game.
pub(crate) struct Contents {
    listed: Vec<GameEntry>,
    /// Games that are not listed, but whose songs a list names.
    others: Vec<GameEntry>,
    favourites: Vec<SongId>,
    playlists: Vec<Playlist>,
}

impl Contents {
    /// It also has the games of `wanted`.
    pub(crate) fn read(library: &Library, wanted: &[SongId]) -> Result<Self> {
        let listed = library.games()?;
        let favourites = library.favourites()?;
        let playlists = library.playlists()?;
        let in_playlists = playlists.iter().flat_map(|playlist| &playlist.songs);
        let mut known: HashSet<_> = listed.iter().map(|game| game.id).collect();
        let mut others = Vec::new();
        for song in wanted.iter().chain(&favourites).chain(in_playlists) {
            if known.insert(song.game) {
                others.extend(library.game(song.game)?);
            }
        }
        Ok(Self { listed, others, favourites, playlists })
    }
}

pub(crate) struct Games {
    pub(crate) library: Library,
    entries: HashMap<GameId, GameEntry>,
    listed: HashSet<GameId>,
    /// Those that were asked for since the start, each with its place in that order. The games of a
    /// folder share one.
    opened: HashMap<GameId, usize>,
    pub(crate) favourites: Vec<SongId>,
    pub(crate) playlists: Vec<Playlist>,
    /// Counts the changes to all of the above, so that a view can tell when it is out of date.
    version: u64,

    /// The least recently used first.
    slots: Vec<Slot>,
    /// How many loads have been started.
    loads: u64,

    /// How many requests to open files are still being served.
    openings: usize,
    arrival: Option<Arrival>,
    pub(crate) progress: Option<Progress>,
    /// Project folders that could not be opened, and are tried again when a file in them is saved.
    broken_projects: HashMap<PathBuf, Watch>,
}

impl Games {
    pub(crate) fn new(library: Library, contents: Contents) -> Self {
        let mut games = Self {
            library,
            entries: HashMap::new(),
            listed: HashSet::new(),
            opened: HashMap::new(),
            favourites: Vec::new(),
            playlists: Vec::new(),
            version: 0,
            slots: Vec::new(),
            loads: 0,
            openings: 0,
            arrival: None,
            progress: None,
            broken_projects: HashMap::new(),
        };
        games.take(contents);
        games
    }

    pub(crate) fn take(&mut self, contents: Contents) {
        self.listed = contents.listed.iter().map(|game| game.id).collect();
        for entry in contents.listed.into_iter().chain(contents.others) {
            self.update(entry);
        }
        self.set_lists(contents.favourites, contents.playlists);
    }

    pub(crate) fn set_lists(&mut self, favourites: Vec<SongId>, playlists: Vec<Playlist>) {
        self.favourites = favourites;
        self.playlists = playlists;
        self.version += 1;
    }

    fn update(&mut self, entry: GameEntry) {
        self.entries.insert(entry.id, entry);
        self.version += 1;
    }

    pub(crate) fn unlist(&mut self, game: GameId) {
        self.listed.remove(&game);
        self.opened.remove(&game);
        self.version += 1;
    }

    pub(crate) fn version(&self) -> u64 {
        self.version
    }

    /// The games to show, in no order. The demos make way for any other, unless they were asked for.
    pub(crate) fn listed(&self) -> Vec<&GameEntry> {
        let is_listed = |game: &&GameEntry| {
            self.listed.contains(&game.id) || self.opened.contains_key(&game.id)
        };
        let mut games: Vec<_> = self.entries.values().filter(is_listed).collect();
        if self.is_opening() || !self.opened.is_empty() || games.iter().any(|it| !it.is_demo) {
            games.retain(|game| !game.is_demo || self.opened.contains_key(&game.id));
        }
        games
    }

    /// A game's place among those that were asked for since the start.
    pub(crate) fn place_among_opened(&self, game: GameId) -> Option<usize> {
        self.opened.get(&game).copied()
    }

    pub(crate) fn entry(&self, game: GameId) -> Option<&GameEntry> {
        self.entries.get(&game)
    }

    pub(crate) fn song(&self, song: SongId) -> Option<(&GameEntry, &SongEntry)> {
        let game = self.entry(song.game)?;
        Some((game, game.song(song)?))
    }

    pub(crate) fn playlist(&self, name: &str) -> &[SongId] {
        let playlist = self.playlists.iter().find(|playlist| playlist.name == name);
        playlist.map_or(&[], |playlist| &playlist.songs)
    }
}
