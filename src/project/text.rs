//! A project's text files, and mistakes in them: each with its line, its text and a plain message.

use std::fmt::Display;
use std::ops::{Range, RangeInclusive};
use std::path::PathBuf;

use serde::de::DeserializeOwned;
use toml::Spanned;

use crate::error::{Error, ErrorKind, Result, toml_cause};
use crate::{stored, text};

/// How much of the text at fault an error quotes.
const MAX_QUOTE_CHARS: usize = 60;
/// What serde calls a type, and what a person does.
const TYPE_NAMES: [(&str, &str); 10] = [
    ("u8", "a whole number from 0 to 255"),
    ("u16", "a whole number from 0 to 65535"),
    ("u32", "a whole number from 0 to 4294967295"),
    ("u64", "a whole number from 0"),
    ("i16", "a whole number from -32768 to 32767"),
    ("i32", "a whole number from -2147483648 to 2147483647"),
    ("a string", "text in quotes"),
    ("a boolean", "true or false"),
    ("a sequence", "a list in [ ]"),
    ("a map", "a table in { }"),
];

/// A text file, with its line ends made plain.
pub(super) struct TextFile {
    path: PathBuf,
    pub(super) text: String,
}

impl TextFile {
    /// `path` is for messages.
    pub(super) fn new(path: PathBuf, bytes: &[u8]) -> Self {
        // DOS editors end a file with Ctrl-Z.
        let text = text::decode(bytes).trim_end_matches('\x1a').replace("\r\n", "\n");
        Self { path, text: text.replace('\r', "\n") }
    }

    /// The whole file as TOML.
    pub(super) fn toml<T: DeserializeOwned>(&self) -> Result<T> {
        self.toml_before(self.text.len())
    }

    pub(super) fn toml_before<T: DeserializeOwned>(&self, end: usize) -> Result<T> {
        toml::from_str(&self.text[..end]).map_err(|error| self.toml_fault(&error))
    }

    /// The file's format, if this release reads it. A later one may have other keys, so ask first.
    pub(super) fn format(&self, what: &str, newest: u32) -> Result<Option<u32>> {
        #[derive(serde::Deserialize)]
        struct Versioned {
            format: Option<Spanned<u64>>,
        }
        let Some(stated) = self.toml::<Versioned>()?.format else { return Ok(None) };
        let checked = stored::check_format(what, Some(*stated.get_ref()), newest);
        checked.map(Some).map_err(|error| self.blame(self.of(&stated), error))
    }

    fn toml_fault(&self, error: &toml::de::Error) -> Error {
        let span = error.span().unwrap_or_default();
        let part = self.part(span.clone());
        let around = self.text.get(span.start.saturating_sub(2)..span.end);
        if around.is_some_and(|text| text.contains('\u{A0}')) {
            return self.fault(part, "expected a plain space, but there is a no-break space here");
        }
        let line = self.line_from(span.start).lines().next().unwrap_or_default();
        self.fault(part, plain_words(toml_cause(line, error.message())))
    }

    /// The text from the start of the line that holds `offset`.
    fn line_from(&self, offset: usize) -> &str {
        let before = &self.text[..self.text.floor_char_boundary(offset)];
        &self.text[before.rfind('\n').map_or(0, |newline| newline + 1)..]
    }

    /// The text in `span`, or the whole line if that holds nothing to see.
    fn part(&self, span: Range<usize>) -> &str {
        let text = &self.text;
        let start = text.floor_char_boundary(span.start);
        let found = text[start..text.ceil_char_boundary(span.end.max(start))].trim();
        if found.is_empty() { self.line_from(start) } else { found }
    }

    /// The text of a value.
    pub(super) fn of<T>(&self, value: &Spanned<T>) -> &str {
        self.part(value.span())
    }

    pub(super) fn expected<T>(&self, value: &Spanned<T>, what: impl Display) -> Error {
        self.fault(self.of(value), format_args!("expected {what}"))
    }

    /// What `parse` makes of a text, with its error put at that place.
    pub(super) fn parsed<T>(
        &self,
        value: &Spanned<String>,
        parse: impl FnOnce(&str) -> Result<T>,
    ) -> Result<T> {
        parse(value.get_ref()).map_err(|error| self.blame(self.of(value), error))
    }

    pub(super) fn within<T: Copy + Display + PartialOrd>(
        &self,
        number: &Spanned<T>,
        range: RangeInclusive<T>,
    ) -> Result<T> {
        if range.contains(number.get_ref()) {
            return Ok(*number.get_ref());
        }
        let (low, high) = range.into_inner();
        Err(self.expected(number, format_args!("a whole number from {low} to {high}")))
    }

    /// Fails at the first of `items` beyond `limit`. `what` names them.
    pub(super) fn at_most<T>(&self, items: &[Spanned<T>], limit: usize, what: &str) -> Result<()> {
        match items.get(limit) {
            Some(extra) => Err(self.over_limit(self.of(extra), format_args!("{limit} {what}"))),
            None => Ok(()),
        }
    }

    /// A mistake at `part`, which is a slice of the text.
    pub(super) fn fault(&self, part: &str, message: impl Display) -> Error {
        self.blame(part, Error::malformed(message))
    }

    /// A limit that is passed at `part`, which is a slice of the text.
    pub(super) fn over_limit(&self, part: &str, limit: impl Display) -> Error {
        self.blame(part, Error::new(ErrorKind::Limit, format!("over the limit of {limit}")))
    }

    /// Puts the file, the line and the text of `part` in front of `error`.
    pub(super) fn blame(&self, part: &str, error: Error) -> Error {
        let offset = part.as_ptr().addr().wrapping_sub(self.text.as_ptr().addr());
        let before = self.text.as_bytes().get(..offset).unwrap_or_default();
        let line = 1 + memchr::memchr_iter(b'\n', before).count();
        let first_line = part.lines().next().unwrap_or_default().trim();
        let mut quote: String = first_line.chars().take(MAX_QUOTE_CHARS).collect();
        if quote.len() < first_line.len() {
            quote.push('…');
        }
        let place = if quote.is_empty() {
            format!("line {line}")
        } else {
            format!("line {line}: `{quote}`")
        };
        error.during(place).in_file(&self.path)
    }
}

/// A message of the TOML parser or of serde, without the names of Rust's types. What was found need
/// not be said, since it is quoted.
fn plain_words(message: &str) -> String {
    // The parser guesses from a bare word's first letter that it is `true` or `inf` misspelled.
    if message.starts_with("invalid boolean") || message.starts_with("invalid float") {
        return "expected text in quotes, a number, true or false".into();
    }
    if let Some(key) = message.strip_prefix("missing field ") {
        return format!("expected the key {key}");
    }
    let wanted = message.rsplit_once(", expected ").map_or(message, |(_, wanted)| wanted);
    if message.starts_with("unknown field") {
        let keys = wanted.trim_start_matches("one of ").replace('`', "");
        format!("expected one of these keys: {keys}")
    } else if message.starts_with("invalid type") || message.starts_with("invalid value") {
        let known = TYPE_NAMES.iter().find(|(name, _)| *name == wanted);
        format!("expected {}", known.map_or(wanted, |(_, plain)| plain))
    } else {
        message.into()
    }
}
