//! Tables and names in CSV, read however a spreadsheet or a person saved them.

use std::collections::{BTreeMap, BTreeSet};

use csv::{ReaderBuilder, StringRecord};
use unicode_normalization::UnicodeNormalization;

use super::csv::unguarded;
use super::header::{Column, Header};
use super::{GameNumber, Row, Table, parse_integer};
use crate::error::{Error, Result};
use crate::gax::BankNumber;
use crate::text;

/// How many rows, such as a title, may come before the header.
const MAX_ROWS_BEFORE_HEADER: usize = 32;
const DELIMITERS: [u8; 4] = *b",;\t|";
/// What people write in the bank column for no sound.
const NO_SOUND: [&str; 7] = ["none", "-", "-1", "–", "—", "n/a", "null"];
/// Games write full volume as 255 or as 256.
const HIGHEST_VOLUME: u32 = 256;
/// How `.xlsx` and `.ods` files start, and how `.xls` files do.
const WORKBOOK_MARKS: [&[u8]; 2] = [b"PK\x03\x04", b"\xD0\xCF\x11\xE0"];

/// What a CSV file says about a game's effects: a whole table, some rows, or only names.
#[derive(Debug, Clone, PartialEq, Eq, Default)]
#[non_exhaustive]
pub struct Sheet {
    /// The lines that have a game number.
    pub rows: Table,
    /// Whether those lines have a bank column. Without one they only name or adjust rows.
    pub(crate) has_banks: bool,
    /// The rows whose cell in that column is empty.
    blank_banks: BTreeSet<GameNumber>,
    /// The names from lines that have a bank number and no game number.
    pub bank_names: BTreeMap<BankNumber, String>,
    /// What was written and will have no effect.
    pub warnings: Vec<String>,
}

impl Table {
    /// Reads a [`Sheet`] that has the columns `game` and `bank`.
    ///
    /// # Errors
    /// As [`Sheet::parse`], or if it has only names.
    pub fn from_csv(bytes: &[u8]) -> Result<Self> {
        let sheet = Sheet::parse(bytes)?;
        if !sheet.has_table() {
            return Err(Error::malformed("expected rows with the columns `game` and `bank`"));
        }
        Ok(sheet.rows)
    }
}

