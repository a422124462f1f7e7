//! Choosing the instrument for each note.
//!
//! A row has one command. What a note does beyond that goes into a variant of its instrument, which
//! serves every note that it plays closely enough. The closeness is relaxed until 255 are enough.

use std::cmp::Reverse;

use super::envelope::{self, Run};
use super::manner::Manner;
use super::part::{Levels, Part};
use super::samples::Usage;
use crate::error::{Error, Result};
use crate::gax::{self, Envelope, Row};
use crate::import::module::Module;
use crate::losses::Losses;

const MAX_INSTRUMENTS: usize = 255;
/// A note's error over its own size. The first is under 1 dB, and the last takes any instrument
/// with the right sample.
const TOLERANCES: [f32; 7] = [0.1, 0.15, 0.22, 0.33, 0.5, 0.8, f32::INFINITY];

#[derive(Debug)]
pub(super) struct Variant {
    /// The module's instrument and sample.
    pub(super) instrument: usize,
    pub(super) sample: usize,
    pub(super) manner: Manner,
    pub(super) envelope: Envelope,
    /// Whether the envelope traces a note's volume commands too.
    pub(super) is_traced: bool,
}

/// How one note is played.
#[derive(Debug, Clone, Default)]
pub(super) struct Cast {
    /// An index into the variants.
    pub(super) variant: usize,
    /// One for each of its rows, still without the instrument.
    pub(super) cells: Vec<Row>,
    /// Whether it falls silent by itself.
    pub(super) ends: bool,
}

/// The variants, and a cast for each part.
pub(super) fn choose(
    parts: &[Part<'_>],
    module: &Module,
    usages: &[Usage],
    losses: &mut Losses,
) -> Result<(Vec<Variant>, Vec<Cast>)> {
    // A short note is often the start of a long one, whose variant then serves both.
    let mut longest_first: Vec<_> = (0..parts.len()).collect();
    longest_first.sort_by_key(|&index| Reverse(parts[index].moments.len()));
    for tolerance in TOLERANCES {
        let mut chooser = Chooser { module, usages, tolerance, variants: Vec::new() };
        let mut casts = vec![Cast::default(); parts.len()];
        for &index in &longest_first {
            casts[index] = chooser.cast(&parts[index]);
            if chooser.variants.len() > MAX_INSTRUMENTS {
                break;
            }
        }
        if chooser.variants.len() <= MAX_INSTRUMENTS {
            if tolerance > TOLERANCES[0] {
                losses.state("notes that differ in detail share an instrument, as a bank has 255");
            }
            return Ok((chooser.variants, casts));
        }
    }
    Err(Error::limit(format!("the module plays over the limit of {MAX_INSTRUMENTS} samples")))
}

struct Chooser<'a> {
    module: &'a Module,
    usages: &'a [Usage],
    tolerance: f32,
    variants: Vec<Variant>,
}

impl Chooser<'_> {
    /// From the easiest to edit to the hardest: the instrument's own envelope under the rows'
    /// commands, then one that traces a note.
    fn cast(&mut self, part: &Part<'_>) -> Cast {
        let note = part.note;
        let usage = &self.usages[note.sample];
        let manner = Manner::of(part);
        let followed = part.followed_levels(usage.full_volume);
        if let Some(index) = self.known(part, &manner, &followed, false) {
            return self.casted(part, index, followed);
        }
        let own_envelope = envelope::of_instrument(
            &self.module.instruments[note.instrument],
            self.module.rules.format,
            note.release.is_some(),
            part.frames[1],
            usage.full_level,
        );
        let mut variant = Variant {
            instrument: note.instrument,
            sample: note.sample,
            manner,
            envelope: own_envelope,
            is_traced: false,
        };
        if self.is_close(part, &variant.envelope, &followed, 0.0) {
            self.variants.push(variant);
            return self.casted(part, self.variants.len() - 1, followed);
        }
        let steady = part.steady_level(usage.full_volume);
        let index = self.known(part, &variant.manner, &steady, true).unwrap_or_else(|| {
            let scale = usage.full_level / usage.full_volume / steady.given[0];
            let levels = part.moments.iter().map(|moment| scale * moment.level());
            let corners: Vec<_> = part.frames.iter().copied().zip(levels).collect();
            variant.envelope = envelope::tracing(&corners);
            variant.is_traced = true;
            self.variants.push(variant);
            self.variants.len() - 1
        });
        self.casted(part, index, steady)
    }

    /// The variant in the nearest manner among those that play `part` well enough.
    fn known(
        &self,
        part: &Part<'_>,
        manner: &Manner,
        levels: &Levels,
        is_traced: bool,
    ) -> Option<usize> {
        let note = part.note;
        let sample_len = self.module.samples[note.sample].frames.len();
        let mut best: Option<(usize, f32)> = None;
        for (index, variant) in self.variants.iter().enumerate() {
            if variant.sample != note.sample || variant.is_traced != is_traced {
                continue;
            }
            let distance = variant.manner.distance(manner, note.moments.len(), sample_len);
            if best.is_none_or(|(_, least)| distance < least)
                && self.is_close(part, &variant.envelope, levels, distance)
            {
                best = Some((index, distance));
            }
        }
        best.map(|(index, _)| index)
    }

    /// Whether `envelope` under `levels` gives the note's level, if `spent` of the error is used up.
    fn is_close(&self, part: &Part<'_>, envelope: &Envelope, levels: &Levels, spent: f32) -> bool {
        let share = self.tolerance.powi(2) - spent;
        if share < 0.0 || share.is_infinite() {
            return share > 0.0;
        }
        let usage = &self.usages[part.note.sample];
        let mut allowed = share * part.moments.iter().map(|moment| moment.energy()).sum::<f32>();
        let mut run = run_of(part, envelope);
        for ((moment, &frame), given) in part.moments.iter().zip(&part.frames).zip(&levels.given) {
            let level = given * usage.full_volume * run.level_at(frame) / usage.full_level;
            allowed -= moment.power * (level - moment.level()).powi(2);
            if allowed < 0.0 {
                return false;
            }
        }
        true
    }

    fn casted(&self, part: &Part<'_>, variant: usize, levels: Levels) -> Cast {
        let envelope = &self.variants[variant].envelope;
        let mut cells = levels.cells;
        if let Some(row) = part.release_row
            && envelope.sustain.is_some()
        {
            cells[row].note = gax::Note::OFF;
        }
        let mut run = run_of(part, envelope);
        run.level_at(part.frames[part.moments.len()]);
        // A variant that was made for a longer note may start the sample again.
        let runs_out = part.note.runs_out && !self.variants[variant].manner.has_steps();
        Cast { variant, cells, ends: runs_out || run.is_over() }
    }
}

fn run_of<'a>(part: &Part<'_>, envelope: &'a Envelope) -> Run<'a> {
    Run::new(envelope, envelope.sustain.and(part.release_frame()))
}
