//! From the notes of a performance to a GAX score and its bank.

mod envelope;
mod grid;
mod instruments;
mod lanes;
mod manner;
mod part;
mod samples;
mod time;

use std::collections::{BTreeMap, BTreeSet};

use super::Target;
use super::module::Module;
use super::play::{Note, Performance};
use crate::error::Result;
use crate::gax::write::{BankDraft, MAX_SAMPLE_LEN, Score, Stored};
use crate::gax::{self, FRAMES_PER_SECOND, Instrument, Layout, Order, Row};
use crate::losses::Losses;
use grid::Grid;
use instruments::{Cast, Variant};
use part::{Part, SILENCE};
use samples::Usage;

#[derive(Debug)]
pub(super) struct Arrangement {
    pub(super) score: Score,
    pub(super) bank: BankDraft,
    /// What each instrument was in the module.
    pub(super) remarks: BTreeMap<u8, String>,
}

pub(super) fn arrange(
    module: &Module,
    played: &Performance,
    target: &Target,
    losses: &mut Losses,
) -> Result<Arrangement> {
    let grid = Grid::new(played);
    let used: BTreeSet<_> = played.notes.iter().map(|note| note.channel).collect();
    let max_lanes = target.channels(used.len());
    let lanes = lanes::assign(&played.notes, &grid, max_lanes, losses);
    let usages = samples::usages(module, &played.notes);
    let mut parts = Vec::new();
    for (lane, notes) in lanes.iter().enumerate() {
        for (index, note) in notes.iter().enumerate() {
            let (silent_until, _) = ending(note, notes.get(index + 1), &grid);
            parts.push(Part::new(note, lane, silent_until, usages[note.sample].root, &grid));
        }
    }
    for _ in parts.iter().filter(|part| manner::has_uneven_vibrato(part)) {
        losses.count("a vibrato that changes within a note is evened out");
    }
    let (variants, casts) = instruments::choose(&parts, module, &usages, losses)?;
    let numbers = numbers(&variants);

    // A lane of its own for the speeds keeps them out of the music's patterns.
    let has_even_rows = grid.rows.iter().all(|row| row.frames == grid.rows[0].frames);
    let lane_count = (lanes.len() + usize::from(!has_even_rows)).clamp(2, max_lanes);
    let mut cells = vec![vec![Row::default(); grid.rows.len()]; lane_count];
    for (part, cast) in parts.iter().zip(&casts) {
        let own = &mut cells[part.lane][part.first_row..][..cast.cells.len()];
        own.copy_from_slice(&cast.cells);
        own[0].instrument = numbers[cast.variant];
    }
    for (index, (part, cast)) in parts.iter().zip(&casts).enumerate() {
        let next = parts.get(index + 1).filter(|next| next.lane == part.lane);
        let row = match next {
            Some(next) => ending(part.note, Some(next.note), &grid).1,
            None => last_ending(part.note, &lanes[part.lane], &grid),
        };
        if let Some(row) = row {
            silence(&mut cells[part.lane][row], cast, &variants[cast.variant]);
        }
    }
    time::keep(&mut cells, &grid, losses);

    let (bank, remarks) = bank(module, &variants, &numbers, &usages, target, losses)?;
    Ok(Arrangement { score: score(&cells, &grid, losses), bank, remarks })
}

/// The tick at which `note` stops in GAX, and the row that has to stop it unless `next` does.
fn ending(note: &Note, next: Option<&Note>, grid: &Grid<'_>) -> (usize, Option<usize>) {
    let row = grid.row_from(note.end_tick());
    match (next, grid.rows.get(row)) {
        (Some(next), _) if grid.row_of(next.first_tick) <= row => (next.first_tick, None),
        (_, Some(it)) => (it.ticks.start, Some(row)),
        (_, None) => (grid.end_tick(), None),
    }
}

/// The row that stops the last note of `lane`, which may lie in the song's next pass.
fn last_ending(note: &Note, lane: &[Note], grid: &Grid<'_>) -> Option<usize> {
    if let (_, Some(row)) = ending(note, None, grid) {
        return Some(row);
    }
    let loop_row = grid.loop_row?;
    let loop_tick = grid.rows[loop_row].ticks.start;
    let row = grid.row_from(loop_tick + note.end_tick().saturating_sub(grid.end_tick()));
    let ticks = &grid.rows.get(row)?.ticks;
    let never_ends = note.end_tick() == grid.played_ticks();
    let is_followed = |other: &Note| {
        other.first_tick < ticks.end
            && (other.first_tick >= loop_tick || other.end_tick() > ticks.start)
    };
    (!never_ends && !lane.iter().any(is_followed)).then_some(row)
}

fn silence(cell: &mut Row, cast: &Cast, variant: &Variant) {
    if cast.ends {
        return;
    }
    // In GAX 2 a later step would bring a cut note back.
    if variant.envelope.sustain.is_some() || variant.manner.has_steps() {
        cell.command = SILENCE;
    } else {
        cell.note = gax::Note::OFF;
    }
}

