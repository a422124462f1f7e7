//! What a function is *sure* to have put in a block of memory when it hands the block on.
//!
//! The table search asks what may reach a call. Here paths that disagree leave a value unknown,
//! and loops are followed until nothing changes.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::ops::Range;

use unarm::Cond;

use super::MAX_VENEER_STEPS;
use super::function::{Function, Place};
use super::state::{LR, SP, State};
use super::step::{Flow, Step, decode};
use super::value::{Term, TermId, Value, is_ram, is_rom};
use crate::image::{Address, Image};

const MAX_STEPS: usize = 40_000;
const MAX_DEPTH: usize = 4;
/// How far into an object the block may lie, for a pointer to the object to lead to it.
const MAX_OBJECT_LEN: u32 = 0x1000;
/// How far from a `switch` its cases lie.
const MAX_CASE_DISTANCE: u32 = 0x4000;

/// One function fills a block with defaults, and another takes it. Both get it in r0.
pub(crate) struct Protocol<'a> {
    pub(crate) image: &'a Image,
    pub(crate) fills: Place,
    pub(crate) takes: Place,
    /// The library of those two, whose other functions write nothing but `library_field`.
    pub(crate) library: Range<Address>,
    pub(crate) library_field: u32,
    /// Functions known to hand their argument on to `takes`.
    pub(crate) wrappers: Vec<Place>,
    /// The fields of interest, each as its offset, size and default.
    pub(crate) fields: Vec<(u32, u32, u32)>,
}

/// One path's arrival at the function that takes the block.
#[derive(Debug)]
pub(crate) struct Visit {
    /// For each field, its value if that is a constant.
    pub(crate) values: Vec<Option<u32>>,
    /// Whether the block is an argument, which the function's callers have filled.
    pub(crate) is_callers_block: bool,
}

#[derive(Clone)]
struct Path {
    state: State,
    /// Where the block is, once it has been filled with defaults.
    block: Option<Value>,
}

/// What all the paths to one instruction agree on.
struct Meeting {
    path: Path,
    /// The registers about which they disagree, as a bit each.
    disputed: u16,
}

struct Reader<'a> {
    protocol: &'a Protocol<'a>,
    function: Function,
    /// The calls and branches that were come upon.
    touched: HashSet<Address>,
    visits: Vec<Visit>,
    /// Whether a path went where it could not be followed, after the block had been filled.
    has_lost_a_path: bool,
}

/// The paths through one function.
#[derive(Default)]
struct Paths {
    meetings: BTreeMap<Place, Meeting>,
    pending: BTreeSet<Place>,
    has_loop: bool,
}

/// Where the paths meet that have returned.
const RETURNED: Place = Place(u32::MAX);

impl Protocol<'_> {
    /// How the function at `entry` calls `takes`. Empty unless `site`, which is a call or a
    /// literal, is part of it.
    pub(crate) fn visits(&self, entry: Place, site: Address) -> Vec<Visit> {
        let mut reader = Reader {
            protocol: self,
            function: Function::unread(entry),
            touched: HashSet::new(),
            visits: Vec::new(),
            has_lost_a_path: false,
        };
        reader.read(entry, Path { state: State::at_entry(), block: None }, 0);
        let is_literal = self.image.word(site).is_some_and(|word| {
            let is_callee = word == self.takes.0 || self.wrappers.contains(&Place(word));
            is_callee && reader.function.literals.contains(&word)
        });
        if !is_literal && !reader.touched.contains(&site) {
            return Vec::new();
        }
        if reader.has_lost_a_path || reader.function.steps >= MAX_STEPS {
            for visit in &mut reader.visits {
                visit.values.fill(None);
            }
        }
        reader.visits
    }
}

