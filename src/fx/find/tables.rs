//! Proposing tables, and weighing the evidence for each.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::Candidate;
use super::driver::{Driver, EntryPoint};
use super::evidence::Evidence;
use super::extent::{Fit, Surroundings};
use super::lookup::{self, Column, Lookup, Origin, Settings};
use super::observe::Asker;
use crate::cartridge::code::{Callers, Function, Place, Program, Term, is_ram, is_rom};
use crate::fx::{Field, FieldType, Table, TableLayout};
use crate::image::Address;

/// Fewer effects than this make a list for one purpose, not worth proposing.
const MIN_REACHED: usize = 4;
/// Constants that callers must pass before they count as a range of sounds.
pub(super) const MIN_DISTINCT_CONSTANTS: usize = 5;
/// How many lookups and how many pointers are tried against the data.
const MAX_LOOKUPS: usize = 20_000;
const MAX_POINTERS: usize = 10_000;
/// Code that takes the newest entry of a queue counts from one entry before its start.
const QUEUE_SLACK: u32 = 16;
/// The rows tried where no code gives them: strides, with the type of the bank column.
const SHAPES: [(u32, FieldType); 9] = [
    (1, FieldType::U8),
    (2, FieldType::U16),
    (2, FieldType::U8),
    (4, FieldType::U16),
    (4, FieldType::U8),
    (6, FieldType::U16),
    (8, FieldType::U16),
    (12, FieldType::U32),
    (16, FieldType::U32),
];

/// A table with what speaks for it.
#[derive(Debug, Clone)]
pub(super) struct Proposal {
    pub(super) candidate: Candidate,
    pub(super) weight: i32,
    /// The part of the weight that says that the numbers go to the driver.
    pub(super) driver_weight: i32,
    /// The share of the bank that it reaches.
    pub(super) coverage: f32,
    /// The places that ask for a row through its function.
    pub(super) uses: usize,
    /// Whether they ask for many different rows by number, as a game asks for its sounds.
    pub(super) is_asked_by_number: bool,
    /// Its function, if that takes the row's number as an argument.
    pub(super) asker: Option<Asker>,
    /// The function that is given the row's effect.
    pub(super) starter: Option<(Place, EntryPoint)>,
    /// Whether its function plays other effects when it is run.
    pub(super) is_refuted: bool,
}

/// Where a column's numbers go.
struct Use<'a> {
    function: &'a Function,
    bank: Column,
    settings: Settings,
    /// The end of a sentence about the function.
    fate: String,
    starter: Option<(Place, EntryPoint)>,
    driver: Evidence,
}

pub(super) struct Search<'a> {
    pub(super) program: &'a Program<'a>,
    pub(super) driver: &'a Driver,
    pub(super) data: &'a Surroundings<'a>,
}

impl<'a> Search<'a> {
    /// The tables that the code looks numbers up in.
    pub(super) fn in_code(&self) -> Vec<Proposal> {
        let copies = lookup::copies(self.program);
        let mut uses = self.uses();
        uses.sort_by_key(|found| -found.driver.weight);
        let mut callers = HashMap::<(Place, usize), Callers>::new();
        let (mut proposals, mut tried) = (Vec::new(), 0);
        for found in &uses {
            // Guessing where a table in RAM came from is worth it only for a likely one.
            let copies = if found.driver.weight > 1 { copies.as_slice() } else { &[] };
            let Use { function, bank, settings, .. } = *found;
            let lookups = lookup::lookups(self.program, function, bank, settings, copies);
            tried += 1 + lookups.len();
            for lookup in lookups.into_iter().filter(|one| !self.data.starts_badly(&one.layout)) {
                let callers = lookup.argument.map(|register| {
                    let find = || self.program.callers(function.entry, Some(register));
                    &*callers.entry((function.entry, register)).or_insert_with(find)
                });
                proposals.extend(self.propose(
                    found,
                    lookup,
                    callers.unwrap_or(&Callers::default()),
                ));
            }
            if tried > MAX_LOOKUPS {
                break;
            }
        }
        proposals
    }

