//! What the keys do.

use crossterm::event::{Event, KeyCode, KeyEventKind, KeyModifiers};

use crate::app::desktop::{Request, Status};

const SEEK_SECONDS: f64 = 5.0;
const VOLUME_STEP: f64 = 0.05;

pub(super) const HELP: &str = "Keys: space pauses, n and p go to the next and previous song, left and \
                               right seek, - and + set the volume, s shuffles, q quits.";
/// For the status line.
pub(super) const HINT: &str = "space pause  n next  -/+ volume  q quit";

/// A key asks for the same things as the desktop's controls.
pub(super) fn request(input: &Event, status: &Status) -> Option<Request> {
    let Event::Key(key) = input else { return None };
    if key.kind == KeyEventKind::Release {
        return None;
    }
    if key.modifiers.contains(KeyModifiers::CONTROL) {
        return matches!(key.code, KeyCode::Char('c' | 'd')).then_some(Request::Quit);
    }
    Some(match key.code {
        KeyCode::Char('q') | KeyCode::Esc => Request::Quit,
        KeyCode::Char(' ') => Request::PlayPause,
        KeyCode::Char('n') | KeyCode::Down => Request::Next,
        KeyCode::Char('p') | KeyCode::Up => Request::Previous,
        KeyCode::Char('h') | KeyCode::Left => Request::SeekBy(-SEEK_SECONDS),
        KeyCode::Char('l') | KeyCode::Right => Request::SeekBy(SEEK_SECONDS),
        KeyCode::Char('-' | '_') => Request::Volume(status.volume - VOLUME_STEP),
        KeyCode::Char('+' | '=') => Request::Volume(status.volume + VOLUME_STEP),
        KeyCode::Char('s') => Request::Shuffle(!status.is_shuffled),
        _ => return None,
    })
}
