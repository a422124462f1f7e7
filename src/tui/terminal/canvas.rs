//! A picture in eight bytes a cell, and the cells in which two pictures differ.
//!
//! ratatui's own buffer is five times as large. At 200x60, filling and comparing that took as much
//! processor time as all the rest of the drawing.

use std::collections::BTreeMap;
use std::num::NonZeroU8;

use ratatui::buffer::{Cell, CellWidth};
use ratatui::layout::{Position, Rect, Size};
use ratatui::style::{Color, Modifier, Style};
use ratatui::text::Span;

/// Stands where the wide symbol on its left reaches.
const COVERED: char = '\0';
/// Stands for a symbol of several characters, such as a letter and its accent.
const CLUSTER: char = '\u{1}';

/// One of the terminal's 256 colours.
pub(crate) type Colour = NonZeroU8;

/// Without a colour, the terminal's own shows.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Look {
    pub(crate) text: Option<Colour>,
    pub(crate) ground: Option<Colour>,
    pub(crate) modifier: Modifier,
}

impl Look {
    pub(crate) const PLAIN: Self = Self { text: None, ground: None, modifier: Modifier::empty() };

    /// What is drawn over a faint rule does not inherit its faintness.
    fn over(self, under: Self) -> Self {
        Self {
            text: self.text.or(under.text),
            ground: self.ground.or(under.ground),
            modifier: self.modifier | (under.modifier - Modifier::DIM),
        }
    }
}

#[derive(Debug, Clone, Copy)]
struct Spot {
    symbol: char,
    look: Look,
}

impl Spot {
    /// All of it in one number, which compares without a branch for each field.
    fn packed(self) -> u64 {
        let Look { text, ground, modifier } = self.look;
        let [text, ground] = [text, ground].map(|it| u64::from(it.map_or(0, Colour::get)));
        u64::from(self.symbol) | u64::from(modifier.bits()) << 32 | text << 48 | ground << 56
    }
}

const BLANK: Spot = Spot { symbol: ' ', look: Look::PLAIN };

/// Whatever is drawn outside it is dropped.
#[derive(Debug, Default)]
pub(crate) struct Canvas {
    area: Rect,
    spots: Vec<Spot>,
    /// The text of each [`CLUSTER`], by its place in `spots`.
    clusters: BTreeMap<usize, String>,
}

impl Canvas {
    /// Makes it blank, at this size.
    pub(super) fn reset(&mut self, size: Size) {
        self.area = size.into();
        self.spots.clear();
        self.spots.resize(self.area.area() as usize, BLANK);
        self.clusters.clear();
    }

    pub(crate) fn area(&self) -> Rect {
        self.area
    }

    fn index(&self, at: Position) -> Option<usize> {
        let index = usize::from(at.y) * usize::from(self.area.width) + usize::from(at.x);
        (at.x < self.area.width && at.y < self.area.height).then_some(index)
    }

    /// Draws a symbol that is one column wide.
    pub(crate) fn set(&mut self, at: Position, symbol: char, look: Look) {
        let Some(index) = self.index(at) else { return };
        // Half of a wide symbol cannot stay.
        if self.spots[index].symbol == COVERED {
            self.spots[index - 1].symbol = ' ';
        }
        if let Some(next) = self.spots.get_mut(index + 1).filter(|next| next.symbol == COVERED) {
            next.symbol = ' ';
        }
        self.spots[index] = Spot { symbol, look: look.over(self.spots[index].look) };
    }

    /// Draws as much of any text as fits left of column `end`, and returns the column after it.
    pub(crate) fn write(&mut self, mut at: Position, end: u16, text: &str, look: Look) -> u16 {
        for symbol in Span::raw(text).styled_graphemes(Style::new()).map(|it| it.symbol) {
            let width = symbol.cell_width().min(2);
            let fits = at.x.saturating_add(width) <= end.min(self.area.width);
            let Some(index) = self.index(at).filter(|_| fits) else { break };
            if width == 0 {
                continue;
            }
            (at.x..at.x + width).for_each(|x| self.set(Position { x, ..at }, ' ', look));
            self.spots[index].symbol = symbol.parse().unwrap_or_else(|_| {
                self.clusters.insert(index, symbol.to_owned());
                CLUSTER
            });
            if width == 2 {
                self.spots[index + 1].symbol = COVERED;
            }
            at.x += width;
        }
        at.x
    }

