//! Running a game's function with each number, to see what it gives the driver.
//!
//! That finds a remapping that is code and not data, such as a `switch`, and confirms a table that
//! was read from the code. The game's variables are not known, so each run is made with several
//! contents of RAM. It counts only if all that reach the driver agree.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use super::driver::EntryPoint;
use super::tables::{MIN_DISTINCT_CONSTANTS, Search};
use super::{Candidate, GENERAL_COVERAGE, LIKELY_DRIVER, Observed};
use crate::cartridge::code::{Callers, Place};
use crate::cartridge::probe::{Arrival, OBJECT, Probe};
use crate::fx::{GameNumber, Row, Table};
use crate::image::{Address, Record};

/// What RAM is filled with: nothing set, flags set as words and as bytes, and pointers.
const FILLERS: [u32; 4] = [0, 1, 0x0101_0101, OBJECT + 0x200];
/// The number is a function's first argument, or a method's second.
const REGISTERS: [usize; 2] = [0, 1];
/// How many functions are tried, those that are asked for the most numbers first.
const MAX_FUNCTIONS: usize = 48;
/// The numbers with which a function is tried first, and the different sounds that they must give.
const SAMPLE_LEN: usize = 12;
const MIN_SAMPLE_SOUNDS: usize = 3;
/// The numbers that are always tried, and how far past the highest that the game asks for.
const USUAL_NUMBERS: u32 = 512;
const NUMBERS_PAST_ASKED: u32 = 64;
/// The most rows of a table that are run to confirm it.
const MAX_CONFIRMED_ROWS: usize = 128;
/// So many numbers at the end with one sound are a `default` case.
const DEFAULT_RUN: usize = 16;

/// A function, and the register in which it takes an effect's number.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Asker {
    pub(super) function: Place,
    pub(super) register: usize,
}

/// A remapping that was seen, and how the game uses it.
#[derive(Debug)]
pub(super) struct Remapping {
    pub(super) observed: Observed,
    /// The places that ask for a sound through its function.
    pub(super) uses: usize,
    /// The calls that its own function makes, whose constants are no sign of a direct game.
    pub(super) own_calls: usize,
}

#[derive(Debug, Clone, PartialEq)]
enum Outcome {
    Plays(Row),
    Silent,
    /// It crashed, played several sounds, or depends on the game's variables.
    Unclear,
}

pub(super) struct Observer<'a> {
    search: &'a Search<'a>,
    probes: [Probe; FILLERS.len()],
    /// The functions that start an effect.
    starters: BTreeMap<Place, EntryPoint>,
    watched: Vec<Address>,
}

impl<'a> Observer<'a> {
    pub(super) fn new(search: &'a Search<'a>, starters: BTreeMap<Place, EntryPoint>) -> Self {
        let watched = starters.keys().map(|starter| starter.address()).collect();
        let probes = FILLERS.map(|filler| Probe::new(search.program.image, filler));
        Self { search, probes, starters, watched }
    }

    /// One that watches every function that is likely to be the driver's, if there is any.
    pub(super) fn of_driver(search: &'a Search<'a>) -> Option<Self> {
        let Search { program, driver, .. } = search;
        let mut starters = BTreeMap::new();
        for function in program.functions() {
            for call in function.calls.iter().filter(|call| call.is_own) {
                if driver.weigh(program, function, call).weight >= LIKELY_DRIVER
                    && let Some(callee) = program.callee(function, call)
                {
                    starters.insert(callee, driver.kind_of(callee, call));
                }
            }
        }
        (!starters.is_empty()).then(|| Self::new(search, starters))
    }

