//! Finding a game's effect table by reading its code.
//!
//! Every function is interpreted with unknown arguments ([`code`]). A number that is loaded from an
//! array and passed to a call makes that array a candidate ([`lookup`]). It is then weighed by how
//! much the call looks like the driver's ([`driver`]), how its function is used, and how its data
//! fits the bank ([`extent`]). Running the function confirms it, and finds the remappings that are
//! no arrays ([`observe`]).

mod direct;
mod driver;
mod evidence;
mod extent;
mod lookup;
mod observe;
mod tables;

use std::collections::BTreeSet;
use std::fmt;

use serde::Serialize;

use self::direct::Direct;
use self::driver::Driver;
use self::extent::Surroundings;
use self::observe::{Observer, Remapping};
use self::tables::{Proposal, Search};
use super::{Table, TableDefinition, TableLayout};
use crate::cartridge::Spans;
use crate::cartridge::code::{self, Program};
use crate::gax::{self, FxBank};
use crate::image::{Address, Image};

const MAX_CANDIDATES: usize = 5;
/// The weight of evidence that makes a table more than a guess.
const CONVINCING: i32 = 6;
/// The weight with which a call is taken for the driver's without other support.
const LIKELY_DRIVER: i32 = 3;
/// A table that reaches less of the bank than this, and is not asked by number, serves one purpose.
const GENERAL_COVERAGE: f32 = 0.4;

/// What the search concludes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Verdict {
    /// The game has numbers of its own, which [`Finding::table`] gives.
    Table,
    /// The game passes bank numbers to the driver. Candidates are lists for one purpose.
    Direct,
    /// There is too little evidence either way. Candidates are only worth a listen.
    Unsure,
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{self:?}").to_lowercase())
    }
}

/// Something that may be the game's table.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Candidate {
    /// Where it is, and the columns whose meaning the code shows.
    pub layout: TableLayout,
    /// Whether the count comes from the data, for want of a range check in the code.
    pub count_is_estimate: bool,
    /// What speaks for it and against it, in sentences.
    pub evidence: Vec<String>,
}

/// A remapping that is code and not data, such as a `switch`.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Observed {
    /// The function that was run with each number.
    pub function: Address,
    /// What it gave the driver. Numbers that play nothing have no row.
    pub table: Table,
    /// What speaks for it, in sentences.
    pub evidence: Vec<String>,
}

/// The outcome of [`find`].
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Finding {
    /// The conclusion.
    pub verdict: Verdict,
    /// The best five at most, best first.
    pub candidates: Vec<Candidate>,
    /// The game's remapping, if it is in no array. The candidates are then not the game's table.
    pub observed: Option<Observed>,
    /// The bank numbers that the code gives the driver as constants, whatever the verdict.
    pub direct_numbers: BTreeSet<u32>,
    /// What led to the verdict, beyond the candidates' own evidence.
    pub evidence: Vec<String>,
}

impl Finding {
    /// The game's table, if the verdict is [`Verdict::Table`].
    pub fn table(&self) -> Option<TableDefinition> {
        if self.verdict != Verdict::Table {
            return None;
        }
        match &self.observed {
            Some(observed) => Some(observed.table.clone().into()),
            None => Some(self.candidates.first()?.layout.clone().into()),
        }
    }
}

/// Searches the code and data of `image` for the table that a game keeps in front of `fx`.
pub fn find(image: &Image, fx: &FxBank) -> Finding {
    let mut driver = Driver::by_signature(image);
    let program = Program::read(image, &driver.anchors(image, fx.address), &gax_data(image));
    driver.learn(&program, fx.address);
    let search =
        Search { program: &program, driver: &driver, data: &Surroundings::new(&program, fx) };
    let mut proposals = ranked(search.in_code());
    if let Some(best) = proposals.first_mut().filter(|best| is_general(best))
        && let Some(asker) = best.asker
        && let Some(starter) = best.starter
    {
        let observer = Observer::new(&search, [starter].into());
        best.is_refuted = !observer.confirm(asker, &mut best.candidate);
    }
    let direct = direct::find(&search);
    let (mut verdict, mut evidence) = judge(proposals.first(), direct.as_ref());
    let mut observed = None;
    if verdict != Verdict::Table
        && let Some(remapping) = Observer::of_driver(&search).and_then(|observer| observer.find())
        && is_the_usual_way(&remapping, direct.as_ref())
    {
        verdict = Verdict::Table;
        evidence.clear();
        observed = Some(remapping.observed);
    }
    if verdict == Verdict::Unsure {
        proposals.extend(search.in_data(fx.address));
        proposals = ranked(proposals);
    } else {
        proposals
            .retain(|proposal| is_general(proposal) || proposal.driver_weight >= LIKELY_DRIVER);
    }
    if !program.is_complete {
        let limit = code::MAX_INSTRUCTIONS;
        evidence.push(format!(
            "Only the code nearest the sound code was read: the limit is {limit} instructions."
        ));
    }
    let best = proposals.into_iter().take(MAX_CANDIDATES);
    Finding {
        verdict,
        candidates: best.map(|proposal| proposal.candidate).collect(),
        observed,
        direct_numbers: direct::numbers(&search, direct.as_ref()),
        evidence,
    }
}

