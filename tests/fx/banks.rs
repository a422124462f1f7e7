//! Invented banks of any size, whose true matches are known. The benchmark uses them too.

use std::collections::BTreeSet;
use std::f64::consts::TAU;
use std::sync::Arc;

use gaxdeck::fx::Match;
use gaxdeck::game::{Game, OpenOptions};
use gaxdeck::gax::FxBank;

const RATE: f64 = 16_000.0;

/// The same numbers on every run.
pub(crate) struct Random(pub(crate) u64);

impl Random {
    /// From 0 to 1.
    fn next(&mut self) -> f64 {
        self.0 = self.0.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
        (mixed >> 11) as f64 / (1_u64 << 53) as f64
    }

    fn between(&mut self, low: f64, high: f64) -> f64 {
        low + (high - low) * self.next()
    }

    pub(crate) fn bytes(mut self) -> impl Iterator<Item = u8> {
        std::iter::repeat_with(move || (self.next() * 256.0) as u8)
    }
}

/// Recording `number`: a dying burst of coloured noise, of partials, or of a wavering sweep.
fn recording(number: usize, mean_len: usize) -> Vec<f64> {
    let mut random = Random(number as u64 * 7919);
    let len = (mean_len as f64 * random.between(0.4, 1.6)) as usize;
    let (pitch, decay) = (TAU * random.between(150.0, 1500.0) / RATE, random.between(1.0, 5.0));
    let partials = [0; 4].map(|_| (pitch * random.between(0.5, 2.5), random.between(0.4, 1.0)));
    let (sweep, waver) = (random.between(-0.6, 1.0), random.between(0.001, 0.01));
    let (mut before, mut phase) = ([0.0; 2], 0.0);
    let sample = |index: usize| {
        let (time, part) = (index as f64, index as f64 / len as f64);
        let value = match number % 3 {
            0 => {
                let value =
                    random.between(-1.0, 1.0) + 1.8 * pitch.cos() * before[0] - 0.81 * before[1];
                before = [value, before[0]];
                value
            }
            1 => partials.iter().map(|(pitch, level)| level * (pitch * time).sin()).sum(),
            _ => {
                phase += pitch * (1.0 + sweep * part + 0.05 * (waver * time).sin());
                phase.sin() + 0.4 * (2.0 * phase).sin()
            }
        };
        value * (-decay * part).exp()
    };
    let samples: Vec<f64> = (0..len).map(sample).collect();
    let peak = samples.iter().fold(0.0, |peak, value| value.abs().max(peak));
    samples.into_iter().map(|value| 120.0 * value / peak).collect()
}

/// A game's copy of a recording, and its rate. It is always at another gain, and half the time
/// each it is trimmed, and resampled. A third of the resampled ones are not retuned to suit.
fn edit(source: &[f64], random: &mut Random) -> (Vec<i8>, u32) {
    let len = source.len() as f64 - 2.0;
    let is_trimmed = random.next() < 0.5;
    let (start, end) =
        if is_trimmed { (random.between(0.0, 0.08), random.between(0.7, 1.0)) } else { (0.0, 1.0) };
    let ratio = if random.next() < 0.5 { random.between(0.6, 1.4) } else { 1.0 };
    let (gain, first) = (random.between(0.5, 1.0), (start * len).floor());
    let sample = |index: usize| {
        let at = first + index as f64 / ratio;
        let (before, after) = (source[at as usize], source[at as usize + 1]);
        (gain * (before + (after - before) * at.fract())).round() as i8
    };
    let samples = (0..((end - start) * len * ratio) as usize).map(sample).collect();
    (samples, if random.next() < 0.67 { RATE * ratio } else { RATE } as u32)
}

pub(crate) struct Invented {
    pub(crate) bank: Arc<FxBank>,
    /// The recording behind each effect, from bank number 1.
    recordings: Vec<usize>,
}

impl Invented {
    /// A bank of `effects` recordings out of the first `pool`.
    pub(crate) fn new(seed: u64, effects: usize, pool: usize, mean_len: usize) -> Self {
        let mut random = Random(seed << 32);
        let mut recordings: Vec<_> = (0..pool).collect();
        recordings.sort_by_cached_key(|_| random.next().to_bits());
        recordings.truncate(effects);
        let folder = tempfile::tempdir().unwrap();
        let mut list = String::new();
        for (number, &source) in (1..).zip(&recordings) {
            let (samples, sample_rate) = edit(&recording(source, mean_len), &mut random);
            let sample_format = hound::SampleFormat::Int;
            let spec =
                hound::WavSpec { channels: 1, sample_rate, bits_per_sample: 8, sample_format };
            let mut wav =
                hound::WavWriter::create(folder.path().join(format!("{number}.wav")), spec)
                    .unwrap();
            samples.into_iter().for_each(|sample| wav.write_sample(sample).unwrap());
            wav.finalize().unwrap();
            list += &format!("[effect.{number}]\nsample = \"{number}.wav\"\n");
        }
        let manifest = "format = 1\ndriver = \"3.05A\"\neffects = [\"effects.toml\"]\n";
        std::fs::write(folder.path().join("effects.toml"), list).unwrap();
        std::fs::write(folder.path().join("project.toml"), manifest).unwrap();
        let game = Game::open(folder.path(), &OpenOptions::default()).unwrap();
        Self { bank: Arc::clone(&game.fx_banks()[0]), recordings }
    }

    /// The true matches with `other`, how many of them were found, and how many others.
    pub(crate) fn score(&self, other: &Self, found: &[Match]) -> [usize; 3] {
        let own: BTreeSet<_> = self.recordings.iter().collect();
        let wanted = other.recordings.iter().filter(|recording| own.contains(recording)).count();
        let is_true = |one: &&Match| {
            self.recordings[usize::from(one.a.0) - 1] == other.recordings[usize::from(one.b.0) - 1]
        };
        let right = found.iter().filter(is_true).count();
        [wanted, right, found.len() - right]
    }
}
