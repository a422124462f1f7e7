//! GAX instruments as a sampler would have them: recordings with a root key and a loop.
//!
//! An instrument that only plays one wave keeps its sample. Whatever a sampler cannot do itself
//! (a sequence, a sweeping window) is baked: the engine plays a note, and that is the recording.

mod bake;
mod drums;
mod timbre;

use std::collections::BTreeMap;
use std::ops::Range;

use super::transcript::Usage;
use crate::engine::{HeldFrame, Sounding, held_note};
use crate::error::{Error, Result};
use crate::export::Piece;
use crate::gax::{Bank, Driver, Instrument, Looping, MixRate, Pitch, Sample, Wave};
pub(super) use drums::Drum;
pub(super) use timbre::{Timbre, timbres};

/// The key at which a sample has its nominal rate.
pub(super) const C4: i32 = 48;
/// The longest baked recording: 30 seconds.
pub(super) const MAX_BAKED_FRAMES: usize = 1792;
/// The most sample data in one export.
const MAX_MEBIBYTES: usize = 512;
/// A playhead reaches no further into a sample.
const MAX_OFFSET: i32 = 1 << 20;

/// The loss that goes with [`Patch::is_cut_short`].
pub(super) const CUT_SHORT: &str =
    "sounds that take very long to repeat themselves loop early, if held for longer than usual";

/// A recording.
#[derive(Debug, Clone)]
pub(super) struct Patch {
    /// Never empty. It ends with the loop, if there is one.
    pub(super) pcm: Vec<i16>,
    /// In semitones above C-0.
    pub(super) key: i32,
    /// The rate that plays `key`.
    pub(super) rate: f64,
    pub(super) repeat: Option<Repeat>,
    /// The level at which the instrument plays `pcm`, 1 being full.
    pub(super) gain: f32,
    pub(super) is_baked: bool,
    /// Whether it was baked too short to hold all of a sound that never repeats itself.
    pub(super) is_cut_short: bool,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Repeat {
    pub(super) range: Range<usize>,
    pub(super) ping_pong: bool,
}

/// The index of the recording to play for `key`.
pub(super) fn nearest(patches: &[Patch], key: i32) -> usize {
    (0..patches.len()).min_by_key(|&index| patches[index].key.abs_diff(key)).unwrap_or(0)
}

/// Records the instruments of one bank.
#[derive(Debug, Clone, Copy)]
pub(super) struct Sampler<'a> {
    pub(super) bank: &'a Bank,
    pub(super) driver: &'a Driver,
}

impl<'a> Sampler<'a> {
    pub(super) fn for_piece(piece: &'a Piece) -> Self {
        Self { bank: &piece.song.bank, driver: &piece.song.driver }
    }

    fn hold(self, instrument: &Instrument, key: i32, rate: u32, frames: usize) -> Vec<HeldFrame> {
        let (pitch, rate) = (Pitch(key * Pitch::SEMITONE), MixRate::for_request(rate, self.driver));
        held_note(self.bank, self.driver, instrument, pitch, rate).take(frames).collect()
    }

    /// The longest note that is ever baked, at the usual rate.
    pub(super) fn probe(self, instrument: &Instrument, key: i32) -> Vec<HeldFrame> {
        self.hold(instrument, key, bake::LOWEST_RATE, MAX_BAKED_FRAMES)
    }

    /// A sample's values, as far as `wave` reads them: a loop may end beyond the stated length.
    pub(super) fn pcm(self, sample: Sample, wave: &Wave) -> Vec<i8> {
        let reach = if wave.looping() == Looping::Once { 0 } else { wave.high };
        let sample = Sample { len: sample.len.max(reach.clamp(0, MAX_OFFSET) as u32), ..sample };
        self.bank.mended_pcm(sample)
    }

    /// A held note at `key`. If it has to be baked, it is right for at least `frames`.
    pub(super) fn patch(self, instrument: &Instrument, key: i32, frames: usize) -> Patch {
        let probe = self.probe(instrument, key);
        match unchanging(&probe) {
            Some(sounding) => self.plain(&sounding, key, peak_level(&probe)),
            None => self.bake(instrument, key, frames, &probe),
        }
    }

    /// Recordings in order of key. Baking takes one for each key, up to `most`, since a sequence
    /// must not speed up with the pitch.
    pub(super) fn patches(self, instrument: &Instrument, usage: &Usage, most: usize) -> Vec<Patch> {
        let unused = BTreeMap::from([(C4 - 12, 1), (C4, 2), (C4 + 12, 1)]);
        let keys = if usage.keys.is_empty() { &unused } else { &usage.keys };
        let frames = usage.frames_to_bake();
        let usual = usage.usual_key();
        let probe = self.probe(instrument, usual);
        if let Some(sounding) = unchanging(&probe) {
            let patch = self.plain(&sounding, usual, peak_level(&probe));
            let rate = patch.rate * (f64::from(C4 - usual) / 12.0).exp2();
            return vec![Patch { key: C4, rate, ..patch }];
        }
        thinned(keys, most).into_iter().map(|key| self.patch(instrument, key, frames)).collect()
    }

