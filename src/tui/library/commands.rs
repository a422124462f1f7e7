//! Browsing, playing and queueing.

use super::sort::GameSort;
use super::{Group, Row};
use crate::app::library::{GameId, SongId, Source};
use crate::args::print::counted;
use crate::game::SongOrder;
use crate::tui::shell::{App, Pane};
use crate::tui::widgets::{Motion, cycle};

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Command {
    Fold,
    Unfold,
    FoldAll,
    PreviousGroup,
    NextGroup,
    ShowPlaying,
    NextSort,
    ToggleHidden,
    Rescan,

    Enqueue,
    EnqueueShown,
    PlayNext,
    /// Takes a song off the queue, the favourites or a playlist.
    Remove,
    /// Moves a song within the queue or a playlist.
    Shift(isize),
    ClearQueue,

    ToggleFavourite,
    AskPlaylist,
    AskPlaylistFile,
    AskEdit,
    RemoveGroup,
}

impl App {
    pub(crate) fn command_library(&mut self, command: Command) {
        let is_in_queue = self.focus() == Pane::Queue;
        match command {
            Command::Fold => self.fold(),
            Command::Unfold => self.unfold(),
            Command::FoldAll => self.fold_all(),
            Command::PreviousGroup => self.previous_group(),
            Command::NextGroup => self.next_group(),
            Command::ShowPlaying => self.show_playing_song(),
            Command::NextSort => self.next_sort(),
            Command::ToggleHidden => {
                self.library.shows_hidden = !self.library.shows_hidden;
                self.library.rebuild(&self.games);
            }
            Command::Rescan => self.rescan(),

            Command::Enqueue => self.enqueue(self.chosen_songs(), self.order.queue.len()),
            Command::EnqueueShown => {
                let songs = self.library.songs_from(&Source::Games, &self.games);
                self.enqueue(songs, self.order.queue.len());
            }
            Command::PlayNext if is_in_queue => self.move_in_queue(Motion::FIRST),
            Command::PlayNext => self.enqueue(self.chosen_songs(), 0),
            Command::Remove if is_in_queue => {
                self.order.queue.remove(self.library.queue_cursor.index());
            }
            Command::Remove => self.remove_from_list(),
            Command::Shift(steps) if is_in_queue => self.move_in_queue(Motion::Lines(steps)),
            Command::Shift(steps) => self.move_in_playlist(steps),
            Command::ClearQueue => self.order.queue.clear(),

            Command::ToggleFavourite => self.toggle_favourite(),
            Command::AskPlaylist => self.ask_playlist(),
            Command::AskPlaylistFile => self.ask_playlist_file(),
            Command::AskEdit => self.ask_edit(),
            Command::RemoveGroup => self.remove_group(),
        }
    }

    pub(crate) fn lost_in_library(&self, command: Command) -> Option<String> {
        if command != Command::RemoveGroup {
            return None;
        }
        let group = &self.library.selected()?.group;
        let name = group.name(&self.games);
        match group {
            Group::Favourites => None,
            Group::Playlist(_) => Some(format!("This deletes the playlist {name}.")),
            Group::Game(game) => self
                .unsaved_table_warning(*game)
                .or_else(|| Some(format!("This takes {name} off the list. Its file stays."))),
        }
    }

    pub(crate) fn library_panes(&self) -> Vec<Pane> {
        let mut panes = vec![Pane::Songs];
        if !self.uses.places.is_empty() {
            panes.push(Pane::Uses);
        }
        if !self.order.queue.is_empty() {
            panes.push(Pane::Queue);
        }
        panes
    }

    /// What a key applies to: the queue's chosen entry, or what is selected in the list.
    pub(super) fn chosen_songs(&self) -> Vec<SongId> {
        match self.focus() {
            Pane::Queue => vec![self.order.queue[self.library.queue_cursor.index()]],
            _ => self.library.selected_songs(&self.games),
        }
    }

    pub(crate) fn select_game(&mut self, game: GameId) {
        self.game = Some(game);
        self.library.reveal(Group::Game(game), None, &self.games);
    }

    /// The games that are shown, in their order.
    pub(crate) fn shown_games(&self) -> &[GameId] {
        &self.library.shown_games
    }

