//! Favourites and playlists. Each change is made in the library and read back, so that it adds to
//! what another workstation has done.

use super::{Group, Row};
use crate::Result;
use crate::app::library::{Library, Playlist, SongId, Source};
use crate::args::print::counted;
use crate::tui::dialogs::{Answered, Field, Form};
use crate::tui::shell::{App, Pane};
use crate::tui::widgets::Motion;

const NAME: &str = "Name";
const PLAYLIST: &str = "Playlist";
const NEW_NAME: &str = "Or a new one";

/// The lists as they are after a change.
struct Lists {
    favourites: Vec<SongId>,
    playlists: Vec<Playlist>,
}

impl Lists {
    fn read(library: &Library) -> Result<Self> {
        Ok(Self { favourites: library.favourites()?, playlists: library.playlists()? })
    }
}

impl App {
    pub(super) fn change_lists(
        &mut self,
        change: impl FnOnce(&Library) -> Result<()> + Send + 'static,
    ) {
        let library = self.games.library.clone();
        self.jobs.save_awaited(
            move || {
                change(&library)?;
                Lists::read(&library)
            },
            |app, lists| {
                app.take_lists(lists?);
                Ok(())
            },
        );
    }

    fn take_lists(&mut self, lists: Lists) {
        self.games.set_lists(lists.favourites, lists.playlists);
        self.library.follow(&self.games);
    }

    /// Several songs become favourites unless they all are.
    pub(super) fn toggle_favourite(&mut self) {
        let songs = self.chosen_songs();
        let is_on_heading = self.focus() == Pane::Songs && self.library.selected_song().is_none();
        let is_favourites = self.library.selected().is_some_and(|it| it.group == Group::Favourites);
        if is_on_heading && is_favourites {
            // One key must not empty the whole list.
            return;
        }
        let is_wanted = !songs.iter().all(|song| self.games.favourites.contains(song));
        self.change_lists(move |library| {
            songs.into_iter().try_for_each(|song| library.set_favourite(song, is_wanted))
        });
    }

    /// Takes the chosen song off the list in which it stands, and a game's songs off the queue.
    pub(super) fn remove_from_list(&mut self) {
        match self.library.selected().cloned() {
            Some(Row { group: Group::Favourites, member: Some(member) }) => {
                self.change_lists(move |library| library.set_favourite(member.song, false));
            }
            Some(Row { group: Group::Playlist(name), member: Some(member) }) => {
                self.change_lists(move |it| {
                    it.remove_from_playlist(&name, member.index, member.song)
                });
            }
            _ => {
                let songs = self.chosen_songs();
                self.order.queue.retain(|song| !songs.contains(song));
            }
        }
    }

    pub(super) fn move_in_playlist(&mut self, steps: isize) {
        let library = &mut self.library;
        let Some(Row { group: Group::Playlist(name), member: Some(moved) }) =
            library.selected().cloned()
        else {
            self.messages
                .news("Songs move within the queue or a playlist; c sets an album's order");
            return;
        };
        let beside = library.rows.get(library.cursor.index().saturating_add_signed(steps));
        let Some(passed) = beside.and_then(|row| row.member) else { return };
        if passed.song == moved.song {
            library.cursor.go(Motion::Lines(steps), library.rows.len());
        }
        self.change_lists(move |it| {
            it.move_in_playlist(&name, moved.index, passed.index, moved.song)
        });
    }

    /// From the queue it takes the whole queue.
    fn songs_for_playlist(&self) -> Vec<SongId> {
        match self.focus() {
            Pane::Queue => self.order.queue.clone(),
            _ => self.chosen_songs(),
        }
    }

    pub(super) fn ask_playlist(&mut self) {
        let songs = self.songs_for_playlist();
        if songs.is_empty() {
            return;
        }
        let names: Vec<_> = self.games.playlists.iter().map(|it| it.name.clone()).collect();
        let title = format!("Add {} to a playlist", counted(songs.len(), "song"));
        if names.is_empty() {
            let fields = vec![Field::text(NAME, "", "of a new playlist")];
            self.ask(Form::new(title, fields, move |app, form| {
                app.add_to_playlist(form, form.text(NAME), &songs)
            }));
            return;
        }
        let last = names.iter().position(|name| Some(name) == self.library.last_playlist.as_ref());
        let fields = vec![
            Field::choice(PLAYLIST, names, last.unwrap_or(0)),
            Field::text(NEW_NAME, "", "its name"),
        ];
        self.ask(Form::new(title, fields, move |app, form| {
            let is_new = !form.text(NEW_NAME).is_empty();
            app.add_to_playlist(form, form.text(if is_new { NEW_NAME } else { PLAYLIST }), &songs)
        }));
    }

    fn add_to_playlist(&mut self, form: &Form, name: &str, songs: &[SongId]) -> Answered {
        let news = format!("Added {} to {name}", counted(songs.len(), "song"));
        let library = self.games.library.clone();
        let name = name.to_owned();
        let songs = songs.to_vec();
        self.library.last_playlist = Some(name.clone());
        self.save_answers(
            form,
            move || {
                library.add_to_playlist(&name, &songs)?;
                Lists::read(&library)
            },
            |app, lists| {
                app.take_lists(lists);
                app.messages.news(news);
                Ok(())
            },
        )
    }

    pub(super) fn ask_playlist_name(&mut self, old: String) {
        let fields = vec![Field::text(NAME, &old, "")];
        self.ask(Form::new("Rename playlist", fields, move |app, form| {
            app.rename_playlist(form, old.clone(), form.text(NAME).to_owned())
        }));
    }

    fn rename_playlist(&mut self, form: &Form, old: String, new: String) -> Answered {
        let library = self.games.library.clone();
        let was_source = self.order.source == Source::Playlist(old.clone());
        self.save_answers(
            form,
            move || {
                library.rename_playlist(&old, &new)?;
                Ok((new, Lists::read(&library)?))
            },
            move |app, (name, lists)| {
                app.take_lists(lists);
                if was_source {
                    app.order.source = Source::Playlist(name.clone());
                }
                app.library.select(&Group::Playlist(name), None);
                Ok(())
            },
        )
    }

    /// Keeps the songs of a playlist file as a playlist, unless one has just these, and shows it.
    pub(crate) fn take_playlist(&mut self, name: String, songs: Vec<SongId>) {
        let library = self.games.library.clone();
        let keep = move || {
            let same = library.playlists()?.into_iter().find(|playlist| playlist.songs == songs);
            let name = match same {
                Some(playlist) => playlist.name,
                None => library.create_playlist(&name, &songs)?,
            };
            Ok((name, Lists::read(&library)?))
        };
        self.jobs.save_awaited(keep, |app, kept| {
            let (name, lists) = kept?;
            app.take_lists(lists);
            app.library.reveal(Group::Playlist(name), None, &app.games);
            Ok(())
        });
    }
}
