//! Text on one line. All text reaches the screen through here, so none can steer the terminal.

use std::borrow::Cow;

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use super::Ink;
use crate::text::printable;

/// Writes from left to right.
pub(crate) struct Pen<'a> {
    buffer: &'a mut Buffer,
    x: u16,
    y: u16,
    end: u16,
}

impl<'a> Pen<'a> {
    pub(super) fn new(buffer: &'a mut Buffer, line: Rect) -> Self {
        let end = if line.is_empty() { line.x } else { line.right() };
        Self { buffer, x: line.x, y: line.y, end }
    }

    pub(crate) fn room(&self) -> u16 {
        self.end - self.x
    }

    /// Writes as much as fits, and an ellipsis if that is not all.
    pub(crate) fn put(&mut self, text: &str, ink: Ink) -> &mut Self {
        let room = self.room();
        if text.len() <= room.into() && text.bytes().all(|byte| matches!(byte, b' '..=b'~')) {
            // Most of a picture is plain ASCII, which needs no measuring.
            return self.narrow(text.chars(), ink);
        }
        if room > 0 {
            let text = fitted(text, room);
            (self.x, _) = self.buffer.set_stringn(self.x, self.y, text, room.into(), ink.style());
        }
        self
    }

    /// Writes a number under 1000 in three columns, with at least two digits.
    pub(crate) fn put_count(&mut self, count: usize, ink: Ink) -> &mut Self {
        let digit = |unit: usize| char::from(b'0' + (count / unit % 10) as u8);
        let hundreds = if count < 100 { ' ' } else { digit(100) };
        self.narrow([hundreds, digit(10), digit(1)], ink)
    }

    /// As [`Self::put`], and returns where the text went.
    pub(crate) fn place(&mut self, text: &str, ink: Ink) -> Rect {
        let start = self.x;
        self.put(text, ink);
        Rect::new(start, self.y, self.x - start, 1)
    }

    /// Writes at the far end of the line, and keeps what follows a column short of that.
    pub(crate) fn put_last(&mut self, text: &str, ink: Ink) -> Rect {
        let resume = self.x;
        self.x = self.end - width_of(text).min(self.room());
        let area = self.place(text, ink);
        self.x = resume;
        self.end = area.x.saturating_sub(1).max(resume);
        area
    }

    /// Writes one of the program's own narrow symbols.
    pub(crate) fn mark(&mut self, symbol: char, ink: Ink) -> &mut Self {
        self.narrow([symbol], ink)
    }

    pub(crate) fn marks(&mut self, symbols: &'static str, ink: Ink) -> &mut Self {
        self.narrow(symbols.chars(), ink)
    }

    fn narrow(&mut self, symbols: impl IntoIterator<Item = char>, ink: Ink) -> &mut Self {
        let style = ink.style();
        for (x, symbol) in (self.x..self.end).zip(symbols) {
            self.buffer[(x, self.y)].set_char(symbol).set_style(style);
            self.x = x + 1;
        }
        self
    }

    pub(crate) fn skip(&mut self, columns: u16) -> &mut Self {
        self.x += columns.min(self.room());
        self
    }

    pub(crate) fn fill(&mut self, symbol: char, ink: Ink) {
        self.narrow(std::iter::repeat(symbol), ink);
    }
}

/// The columns that text takes on the screen.
pub(crate) fn width_of(text: &str) -> u16 {
    printable(text).width().try_into().unwrap_or(u16::MAX)
}

/// Text that is safe to show, and ends in an ellipsis if it is wider than `width`.
pub(super) fn fitted(text: &str, width: u16) -> Cow<'_, str> {
    let text = printable(text);
    if text.width() <= width.into() {
        return text;
    }
    let mut kept = String::new();
    let mut used = 0;
    for symbol in text.chars() {
        used += symbol.width().unwrap_or(0);
        if used >= width.into() {
            break;
        }
        kept.push(symbol);
    }
    (kept + "…").into()
}

/// What is left of `text` once at least `columns` are taken from its start.
pub(crate) fn without_columns(text: &str, columns: usize) -> &str {
    let mut taken = 0;
    for (start, symbol) in text.char_indices() {
        if taken >= columns {
            return &text[start..];
        }
        taken += symbol.width().unwrap_or(1);
    }
    ""
}

/// Breaks text into lines, at spaces where it can, so that a path stays in one piece.
pub(crate) fn wrap(text: &str, width: u16) -> Vec<String> {
    let options = textwrap::Options::new(width.max(1).into())
        .word_splitter(textwrap::WordSplitter::NoHyphenation);
    textwrap::wrap(&printable(text), options).into_iter().map(Cow::into_owned).collect()
}
