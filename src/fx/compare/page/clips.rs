//! The sounds inside a page, each once.

use std::collections::HashMap;

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;

use crate::error::Result;
use crate::fx::play::Clip;
use crate::fx::{Effects, Row};

/// The columns of a waveform.
const WAVEFORM_WIDTH: usize = 90;
/// How far a waveform reaches above its middle, and below.
const WAVEFORM_REACH: i32 = 19;
/// The most sound in one page. Effects after that have a waveform but no play button.
const MAX_AUDIO_BYTES: usize = 96 << 20;

/// What a page shows of one sound.
pub(super) struct Stored {
    /// Its line in [`Clips::into_text`], if there was room.
    pub(super) place: Option<usize>,
    /// An SVG element.
    pub(super) waveform: String,
    pub(super) seconds: f64,
}

/// All that a row's sound depends on.
#[derive(PartialEq, Eq, Hash)]
struct Key {
    side: usize,
    bank: Option<u32>,
    volume: u32,
    note: Option<i32>,
}

#[derive(Default)]
pub(super) struct Clips {
    stored: HashMap<Key, Stored>,
    /// Each clip's place in `files`.
    places: HashMap<Clip, usize>,
    /// WAV files in Base64.
    files: Vec<String>,
    audio_bytes: usize,
}

impl Clips {
    /// The sound of a row of the game at `side`.
    pub(super) fn of(&mut self, side: usize, game: &Effects, row: &Row) -> Result<&Stored> {
        let key = || Key { side, bank: row.bank, volume: row.heard_volume(), note: row.note };
        if !self.stored.contains_key(&key()) {
            let clip = game.clip(row)?;
            let stored = Stored {
                waveform: waveform(&clip.samples),
                seconds: clip.samples.len() as f64 / f64::from(clip.rate),
                place: self.store(clip),
            };
            self.stored.insert(key(), stored);
        }
        Ok(&self.stored[&key()])
    }

    fn store(&mut self, clip: Clip) -> Option<usize> {
        if self.places.contains_key(&clip) || self.audio_bytes > MAX_AUDIO_BYTES {
            return self.places.get(&clip).copied();
        }
        let place = self.files.len();
        self.audio_bytes += clip.samples.len();
        self.files.push(STANDARD.encode(crate::wav::mono(&clip.samples, clip.rate, None)));
        self.places.insert(clip, place);
        Some(place)
    }

    /// A line for each WAV file.
    pub(super) fn into_text(self) -> String {
        self.files.join("\n")
    }
}

/// A stroke for each column, from its lowest sample to its highest. It fills the height whatever
/// the level.
fn waveform(samples: &[i8]) -> String {
    let peak = samples.iter().map(|sample| i32::from(*sample).abs()).max().unwrap_or(0).max(1);
    let columns = samples.chunks(samples.len().div_ceil(WAVEFORM_WIDTH).max(1));
    let stroke = |(x, column): (usize, &[i8])| {
        let high = column.iter().copied().fold(0, i8::max);
        let low = column.iter().copied().fold(0, i8::min);
        let [top, bottom] = [high, low].map(|value| -WAVEFORM_REACH * i32::from(value) / peak);
        format!("M{x} {top}V{}", bottom + 1)
    };
    let path: String = columns.enumerate().map(stroke).collect();
    let height = 2 * (WAVEFORM_REACH + 1);
    format!(
        "<svg viewBox=\"0 -{} {WAVEFORM_WIDTH} {height}\" preserveAspectRatio=\"none\"><path d=\"{path}\"/></svg>",
        height / 2
    )
}
