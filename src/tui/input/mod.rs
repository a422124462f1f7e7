//! From the terminal's events to actions.

pub(super) mod keys;
mod mouse;

use crossterm::event::{Event, KeyCode, KeyEvent, KeyEventKind, KeyModifiers};
use tui_input::InputRequest;
use tui_input::backend::crossterm::to_input_request;

pub(super) use mouse::{Target, Targets};

use super::actions::Action;
use super::state::{App, typed_path};

/// A longer paste into a text field is cut off.
const MAX_PASTED_CHARS: usize = 4096;

pub(super) fn handle(app: &mut App, targets: &Targets, event: Event) {
    match event {
        Event::Key(key) => handle_key(app, key),
        Event::Mouse(mouse) => {
            targets.actions(mouse).into_iter().for_each(|action| app.perform(action));
        }
        Event::Paste(text) if app.is_typing() => {
            for letter in text.chars().filter(|it| !it.is_control()).take(MAX_PASTED_CHARS) {
                app.perform(Action::Edit(InputRequest::InsertChar(letter)));
            }
        }
        // Dropping a file on a terminal pastes its path.
        Event::Paste(text) => {
            app.open(text.lines().filter(|line| !line.trim().is_empty()).map(typed_path).collect());
        }
        Event::Resize(..) | Event::FocusGained | Event::FocusLost => {}
    }
}

fn handle_key(app: &mut App, key: KeyEvent) {
    // An Escape that is read together with the next key looks like Alt held with that key.
    if key.modifiers - KeyModifiers::SHIFT == KeyModifiers::ALT && !app.is_typing() {
        handle_key(app, KeyEvent { code: KeyCode::Esc, modifiers: KeyModifiers::NONE, ..key });
        return handle_key(app, KeyEvent { modifiers: KeyModifiers::NONE, ..key });
    }
    let is_note = app.instruments.piano.is_some() && !key.modifiers.contains(KeyModifiers::CONTROL);
    let action = match (keys::piano_key(key).filter(|_| is_note), key.kind) {
        (Some(semitone), KeyEventKind::Release) => Some(Action::ReleaseKey(semitone)),
        (Some(semitone), KeyEventKind::Repeat) => Some(Action::HoldKey(semitone)),
        (Some(semitone), KeyEventKind::Press) => Some(Action::PressKey(semitone)),
        (None, KeyEventKind::Release) => None,
        (None, _) => keys::action(app, key).or_else(|| {
            to_input_request(&Event::Key(key)).filter(|_| app.is_typing()).map(Action::Edit)
        }),
    };
    if let Some(action) = action {
        app.perform(action);
    }
}
