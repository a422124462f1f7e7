//! The two texts that can be read over a view: the keys, and past messages.

use ratatui::layout::Rect;

use crate::tui::shell::Action::Back;
use crate::tui::shell::keys::{Binding, Section, bind, help_sections};
use crate::tui::shell::{App, Pane, Target};
use crate::tui::widgets::{Ink, Screen, strip, wrap};

const KEYS_WIDTH: usize = 9;
const COLUMN_WIDTH: u16 = 37;
const MAX_COLUMNS: u16 = 4;
const MAX_LOG_WIDTH: u16 = 120;
const MOUSE: &str = "Click tabs, rows, orders and the position bar. A click mutes a channel; a right click solos it.";

#[rustfmt::skip]
pub(crate) const KEYS: Section = Section { title: "Reading", bindings: &[
    bind("↑ ↓", "scroll", "Scroll", &[]),
    bind("esc", "close", "Close", &[("esc q ? ! enter f1", Back)]),
]};

#[derive(Clone, Copy)]
enum Line {
    Blank,
    Title(&'static str),
    Keys(&'static Binding),
}

pub(super) fn keys(screen: &mut Screen<'_>, room: Rect, app: &App) {
    let count = (room.width.saturating_sub(4) / COLUMN_WIDTH).clamp(1, MAX_COLUMNS);
    let mut columns = vec![Vec::new(); count.into()];
    for section in help_sections(app.view) {
        if let Some(shortest) = columns.iter_mut().min_by_key(|column| column.len()) {
            shortest.push(Line::Title(section.title));
            shortest.extend(section.bindings.iter().map(Line::Keys));
            shortest.push(Line::Blank);
        }
    }
    let len = columns.iter().map(Vec::len).max().unwrap_or(0);
    let mouse = wrap(MOUSE, count * COLUMN_WIDTH);
    let area = screen.dialog(room, "Keys", count * COLUMN_WIDTH, (len + mouse.len()) as u16);
    screen.clickable(room, Target::Pane(Pane::Text));
    for (y, index) in (0..).zip(app.scroll.window(len + mouse.len(), area.height.into())) {
        for (x, column) in (0..).zip(&columns) {
            let mut pen = screen.pen(strip(area, x * COLUMN_WIDTH, COLUMN_WIDTH), y);
            match column.get(index) {
                Some(Line::Title(title)) => {
                    pen.put(title, Ink::Strong);
                }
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
    let width = room.width.saturating_sub(4).min(MAX_LOG_WIDTH);
    let mut lines = Vec::new();
    for message in &app.messages.log {
        for (index, line) in wrap(&message.text, width.saturating_sub(2)).into_iter().enumerate() {
            let bullet = if index == 0 { "• " } else { "  " };
            lines.push((bullet, line, message.level.ink()));
        }
    }
    let height = lines.len().clamp(3, room.height.max(3).into()) as u16;
    let area = screen.dialog(room, "Messages, latest first", width, height);
    screen.clickable(room, Target::Pane(Pane::Text));
    if lines.is_empty() {
        screen.notice(area, "There have been none.");
    }
    let shown = app.scroll.window(lines.len(), area.height.into());
    for (y, (bullet, line, ink)) in (0..).zip(&lines[shown]) {
        screen.pen(area, y).put(bullet, Ink::Muted).put(line, *ink);
    }
}
