//! The instruments of the playing song, and the piano.

use ratatui::layout::Rect;

use super::Command;
use super::keys::PIANO_ROWS;
use super::piano::Piano;
use crate::engine::VoiceStatus;
use crate::tui::shell::{Action, App, Pane, Target};
use crate::tui::widgets::notation::{kind_of, note_of};
use crate::tui::widgets::{
    Column, Ink, List, Screen, Sound, line_of, split_bottom, split_right, strip,
};

const LIST_WIDTH: u16 = 23;
const PIANO_HEIGHT: u16 = 4;
/// The semitones of an octave's white keys.
const WHITE: [u8; 7] = [0, 2, 4, 5, 7, 9, 11];
const WHITE_KEYS: u16 = 17;

pub(crate) fn draw(screen: &mut Screen<'_>, area: Rect, app: &App) {
    let instruments = &app.instruments;
    let (Some(song), Some((number, instrument))) = (&instruments.song, instruments.selected())
    else {
        return screen.notice(area, &app.why_no_instruments());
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
    let piano = if app.instruments.piano.is_some() { &app.deck.audition[..] } else { &[] };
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
    let list = List {
        columns,
        len,
        cursor: &instruments.cursor,
        pane: Pane::Instruments,
        has_focus: true,
    };
    list.draw(screen, area, |index| {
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
    screen.clickable(area, Target::Button(Action::Instruments(Command::OpenPiano)));
    let area = screen.pane(area, "Piano", &note, piano.is_some());
    let pitch = (area.width.saturating_sub(1) / WHITE_KEYS).clamp(2, 6);
    let white = |key: u16| 12 * (key / 7) as u8 + WHITE[usize::from(key % 7)];
    for key in 0..=WHITE_KEYS {
        let foot = match key {
            0 => '╰',
            WHITE_KEYS => '╯',
            _ => '┴',
        };
        let place = strip(area, key * pitch, if key == WHITE_KEYS { 1 } else { pitch });
        screen.pen(place, 0).mark('│', Ink::Muted);
        screen.pen(place, 1).mark('│', Ink::Muted);
        screen.pen(place, 2).mark(foot, Ink::Muted).fill('─', Ink::Muted);
    }
    // A black key straddles the line between two white ones.
    let overhang = u16::from(pitch >= 5);
    for key in 0..WHITE_KEYS {
        let place = line_of(strip(area, key * pitch + 1, pitch - 1), 1);
        key_cap(screen, place, white(key), Ink::Text, piano);
        if key > 0 && white(key) - white(key - 1) == 2 {
            let place = line_of(strip(area, key * pitch - overhang, 1 + 2 * overhang), 0);
            key_cap(screen, place, white(key) - 1, Ink::Cursor, piano);
        }
    }
}

fn key_cap(screen: &mut Screen<'_>, place: Rect, semitone: u8, ink: Ink, piano: Option<&Piano>) {
    let is_held = piano.is_some_and(|piano| piano.is_held(semitone));
    let cap = format!("{:^1$}", letter(semitone), usize::from(place.width));
    screen.pen(place, 0).put(&cap, Ink::Lit.when(is_held, ink));
    if piano.is_some() {
        screen.clickable(place, Target::Button(Action::Instruments(Command::ClickKey(semitone))));
    }
}
