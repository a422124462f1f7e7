//! Two games of a comparison, and how a use of a sound in one relates to a use in the other.

use std::collections::BTreeMap;

use super::{Comparison, MatchKind, Member};
use crate::fx::{Effects, Row};
use crate::gax::BankNumber;

pub(super) struct Pair<'a> {
    pub(super) comparison: &'a Comparison,
    pub(super) a: &'a Effects,
    pub(super) b: &'a Effects,
    /// Whether the two are versions of one game, so that bank numbers and columns mean the same.
    pub(super) is_one_game: bool,
    kinds: BTreeMap<(BankNumber, BankNumber), MatchKind>,
    /// The row settings that count. Between two games, a column that one table lacks would make
    /// every row differ.
    settings: Vec<RowSetting>,
}

#[derive(Clone, Copy)]
struct RowSetting {
    name: &'static str,
    is_set: fn(&Row) -> bool,
    /// What the driver gets, which is its default if the row lacks the setting.
    value: fn(&Row) -> i64,
}

const ROW_SETTINGS: [RowSetting; 4] = [
    RowSetting {
        name: "row volume",
        is_set: |row| row.volume.is_some(),
        value: |row| row.heard_volume().into(),
    },
    RowSetting {
        name: "row note",
        is_set: |row| row.note.is_some(),
        value: |row| row.note.unwrap_or(Row::OWN_NOTE).into(),
    },
    RowSetting {
        name: "row priority",
        is_set: |row| row.priority.is_some(),
        value: |row| row.priority.unwrap_or(0).into(),
    },
    RowSetting {
        name: "row voice",
        is_set: |row| row.voice.is_some(),
        value: |row| row.voice.unwrap_or(Row::ANY_VOICE).into(),
    },
];

impl<'a> Pair<'a> {
    pub(super) fn new(comparison: &'a Comparison, a: usize, b: usize) -> Self {
        let matches = comparison.matches(a, b).into_iter();
        let is_one_game = comparison.sounds.share_numbering(a, b);
        let games = [&comparison.games[a], &comparison.games[b]];
        let counts = |setting: &RowSetting| {
            is_one_game || games.iter().all(|game| game.table.rows().iter().any(setting.is_set))
        };
        Self {
            comparison,
            a: games[0],
            b: games[1],
            is_one_game,
            kinds: matches.map(|found| ((found.a, found.b), found.kind)).collect(),
            settings: ROW_SETTINGS.into_iter().filter(counts).collect(),
        }
    }

    /// How alike the two effects are, if they are.
    pub(super) fn kind(&self, a: &Member, b: &Member) -> Option<MatchKind> {
        self.kinds.get(&(a.bank, b.bank)).copied()
    }

    /// The settings that differ, of the effects and of their rows.
    pub(super) fn differences(&self, a: &Member, b: &Member) -> Vec<&'static str> {
        let mut differs = self.comparison.sounds.differences((a.side, a.bank), (b.side, b.bank));
        if a.game.is_some() && b.game.is_some() {
            differs.extend(self.row_differences(&self.comparison.row(a), &self.comparison.row(b)));
        }
        differs
    }

    pub(super) fn row_differences(&self, a: &Row, b: &Row) -> Vec<&'static str> {
        let differs = |setting: &&RowSetting| (setting.value)(a) != (setting.value)(b);
        self.settings.iter().filter(differs).map(|setting| setting.name).collect()
    }
}

/// A kind of match and what differs, in words.
pub(super) fn likeness(kind: MatchKind, differs: &[&str]) -> String {
    if differs.is_empty() {
        kind.to_string()
    } else {
        format!("{kind}, other {}", differs.join(", "))
    }
}
