//! Text on one line.

use crate::text::printable;
use ratatui::layout::{Position, Rect};
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use crate::tui::terminal::Canvas;
use crate::tui::theme::Ink;

/// Writes from left to right. All text reaches the screen through here, so none can steer it.
pub(crate) struct Pen<'a> {
    canvas: &'a mut Canvas,
    x: u16,
    y: u16,
    end: u16,
}

impl<'a> Pen<'a> {
    pub(super) fn new(canvas: &'a mut Canvas, line: Rect) -> Self {
        let end = if line.is_empty() { line.x } else { line.right() };
        Self { canvas, x: line.x, y: line.y, end }
    }

    pub(crate) fn room(&self) -> u16 {
        self.end - self.x
    }

    /// Writes as much as fits, and an ellipsis if that is not all.
    pub(crate) fn put(&mut self, text: &str, ink: Ink) -> &mut Self {
        let room = usize::from(self.room());
        if text.len() <= room && text.bytes().all(|byte| matches!(byte, b' '..=b'~')) {
            // Most of a picture is plain ASCII, which needs no measuring.
            self.narrow(text.bytes().map(char::from), ink);
        } else if room > 0 {
            let text = printable(text);
            let is_cut = text.width() > room;
            let (start, end) = (Position::new(self.x, self.y), self.end - u16::from(is_cut));
            self.x = self.canvas.write(start, end, &text, ink.look());
            if is_cut {
                self.mark('…', ink);
                self.x = self.end;
            }
        }
        self
    }

    /// Writes a number under 1000 in three columns, with at least two digits.
    pub(crate) fn put_count(&mut self, count: usize, ink: Ink) -> &mut Self {
        let digit = |unit: usize| char::from(b'0' + (count / unit % 10) as u8);
        let hundreds = if count < 100 { ' ' } else { digit(100) };
        self.narrow([hundreds, digit(10), digit(1)].into_iter(), ink);
        self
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
        (self.x, self.end) = (resume, area.x.saturating_sub(1).max(resume));
        area
    }

    /// Writes one of the program's own narrow symbols.
    pub(crate) fn mark(&mut self, symbol: char, ink: Ink) {
        self.narrow([symbol].into_iter(), ink);
    }

    pub(crate) fn marks(&mut self, symbols: &'static str, ink: Ink) {
        self.narrow(symbols.chars(), ink);
    }

    fn narrow(&mut self, symbols: impl Iterator<Item = char>, ink: Ink) {
        let look = ink.look();
        for (x, symbol) in (self.x..self.end).zip(symbols) {
            self.canvas.set(Position::new(x, self.y), symbol, look);
            self.x = x + 1;
        }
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

/// Breaks text into lines, between words where it can.
pub(crate) fn wrap(text: &str, width: u16) -> Vec<String> {
    let (mut lines, mut line) = (Vec::new(), String::new());
    for word in printable(text).split_inclusive(' ') {
        if !line.is_empty() && line.width() + word.trim_end().width() > width.into() {
            lines.push(std::mem::take(&mut line));
        }
        for symbol in word.chars() {
            if symbol != ' ' && line.width() + symbol.width().unwrap_or(0) > width.into() {
                lines.push(std::mem::take(&mut line));
            }
            line.push(symbol);
        }
    }
    lines.push(line);
    lines.iter().map(|line| line.trim_end().to_owned()).collect()
}