impl Sheet {
    /// Reads CSV with the column `game` and any of `bank`, `priority`, `volume`, `note`, `voice` and
    /// `name`, or with `bank` and `name`. They may be in any order and case.
    ///
    /// # Errors
    /// If there is no such header, or a row is wrong. The error gives its line.
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        if WORKBOOK_MARKS.iter().any(|mark| bytes.starts_with(mark)) {
            return Err(Error::unsupported(
                "this is a workbook (.xlsx, .ods or .xls), and not CSV; save the sheet as CSV",
            ));
        }
        let text = text::decode(bytes).replace("\r\n", "\n").replace('\r', "\n");
        if text.chars().take(2).any(|c| c == '\0') {
            return Err(Error::unsupported(
                "this is not text, or is UTF-16 without a byte-order mark; save the sheet as UTF-8",
            ));
        }
        // DOS programs end a file with this code.
        let text = text.trim_end_matches('\x1A');
        let (header, records) = find_header(text)?;
        header.check()?;
        let mut sheet = Self { has_banks: header.has(Column::Bank), ..Self::default() };
        for heading in header.unread() {
            sheet.warnings.push(format!("the column `{heading}` is not one that gaxdeck reads"));
        }
        let mut is_empty = true;
        for (line, record) in records {
            let cells = Cells { header: &header, record: &record };
            if cells.are_data() {
                sheet.add(cells).map_err(|error| error.during(format_args!("line {line}")))?;
                is_empty = false;
            }
        }
        if is_empty {
            return Err(Error::malformed("there are no rows under the header"));
        }
        sheet.warn_of_volumes();
        Ok(sheet)
    }

    /// Whether its rows make a table by themselves.
    pub(crate) fn has_table(&self) -> bool {
        self.has_banks && !self.rows.rows().is_empty()
    }

    /// Its rows, with what it leaves out taken from `table`. Lines that only name a row that
    /// `table` lacks are left out.
    pub(crate) fn rows_over(&self, table: &Table) -> Result<Table> {
        let mut rows = Table::default();
        for new in self.rows.rows() {
            let old = match table.row(new.game) {
                Some(old) => old,
                None if self.has_banks => new,
                None if !new.has_settings() => continue,
                None => {
                    return Err(Error::request(format!(
                        "game number {} has no row, and a new one needs a bank number",
                        new.game
                    )));
                }
            };
            // Other empty cells keep their value, and a whole table's empty bank is silent.
            if let Some(bank) = old.bank
                && self.blank_banks.contains(&new.game)
            {
                return Err(Error::request(format!(
                    "the bank of game number {} is empty: write {bank} to keep its sound, or \
                     `none` to silence it",
                    new.game
                )));
            }
            rows.insert(Row {
                game: new.game,
                bank: if self.has_banks { new.bank } else { old.bank },
                priority: new.priority.or(old.priority),
                volume: new.volume.or(old.volume),
                note: new.note.or(old.note),
                voice: new.voice.or(old.voice),
                name: new.name.clone(),
            });
        }
        Ok(rows)
    }

    fn add(&mut self, cells: Cells<'_>) -> Result<()> {
        if cells.record.iter().skip(cells.header.len()).any(|cell| !cell.trim().is_empty()) {
            return Err(Error::malformed(
                "there are more cells than headings; put a name with a separator in quotes",
            ));
        }
        let Some(game) = number("game number", cells.get(Column::Game))? else {
            return self.add_effect_name(cells);
        };
        let row = cells.row(GameNumber(game))?;
        if self.rows.row(row.game).is_some() {
            return Err(Error::malformed(format!("game number {game} is there twice")));
        }
        if self.rows.rows().len() == Table::MAX_ROWS {
            return Err(Error::limit(format!("over the limit of {} rows", Table::MAX_ROWS)));
        }
        if self.has_banks && cells.get(Column::Bank).is_empty() {
            self.blank_banks.insert(row.game);
        }
        self.rows.insert(row);
        Ok(())
    }

    fn add_effect_name(&mut self, cells: Cells<'_>) -> Result<()> {
        let row = cells.row(GameNumber(0))?;
        if row.bank.is_none() || row.has_settings() {
            return Err(Error::malformed("the game number is missing"));
        }
        let effect = number("bank number", cells.get(Column::Bank))?.map(BankNumber);
        let (Some(effect), Some(name)) = (effect, row.name) else {
            // A list of the bank has lines for the effects that are not named yet.
            return Ok(());
        };
        match self.bank_names.insert(effect, name) {
            Some(_) => Err(Error::malformed(format!("bank number {effect} is named twice"))),
            None => Ok(()),
        }
    }

    fn warn_of_volumes(&mut self) {
        let is_too_high = |row: &&Row| row.volume.is_some_and(|volume| volume > HIGHEST_VOLUME);
        let mut rows = self.rows.rows().iter().filter(is_too_high);
        let Some(Row { game, volume: Some(volume), .. }) = rows.next() else { return };
        let others = match rows.count() {
            0 => String::new(),
            count => format!(", as do those of {count} more rows"),
        };
        self.warnings
            .push(format!("the volume {volume} of game number {game} counts as 255{others}"));
    }
}

/// The header, with whichever delimiter gives one, and the records after it.
fn find_header(text: &str) -> Result<(Header, impl Iterator<Item = (u64, StringRecord)>)> {
    for is_header in [Header::is_complete, Header::is_attempt] {
        for delimiter in DELIMITERS {
            let mut records = records(text, delimiter);
            let first = records.by_ref().take(MAX_ROWS_BEFORE_HEADER + 1);
            let found = first.map(|(_, record)| Header::of(&record)).find(is_header);
            if let Some(header) = found {
                return Ok((header, records));
            }
        }
    }
    Err(Error::malformed(
        "expected a header row with the columns `game` and `bank`, or one of them and `name`",
    ))
}

