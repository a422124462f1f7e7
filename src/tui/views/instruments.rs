//! The instruments of the playing song, and the piano.

use crate::engine::VoiceStatus;
use ratatui::layout::Rect;

use super::notation::{kind_of, note_of};
use super::sound::Sound;
use crate::tui::actions::Action;
use crate::tui::input::Target;
use crate::tui::input::keys::PIANO_ROWS;
use crate::tui::state::{App, Pane, Piano};
use crate::tui::theme::Ink;
use crate::tui::widgets::{Column, Screen, Table, line_of, split_bottom, split_right, strip};

const LIST_WIDTH: u16 = 23;
const PIANO_HEIGHT: u16 = 4;
/// The semitones of an octave's white keys.
const WHITE: [u8; 7] = [0, 2, 4, 5, 7, 9, 11];
const WHITE_KEYS: u16 = 17;

pub(super) fn draw(screen: &mut Screen<'_>, area: Rect, app: &App) {
    let instruments = &app.instruments;
    let (Some(song), Some((number, instrument))) = (&instruments.song, instruments.selected())
    else {
        return screen
            .notice(area, "There are no instruments to show. Choose a song in the library.");
    };
    let list_width = if area.width >= 120 { LIST_WIDTH + 12 } else { LIST_WIDTH };
    let (left, right) = split_right(area, area.width.saturating_sub(list_width + 2));
    list(screen, left, app);
    let shows_piano = instruments.piano.is_some() || area.height >= 30;
    let (pictures, keyboard) = split_bottom(right, if shows_piano { PIANO_HEIGHT } else { 0 });
    let voices = playing(number, app).collect();
    Sound { bank: &song.bank, instrument, wave: instruments.wave, voices }.draw(screen, pictures);
    piano(screen, keyboard, instruments.piano.as_ref());
}

/// The voices that sound an instrument, the piano's last.
fn playing(number: u8, app: &App) -> impl Iterator<Item = VoiceStatus> {
    let piano = app.deck.audition.iter().filter(|_| app.instruments.piano.is_some());
    let voices = app.deck.channels().iter().map(|voice| &voice.status).chain(piano);
    voices.copied().filter(move |voice| voice.instrument == number && voice.gain > 0.0)
}

fn list(screen: &mut Screen<'_>, area: Rect, app: &App) {
    let instruments = &app.instruments;
    let len = instruments.numbers.len();
    let used =
        instruments.numbers.iter().filter(|number| instruments.used.contains(number)).count();
    let area = screen.pane(area, "Bank", &format!("{used} of {len} in song"), true);
    let columns = [
        Column::number("#", 3),
        Column::rest("Wave"),
        Column::number("Steps", 5).needing(30),
        Column::text("Now", 3),
    ];
    let table = Table {
        columns,
        len,
        cursor: &instruments.cursor,
        pane: Pane::Instruments,
        has_focus: true,
    };
    table.draw(screen, area, |index| {
        let number = instruments.numbers[index];
        let (kind, steps) =
            instruments.at(index).map_or(("", 0), |(_, it)| (kind_of(it), it.steps.len()));
        let note = playing(number, app).last().and_then(|voice| voice.pitch).map(note_of);
        let is_used = instruments.used.contains(&number);
        [
            (format!("{number:02}"), Ink::Accent.when(is_used, Ink::Muted)),
            (kind.into(), Ink::Text.when(is_used, Ink::Muted)),
            (steps.to_string(), Ink::Muted),
            (note.map(|note| note.to_string()).unwrap_or_default(), Ink::Good),
        ]
    });
}

/// The letter that plays a semitone.
fn letter(semitone: u8) -> String {
    let row = usize::from(semitone >= 12);
    PIANO_ROWS[row]
        .chars()
        .nth(usize::from(semitone) - 12 * row)
        .map(String::from)
        .unwrap_or_default()
}

fn piano(screen: &mut Screen<'_>, area: Rect, piano: Option<&Piano>) {
    let note = piano.map_or("enter to play".into(), |it| format!("from C-{}", it.octave));
    screen.clickable(area, Target::Button(Action::Activate));
    let area = screen.pane(area, "Piano", &note, piano.is_some());
    let pitch = (area.width.saturating_sub(1) / WHITE_KEYS).clamp(2, 6);
    let is_held = |semitone| piano.is_some_and(|piano| piano.is_held(semitone));
    let white = |key: u16| 12 * (key / 7) as u8 + WHITE[usize::from(key % 7)];
    for key in 0..=WHITE_KEYS {
        let foot = match key {
            0 => '╰',
            WHITE_KEYS => '╯',
            _ => '┴',
        };
        let place = strip(area, key * pitch, if key == WHITE_KEYS { 1 } else { pitch });
        (0..2).for_each(|y| screen.pen(place, y).mark('│', Ink::Muted));
        let mut pen = screen.pen(place, 2);
        pen.mark(foot, Ink::Muted);
        pen.fill('─', Ink::Muted);
    }
    let whites = (0..WHITE_KEYS).map(|key| (white(key), key * pitch + 1, pitch - 1, 1, Ink::Text));
    let half = u16::from(pitch >= 5);
    let blacks = (1..WHITE_KEYS).filter(|&key| white(key) - white(key - 1) == 2);
    let blacks =
        blacks.map(|key| (white(key) - 1, key * pitch - half, 1 + 2 * half, 0, Ink::Cursor));
    for (semitone, x, width, y, ink) in whites.chain(blacks) {
        let place = line_of(strip(area, x, width), y);
        let cap = format!("{:^1$}", letter(semitone), usize::from(width));
        screen.pen(place, 0).put(&cap, Ink::Lit.when(is_held(semitone), ink));
        if piano.is_some() {
            screen.clickable(place, Target::Button(Action::PressKey(semitone)));
        }
    }
}