    pub(crate) fn show_playing_song(&mut self) {
        let Some(song) = self.deck.song_id() else { return };
        let in_game = Group::Game(song.game);
        if self.library.is_searching()
            && !self.library.songs_of(&in_game, &self.games).contains(&song)
        {
            self.library.set_search("", &self.games);
        }
        let in_source = Group::within(&self.order.source, song);
        let is_in_source = self.library.songs_of(&in_source, &self.games).contains(&song);
        let group = if is_in_source && !self.library.is_searching() { in_source } else { in_game };
        self.library.reveal(group, Some(song), &self.games);
        self.pane = Pane::Songs;
    }

    fn fold(&mut self) {
        match self.library.selected() {
            Some(row) if self.focus() == Pane::Songs => {
                self.library.set_folded(row.group.clone(), true, &self.games);
            }
            _ => self.next_pane(-1),
        }
    }

    fn unfold(&mut self) {
        match self.library.selected() {
            Some(row) if self.focus() == Pane::Songs && self.library.is_folded(&row.group) => {
                self.library.set_folded(row.group.clone(), false, &self.games);
            }
            _ => self.next_pane(1),
        }
    }

    fn fold_all(&mut self) {
        let is_any_unfolded = self.library.rows.iter().any(|row| row.member.is_some());
        for group in self.library.groups(&self.games) {
            self.library.folds.insert(group, is_any_unfolded);
        }
        self.library.rebuild(&self.games);
    }

    fn next_group(&mut self) {
        let rows = &self.library.rows;
        let mut later = self.library.cursor.index() + 1..rows.len();
        if let Some(heading) = later.find(|&index| rows[index].member.is_none()) {
            self.library.cursor.go(Motion::To(heading), rows.len());
        }
    }

    fn previous_group(&mut self) {
        let rows = &self.library.rows;
        let earlier = &rows[..self.library.cursor.index()];
        if let Some(heading) = earlier.iter().rposition(|row| row.member.is_none()) {
            self.library.cursor.go(Motion::To(heading), rows.len());
        }
    }

    /// Sorts the games from a heading, and the songs of each from a song.
    fn next_sort(&mut self) {
        let library = &mut self.library;
        if library.selected_song().is_some() {
            library.song_sort = cycle(&SongOrder::ALL, library.song_sort, 1);
            library.sorted_with = self.deck.options.clone();
        } else {
            library.game_sort = cycle(&GameSort::ALL, library.game_sort, 1);
            self.messages.news(format_args!("Games {}", library.game_sort.description()));
        }
        library.rebuild(&self.games);
    }

    /// Plays the song under the cursor or a heading's first, and goes on in its list.
    pub(crate) fn play_selection(&mut self) {
        let Some(Row { group, member }) = self.library.selected().cloned() else { return };
        let Some(&song) = self.library.selected_songs(&self.games).first() else { return };
        if member.is_none() {
            self.library.reveal(group.clone(), Some(song), &self.games);
        }
        self.order.source = group.source();
        self.order.place = member.map_or(0, |member| member.index);
        self.play(song);
    }

    pub(crate) fn play_from_queue(&mut self) {
        let song = self.order.queue.remove(self.library.queue_cursor.index());
        self.play(song);
    }

    fn enqueue(&mut self, songs: Vec<SongId>, place: usize) {
        if songs.len() > 1 {
            self.messages.news(format_args!("Queued {}", counted(songs.len(), "song")));
        }
        self.order.queue.splice(place..place, songs);
    }

    fn move_in_queue(&mut self, motion: Motion) {
        let cursor = &mut self.library.queue_cursor;
        let from = cursor.index();
        cursor.go(motion, self.order.queue.len());
        let song = self.order.queue.remove(from);
        self.order.queue.insert(cursor.index(), song);
    }

    fn remove_group(&mut self) {
        match self.library.selected().map(|row| row.group.clone()) {
            Some(Group::Game(game)) => self.remove_game(game),
            Some(Group::Playlist(name)) => {
                self.change_lists(move |library| library.delete_playlist(&name));
            }
            Some(Group::Favourites) | None => {}
        }
    }

    fn remove_game(&mut self, game: GameId) {
        if self.deck.piece.as_ref().is_some_and(|piece| piece.game == game) {
            self.deck.stop();
        }
        self.order.queue.retain(|song| song.game != game);
        self.effects.forget(game);
        self.game = None;
        self.games.unlist(game);
        let library = self.games.library.clone();
        self.jobs.save(move || library.remove(game));
    }
}