impl Reader<'_> {
    fn unknown(&mut self) -> Value {
        self.function.terms.add(Term::Unknown).into()
    }

    /// Follows a function. Gives what holds when it returns, and whether it has a loop.
    fn read(&mut self, entry: Place, mut path: Path, depth: usize) -> (Option<Path>, bool) {
        let mut paths = Paths::default();
        path.state.registers[LR] = TermId::LINK.into();
        self.meet(&mut paths, entry, entry, path);
        while self.function.steps < MAX_STEPS
            && let Some(place) = paths.pending.pop_first()
            && place != RETURNED
        {
            let path = paths.meetings[&place].path.clone();
            self.follow(&mut paths, place, path, depth);
        }
        (paths.meetings.remove(&RETURNED).map(|meeting| meeting.path), paths.has_loop)
    }

    fn meet(&mut self, paths: &mut Paths, from: Place, place: Place, path: Path) {
        let Some(meeting) = paths.meetings.get_mut(&place) else {
            paths.meetings.insert(place, Meeting { path, disputed: 0 });
            paths.pending.insert(place);
            return;
        };
        paths.has_loop |= place <= from;
        let mut has_changed = meeting.path.state.keep_shared_memory(&path.state);
        for (index, own) in meeting.path.state.registers.iter_mut().enumerate() {
            if *own != path.state.registers[index] && meeting.disputed & 1 << index == 0 {
                meeting.disputed |= 1 << index;
                *own = self.unknown();
                has_changed = true;
            }
        }
        meeting.path.block = meeting.path.block.or(path.block);
        if has_changed {
            paths.pending.insert(place);
        }
    }

    /// Follows a path until it forks or ends.
    fn follow(&mut self, paths: &mut Paths, mut place: Place, mut path: Path, depth: usize) {
        let image = self.protocol.image;
        while self.function.steps < MAX_STEPS {
            self.function.steps += 1;
            let (ins, len) = decode(image, place);
            let next = place.after(len);
            let is_conditional = ins.cond() != Cond::Al;
            if is_conditional {
                self.meet(paths, place, next, path.clone());
            }
            let step = Step { image, function: &mut self.function, state: &mut path.state, place };
            match step.run(&ins) {
                Flow::Next => {}
                Flow::Call(callee) => self.call(place, callee.0.into(), &mut path, depth),
                Flow::Branch(target) => return self.jump(paths, place, target, path, depth),
                Flow::Jump { to, .. } if returns_to(&path.state, next) => {
                    self.call(place, to, &mut path, depth);
                }
                Flow::Jump { to, .. } if to == TermId::LINK.into() => {
                    return self.meet(paths, place, RETURNED, path);
                }
                Flow::Jump { to, exchange } => {
                    let targets = match to.known() {
                        Some(to) if exchange => vec![Place(to)],
                        Some(to) => vec![place.moved_to(to)],
                        None => self.cases(place, to),
                    };
                    self.has_lost_a_path |=
                        targets.is_empty() && depth == 0 && path.block.is_some();
                    for target in targets {
                        self.jump(paths, place, target, path.clone(), depth);
                    }
                    return;
                }
                Flow::Fault => return,
            }
            if is_conditional || paths.meetings.contains_key(&next) {
                return self.meet(paths, place, next, path);
            }
            place = next;
        }
    }

    /// The entries of a `switch`'s jump table.
    fn cases(&self, from: Place, to: Value) -> Vec<Place> {
        let Some(Term::Load { address, .. }) = to.term().map(|id| self.function.terms.get(id))
        else {
            return Vec::new();
        };
        let words = self.protocol.image.tail(Address(address.constant)).as_chunks().0.iter();
        let cases = words.map(|word| u32::from_le_bytes(*word));
        let near = cases.take_while(|case| case.abs_diff(from.0) < MAX_CASE_DISTANCE);
        near.map(|case| from.moved_to(case)).collect()
    }

    fn jump(&mut self, paths: &mut Paths, from: Place, to: Place, mut path: Path, depth: usize) {
        let Protocol { fills, takes, .. } = *self.protocol;
        if to == fills || to == takes {
            self.call(from, to.0.into(), &mut path, depth);
            self.meet(paths, from, RETURNED, path);
        } else {
            self.touched.insert(from.address());
            self.meet(paths, from, to, path);
        }
    }

    fn call(&mut self, site: Place, callee: Value, path: &mut Path, depth: usize) {
        self.touched.insert(site.address());
        let protocol = self.protocol;
        let first = path.state.registers[0];
        let is_given_block = path.block.is_some_and(|block| {
            let arguments = &path.state.registers[..4];
            arguments.iter().any(|&argument| leads_to(argument, block))
        });
        match callee.known().map(Place) {
            Some(callee) if callee == protocol.fills => {
                path.block = Some(first);
                for &(offset, size, default) in &protocol.fields {
                    path.state.store(first.offset(offset), size, default.into());
                }
            }
            Some(callee) if callee == protocol.takes => {
                self.visit(path);
                // It replaces the defaults by what they stand for.
                path.block = Some(first);
                forget_block(path);
            }
            Some(callee) if protocol.library.contains(&callee.address()) => {
                let field = first.offset(protocol.library_field);
                if path.block == Some(first) {
                    let unknown = self.unknown();
                    path.state.store(field, 4, unknown);
                }
            }
            Some(callee) if depth < MAX_DEPTH && (is_given_block || self.matters(callee, path)) => {
                return self.inline(callee, path, depth, is_given_block);
            }
            _ if path.block.is_some_and(|block| leads_to(first, block)) => forget_block(path),
            _ => {}
        }
        // The callee may change any variable. What holds a pointer is taken to go on doing so.
        let block = path.block;
        path.state.forget(|address, value| {
            let is_number = value.known().is_some_and(|known| !is_ram(known) && !is_rom(known));
            is_number && !address.is_on_stack() && !block.is_some_and(|at| leads_to(at, address))
        });
        let result = self.unknown();
        path.state.clobber_registers(result);
    }

    /// Whether a function that is not given the block may have to do with it all the same.
    fn matters(&mut self, callee: Place, path: &Path) -> bool {
        let Protocol { image, fills, takes, wrappers, .. } = self.protocol;
        let Some(function) = Function::read(image, callee) else { return false };
        // Reading it is much less work than following it here.
        self.function.steps += function.steps / 16;
        let mut callees = function.calls.iter().filter_map(|call| call.target.known());
        let is_protocol = |place: u32| place == fills.0 || place == takes.0;
        // ARM code cannot call the library's Thumb code directly.
        let is_veneer_to_protocol = |place: u32| {
            let target = || Function::read(image, Place(place))?.veneer_target();
            !callee.is_thumb() && target().is_some_and(|target| is_protocol(target.0))
        };
        let holds_block =
            |block| function.literals.iter().any(|&literal| leads_to(literal.into(), block));
        function.steps <= MAX_VENEER_STEPS
            || wrappers.contains(&callee)
            || callees.any(|inner| is_protocol(inner) || is_veneer_to_protocol(inner))
            || path.block.is_some_and(holds_block)
    }

    fn inline(&mut self, callee: Place, path: &mut Path, depth: usize, is_given_block: bool) {
        let kept = path.state.registers;
        let (returned, has_loop) = self.read(callee, path.clone(), depth + 1);
        // A loop writes through a pointer that has become unknown, as when it copies a template.
        let may_have_written = returned.is_none() || has_loop;
        if let Some(returned) = returned {
            *path = returned;
        } else {
            path.state.registers[0] = self.unknown();
        }
        if is_given_block && may_have_written {
            forget_block(path);
        }
        path.state.registers[4..12].copy_from_slice(&kept[4..12]);
        path.state.registers[SP] = kept[SP];
        path.state.clobber_registers(path.state.registers[0]);
    }

    fn visit(&mut self, path: &Path) {
        let block = path.state.registers[0];
        let terms = &self.function.terms;
        let value = |&(offset, size, _): &(u32, u32, u32)| {
            let mut bytes = [0; 4];
            for index in 0..size {
                bytes[index as usize] =
                    path.state.written_byte(block.offset(offset + index), terms)?;
            }
            Some(u32::from_le_bytes(bytes))
        };
        let is_argument =
            block.single().is_some_and(|part| terms.argument(part.term.into()).is_some());
        self.visits.push(Visit {
            values: self.protocol.fields.iter().map(value).collect(),
            is_callers_block: is_argument && path.block.is_none(),
        });
    }
}

/// Whether a jump is a call: the link register has been set to the instruction after it.
fn returns_to(state: &State, next: Place) -> bool {
    state.registers[LR].known().is_some_and(|link| link & !1 == next.address().0)
}

/// Whether `inner` is `pointer` itself, or lies in the object that it points at.
fn leads_to(pointer: Value, inner: Value) -> bool {
    pointer.term() != Some(TermId::CLOBBERED)
        && inner.past(pointer).is_some_and(|distance| distance < MAX_OBJECT_LEN)
}

fn forget_block(path: &mut Path) {
    if let Some(block) = path.block {
        path.state.forget(|address, _| leads_to(block, address));
    }
}
