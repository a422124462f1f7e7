//! The pieces from which the views are drawn. They know nothing of GAX.

mod bars;
mod dots;
mod pen;
mod table;

use ratatui::layout::{Constraint, Margin, Position, Rect};

pub(super) use bars::{columns, meter};
pub(super) use dots::Dots;
pub(super) use pen::{Pen, width_of, wrap};
pub(super) use table::{Column, Table};

use super::input::{Target, Targets};
use super::terminal::Canvas;
use super::theme::Ink;

/// One picture in the making, and what the mouse can reach in it.
pub(super) struct Screen<'a> {
    canvas: &'a mut Canvas,
    pub(super) targets: Targets,
    /// Where the terminal's own cursor shows, while there is text to type.
    pub(super) caret: Option<Position>,
}

impl<'a> Screen<'a> {
    pub(super) fn new(canvas: &'a mut Canvas) -> Self {
        Self { canvas, targets: Targets::default(), caret: None }
    }

    /// Writes along line `line` of `area`. Whatever falls outside it is dropped.
    pub(super) fn pen(&mut self, area: Rect, line: u16) -> Pen<'_> {
        let line = line_of(area, line).intersection(self.canvas.area());
        Pen::new(self.canvas, line)
    }

    pub(super) fn set(&mut self, x: u16, y: u16, symbol: char, ink: Ink) {
        self.canvas.set(Position { x, y }, symbol, ink.look());
    }

    /// Changes the look of what is already there.
    pub(super) fn tint(&mut self, area: Rect, ink: Ink) {
        self.canvas.tint(area, ink.look());
    }

    pub(super) fn clickable(&mut self, area: Rect, target: Target) {
        self.targets.add(area, target);
    }

    /// Draws a heading with a note and a rule, and returns the room below it.
    pub(super) fn pane(&mut self, area: Rect, title: &str, note: &str, has_focus: bool) -> Rect {
        let mut pen = self.pen(area, 0);
        pen.put(title, Ink::Key.when(has_focus, Ink::Strong)).skip(1);
        if !note.is_empty() {
            pen.put(note, Ink::Muted).skip(1);
        }
        pen.fill('─', Ink::Faint);
        below(area, 1)
    }

    /// Says in the middle of `area` why there is nothing else in it.
    pub(super) fn notice(&mut self, area: Rect, text: &str) {
        let lines = wrap(text, area.width.min(64));
        let top = area.height.saturating_sub(lines.len() as u16) / 2;
        for (y, line) in (top..).zip(&lines) {
            let indent = area.width.saturating_sub(width_of(line)) / 2;
            self.pen(area, y).skip(indent).put(line, Ink::Muted);
        }
    }

    /// Draws a box over everything else, and returns its inside. The mouse reaches only that.
    pub(super) fn dialog(&mut self, room: Rect, title: &str, width: u16, height: u16) -> Rect {
        let area = room.centered(Constraint::Max(width + 4), Constraint::Max(height + 2));
        self.canvas.erase(area);
        for line in 0..area.height {
            let [left, between, right] = match line {
                0 => ["╭", "─", "╮"],
                _ if line + 1 == area.height => ["╰", "─", "╯"],
                _ => ["│", "", "│"],
            };
            let mut pen = self.pen(area, line);
            pen.marks(left, Ink::Accent);
            (2..area.width).for_each(|_| pen.marks(between, Ink::Accent));
            pen.put_last(right, Ink::Accent);
        }
        self.pen(area.inner(Margin::new(1, 0)), 0).put(&format!(" {title} "), Ink::Strong);
        self.targets = Targets::default();
        area.inner(Margin::new(2, 1))
    }
}

/// One line of an area, which is empty if the area has too few.
pub(super) fn line_of(area: Rect, line: u16) -> Rect {
    let rest = below(area, line);
    Rect { height: rest.height.min(1), ..rest }
}

/// An area without its first lines.
pub(super) fn below(area: Rect, lines: u16) -> Rect {
    let lines = lines.min(area.height);
    Rect { y: area.y + lines, height: area.height - lines, ..area }
}

/// The part of an area that starts `offset` columns in.
pub(super) fn strip(area: Rect, offset: u16, width: u16) -> Rect {
    let offset = offset.min(area.width);
    Rect { x: area.x + offset, width: width.min(area.width - offset), ..area }
}

/// An area and its last `height` lines, with a blank line between where there is plenty of room.
pub(super) fn split_bottom(area: Rect, height: u16) -> (Rect, Rect) {
    let rest = area.height.saturating_sub(height);
    let gap = u16::from(height > 0 && area.height >= 24);
    (Rect { height: rest.saturating_sub(gap), ..area }, below(area, rest))
}

/// An area and its last `width` columns, with a gutter between.
pub(super) fn split_right(area: Rect, width: u16) -> (Rect, Rect) {
    let rest = area.width.saturating_sub(width);
    let gutter = if width == 0 { 0 } else { 2 + u16::from(area.width >= 100) };
    (strip(area, 0, rest.saturating_sub(gutter)), strip(area, rest, width))
}