    /// Changes the look of what is already there.
    pub(crate) fn tint(&mut self, area: Rect, look: Look) {
        for line in area.intersection(self.area).rows() {
            let Some(start) = self.index(line.as_position()) else { return };
            let spots = &mut self.spots[start..][..line.width.into()];
            spots.iter_mut().for_each(|spot| spot.look = look.over(spot.look));
        }
    }

    pub(crate) fn erase(&mut self, area: Rect) {
        for at in area.positions() {
            self.set(at, ' ', Look::PLAIN);
            self.index(at).into_iter().for_each(|index| self.spots[index] = BLANK);
        }
    }

    /// The cells, each with its column and line, that turn `shown` into this. It has the same size.
    pub(super) fn changes_from(&self, shown: &Self) -> Vec<(u16, u16, Cell)> {
        let (width, same_clusters) = (self.area.width.max(1), self.clusters == shown.clusters);
        let mut changes = Vec::new();
        for (index, (spot, old)) in self.spots.iter().zip(&shown.spots).enumerate() {
            let is_same =
                spot.packed() == old.packed() && (same_clusters || spot.symbol != CLUSTER);
            if is_same || spot.symbol == COVERED {
                continue;
            }
            let (x, y) = (index as u32 % u32::from(width), index as u32 / u32::from(width));
            // A terminal that takes the symbol for narrow would leave its other half as it was.
            if self.spots.get(index + 1).is_some_and(|next| next.symbol == COVERED) {
                changes.push((x as u16 + 1, y as u16, self.cell(index + 1)));
            }
            changes.push((x as u16, y as u16, self.cell(index)));
        }
        changes
    }

    fn cell(&self, index: usize) -> Cell {
        let (Spot { symbol, look }, mut cell) = (self.spots[index], Cell::EMPTY);
        match symbol {
            ' ' | COVERED => {}
            CLUSTER => _ = cell.set_symbol(&self.clusters[&index]),
            _ => _ = cell.set_char(symbol),
        }
        let colour = |it: Option<Colour>| it.map_or(Color::Reset, |it| Color::Indexed(it.get()));
        (cell.fg, cell.bg, cell.modifier) = (colour(look.text), colour(look.ground), look.modifier);
        cell
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// One line of six columns, with each text written at its column in turn.
    fn line(texts: &[(u16, &str)]) -> Canvas {
        let mut canvas = Canvas::default();
        canvas.reset(Size::new(6, 1));
        for &(x, text) in texts {
            canvas.write(Position::new(x, 0), u16::MAX, text, Look::PLAIN);
        }
        canvas
    }

    fn changes(shown: &[(u16, &str)], next: &[(u16, &str)]) -> String {
        let changes = line(next).changes_from(&line(shown));
        changes.iter().map(|(x, _, cell)| format!("{x}{}", cell.symbol())).collect()
    }

    #[test]
    fn only_what_differs_is_sent() {
        assert_eq!(changes(&[(0, "abc")], &[(0, "axc")]), "1x");
        assert_eq!(changes(&[(0, "音e\u{301}")], &[(0, "音e\u{301}")]), "");
        assert_eq!(changes(&[(0, "e\u{301}")], &[(0, "a\u{301}")]), "0a\u{301}");
    }

    #[test]
    fn no_half_of_a_wide_symbol_is_left() {
        assert_eq!(changes(&[(0, "音")], &[(0, "a")]), "0a1 ");
        assert_eq!(changes(&[], &[(0, "音楽"), (1, "ab")]), "1a2b");
        assert_eq!(changes(&[], &[(3, "音楽")]), "4 3音");
    }
}
