//! The way through a module's orders and rows.

use std::collections::{HashMap, HashSet};

use crate::error::{Error, Result};
use crate::import::module::{Cell, Command, Format, Key, Module};

const TEMPOS: std::ops::RangeInclusive<u16> = 32..=255;

pub(super) struct Transport<'a> {
    module: &'a Module,
    order: usize,
    row: usize,
    pub(super) speed: u8,
    tempo: u16,
    /// Whether the row was not reached from the one above it.
    pub(super) starts_pattern: bool,
    pub(super) is_stopped: bool,
    /// One for each channel.
    loops: Vec<PatternLoop>,
    asked: Asked,
    /// The index among the played rows of each place, with the counts of the loops around it.
    visited: HashMap<(usize, usize, Vec<u8>), usize>,
}

#[derive(Debug, Clone, Copy, Default)]
struct PatternLoop {
    start: usize,
    passes_left: u8,
}

/// What the commands of the current row ask for.
#[derive(Debug, Default)]
struct Asked {
    jump: Option<usize>,
    break_to: Option<usize>,
    loop_to: Option<usize>,
    repeats: Option<u8>,
    extra_ticks: usize,
    tempo_slide: i16,
}

impl<'a> Transport<'a> {
    /// Starts at `first_order`, or at the next one that is played.
    pub(super) fn new(module: &'a Module, first_order: usize) -> Result<Self> {
        let order = (first_order..module.orders.len()).find(|&it| module.orders[it].is_some());
        let no_order = || Error::request(format!("the module has no order {first_order} to play"));
        Ok(Self {
            module,
            order: order.ok_or_else(no_order)?,
            row: 0,
            speed: module.speed,
            tempo: module.tempo,
            starts_pattern: true,
            is_stopped: false,
            loops: vec![PatternLoop::default(); module.channels.len()],
            asked: Asked::default(),
            visited: HashMap::new(),
        })
    }

    fn pattern(&self) -> &'a [Vec<Cell>] {
        self.module.orders[self.order].map_or(&[], |pattern| &self.module.patterns[pattern])
    }

    pub(super) fn cells(&self) -> &'a [Cell] {
        &self.pattern()[self.row]
    }

    /// Notes that the current row is played as number `index`, or gives the number that it had before.
    pub(super) fn visit(&mut self, index: usize) -> Option<usize> {
        let counts = self.loops.iter().map(|it| it.passes_left).filter(|&left| left != 0);
        let first = *self.visited.entry((self.order, self.row, counts.collect())).or_insert(index);
        (first != index).then_some(first)
    }

    /// The orders with notes that have not been visited.
    pub(super) fn unreached_orders(&self) -> Vec<usize> {
        let reached: HashSet<_> = self.visited.keys().map(|(order, ..)| *order).collect();
        let has_notes = |pattern: usize| {
            let mut cells = self.module.patterns[pattern].iter().flatten();
            cells.any(|cell| matches!(cell.key, Key::Note(_)))
        };
        let orders = self.module.orders.iter().enumerate();
        let unreached =
            orders.filter(|(order, it)| !reached.contains(order) && it.is_some_and(has_notes));
        unreached.map(|(order, _)| order).collect()
    }

    pub(super) fn apply(&mut self, channel: usize, command: Command) {
        match command {
            Command::Speed(0) => self.is_stopped = true,
            Command::Speed(speed) => self.speed = speed,
            Command::Tempo(tempo) => self.tempo = tempo.into(),
            Command::SlideTempo(change) => self.asked.tempo_slide += i16::from(change),
            Command::Jump(order) => {
                self.asked.jump = Some(order.into());
                if matches!(self.module.rules.format, Format::Mod | Format::Xm) {
                    self.asked.break_to = None;
                }
            }
            Command::Break(row) => self.asked.break_to = Some(row.into()),
            Command::Loop(count) => self.pattern_loop(channel, count),
            Command::RepeatRow(count) => self.asked.repeats = Some(count),
            Command::ExtraTicks(count) => self.asked.extra_ticks += usize::from(count),
            _ => {}
        }
    }

    fn pattern_loop(&mut self, channel: usize, count: u8) {
        let format = self.module.rules.format;
        // Scream Tracker has one loop for all channels.
        let it = &mut self.loops[if format == Format::S3m { 0 } else { channel }];
        if count == 0 {
            it.start = self.row;
            return;
        }
        it.passes_left = if it.passes_left == 0 { count } else { it.passes_left - 1 };
        if it.passes_left > 0 {
            self.asked.loop_to = Some(it.start);
        } else if matches!(format, Format::S3m | Format::It) {
            it.start = self.row + 1;
        }
    }

    pub(super) fn row_ticks(&self) -> usize {
        let repeats = usize::from(self.asked.repeats.unwrap_or(0));
        (usize::from(self.speed) + self.asked.extra_ticks) * (1 + repeats)
    }

    /// Call it for each tick in turn.
    pub(super) fn tempo_at(&mut self, row_tick: usize) -> u16 {
        if row_tick > 0 && self.asked.tempo_slide != 0 {
            let tempo = self.tempo.saturating_add_signed(self.asked.tempo_slide);
            self.tempo = tempo.clamp(*TEMPOS.start(), *TEMPOS.end());
        }
        self.tempo
    }

    pub(super) fn advance(&mut self) {
        let Asked { jump, break_to, loop_to, .. } = std::mem::take(&mut self.asked);
        let rows = self.pattern().len();
        self.starts_pattern = true;
        if let Some(row) = loop_to.filter(|&row| row < rows && jump.is_none()) {
            self.row = row;
        } else if jump.is_some() || break_to.is_some() || self.row + 1 == rows {
            self.enter(jump.unwrap_or(self.order + 1), break_to.unwrap_or(0));
        } else {
            self.row += 1;
            self.starts_pattern = false;
        }
    }

    fn enter(&mut self, order: usize, row: usize) {
        let orders = &self.module.orders;
        let first_from = |start: usize| (start..orders.len()).find(|&it| orders[it].is_some());
        let starts = [order, self.module.restart, 0];
        self.order = starts.into_iter().find_map(first_from).unwrap_or(self.order);
        self.row = if row < self.pattern().len() { row } else { 0 };
        self.loops.fill(PatternLoop::default());
    }
}
