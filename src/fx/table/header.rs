//! The header of a sheet: which of its columns is which.

use csv::StringRecord;

use crate::error::{Error, Result};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Column {
    Game,
    Bank,
    Priority,
    Volume,
    Note,
    Voice,
    Name,
}

impl Column {
    pub(super) const ALL: [Self; 7] =
        [Self::Game, Self::Bank, Self::Priority, Self::Volume, Self::Note, Self::Voice, Self::Name];

    /// The headings that it goes by, once reduced to lower-case letters. The usual one is first.
    fn headings(self) -> &'static [&'static str] {
        match self {
            Self::Game => &["game", "gamenumber", "gameno", "gamenum", "gameid", "soundtest"],
            Self::Bank => &["bank", "banknumber", "bankno", "banknum", "bankid", "fxid"],
            Self::Priority => &["priority", "prio"],
            Self::Volume => &["volume", "vol"],
            Self::Note => &["note", "pitch"],
            Self::Voice => &["voice", "channel"],
            Self::Name => &["name", "effectname", "soundname", "title", "label"],
        }
    }

    /// Whether `heading` is a slip of the fingers for one of this column's.
    fn is_misspelt_as(self, heading: &str) -> bool {
        /// Ordinary headings that lie one letter from a column's.
        const OTHER_WORDS: [&str; 3] = ["notes", "same", "patch"];
        /// A heading this long is recognised through two slips.
        const LONG: usize = 8;
        let is_near = |known: &&str| {
            let slips = if known.len() >= LONG { 2 } else { 1 };
            strsim::damerau_levenshtein(known, heading) <= slips
        };
        heading.len() <= 2 * LONG
            && !OTHER_WORDS.contains(&heading)
            && self.headings().iter().any(is_near)
    }
}

/// A record, read as headings.
pub(super) struct Header {
    headings: Vec<Heading>,
}

struct Heading {
    written: String,
    reduced: String,
    column: Option<Column>,
}

impl Header {
    pub(super) fn of(record: &StringRecord) -> Self {
        let heading = |cell: &str| {
            // A unit may follow in brackets.
            let words = cell.split(['(', '[']).next().unwrap_or("");
            let letters = words.chars().filter(|c| c.is_alphanumeric());
            let reduced: String = letters.flat_map(char::to_lowercase).collect();
            let column = Column::ALL.into_iter().find(|it| it.headings().contains(&&*reduced));
            Heading { written: cell.trim().to_owned(), reduced, column }
        };
        Self { headings: record.iter().map(heading).collect() }
    }

    pub(super) fn len(&self) -> usize {
        self.headings.len()
    }

    pub(super) fn place(&self, column: Column) -> Option<usize> {
        self.headings.iter().position(|heading| heading.column == Some(column))
    }

    pub(super) fn has(&self, column: Column) -> bool {
        self.place(column).is_some()
    }

    /// Whether it says both what a line is about and something about it.
    pub(super) fn is_complete(&self) -> bool {
        let known = Column::ALL.into_iter().filter(|&column| self.has(column)).count();
        self.has(Column::Game) && known > 1 || self.has(Column::Bank) && self.has(Column::Name)
    }

    /// Whether it names a column rightly and another wrongly, and so was meant for a header.
    pub(super) fn is_attempt(&self) -> bool {
        self.headings.iter().any(|it| it.column.is_some()) && self.misspelt().is_some()
    }

    /// Fails for a column that is there twice, or only under a misspelt heading.
    pub(super) fn check(&self) -> Result<()> {
        for column in Column::ALL {
            if self.headings.iter().filter(|it| it.column == Some(column)).count() > 1 {
                let name = column.headings()[0];
                return Err(Error::malformed(format!("the header has two columns for `{name}`")));
            }
        }
        match self.misspelt() {
            Some((written, column)) => Err(Error::malformed(format!(
                "the heading `{written}` is not known; is it meant to be `{}`?",
                column.headings()[0]
            ))),
            None => Ok(()),
        }
    }

    fn misspelt(&self) -> Option<(&str, Column)> {
        let missing = Column::ALL.into_iter().filter(|&column| !self.has(column));
        for column in missing {
            if let Some(heading) = self.unknown().find(|it| column.is_misspelt_as(&it.reduced)) {
                return Some((&heading.written, column));
            }
        }
        None
    }

    fn unknown(&self) -> impl Iterator<Item = &Heading> {
        self.headings.iter().filter(|it| it.column.is_none() && !it.written.is_empty())
    }

    /// The headings of the columns that are not read.
    pub(super) fn unread(&self) -> Vec<&str> {
        self.unknown().map(|heading| heading.written.as_str()).collect()
    }
}
