//! Editing a song or a game's name in place. The changes are kept in the user's profile.

use std::path::PathBuf;
use std::time::Duration;

use super::{Group, Row};
use crate::app::library::{GameEntry, GameId, SongEntry, SongId};
use crate::app::profiles;
use crate::game::Game;
use crate::profile::SongSettings;
use crate::tui::dialogs::{Answered, Field, Form};
use crate::tui::shell::{App, Pane};
use crate::{Error, Result};

const NAME: &str = "Name";
const TITLE: &str = "Title";
const ARTIST: &str = "Artist";
const LOOPS: &str = "Loops";
const LENGTH: &str = "Length";
const FADE: &str = "Fade";
const PLACE: &str = "Place";
const HIDDEN: &str = "Hidden";

fn song_in(game: &GameEntry, song: SongId) -> Result<&SongEntry> {
    game.song(song).ok_or_else(|| Error::request("the song is no longer there"))
}

impl App {
    pub(super) fn ask_edit(&mut self) {
        if self.focus() == Pane::Queue {
            return self.ask_song(self.chosen_songs()[0]);
        }
        match self.library.selected() {
            Some(Row { member: Some(member), .. }) => self.ask_song(member.song),
            Some(Row { group: Group::Game(game), .. }) => self.ask_game_name(*game),
            Some(Row { group: Group::Playlist(name), .. }) => self.ask_playlist_name(name.clone()),
            Some(Row { group: Group::Favourites, .. }) | None => {}
        }
    }

    fn ask_game_name(&mut self, game: GameId) {
        let Some(entry) = self.games.entry(game) else { return };
        if entry.is_project {
            return self.messages.news("A project has the name of its folder");
        }
        let fields = vec![Field::text(NAME, &entry.name, "the file's own")];
        self.ask(Form::new("Rename game", fields, move |app, form| {
            let name = form.text(NAME).to_owned();
            app.edit_profile(form, game, move |game, _| profiles::name_game(game, &name))
        }));
    }

    fn ask_song(&mut self, song: SongId) {
        if self.games.entry(song.game).is_some_and(|game| game.is_project) {
            return self
                .messages
                .news("A project's songs are described in its files; edit them there");
        }
        let library = self.games.library.clone();
        let read = move || {
            let (game, entry) = library.load(song.game)?;
            let entry = song_in(&entry, song)?;
            let track = &game.tracks()[entry.index];
            let title = if track.has_title() { &track.title } else { "" };
            Ok(song_fields(title, entry, &game.profile().song(&track.profile_keys())))
        };
        self.jobs.start_awaited(read, move |app, fields| {
            app.ask(Form::new("Edit song", fields?, move |app, form| app.save_song(form, song)));
            Ok(())
        });
    }

    fn save_song(&mut self, form: &Form, song: SongId) -> Answered {
        let answers = song_settings(form)?;
        let edited = form.clone();
        self.edit_profile(form, song.game, move |game, entry| {
            let index = song_in(entry, song)?.index;
            profiles::edit_song(game, index, |settings| take_edited(settings, answers, &edited))
        })
    }

    fn edit_profile(
        &mut self,
        form: &Form,
        id: GameId,
        edit: impl FnOnce(&mut Game, &GameEntry) -> Result<PathBuf> + Send + 'static,
    ) -> Answered {
        if !form.has_edits() {
            return Ok(());
        }
        let library = self.games.library.clone();
        let save = move || {
            let (mut game, entry) = library.load(id)?;
            let path = edit(&mut game, &entry)?;
            let (_, entry) = library.load(id)?;
            Ok((path, entry))
        };
        self.save_answers(form, save, |app, (path, entry)| {
            app.messages.news(format_args!("Saved in {}", path.display()));
            app.take_changed(entry)
        })
    }
}

fn song_fields(title: &str, entry: &SongEntry, settings: &SongSettings) -> Vec<Field> {
    let seconds = |time: Option<Duration>| time.map(|time| time.as_secs_f64());
    vec![
        Field::text(TITLE, title, "the file's own"),
        Field::text(ARTIST, &entry.artist, "the file's own"),
        Field::optional(LOOPS, settings.loops, "as for other songs"),
        Field::optional(LENGTH, seconds(settings.length), "in place of loops, such as 2:30"),
        Field::optional(FADE, seconds(settings.fade), "in seconds"),
        Field::text(PLACE, &entry.place.to_string(), "the album's own"),
        Field::yes_or_no(HIDDEN, entry.is_hidden),
    ]
}

fn song_settings(form: &Form) -> std::result::Result<SongSettings, String> {
    const COUNT: &str = "a whole number from 1 to 65535";
    let settings = SongSettings {
        title: form.optional_text(TITLE),
        artist: form.optional_text(ARTIST),
        loops: form.number(LOOPS, COUNT)?,
        length: form.time(LENGTH)?,
        fade: form.time(FADE)?,
        place: form.number(PLACE, COUNT)?,
        hidden: Some(form.is_yes(HIDDEN)),
        ..SongSettings::default()
    };
    if settings.loops.is_some() && settings.length.is_some() {
        return Err("Give either loops or a length, and leave the other empty".into());
    }
    Ok(settings)
}

/// A row that was left alone may show what the file says, which must not become the profile's.
fn take_edited(settings: &mut SongSettings, answers: SongSettings, form: &Form) {
    form.take_if_edited(TITLE, &mut settings.title, answers.title);
    form.take_if_edited(ARTIST, &mut settings.artist, answers.artist);
    form.take_if_edited(LOOPS, &mut settings.loops, answers.loops);
    form.take_if_edited(LENGTH, &mut settings.length, answers.length);
    form.take_if_edited(FADE, &mut settings.fade, answers.fade);
    form.take_if_edited(PLACE, &mut settings.place, answers.place);
    form.take_if_edited(HIDDEN, &mut settings.hidden, answers.hidden);
}
