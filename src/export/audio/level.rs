//! Measuring an album, so that its songs keep their levels among themselves.

use ebur128::{Channel, EbuR128, Mode};
use rayon::prelude::*;

use super::metadata::Level;
use super::{Recording, ReplayGain};
use crate::error::{Error, Result};
use crate::render::Renderer;

/// Leaves room for the peaks that lie between samples.
const PEAK_DB: f64 = -1.0;
/// As in ReplayGain 2.
const LOUDNESS_LUFS: f64 = -18.0;

/// What to bring an album's level to.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Normalization {
    /// The highest sample at -1 dBFS.
    Peak,
    /// An EBU R 128 loudness of -18 LUFS, or less if the highest sample would pass -1 dBFS. Mono
    /// is measured as it is heard, on two speakers.
    Loudness,
}

impl Normalization {
    /// Renders the recordings, in parallel, and gives the factor for their gains. It is 1 for
    /// silence. A recording that cannot be rendered is left out: writing it will say why.
    pub(crate) fn gain<'a>(self, recordings: impl IntoIterator<Item = &'a Recording>) -> f32 {
        let recordings: Vec<_> = recordings.into_iter().collect();
        // Above a gain of 1 the limiter would hide how high the peaks are.
        let trial_gain = 1.0 / recordings.iter().map(|it| it.options.gain).fold(1.0, f32::max);
        let measure = |recording: &&Recording| {
            Measurement::of(recording, trial_gain, self == Self::Loudness).ok()
        };
        let measurements: Vec<_> = recordings.par_iter().filter_map(measure).collect();
        let album = level_of(&measurements);
        let mut decibels = PEAK_DB - 20.0 * f64::from(album.peak).log10();
        if self == Self::Loudness {
            decibels = decibels.min(LOUDNESS_LUFS - album.lufs);
        }
        if decibels.is_finite() { trial_gain * 10_f64.powf(decibels / 20.0) as f32 } else { 1.0 }
    }
}

impl ReplayGain {
    /// Renders an album, in parallel, and gives the levels for each of its recordings. One that is
    /// silent, or cannot be rendered, has none.
    pub fn of_album(recordings: &[Recording]) -> Vec<Option<Self>> {
        let measurements: Vec<_> =
            recordings.par_iter().map(|it| Measurement::of(it, 1.0, true).ok()).collect();
        let album = level_of(measurements.iter().flatten());
        let levels = |measurement: &Option<Measurement>| {
            let track = level_of(measurement);
            track.lufs.is_finite().then_some(Self { track, album })
        };
        measurements.iter().map(levels).collect()
    }
}

struct Measurement {
    peak: f32,
    meter: EbuR128,
}

impl Measurement {
    fn of(recording: &Recording, gain: f32, needs_loudness: bool) -> Result<Self> {
        let mut options = recording.options.clone();
        options.gain *= gain;
        let mut renderer = Renderer::new(&recording.cue, &options)?;
        let channels = renderer.channels() as u32;
        // The histogram keeps memory constant.
        let mut meter = EbuR128::new(channels, renderer.sample_rate(), Mode::I | Mode::HISTOGRAM)
            .map_err(Error::request)?;
        if channels == 1 {
            meter.set_channel(0, Channel::DualMono).map_err(Error::request)?;
        }
        let mut peak = 0.0;
        while let Some(block) = renderer.next_block() {
            peak = block.iter().map(|value| value.abs()).fold(peak, f32::max);
            if needs_loudness {
                meter.add_frames_f32(block).map_err(Error::request)?;
            }
        }
        Ok(Self { peak, meter })
    }
}

/// The loudness of silence is minus infinity.
fn level_of<'a>(measurements: impl IntoIterator<Item = &'a Measurement> + Clone) -> Level {
    let meters = measurements.clone().into_iter().map(|it| &it.meter);
    Level {
        lufs: EbuR128::loudness_global_multiple(meters).unwrap_or(f64::NEG_INFINITY),
        peak: measurements.into_iter().map(|it| it.peak).fold(0.0, f32::max),
    }
}
