//! A game's effect table, as rows.

mod csv;
mod definition;
mod header;
mod layout;
mod patch;
mod sheet;

use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

pub(crate) use self::csv::Csv;
pub use self::definition::TableDefinition;
pub use self::layout::{Field, FieldType, TableLayout};
pub use self::patch::RowPatch;
pub use self::sheet::Sheet;
use crate::error::{Error, Result};
use crate::gax::{BankNumber, FxBank, SpeechClip};

/// An effect's number in a game's scripts, animations and sound test.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Default, Serialize, Deserialize,
)]
pub struct GameNumber(pub u16);

impl fmt::Display for GameNumber {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// Reads decimal, or hex after `0x` or `$`.
impl FromStr for GameNumber {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        parse_integer(text).and_then(|number| number.try_into().ok()).map(Self).ok_or_else(|| {
            Error::request(format!("`{text}` is not a number from 0 to {}", u16::MAX))
        })
    }
}

/// A whole number in decimal, or in hex as `0x1F`, `$1F` or `1Fh`.
fn parse_integer(text: &str) -> Option<i64> {
    let text = text.trim().to_ascii_lowercase();
    let (sign, digits) = match text.strip_prefix(['-', '\u{2212}']) {
        Some(digits) => (-1, digits),
        None => (1, text.strip_prefix('+').unwrap_or(&text)),
    };
    let hex = digits.strip_prefix("0x").or(digits.strip_prefix('$')).or(digits.strip_suffix('h'));
    let (digits, radix) = hex.map_or((digits, 10), |digits| (digits, 16));
    if digits.starts_with('+') {
        return None;
    }
    let magnitude = u32::from_str_radix(digits, radix).ok()?;
    Some(sign * i64::from(magnitude))
}

/// What a game does when asked for one of its numbers.
#[derive(Debug, Clone, PartialEq, Eq, Default, Serialize)]
#[non_exhaustive]
pub struct Row {
    /// The number that the game uses.
    pub game: GameNumber,
    /// What it passes to the driver, or `None` for no sound. It may name no effect: see
    /// [`Self::effect`].
    pub bank: Option<u32>,
    /// A voice is taken only from an effect of this priority or less.
    pub priority: Option<i32>,
    /// The voice's volume. 255 is full, and more counts as 255.
    pub volume: Option<u32>,
    /// The pitch in 1/32 semitones; -1 is the effect's own.
    pub note: Option<i32>,
    /// The effect voice to use; -1 is any.
    pub voice: Option<i32>,
    /// The user's name for it. It may hold any character: see [`crate::text`].
    pub name: Option<String>,
}

impl Row {
    /// More than this counts as this.
    pub(crate) const FULL_VOLUME: u32 = 255;
    /// The note that leaves an effect at its own pitch.
    pub(crate) const OWN_NOTE: i32 = -1;
    pub(crate) const ANY_VOICE: i32 = -1;
    /// The driver takes this number and those above it for speech clips.
    pub(crate) const FIRST_SPEECH: u32 = 256;

    /// A row without settings.
    pub fn new(game: GameNumber, bank: Option<BankNumber>) -> Self {
        Self { game, bank: bank.map(|number| number.0.into()), ..Self::default() }
    }

    /// The effect that the row plays, if `fx` has it.
    pub fn effect(&self, fx: &FxBank) -> Option<BankNumber> {
        let number = u8::try_from(self.bank?).ok()?;
        fx.bank.instrument(number).map(|_| BankNumber(number))
    }

    /// The speech clip that the row plays, if `fx` has it.
    pub(crate) fn speech(&self, fx: &FxBank) -> Option<SpeechClip> {
        let number = self.bank?.checked_sub(Self::FIRST_SPEECH)?;
        fx.bank.speech.iter().copied().find(|clip| u32::from(clip.number) == number)
    }

    /// Whether it plays an effect or a speech clip of `fx`.
    pub(crate) fn sounds(&self, fx: &FxBank) -> bool {
        self.effect(fx).is_some() || self.speech(fx).is_some()
    }

    pub(crate) fn has_settings(&self) -> bool {
        self.priority.is_some()
            || self.volume.is_some()
            || self.note.is_some()
            || self.voice.is_some()
    }

    /// The volume as the driver takes it.
    pub(crate) fn heard_volume(&self) -> u32 {
        self.volume.map_or(Self::FULL_VOLUME, |volume| volume.min(Self::FULL_VOLUME))
    }

    /// The bank number, or `none`.
    pub(crate) fn bank_text(&self) -> String {
        self.bank.map_or("none".into(), |bank| bank.to_string())
    }

