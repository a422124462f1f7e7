//! A scrolling list with columns.

use ratatui::layout::Rect;

use super::{Screen, below, line_of, strip};
use crate::tui::input::Target;
use crate::tui::state::{Cursor, Pane};
use crate::tui::theme::Ink;

const GAP: u16 = 2;
/// Holds the mark of the chosen row.
const MARGIN: u16 = 1;

#[derive(Debug, Clone, Copy)]
pub(crate) struct Column {
    title: &'static str,
    /// `None` shares out what the others leave.
    width: Option<u16>,
    is_number: bool,
    /// The table's width below which the column is left out.
    needs: u16,
}

impl Column {
    pub(crate) const fn text(title: &'static str, width: u16) -> Self {
        Self { title, width: Some(width), is_number: false, needs: 0 }
    }

    pub(crate) const fn number(title: &'static str, width: u16) -> Self {
        Self { is_number: true, ..Self::text(title, width) }
    }

    pub(crate) const fn rest(title: &'static str) -> Self {
        Self { width: None, ..Self::text(title, 0) }
    }

    pub(crate) const fn needing(self, needs: u16) -> Self {
        Self { needs, ..self }
    }

    pub(crate) const fn only_if(self, is_wanted: bool) -> Self {
        if is_wanted { self } else { self.needing(u16::MAX) }
    }
}

pub(crate) struct Table<'a, const N: usize> {
    pub(crate) columns: [Column; N],
    pub(crate) len: usize,
    pub(crate) cursor: &'a Cursor,
    pub(crate) pane: Pane,
    pub(crate) has_focus: bool,
}

impl<const N: usize> Table<'_, N> {
    /// `cells` is asked only for the rows that show. Columns without titles get no heading line.
    pub(crate) fn draw(
        &self,
        screen: &mut Screen<'_>,
        area: Rect,
        cells: impl Fn(usize) -> [(String, Ink); N],
    ) {
        let places = self.places(area.width);
        let put = |screen: &mut Screen<'_>, line: Rect, cells: [(String, Ink); N]| {
            for ((column, (offset, width)), (text, ink)) in
                self.columns.iter().zip(places).zip(cells)
            {
                let mut pen = screen.pen(strip(line, offset, width), 0);
                let _ =
                    if column.is_number { pen.put_last(&text, ink) } else { pen.place(&text, ink) };
            }
        };
        let has_heading = self.columns.iter().any(|column| !column.title.is_empty());
        if has_heading {
            put(screen, area, self.columns.map(|column| (column.title.into(), Ink::Muted)));
        }
        let body = below(area, has_heading.into());
        screen.clickable(area, Target::Pane(self.pane));
        let shown = self.cursor.window(self.len, body.height.into());
        for (y, index) in (0..).zip(shown.clone()) {
            let line = line_of(body, y);
            put(screen, line, cells(index));
            screen.clickable(line, Target::Row(self.pane, index));
            match (index == self.cursor.index(), self.has_focus) {
                (true, true) => screen.tint(line, Ink::Cursor),
                (true, false) => screen.set(line.x, line.y, '›', Ink::Accent),
                (false, _) => {}
            }
        }
        if !shown.is_empty() && shown.len() < self.len {
            let thumb = (shown.len() * shown.len() / self.len).max(1);
            let top = shown.start * (shown.len() - thumb) / (self.len - shown.len());
            for y in top..top + thumb {
                screen.set(body.right().saturating_sub(1), body.y + y as u16, '▐', Ink::Muted);
            }
        }
    }

    /// Each column's offset and width.
    fn places(&self, width: u16) -> [(u16, u16); N] {
        let shown = || self.columns.iter().filter(|column| column.needs <= width);
        let taken: u16 = shown().map(|column| column.width.unwrap_or(0) + GAP).sum();
        let sharing = shown().filter(|column| column.width.is_none()).count().max(1) as u16;
        let share = (width + GAP).saturating_sub(taken + 2 * MARGIN) / sharing;
        let mut offset = MARGIN;
        self.columns.map(|column| {
            if column.needs > width {
                return (0, 0);
            }
            let place = (offset, column.width.unwrap_or(share));
            offset += place.1 + GAP;
            place
        })
    }
}
