//! Two games by sound: what became of each.

use std::fmt;

use serde::Serialize;

use super::pair::{Pair, likeness};
use super::{Comparison, MatchKind, Member};

/// What became of a sound between two games.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Status {
    /// The same number plays it in the same way.
    Same,
    /// The same number plays it in another way.
    Changed,
    /// Both have it, under different numbers or under none.
    Moved,
    /// Only the first has it.
    OnlyA,
    /// Only the second has it.
    OnlyB,
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Same => "same",
            Self::Changed => "changed",
            Self::Moved => "moved",
            Self::OnlyA => "only in A",
            Self::OnlyB => "only in B",
        })
    }
}

/// One of two games.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Side {
    /// The first.
    A,
    /// The second.
    B,
}

/// One line of the comparison of two games by sound.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Change {
    /// What became of the sound.
    pub status: Status,
    /// The sound in the first game.
    pub a: Option<Member>,
    /// The sound in the second.
    pub b: Option<Member>,
    /// How alike the two effects are, if they are.
    pub kind: Option<MatchKind>,
    /// The settings that differ, of the effects and of their rows.
    pub differs: Vec<&'static str>,
    /// The game that has the sound and never plays it, while the other does.
    pub unused_in: Option<Side>,
}

impl Change {
    /// Every [`Self::label`], in the order for a summary.
    pub(crate) const LABELS: [&str; 7] =
        ["same", "changed", "moved", "unused in A", "unused in B", "only in A", "only in B"];

    /// The status in words, which call out a sound that only one of the games uses.
    pub fn label(&self) -> String {
        match self.unused_in {
            Some(side) => format!("unused in {side:?}"),
            None => self.status.to_string(),
        }
    }

    /// The kind of match and what differs, in words.
    pub(crate) fn likeness(&self) -> String {
        self.kind.map(|kind| likeness(kind, &self.differs)).unwrap_or_default()
    }
}

/// How good a partner is. The fields are in order of weight, and the least is the best.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    has_other_number: bool,
    is_unused: bool,
    kind: MatchKind,
    is_taken: bool,
    place: usize,
}

impl Comparison {
    /// What became of each sound of game `a` in game `b`, followed by what is new in `b`.
    ///
    /// # Panics
    /// If there is no such game.
    pub fn changes(&self, a: usize, b: usize) -> Vec<Change> {
        let sides =
            Sides { pair: Pair::new(self, a, b), old: self.members(a), new: self.members(b) };
        let Sides { pair, old, new } = &sides;
        let mut changes = Vec::new();
        let mut taken = vec![false; new.len()];
        for own in old {
            let rank = |(place, other): (usize, &Member)| {
                Some(Rank {
                    has_other_number: other.game != own.game,
                    is_unused: other.game.is_none(),
                    kind: pair.kind(own, other)?,
                    is_taken: taken[place],
                    place,
                })
            };
            let partner = new.iter().enumerate().filter_map(rank).min().map(|rank| rank.place);
            if let Some(place) = partner {
                taken[place] = true;
            }
            changes.push(sides.change(Some(own), partner.map(|place| &new[place])));
        }
        for (other, _) in new.iter().zip(taken).filter(|(_, is_taken)| !is_taken) {
            let related = old.iter().filter(|own| pair.kind(own, other).is_some());
            let source = related.min_by_key(|own| pair.kind(own, other));
            changes.push(sides.change(source, Some(other)));
        }
        // The first game's rows, then its unused effects, then what it lacks.
        changes.sort_by_key(|change| {
            let game = change.a.as_ref().and_then(|a| a.game);
            (change.a.is_none(), game.is_none(), game)
        });
        changes
    }
}

/// Two games with all their uses of sounds.
struct Sides<'a> {
    pair: Pair<'a>,
    old: Vec<Member>,
    new: Vec<Member>,
}

impl Sides<'_> {
    fn change(&self, a: Option<&Member>, b: Option<&Member>) -> Change {
        let mut change = Change {
            status: if a.is_some() { Status::OnlyA } else { Status::OnlyB },
            a: a.cloned(),
            b: b.cloned(),
            kind: None,
            differs: Vec::new(),
            unused_in: None,
        };
        let (Some(a), Some(b)) = (a, b) else { return change };
        change.kind = self.pair.kind(a, b);
        change.differs = self.pair.differences(a, b);
        change.unused_in = self.unused_in(a, b);
        change.status = if a.game != b.game {
            Status::Moved
        } else if change.kind == Some(MatchKind::Identical) && change.differs.is_empty() {
            Status::Same
        } else {
            Status::Changed
        };
        change
    }

    /// A spare copy does not count, if the game plays the sound from another place in its bank.
    fn unused_in(&self, a: &Member, b: &Member) -> Option<Side> {
        let plays = |member: &&Member| member.game.is_some();
        let a_plays_it = self.old.iter().filter(plays).any(|own| self.pair.kind(own, b).is_some());
        let b_plays_it = self.new.iter().filter(plays).any(|new| self.pair.kind(a, new).is_some());
        match (a.game, b.game) {
            (None, Some(_)) if !a_plays_it => Some(Side::A),
            (Some(_), None) if !b_plays_it => Some(Side::B),
            _ => None,
        }
    }
}