    fn uses(&self) -> Vec<Use<'a>> {
        let queues = self.queues();
        let mut uses = Vec::new();
        for function in self.program.functions() {
            for (index, call) in function.calls.iter().enumerate() {
                let Some(bank) = Column::exact(function, call.number()) else { continue };
                let callee = self.program.callee(function, call);
                let entry_point = callee.and_then(|callee| self.driver.entry_point(callee));
                let fate = callee.map_or_else(
                    || format!("passes it to the call at {}", call.site),
                    |callee| format!("passes it to the function at {}", callee.address()),
                );
                let driver = self.driver.weigh(self.program, function, call);
                let settings = Settings::of(function, index, entry_point);
                let starter = callee.map(|callee| (callee, self.driver.kind_of(callee, call)));
                uses.push(Use { function, bank, settings, fate, starter, driver });
            }
            for store in &function.stores {
                let Some(bank) = Column::exact(function, store.value) else { continue };
                let at = store.address.constant;
                let slack = if is_ram(at) { QUEUE_SLACK } else { 0 };
                let queue = queues.range(at - slack..=at).next_back();
                let mut driver = queue.map(|(_, evidence)| evidence.clone()).unwrap_or_default();
                // An offset in some object proves less than a variable's address.
                driver.weight = driver.weight.min(if is_ram(at) { 6 } else { 1 });
                let fate = match driver.reasons.is_empty() {
                    true => "stores it".into(),
                    false => "stores it where a later call takes its number from".into(),
                };
                uses.push(Use {
                    function,
                    bank,
                    settings: Settings::default(),
                    fate,
                    starter: None,
                    driver,
                });
            }
        }
        uses
    }

    /// The places in memory from which likely calls of the driver take their numbers.
    fn queues(&self) -> BTreeMap<u32, Evidence> {
        let mut queues = BTreeMap::new();
        for function in self.program.functions() {
            for call in &function.calls {
                let term = call.number().term().map(|id| function.terms.unchecked(id));
                if let Some(Term::Load { address, .. }) = term.map(|id| function.terms.get(id))
                    && (is_ram(address.constant) || self.driver.is_called(call))
                {
                    let evidence = self.driver.weigh(self.program, function, call);
                    if evidence.weight > 1 {
                        queues.insert(address.constant, evidence);
                    }
                }
            }
        }
        queues
    }

    fn propose(&self, found: &Use, lookup: Lookup, callers: &Callers) -> Option<Proposal> {
        let Lookup { mut layout, origin, is_checked, argument } = lookup;
        let mut evidence = Evidence::default();
        let (function, fate) = (found.function.entry.address(), &found.fate);
        let by = if argument.is_some() { "one of its arguments" } else { "a number" };
        let lookup = format!("The function at {function} picks a row by {by}");
        evidence
            .add(argument.is_some().into(), format!("{lookup}, reads a number there and {fate}."));
        match origin {
            Origin::Literal => {}
            Origin::Indirect => evidence.add(
                0,
                "It takes the table's address from a variable or an argument that other code sets.",
            ),
            Origin::Copied => evidence
                .add(-1, "It reads the table in RAM, to which other code may copy it from here."),
        }
        if layout.pointers {
            evidence.add(0, "The array holds a pointer to each row.");
        }
        evidence.absorb(&found.driver);
        describe_settings(&layout, &mut evidence);

        let rows: Vec<_> =
            callers.distinct().iter().map(|n| n.wrapping_sub(layout.first.0.into())).collect();
        let count_is_estimate = self.settle_count(&mut layout, is_checked, &rows, &mut evidence);
        let in_range = rows.iter().filter(|&&row| row < layout.count).count();
        let is_asked_by_number =
            in_range >= MIN_DISTINCT_CONSTANTS && 10 * in_range >= 8 * rows.len();
        if is_asked_by_number {
            let calls = callers.constants.len();
            evidence.add(2, format!("{calls} calls give that function a constant, and ask for {in_range} different rows."));
        }
        let coverage = self.weigh_data(&mut layout, &mut evidence)?;
        Some(Proposal {
            candidate: Candidate { layout, count_is_estimate, evidence: evidence.reasons },
            weight: evidence.weight,
            driver_weight: found.driver.weight,
            coverage,
            uses: callers.constants.len() + callers.others.len(),
            is_asked_by_number,
            asker: argument.map(|register| Asker { function: found.function.entry, register }),
            starter: found.starter,
            is_refuted: false,
        })
    }

    /// Sets the count, and says whether it is an estimate. `asked` are rows that callers ask for.
    fn settle_count(
        &self,
        layout: &mut TableLayout,
        is_checked: bool,
        asked: &[u32],
        evidence: &mut Evidence,
    ) -> bool {
        // A check may be only for the range of a type, or to tell effects from speech.
        let holds = |fit: Fit| 8 * fit.wrong <= fit.rows;
        if is_checked && holds(self.data.fit(layout)) {
            let (first, count) = (u32::from(layout.first.0), layout.count);
            let last = first + count - 1;
            evidence.add(
                1,
                format!("A range check lets through {first} to {last}, which gives the count."),
            );
            return false;
        }
        // The highest number may be the one that means "no sound", one past the end.
        let least = asked.iter().copied().filter(|&row| row < layout.count).max().unwrap_or(0);
        let estimate = self.data.estimate(layout, least);
        layout.count = estimate.count;
        let reason = match estimate.is_at_pointer {
            true => "other data begins there, with a pointer to it",
            false => "what follows is unlike the rows before",
        };
        evidence.add(
            0,
            format!("No check gives the count. It is estimated at {}: {reason}.", estimate.count),
        );
        true
    }

    /// Returns the share of the bank that the table reaches, unless its data rules it out.
    fn weigh_data(&self, layout: &mut TableLayout, evidence: &mut Evidence) -> Option<f32> {
        let Fit { rows, wrong, reached, in_sequence } = self.data.fit(layout);
        let effects = self.data.effects;
        if reached < MIN_REACHED.min(effects) || 4 * wrong > rows || rows == 0 {
            return None;
        }
        layout.none = layout.none.or_else(|| self.apparent_none(layout));
        let coverage = reached as f32 / effects as f32;
        let weight = [0.25, 0.5].iter().filter(|&&step| coverage >= step).count() as i32;
        let which = match wrong {
            0 => "Every row names an effect or none".into(),
            _ => format!("All rows but {wrong} name an effect or none"),
        };
        let reach = format!("{which}, and they reach {reached} of the bank's {effects} effects.");
        evidence.add(weight - i32::from(20 * wrong > rows), reach);
        if in_sequence + 2 >= rows {
            evidence.add(-2, "But the numbers only count upwards.");
        }
        Some(coverage)
    }

    /// All ones or else zero, if a row has it.
    fn apparent_none(&self, layout: &TableLayout) -> Option<i64> {
        if layout.pointers {
            return None;
        }
        let Field { offset, kind, mask: None, add: None, .. } = layout.bank else { return None };
        let stored =
            |row| kind.read(self.data.image, layout.row_address(row) + offset.cast_unsigned());
        let values: HashSet<_> = (0..layout.count).filter_map(stored).collect();
        let is_none = |value: &i64| values.contains(value) && !self.data.plays(*value as u32);
        [kind.wrap(-1), 0].into_iter().find(is_none)
    }

    /// Runs of bank numbers that something points to, for when the code has shown nothing.
    pub(super) fn in_data(&self, near: Address) -> Vec<Proposal> {
        let mut targets = self.data.targets.clone();
        let held: HashSet<_> =
            self.program.functions().flat_map(|f| &f.literals).filter(|at| is_rom(**at)).collect();
        targets.sort_by_cached_key(|target| (!held.contains(target), target.abs_diff(near.0)));
        let layouts = targets.into_iter().take(MAX_POINTERS).flat_map(|target| {
            let aligned =
                SHAPES.into_iter().filter(move |(_, kind)| target.is_multiple_of(kind.size()));
            aligned.flat_map(move |(stride, kind)| {
                (0..stride).step_by(kind.size() as usize).map(move |offset| {
                    let bank = Field::new(offset.cast_signed(), kind);
                    TableLayout::new(Address(target), Table::MAX_ROWS as u32, stride, bank)
                })
            })
        });
        let propose = |mut layout: TableLayout| {
            let mut evidence = Evidence::default();
            evidence.add(-1, "Something points here, but no code was seen to play its numbers.");
            self.settle_count(&mut layout, false, &[], &mut evidence);
            let coverage = self.weigh_data(&mut layout, &mut evidence)?;
            let Evidence { weight, reasons } = evidence;
            let candidate = Candidate { layout, count_is_estimate: true, evidence: reasons };
            (weight > 0).then_some(Proposal {
                candidate,
                weight,
                driver_weight: 0,
                coverage,
                uses: 0,
                is_asked_by_number: false,
                asker: None,
                starter: None,
                is_refuted: false,
            })
        };
        layouts.filter(|layout| self.data.starts_well(layout)).filter_map(propose).collect()
    }
}

fn describe_settings(layout: &TableLayout, evidence: &mut Evidence) {
    if let Some(none) = layout.none {
        let is_usual = none == 0 || none == layout.bank.kind.wrap(-1);
        evidence.add(is_usual.into(), format!("It plays nothing when the number is {none}."));
    }
    let columns = [
        ("priority", layout.priority),
        ("volume", layout.volume),
        ("note", layout.note),
        ("voice", layout.voice),
    ];
    for (name, Field { offset, kind, .. }) in columns.into_iter().filter_map(|(n, f)| Some((n, f?)))
    {
        let reason =
            format!("The row's {kind} at offset {offset} goes where the driver takes the {name}.");
        evidence.add((name == "volume").into(), reason);
    }
}
