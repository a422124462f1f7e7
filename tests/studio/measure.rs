//! Levels, steps and spectra.

use std::f64::consts::TAU;
use std::sync::{Arc, LazyLock};

use realfft::{RealFftPlanner, RealToComplex};

pub(crate) fn decibels(power_ratio: f64) -> f64 {
    10.0 * power_ratio.log10()
}

pub(crate) fn power(sound: &[f32]) -> f64 {
    sound.iter().map(|&it| f64::from(it).powi(2)).sum::<f64>() / sound.len() as f64
}

pub(crate) fn peak(sound: &[f32]) -> f32 {
    sound.iter().map(|it| it.abs()).max_by(f32::total_cmp).unwrap()
}

pub(crate) fn largest_step(sound: &[f32]) -> f32 {
    peak(&sound.windows(2).map(|pair| pair[1] - pair[0]).collect::<Vec<_>>())
}

/// The largest change of slope, which shows up even a small click in a low tone.
pub(crate) fn largest_kink(sound: &[f32]) -> f32 {
    peak(&sound.windows(3).map(|it| it[0] - 2.0 * it[1] + it[2]).collect::<Vec<_>>())
}

/// The power in each bin of a sound's last [`Self::LEN`] samples.
pub(crate) struct Spectrum {
    bins: Vec<f64>,
    bin_hz: f64,
}

/// The square of a Blackman window, whose leakage is far below what is measured here.
static WINDOW: LazyLock<Vec<f64>> = LazyLock::new(|| {
    let angles = (0..Spectrum::LEN).map(|at| TAU * at as f64 / Spectrum::LEN as f64);
    angles.map(|angle| (0.42 - 0.5 * angle.cos() + 0.08 * (2.0 * angle).cos()).powi(2)).collect()
});
static FFT: LazyLock<Arc<dyn RealToComplex<f64>>> =
    LazyLock::new(|| RealFftPlanner::new().plan_fft_forward(Spectrum::LEN));

impl Spectrum {
    pub(crate) const LEN: usize = 16_384;
    /// The bins on each side of a tone that hold its power.
    const LOBE: f64 = 6.0;

    pub(crate) fn of(sound: &[f32], rate_hz: f64) -> Self {
        let last = sound[sound.len() - Self::LEN..].iter().zip(WINDOW.iter());
        let mut windowed: Vec<_> = last.map(|(&it, weight)| f64::from(it) * weight).collect();
        let mut bins = FFT.make_output_vec();
        FFT.process(&mut windowed, &mut bins).unwrap();
        let scale = 2.0 / (Self::LEN as f64 * WINDOW.iter().map(|it| it * it).sum::<f64>());
        let bins = bins.iter().map(|bin| bin.norm_sqr() * scale).collect();
        Self { bins, bin_hz: rate_hz / Self::LEN as f64 }
    }

    fn lobe(&self, hz: f64) -> std::ops::Range<usize> {
        let bin = |offset: f64| ((hz / self.bin_hz + offset) as usize).min(self.bins.len());
        bin(-Self::LOBE)..bin(Self::LOBE + 1.0)
    }

    pub(crate) fn power_at(&self, hz: f64) -> f64 {
        self.bins[self.lobe(hz)].iter().sum()
    }

    pub(crate) fn power_apart_from(mut self, tones_hz: impl IntoIterator<Item = f64>) -> f64 {
        for hz in tones_hz {
            let lobe = self.lobe(hz);
            self.bins[lobe].fill(0.0);
        }
        self.bins.iter().sum()
    }

    /// The centre of the strongest tone.
    pub(crate) fn strongest_hz(&self) -> f64 {
        let top = (0..self.bins.len()).max_by(|&a, &b| self.bins[a].total_cmp(&self.bins[b]));
        let hz = top.unwrap() as f64 * self.bin_hz;
        let moment: f64 = self.lobe(hz).map(|bin| bin as f64 * self.bins[bin]).sum();
        moment / self.power_at(hz) * self.bin_hz
    }
}
