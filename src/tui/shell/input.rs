//! From the terminal's events to actions.

use crossterm::event::{Event, KeyCode, KeyEvent, KeyEventKind, KeyModifiers};
use tui_input::InputRequest;
use tui_input::backend::crossterm::to_input_request;

use super::{Action, App, Targets, keys};
use crate::tui::instruments;

/// A longer paste into a text field is cut off.
const MAX_PASTED_CHARS: usize = 4096;

pub(super) fn handle(app: &mut App, targets: &Targets, event: Event) {
    match event {
        Event::Key(key) => handle_key(app, key),
        Event::Mouse(mouse) => {
            for action in targets.actions(mouse) {
                app.perform(action);
            }
        }
        Event::Paste(text) if app.is_typing() => {
            for letter in text.chars().filter(|it| !it.is_control()).take(MAX_PASTED_CHARS) {
                app.perform(Action::Edit(InputRequest::InsertChar(letter)));
            }
        }
        // Dropping files on a terminal pastes their paths.
        Event::Paste(text) => app.open_dropped(text),
        Event::Resize(..) | Event::FocusGained | Event::FocusLost => {}
    }
}

fn handle_key(app: &mut App, key: KeyEvent) {
    // An Escape that is read together with the next key looks like Alt held with that key.
    if key.modifiers - KeyModifiers::SHIFT == KeyModifiers::ALT && !app.is_typing() {
        handle_key(app, KeyEvent { code: KeyCode::Esc, modifiers: KeyModifiers::NONE, ..key });
        handle_key(app, KeyEvent { modifiers: KeyModifiers::NONE, ..key });
    } else if let Some(action) = action_of(app, key) {
        app.perform(action);
    }
}

fn action_of(app: &App, key: KeyEvent) -> Option<Action> {
    if app.instruments.has_piano()
        && let Some(command) = instruments::note_command(key)
    {
        return Some(Action::Instruments(command));
    }
    if key.kind == KeyEventKind::Release {
        return None;
    }
    match keys::action(app, key) {
        None if app.is_typing() => to_input_request(&Event::Key(key)).map(Action::Edit),
        action => action,
    }
}
