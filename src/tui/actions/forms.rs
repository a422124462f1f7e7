//! Typing: the search line, and the dialogs that ask for values.

use std::sync::Arc;

use crate::fx::{GameNumber, Table};
use crate::gax::FRAMES_PER_SECOND;
use tui_input::{Input, InputRequest};

use crate::text::time;
use crate::tui::state::{
    App, Entry, Field, Form, Overlay, Pane, Purpose, SongId, Value, row_of, typed_path,
};

/// Why a form's answers were refused.
pub(super) type Answered = Result<(), Box<dyn std::error::Error>>;

impl App {
    pub(super) fn start_search(&mut self) {
        (self.search, self.pane) = (Some(Input::default()), Pane::Songs);
        self.apply_search("");
    }

    pub(super) fn edit(&mut self, request: InputRequest) {
        if let Some(search) = &mut self.search {
            search.handle(request);
            let words = search.value().to_owned();
            return self.apply_search(&words);
        }
        let Some(Overlay::Form(form)) = &mut self.overlay else { return };
        form.problem = None;
        match (&mut form.fields[form.focus].value, request) {
            (Value::Text(input), _) => _ = input.handle(request),
            (_, InputRequest::GoToPrevChar | InputRequest::InsertChar('h')) => form.choose(-1),
            (_, InputRequest::GoToNextChar | InputRequest::InsertChar('l' | ' ')) => form.choose(1),
            (_, InputRequest::InsertChar('k')) => form.move_focus(-1),
            (_, InputRequest::InsertChar('j')) => form.move_focus(1),
            _ => {}
        }
    }

    /// A click on the field that has the focus takes its next option.
    pub(super) fn focus_field(&mut self, field: usize) {
        if let Some(Overlay::Form(form)) = &mut self.overlay
            && field < form.fields.len()
            && std::mem::replace(&mut form.focus, field) == field
        {
            form.choose(1);
        }
    }

    pub(super) fn accept(&mut self) -> crate::Result<()> {
        let search = self.search.take();
        match (self.overlay.take(), search) {
            (Some(Overlay::Form(mut form)), _) => {
                form.problem = self.submit(&form).err().map(|problem| problem.to_string());
                self.overlay = form.problem.is_some().then_some(Overlay::Form(form));
            }
            (Some(Overlay::Picker), Some(search)) => {
                self.overlay = Some(Overlay::Picker);
                let path = self.picker.folder.join(typed_path(search.value()));
                let picked = self.picker.selected().map(|(path, _)| path);
                self.pick(picked.unwrap_or(path))?;
            }
            (other, _) => self.overlay = other,
        }
        Ok(())
    }

    fn submit(&mut self, form: &Form) -> Answered {
        match &form.purpose {
            Purpose::Rename(song) => self.rename(*song, form.fields[0].answer()),
            Purpose::GoToTime => self.go_to_time(form.fields[0].answer()),
            Purpose::Settings => self.save_settings(&form.fields),
            Purpose::Row(old) => self.set_row(*old, &form.fields),
            Purpose::Export(selections) => self.start_export(selections, &form.fields),
        }
    }

    pub(super) fn ask_title(&mut self) {
        let Some(song) = self.library.selected().and_then(Entry::song) else { return };
        let Some((_, track)) = self.library.track(song) else { return };
        let title = if track.has_title() { track.title.clone() } else { String::new() };
        let fields = vec![Field::text("Title", title, "the file's own")];
        self.overlay = Some(Overlay::Form(Form::new("Rename song", Purpose::Rename(song), fields)));
    }

    fn rename(&mut self, song: SongId, title: &str) -> Answered {
        let open = self.library.get_mut(song.game).ok_or("The game is no longer open")?;
        let path =
            crate::app::profiles::edit_song(Arc::make_mut(&mut open.game), song.index, |it| {
                it.title = Some(title.trim().to_owned()).filter(|title| !title.is_empty());
            })?;
        self.library.refresh();
        let renamed = self.piece(song).filter(|_| self.deck.song_id() == Some(song));
        if let Some((playing, renamed)) = self.deck.piece.as_mut().zip(renamed) {
            playing.title = renamed.title;
        }
        self.messages.news(format_args!("Saved the title in {}", path.display()));
        Ok(())
    }

    pub(super) fn ask_time(&mut self) {
        if self.deck.piece.is_some() {
            let fields = vec![Field::text("Time", String::new(), "such as 1:30 or 90")];
            self.overlay = Some(Overlay::Form(Form::new("Go to", Purpose::GoToTime, fields)));
        }
    }

    fn go_to_time(&mut self, text: &str) -> Answered {
        let frame = (time::parse(text)?.as_secs_f64() * FRAMES_PER_SECOND).ceil() as u64;
        if frame >= self.deck.total_frames() {
            return Err("That is past the end".into());
        }
        self.deck.seek(frame);
        Ok(())
    }

    fn set_row(&mut self, old: Option<GameNumber>, fields: &[Field]) -> Answered {
        let row = row_of(fields)?;
        let table = self.effects_mut().ok_or("The game has no effects")?;
        if old != Some(row.game) && table.table().row(row.game).is_some() {
            return Err(format!("Game number {} has a row already", row.game).into());
        }
        if old.is_none() && table.table().rows().len() >= Table::MAX_ROWS {
            return Err(format!("The table is at the limit of {} rows", Table::MAX_ROWS).into());
        }
        table.replace_row(old, Some(row));
        self.pane = Pane::Rows;
        Ok(())
    }
}