    fn row(&self, game: GameNumber, arrival: &Arrival) -> Row {
        let starter = self.starters.iter().find(|(place, _)| place.address() == arrival.callee);
        let [bank, voice, priority, note] = arrival.arguments;
        let chosen = |value: u32| (value != u32::MAX).then_some(value.cast_signed());
        let mut row = Row { game, bank: Some(bank), ..Row::default() };
        match starter.map(|(_, kind)| kind) {
            Some(EntryPoint::FxEx) => {
                row.voice = chosen(voice);
                row.priority = Some(priority.cast_signed());
                row.note = chosen(note);
            }
            Some(EntryPoint::Block) => {
                let block = Record(&arrival.block);
                row.bank = Some(block.u16(0).into());
                row.priority = chosen(block.u32(4));
                row.note = chosen(block.u32(8));
                row.volume = (block.u16(12) != u16::MAX).then_some(block.u16(12).into());
            }
            _ => {}
        }
        row
    }

    fn ask(&self, asker: Asker, number: u16) -> Outcome {
        let mut agreed: Option<Row> = None;
        let mut has_returned = false;
        for probe in &self.probes {
            let run = probe.run(asker.function, asker.register, number.into(), &self.watched);
            has_returned |= run.is_some();
            for arrival in run.unwrap_or_default() {
                let row = self.row(GameNumber(number), &arrival);
                let first = agreed.get_or_insert_with(|| row.clone());
                if first.bank != row.bank {
                    return Outcome::Unclear;
                }
                keep_if_same(&mut first.priority, row.priority);
                keep_if_same(&mut first.volume, row.volume);
                keep_if_same(&mut first.note, row.note);
                keep_if_same(&mut first.voice, row.voice);
            }
        }
        match agreed {
            Some(row) => Outcome::Plays(row),
            None if has_returned => Outcome::Silent,
            None => Outcome::Unclear,
        }
    }

    /// Adds to a candidate's evidence what running its function shows. False if that refutes it.
    pub(super) fn confirm(&self, asker: Asker, candidate: &mut Candidate) -> bool {
        let Ok(table) = candidate.layout.read(self.search.program.image) else { return true };
        let mut same = 0;
        let mut other = 0;
        for row in table.rows().iter().take(MAX_CONFIRMED_ROWS) {
            match self.ask(asker, row.game.0) {
                Outcome::Plays(played) if played.bank == row.bank => same += 1,
                Outcome::Plays(played) if self.is_sound(&played) => other += 1,
                _ => {}
            }
        }
        if other > 0 {
            let reason = format!("But when the function is run, {other} rows play another effect.");
            candidate.evidence.push(reason);
        } else if same > 0 {
            let reason =
                format!("The function was run, and gave the driver the same for {same} rows.");
            candidate.evidence.push(reason);
        }
        other == 0
    }

    fn is_sound(&self, row: &Row) -> bool {
        row.bank.is_some_and(|bank| self.search.data.plays(bank))
    }

    /// The function that turns numbers of the game's into most of the bank, if there is one.
    pub(super) fn find(&self) -> Option<Remapping> {
        let mut askers: Vec<(Asker, Callers)> = Vec::new();
        for function in self.callers_of_starters() {
            for register in REGISTERS {
                let callers = self.search.program.callers(function, Some(register));
                askers.push((Asker { function, register }, callers));
            }
        }
        askers.sort_by_cached_key(|(_, callers)| std::cmp::Reverse(callers.distinct().len()));
        askers.truncate(MAX_FUNCTIONS * REGISTERS.len());
        askers.iter().find_map(|(asker, callers)| self.remapping(*asker, callers))
    }

    /// Those that call the driver, and those that call one of them that hands its argument on.
    fn callers_of_starters(&self) -> BTreeSet<Place> {
        let mut found = BTreeSet::new();
        let mut open: Vec<Place> = self.starters.keys().copied().collect();
        let mut opened = HashSet::new();
        while let Some(callee) = open.pop() {
            for (caller, call) in self.search.program.calls_to(callee) {
                found.insert(caller.entry);
                let mut arguments = call.arguments[..2].iter().copied().chain([call.number()]);
                let hands_on = arguments.any(|value| caller.terms.argument(value).is_some());
                if hands_on && opened.insert(caller.entry) {
                    open.push(caller.entry);
                }
            }
        }
        found
    }

