//! The two texts that can be read over a view: the keys, and past messages.

use ratatui::layout::Rect;

use super::frame::ink_of;
use crate::tui::input::Target;
use crate::tui::input::keys::{Binding, help_sections};
use crate::tui::state::{App, Pane};
use crate::tui::theme::Ink;
use crate::tui::widgets::{Screen, strip, wrap};

const KEYS_WIDTH: usize = 9;
const COLUMN_WIDTH: u16 = 37;
const MOUSE: &str = "Click tabs, rows, orders and the position bar. A click mutes a channel; a right click solos it.";

#[derive(Clone, Copy)]
enum Line {
    Blank,
    Title(&'static str),
    Keys(&'static Binding),
}

pub(super) fn keys(screen: &mut Screen<'_>, room: Rect, app: &App) {
    let count = (room.width.saturating_sub(4) / COLUMN_WIDTH).clamp(1, 4);
    let mut columns = vec![Vec::new(); count.into()];
    for section in help_sections(app.view) {
        if let Some(shortest) = columns.iter_mut().min_by_key(|column| column.len()) {
            shortest.push(Line::Title(section.title));
            shortest.extend(section.bindings.iter().map(Line::Keys).chain([Line::Blank]));
        }
    }
    let (len, mouse) =
        (columns.iter().map(Vec::len).max().unwrap_or(0), wrap(MOUSE, count * COLUMN_WIDTH));
    let area = screen.dialog(room, "Keys", count * COLUMN_WIDTH, (len + mouse.len()) as u16);
    screen.clickable(room, Target::Pane(Pane::Text));
    for (y, index) in (0..).zip(app.scroll.window(len + mouse.len(), area.height.into())) {
        for (x, column) in (0..).zip(&columns) {
            let mut pen = screen.pen(strip(area, x * COLUMN_WIDTH, COLUMN_WIDTH), y);
            match column.get(index) {
                Some(Line::Title(title)) => _ = pen.put(title, Ink::Strong),
                Some(Line::Keys(Binding { label, help, .. })) => {
                    pen.put(&format!("{label:<KEYS_WIDTH$} "), Ink::Key).put(help, Ink::Text);
                }
                Some(Line::Blank) | None => {}
            }
        }
        if let Some(line) = index.checked_sub(len) {
            screen.pen(area, y).put(&mouse[line], Ink::Muted);
        }
    }
}

pub(super) fn log(screen: &mut Screen<'_>, room: Rect, app: &App) {
    let width = room.width.saturating_sub(4).min(120);
    let mut lines = Vec::new();
    for message in &app.messages.log {
        let wrapped = wrap(&message.text, width.saturating_sub(2)).into_iter().enumerate();
        lines.extend(
            wrapped
                .map(|(index, line)| (if index == 0 { "• " } else { "  " }, line, message.level)),
        );
    }
    let height = lines.len().clamp(3, room.height.max(3).into()) as u16;
    let area = screen.dialog(room, "Messages, latest first", width, height);
    screen.clickable(room, Target::Pane(Pane::Text));
    if lines.is_empty() {
        screen.notice(area, "There have been none.");
    }
    for (y, (bullet, line, level)) in
        (0..).zip(&lines[app.scroll.window(lines.len(), area.height.into())])
    {
        screen.pen(area, y).put(bullet, Ink::Muted).put(line, ink_of(*level));
    }
}
