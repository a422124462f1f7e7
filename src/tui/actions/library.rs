//! Opening, reloading and closing games, and the queue.

use std::path::{Path, PathBuf};

use crate::{Result, project};

use crate::args::outcome::Failure;
use crate::args::print::counted;
use crate::tui::jobs::{self, Report};
use crate::tui::state::{App, Entry, GameId, ItemKind, OpenGame, Overlay, Pane, SongId, View};

impl App {
    /// Starts opening files. Their games arrive as reports.
    pub(crate) fn open(&mut self, paths: Vec<PathBuf>) {
        let bytes = self.library.games().map(|(_, open)| open.game.image().bytes().len()).sum();
        let options = self.open_options.clone();
        (self.opening, self.shows_next_opened) = (self.opening + 1, true);
        self.jobs.start(move |report| jobs::open(&paths, &options, bytes, report));
    }

    pub(super) fn add_game(&mut self, open: OpenGame) -> Result<()> {
        for warning in open.game.warnings() {
            self.messages.warning(format_args!("{}: {warning}", open.game.name()));
        }
        let asked_for = match self.first_song.take() {
            Some(choice) => choice.chosen(&open.game),
            None => Ok(open.game.selected()),
        };
        let asked_for = asked_for.map(|track| track.map(|track| track.number - 1));
        let game = self.library.add(open);
        if !std::mem::take(&mut self.shows_next_opened) || self.is_typing() {
            return Ok(());
        }
        self.library.set_search("");
        self.select_game(game);
        match asked_for {
            Ok(Some(index)) => {
                self.view = View::Player;
                self.library.select(Entry::Song(SongId { game, index }));
                self.play(SongId { game, index })
            }
            Err(Failure::Error(error)) => Err(error),
            _ => Ok(()),
        }
    }

    pub(super) fn select_game(&mut self, game: GameId) {
        self.game = Some(game);
        let first = self.library.songs_of(game).first().copied();
        self.library.select(first.map_or(Entry::Game(game), Entry::Song));
    }

    pub(super) fn browse(&mut self) -> Result<()> {
        let beside = self.current_game().map(|open| open.game.path()).filter(|path| path.exists());
        let folders = [Some(&*self.picker.folder), beside.and_then(Path::parent)];
        let folder = folders.into_iter().flatten().find(|folder| folder.is_dir());
        self.picker.enter(&folder.map_or_else(|| ".".into(), Path::to_owned))?;
        self.overlay = Some(Overlay::Picker);
        Ok(())
    }

    pub(super) fn open_picked(&mut self) -> Result<()> {
        self.picker.selected().map_or(Ok(()), |(path, _)| self.pick(path))
    }

    /// Enters a plain folder, and opens anything else.
    pub(super) fn pick(&mut self, path: PathBuf) -> Result<()> {
        if path.is_dir() && !project::is_project(&path) {
            return self.picker.enter(&path);
        }
        self.open_from_picker(path);
        Ok(())
    }

    pub(super) fn open_whole(&mut self) {
        match self.picker.selected() {
            Some((path, ItemKind::Folder | ItemKind::Project)) => self.open_from_picker(path),
            _ => self.open_from_picker(self.picker.folder.clone()),
        }
    }

    fn open_from_picker(&mut self, path: PathBuf) {
        (self.overlay, self.view, self.pane) = (None, View::Library, Pane::Songs);
        // These two were meant for the files on the command line.
        (self.open_options.member, self.open_options.fx_file) = (None, None);
        self.open(vec![path]);
    }

    pub(super) fn close_game(&mut self) {
        let Some(game) = self.library.selected().map(Entry::game) else { return };
        if self.deck.piece.as_ref().is_some_and(|piece| piece.game == game) {
            self.deck.stop();
        }
        self.playlist.remap(|song| Some(song).filter(|song| song.game != game));
        self.library.close(game);
    }

    pub(super) fn enqueue(&mut self) {
        let songs = self.library.selected_songs();
        self.playlist.queue.extend(&songs);
        if songs.len() > 1 {
            self.messages.news(format_args!("Queued {}", counted(songs.len(), "song")));
        }
    }

    /// Removes the queue's chosen entry, or from the list of songs those that are selected there.
    pub(super) fn dequeue(&mut self) {
        if self.focus() == Pane::Queue {
            self.playlist.queue.remove(self.playlist.cursor.index());
        } else {
            let songs = self.library.selected_songs();
            self.playlist.queue.retain(|song| !songs.contains(song));
        }
    }

    /// Starts reloading each project folder in which a file has been saved.
    pub(crate) fn watch_projects(&mut self) {
        let is_saved = |(path, stamp): &mut (PathBuf, u64)| project::stamp(path) != *stamp;
        let saved: Vec<_> = self.broken_projects.extract_if(.., is_saved).map(|it| it.0).collect();
        if !saved.is_empty() {
            self.messages.dismiss();
            self.open(saved);
        }
        for id in self.library.ids() {
            let open = self.library.get_mut(id).filter(|it| it.stamp.is_some() && !it.is_reloading);
            let Some(open) = open else { continue };
            let stamp = Some(project::stamp(open.game.location()));
            if std::mem::replace(&mut open.stamp, stamp) != stamp {
                open.is_reloading = true;
                let game = open.game.clone();
                self.jobs.start(move |_| {
                    Report::Reloaded(id, game.reopen().map(|it| Box::new(OpenGame::new(it, stamp))))
                });
            }
        }
    }

    /// Puts a game's new version in place of the old, which stays if the new one has a mistake.
    pub(super) fn replace_game(&mut self, id: GameId, new: Result<Box<OpenGame>>) -> Result<()> {
        let Some(open) = self.library.get_mut(id) else { return Ok(()) };
        open.is_reloading = false;
        self.messages.dismiss();
        let old = std::mem::replace(open, *new?);
        if let (Ok(effects), Ok(before)) = (&mut open.effects, old.effects) {
            effects.succeed(before, true);
        }
        let game = open.game.clone();
        // Songs may have been added or taken out, which changes the numbers of the rest.
        let moved = |song: SongId| {
            let Some(before) = old.game.tracks().get(song.index).filter(|_| song.game == id) else {
                return Some(song);
            };
            let has_title = |index: &usize| game.tracks()[*index].title == before.title;
            let same_number = Some(song.index).filter(|&index| index < game.tracks().len());
            let by_title = same_number.into_iter().chain(0..game.tracks().len()).find(has_title);
            by_title.or(same_number).map(|index| SongId { game: id, index })
        };
        let selected = self.library.selected().and_then(Entry::song).and_then(moved);
        self.library.refresh();
        selected.into_iter().for_each(|song| self.library.select(Entry::Song(song)));
        self.playlist.remap(moved);
        self.comparison.games.take_if(|games| games.contains(&id));
        self.messages.news(format_args!("Reloaded {}", game.name()));
        game.warnings().iter().for_each(|warning| self.messages.warning(warning));

        let Some(playing) = self.deck.song_id().filter(|song| song.game == id) else {
            return Ok(());
        };
        match moved(playing).and_then(|song| self.piece(song)) {
            Some(piece) => self.deck.swap(piece)?,
            None => self.deck.stop(),
        }
        Ok(())
    }

    pub(super) fn apply_search(&mut self, words: &str) {
        if matches!(self.overlay, Some(Overlay::Picker)) {
            self.picker.set_search(words);
        } else {
            self.library.set_search(words);
        }
    }
}
