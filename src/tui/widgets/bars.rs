//! Bars that move by parts of a cell.

use ratatui::layout::Rect;

use super::{Ink, Pen, Screen};

const EIGHTHS: [char; 8] = ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];

/// A level from 0 to 1, as a thick line over a thin one.
pub(crate) fn meter(pen: &mut Pen<'_>, width: u16, level: f32, ink: Ink) {
    let halves = (level * f32::from(width) * 2.0).round() as u16;
    for cell in 0..width {
        match halves.saturating_sub(cell * 2) {
            0 => pen.mark('─', Ink::Faint),
            1 => pen.mark('╸', ink),
            _ => pen.mark('━', ink),
        };
    }
}

/// Upright bars, spread over the area. `level` gives the height, from 0 to 1, of the bar that
/// stands for a span of 0 to 1.
pub(crate) fn columns(screen: &mut Screen<'_>, area: Rect, level: impl Fn(f32, f32) -> f32) {
    let pitch = if area.width >= 100 { 3 } else { 2 };
    let count = (area.width + 1) / pitch;
    for bar in 0..count {
        let edge = |bar: u16| f32::from(bar) / f32::from(count);
        let eighths = (level(edge(bar), edge(bar + 1)) * f32::from(area.height) * 8.0) as u16;
        for line in 0..area.height {
            let heat = Ink::Heat((u32::from(line) * 256 / u32::from(area.height.max(5))) as u8);
            let (symbol, ink) = match eighths.saturating_sub(line * 8) {
                0 if line == 0 => (EIGHTHS[0], Ink::Faint),
                0 => break,
                filled => (EIGHTHS[usize::from(filled.min(8)) - 1], heat),
            };
            for x in 0..pitch - 1 {
                screen.set(area.x + bar * pitch + x, area.bottom() - 1 - line, symbol, ink);
            }
        }
    }
}
