//! The pieces from which the views are drawn, on ratatui's buffer.

mod bars;
mod cursor;
mod list;
pub(crate) mod notation;
mod pen;
mod sound;
mod theme;
mod trace;

use ratatui::buffer::{Buffer, CellWidth};
use ratatui::layout::{Constraint, Margin, Position, Rect};
use ratatui::text::Span;
use ratatui::widgets::{Block, BorderType, Clear, Widget};
use tui_input::Input;

pub(crate) use bars::{columns, meter};
pub(crate) use cursor::{Cursor, Motion, Scroll, cycle};
pub(crate) use list::{Cell, Column, List, blank};
pub(crate) use pen::{Pen, width_of, without_columns, wrap};
pub(crate) use sound::Sound;
pub(crate) use theme::Ink;
pub(crate) use trace::trace;

use crate::tui::shell::{Target, Targets};

/// Longer lines are hard to read.
const NOTICE_WIDTH: u16 = 64;

/// One picture in the making, and what the mouse can reach in it.
pub(crate) struct Screen<'a> {
    buffer: &'a mut Buffer,
    pub(crate) targets: Targets,
    /// Where the terminal's own cursor shows, while there is text to type.
    pub(crate) caret: Option<Position>,
}

impl<'a> Screen<'a> {
    pub(crate) fn new(buffer: &'a mut Buffer) -> Self {
        Self { buffer, targets: Targets::default(), caret: None }
    }

    /// Writes along line `line` of `area`. Whatever falls outside it is dropped.
    pub(crate) fn pen(&mut self, area: Rect, line: u16) -> Pen<'_> {
        let line = line_of(area, line).intersection(self.buffer.area);
        Pen::new(self.buffer, line)
    }

    pub(crate) fn set(&mut self, x: u16, y: u16, symbol: char, ink: Ink) {
        if let Some(cell) = self.buffer.cell_mut((x, y)) {
            cell.set_char(symbol).set_style(ink.style());
        }
    }

    /// Changes the look of what is already there.
    pub(crate) fn tint(&mut self, area: Rect, ink: Ink) {
        self.buffer.set_style(area, ink.style());
    }

    pub(crate) fn clickable(&mut self, area: Rect, target: Target) {
        self.targets.add(area, target);
    }

    /// Draws a heading with a note and a rule, and returns the room below it.
    pub(crate) fn pane(&mut self, area: Rect, title: &str, note: &str, has_focus: bool) -> Rect {
        let mut pen = self.pen(area, 0);
        pen.put(title, Ink::Key.when(has_focus, Ink::Strong)).skip(1);
        if !note.is_empty() {
            pen.put(note, Ink::Muted).skip(1);
        }
        pen.fill('─', Ink::Faint);
        below(area, 1)
    }

    /// Says in the middle of `area` why there is nothing else in it.
    pub(crate) fn notice(&mut self, area: Rect, text: &str) {
        let lines = wrap(text, area.width.min(NOTICE_WIDTH));
        let top = area.height.saturating_sub(lines.len() as u16) / 2;
        for (y, line) in (top..).zip(&lines) {
            let indent = area.width.saturating_sub(width_of(line)) / 2;
            self.pen(area, y).skip(indent).put(line, Ink::Muted);
        }
    }

    /// Draws a box over everything else, and returns its inside. The mouse reaches only that.
    pub(crate) fn dialog(&mut self, room: Rect, title: &str, width: u16, height: u16) -> Rect {
        let area = room.centered(Constraint::Max(width + 4), Constraint::Max(height + 2));
        Clear.render(area, self.buffer);
        self.cut_wide_symbols_left_of(area);
        Block::bordered()
            .border_type(BorderType::Rounded)
            .border_style(Ink::Accent.style())
            .title(Span::styled(format!(" {title} "), Ink::Strong.style()))
            .render(area, self.buffer);
        self.targets = Targets::default();
        area.inner(Margin::new(2, 1))
    }

    /// The other half of such a symbol would hide the area's first column.
    fn cut_wide_symbols_left_of(&mut self, area: Rect) {
        let Some(x) = area.x.checked_sub(1) else { return };
        for y in area.top()..area.bottom() {
            if let Some(cell) = self.buffer.cell_mut((x, y))
                && cell.symbol().cell_width() > 1
            {
                cell.set_char(' ');
            }
        }
    }

    /// A line of text that scrolls to keep its caret in sight.
    pub(crate) fn text_field(&mut self, area: Rect, input: &Input, has_focus: bool) {
        let hidden = input.visual_scroll(area.width.saturating_sub(2).into());
        self.pen(area, 0).put(without_columns(input.value(), hidden), Ink::Text);
        if has_focus && !area.is_empty() {
            let column = input.visual_cursor().saturating_sub(hidden) as u16;
            self.caret = Some(Position::new(area.x + column, area.y));
        }
    }
}

/// One line of an area, which is empty if the area has too few.
pub(crate) fn line_of(area: Rect, line: u16) -> Rect {
    let rest = below(area, line);
    Rect { height: rest.height.min(1), ..rest }
}

/// An area without its first lines.
pub(crate) fn below(area: Rect, lines: u16) -> Rect {
    let lines = lines.min(area.height);
    Rect { y: area.y + lines, height: area.height - lines, ..area }
}

/// The part of an area that starts `offset` columns in.
pub(crate) fn strip(area: Rect, offset: u16, width: u16) -> Rect {
    let offset = offset.min(area.width);
    Rect { x: area.x + offset, width: width.min(area.width - offset), ..area }
}

/// An area and its last `height` lines, with a blank line between where there is plenty of room.
pub(crate) fn split_bottom(area: Rect, height: u16) -> (Rect, Rect) {
    let rest = area.height.saturating_sub(height);
    let gap = u16::from(height > 0 && area.height >= 24);
    (Rect { height: rest.saturating_sub(gap), ..area }, below(area, rest))
}

/// An area and its last `width` columns, with a gutter between.
pub(crate) fn split_right(area: Rect, width: u16) -> (Rect, Rect) {
    let rest = area.width.saturating_sub(width);
    let gutter = if width == 0 { 0 } else { 2 + u16::from(area.width >= 100) };
    (strip(area, 0, rest.saturating_sub(gutter)), strip(area, rest, width))
}
