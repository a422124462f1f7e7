//! A comparison by the games' own numbers.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::sync::Arc;

use serde::Serialize;

use super::{Comparison, MatchKind, Sound};
use crate::fx::{GameNumber, Row};
use crate::gax::{BankNumber, Instrument, Wave};

/// What became of a sound between two games.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Status {
    /// The same number plays it in the same way.
    Same,
    /// The same number plays it in another way, or plays a sound that the first game lacks.
    Changed,
    /// Both have it, under different numbers.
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

/// One game's use of a sound.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Member {
    /// The game's place in the comparison, from 0.
    pub side: usize,
    /// The game's own number, or `None` for an effect that no row reaches.
    pub game: Option<GameNumber>,
    /// The effect.
    pub bank: BankNumber,
    /// The row's name.
    pub name: Option<String>,
}

/// One line of the comparison of two games.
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
}

/// One sound, wherever it is used.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Group {
    /// In order of game.
    pub members: Vec<Member>,
    /// The loosest of the matches that hold it together; `None` if only one game has it.
    pub kind: Option<MatchKind>,
}

impl Group {
    /// How many of the games have it.
    pub fn game_count(&self) -> usize {
        self.members.chunk_by(|a, b| a.side == b.side).count()
    }
}

impl Change {
    /// The kind of match and what differs, in words.
    pub fn likeness(&self) -> String {
        let kind = match (self.kind, self.status) {
            (Some(kind), _) => kind.to_string(),
            (None, Status::Changed) => "another sound".into(),
            (None, _) => String::new(),
        };
        if self.differs.is_empty() {
            kind
        } else {
            format!("{kind}, other {}", self.differs.join(", "))
        }
    }
}

impl Comparison {
    /// The rows that play something, and then the effects that no row reaches.
    fn members(&self, side: usize) -> Vec<Member> {
        let game = &self.games[side];
        let member = |row: &Row| {
            Some(Member {
                side,
                game: Some(row.game),
                bank: row.effect(&game.bank)?,
                name: row.name.clone(),
            })
        };
        let unreached = game.table.unreached(&game.bank).into_iter();
        let unreached = unreached.map(|bank| Member { side, game: None, bank, name: None });
        game.table.rows().iter().filter_map(member).chain(unreached).collect()
    }

    pub(super) fn row(&self, member: &Member) -> Row {
        let row = member.game.and_then(|game| self.games[member.side].table.row(game));
        row.cloned().unwrap_or_else(|| Row::new(GameNumber(0), Some(member.bank)))
    }

    /// What became of each number of game `a` in game `b`, followed by what is new in `b`.
    ///
    /// # Panics
    /// If there is no such game.
    pub fn changes(&self, a: usize, b: usize) -> Vec<Change> {
        let matches = self.matches(a, b).into_iter();
        let kinds: BTreeMap<_, _> = matches.map(|found| ((found.a, found.b), found.kind)).collect();
        let kind = |a: &Member, b: &Member| kinds.get(&(a.bank, b.bank)).copied();
        let (old, new) = (self.members(a), self.members(b));
        let kept: BTreeSet<_> = kinds.keys().map(|pair| pair.1).collect();
        let mut changes = Vec::new();
        let mut listed = vec![false; new.len()];
        for own in &old {
            // The same number first, then a number at all, the closest match, and one not yet listed.
            let rank = |(index, other): (usize, &Member)| {
                Some((
                    other.game != own.game,
                    other.game.is_none(),
                    kind(own, other)?,
                    listed[index],
                    index,
                ))
            };
            let replaces = |other: &Member| {
                own.game.is_some() && other.game == own.game && !kept.contains(&other.bank)
            };
            let partner = new.iter().enumerate().filter_map(rank).min().map(|rank| rank.4);
            let partner = partner.or_else(|| new.iter().position(replaces));
            partner.into_iter().for_each(|index| listed[index] = true);
            let other = partner.map(|index| &new[index]);
            changes.push(self.change(Some(own), other, other.and_then(|other| kind(own, other))));
        }
        for (other, _) in new.iter().zip(listed).filter(|(_, is_listed)| !is_listed) {
            let source = old
                .iter()
                .filter_map(|own| Some((kind(own, other)?, own)))
                .min_by_key(|found| found.0);
            changes.push(self.change(
                source.map(|found| found.1),
                Some(other),
                source.map(|found| found.0),
            ));
        }
        changes.sort_by_key(|change| {
            change.a.as_ref().map_or((2, None), |a| (u8::from(a.game.is_none()), a.game))
        });
        changes
    }

