//! Any number of games: each sound with all its uses, and each number with all its sounds.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::Serialize;

use super::{Comparison, MatchKind, Member, RowStatus};
use crate::fx::GameNumber;
use crate::gax::BankNumber;

/// Room for every bank number.
const NODES_PER_GAME: usize = 256;

/// One sound, wherever it is used.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Group {
    /// In order of game.
    pub members: Vec<Member>,
    /// The loosest of the matches that hold it together; `None` if only one game has it.
    pub kind: Option<MatchKind>,
    /// The places of the games that have it and never play it, if another does.
    pub unused_in: Vec<usize>,
}

impl Group {
    /// How many of the games have it.
    pub fn game_count(&self) -> usize {
        self.by_game().count()
    }

    fn by_game(&self) -> impl Iterator<Item = &[Member]> {
        self.members.chunk_by(|a, b| a.side == b.side)
    }

    fn games_that_leave_it_unused(&self) -> Vec<usize> {
        let is_unused = |members: &[Member]| members.iter().all(|member| member.game.is_none());
        if is_unused(&self.members) {
            return Vec::new();
        }
        self.by_game().filter(|members| is_unused(members)).map(|members| members[0].side).collect()
    }
}

/// One game number in all the games.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub(crate) struct RowGroup {
    /// The number.
    pub(crate) game: GameNumber,
    /// The furthest that any game departs from the first. Silence counts as another sound.
    pub(crate) status: RowStatus,
    /// Its bank number in each game.
    pub(crate) banks: Vec<Option<u32>>,
}

impl Comparison {
    /// Each sound with all its uses, those that the most games share first.
    pub fn groups(&self) -> Vec<Group> {
        let node = |side: usize, bank: BankNumber| side * NODES_PER_GAME + usize::from(bank.0);
        let mut links = Vec::new();
        for (a, b) in self.pairs() {
            let matches = self.matches(a, b).into_iter();
            links.extend(matches.map(|one| (one.kind, node(a, one.a), node(b, one.b))));
        }
        // The closest first, so that a loose match counts only where nothing closer joins the two.
        links.sort_unstable();
        let mut parents: Vec<_> = (0..self.games.len() * NODES_PER_GAME).collect();
        let mut kinds = vec![None; parents.len()];
        for (kind, a, b) in links {
            let a = leader(&parents, a);
            let b = leader(&parents, b);
            if a != b {
                parents[a.max(b)] = a.min(b);
                kinds[a.min(b)] = Some(kind);
            }
        }
        let mut members = BTreeMap::<usize, Vec<Member>>::new();
        for member in (0..self.games.len()).flat_map(|side| self.members(side)) {
            let leader = leader(&parents, node(member.side, member.bank));
            members.entry(leader).or_default().push(member);
        }
        let group = |(leader, members): (usize, _)| {
            let group = Group { members, kind: kinds[leader], unused_in: Vec::new() };
            Group { unused_in: group.games_that_leave_it_unused(), ..group }
        };
        let mut groups: Vec<_> = members.into_iter().map(group).collect();
        groups.sort_by_key(|group| Reverse(group.game_count()));
        groups
    }

    /// Every number that any game has a row for, in order.
    pub(crate) fn row_groups(&self) -> Vec<RowGroup> {
        let mut statuses = BTreeMap::new();
        for change in (1..self.games.len()).flat_map(|side| self.rows(0, side)) {
            let furthest = statuses.entry(change.game).or_insert(RowStatus::Same);
            *furthest = change.status.min(RowStatus::Remapped).max(*furthest);
        }
        let group = |(game, status)| {
            let banks = self.games.iter().map(|effects| effects.table.row(game)?.bank);
            RowGroup { game, status, banks: banks.collect() }
        };
        statuses.into_iter().map(group).collect()
    }
}

/// The lowest node of the group that `node` is in.
fn leader(parents: &[usize], mut node: usize) -> usize {
    while parents[node] != node {
        node = parents[node];
    }
    node
}
