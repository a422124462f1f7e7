//! Where the game uses the chosen song or effect.

use ratatui::layout::Rect;

use crate::args::print::counted;
use crate::tui::state::{App, Pane, View};
use crate::tui::theme::Ink;
use crate::tui::widgets::{Column, Screen, Table, split_bottom};

pub(super) fn draw(screen: &mut Screen<'_>, area: Rect, app: &App) {
    if app.uses.is_empty() {
        return;
    }
    let has_focus = app.focus() == Pane::Uses;
    let how = if has_focus { "" } else { " · → to choose" };
    let area = screen.pane(
        area,
        "Used in",
        &format!("{}{how}", counted(app.uses.len(), "place")),
        has_focus,
    );
    let assumed = app.current_game().and_then(|open| open.uses.assumed_table());
    let assumed = assumed.filter(|_| app.view == View::Effects);
    let (area, note) = split_bottom(area, assumed.is_some().into());
    screen.pen(note, 0).put(&format!(" Table: {}", assumed.unwrap_or_default()), Ink::Muted);
    let columns = [Column::rest("")];
    let table = Table {
        columns,
        len: app.uses.len(),
        cursor: &app.uses_cursor,
        pane: Pane::Uses,
        has_focus,
    };
    table.draw(screen, area, |index| [(app.uses[index].place.clone(), Ink::Text)]);
}
