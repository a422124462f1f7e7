//! A line through evenly spaced values, in braille, which has two by four dots to a cell.

use ratatui::layout::Rect;
use ratatui::style::Color;
use ratatui::symbols::Marker;
use ratatui::widgets::Widget;
use ratatui::widgets::canvas::{Canvas, Painter, Shape};

use super::{Ink, Screen};

/// Values run from -1 at the bottom to 1 at the top. `ink` is asked for each column, from 0.
pub(crate) fn trace(screen: &mut Screen<'_>, area: Rect, values: &[f32], ink: impl Fn(u16) -> Ink) {
    if values.is_empty() {
        return;
    }
    let area = area.intersection(screen.buffer.area);
    let trace = Trace {
        values,
        columns: usize::from(area.width) * 2,
        lines: usize::from(area.height) * 4,
        ink,
    };
    let canvas = Canvas::default().marker(Marker::Braille).paint(|context| context.draw(&trace));
    canvas.render(area, screen.buffer);
}

struct Trace<'a, F> {
    values: &'a [f32],
    /// Of dots, as are the lines.
    columns: usize,
    lines: usize,
    ink: F,
}

impl<F> Trace<'_, F> {
    fn line_of(&self, value: f32) -> usize {
        (((1.0 - value) / 2.0 * self.lines as f32) as usize).min(self.lines - 1)
    }
}

impl<F: Fn(u16) -> Ink> Shape for Trace<'_, F> {
    /// Where several values share a column, the line spans them all.
    fn draw(&self, painter: &mut Painter<'_, '_>) {
        let mut last_line: Option<usize> = None;
        for x in 0..self.columns {
            let start = x * self.values.len() / self.columns;
            let end = (x + 1) * self.values.len() / self.columns;
            let shared = &self.values[start..end.max(start + 1)];
            let mut top = self.line_of(shared.iter().copied().fold(f32::MIN, f32::max));
            let mut bottom = self.line_of(shared.iter().copied().fold(f32::MAX, f32::min));
            if let Some(last_line) = last_line {
                top = top.min(last_line + 1);
                bottom = bottom.max(last_line.saturating_sub(1));
            }
            let colour = (self.ink)((x / 2) as u16).style().fg.unwrap_or(Color::Reset);
            for y in top..=bottom {
                painter.paint(x, y, colour);
            }
            last_line = Some(self.line_of(shared[shared.len() - 1]));
        }
    }
}
