//! Either view of a comparison, as lines of the same form.

use crate::fx::{Change, Comparison, GameNumber, Member, Row, RowStatus, Status, View};

#[derive(Debug)]
pub(super) struct Line {
    /// One of [`statuses`].
    pub(super) status: String,
    pub(super) is_same: bool,
    /// The kind of match, and what differs.
    pub(super) likeness: String,
    /// For each side.
    pub(super) halves: [Option<Half>; 2],
}

#[derive(Debug)]
pub(super) struct Half {
    /// `None` for an effect that no row reaches.
    pub(super) game: Option<GameNumber>,
    /// It plays the sound, and has its name.
    pub(super) row: Row,
}

impl Line {
    /// What a search looks in.
    pub(super) fn text(&self) -> String {
        let mut parts = vec![self.status.clone(), self.likeness.clone()];
        for Half { game, row } in self.halves.iter().flatten() {
            parts.extend(game.map(|game| game.to_string()));
            parts.push(row.bank_text());
            parts.extend(row.name.clone());
        }
        parts.join(" ")
    }
}

/// In the words and the order of `fx compare`.
pub(super) fn statuses(view: View) -> Vec<String> {
    match view {
        View::Sound => Change::LABELS.map(String::from).into(),
        View::Number => RowStatus::ALL.map(|status| status.to_string()).into(),
    }
}

pub(super) fn of(comparison: &Comparison, view: View) -> Vec<Line> {
    match view {
        View::Sound => by_sound(comparison),
        View::Number => by_number(comparison),
    }
}

fn by_sound(comparison: &Comparison) -> Vec<Line> {
    let half = |member: Member| {
        let mut row = comparison.row(&member);
        row.name = member.name;
        Half { game: member.game, row }
    };
    let lines = comparison.changes(0, 1).into_iter().map(|change| Line {
        status: change.label(),
        is_same: change.status == Status::Same,
        likeness: change.likeness(),
        halves: [change.a.map(half), change.b.map(half)],
    });
    lines.collect()
}

fn by_number(comparison: &Comparison) -> Vec<Line> {
    let half = |row: Row| Half { game: Some(row.game), row };
    let lines = comparison.rows(0, 1).into_iter().map(|change| Line {
        status: change.status.to_string(),
        is_same: change.status == RowStatus::Same,
        likeness: change.likeness(),
        halves: [change.a.map(half), change.b.map(half)],
    });
    lines.collect()
}
