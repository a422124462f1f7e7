//! Levels and a spectrum that rise at once and fall smoothly.

use std::f32::consts::TAU;
use std::sync::Arc;

use realfft::{RealFftPlanner, RealToComplex};

use crate::playback::{Snapshot, VoiceView};

pub(crate) const LOWEST_HZ: f32 = 40.0;
pub(crate) const HIGHEST_HZ: f32 = 16_000.0;
/// What an empty bar of the spectrum and a full one stand for.
const SPECTRUM_DB: (f32, f32) = (-62.0, -14.0);
/// Music falls off towards the treble about this much, so with it a good mix looks level.
const TILT_DB_PER_OCTAVE: f32 = 3.0;
/// How far below the loudest voice a meter is empty.
const METER_DB: f32 = 30.0;
/// Of a bar's whole length, each second.
const FALL: f32 = 1.8;
/// What is left after a second of the loudest voice's memory.
const LOUDEST_MEMORY: f32 = 0.93;
/// Quieter songs than this are not magnified any further.
const QUIETEST: f32 = 0.04;

pub(crate) struct Meters {
    /// From 0 to 1, for each voice of the snapshot.
    levels: Vec<f32>,
    /// The recent peak of the loudest channel, which fills a scope.
    loudest: f32,
    /// From 0 to 1, for each frequency of the transform.
    bins: Vec<f32>,
    bin_hz: f32,
    /// In dB, for each of those that is shown.
    tilts: Vec<f32>,
    transform: Arc<dyn RealToComplex<f32>>,
    window: Vec<f32>,
}

impl Default for Meters {
    fn default() -> Self {
        let hann = |index| 0.5 - 0.5 * (TAU * index as f32 / Snapshot::SAMPLES as f32).cos();
        Self {
            levels: Vec::new(),
            loudest: QUIETEST,
            bins: vec![0.0; Snapshot::SAMPLES / 2 + 1],
            bin_hz: 1.0,
            tilts: Vec::new(),
            transform: RealFftPlanner::new().plan_fft_forward(Snapshot::SAMPLES),
            window: (0..Snapshot::SAMPLES).map(hann).collect(),
        }
    }
}

impl Meters {
    /// `seconds` have passed since the last time.
    pub(crate) fn update(&mut self, now: Option<&Snapshot>, seconds: f32) {
        let Some(now) = now else {
            self.levels.clear();
            self.bins.fill(0.0);
            return;
        };
        let peaks: Vec<f32> = now.voices.iter().map(peak).collect();
        let remembered = (self.loudest * LOUDEST_MEMORY.powf(seconds)).max(QUIETEST);
        self.loudest = peaks.iter().copied().fold(remembered, f32::max);
        self.levels.resize(peaks.len(), 0.0);
        for (level, peak) in self.levels.iter_mut().zip(peaks) {
            follow(level, 1.0 + decibels(peak / self.loudest) / METER_DB, seconds);
        }
        self.update_spectrum(now, seconds);
    }

    fn update_spectrum(&mut self, now: &Snapshot, seconds: f32) {
        let mut input: Vec<f32> =
            now.samples.iter().zip(&self.window).map(|(a, b)| a * b).collect();
        let mut output = self.transform.make_output_vec();
        if self.transform.process(&mut input, &mut output).is_err() {
            return;
        }
        let bin_hz = now.sample_rate as f32 / Snapshot::SAMPLES as f32;
        if self.bin_hz != bin_hz {
            self.bin_hz = bin_hz;
            let tilt = |index| TILT_DB_PER_OCTAVE * (index as f32 * bin_hz / 1000.0).log2();
            self.tilts = (0..=(HIGHEST_HZ / bin_hz) as usize + 1).map(tilt).collect();
        }
        let (floor, ceiling) = SPECTRUM_DB;
        for ((bin, value), tilt) in self.bins.iter_mut().zip(output).zip(&self.tilts).skip(1) {
            let amplitude = value.norm_sqr().sqrt() * 4.0 / Snapshot::SAMPLES as f32;
            follow(bin, (decibels(amplitude) + tilt - floor) / (ceiling - floor), seconds);
        }
    }

    pub(crate) fn level(&self, voice: usize) -> f32 {
        self.levels.get(voice).copied().unwrap_or(0.0)
    }

    pub(crate) fn scope_gain(&self) -> f32 {
        1.0 / self.loudest
    }

    /// The spectrum's height over a span of its width, where 0 to 1 covers each octave alike.
    pub(crate) fn band(&self, from: f32, to: f32) -> f32 {
        let bin = |at: f32| LOWEST_HZ * (HIGHEST_HZ / LOWEST_HZ).powf(at) / self.bin_hz;
        let height = |index: usize| self.bins.get(index).copied().unwrap_or(0.0);
        // In the bass a bar is narrower than a bin, and lies on the slope between two.
        let middle = bin((from + to) / 2.0);
        let (below, above) = (height(middle as usize), height(middle as usize + 1));
        let within = bin(from).ceil() as usize..bin(to).ceil() as usize;
        within.map(height).fold(below + (above - below) * middle.fract(), f32::max)
    }
}

fn peak(voice: &VoiceView) -> f32 {
    voice.scope.iter().fold(0.0, |peak, value| value.abs().max(peak))
}

fn decibels(ratio: f32) -> f32 {
    20.0 * ratio.max(1e-6).log10()
}

fn follow(shown: &mut f32, real: f32, seconds: f32) {
    *shown = real.max(*shown - FALL * seconds).clamp(0.0, 1.0);
}
