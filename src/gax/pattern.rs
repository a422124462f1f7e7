//! Notes, rows, and the packed form in which patterns hold them.

use std::fmt;

use serde::{Deserialize, Serialize};

/// A pitch in 1/32 semitone above C-0.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Default, Serialize, Deserialize)]
pub struct Pitch(pub i32);

impl Pitch {
    /// The steps in a semitone.
    pub const SEMITONE: i32 = 32;

    /// The bytes of a sample that this pitch plays in a second: 8372 for C-4.
    pub fn sample_rate(self) -> f64 {
        880.0 * ((f64::from(self.0) - 288.0) / 384.0).exp2()
    }
}

/// A note as patterns and sequence steps store it: 2 is C-0 and 50 is C-4.
///
/// It displays in tracker notation: `C#4`, `===` for note off and `...` for none.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Default)]
pub struct Note(pub u8);

impl Note {
    /// No note.
    pub const NONE: Self = Self(0);
    /// Releases the note that is playing. In a sequence step it is just the pitch below C-0.
    pub const OFF: Self = Self(1);

    /// The note's pitch. The driver applies this formula to [`Self::NONE`] and [`Self::OFF`] too.
    pub fn pitch(self) -> Pitch {
        Pitch((i32::from(self.0) - 2) * Pitch::SEMITONE)
    }
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const NAMES: [&str; 12] =
            ["C-", "C#", "D-", "D#", "E-", "F-", "F#", "G-", "G#", "A-", "A#", "B-"];
        match *self {
            Self::NONE => f.pad("..."),
            Self::OFF => f.pad("==="),
            Self(n) => f.pad(&format!("{}{}", NAMES[usize::from(n - 2) % 12], (n - 2) / 12)),
        }
    }
}

/// A command in a pattern row or a sequence step. Codes that the driver ignores are kept.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Default)]
pub struct Command {
    /// What to do. The same code can mean different things in a row and in a step.
    pub code: u8,
    /// The command's argument.
    pub parameter: u8,
}

/// One channel's part of one row of a pattern.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Default)]
pub struct Row {
    /// A note without an instrument is legato: it restarts nothing.
    pub note: Note,
    /// The instrument to start, or 0.
    pub instrument: u8,
    /// The row's command.
    pub command: Command,
}

/// What a row's command does.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum RowAction {
    None,
    /// `1xx`, `2xx`: pitch steps per frame, for this row.
    SlidePitch(i16),
    /// `3xx`: reach the row's note in this many frames.
    Glide(u8),
    /// `7xy`, `Fxx`: frames per row, and a second value to alternate with, or 0. Speed 0 stops the song.
    Speed {
        frames: u8,
        alternate: u8,
    },
    /// `Axx`, `Bxx`: level steps per frame, for this row.
    SlideLevel(i16),
    /// `Cxx`.
    Level(u8),
    /// `Dxx`: go on with the next order.
    Break,
    /// `EDx`: take the note and the instrument this many frames late.
    Delay(u8),
}

impl Row {
    pub(crate) fn action(self) -> RowAction {
        let Command { code, parameter } = self.command;
        match code {
            0x1 => RowAction::SlidePitch(parameter.into()),
            0x2 => RowAction::SlidePitch(-i16::from(parameter)),
            0x3 => RowAction::Glide(parameter),
            0x7 => RowAction::Speed { frames: parameter >> 4, alternate: parameter & 0xF },
            0xA => RowAction::SlideLevel(parameter.into()),
            0xB => RowAction::SlideLevel(-i16::from(parameter)),
            0xC => RowAction::Level(parameter),
            0xD => RowAction::Break,
            0xE if parameter >> 4 == 0xD => RowAction::Delay(parameter & 0xF),
            0xF => RowAction::Speed { frames: parameter, alternate: 0 },
            _ => RowAction::None,
        }
    }
}

/// A place in a song's pattern data. Patterns have no end mark, so the caller counts the rows.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub(crate) struct PatternReader {
    offset: usize,
    empty_rows: u16,
}

impl PatternReader {
    /// More empty rows than any pattern has.
    const EMPTY_TO_THE_END: u16 = u16::MAX;

    pub(crate) fn open(data: &[u8], pattern: u16) -> Self {
        let start = usize::from(pattern);
        let empty_rows = if data.get(start) == Some(&0) { 0 } else { Self::EMPTY_TO_THE_END };
        Self { offset: start + 1, empty_rows }
    }

    /// The offset of the first byte not yet read; past the data's end if the pattern is cut off.
    pub(crate) fn offset(&self) -> usize {
        self.offset
    }

    pub(crate) fn next_row(&mut self, data: &[u8]) -> Row {
        if self.empty_rows > 0 {
            self.empty_rows -= 1;
            return Row::default();
        }
        let row = |note, instrument, code, parameter| Row {
            note: Note(note),
            instrument,
            command: Command { code, parameter },
        };
        let (len, found) = match *data.get(self.offset..).unwrap_or_default() {
            [note @ ..0x80, instrument, code, parameter, ..] => {
                (4, row(note, instrument, code, parameter))
            }
            [0x80, ..] => (1, Row::default()),
            [marked @ 0x81..0xFA, instrument, ..] => (2, row(marked - 0x80, instrument, 0, 0)),
            [0xFA..0xFF, code, parameter, ..] => (3, row(0, 0, code, parameter)),
            [0xFF, count, ..] => {
                // A count of 0 means 256.
                self.empty_rows = count.wrapping_sub(1).into();
                (2, Row::default())
            }
            _ => {
                self.empty_rows = Self::EMPTY_TO_THE_END;
                (4, Row::default())
            }
        };
        self.offset += len;
        found
    }
}
