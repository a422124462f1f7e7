//! The effects of two games, side by side.

use crate::fx::{self, MatchKind};
use crate::gax::{BankNumber, FxBank};

use super::cursor::Cursor;
use super::library::GameId;

/// 0 for the left game and 1 for the right.
pub(crate) type Side = usize;

/// Two effects that match, or one that has no match.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Pair {
    pub(crate) effects: [Option<BankNumber>; 2],
    pub(crate) kind: Option<MatchKind>,
}

impl Pair {
    /// The matches, then what only the left game has, then what only the right has.
    pub(crate) fn all(left: &FxBank, right: &FxBank) -> Vec<Self> {
        let matches = fx::compare(left, right);
        let only_left = left.effects().filter(|&(it, _)| matches.iter().all(|m| m.a != it));
        let only_right = right.effects().filter(|&(it, _)| matches.iter().all(|m| m.b != it));
        (matches.iter().map(|it| Self { effects: [Some(it.a), Some(it.b)], kind: Some(it.kind) }))
            .chain(only_left.map(|(it, _)| Self { effects: [Some(it), None], kind: None }))
            .chain(only_right.map(|(it, _)| Self { effects: [None, Some(it)], kind: None }))
            .collect()
    }
}

#[derive(Debug, Default)]
pub(crate) struct Comparison {
    /// The game that the user wants on the right.
    pub(crate) rival: Option<GameId>,
    /// The games that are being compared.
    pub(crate) games: Option<[GameId; 2]>,
    /// `None` while that takes.
    pub(crate) result: Option<Vec<Pair>>,
    pub(crate) cursor: Cursor,
    /// The side last heard.
    pub(crate) heard: Side,
}

impl Comparison {
    pub(crate) fn pairs(&self) -> &[Pair] {
        self.result.as_deref().unwrap_or_default()
    }

    pub(crate) fn selected(&self) -> Option<Pair> {
        self.pairs().get(self.cursor.index()).copied()
    }
}