/// The number of each variant. The plainest one of a module's instrument keeps that one's number.
fn numbers(variants: &[Variant]) -> Vec<u8> {
    let mut order: Vec<_> = (0..variants.len()).collect();
    order.sort_by_cached_key(|&index| {
        let it = &variants[index];
        (it.instrument, it.manner.traits().len() + usize::from(it.is_traced), it.sample)
    });
    let mut numbers = vec![0; variants.len()];
    for &index in &order {
        let own = u8::try_from(variants[index].instrument + 1).unwrap_or(0);
        if !numbers.contains(&own) {
            numbers[index] = own;
        }
    }
    let highest = numbers.iter().copied().max().unwrap_or(0);
    let after_highest = (highest..u8::MAX).map(|number| number + 1);
    let free: Vec<_> = after_highest.chain(1..highest).filter(|it| !numbers.contains(it)).collect();
    order.retain(|&index| numbers[index] == 0);
    for (index, number) in order.into_iter().zip(free) {
        numbers[index] = number;
    }
    numbers
}

fn bank(
    module: &Module,
    variants: &[Variant],
    numbers: &[u8],
    usages: &[Usage],
    target: &Target,
    losses: &mut Losses,
) -> Result<(BankDraft, BTreeMap<u8, String>)> {
    let mix_rate = target.mix_rate().nominal();
    let mut scales = BTreeMap::new();
    for it in variants {
        let scale =
            samples::worthwhile_scale(&module.samples[it.sample], &usages[it.sample], mix_rate);
        scales.insert(it.sample, scale);
    }
    let bytes = |(&index, scale): (&usize, &f64)| {
        samples::played_len(&module.samples[index]) as f64 * scale
    };
    let room =
        if target.driver.layout() < Layout::Gax304 { MAX_SAMPLE_LEN } else { 16 * MAX_SAMPLE_LEN };
    // Loops and silence add a little to each sample.
    let squeeze = (0.95 * room as f64 / scales.iter().map(bytes).sum::<f64>()).min(1.0);
    if squeeze < 1.0 {
        let (percent, megabytes) = (100.0 * squeeze, room / MAX_SAMPLE_LEN);
        losses.state(&format!(
            "the samples keep {percent:.0}% of their rate, to fit in {megabytes} MB"
        ));
    }

    let mut bank = BankDraft {
        driver: target.driver.clone(),
        instruments: BTreeMap::new(),
        stored: Vec::new(),
    };
    let mut remarks = BTreeMap::new();
    for (sample_number, (&index, scale)) in (1..=u8::MAX).zip(&scales) {
        let own = || variants.iter().zip(numbers).filter(|(it, _)| it.sample == index);
        let has_steps = own().any(|(it, _)| it.manner.has_steps());
        let converted = samples::convert(
            &module.samples[index],
            &usages[index],
            scale * squeeze,
            mix_rate,
            has_steps,
        )?;
        for (variant, &number) in own() {
            let mut instrument =
                Instrument { envelope: variant.envelope.clone(), ..Instrument::default() };
            instrument.waves[0] = converted.wave;
            instrument.waves[0].sample = sample_number;
            let start = converted.tuning.bytes(variant.manner.offset as i32);
            instrument.waves[0].start = start.min(converted.pcm.len() as i32 - 1);
            if !variant.manner.apply(&mut instrument) {
                losses.count("a long note's arpeggio or retriggers end after 254 steps");
            }
            bank.instruments.insert(number, instrument);
            remarks.insert(number, remark(module, variant));
        }
        bank.stored.push(Stored::Sample { number: sample_number.into(), pcm: converted.pcm });
    }
    Ok((bank, remarks))
}

fn remark(module: &Module, variant: &Variant) -> String {
    let mut text = format!("the module's {}", variant.instrument + 1);
    let name = &module.instruments[variant.instrument].name;
    if !name.is_empty() {
        text += &format!(" \"{name}\"");
    }
    let mut traits = variant.manner.traits();
    if variant.is_traced {
        traits.push("a note's own levels");
    }
    if !traits.is_empty() {
        text += &format!(", with {}", traits.join(" and "));
    }
    text
}

fn score(lanes: &[Vec<Row>], grid: &Grid<'_>, losses: &mut Losses) -> Score {
    let rows = grid.orders.iter().map(|rows| rows.len()).max().unwrap_or(1);
    let loop_order = grid.orders.partition_point(|rows| rows.start < grid.loop_row.unwrap_or(0));
    let mut score = Score::new(rows as u16, loop_order as u16);
    for rows in &grid.orders {
        let stored = |lane: &Vec<Row>| {
            let pattern = score.store(lane[rows.clone()].iter().copied())?;
            Ok(Order { pattern, transpose: 0 })
        };
        match lanes.iter().map(stored).collect::<Result<_>>() {
            Ok(order) => score.orders.push(order),
            Err(_) => {
                let frames: u32 = grid.rows[..rows.start].iter().map(|row| row.frames).sum();
                let seconds = f64::from(frames) / FRAMES_PER_SECOND;
                losses.state(&format!(
                    "all after {seconds:.0} s is left out, as a song has 64 KiB of patterns"
                ));
                break;
            }
        }
    }
    if usize::from(score.loop_order) >= score.orders.len() {
        score.loop_order = 0;
    }
    score
}
