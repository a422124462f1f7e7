//! The distinct samples of several banks, and which of them are one recording.
//!
//! Spectra are compared for every pair, which is quick and only proposes ([`partners`]). The
//! waveforms of the likeliest pairs are then laid over each other, which decides ([`align`]).

mod align;
mod partners;
mod resample;
mod slide;
mod spectrum;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use rayon::prelude::*;
use realfft::RealFftPlanner;

use self::align::MIN_LEN;
use self::partners::Partner;
use self::spectrum::{Guess, Spectrum};

/// The correlation that makes two samples one recording, when their rates, lengths or tunings
/// foretold the ratio. Edited copies reach 0.97, and unrelated sweeps can come near 0.9.
const FORETOLD: f32 = 0.9;
/// The same for a ratio that was searched for, since any two plain tones fit at some ratio.
const SEARCHED: f32 = 0.97;
/// How far a ratio may end up from the one foretold: a little over one step of tuning.
const RATIO_TOLERANCE: f64 = 0.002;
/// Each sample's likeliest partners are tried in turn until this many in a row have failed.
const PATIENCE: usize = 4;
/// The most second-hand partners that are tried for one sample: one in each of the other games.
const MAX_SECOND_HAND: usize = 64;
/// Pitch steps.
const OCTAVE: f32 = 384.0;

/// A sample's place in [`Recordings`]. Samples with the same bytes have the same one.
pub(super) type SampleId = usize;

/// The pitch at which an effect plays a sample, in 1/32 semitones.
#[derive(Clone, Copy)]
pub(super) struct Tuning {
    pub(super) note: i32,
    pub(super) tune: i32,
}

struct Entry {
    pcm: Arc<[i8]>,
    mean: f32,
    /// The game that has it, or `None` for several.
    owner: Option<usize>,
    /// In octaves: its length, how its first user tunes it, and that with the note that it plays.
    length: f32,
    tune: f32,
    pitch: f32,
}

impl Entry {
    fn may_match(&self, other: &Self) -> bool {
        self.owner.is_none() || self.owner != other.owner
    }

    /// The ratios, in octaves, that would follow from the same rate, from the same length of time,
    /// and from a tuning that makes up for the rate.
    fn foretold(&self, other: &Self) -> [f32; 4] {
        [0.0, other.length - self.length, other.tune - self.tune, other.pitch - self.pitch]
    }

    fn waveform(&self) -> Waveform<'_> {
        Waveform { pcm: &self.pcm, mean: self.mean }
    }
}

/// A sample, to be taken about its mean.
#[derive(Clone, Copy)]
struct Waveform<'a> {
    pcm: &'a [i8],
    mean: f32,
}

impl Waveform<'_> {
    /// At most the first `len` values.
    fn start(self, len: usize) -> Vec<f32> {
        self.pcm.iter().take(len).map(|&value| f32::from(value) - self.mean).collect()
    }
}

#[derive(Default)]
pub(super) struct Recordings {
    entries: Vec<Entry>,
    by_content: HashMap<Arc<[i8]>, SampleId>,
}

/// For each sample, those found to be the same recording, with their ratios to it in octaves.
type Found = Vec<BTreeMap<SampleId, f32>>;

impl Recordings {
    /// Takes in a sample that `game` has.
    pub(super) fn add(&mut self, game: usize, pcm: Vec<i8>, tuning: Tuning) -> SampleId {
        let pcm: Arc<[i8]> = pcm.into();
        let id = *self.by_content.entry(Arc::clone(&pcm)).or_insert(self.entries.len());
        if id == self.entries.len() {
            let sum: i64 = pcm.iter().map(|&value| i64::from(value)).sum();
            self.entries.push(Entry {
                mean: sum as f32 / pcm.len() as f32,
                owner: Some(game),
                length: (pcm.len() as f32).log2(),
                tune: tuning.tune as f32 / OCTAVE,
                pitch: (tuning.note + tuning.tune) as f32 / OCTAVE,
                pcm,
            });
        }
        if self.entries[id].owner != Some(game) {
            self.entries[id].owner = None;
        }
        id
    }

    /// For each sample, the others that are the same recording in another game.
    pub(super) fn similar(&self) -> Vec<BTreeSet<SampleId>> {
        let spectrum = |planner: &mut _, entry: &Entry| {
            (entry.pcm.len() >= MIN_LEN).then(|| Spectrum::of(entry.waveform(), planner))
        };
        let spectra: Vec<_> =
            self.entries.par_iter().map_init(RealFftPlanner::new, spectrum).collect();
        let mut found = vec![BTreeMap::new(); self.entries.len()];
        self.try_in_turn(&partners::likeliest(&self.entries, &spectra), &mut found);
        self.try_all(self.second_hand(&found), &mut found);
        found.into_iter().map(|others| others.into_keys().collect()).collect()
    }

    /// Goes down all the lists in rounds, so that a pair that both samples propose is tried once.
    fn try_in_turn(&self, lists: &[Vec<Partner>], found: &mut Found) {
        let mut tried = BTreeSet::new();
        let mut open: Vec<(&[Partner], usize)> = lists.iter().map(|list| (&list[..], 0)).collect();
        while !open.is_empty() {
            let mut untried = Vec::new();
            for partner in open.iter().filter_map(|(list, _)| list.first()) {
                if !found[partner.a].contains_key(&partner.b) && tried.insert(partner.key()) {
                    untried.push(*partner);
                }
            }
            self.try_all(untried, found);
            open.retain_mut(|(list, failures)| {
                let Some(partner) = list.split_off_first() else { return false };
                let is_found = found[partner.a].contains_key(&partner.b);
                *failures = if is_found { 0 } else { *failures + 1 };
                *failures < PATIENCE
            });
        }
    }

    /// The pairs that are not yet found, although both are copies of a third.
    fn second_hand(&self, found: &Found) -> Vec<Partner> {
        let mut partners = Vec::new();
        for (a, copies) in found.iter().enumerate() {
            let mut ratios = BTreeMap::new();
            for (&between, first_step) in copies {
                for (&b, second_step) in found[between].range(a + 1..) {
                    if !copies.contains_key(&b) && self.entries[a].may_match(&self.entries[b]) {
                        ratios.insert(b, first_step + second_step);
                    }
                }
            }
            for (b, octaves) in ratios.into_iter().take(MAX_SECOND_HAND) {
                partners.push(Partner { a, b, guess: Guess { score: 0, octaves } });
            }
        }
        partners
    }

    fn try_all(&self, partners: Vec<Partner>, found: &mut Found) {
        let agreeing =
            partners.into_par_iter().filter_map(|it| Some((it, self.agreed_ratio(&it)?)));
        for (Partner { a, b, .. }, octaves) in agreeing.collect::<Vec<_>>() {
            found[a].insert(b, octaves);
            found[b].insert(a, -octaves);
        }
    }

    /// In octaves, if the two waveforms are one recording near the ratio that is guessed.
    fn agreed_ratio(&self, partner: &Partner) -> Option<f32> {
        let a = &self.entries[partner.a];
        let b = &self.entries[partner.b];
        let agrees = |found: align::Alignment| {
            let is_near = |octaves: &f32| {
                (found.ratio / f64::from(octaves.exp2()) - 1.0).abs() < RATIO_TOLERANCE
            };
            let is_foretold = a.foretold(b).iter().any(is_near);
            found.correlation >= if is_foretold { FORETOLD } else { SEARCHED }
        };
        let ratio = partner.guess.octaves.exp2().into();
        let found = align::align(a.waveform(), b.waveform(), ratio, &agrees)?;
        Some(found.ratio.log2() as f32)
    }
}