/// A game that passes bank numbers may still have a `switch` over them all, for its sound test.
fn is_the_usual_way(remapping: &Remapping, direct: Option<&Direct>) -> bool {
    direct
        .is_none_or(|direct| direct.calls.saturating_sub(remapping.own_calls) <= 2 * remapping.uses)
}

/// Samples and patterns hold every byte, so some of them read as functions.
fn gax_data(image: &Image) -> Spans {
    // An image over the scan's limits is searched whole.
    let contents = gax::scan(image, None).unwrap_or_default();
    Spans::of_gax_data(&contents)
}

/// Best first, and each table once.
fn ranked(mut proposals: Vec<Proposal>) -> Vec<Proposal> {
    let key =
        |one: &Proposal| (is_general(one), one.weight, one.uses, (one.coverage * 1000.0) as u32);
    proposals.sort_by_key(|proposal| std::cmp::Reverse(key(proposal)));
    let mut kept: Vec<Proposal> = Vec::new();
    for proposal in proposals {
        let new = &proposal.candidate.layout;
        match kept.iter().position(|old| overlap(&old.candidate.layout, new)) {
            Some(index) => complete(&mut kept[index].candidate, &proposal.candidate),
            None if kept.len() < 4 * MAX_CANDIDATES => kept.push(proposal),
            None => {}
        }
    }
    kept
}

fn overlap(a: &TableLayout, b: &TableLayout) -> bool {
    a.address < b.row_address(b.count) && b.address < a.row_address(a.count)
}

/// Another function that uses the same table may check the range that the best one does not.
fn complete(best: &mut Candidate, other: &Candidate) {
    let (own, seen) = (&mut best.layout, &other.layout);
    let is_same = (own.address, own.stride, own.pointers, own.first, own.bank)
        == (seen.address, seen.stride, seen.pointers, seen.first, seen.bank);
    let is_close = 4 * seen.count.abs_diff(own.count) <= own.count;
    if is_same && is_close && best.count_is_estimate && !other.count_is_estimate {
        own.count = seen.count;
        best.count_is_estimate = false;
        best.evidence
            .push(format!("But another function checks the range, which makes it {}.", seen.count));
    }
    if is_same {
        own.priority = own.priority.or(seen.priority);
        own.volume = own.volume.or(seen.volume);
    }
}

/// Whether it could be the table for all of a game's sounds.
fn is_general(proposal: &Proposal) -> bool {
    let goes_to_driver = proposal.driver_weight >= LIKELY_DRIVER;
    !proposal.is_refuted
        && proposal.driver_weight > 0
        && proposal.weight >= CONVINCING
        && (proposal.is_asked_by_number || goes_to_driver && proposal.coverage >= GENERAL_COVERAGE)
}

fn judge(best: Option<&Proposal>, direct: Option<&Direct>) -> (Verdict, Vec<String>) {
    let table = best.filter(|best| is_general(best));
    // A game that passes bank numbers may still have a list of them all, for its sound test.
    let outweighs = |direct: &&Direct| {
        table.is_none_or(|table| {
            let lead = direct.evidence.weight - table.driver_weight;
            lead >= 0 && direct.calls > 2 * table.uses
                || lead >= LIKELY_DRIVER && table.driver_weight < LIKELY_DRIVER
        })
    };
    match (direct.filter(outweighs), table) {
        (Some(direct), _) => (Verdict::Direct, direct.evidence.reasons.clone()),
        (None, Some(_)) => (Verdict::Table, Vec::new()),
        (None, None) => {
            let reason = "No code was found that clearly gives the driver constants, or numbers from a table.";
            (Verdict::Unsure, vec![reason.into()])
        }
    }
}
