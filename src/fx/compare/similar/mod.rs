//! The distinct samples of several banks, and which of them are one recording.

mod align;
mod slide;
mod spectrum;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use rayon::prelude::*;
use realfft::RealFftPlanner;

use self::align::MIN_LEN;
use self::spectrum::{Guess, Spectrum};
use crate::gax::{Bank, Instrument};
use crate::image::Address;

/// The correlation that makes two samples one recording, when their rates, lengths or tunings
/// foretold the ratio. Edited copies reach 0.97, and unrelated sweeps can come near 0.9.
const FORETOLD: f32 = 0.9;
/// The same for a ratio that was searched for, since any two plain tones fit at some ratio.
const SEARCHED: f32 = 0.97;
/// How far a ratio may end up from the one foretold: a little over one step of tuning.
const RATIO_TOLERANCE: f64 = 0.002;
/// Each sample's likeliest partners are tried in turn until this many in a row have failed.
const PATIENCE: usize = 4;
/// The most partners tried for one sample, of each sort.
const MAX_PARTNERS: usize = 48;
/// Pitch steps.
const OCTAVE: f32 = 384.0;

/// A sample's place in [`Recordings`]. Samples with the same bytes have the same one.
pub(super) type SampleId = usize;

struct Entry {
    pcm: Arc<[i8]>,
    /// The game that has it, or `None` for several.
    owner: Option<usize>,
    /// In octaves: how its first user tunes it, and that with the note that it plays.
    tunings: [f32; 2],
}

#[derive(Default)]
pub(super) struct Recordings {
    entries: Vec<Entry>,
    by_content: HashMap<Arc<[i8]>, SampleId>,
    by_place: HashMap<(usize, Address, u32), SampleId>,
}

impl Recordings {
    /// Takes in the sample that wave `slot` of an effect plays.
    pub(super) fn add(
        &mut self,
        game: usize,
        bank: &Bank,
        effect: &Instrument,
        slot: usize,
    ) -> Option<SampleId> {
        let wave = effect.waves[slot];
        let sample =
            bank.sample(wave.sample).filter(|sample| wave.sample != 0 && sample.len > 0)?;
        let place = (game, sample.address, sample.len);
        if let Some(&id) = self.by_place.get(&place) {
            return Some(id);
        }
        let pcm: Arc<[i8]> = bank.pcm(sample).into();
        let id = *self.by_content.entry(Arc::clone(&pcm)).or_insert(self.entries.len());
        if id == self.entries.len() {
            let step = effect.steps.iter().find(|step| usize::from(step.wave) == slot + 1);
            let note = step.map_or(0, |step| step.note.pitch().0);
            let tunings = [0, note].map(|note| (note + i32::from(wave.tune)) as f32 / OCTAVE);
            self.entries.push(Entry { pcm, owner: Some(game), tunings });
        }
        self.entries[id].owner.take_if(|owner| *owner != game);
        self.by_place.insert(place, id);
        Some(id)
    }

    /// For each sample, the others that are the same recording in another game.
    pub(super) fn similar(&self) -> Vec<BTreeSet<SampleId>> {
        let spectrum = |planner: &mut _, entry: &Entry| {
            (entry.pcm.len() >= MIN_LEN).then(|| Spectrum::of(&waveform(&entry.pcm), planner))
        };
        let spectra: Vec<_> =
            self.entries.par_iter().map_init(RealFftPlanner::new, spectrum).collect();
        let partners = self.partners(&spectra);
        // In rounds, so that a pair that both samples propose is tried once.
        let mut verdicts = BTreeMap::new();
        let mut open: Vec<(&[Partner], usize)> =
            partners.iter().flatten().map(|list| (&list.0[..], 0)).collect();
        while !open.is_empty() {
            let next = open.iter().filter_map(|(list, _)| list.first());
            let untried: BTreeMap<_, _> = next
                .map(|one| (one.key(), one))
                .filter(|(key, _)| !verdicts.contains_key(key))
                .collect();
            verdicts.extend(
                untried
                    .into_par_iter()
                    .map(|(key, one)| (key, self.agree(one)))
                    .collect::<Vec<_>>(),
            );
            open.retain_mut(|(list, failures)| {
                let Some(tried) = list.split_off_first() else { return false };
                *failures = if verdicts[&tried.key()] { 0 } else { *failures + 1 };
                *failures < PATIENCE
            });
        }
        let mut similar = vec![BTreeSet::new(); self.entries.len()];
        for ((a, b, _), _) in verdicts.into_iter().filter(|(_, agree)| *agree) {
            similar[a].insert(b);
            similar[b].insert(a);
        }
        similar
    }