    /// The same row without its name.
    pub(crate) fn nameless(&self) -> Self {
        Self { name: None, ..self.clone() }
    }

    /// What differs in `new`, as `game 2: bank 24 to 7, volume 255 to 100`.
    pub(crate) fn describe_change(&self, new: &Self) -> String {
        format!("game {}: {}", self.game, self.changes_to(new).join(", "))
    }

    /// Each number that differs in `new`, as `bank 24 to 7`.
    pub(crate) fn changes_to(&self, new: &Self) -> Vec<String> {
        let pairs = self.numbers().into_iter().zip(new.numbers());
        let changed = pairs.filter(|(old, new)| old != new);
        changed.map(|((name, old), (_, new))| format!("{name} {old} to {new}")).collect()
    }

    fn numbers(&self) -> [(&'static str, String); 5] {
        fn text(setting: Option<impl fmt::Display>) -> String {
            setting.map_or("unset".into(), |value| value.to_string())
        }
        [
            ("bank", self.bank_text()),
            ("priority", text(self.priority)),
            ("volume", text(self.volume)),
            ("note", text(self.note)),
            ("voice", text(self.voice)),
        ]
    }
}

/// Rows in order of game number, one for each at most. There may be gaps, and several rows may
/// share an effect.
#[derive(Debug, Clone, PartialEq, Eq, Default)]
pub struct Table {
    rows: Vec<Row>,
}

impl Table {
    /// The most rows in a table. The largest known has 99.
    pub const MAX_ROWS: usize = 4096;

    /// The table of a game that has none: each effect under its bank number.
    pub(crate) fn identity(fx: &FxBank) -> Self {
        fx.effects().map(|(bank, _)| Row::new(GameNumber(bank.0.into()), Some(bank))).collect()
    }

    /// Every row.
    pub fn rows(&self) -> &[Row] {
        &self.rows
    }

    pub(crate) fn into_rows(self) -> Vec<Row> {
        self.rows
    }

    /// The row for one number.
    pub fn row(&self, game: GameNumber) -> Option<&Row> {
        self.rows.binary_search_by_key(&game, |row| row.game).ok().map(|index| &self.rows[index])
    }

    /// Adds a row, in place of any with the same game number.
    pub fn insert(&mut self, row: Row) {
        match self.rows.binary_search_by_key(&row.game, |row| row.game) {
            Ok(index) => self.rows[index] = row,
            Err(index) => self.rows.insert(index, row),
        }
    }

    pub(crate) fn remove(&mut self, game: GameNumber) {
        self.rows.retain(|row| row.game != game);
    }

    /// The rows that play one effect.
    pub(crate) fn reaching(&self, effect: BankNumber) -> impl Iterator<Item = &Row> {
        self.rows.iter().filter(move |row| row.bank == Some(effect.0.into()))
    }

    /// The effects that no row plays: the game's unused sounds.
    pub(crate) fn unreached(&self, fx: &FxBank) -> Vec<BankNumber> {
        let numbers = fx.effects().map(|(number, _)| number);
        numbers.filter(|&number| self.reaching(number).next().is_none()).collect()
    }

    /// The effects that several rows play.
    pub(crate) fn shared(&self, fx: &FxBank) -> Vec<BankNumber> {
        let numbers = fx.effects().map(|(number, _)| number);
        numbers.filter(|&number| self.reaching(number).nth(1).is_some()).collect()
    }

    /// The rows whose bank number is not "none", and yet names no effect.
    pub(crate) fn dangling(&self, fx: &FxBank) -> Vec<GameNumber> {
        let dangles = |row: &&Row| row.bank.is_some() && !row.sounds(fx);
        self.rows.iter().filter(dangles).map(|row| row.game).collect()
    }

    /// Gives rows the names that are listed for them. An empty one takes a row's name away.
    pub(crate) fn named(mut self, names: &BTreeMap<GameNumber, String>) -> Self {
        for row in &mut self.rows {
            match names.get(&row.game) {
                Some(name) if name.is_empty() => row.name = None,
                Some(name) => row.name = Some(name.clone()),
                None => {}
            }
        }
        self
    }
}

/// Of two rows with one game number, the later is kept.
impl FromIterator<Row> for Table {
    fn from_iter<I: IntoIterator<Item = Row>>(rows: I) -> Self {
        let rows: BTreeMap<_, _> = rows.into_iter().map(|row| (row.game, row)).collect();
        Self { rows: rows.into_values().collect() }
    }
}
