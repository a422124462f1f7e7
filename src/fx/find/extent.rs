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
/// In natural-log odds: how far the score may fall below its best before the table is over, what a
/// pointer to the next byte is worth, and what a row costs that names no effect.
const GIVE_UP: f32 = 10.0;
const POINTER_BONUS: f32 = 4.0;
const WRONG_ROW: f32 = -4.5;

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
        let first = (0..6).map(|index| self.entry(layout, index).unwrap_or(Entry::Wrong));
        first.filter(|entry| *entry == Entry::Wrong).nth(2).is_some()
    }

    /// Whether the first rows name several effects and nothing else.
    pub(super) fn starts_well(&self, layout: &TableLayout) -> bool {
        let entries = (0..12).map(|index| self.entry(layout, index).unwrap_or(Entry::Wrong));
        let mut entries: Vec<_> = entries.take_while(|entry| *entry != Entry::Wrong).collect();
        entries.retain(|entry| *entry != Entry::Silent);
        entries.dedup();
        entries.len() >= 7
    }

    pub(super) fn fit(&self, layout: &TableLayout) -> Fit {
        let mut fit = Fit { rows: layout.count as usize, ..Fit::default() };
        let (mut reached, mut before) = (HashSet::new(), None);
        for entry in (0..layout.count).map(|index| self.entry(layout, index)) {
            match entry.unwrap_or(Entry::Wrong) {
                Entry::Effect(number) => {
                    reached.extend((number < FIRST_SPEECH).then_some(number));
                    fit.in_sequence += usize::from(before.replace(number + 1) == Some(number));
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
        let (mut score, mut best) = (0.0, (0.0, Estimate { count: 0, is_at_pointer: false }));
        for index in 0..layout.count.min(Table::MAX_ROWS as u32) {
            let Some(entry) = self.entry(layout, index) else { break };
            let odds = model.learn(entry, self.other_bytes(layout, index));
            score += if index < least && entry != Entry::Wrong { odds.max(0.1) } else { odds };
            let count = index + 1;
            let is_at_pointer = count > 1 && self.is_pointed_at(layout, count);
            let total = score + if is_at_pointer { POINTER_BONUS } else { 0.0 };
            if total > best.0 {
                best = (total, Estimate { count, is_at_pointer });
            }
            if is_at_pointer && count >= least && !self.goes_on(layout, count, &model) {
                break;
            }
            if score < best.0 - GIVE_UP {
                break;
            }
        }
        best.1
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
        let bank = layout.bank.offset as usize;
        let bank = bank..bank + layout.bank.kind.size() as usize;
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
        let repeat_rate = (self.repeats + 1) as f32 / (self.rows + 4) as f32;
        let coverage = (self.seen.len() as f32 / self.effects as f32).clamp(0.01, 0.9);
        let mut odds = match entry {
            Entry::Wrong => WRONG_ROW,
            Entry::Silent => -0.3,
            Entry::Effect(number) if self.seen.insert(number) => 1.5,
            // Small numbers in other data hit a used effect as often as the table has covered them.
            Entry::Effect(_) => {
                self.repeats += 1;
                (repeat_rate / coverage).ln().clamp(-2.0, 0.0) + 0.4
            }
        };
        let (mut surprises, mut familiar) = (0, 0);
        for (offset, byte) in others {
            let column = &mut self.columns[offset];
            let (half, bit) = (usize::from(byte >> 7), 1 << (byte & 127));
            let values = (column[0].count_ones() + column[1].count_ones()) as usize;
            if self.rows >= SETTLING_ROWS && 3 * values <= self.rows {
                surprises += u8::from(column[half] & bit == 0);
                familiar += u8::from(column[half] & bit != 0 && byte != 0);
            }
            column[half] |= bit;
        }
        self.rows += 1;
        odds += if surprises == 0 {
            f32::from(familiar.min(2)) * 0.7
        } else {
            -1.5 * f32::from(surprises.min(3))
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
        } else if let Some(before) = before.replace(word).filter(|&before| before != word) {
            // Pointers in one list lead to one region, and the words of a tile map do not.
            found.extend([before, word].into_iter().filter(|_| before.abs_diff(word) < 1 << 20));
        }
    }
    found
}