    /// For each sample, the likeliest partners at a foretold ratio and at any ratio.
    fn partners(&self, spectra: &[Option<Spectrum>]) -> Vec<[Shortlist; 2]> {
        let empty = || vec![<[Shortlist; 2]>::default(); spectra.len()];
        let consider = |mut lists: Vec<[Shortlist; 2]>, a: SampleId| {
            let owner = self.entries[a].owner;
            for b in (a + 1..spectra.len())
                .filter(|&b| owner.is_none() || owner != self.entries[b].owner)
            {
                let (Some(own), Some(other)) = (&spectra[a], &spectra[b]) else { continue };
                let scores = own.slide(other);
                let foretold =
                    self.foretold(a, b).into_iter().filter_map(|octaves| scores.at(octaves));
                let foretold = foretold.max_by_key(|guess| guess.score);
                let is_wanted = [a, b].iter().any(|&id| lists[id][1].wants(scores.highest));
                for (sort, guess) in
                    [foretold, is_wanted.then(|| scores.best())].into_iter().enumerate()
                {
                    for (id, guess) in [a, b].into_iter().filter_map(|id| Some((id, guess?))) {
                        lists[id][sort].offer(Partner { a, b, guess });
                    }
                }
            }
            lists
        };
        let merge = |mut lists: Vec<[Shortlist; 2]>, others: Vec<[Shortlist; 2]>| {
            for (list, other) in lists.iter_mut().flatten().zip(others.into_iter().flatten()) {
                other.0.into_iter().for_each(|partner| list.offer(partner));
            }
            lists
        };
        // Early samples have more pairs, so each share takes from all over.
        let shares = rayon::current_num_threads();
        let share = |first: usize| (first..spectra.len()).step_by(shares).fold(empty(), consider);
        (0..shares).into_par_iter().map(share).reduce_with(merge).unwrap_or_default()
    }

    /// The ratios, in octaves, that would follow from the same rate, from the same length of time,
    /// and from a tuning that makes up for the rate.
    fn foretold(&self, a: SampleId, b: SampleId) -> [f32; 4] {
        let (a, b) = (&self.entries[a], &self.entries[b]);
        let lengths = (b.pcm.len() as f32 / a.pcm.len() as f32).log2();
        [0.0, lengths, b.tunings[0] - a.tunings[0], b.tunings[1] - a.tunings[1]]
    }

    fn agree(&self, partner: &Partner) -> bool {
        let Partner { a, b, guess } = *partner;
        let [own, other] = [a, b].map(|id| waveform(&self.entries[id].pcm));
        align::align(&own, &other, guess.octaves.exp2().into()).is_some_and(|found| {
            let is_near = |octaves: &f32| {
                (found.ratio / f64::from(octaves.exp2()) - 1.0).abs() < RATIO_TOLERANCE
            };
            let is_foretold = self.foretold(a, b).iter().any(is_near);
            found.correlation >= if is_foretold { FORETOLD } else { SEARCHED }
        })
    }
}

/// The sample about its mean.
fn waveform(pcm: &[i8]) -> Vec<f32> {
    let mean = pcm.iter().map(|&value| i64::from(value)).sum::<i64>() as f32 / pcm.len() as f32;
    pcm.iter().map(|&value| f32::from(value) - mean).collect()
}

#[derive(Debug, Clone, Copy)]
struct Partner {
    a: SampleId,
    b: SampleId,
    guess: Guess,
}

impl Partner {
    /// Guesses with the same key would end in the same alignment.
    fn key(&self) -> (SampleId, SampleId, i32) {
        (self.a, self.b, (self.guess.octaves * 2.0 * OCTAVE).round() as i32)
    }
}

/// The best partners so far, best first.
#[derive(Debug, Clone, Default)]
struct Shortlist(Vec<Partner>);

impl Shortlist {
    fn wants(&self, score: i16) -> bool {
        self.0.get(MAX_PARTNERS - 1).is_none_or(|last| score >= last.guess.score)
    }

    fn offer(&mut self, partner: Partner) {
        if self.wants(partner.guess.score) {
            let rank = |one: &Partner| (one.guess.score, one.a, one.b);
            self.0.insert(self.0.partition_point(|other| rank(other) > rank(&partner)), partner);
            self.0.truncate(MAX_PARTNERS);
        }
    }
}
