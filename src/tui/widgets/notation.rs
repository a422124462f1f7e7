//! How times, notes and commands are written.

use std::fmt::Display;

use super::{Ink, Pen};
use crate::gax::{Command, Instrument, Looping, Note, Pitch, Song};

pub(crate) fn bytes(count: u64) -> String {
    match count {
        ..10_000 => format!("{count} B"),
        10_000..10_000_000 => format!("{} KiB", count.div_ceil(1 << 10)),
        _ => format!("{} MiB", count.div_ceil(1 << 20)),
    }
}

pub(crate) fn listed(items: impl IntoIterator<Item = impl Display>, between: &str) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(between)
}

/// The nearest note.
pub(crate) fn note_of(pitch: Pitch) -> Note {
    let lowest = Note(2);
    let semitones = (pitch.0 + Pitch::SEMITONE / 2).div_euclid(Pitch::SEMITONE);
    Note(lowest.0 + semitones.clamp(0, 119) as u8)
}

/// Rows and steps agree on what is about pitch, level and time, and so do the colours.
pub(crate) fn command(pen: &mut Pen<'_>, command: Command) {
    if command == Command::default() {
        pen.marks("···", Ink::Faint);
        return;
    }
    let ink = match command.code {
        0x1..=0x3 => Ink::Warning,
        0xA..=0xC => Ink::Good,
        0x5..=0x7 | 0xD..=0xF => Ink::Bad,
        _ => Ink::Muted,
    };
    match command.code {
        code @ ..=0xF => pen.put(&format!("{code:X}{:02X}", command.parameter), ink),
        _ => pen.put("???", ink),
    };
}

pub(crate) fn looping(looping: Looping) -> &'static str {
    match looping {
        Looping::Once => "once",
        Looping::Forward => "loop",
        Looping::PingPong => "ping-pong",
        Looping::Sweep => "sweep",
    }
}

/// How the first of an instrument's waves repeats.
pub(crate) fn kind_of(instrument: &Instrument) -> &'static str {
    instrument.waves.iter().find(|wave| wave.sample != 0).map_or("", |wave| looping(wave.looping()))
}

pub(crate) fn about_song(song: &Song) -> String {
    let reverb = if song.has_reverb() { " · reverb" } else { "" };
    format!("GAX {} · {} Hz{reverb}", song.driver, song.mix_rate().nominal())
}
