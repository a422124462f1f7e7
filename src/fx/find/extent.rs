//! Judging a table by its data: how well it fits the bank, and where it ends.

use std::collections::HashSet;

use crate::cartridge::code::{Program, is_rom};
use crate::fx::{Table, TableLayout};
use crate::gax::FxBank;
use crate::image::{Address, Image};

/// A game plays speech clip `n` as effect 256 + `n`.
const FIRST_SPEECH: u32 = 256;
/// Rows that must be seen before their other columns are expected to repeat.
const SETTLING_ROWS: usize = 8;
/// The bytes of a row that are compared with those of the rows before.
const MAX_COMPARED_BYTES: usize = 32;
/// The rows after a pointer that tell whether it points into the table or past it.
const LOOK_AHEAD: usize = 8;
/// A quick look at a table: it is dropped if so many of its first rows name no effect.
const GLANCED_ROWS: u32 = 6;
const MAX_WRONG_AT_A_GLANCE: usize = 2;
/// Without code to go by, so many of the first rows must name different effects in turn.
const OPENING_ROWS: u32 = 12;
const MIN_OPENING_EFFECTS: usize = 7;
/// Pointers in one list lead to one region, and the words of a tile map do not.
const MAX_POINTER_SPREAD: u32 = 1 << 20;

// The weights are natural logarithms of the odds that a row belongs to the table.

/// A number beyond the bank, which a table hardly ever holds.
const WRONG_ROW: f32 = -4.5;
/// No sound. Tables have such rows, but other data has more zeros.
const SILENT_ROW: f32 = -0.3;
/// An effect that no row has named yet, which chance seldom hits.
const NEW_EFFECT: f32 = 1.5;
/// An effect named before is still a number within the bank.
const REPEATED_EFFECT: f32 = 0.4;
/// The most that a repeat costs, in a table that has had none.
const RAREST_REPEAT: f32 = -2.0;
/// A byte in another column that has a value seen there before. Columns go together, so few count.
const FAMILIAR_BYTE: f32 = 0.7;
const MAX_FAMILIAR_BYTES: u8 = 2;
/// A byte with a new value, in a column that has kept to a few.
const SURPRISING_BYTE: f32 = -1.5;
const MAX_SURPRISING_BYTES: u8 = 3;
/// The least for a row that the game's code asks for, which is in the table however it looks.
const ASKED_ROW: f32 = 0.1;
/// Something points at the byte after the row, so other data begins there.
const POINTER_BONUS: f32 = 4.0;
/// How far the score may fall below its best before the table is over: more than two wrong rows.
const GIVE_UP: f32 = 10.0;

/// A column has kept to a few values if each has come in so many rows on average.
const ROWS_PER_VALUE: usize = 3;
/// Until rows have shown otherwise, one in so many is expected to repeat an effect.
const ROWS_PER_REPEAT: usize = 4;
/// The share of the bank that the rows are taken to cover, so that neither end gives wild odds.
const LEAST_COVERAGE: f32 = 0.01;
const MOST_COVERAGE: f32 = 0.9;

/// The data that a table is judged against.
pub(super) struct Surroundings<'a> {
    pub(super) image: &'a Image,
    /// The numbers that the driver would play.
    playable: HashSet<u32>,
    pub(super) effects: usize,
    pub(super) highest: u32,
    /// The addresses that code or lists of pointers refer to, in order.
    pub(super) targets: Vec<u32>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Entry {
    Effect(u32),
    Silent,
    Wrong,
}

/// How the rows of a table fit the bank.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Fit {
    pub(super) rows: usize,
    pub(super) wrong: usize,
    /// The effects that some row plays.
    pub(super) reached: usize,
    /// The rows whose number is one more than that before.
    pub(super) in_sequence: usize,
}

/// Where a table seems to end.
#[derive(Debug, Clone, Copy)]
pub(super) struct Estimate {
    pub(super) count: u32,
    /// Whether something points at the data after it.
    pub(super) is_at_pointer: bool,
}

