//! The list of places.

use ratatui::layout::Rect;

use crate::a2m::Basis;
use crate::args::print::counted;
use crate::tui::shell::{App, Pane, View};
use crate::tui::widgets::{Column, Ink, List, Screen, split_bottom};

pub(crate) fn draw(screen: &mut Screen<'_>, area: Rect, app: &App) {
    let places = &app.uses.places;
    if places.is_empty() {
        return;
    }
    let has_focus = app.focus() == Pane::Uses;
    let how = if has_focus { "" } else { " · → to choose" };
    let note = format!("{}{how}", counted(places.len(), "place"));
    let mut area = screen.pane(area, "Used in", &note, has_focus);
    if app.view == View::Effects
        && let Some(uses) = app.known_uses()
        && uses.table_basis != Basis::Given
    {
        let (rest, last_line) = split_bottom(area, 1);
        screen.pen(last_line, 0).put(&format!(" Table: {}", uses.table_origin), Ink::Muted);
        area = rest;
    }
    let columns = [Column::rest("")];
    let cursor = &app.uses.cursor;
    let list = List { columns, len: places.len(), cursor, pane: Pane::Uses, has_focus };
    list.draw(screen, area, |index| [(places[index].description.clone(), Ink::Text)]);
}
