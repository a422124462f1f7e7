//! A dialog that asks for a few values. Its answers are read by their labels.

use std::fmt::Display;
use std::str::FromStr;
use std::sync::Arc;
use std::time::Duration;

use ratatui::layout::Rect;
use tui_input::{Input, InputRequest};

use super::Command;
use crate::files::Overwrite;
use crate::text::time;
use crate::tui::shell::{Action, App, Overlay, Target};
use crate::tui::widgets::{Ink, Screen, line_of, strip, width_of, wrap};
use crate::{Error, ErrorKind};

const WIDTH: u16 = 60;
const OLD_FILES: &str = "Old files";
const REPLACE: &str = "replace";
const YES: &str = "yes";

/// Why a form's answers were refused.
pub(crate) type Answered = Result<(), Box<dyn std::error::Error>>;
type Submit = dyn Fn(&mut App, &Form) -> Answered + Send + Sync;

#[derive(Debug, Clone)]
enum Value {
    /// The placeholder shows while the text is empty.
    Text {
        input: Input,
        placeholder: &'static str,
    },
    Choice {
        options: Vec<String>,
        chosen: usize,
    },
}

impl Value {
    fn answer(&self) -> &str {
        match self {
            Self::Text { input, .. } => input.value().trim(),
            Self::Choice { options, chosen } => &options[*chosen],
        }
    }
}

#[derive(Debug, Clone)]
pub(crate) struct Field {
    label: &'static str,
    value: Value,
    first_answer: String,
}

impl Field {
    fn new(label: &'static str, value: Value) -> Self {
        Self { label, first_answer: value.answer().into(), value }
    }

    pub(crate) fn text(label: &'static str, text: &str, placeholder: &'static str) -> Self {
        Self::new(label, Value::Text { input: Input::new(text.into()), placeholder })
    }

    pub(crate) fn optional(
        label: &'static str,
        value: Option<impl Display>,
        placeholder: &'static str,
    ) -> Self {
        Self::text(label, &value.map(|value| value.to_string()).unwrap_or_default(), placeholder)
    }

    /// There must be an option at `chosen`.
    pub(crate) fn choice(
        label: &'static str,
        options: impl IntoIterator<Item = impl Display>,
        chosen: usize,
    ) -> Self {
        let options = options.into_iter().map(|option| option.to_string()).collect();
        Self::new(label, Value::Choice { options, chosen })
    }

    pub(crate) fn yes_or_no(label: &'static str, is_yes: bool) -> Self {
        Self::choice(label, ["no", YES], is_yes.into())
    }

    /// Asks what [`Form::overwrite`] answers.
    pub(crate) fn overwrite() -> Self {
        Self::choice(OLD_FILES, ["keep", REPLACE], 0)
    }

    fn is_edited(&self) -> bool {
        self.value.answer() != self.first_answer
    }
}

#[derive(Clone)]
pub(crate) struct Form {
    title: String,
    fields: Vec<Field>,
    focus: usize,
    /// Why the answers were refused.
    problem: Option<String>,
    submit: Arc<Submit>,
}

impl Form {
    pub(crate) fn new(
        title: impl Into<String>,
        fields: Vec<Field>,
        submit: impl Fn(&mut App, &Self) -> Answered + Send + Sync + 'static,
    ) -> Self {
        Self { title: title.into(), fields, focus: 0, problem: None, submit: Arc::new(submit) }
    }

    fn field(&self, label: &str) -> &Field {
        let field = self.fields.iter().find(|field| field.label == label);
        field.expect("a form is read by the labels that it was made with")
    }

    /// What was typed, or the chosen option.
    pub(crate) fn text(&self, label: &str) -> &str {
        self.field(label).value.answer()
    }

    pub(crate) fn optional_text(&self, label: &str) -> Option<String> {
        match self.text(label) {
            "" => None,
            text => Some(text.into()),
        }
    }

    pub(crate) fn required_text(&self, label: &str) -> Result<&str, String> {
        match self.text(label) {
            "" => Err(format!("{label}: this may not be empty")),
            text => Ok(text),
        }
    }

    /// `None` if the field is empty. `kind` is what an error says was expected.
    pub(crate) fn number<T: FromStr>(&self, label: &str, kind: &str) -> Result<Option<T>, String> {
        match self.text(label) {
            "" => Ok(None),
            text => text.parse().map(Some).map_err(|_| format!("{label}: `{text}` is not {kind}")),
        }
    }

    pub(crate) fn time(&self, label: &str) -> Result<Option<Duration>, String> {
        match self.text(label) {
            "" => Ok(None),
            text => time::parse(text).map(Some).map_err(|why| format!("{label}: {why}")),
        }
    }

    /// The place of the chosen option among those that the field was made with.
    pub(crate) fn choice(&self, label: &str) -> usize {
        match self.field(label).value {
            Value::Choice { chosen, .. } => chosen,
            Value::Text { .. } => 0,
        }
    }

    pub(crate) fn is_yes(&self, label: &str) -> bool {
        self.text(label) == YES
    }

    pub(crate) fn overwrite(&self) -> Overwrite {
        Overwrite::replace_if(self.text(OLD_FILES) == REPLACE)
    }