    fn change(&self, a: Option<&Member>, b: Option<&Member>, kind: Option<MatchKind>) -> Change {
        let both = a.zip(b).filter(|_| kind.is_some());
        let differs = both.map(|(a, b)| self.differences(a, b)).unwrap_or_default();
        let status = match (a, b) {
            (None, _) => Status::OnlyB,
            (_, None) => Status::OnlyA,
            (Some(a), Some(b)) if a.game != b.game => Status::Moved,
            _ if kind == Some(MatchKind::Identical) && differs.is_empty() => Status::Same,
            _ => Status::Changed,
        };
        Change { status, a: a.cloned(), b: b.cloned(), kind, differs }
    }

    fn differences(&self, a: &Member, b: &Member) -> Vec<&'static str> {
        let sounds = [a, b].map(|member| self.contents.sound(member.side, member.bank));
        let [Some(Sound { settings: x, .. }), Some(Sound { settings: y, .. })] = sounds else {
            return Vec::new();
        };
        let notes = |effect: &Instrument| {
            effect.steps.iter().map(|step| (step.note, step.fixed)).collect::<Vec<_>>()
        };
        let commands = |effect: &Instrument| {
            effect.steps.iter().map(|step| (step.wave, step.commands)).collect::<Vec<_>>()
        };
        let vibrato =
            |effect: &Instrument| [effect.vibrato_delay, effect.vibrato_depth, effect.vibrato_rate];
        let loops = |effect: &Instrument| effect.waves.map(|wave| Wave { tune: 0, ..wave });
        let (own, other) = (self.row(a), self.row(b));
        // A row that lacks a setting leaves it at the driver's default.
        let volume = |row: &Row| row.volume.map_or(255, |volume| volume.min(255));
        // Between two games, a column that one table lacks would make every row differ.
        let games = [a, b].map(|member| &self.games[member.side]);
        let both_have = |has: fn(&Row) -> bool| {
            let in_both = || games.iter().all(|game| game.table.rows().iter().any(has));
            a.game.is_some()
                && b.game.is_some()
                && (Arc::ptr_eq(&games[0].bank, &games[1].bank) || in_both())
        };
        let tests = [
            ("note", notes(x) != notes(y)),
            ("tuning", x.waves.map(|wave| wave.tune) != y.waves.map(|wave| wave.tune)),
            ("commands", commands(x) != commands(y) || x.period != y.period),
            ("envelope", x.envelope != y.envelope),
            ("vibrato", vibrato(x) != vibrato(y)),
            ("loop", loops(x) != loops(y)),
            ("row volume", volume(&own) != volume(&other) && both_have(|row| row.volume.is_some())),
            (
                "row note",
                own.note.unwrap_or(-1) != other.note.unwrap_or(-1)
                    && both_have(|row| row.note.is_some()),
            ),
            (
                "row priority",
                own.priority.unwrap_or(0) != other.priority.unwrap_or(0)
                    && both_have(|row| row.priority.is_some()),
            ),
        ];
        tests.into_iter().filter(|(_, differs)| *differs).map(|(name, _)| name).collect()
    }

    /// Each sound with all its uses, those that the most games share first.
    pub fn groups(&self) -> Vec<Group> {
        let sides = 0..self.games.len();
        let pairs = sides.clone().flat_map(|a| (a + 1..sides.end).map(move |b| (a, b)));
        let node = |side: usize, bank: BankNumber| side << 8 | usize::from(bank.0);
        let link = |(a, b)| {
            self.matches(a, b)
                .into_iter()
                .map(move |one| (one.kind, node(a, one.a), node(b, one.b)))
        };
        let mut links: Vec<_> = pairs.flat_map(link).collect();
        // The closest first, so that a loose match counts only where nothing closer joins the two.
        links.sort_unstable();
        let mut leaders: Vec<_> = (0..sides.end << 8).collect();
        let mut kinds = vec![None; leaders.len()];
        for (kind, a, b) in links {
            let (a, b) = (leaders[a].min(leaders[b]), leaders[a].max(leaders[b]));
            if a != b {
                leaders.iter_mut().filter(|leader| **leader == b).for_each(|leader| *leader = a);
                kinds[a] = Some(kind);
            }
        }
        let mut groups = BTreeMap::new();
        for member in sides.flat_map(|side| self.members(side)) {
            let leader = leaders[node(member.side, member.bank)];
            groups
                .entry(leader)
                .or_insert(Group { members: Vec::new(), kind: kinds[leader] })
                .members
                .push(member);
        }
        let mut groups: Vec<_> = groups.into_values().collect();
        groups.sort_by_key(|group| std::cmp::Reverse(group.game_count()));
        groups
    }
}