impl<'a> Surroundings<'a> {
    pub(super) fn new(program: &Program<'a>, fx: &FxBank) -> Self {
        let image = program.image;
        let mut playable: HashSet<u32> = fx.effects().map(|(number, _)| number.0.into()).collect();
        let (effects, highest) = (playable.len(), playable.iter().copied().max().unwrap_or(0));
        playable.extend(fx.bank.speech.iter().map(|clip| FIRST_SPEECH + u32::from(clip.number)));
        let mut targets = listed_pointers(image);
        let literals = program.functions().flat_map(|function| &function.literals);
        targets.extend(literals.filter(|&&literal| is_rom(literal)));
        targets.sort_unstable();
        targets.dedup();
        Self { image, playable, effects, highest, targets }
    }

    pub(super) fn plays(&self, number: u32) -> bool {
        self.playable.contains(&number)
    }

    fn entry(&self, layout: &TableLayout, index: u32) -> Option<Entry> {
        let kind = layout.bank.kind;
        Some(match layout.row(self.image, index)?.bank {
            Some(number) if self.plays(number) => Entry::Effect(number),
            // A deleted effect leaves a blank, and all ones may be a "none" that no test showed.
            Some(number) if number > self.highest && kind.wrap(number.into()) != kind.wrap(-1) => {
                Entry::Wrong
            }
            _ => Entry::Silent,
        })
    }

    /// Whether the first rows rule the table out, which is quick to tell.
    pub(super) fn starts_badly(&self, layout: &TableLayout) -> bool {
        let first =
            (0..GLANCED_ROWS).map(|index| self.entry(layout, index).unwrap_or(Entry::Wrong));
        first.filter(|entry| *entry == Entry::Wrong).count() > MAX_WRONG_AT_A_GLANCE
    }

    /// Whether the first rows name several effects and nothing else.
    pub(super) fn starts_well(&self, layout: &TableLayout) -> bool {
        let entries =
            (0..OPENING_ROWS).map(|index| self.entry(layout, index).unwrap_or(Entry::Wrong));
        let mut entries: Vec<_> = entries.take_while(|entry| *entry != Entry::Wrong).collect();
        entries.retain(|entry| *entry != Entry::Silent);
        entries.dedup();
        entries.len() >= MIN_OPENING_EFFECTS
    }

    pub(super) fn fit(&self, layout: &TableLayout) -> Fit {
        let mut fit = Fit { rows: layout.count as usize, ..Fit::default() };
        let mut reached = HashSet::new();
        let mut successor = None;
        for entry in (0..layout.count).map(|index| self.entry(layout, index)) {
            match entry.unwrap_or(Entry::Wrong) {
                Entry::Effect(number) => {
                    if number < FIRST_SPEECH {
                        reached.insert(number);
                    }
                    if successor == Some(number) {
                        fit.in_sequence += 1;
                    }
                    successor = Some(number + 1);
                }
                Entry::Wrong => fit.wrong += 1,
                Entry::Silent => {}
            }
        }
        Fit { reached: reached.len(), ..fit }
    }

    /// Whether something points at a row, or past the padding that would follow the row before.
    fn is_pointed_at(&self, layout: &TableLayout, index: u32) -> bool {
        let start = layout.row_address(index).0;
        let next = self.targets.get(self.targets.partition_point(|&target| target < start));
        next.is_some_and(|&next| {
            let gap = self.image.get(Address(start), (next - start) as usize).unwrap_or(&[1]);
            next == start || next == start.next_multiple_of(4) && gap.iter().all(|&byte| byte == 0)
        })
    }

    /// Finds the count at which the rows are likeliest to stop being a table. It is at least
    /// `least` if the rows up to there name effects, and at most `layout.count`.
    pub(super) fn estimate(&self, layout: &TableLayout, least: u32) -> Estimate {
        let mut model = Model::new(self.effects);
        let mut score = 0.0;
        let mut best_score = 0.0;
        let mut best = Estimate { count: 0, is_at_pointer: false };
        for index in 0..layout.count.min(Table::MAX_ROWS as u32) {
            let Some(entry) = self.entry(layout, index) else { break };
            let odds = model.learn(entry, self.other_bytes(layout, index));
            score +=
                if index < least && entry != Entry::Wrong { odds.max(ASKED_ROW) } else { odds };
            let count = index + 1;
            let is_at_pointer = count > 1 && self.is_pointed_at(layout, count);
            let total = score + if is_at_pointer { POINTER_BONUS } else { 0.0 };
            if total > best_score {
                best_score = total;
                best = Estimate { count, is_at_pointer };
            }
            if is_at_pointer && count >= least && !self.goes_on(layout, count, &model) {
                break;
            }
            if score < best_score - GIVE_UP {
                break;
            }
        }
        best
    }

