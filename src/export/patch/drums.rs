//! Tells drums by their sound, and gives each a key of the General MIDI kit.

use std::collections::BTreeSet;
use std::f64::consts::TAU;

use super::Patch;

#[derive(Debug, Clone, Copy)]
pub(in crate::export) struct Drum {
    pub(in crate::export) name: &'static str,
    pub(in crate::export) key: u8,
    /// The gain of its recording.
    pub(in crate::export) gain: f32,
}

/// An instrument that follows the pattern's note, but sounds like a drum. Most sampled drums do.
#[derive(Debug, Clone, Copy)]
pub(in crate::export) struct Percussion {
    pub(in crate::export) drum: Drum,
    /// On more keys than this a song is playing a tune on it.
    pub(in crate::export) most_keys: usize,
}

/// The keys that are taken.
#[derive(Debug, Default)]
pub(super) struct Kit(BTreeSet<u8>);

impl Kit {
    /// Places a sound that dies away, if it is noise, or a knock whose sample does not loop.
    pub(super) fn place_percussion(&mut self, hit: &Patch, loops: bool) -> Option<Percussion> {
        /// A sine has 1, and a chord of real instruments still more than this.
        const NOISE_PERIODICITY: f64 = 0.5;
        const KNOCK_SECONDS: f64 = 0.2;
        /// Drummers vary a snare or a hi-hat a little.
        const KEYS_FOR_NOISE: usize = 3;
        let most_keys = if periodicity(hit) < NOISE_PERIODICITY {
            KEYS_FOR_NOISE
        } else if !loops && seconds(hit) < KNOCK_SECONDS {
            1
        } else {
            return None;
        };
        Some(Percussion { drum: self.place(hit)?, most_keys })
    }

    /// `None` once all 128 keys are taken.
    pub(super) fn place(&mut self, hit: &Patch) -> Option<Drum> {
        const SNARE: (&str, &[u8]) = ("Snare", &[38, 40, 39, 37, 48, 50]);
        let (name, fitting): (_, &[u8]) = match (brightness_hz(hit), seconds(hit)) {
            (_, 1.0..) => ("Effect", &[]),
            (..450.0, _) => ("Kick", &[36, 35, 41, 43, 45, 47]),
            (..3000.0, _) => SNARE,
            // Its wires may be as bright as a hi-hat, but it has a drum under them.
            _ if body(hit) > 0.1 => SNARE,
            (_, ..0.1) => ("Hi-hat", &[42, 44, 54, 69, 70]),
            _ => ("Cymbal", &[46, 49, 51, 57, 59, 55, 52]),
        };
        // The hand percussion from 60 up is what no other drum will ask for.
        let mut keys = fitting.iter().copied().chain(60..128).chain(0..60);
        let key = keys.find(|key| !self.0.contains(key))?;
        self.0.insert(key);
        Some(Drum { name, key, gain: hit.gain })
    }
}

fn energy(value: i16) -> f64 {
    f64::from(value).powi(2)
}

/// The frequency of the sine that has the same ratio of slope to level.
fn brightness_hz(hit: &Patch) -> f64 {
    let slopes = hit.pcm.windows(2).map(|pair| (f64::from(pair[1]) - f64::from(pair[0])).powi(2));
    let total: f64 = hit.pcm.iter().copied().map(energy).sum();
    (slopes.sum::<f64>() / total.max(1.0)).sqrt() * hit.rate / TAU
}

/// The share of the energy that lies below about 500 Hz, and so outlasts a mean over a millisecond.
fn body(hit: &Patch) -> f64 {
    let span = ((hit.rate / 1000.0) as usize).max(1);
    let low = |values: &[i16]| values.iter().copied().map(f64::from).sum::<f64>().powi(2);
    let total: f64 = hit.pcm.iter().copied().map(energy).sum();
    hit.pcm.chunks_exact(span).map(low).sum::<f64>() / span as f64 / total.max(1.0)
}

/// How like itself the start of the sound is one period later, for the period that fits best.
fn periodicity(hit: &Patch) -> f64 {
    const WINDOW: usize = 1024;
    const LOWEST_HZ: f64 = 50.0;
    let pcm = &hit.pcm[..hit.pcm.len().min(WINDOW)];
    let total: f64 = pcm.iter().copied().map(energy).sum();
    let likeness = |lag: usize| {
        let products = pcm.iter().zip(&pcm[lag..]).map(|(&a, &b)| f64::from(a) * f64::from(b));
        products.sum::<f64>() / total.max(1.0)
    };
    let longest = ((hit.rate / LOWEST_HZ) as usize).min(pcm.len() / 2);
    // Any sound is like itself a moment later.
    let after_first_dip = (1..longest).map(likeness).skip_while(|&value| value > 0.0);
    after_first_dip.fold(0.0, f64::max)
}

/// The time by which nine tenths of the energy has come.
fn seconds(hit: &Patch) -> f64 {
    let mut left = 0.9 * hit.pcm.iter().copied().map(energy).sum::<f64>();
    for (index, &value) in hit.pcm.iter().enumerate() {
        left -= energy(value);
        if left <= 0.0 {
            return index as f64 / hit.rate;
        }
    }
    hit.pcm.len() as f64 / hit.rate
}
