//! One gain for a whole album, so that its songs keep their levels among themselves.

use ebur128::{EbuR128, Mode};
use rayon::prelude::*;

use super::Recording;
use crate::error::{Error, Result};
use crate::render::Renderer;

/// Leaves room for the peaks that lie between samples.
const PEAK_DB: f64 = -1.0;
/// As in ReplayGain 2.
const LOUDNESS_LUFS: f64 = -18.0;

/// What to bring an album's level to.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Normalization {
    /// The highest sample at -1 dBFS.
    Peak,
    /// An EBU R 128 loudness of -18 LUFS, or less if the highest sample would pass -1 dBFS.
    Loudness,
}

impl Normalization {
    /// Renders the recordings, in parallel, and gives the factor for their gains. It is 1 for
    /// silence. A recording that cannot be rendered is left out: writing it will say why.
    pub fn gain<'a>(self, recordings: impl IntoIterator<Item = &'a Recording>) -> f32 {
        let recordings: Vec<_> = recordings.into_iter().collect();
        let measured: Vec<_> =
            recordings.par_iter().filter_map(|it| self.measure(it).ok()).collect();
        let peak = measured.iter().map(|(peak, _)| *peak).fold(0.0, f32::max);
        let mut decibels = PEAK_DB - 20.0 * f64::from(peak).log10();
        if self == Self::Loudness {
            let loudness =
                EbuR128::loudness_global_multiple(measured.iter().map(|(_, meter)| meter));
            decibels = decibels.min(loudness.map_or(f64::INFINITY, |lufs| LOUDNESS_LUFS - lufs));
        }
        if decibels.is_finite() { 10_f64.powf(decibels / 20.0) as f32 } else { 1.0 }
    }

    fn measure(self, recording: &Recording) -> Result<(f32, EbuR128)> {
        let mut renderer = Renderer::new(&recording.cue, &recording.options)?;
        // The histogram keeps memory constant.
        let meter = EbuR128::new(
            renderer.channels() as u32,
            renderer.sample_rate(),
            Mode::I | Mode::HISTOGRAM,
        );
        let (mut peak, mut meter) = (0.0, meter.map_err(Error::request)?);
        while let Some(block) = renderer.next_block() {
            peak = block.iter().map(|value| value.abs()).fold(peak, f32::max);
            if self == Self::Loudness {
                meter.add_frames_f32(block).map_err(Error::request)?;
            }
        }
        Ok((peak, meter))
    }
}
