//! The evidence that a game has no table: many calls that give the driver constant bank numbers.

use std::collections::{BTreeMap, BTreeSet};

use super::evidence::Evidence;
use super::tables::Search;
use crate::cartridge::code::{Function, Place, Term};

const MIN_CALLS: usize = 8;
const MIN_DISTINCT: usize = 5;
/// How many functions are examined, likeliest first.
const MAX_CALLEES: usize = 256;

#[derive(Debug)]
pub(super) struct Direct {
    pub(super) evidence: Evidence,
    /// The calls with a constant.
    pub(super) calls: usize,
    callee: Place,
}

/// The constants that reach the driver's known effect calls, or the function of the best case.
pub(super) fn numbers(search: &Search, best: Option<&Direct>) -> BTreeSet<u32> {
    let callees = search.driver.known().chain(best.map(|direct| direct.callee));
    let constants = callees.flat_map(|callee| search.program.callers(callee, None).distinct());
    constants.filter(|&number| search.data.plays(number)).collect()
}

/// The best case for `direct`, if there is one.
pub(super) fn find(search: &Search) -> Option<Direct> {
    let mut callees = BTreeMap::<Place, Evidence>::new();
    for function in search.program.functions() {
        let passed_on = |value| function.terms.argument(value).is_some();
        for call in function.calls.iter().filter(|call| call.is_own) {
            let number = call.number();
            if !number.known().is_some_and(|number| search.data.plays(number)) && !passed_on(number)
            {
                continue;
            }
            let evidence = search.driver.weigh(search.program, function, call);
            if let Some(callee) = search.program.callee(function, call)
                && evidence.weight > callees.get(&callee).map_or(0, |best| best.weight)
            {
                callees.insert(callee, evidence);
            }
        }
    }
    let mut callees: Vec<_> = callees.into_iter().collect();
    callees.sort_by_key(|(_, evidence)| -evidence.weight);
    let cases =
        callees.into_iter().take(MAX_CALLEES).filter_map(|(at, driver)| case(search, at, &driver));
    cases.max_by_key(|direct| (direct.evidence.weight, direct.calls))
}

fn case(search: &Search, callee: Place, driver: &Evidence) -> Option<Direct> {
    let callers = search.program.callers(callee, None);
    let (calls, distinct) = (callers.constants.len(), callers.distinct());
    let playable: Vec<_> = distinct.iter().filter(|&&number| search.data.plays(number)).collect();
    if calls < MIN_CALLS
        || playable.len() < MIN_DISTINCT
        || 10 * playable.len() < 9 * distinct.len()
    {
        return None;
    }
    let (lowest, highest) = (**playable.first()?, **playable.last()?);
    let spans_bank =
        4 * highest >= 3 * search.data.highest && 4 * playable.len() >= search.data.effects;
    if driver.weight < Evidence::SETTLED {
        // It could be a wrapper whose table was not found, or any function that takes small numbers.
        let is_final = search.program.function(callee).is_some_and(|function| {
            // The real GAX_fx looks speech up by its argument.
            !passes_on(function) && (driver.weight > 1 || !looks_up(function))
        });
        if !is_final || driver.weight < 3 && !spans_bank {
            return None;
        }
    }
    let mut evidence = Evidence::default();
    let (at, count) = (callee.address(), playable.len());
    evidence.add(
        0,
        format!("{calls} calls pass a constant that reaches the function at {at} unchanged."),
    );
    evidence.add(
        spans_bank.into(),
        format!("They name {count} different effects, from {lowest} to {highest}."),
    );
    evidence.absorb(driver);
    Some(Direct { evidence, calls, callee })
}

/// Whether a function uses its first argument as an index.
fn looks_up(function: &Function) -> bool {
    let terms = &function.terms;
    terms.ids().any(|id| match terms.get(id) {
        Term::Load { address, .. } if address.is_indexed() => {
            address.parts().iter().any(|part| terms.argument(part.term.into()) == Some(0))
        }
        _ => false,
    })
}

fn passes_on(function: &Function) -> bool {
    function.calls.iter().any(|call| call.number().known().is_none())
}
