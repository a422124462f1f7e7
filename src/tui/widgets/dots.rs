//! Line drawings in braille, which has two by four dots to a cell.

use ratatui::layout::Rect;

use super::Screen;
use crate::tui::theme::Ink;

const BLANK_BRAILLE: u32 = 0x2800;
/// Each dot's bit, by line and column.
const BITS: [[u8; 2]; 4] = [[0x01, 0x08], [0x02, 0x10], [0x04, 0x20], [0x40, 0x80]];

/// A drawing whose values run from -1 at the bottom to 1 at the top.
pub(crate) struct Dots {
    area: Rect,
    cells: Vec<u8>,
}

impl Dots {
    pub(crate) fn new(area: Rect) -> Self {
        Self { area, cells: vec![0; area.area() as usize] }
    }

    /// Draws a line through evenly spaced values. Where several share a column, it spans them all.
    pub(crate) fn trace(mut self, values: &[f32]) -> Self {
        let columns = usize::from(self.area.width) * 2;
        if values.is_empty() || self.cells.is_empty() {
            return self;
        }
        let mut before: Option<usize> = None;
        for x in 0..columns {
            let (start, end) = (x * values.len() / columns, (x + 1) * values.len() / columns);
            let shared = &values[start..end.max(start + 1)];
            let (low, high) = shared
                .iter()
                .fold((f32::MAX, f32::MIN), |(low, high), &it| (low.min(it), high.max(it)));
            let (mut top, mut bottom) = (self.line_of(high), self.line_of(low));
            if let Some(before) = before {
                (top, bottom) = (top.min(before + 1), bottom.max(before.saturating_sub(1)));
            }
            for y in top..=bottom {
                self.cells[y / 4 * columns / 2 + x / 2] |= BITS[y % 4][x % 2];
            }
            before = Some(self.line_of(shared[shared.len() - 1]));
        }
        self
    }

    fn line_of(&self, value: f32) -> usize {
        let lines = usize::from(self.area.height) * 4;
        (((1.0 - value) / 2.0 * lines as f32) as usize).min(lines - 1)
    }

    /// `ink` is asked for each column of cells, from 0.
    pub(crate) fn draw(self, screen: &mut Screen<'_>, ink: impl Fn(u16) -> Ink) {
        for (at, bits) in self.area.positions().zip(self.cells).filter(|&(_, bits)| bits != 0) {
            let symbol = char::from_u32(BLANK_BRAILLE + u32::from(bits)).unwrap_or(' ');
            screen.set(at.x, at.y, symbol, ink(at.x - self.area.x));
        }
    }
}
