//! Following one function from its entry to its returns.
//!
//! Paths advance lowest address first and are joined where they meet, so that nearly every
//! instruction runs once. A loop is followed for one turn.

use std::collections::HashSet;

use unarm::{Cond, Ins, Reg};

use super::function::{Block, Call, Function, Place};
use super::state::{LR, SP, State};
use super::step::{Flow, Step, decode};
use super::value::{Fact, Term, TermId, Value, is_rom};
use crate::image::{Address, Image};

const MAX_STEPS: usize = 8000;
/// For a function that is followed on its caller's behalf.
const MAX_INNER_STEPS: usize = 300;
const MAX_DEPTH: usize = 3;
/// Real code runs into data only after a call that does not return.
const MAX_FAULTS: usize = 3;
const MAX_CASES: i32 = 256;
/// A function without a frame is short, so a longer branch from one leaves it.
const MAX_LEAF_BYTES: u32 = 0x200;
/// How often a path that brings an array's element may go over old ground.
const MAX_SECOND_VISITS: usize = 2;

/// Reads the function at `entry`. The results of `accessors` are worked out for each call.
/// The error is the work spent on what turned out to be data.
pub(super) fn read(
    image: &Image,
    entry: Place,
    accessors: &HashSet<Place>,
) -> Result<Function, usize> {
    let mut function = Function::unread(entry);
    let mut walk = Walk::new(image, accessors, &mut function, entry, 0);
    walk.run(State::at_entry());
    let (result, is_code) = (walk.result, walk.exits > 0 || walk.faults == 0);
    if is_code { Ok(Function { result, ..function }) } else { Err(function.steps) }
}

struct Walk<'a> {
    image: &'a Image,
    accessors: &'a HashSet<Place>,
    function: &'a mut Function,
    entry: Place,
    depth: usize,
    /// The stack pointer at the entry.
    frame: Value,
    /// Highest address first.
    pending: Vec<(Place, State)>,
    /// The runs of instructions that have been followed, as first and last.
    visited: Vec<(Place, Place)>,
    second_visits: usize,
    result: Option<Value>,
    exits: usize,
    faults: usize,
}

impl<'a> Walk<'a> {
    fn new(
        image: &'a Image,
        accessors: &'a HashSet<Place>,
        function: &'a mut Function,
        entry: Place,
        depth: usize,
    ) -> Self {
        Self {
            image,
            accessors,
            function,
            entry,
            depth,
            frame: Value::default(),
            pending: Vec::new(),
            visited: Vec::new(),
            second_visits: 0,
            result: None,
            exits: 0,
            faults: 0,
        }
    }

    fn run(&mut self, mut state: State) {
        let allowed = if self.depth == 0 { MAX_STEPS } else { MAX_INNER_STEPS };
        let limit = MAX_STEPS.min(self.function.steps + allowed);
        state.registers[LR] = TermId::LINK.into();
        self.frame = state.registers[SP];
        self.pending.push((self.entry, state));
        while self.faults < MAX_FAULTS
            && self.function.steps < limit
            && let Some((place, state)) = self.pending.pop()
        {
            self.follow(place, state, limit);
        }
    }

    /// Follows a path until it forks, ends, or meets another.
    fn follow(&mut self, start: Place, mut state: State, limit: usize) {
        let later = self.visited.iter().map(|run| run.0).filter(|&first| first > start);
        let meeting = later.chain(self.pending.last().map(|next| next.0)).min();
        let run = self.visited.len();
        self.visited.push((start, start));
        let mut place = start;
        while self.function.steps < limit {
            if meeting.is_some_and(|meeting| place >= meeting) {
                return self.queue(place, state);
            }
            self.visited[run].1 = place;
            let (ins, len) = decode(self.image, place);
            if ins.cond() != Cond::Al {
                self.choose(place, state.clone(), ins.cond());
                return self.choose(place, state, ins.cond().complement());
            }
            if !self.execute(&ins, place, len, &mut state) {
                return;
            }
            place = place.after(len);
        }
    }

    /// Follows one outcome of a test through the instructions that depend on it.
    fn choose(&mut self, mut place: Place, mut state: State, holds: Cond) {
        state.assume(holds, &mut self.function.terms);
        for _ in 0..MAX_INNER_STEPS {
            let (ins, len) = decode(self.image, place);
            if ins.cond() != holds && ins.cond() != holds.complement() {
                break;
            }
            let runs = ins.cond() == holds;
            if runs && !self.execute(&ins, place, len, &mut state) {
                return;
            }
            place = place.after(len);
            if place.is_thumb() || runs && ins.updates_condition_flags() {
                break;
            }
        }
        self.queue(place, state);
    }

    fn queue(&mut self, place: Place, state: State) {
        let terms = &self.function.terms;
        match self.pending.binary_search_by(|other| place.cmp(&other.0)) {
            Ok(index) => self.pending[index].1.join(&state, terms),
            Err(index) => {
                if self.visited.iter().any(|&(first, last)| (first..=last).contains(&place)) {
                    let brings_element = terms.element_in(state.registers[0]).is_some();
                    if !brings_element || self.second_visits == MAX_SECOND_VISITS {
                        return;
                    }
                    self.second_visits += 1;
                    self.visited.retain(|run| run.1 < place);
                }
                self.pending.insert(index, (place, state));
            }
        }
    }