/// The records that are not blank, each with the line on which it starts.
fn records(text: &str, delimiter: u8) -> impl Iterator<Item = (u64, StringRecord)> {
    let mut builder = ReaderBuilder::new();
    let reader =
        builder.delimiter(delimiter).has_headers(false).flexible(true).from_reader(text.as_bytes());
    let placed = reader.into_records().map_while(|record| record.ok()).filter_map(|record| {
        // The reader's position is where it began to look, before any empty lines.
        let position = record.position()?;
        let skipped = text.bytes().skip(position.byte() as usize).take_while(|&byte| byte == b'\n');
        Some((position.line() + skipped.count() as u64, record))
    });
    placed.filter(|(_, record)| record.iter().any(|cell| !cell.trim().is_empty()))
}

/// A record under its header.
#[derive(Clone, Copy)]
struct Cells<'a> {
    header: &'a Header,
    record: &'a StringRecord,
}

impl<'a> Cells<'a> {
    /// Empty if there is no such column.
    fn get(self, column: Column) -> &'a str {
        let cell = self.header.place(column).and_then(|place| self.record.get(place));
        // Text that was dumped from a ROM is often padded with zeros.
        cell.unwrap_or("").trim_matches(|c: char| c.is_whitespace() || c == '\0')
    }

    /// False for a comment, a repeated header, and a line with nothing in the known columns.
    fn are_data(self) -> bool {
        // A spreadsheet's errors, such as `#REF!`, are wrong cells and no comments.
        let first = self.record[0].trim();
        let starts_with_name = self.header.place(Column::Name) == Some(0);
        let is_comment = (first == "#" || first.starts_with("# ")) && !starts_with_name;
        let is_empty = Column::ALL.into_iter().all(|column| self.get(column).is_empty());
        !is_comment && !is_empty && !Header::of(self.record).is_complete()
    }

    fn row(self, game: GameNumber) -> Result<Row> {
        let name = self.get(Column::Name);
        if name.matches('\n').count() > 1 {
            return Err(Error::malformed(
                "a name runs over several lines; is a closing quote missing?",
            ));
        }
        let bank = self.get(Column::Bank);
        let is_silent = NO_SOUND.contains(&&*bank.to_lowercase());
        Ok(Row {
            game,
            bank: if is_silent { None } else { number("bank number", bank)? },
            priority: number("priority", self.get(Column::Priority))?,
            volume: number("volume", self.get(Column::Volume))?,
            note: number("note", self.get(Column::Note))?,
            voice: number("voice", self.get(Column::Voice))?,
            name: if name.is_empty() { None } else { Some(unguarded(name)) },
        })
    }
}

/// A cell's whole number, or `None` if it is empty.
fn number<T: TryFrom<i64>>(what: &str, cell: &str) -> Result<Option<T>> {
    // A Japanese keyboard types wide digits.
    let plain: String = cell.nfkc().collect();
    // What spreadsheets put around a number to keep it text.
    let bare = plain.trim_start_matches(['\'', '=']).trim_matches('"').trim();
    if bare.is_empty() || bare == "-" {
        return Ok(None);
    }
    let Some(number) = formatted_integer(bare) else {
        return Err(Error::malformed(format!(
            "the {what} `{cell}` is not a whole number like 31 or 0x1F"
        )));
    };
    let out_of_range = |_| Error::malformed(format!("the {what} `{cell}` is out of range"));
    T::try_from(number).map(Some).map_err(out_of_range)
}

/// A whole number, also as a formatted column shows it: `200,00` or `2.00E+02`.
fn formatted_integer(text: &str) -> Option<i64> {
    if text.to_uppercase().contains("E+") {
        let value: f64 = text.parse().ok()?;
        return (value.fract() == 0.0).then_some(value as i64);
    }
    match text.split_once(['.', ',']) {
        Some((whole, "0" | "00")) => parse_integer(whole),
        _ => parse_integer(text),
    }
}
