//! The file picker and the forms.

use ratatui::layout::{Position, Rect};
use tui_input::Input;

use super::notation::bytes;
use crate::tui::actions::Action;
use crate::tui::input::Target;
use crate::tui::state::{App, Form, ItemKind, Pane, Value};
use crate::tui::theme::Ink;
use crate::tui::widgets::{Column, Screen, Table, below, line_of, strip, width_of, wrap};

const FORM_WIDTH: u16 = 60;
const PICKER_SIZE: (u16, u16) = (84, 30);

pub(super) fn picker(screen: &mut Screen<'_>, room: Rect, app: &App) {
    let picker = &app.picker;
    let area = screen.dialog(room, "Open", PICKER_SIZE.0, PICKER_SIZE.1);
    let folder = picker.folder.to_string_lossy();
    let hidden = width_of(&folder).saturating_sub(area.width);
    match hidden {
        0 => screen.pen(area, 0).put(&folder, Ink::Muted).room(),
        _ => screen
            .pen(area, 0)
            .put("…", Ink::Muted)
            .put(without_columns(&folder, hidden + 1), Ink::Muted)
            .room(),
    };
    if picker.items.is_empty() {
        return screen
            .notice(below(area, 1), "Nothing here has that name. Enter takes it as a path.");
    }
    let columns = [Column::rest(""), Column::number("", 9)];
    let table = Table {
        columns,
        len: picker.items.len(),
        cursor: &picker.cursor,
        pane: Pane::Files,
        has_focus: true,
    };
    table.draw(screen, below(area, 1), |index| {
        let (name, kind) = (picker.items[index].name.to_string_lossy(), picker.items[index].kind);
        match kind {
            ItemKind::File { bytes: count } => {
                [(name.into(), Ink::Text), (bytes(count), Ink::Muted)]
            }
            ItemKind::Project => [(format!("{name}/"), Ink::Good), ("project".into(), Ink::Muted)],
            ItemKind::Folder | ItemKind::Parent => {
                [(format!("{name}/"), Ink::Accent), (String::new(), Ink::Text)]
            }
        }
    });
}

pub(super) fn form(screen: &mut Screen<'_>, room: Rect, form: &Form) {
    let width = FORM_WIDTH.min(room.width.saturating_sub(4));
    let problem = form.problem.as_ref().map(|problem| wrap(problem, width)).unwrap_or_default();
    let count = form.fields.len() as u16;
    let area = screen.dialog(room, form.title, width, count + 2 + problem.len() as u16);
    let label_width = form.fields.iter().map(|field| width_of(field.label)).max().unwrap_or(0) + 2;
    for (index, field) in form.fields.iter().enumerate() {
        let (line, has_focus) = (line_of(area, 1 + index as u16), index == form.focus);
        screen.pen(line, 0).put(field.label, Ink::Key.when(has_focus, Ink::Muted));
        screen.clickable(line, Target::Button(Action::FocusField(index)));
        let place = strip(line, label_width, line.width);
        match &field.value {
            Value::Text(input) => {
                if input.value().is_empty() {
                    screen.pen(place, 0).put(field.placeholder, Ink::Faint);
                }
                text_field(screen, place, input, has_focus);
            }
            Value::Choice { .. } if has_focus => {
                let mut pen = screen.pen(place, 0);
                pen.put_last("← →", Ink::Key);
                pen.put(field.answer(), Ink::Cursor);
            }
            Value::Choice { .. } => _ = screen.pen(place, 0).put(field.answer(), Ink::Text),
        }
    }
    for (y, line) in (count + 2..).zip(problem) {
        screen.pen(area, y).put(&line, Ink::Bad);
    }
}

/// A line of text that scrolls to keep its caret in sight.
pub(super) fn text_field(screen: &mut Screen<'_>, area: Rect, input: &Input, has_focus: bool) {
    let hidden = input.visual_scroll(area.width.saturating_sub(2).into());
    screen.pen(area, 0).put(without_columns(input.value(), hidden as u16), Ink::Text);
    if has_focus && !area.is_empty() {
        let column = input.visual_cursor().saturating_sub(hidden) as u16;
        screen.caret = Some(Position::new(area.x + column, area.y));
    }
}

/// What is left of `text` once at least `columns` are taken from its start.
fn without_columns(text: &str, columns: u16) -> &str {
    let (mut rest, mut taken) = (text.chars(), 0);
    while taken < columns {
        taken += rest.next().map_or(columns - taken, |it| width_of(it.encode_utf8(&mut [0; 4])));
    }
    rest.as_str()
}
