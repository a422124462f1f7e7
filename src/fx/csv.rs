//! Tables as CSV, read however a spreadsheet or a person saved them.

use std::fmt::Display;
use std::path::Path;

use csv::{ReaderBuilder, StringRecord, Writer};

use super::table::parse_integer;
use super::{GameNumber, Row, Table};
use crate::error::{Error, Result};
use crate::{files, text};

const MAX_FILE_BYTES: u64 = 4 << 20;
/// How many rows, such as a title, may come before the header.
const MAX_ROWS_BEFORE_HEADER: usize = 32;
const DELIMITERS: [u8; 4] = *b",;\t|";
/// A cell that starts with one of these is a formula, unless an apostrophe comes first.
const FORMULA_STARTS: [char; 9] = ['=', '+', '-', '@', '＝', '＋', '－', '＠', '\''];

/// The columns, each with the headings that it goes by once reduced to lower-case letters.
const COLUMNS: [(&str, &[&str]); 7] = [
    ("game", &["game", "gamenumber", "gameno", "gamenum", "gameid", "soundtest"]),
    ("bank", &["bank", "banknumber", "bankno", "banknum", "bankid", "fxid"]),
    ("priority", &["priority", "prio"]),
    ("volume", &["volume", "vol"]),
    ("note", &["note", "pitch"]),
    ("voice", &["voice", "channel"]),
    ("name", &["name", "effectname", "soundname", "title", "label"]),
];

impl Table {
    /// Reads a CSV file, as [`Self::from_csv`] does.
    pub fn read_csv(path: impl AsRef<Path>) -> Result<Self> {
        let bytes = files::read(path.as_ref(), MAX_FILE_BYTES, "an effect table")?;
        Self::from_csv(&bytes).map_err(|error| error.in_file(path))
    }

    /// Reads a table whose header has the columns `game` and `bank`, and perhaps `priority`,
    /// `volume`, `note`, `voice` and `name`, in any order and case. Other columns are ignored.
    ///
    /// # Errors
    /// If there is no such header, or a row is wrong. The error gives its line.
    pub fn from_csv(bytes: &[u8]) -> Result<Self> {
        let text = decode(bytes).replace("\r\n", "\n").replace('\r', "\n");
        let found = DELIMITERS.into_iter().find_map(|delimiter| {
            let mut records = records(&text, delimiter);
            let header = records
                .by_ref()
                .take(MAX_ROWS_BEFORE_HEADER + 1)
                .find_map(|(_, record)| Header::of(&record))?;
            Some((header, records))
        });
        let (header, records) = found.ok_or_else(|| {
            Error::malformed("expected a header row with the columns `game` and `bank`")
        })?;
        let (header, mut table) = (header?, Self::default());
        for (line, record) in records.filter(|(_, record)| Header::of(record).is_none()) {
            let on_line = |error: Error| error.during(format_args!("line {line}"));
            let Some(row) = header.row(&record).map_err(on_line)? else { continue };
            if table.row(row.game).is_some() {
                return Err(on_line(Error::malformed(format!(
                    "game number {} is there twice",
                    row.game
                ))));
            }
            if table.rows().len() == Self::MAX_ROWS {
                return Err(on_line(Error::limit(format!(
                    "over the limit of {} rows",
                    Self::MAX_ROWS
                ))));
            }
            table.insert(row);
        }
        if table.rows().is_empty() {
            Err(Error::malformed("there are no rows under the header"))
        } else {
            Ok(table)
        }
    }

    /// The table as CSV. No name in it can become a formula.
    pub fn to_csv(&self) -> String {
        let mut sheet = Sheet::new(&COLUMNS.map(|column| column.0).join(","));
        for Row { game, bank, priority, volume, note, voice, name } in self.rows() {
            sheet.row([
                game.to_string(),
                bank.map_or("none".into(), |bank| bank.to_string()),
                Sheet::number(*priority),
                Sheet::number(*volume),
                Sheet::number(*note),
                Sheet::number(*voice),
                Sheet::text(name.as_deref().unwrap_or("")),
            ]);
        }
        sheet.finish()
    }
}

