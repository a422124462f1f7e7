//! A dialog that asks for a few values.

use std::fmt::Display;
use std::path::PathBuf;
use std::str::FromStr;

use crate::fx::GameNumber;
use tui_input::Input;

use super::export::Selection;
use super::library::SongId;

/// What the answers are for.
#[derive(Debug, Clone)]
pub(crate) enum Purpose {
    Rename(SongId),
    GoToTime,
    Settings,
    /// With the number of the row that is being changed, unless it is new.
    Row(Option<GameNumber>),
    Export(Vec<Selection>),
}

#[derive(Debug)]
pub(crate) enum Value {
    Text(Input),
    Choice { options: Vec<String>, chosen: usize },
}

#[derive(Debug)]
pub(crate) struct Field {
    pub(crate) label: &'static str,
    pub(crate) value: Value,
    /// Shown while the text is empty.
    pub(crate) placeholder: &'static str,
}

impl Field {
    pub(crate) fn text(label: &'static str, text: String, placeholder: &'static str) -> Self {
        Self { label, value: Value::Text(Input::new(text)), placeholder }
    }

    pub(crate) fn optional(
        label: &'static str,
        value: Option<impl Display>,
        placeholder: &'static str,
    ) -> Self {
        Self::text(label, value.map(|value| value.to_string()).unwrap_or_default(), placeholder)
    }

    pub(crate) fn choice(label: &'static str, options: Vec<String>, chosen: usize) -> Self {
        Self { label, value: Value::Choice { options, chosen }, placeholder: "" }
    }

    pub(crate) fn answer(&self) -> &str {
        match &self.value {
            Value::Text(input) => input.value().trim(),
            Value::Choice { options, chosen } => &options[*chosen],
        }
    }

    /// `None` if the field is empty. `kind` is what an error says was expected.
    pub(crate) fn number<T: FromStr>(&self, kind: &str) -> Result<Option<T>, String> {
        let text = self.answer();
        let wrong = |_| format!("{}: `{text}` is not {kind}", self.label);
        (!text.is_empty()).then(|| text.parse().map_err(wrong)).transpose()
    }

    /// The place of the chosen option.
    pub(crate) fn chosen(&self) -> usize {
        if let Value::Choice { chosen, .. } = self.value { chosen } else { 0 }
    }
}

#[derive(Debug)]
pub(crate) struct Form {
    pub(crate) title: &'static str,
    pub(crate) purpose: Purpose,
    pub(crate) fields: Vec<Field>,
    pub(crate) focus: usize,
    /// Why the answers were refused.
    pub(crate) problem: Option<String>,
}

impl Form {
    pub(crate) fn new(title: &'static str, purpose: Purpose, fields: Vec<Field>) -> Self {
        Self { title, purpose, fields, focus: 0, problem: None }
    }

    pub(crate) fn move_focus(&mut self, steps: isize) {
        self.focus = round(self.focus, steps, self.fields.len());
    }

    /// Steps through the options of the field in focus, if it has any.
    pub(crate) fn choose(&mut self, steps: isize) {
        if let Value::Choice { options, chosen } = &mut self.fields[self.focus].value {
            *chosen = round(*chosen, steps, options.len());
        }
    }
}

fn round(at: usize, steps: isize, len: usize) -> usize {
    (at as isize + steps).rem_euclid(len as isize) as usize
}

/// A path as a person types it, or as a terminal pastes a dropped file: perhaps in quotes, with
/// `\ ` for a space, or with `~` for the home folder.
pub(crate) fn typed_path(text: &str) -> PathBuf {
    let text = text.trim();
    let unquoted = |quote| text.strip_prefix(quote)?.strip_suffix(quote);
    let text =
        unquoted('\'').or(unquoted('"')).map_or_else(|| text.replace("\\ ", " "), Into::into);
    let path = PathBuf::from(text);
    match (path.strip_prefix("~"), std::env::home_dir()) {
        (Ok(inside), Some(home)) => home.join(inside),
        _ => path,
    }
}
