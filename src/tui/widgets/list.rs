//! A list with columns, as ratatui's table and scroll bar. Only the rows in sight are ever made.

use std::ops::Range;

use ratatui::layout::{Alignment, Constraint, Layout, Rect};
use ratatui::text::Line;
use ratatui::widgets::{
    HighlightSpacing, Row, Scrollbar, ScrollbarOrientation, ScrollbarState, StatefulWidget, Table,
    TableState,
};

use super::pen::fitted;
use super::{Cursor, Ink, Screen, below, line_of, strip};
use crate::tui::shell::{Pane, Target};

const GAP: u16 = 2;
/// On the left for the mark of the chosen row, and on the right for the scroll bar.
const MARGIN: u16 = 1;

pub(crate) type Cell = (String, Ink);

pub(crate) fn blank() -> Cell {
    (String::new(), Ink::Text)
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Column {
    title: &'static str,
    width: Constraint,
    alignment: Alignment,
    /// The list's width below which the column is left out.
    needs: u16,
}

impl Column {
    pub(crate) const fn text(title: &'static str, width: u16) -> Self {
        Self { title, width: Constraint::Length(width), alignment: Alignment::Left, needs: 0 }
    }

    pub(crate) const fn number(title: &'static str, width: u16) -> Self {
        Self { alignment: Alignment::Right, ..Self::text(title, width) }
    }

    /// Such columns share what the others leave.
    pub(crate) const fn rest(title: &'static str) -> Self {
        Self { width: Constraint::Fill(1), ..Self::text(title, 0) }
    }

    pub(crate) const fn needing(self, needs: u16) -> Self {
        Self { needs, ..self }
    }

    pub(crate) const fn only_if(self, is_wanted: bool) -> Self {
        if is_wanted { self } else { self.needing(u16::MAX) }
    }
}

pub(crate) struct List<'a, const N: usize> {
    pub(crate) columns: [Column; N],
    pub(crate) len: usize,
    pub(crate) cursor: &'a Cursor,
    pub(crate) pane: Pane,
    pub(crate) has_focus: bool,
}

impl<const N: usize> List<'_, N> {
    /// Columns without titles get no heading line.
    pub(crate) fn draw(
        &self,
        screen: &mut Screen<'_>,
        area: Rect,
        cells: impl Fn(usize) -> [Cell; N],
    ) {
        let has_heading = self.columns.iter().any(|column| !column.title.is_empty());
        let body = below(area, has_heading.into());
        let shown = self.cursor.window(self.len, body.height.into());
        let widths = self.widths(area.width);
        let row = |cells| self.row(cells, area.width, &widths);

        let mark = if self.has_focus { " " } else { "›" };
        let mut table = Table::new(shown.clone().map(|index| row(cells(index))), widths.clone())
            .column_spacing(GAP)
            .highlight_spacing(HighlightSpacing::Always)
            .highlight_symbol(Line::styled(mark, Ink::Accent.style()));
        if has_heading {
            table = table.header(row(self.columns.map(|it| (it.title.into(), Ink::Muted))));
        }
        if self.has_focus {
            table = table.row_highlight_style(Ink::Cursor.style());
        }
        let chosen = self.cursor.index().checked_sub(shown.start);
        table.render(area, screen.buffer, &mut TableState::new().with_selected(chosen));
        self.scroll_bar(screen, body, &shown);

        screen.clickable(area, Target::Pane(self.pane));
        for (y, index) in (0..).zip(shown) {
            screen.clickable(line_of(body, y), Target::Row(self.pane, index));
        }
    }

    /// The width of each column that shows.
    fn widths(&self, width: u16) -> Vec<u16> {
        let shown = self.columns.iter().filter(|column| column.needs <= width);
        let inside = Rect::new(0, 0, width.saturating_sub(2 * MARGIN), 1);
        let places = Layout::horizontal(shown.map(|it| it.width)).spacing(GAP).split(inside);
        places.iter().map(|place| place.width).collect()
    }

    fn row(&self, cells: [Cell; N], list_width: u16, widths: &[u16]) -> Row<'static> {
        let shown = self.columns.iter().zip(cells).filter(|(column, _)| column.needs <= list_width);
        Row::new(shown.zip(widths).map(|((column, (text, ink)), &width)| {
            let text = fitted(&text, width).into_owned();
            Line::styled(text, ink.style()).alignment(column.alignment)
        }))
    }

    fn scroll_bar(&self, screen: &mut Screen<'_>, body: Rect, shown: &Range<usize>) {
        let edge = strip(body, body.width.saturating_sub(MARGIN), MARGIN);
        if edge.is_empty() || shown.len() == self.len {
            return;
        }
        let mut state = ScrollbarState::new(self.len - shown.len() + 1).position(shown.start);
        Scrollbar::new(ScrollbarOrientation::VerticalRight)
            .begin_symbol(None)
            .end_symbol(None)
            .track_symbol(None)
            .thumb_symbol("▐")
            .thumb_style(Ink::Muted.style())
            .render(edge, screen.buffer, &mut state);
    }
}
