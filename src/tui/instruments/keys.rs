//! The Instruments view's keys, and the piano's.

use crossterm::event::{KeyEvent, KeyEventKind, KeyModifiers};

use super::Command::{self, *};
use crate::tui::deck::Command::TogglePause;
use crate::tui::shell::Action::{Back, Deck, Instruments, Move};
use crate::tui::shell::keys::{Section, bind};
use crate::tui::widgets::Motion;

#[rustfmt::skip]
pub(crate) const KEYS: Section = Section { title: "Instruments", bindings: &[
    bind("enter", "piano", "Play it as a piano", &[("enter i", Instruments(OpenPiano))]),
    bind("← →, h l", "wave", "Choose a wave", &[
        ("left h", Instruments(NextWave(-1))), ("right l", Instruments(NextWave(1))),
    ]),
]};

/// The other keys are notes: see [`note_command`].
#[rustfmt::skip]
pub(crate) const PIANO_KEYS: Section = Section { title: "Piano", bindings: &[
    bind("z-m q-p", "notes", "Two octaves of notes", &[]),
    bind("← →", "octave", "Lower or higher octave", &[
        ("left", Instruments(NextOctave(-1))), ("right", Instruments(NextOctave(1))),
    ]),
    bind("↑ ↓", "instrument", "Choose an instrument", &[
        ("up", Move(Motion::Lines(-1))), ("down", Move(Motion::Lines(1))),
    ]),
    bind("space", "pause", "Pause or play the song", &[("space", Deck(TogglePause))]),
    bind("esc", "leave", "Leave the piano", &[("esc enter", Back)]),
]};

/// The keys of the two rows that trackers use as a piano, by semitone. The second row starts an
/// octave above the first.
pub(super) const PIANO_ROWS: [&str; 2] = ["zsxdcvgbhnjm,l.;/", "q2w3er5t6y7ui9o0p"];

/// What a key does if it is one of the piano's.
pub(crate) fn note_command(key: KeyEvent) -> Option<Command> {
    if key.modifiers.contains(KeyModifiers::CONTROL) {
        return None;
    }
    let letter = key.code.as_char()?.to_ascii_lowercase();
    let in_row = |(octave, row): (u8, &str)| Some(12 * octave + row.find(letter)? as u8);
    let semitone = (0..).zip(PIANO_ROWS).find_map(in_row)?;
    Some(match key.kind {
        KeyEventKind::Press => PressKey(semitone),
        KeyEventKind::Repeat => HoldKey,
        KeyEventKind::Release => ReleaseKey(semitone),
    })
}
