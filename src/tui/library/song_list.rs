//! The lists that can be exported, and saving one as a playlist file.

use std::path::PathBuf;

use super::Group;
use crate::app::kinds;
use crate::app::library::SongId;
use crate::args::print::counted;
use crate::text::FileNames;
use crate::tui::dialogs::{Answered, Field, Form};
use crate::tui::shell::{App, Pane, View, paths};
use crate::{Result, files};

const FILE: &str = "File";
const WHAT: &str = "What";
const EXTENSION: &str = "m3u8";

/// Songs in an order, under a name.
#[derive(Debug, Clone)]
pub(crate) struct SongList {
    pub(crate) name: String,
    pub(crate) songs: Vec<SongId>,
}

impl SongList {
    pub(crate) fn label(&self) -> String {
        format!("{} ({})", self.name, counted(self.songs.len(), "song"))
    }
}

impl App {
    pub(super) fn ask_playlist_file(&mut self) {
        let mut lists = self.song_lists();
        lists.retain(|list| !list.songs.is_empty());
        let Some(first) = lists.first() else { return };
        let file = format!("{}.{EXTENSION}", FileNames::default().unique(&first.name));
        let fields = vec![
            Field::text(FILE, &file, ""),
            Field::choice(WHAT, lists.iter().map(|list| list.label()), 0),
            Field::overwrite(),
        ];
        self.ask(Form::new("Save playlist", fields, move |app, form| {
            app.save_playlist_file(form, lists[form.choice(WHAT)].songs.clone())
        }));
    }

    fn save_playlist_file(&mut self, form: &Form, songs: Vec<SongId>) -> Answered {
        let mut file = paths::typed(form.required_text(FILE)?);
        if file.extension().is_none() {
            file.set_extension(EXTENSION);
        }
        let overwrite = form.overwrite();
        let library = self.games.library.clone();
        let save = move || -> Result<PathBuf> {
            kinds::require(&file, &[EXTENSION, "m3u"])?;
            files::create_folder(files::folder_of(&file))?;
            library.export_playlist(&songs, &file, overwrite)?;
            Ok(file)
        };
        self.save_answers(form, save, |app, file| {
            app.messages.news(format_args!("Wrote {}", file.display()));
            Ok(())
        })
    }

    /// The lists that can be saved or exported, as they are shown. The likeliest comes first.
    pub(crate) fn song_lists(&self) -> Vec<SongList> {
        let App { library, games, .. } = self;
        let mut lists = Vec::new();
        let playing = self.deck.song_id().map(|song| Group::Game(song.game));
        let selected = library.selected().map(|row| row.group.clone());
        let group = if self.view == View::Library { selected } else { playing.or(selected) };
        if library.is_searching() {
            let name = format!("Search for {}", library.search_words());
            lists.push(SongList { name, songs: library.shown_songs(games) });
        } else if let Some(group) = group {
            let name = group.name(games).to_owned();
            lists.push(SongList { name, songs: library.songs_of(&group, games) });
        }
        let queue = SongList { name: "Queue".into(), songs: self.order.queue.clone() };
        lists.insert(if self.focus() == Pane::Queue { 0 } else { lists.len() }, queue);
        lists
    }
}