    /// Whether the rows from `index` on bring new effects, as the rest of a table would.
    fn goes_on(&self, layout: &TableLayout, index: u32, model: &Model) -> bool {
        let mut model = model.clone();
        let before = model.seen.len();
        let fit = (index..).take(LOOK_AHEAD).all(|index| {
            let entry = self.entry(layout, index).unwrap_or(Entry::Wrong);
            model.learn(entry, self.other_bytes(layout, index)) > WRONG_ROW / 2.0
        });
        fit && 4 * (model.seen.len() - before) >= 3 * LOOK_AHEAD
    }

    /// The bytes of a row outside its bank column, with their offsets.
    fn other_bytes(&self, layout: &TableLayout, index: u32) -> impl Iterator<Item = (usize, u8)> {
        let row = self.image.tail(layout.row_address(index)).iter().copied();
        // Of a pointer, only the upper half has reason to stay the same.
        let start = layout.bank.offset as usize;
        let bank =
            if layout.pointers { 0..2 } else { start..start + layout.bank.kind.size() as usize };
        let row = row.take(MAX_COMPARED_BYTES.min(layout.stride as usize)).enumerate();
        row.filter(move |(offset, _)| !bank.contains(offset))
    }
}

/// What the rows so far lead one to expect of the next.
#[derive(Clone)]
struct Model {
    effects: usize,
    rows: usize,
    repeats: usize,
    seen: HashSet<u32>,
    /// For each byte of a row, the values that it has had, as a bit each.
    columns: [[u128; 2]; MAX_COMPARED_BYTES],
}

impl Model {
    fn new(effects: usize) -> Self {
        let columns = [[0; 2]; MAX_COMPARED_BYTES];
        Self { effects, rows: 0, repeats: 0, seen: HashSet::new(), columns }
    }

    /// Takes in a row, and returns the log odds that it belongs to the table and not to other data.
    fn learn(&mut self, entry: Entry, others: impl Iterator<Item = (usize, u8)>) -> f32 {
        let repeat_rate = (self.repeats + 1) as f32 / (self.rows + ROWS_PER_REPEAT) as f32;
        let coverage =
            (self.seen.len() as f32 / self.effects as f32).clamp(LEAST_COVERAGE, MOST_COVERAGE);
        let mut odds = match entry {
            Entry::Wrong => WRONG_ROW,
            Entry::Silent => SILENT_ROW,
            Entry::Effect(number) if !self.seen.contains(&number) => {
                self.seen.insert(number);
                NEW_EFFECT
            }
            // Small numbers in other data hit a used effect as often as the table has covered them.
            Entry::Effect(_) => {
                self.repeats += 1;
                (repeat_rate / coverage).ln().clamp(RAREST_REPEAT, 0.0) + REPEATED_EFFECT
            }
        };
        let mut surprises = 0;
        let mut familiar = 0;
        for (offset, byte) in others {
            let column = &mut self.columns[offset];
            let (half, bit) = (usize::from(byte >> 7), 1 << (byte & 127));
            let values = (column[0].count_ones() + column[1].count_ones()) as usize;
            if self.rows >= SETTLING_ROWS && ROWS_PER_VALUE * values <= self.rows {
                surprises += u8::from(column[half] & bit == 0);
                familiar += u8::from(column[half] & bit != 0 && byte != 0);
            }
            column[half] |= bit;
        }
        self.rows += 1;
        odds += if surprises == 0 {
            f32::from(familiar.min(MAX_FAMILIAR_BYTES)) * FAMILIAR_BYTE
        } else {
            f32::from(surprises.min(MAX_SURPRISING_BYTES)) * SURPRISING_BYTE
        };
        odds
    }
}

/// The words that point into the image and lie beside another such. One alone is too often chance.
fn listed_pointers(image: &Image) -> Vec<u32> {
    let (base, len) = (image.base().0, image.bytes().len() as u32);
    let mut found = Vec::new();
    let mut before = None;
    for word in image.bytes().as_chunks().0.iter().map(|word| u32::from_le_bytes(*word)) {
        if word.wrapping_sub(base) >= len {
            before = None;
            continue;
        }
        if let Some(before) = before
            && (1..MAX_POINTER_SPREAD).contains(&word.abs_diff(before))
        {
            found.extend([before, word]);
        }
        before = Some(word);
    }
    found
}