    /// Runs one instruction, and says whether the path goes on with the next.
    fn execute(&mut self, ins: &Ins, place: Place, len: u32, state: &mut State) -> bool {
        self.function.steps += 1;
        let known_literals = self.function.literals.len();
        let flow = Step { image: self.image, function: self.function, state, place }.run(ins);
        if self.depth == 0 {
            let Function { literals, own_literals, .. } = self.function;
            own_literals.extend_from_slice(&literals[known_literals..]);
        }
        match flow {
            Flow::Next => return true,
            Flow::Call(target) if self.image.contains(target.address()) => {
                // Thumb has no call through a register, so compilers call a lone `bx`.
                let target = match decode(self.image, target).0 {
                    Ins::Bx { rm, cond: Cond::Al } if rm < Reg::Sp => state.registers[rm as usize],
                    _ => target.0.into(),
                };
                self.call(place, target, state, false);
                return true;
            }
            Flow::Branch(target) if self.leaves(place, target, state) => {
                self.call(place, target.0.into(), state, true);
            }
            Flow::Branch(target) => self.queue(target, state.clone()),
            Flow::Jump { to, exchange } => {
                let link = state.registers[LR].known();
                if link.is_some_and(|link| link & !1 == place.after(len).address().0) {
                    self.call(place, to, state, false);
                    return true;
                }
                self.jump(place, to, exchange, state);
            }
            Flow::Call(_) | Flow::Fault => self.faults += 1,
        }
        false
    }

    fn has_no_frame(&self, state: &State) -> bool {
        state.registers[SP] == self.frame && state.registers[LR] == TermId::LINK.into()
    }

    /// Whether a branch is a tail call.
    fn leaves(&self, from: Place, to: Place, state: &State) -> bool {
        let is_elsewhere = to < self.entry || to.0.abs_diff(from.0) > MAX_LEAF_BYTES;
        let is_veneer = from == self.entry && decode(self.image, from).0.cond() == Cond::Al;
        self.has_no_frame(state)
            && self.image.contains(to.address())
            && (is_elsewhere || is_veneer || from.is_thumb() != self.entry.is_thumb())
    }

    fn jump(&mut self, from: Place, to: Value, exchange: bool, state: &mut State) {
        let known = to.known().map(|to| if exchange { Place(to) } else { from.moved_to(to) });
        if to == TermId::LINK.into() {
            self.finish(state.registers[0]);
        } else if let Some(to) = known.filter(|to| to.0.abs_diff(from.0) <= 8) {
            // A veneer's switch to the other instruction set.
            self.queue(to, state.clone());
        } else if !exchange && let Some(cases) = self.cases(to) {
            self.function.steps += cases.len();
            for case in cases {
                self.queue(from.moved_to(case), state.clone());
            }
        } else if self.has_no_frame(state) {
            // A jump through a register, with no frame left, is a veneer or a tail call.
            self.call(from, to, state, true);
        } else {
            self.faults += 1;
        }
    }

    /// Where a `switch` leads. Its table holds addresses, or distances from the jump.
    fn cases(&self, to: Value) -> Option<Vec<u32>> {
        let terms = &self.function.terms;
        let entry = to.single()?;
        let Term::Load { address, kind } = terms.get(entry.term) else { return None };
        let index = address.single().filter(|index| index.factor == kind.size())?;
        let (low, high) = terms.facts(index.term).into_iter().find_map(|fact| match fact {
            Fact::Within { low, high } if high.checked_sub(low)? < MAX_CASES => Some((low, high)),
            _ => None,
        })?;
        let target = |case: i32| {
            let at = Address(address.constant) + case.cast_unsigned().wrapping_mul(kind.size());
            let stored = kind.read(self.image, at)?;
            let target = stored.wrapping_mul(entry.factor).wrapping_add(to.constant);
            is_rom(target).then_some(target)
        };
        (low..=high).map(target).collect()
    }

    fn finish(&mut self, result: Value) {
        self.exits += 1;
        self.result = Some(self.result.map_or(result, |old| self.function.terms.join(old, result)));
    }

    fn call(&mut self, site: Place, target: Value, state: &mut State, is_tail: bool) {
        let arguments =
            std::array::from_fn(|index| self.function.terms.settled(state.registers[index]));
        let field = |offset, size| state.written(arguments[0].offset(offset), size);
        let block = field(0, 2).map(|number| {
            let [voice, priority, note, volume] =
                [(2, 2), (4, 4), (8, 4), (12, 2)].map(|(at, size)| field(at, size));
            Box::new(Block { number, voice, priority, note, volume })
        });
        let (site, is_own) = (site.address(), self.depth == 0);
        let call = Call { site, target, arguments, block, is_own, is_tail };
        let is_given_row = self.is_given_row(&call);
        self.function.calls.push(call);
        let mut result = None;
        if self.depth < MAX_DEPTH
            && let Some(callee) = target.known().map(Place)
        {
            let is_accessor = self.accessors.contains(&callee);
            if is_accessor || is_given_row {
                let depth = self.depth + 1;
                let mut inner = Walk::new(self.image, self.accessors, self.function, callee, depth);
                inner.run(state.clone());
                if is_accessor {
                    result = inner.result;
                }
            }
        }
        let result = result.unwrap_or_else(|| self.function.terms.add(Term::Returned).into());
        state.after_call(result);
        if is_tail {
            self.finish(result);
        }
    }

    /// Whether the callee gets an element of an array, or a pointer to one in the ROM.
    fn is_given_row(&self, call: &Call) -> bool {
        call.arguments.into_iter().chain([call.number()]).any(|value| {
            let is_row = value.known().is_none() && is_rom(value.constant);
            is_row || self.function.terms.element_in(value).is_some()
        })
    }
}
