//! TOML values that remember where they stand, so that each mistake gets its line and a plain message.

use std::fmt::Display;
use std::ops::RangeInclusive;

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::folder::TextFile;
use crate::error::{Error, Result};

/// The TOML at the start of a file.
pub(super) struct Document<'a> {
    file: &'a TextFile,
    table: DeTable<'a>,
}

impl<'a> Document<'a> {
    pub(super) fn parse(file: &'a TextFile) -> Result<Self> {
        Self::parse_start(file, file.text.len())
    }

    pub(super) fn parse_start(file: &'a TextFile, len: usize) -> Result<Self> {
        let table = DeTable::parse(&file.text[..len]).map_err(|error| toml_fault(file, &error))?;
        Ok(Self { file, table: table.into_inner() })
    }

    /// One value, whatever other keys there are.
    pub(super) fn get(&self, key: &str) -> Option<Field<'_>> {
        self.table.get(key).map(|value| Field { file: self.file, value })
    }

    /// Its keys, which must be among `known`.
    pub(super) fn fields(&self, known: &[&str]) -> Result<Fields<'_>> {
        Fields::new(self.file, &self.table, &self.file.text[..0], known)
    }
}

pub(super) fn toml_fault(file: &TextFile, error: &toml::de::Error) -> Error {
    let (part, message) = (file.part(error.span().unwrap_or_default()), error.message());
    let around = error.span().map(|span| span.start.saturating_sub(2)..span.end);
    if around.is_some_and(|span| file.text.get(span).is_some_and(|it| it.contains('\u{A0}'))) {
        return file.fault(part, "expected a plain space, but there is a no-break space here");
    }
    // The parser guesses from a bare word's first letter that it is `true` or `inf` misspelled.
    match message.starts_with("invalid boolean") || message.starts_with("invalid float") {
        true => file.fault(part, "expected text in quotes, a number, true or false"),
        false => file.fault(part, message),
    }
}

/// A table whose keys are all known.
#[derive(Clone, Copy)]
pub(super) struct Fields<'a> {
    file: &'a TextFile,
    table: &'a DeTable<'a>,
    /// Where the table starts.
    text: &'a str,
}

impl<'a> Fields<'a> {
    fn new(
        file: &'a TextFile,
        table: &'a DeTable<'a>,
        text: &'a str,
        known: &[&str],
    ) -> Result<Self> {
        match table.keys().find(|key| !known.contains(&key.get_ref().as_ref())) {
            Some(key) => {
                let message = format!("expected one of these keys: {}", known.join(", "));
                Err(file.fault(file.part(key.span()), message))
            }
            None => Ok(Self { file, table, text }),
        }
    }

    pub(super) fn get(&self, key: &str) -> Option<Field<'a>> {
        self.table.get(key).map(|value| Field { file: self.file, value })
    }

    /// `example` shows a value for the key.
    pub(super) fn require(&self, key: &str, example: impl Display) -> Result<Field<'a>> {
        self.get(key)
            .ok_or_else(|| self.fault(format_args!("expected a key like {key} = {example}")))
    }

    /// What `read` makes of the key's value, if the key is there.
    pub(super) fn read<T>(
        &self,
        key: &str,
        read: impl FnOnce(Field<'a>) -> Result<T>,
    ) -> Result<Option<T>> {
        self.get(key).map(read).transpose()
    }

    pub(super) fn number_or<T: Number>(&self, key: &str, default: T) -> Result<T> {
        Ok(self.read(key, Field::number)?.unwrap_or(default))
    }

    pub(super) fn flag_or(&self, key: &str, default: bool) -> Result<bool> {
        Ok(self.read(key, Field::flag)?.unwrap_or(default))
    }

    /// The items of a list that may be left out.
    pub(super) fn items(&self, key: &str) -> Result<Vec<Field<'a>>> {
        Ok(self.read(key, Field::list)?.unwrap_or_default())
    }

    pub(super) fn fault(&self, message: impl Display) -> Error {
        self.file.fault(self.text, message)
    }
}

/// The integer types that fields have.
pub(super) trait Number: TryFrom<i64> + Into<i64> + Copy {
    const RANGE: RangeInclusive<Self>;
}

macro_rules! numbers {
    ($($type:ty),*) => {
        $(impl Number for $type { const RANGE: RangeInclusive<Self> = Self::MIN..=Self::MAX; })*
    };
}
numbers!(u8, u16, u32, i16, i32);

/// One value.
#[derive(Clone, Copy)]
pub(super) struct Field<'a> {
    file: &'a TextFile,
    value: &'a Spanned<DeValue<'a>>,
}

impl<'a> Field<'a> {
    fn source(self) -> &'a str {
        self.file.part(self.value.span())
    }

    pub(super) fn expected(self, what: impl Display) -> Error {
        self.file.fault(self.source(), format_args!("expected {what}"))
    }

    pub(super) fn over_limit(self, limit: impl Display) -> Error {
        self.file.over_limit(self.source(), limit)
    }

    pub(super) fn blame(self, error: Error) -> Error {
        self.file.blame(self.source(), error)
    }

    pub(super) fn value(self) -> &'a DeValue<'a> {
        self.value.get_ref()
    }

    pub(super) fn number<T: Number>(self) -> Result<T> {
        self.number_in(T::RANGE)
    }

    pub(super) fn number_in<T: Number>(self, range: RangeInclusive<T>) -> Result<T> {
        let (low, high): (i64, i64) = ((*range.start()).into(), (*range.end()).into());
        (self.value().as_integer())
            .and_then(|digits| i64::from_str_radix(digits.as_str(), digits.radix()).ok())
            .filter(|number| (low..=high).contains(number))
            .and_then(|number| number.try_into().ok())
            .ok_or_else(|| self.expected(format_args!("a whole number from {low} to {high}")))
    }

    pub(super) fn flag(self) -> Result<bool> {
        self.value().as_bool().ok_or_else(|| self.expected("true or false"))
    }

    pub(super) fn text(self) -> Result<&'a str> {
        self.value().as_str().ok_or_else(|| self.expected("text in quotes"))
    }

    /// What `parse` makes of the text, with its error put at this place.
    pub(super) fn parsed<T>(self, parse: impl FnOnce(&'a str) -> Result<T>) -> Result<T> {
        parse(self.text()?).map_err(|error| self.blame(error))
    }

    pub(super) fn list(self) -> Result<Vec<Self>> {
        let items = self.value().as_array().ok_or_else(|| self.expected("a list in [ ]"))?;
        Ok(items.iter().map(|value| Self { value, ..self }).collect())
    }

    /// A list with a length in `lengths`. `form` shows what it holds.
    pub(super) fn tuple(self, lengths: RangeInclusive<usize>, form: &str) -> Result<Vec<Self>> {
        let items = self.list().ok().filter(|items| lengths.contains(&items.len()));
        items.ok_or_else(|| self.expected(form))
    }

    /// A table whose keys must be among `known`.
    pub(super) fn fields(self, known: &[&str]) -> Result<Fields<'a>> {
        let table = self.value().as_table();
        let form = || self.expected(format_args!("a table in {{ }} with {}", known.join(", ")));
        Fields::new(self.file, table.ok_or_else(form)?, self.source(), known)
    }

    /// The keys and values of a table that may have any keys. `form` shows what it should be.
    pub(super) fn entries(self, form: impl Display) -> Result<Vec<(&'a str, Self)>> {
        let table = self.value().as_table().ok_or_else(|| self.expected(form))?;
        Ok(table.iter().map(|(key, value)| (&**key.get_ref(), Self { value, ..self })).collect())
    }
}
