//! Writing CSV whose text stays text in a spreadsheet.

use std::fmt::Display;

use csv::Writer;

use super::Table;
use crate::gax::BankNumber;
use crate::text;

/// A cell that starts with one of these is a formula, unless an apostrophe comes first.
const FORMULA_STARTS: [char; 9] = ['=', '+', '-', '@', '＝', '＋', '－', '＠', '\''];

impl Table {
    /// The table as CSV. No name in it can become a formula.
    pub fn to_csv(&self) -> String {
        self.to_csv_with([])
    }

    /// As [`Self::to_csv`], followed by lines without a game number, which name effects.
    pub(in crate::fx) fn to_csv_with<'a>(
        &self,
        effect_names: impl IntoIterator<Item = (BankNumber, &'a str)>,
    ) -> String {
        let mut csv = Csv::new("game,bank,priority,volume,note,voice,name");
        for row in self.rows() {
            csv.row([
                row.game.to_string(),
                row.bank_text(),
                Csv::number(row.priority),
                Csv::number(row.volume),
                Csv::number(row.note),
                Csv::number(row.voice),
                Csv::text(row.name.as_deref().unwrap_or("")),
            ]);
        }
        for (effect, name) in effect_names {
            csv.row(["", &effect.to_string(), "", "", "", "", &Csv::text(name)].map(String::from));
        }
        csv.finish()
    }
}

/// CSV being written.
pub(crate) struct Csv(Writer<Vec<u8>>);

impl Csv {
    pub(crate) fn new(header: &str) -> Self {
        let mut csv = Self(Writer::from_writer(Vec::new()));
        csv.row(header.split(',').map(String::from));
        csv
    }

    pub(crate) fn number(value: Option<impl Display>) -> String {
        value.map(|value| value.to_string()).unwrap_or_default()
    }

    /// A cell that stays text, even where the file is split at semicolons.
    pub(crate) fn text(text: &str) -> String {
        let text = text::printable(text);
        text.trim().split(';').map(guarded).collect::<Vec<_>>().join(";")
    }

    pub(crate) fn row(&mut self, cells: impl IntoIterator<Item = String>) {
        self.0.write_record(cells).expect("every row has the header's length, and goes to memory");
    }

    /// With a byte-order mark where there is more than ASCII, without which Excel misreads it.
    pub(crate) fn finish(self) -> String {
        let bytes = self.0.into_inner().expect("it goes to memory");
        let mark = if bytes.is_ascii() { "" } else { "\u{FEFF}" };
        format!("{mark}{}", String::from_utf8_lossy(&bytes))
    }
}

fn is_formula(part: &str) -> bool {
    part.trim_start().starts_with(FORMULA_STARTS)
}

fn guarded(part: &str) -> String {
    if is_formula(part) { format!("'{part}") } else { part.to_owned() }
}

/// Undoes [`Csv::text`].
pub(super) fn unguarded(cell: &str) -> String {
    let parts = cell.split(';').map(|part| match part.strip_prefix('\'') {
        Some(rest) if is_formula(rest) => rest,
        _ => part,
    });
    parts.collect::<Vec<_>>().join(";")
}