/// As [`text::decode`], but a header's ASCII also gives UTF-16 away where it has no mark.
fn decode(bytes: &[u8]) -> String {
    match bytes {
        [1..0x80, 0, ..] => encoding_rs::UTF_16LE.decode(bytes).0,
        [0, 1..0x80, ..] => encoding_rs::UTF_16BE.decode(bytes).0,
        _ => text::decode(bytes),
    }
    .trim_end_matches('\x1A')
    .to_owned()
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

/// Where each of [`COLUMNS`] is, and how many cells the header has.
struct Header {
    places: [Option<usize>; 7],
    len: usize,
}

impl Header {
    /// `None` if the record is no header.
    fn of(record: &StringRecord) -> Option<Result<Self>> {
        let reduce = |cell: &str| {
            let letters =
                cell.split(['(', '[']).next().unwrap_or("").chars().filter(|c| c.is_alphanumeric());
            letters.flat_map(char::to_lowercase).collect::<String>()
        };
        let headings: Vec<_> = record.iter().map(reduce).collect();
        let places = COLUMNS.map(|(_, names)| {
            (0..headings.len())
                .filter(|&index| names.contains(&&*headings[index]))
                .collect::<Vec<_>>()
        });
        if places[..2].iter().any(Vec::is_empty) {
            return None;
        }
        Some(match places.iter().position(|found| found.len() > 1) {
            Some(column) => Err(Error::malformed(format!(
                "the header has two columns for `{}`",
                COLUMNS[column].0
            ))),
            None => {
                Ok(Self { places: places.map(|found| found.first().copied()), len: record.len() })
            }
        })
    }

    /// `None` for a comment, or a row with nothing in the known columns.
    fn row(&self, record: &StringRecord) -> Result<Option<Row>> {
        let cells =
            self.places.map(|place| place.and_then(|place| record.get(place)).unwrap_or("").trim());
        // A spreadsheet's errors, such as `#REF!`, are wrong cells and no comments.
        let first = record[0].trim();
        let is_comment = (first == "#" || first.starts_with("# ")) && self.places[6] != Some(0);
        if is_comment || cells.iter().all(|cell| cell.is_empty()) {
            return Ok(None);
        }
        if record.iter().skip(self.len).any(|cell| !cell.trim().is_empty()) {
            return Err(Error::malformed(
                "there are more cells than headings; put a name with a separator in quotes",
            ));
        }
        let [game, bank, priority, volume, note, voice, name] = cells;
        if name.matches('\n').count() > 1 {
            return Err(Error::malformed(
                "a name runs over several lines; is a closing quote missing?",
            ));
        }
        let missing = || Error::malformed("the game number is missing");
        let is_none = ["none", "-", "-1", "–", "—", "n/a", "null"].contains(&&*bank.to_lowercase());
        let name = name.split(';').map(unguarded).collect::<Vec<_>>().join(";");
        Ok(Some(Row {
            game: GameNumber(number("game number", game)?.ok_or_else(missing)?),
            bank: if is_none { None } else { number("bank number", bank)? },
            priority: number("priority", priority)?,
            volume: number("volume", volume)?,
            note: number("note", note)?,
            voice: number("voice", voice)?,
            name: (!name.is_empty()).then_some(name),
        }))
    }
}

/// Undoes [`Sheet::text`].
fn unguarded(part: &str) -> &str {
    part.strip_prefix('\'')
        .filter(|rest| rest.trim_start().starts_with(FORMULA_STARTS))
        .unwrap_or(part)
}

/// A cell's whole number, or `None` if it is empty.
fn number<T: TryFrom<i64>>(what: &str, cell: &str) -> Result<Option<T>> {
    // What spreadsheets put around a number to keep it text, and after it in a formatted column.
    let bare = cell.trim_start_matches(['\'', '=']).trim_matches('"').trim();
    let whole = bare.split_once(['.', ',']).filter(|(_, zeros)| ["0", "00"].contains(zeros));
    let scientific = || {
        let value = bare.parse::<f64>().ok().filter(|_| bare.to_uppercase().contains("E+"))?;
        (value.fract() == 0.0).then_some(value as i64)
    };
    match parse_integer(whole.map_or(bare, |(whole, _)| whole)).or_else(scientific).map(T::try_from)
    {
        _ if ["", "-"].contains(&bare) => Ok(None),
        Some(Ok(number)) => Ok(Some(number)),
        Some(Err(_)) => Err(Error::malformed(format!("the {what} `{cell}` is out of range"))),
        None => Err(Error::malformed(format!(
            "the {what} `{cell}` is not a whole number like 31 or 0x1F"
        ))),
    }
}

/// CSV being written.
pub(super) struct Sheet(Writer<Vec<u8>>);

impl Sheet {
    pub(super) fn new(header: &str) -> Self {
        let mut sheet = Self(Writer::from_writer(Vec::new()));
        sheet.row(header.split(',').map(String::from));
        sheet
    }

    pub(super) fn number(value: Option<impl Display>) -> String {
        value.map(|value| value.to_string()).unwrap_or_default()
    }

    /// A cell that stays text, even where the file is split at semicolons.
    pub(super) fn text(text: &str) -> String {
        let text = text::printable(text);
        let guard = |part: &str| match part.trim_start().starts_with(FORMULA_STARTS) {
            true => format!("'{part}"),
            false => part.to_owned(),
        };
        text.trim().split(';').map(guard).collect::<Vec<_>>().join(";")
    }

    pub(super) fn row(&mut self, cells: impl IntoIterator<Item = String>) {
        self.0.write_record(cells).expect("every row has the header's length, and goes to memory");
    }

    /// With a byte-order mark where there is more than ASCII, without which Excel misreads it.
    pub(super) fn finish(self) -> String {
        let bytes = self.0.into_inner().expect("it goes to memory");
        let mark = if bytes.is_ascii() { "" } else { "\u{FEFF}" };
        format!("{mark}{}", String::from_utf8_lossy(&bytes))
    }
}