    pub(crate) fn is_edited(&self, label: &str) -> bool {
        self.field(label).is_edited()
    }

    pub(crate) fn has_edits(&self) -> bool {
        self.fields.iter().any(Field::is_edited)
    }

    /// Puts `answer` in `place` only if the user has changed that field.
    pub(crate) fn take_if_edited<T>(&self, label: &str, place: &mut T, answer: T) {
        if self.is_edited(label) {
            *place = answer;
        }
    }

    /// Adds options that it does not have yet to a choice, if the form has one of that label.
    pub(super) fn offer_more(&mut self, label: &str, more: impl Iterator<Item = String>) {
        let field = self.fields.iter_mut().find(|field| field.label == label);
        let Some(Field { value: Value::Choice { options, .. }, .. }) = field else { return };
        for option in more {
            if !options.contains(&option) {
                options.push(option);
            }
        }
    }

    pub(crate) fn move_focus(&mut self, steps: isize) {
        self.focus = round(self.focus, steps, self.fields.len());
    }

    pub(crate) fn edit(&mut self, request: InputRequest) {
        use InputRequest::{GoToNextChar, GoToPrevChar, InsertChar};
        self.problem = None;
        if let Value::Text { input, .. } = &mut self.fields[self.focus].value {
            input.handle(request);
            return;
        }
        match request {
            GoToPrevChar | InsertChar('h') => self.choose(-1),
            GoToNextChar | InsertChar('l' | ' ') => self.choose(1),
            InsertChar('k') => self.move_focus(-1),
            InsertChar('j') => self.move_focus(1),
            _ => {}
        }
    }

    /// A click on the field that has the focus takes its next option.
    pub(super) fn click(&mut self, field: usize) {
        if field == self.focus {
            self.choose(1);
        } else if field < self.fields.len() {
            self.focus = field;
        }
    }

    /// Steps through the options of the field in focus, if it has any.
    fn choose(&mut self, steps: isize) {
        if let Value::Choice { options, chosen } = &mut self.fields[self.focus].value {
            *chosen = round(*chosen, steps, options.len());
        }
    }

    pub(super) fn draw(&self, screen: &mut Screen<'_>, room: Rect) {
        let width = WIDTH.min(room.width.saturating_sub(4));
        let problem = self.problem.as_ref().map(|problem| wrap(problem, width)).unwrap_or_default();
        let count = self.fields.len() as u16;
        let area = screen.dialog(room, &self.title, width, count + 2 + problem.len() as u16);
        let label_width = self.fields.iter().map(|it| width_of(it.label)).max().unwrap_or(0) + 2;
        for (index, field) in self.fields.iter().enumerate() {
            let line = line_of(area, 1 + index as u16);
            let has_focus = index == self.focus;
            screen.pen(line, 0).put(field.label, Ink::Key.when(has_focus, Ink::Muted));
            screen.clickable(line, Target::Button(Action::Dialog(Command::ClickField(index))));
            let place = strip(line, label_width, line.width);
            match &field.value {
                Value::Text { input, placeholder } => {
                    if input.value().is_empty() {
                        screen.pen(place, 0).put(placeholder, Ink::Faint);
                    }
                    screen.text_field(place, input, has_focus);
                }
                Value::Choice { .. } => {
                    let mut pen = screen.pen(place, 0);
                    if has_focus {
                        pen.put_last("← →", Ink::Key);
                    }
                    pen.put(field.value.answer(), Ink::Cursor.when(has_focus, Ink::Text));
                }
            }
        }
        for (y, line) in (count + 2..).zip(problem) {
            screen.pen(area, y).put(&line, Ink::Bad);
        }
    }
}

fn round(at: usize, steps: isize, len: usize) -> usize {
    (at as isize + steps).rem_euclid(len as isize) as usize
}

impl App {
    pub(crate) fn ask(&mut self, form: Form) {
        self.search = None;
        self.overlay = Some(Overlay::Form(form));
    }

    pub(crate) fn submit_form(&mut self) {
        let Some(Overlay::Form(form)) = self.overlay.take() else { return };
        if let Err(problem) = (form.submit)(self, &form) {
            self.ask(Form { problem: Some(problem.to_string()), ..form });
        }
    }

    /// Does on the disk what a form's answers ask for. If that fails, the form comes back with them.
    pub(crate) fn save_answers<T: Send + 'static>(
        &mut self,
        form: &Form,
        work: impl FnOnce() -> crate::Result<T> + Send + 'static,
        sequel: impl FnOnce(&mut Self, T) -> crate::Result<()> + Send + 'static,
    ) -> Answered {
        let form = form.clone();
        self.jobs.save_awaited(work, move |app, saved| match saved {
            Ok(saved) => sequel(app, saved),
            Err(error) => {
                app.ask(Form { problem: Some(with_advice(&error)), ..form });
                Ok(())
            }
        });
        Ok(())
    }
}

fn with_advice(error: &Error) -> String {
    match error.kind() {
        ErrorKind::Io(std::io::ErrorKind::AlreadyExists) => {
            format!("{error}. Choose another place, or replace old files.")
        }
        _ => error.to_string(),
    }
}