    /// The sample that `sounding` plays, as it is stored.
    pub(super) fn plain(self, sounding: &Sounding, key: i32, gain: f32) -> Patch {
        let (wave, sample) = (&sounding.wave, self.pcm(sounding.sample, &sounding.wave));
        let offset = |at: i32| usize::try_from(at).unwrap_or(0).min(sample.len());
        let (start, low, high) = (offset(wave.start), offset(wave.low), offset(wave.high));
        let ping_pong = wave.looping() == Looping::PingPong;
        let (mut pcm, repeat) = if wave.looping() == Looping::Once || low >= high {
            (sample[start..].to_vec(), None)
        } else {
            let mut pcm = sample[start.min(high)..high].to_vec();
            // A note that starts inside the loop needs a whole copy of the loop after it.
            match (start > low, ping_pong) {
                (false, _) => {}
                (true, false) => pcm.extend(&sample[low..high]),
                (true, true) => pcm.extend(sample[low..high].iter().rev()),
            }
            let range = pcm.len() - (high - low)..pcm.len();
            (pcm, Some(Repeat { range, ping_pong }))
        };
        pcm.resize(pcm.len().max(1), 0);
        let pcm = pcm.into_iter().map(|value| i16::from(value) << 8).collect();
        let rate = sounding.pitch.sample_rate();
        Patch { pcm, key, rate, repeat, gain, is_baked: false, is_cut_short: false }
    }
}

fn level(frame: &HeldFrame) -> f32 {
    f32::from(frame.wave_level) * f32::from(frame.envelope_level) / (255.0 * 255.0)
}

fn peak_level(frames: &[HeldFrame]) -> f32 {
    frames.iter().map(level).fold(0.0, f32::max)
}

/// The first frame's sound, if no other wave is ever started.
fn only_wave(frames: &[HeldFrame]) -> Option<Sounding> {
    let (first, later) = frames.split_first()?;
    let restarts = later.iter().filter_map(|frame| frame.sounding).any(|it| it.wave_started);
    if restarts { None } else { first.sounding }
}

/// The first frame's sound, if the note is no more than its sample at one pitch and level.
fn unchanging(frames: &[HeldFrame]) -> Option<Sounding> {
    let first = only_wave(frames).filter(|first| !first.playhead.sweeping)?;
    let peak = peak_level(frames);
    let is_same = |frame: &HeldFrame| match frame.sounding {
        Some(sounding) => sounding.pitch == first.pitch && level(frame) == peak,
        None => first.wave.looping() == Looping::Once,
    };
    frames.iter().all(is_same).then_some(first)
}

/// At most `most` of the keys. Those go first that are little used and have a close neighbour.
fn thinned(keys: &BTreeMap<i32, usize>, most: usize) -> Vec<i32> {
    let mut kept: Vec<(i32, usize)> = keys.iter().map(|(key, notes)| (*key, *notes)).collect();
    while kept.len() > most.max(1) {
        let merges = (1..kept.len()).flat_map(|upper| [(upper, upper - 1), (upper - 1, upper)]);
        let cost = |&(from, to): &(usize, usize)| {
            (kept[from].0.abs_diff(kept[to].0) as usize).pow(2) * kept[from].1
        };
        let Some((from, to)) = merges.min_by_key(cost) else { break };
        kept[to].1 += kept[from].1;
        kept.remove(from);
    }
    kept.into_iter().map(|(key, _)| key).collect()
}

/// Keeps an export's sample data within [`MAX_MEBIBYTES`].
#[derive(Debug, Default)]
pub(super) struct Budget {
    bytes: usize,
}

impl Budget {
    pub(super) fn spend(&mut self, bytes: usize) -> Result<()> {
        self.bytes += bytes;
        if self.bytes > MAX_MEBIBYTES << 20 {
            return Err(Error::limit(format!(
                "the samples come to more than the {MAX_MEBIBYTES} MiB that can be exported"
            )));
        }
        Ok(())
    }
}

impl Usage {
    pub(super) fn usual_key(&self) -> i32 {
        self.keys.iter().max_by_key(|(_, notes)| **notes).map_or(C4, |(key, _)| *key)
    }

    pub(super) fn frames_to_bake(&self) -> usize {
        /// Leaves room for editing.
        const MIN_FRAMES: usize = 120;
        // A note that is bent upward uses its recording up sooner.
        (self.longest_frames * 3 / 2).clamp(MIN_FRAMES, MAX_BAKED_FRAMES)
    }
}

impl Patch {
    pub(super) fn bytes(&self) -> usize {
        size_of_val(&self.pcm[..])
    }
}