    fn remapping(&self, asker: Asker, callers: &Callers) -> Option<Remapping> {
        let asked: Vec<u16> = callers.distinct().into_iter().flat_map(u16::try_from).collect();
        if !self.seems_to_remap(asker, &asked) {
            return None;
        }
        let rows = self.sweep(asker, &asked);
        let data = self.search.data;
        let sounds = rows.iter().filter(|row| self.is_sound(row));
        let reached = sounds.filter_map(|row| row.bank).collect::<HashSet<_>>().len();
        let has_row = |number: &&u16| rows.iter().any(|row| row.game.0 == **number);
        let answered = asked.iter().filter(has_row).count();
        if (reached as f32) < GENERAL_COVERAGE * data.effects as f32 {
            return None;
        }
        let function = asker.function.address();
        let mut evidence = vec![
            format!(
                "The function at {function} was run with each number. {} of them start an effect.",
                rows.len()
            ),
            format!("They reach {reached} of the bank's {} effects.", data.effects),
        ];
        if answered >= MIN_DISTINCT_CONSTANTS {
            let calls = callers.constants.len();
            evidence.push(format!(
                "{calls} calls give that function a constant, and ask for {answered} different rows."
            ));
        }
        let own = self.search.program.function(asker.function);
        Some(Remapping {
            observed: Observed { function, table: rows.into_iter().collect(), evidence },
            uses: callers.constants.len() + callers.others.len(),
            own_calls: own.map_or(0, |function| function.calls.len()),
        })
    }

    /// Whether a few numbers give several sounds that are not those numbers themselves.
    fn seems_to_remap(&self, asker: Asker, asked: &[u16]) -> bool {
        let mut sounds = HashSet::new();
        for number in asked.iter().copied().chain(0..).take(SAMPLE_LEN) {
            if let Outcome::Plays(row) = self.ask(asker, number)
                && self.is_sound(&row)
                && row.bank != Some(number.into())
            {
                sounds.insert(row.bank);
            }
        }
        sounds.len() >= MIN_SAMPLE_SOUNDS
    }

    /// The rows that play something, up to where the function starts to read past its data.
    fn sweep(&self, asker: Asker, asked: &[u16]) -> Vec<Row> {
        let highest = asked.last().copied().unwrap_or(0);
        let end = USUAL_NUMBERS.max(u32::from(highest) + NUMBERS_PAST_ASKED);
        let near = 0..end.min(Table::MAX_ROWS as u32) as u16;
        let numbers: BTreeSet<u16> = near.chain(asked.iter().copied()).collect();
        let mut rows: Vec<Row> = Vec::new();
        for number in numbers {
            let is_in_bank = |row: &Row| row.bank <= Some(self.search.data.highest);
            match self.ask(asker, number) {
                Outcome::Plays(row) if self.is_sound(&row) => rows.push(row),
                Outcome::Plays(row) if is_in_bank(&row) => {}
                Outcome::Silent => {}
                _ if number > highest && !rows.is_empty() => break,
                _ => {}
            }
        }
        drop_repeats(&mut rows);
        let last = rows.last().and_then(|row| row.bank);
        let run = rows.iter().rev().take_while(|row| row.bank == last).count();
        if run >= DEFAULT_RUN {
            rows.truncate(rows.len() - run);
        }
        rows.truncate(Table::MAX_ROWS);
        rows
    }
}

fn keep_if_same<T: PartialEq>(own: &mut Option<T>, other: Option<T>) {
    if *own != other {
        *own = None;
    }
}

/// A function that takes a byte, or masks its number, plays the same rows again and again.
fn drop_repeats(rows: &mut Vec<Row>) {
    let banks: BTreeMap<u16, _> = rows.iter().map(|row| (row.game.0, row.bank)).collect();
    let repeats = |&period: &u16| {
        banks.iter().all(|(number, bank)| banks.get(&(number % period)) == Some(bank))
    };
    if let Some(period) = [32, 64, 128, 256].into_iter().find(repeats) {
        rows.retain(|row| row.game.0 < period);
    }
}
