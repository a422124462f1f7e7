//! Gives each drum a key of the General MIDI kit, by how bright and how long it is.

use std::collections::BTreeSet;
use std::f64::consts::TAU;

use super::Patch;

#[derive(Debug, Clone, Copy)]
pub(in crate::export) struct Drum {
    pub(super) name: &'static str,
    pub(in crate::export) key: u8,
    /// The gain of its recording.
    pub(in crate::export) gain: f32,
}

/// The keys that are taken.
#[derive(Debug, Default)]
pub(super) struct Kit(BTreeSet<u8>);

impl Kit {
    /// `None` once all 128 keys are taken.
    pub(super) fn place(&mut self, hit: &Patch) -> Option<Drum> {
        let (name, fitting): (_, &[u8]) = match (brightness_hz(hit), seconds(hit)) {
            (_, 1.0..) => ("Effect", &[]),
            (..450.0, _) => ("Kick", &[36, 35, 41, 43, 45, 47]),
            (..3000.0, _) => ("Snare", &[38, 40, 39, 37, 48, 50]),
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
