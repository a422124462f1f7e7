//! Two games by game number: what each number plays in the one and in the other.

use std::collections::BTreeSet;
use std::fmt;

use serde::Serialize;

use super::pair::{Pair, likeness};
use super::{Comparison, MatchKind, Member};
use crate::fx::{GameNumber, Row};

/// What became of a game number between two games.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum RowStatus {
    /// It plays the same sound in the same way, or nothing in both.
    Same,
    /// It plays the same recording in another way.
    Changed,
    /// It plays another sound.
    Remapped,
    /// It plays something only in the first game.
    OnlyA,
    /// It plays something only in the second.
    OnlyB,
}

impl RowStatus {
    /// Every status, in the order for a summary.
    pub(crate) const ALL: [Self; 5] =
        [Self::Same, Self::Changed, Self::Remapped, Self::OnlyA, Self::OnlyB];
}

impl fmt::Display for RowStatus {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Same => "same",
            Self::Changed => "changed",
            Self::Remapped => "remapped",
            Self::OnlyA => "only in A",
            Self::OnlyB => "only in B",
        })
    }
}

/// One line of the comparison of two games by game number. It displays as `2: bank 24 to 7`.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct RowChange {
    /// The number.
    pub game: GameNumber,
    /// What became of it.
    pub status: RowStatus,
    /// Its row in the first game, if that has one.
    pub a: Option<Row>,
    /// Its row in the second.
    pub b: Option<Row>,
    /// How alike the two rows' effects are, if they are.
    pub kind: Option<MatchKind>,
    /// The settings that differ, of the rows and, if they are alike, of their effects.
    pub differs: Vec<&'static str>,
}

impl RowChange {
    /// The kind of match and what differs, in words.
    pub(crate) fn likeness(&self) -> String {
        match self.kind {
            Some(kind) => likeness(kind, &self.differs),
            None if self.status == RowStatus::Remapped => "another sound".into(),
            None => String::new(),
        }
    }
}

impl fmt::Display for RowChange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let bank = |row: &Option<Row>| row.as_ref().map_or("none".into(), Row::bank_text);
        let old = bank(&self.a);
        let new = bank(&self.b);
        write!(f, "{}: bank {old}", self.game)?;
        if old != new {
            write!(f, " to {new}")?;
        }
        let (Some(a), Some(b)) = (&self.a, &self.b) else { return Ok(()) };
        for change in a.changes_to(b) {
            let setting = change.split(' ').next();
            if self.differs.iter().any(|name| name.strip_prefix("row ") == setting) {
                write!(f, ", {change}")?;
            }
        }
        Ok(())
    }
}

impl Comparison {
    /// Every number that either game has a row for, in order.
    ///
    /// # Panics
    /// If there is no such game.
    pub fn rows(&self, a: usize, b: usize) -> Vec<RowChange> {
        let pair = Pair::new(self, a, b);
        let rows = pair.a.table.rows().iter().chain(pair.b.table.rows());
        let numbers: BTreeSet<_> = rows.map(|row| row.game).collect();
        let change = |game| {
            let mut change = RowChange {
                game,
                status: RowStatus::Same,
                a: pair.a.table.row(game).cloned(),
                b: pair.b.table.row(game).cloned(),
                kind: None,
                differs: Vec::new(),
            };
            judge(&pair, &mut change, self.member(a, game).zip(self.member(b, game)));
            change
        };
        numbers.into_iter().map(change).collect()
    }
}

/// Fills in how the two rows relate. `effects` is there if both play an effect.
fn judge(pair: &Pair<'_>, change: &mut RowChange, effects: Option<(Member, Member)>) {
    let a = change.a.as_ref().filter(|row| row.bank.is_some());
    let b = change.b.as_ref().filter(|row| row.bank.is_some());
    let (Some(a), Some(b)) = (a, b) else {
        if a.is_some() {
            change.status = RowStatus::OnlyA;
        } else if b.is_some() {
            change.status = RowStatus::OnlyB;
        }
        return;
    };
    change.differs = pair.row_differences(a, b);
    let is_same_sound = match &effects {
        Some((own, other)) => {
            change.kind = pair.kind(own, other);
            if change.kind.is_some() {
                change.differs = pair.differences(own, other);
            }
            // Within one game, another place in the bank is another sound, however alike.
            change.kind.is_some() && (a.bank == b.bank || !pair.is_one_game)
        }
        // Speech, or a number that names nothing.
        None => a.bank == b.bank && a.sounds(&pair.a.bank) == b.sounds(&pair.b.bank),
    };
    let is_edited = change.kind.is_some_and(|kind| kind != MatchKind::Identical);
    if !is_same_sound {
        change.status = RowStatus::Remapped;
    } else if is_edited || !change.differs.is_empty() {
        change.status = RowStatus::Changed;
    }
}
