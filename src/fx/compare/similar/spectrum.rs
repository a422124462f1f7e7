//! A quick test of whether two samples could be one recording, and at what ratio of rates.
//!
//! On a logarithmic axis, resampling only slides a spectrum, and trimming and gain hardly change
//! it. So one sample's peaks are slid along the other's spectrum.

use std::sync::LazyLock;

use realfft::RealFftPlanner;

use super::Waveform;
use super::align::vertex;

const BINS_PER_OCTAVE: usize = 192;
const BINS: usize = 8 * BINS_PER_OCTAVE;
/// The furthest slide: rates may differ by a factor of a little over 3.
const MAX_SHIFT: usize = 320;
const SHIFTS: usize = 2 * MAX_SHIFT;
const PEAKS: usize = 24;
/// Only the start of a longer sample is looked at.
const MAX_LEN: usize = 1 << 16;
/// A bin stands out against the mean of this many on each side.
const SURROUNDINGS: usize = BINS_PER_OCTAVE / 3;
/// Detail is stored with this root mean square, and a sample's peaks have weights of this norm. A
/// score then spans most of a byte, up from [`NO_SCORE`].
const DETAIL_RMS: f32 = 12.0;
const PEAK_NORM: f32 = 0.7;
const NO_SCORE: i8 = -112;
/// A peak's weight is rounded to one of these, so that a score is a sum without products.
const WEIGHTS: [f32; 10] = [0.03, 0.06, 0.09, 0.12, 0.15, 0.19, 0.25, 0.33, 0.44, 0.6];
/// The bins, with room for the furthest slide on each side.
const LANE: usize = BINS + SHIFTS;

pub(super) struct Spectrum {
    /// How far each bin stands out.
    detail: Vec<i8>,
    /// The bins that stand out most, each as its place in the lane of a [`Track`] for its weight.
    peaks: Vec<u16>,
}

/// A spectrum that others are slid along: its detail in a lane for each of the [`WEIGHTS`].
pub(super) struct Track(Vec<i8>);

/// A ratio of rates, and how well two spectra agree at it.
#[derive(Debug, Clone, Copy)]
pub(super) struct Guess {
    pub(super) score: i8,
    /// Samples of the second for each of the first, as a power of two.
    pub(super) octaves: f32,
}

/// How well two spectra agree at each slide.
pub(super) struct Scores {
    scores: [i8; SHIFTS],
    pub(super) highest: i8,
}

impl Spectrum {
    pub(super) fn of(waveform: Waveform<'_>, planner: &mut RealFftPlanner<f32>) -> Self {
        let detail = detail(&magnitudes(&waveform.start(MAX_LEN), planner));
        let is_peak =
            |&bin: &usize| detail[bin] > detail[bin - 1].max(0.0) && detail[bin] >= detail[bin + 1];
        let mut peaks: Vec<_> = (1..BINS - 1).filter(is_peak).collect();
        peaks.sort_by(|&a, &b| detail[b].total_cmp(&detail[a]));
        peaks.truncate(PEAKS);
        let norm = peaks.iter().map(|&bin| detail[bin].powi(2)).sum::<f32>().sqrt();
        let place = |bin: usize| {
            let weight = PEAK_NORM * detail[bin] / norm;
            // A peak that is closer to nothing than to the least weight is left out.
            let mut lane = None;
            let mut error = weight;
            for (index, rounded) in WEIGHTS.into_iter().enumerate() {
                if (rounded - weight).abs() < error {
                    lane = Some(index);
                    error = (rounded - weight).abs();
                }
            }
            Some((lane? * LANE + bin) as u16)
        };
        let rms = (detail.iter().map(|value| value * value).sum::<f32>() / BINS as f32).sqrt();
        Self {
            peaks: peaks.into_iter().filter_map(place).collect(),
            detail: detail.iter().map(|value| (DETAIL_RMS * value / rms) as i8).collect(),
        }
    }

    pub(super) fn track(&self) -> Track {
        let mut lanes = vec![0; WEIGHTS.len() * LANE];
        for (lane, weight) in lanes.chunks_mut(LANE).zip(WEIGHTS) {
            // In 256ths, since rounding a float is slow.
            let weight = (256.0 * weight) as i16;
            for (value, &detail) in lane[MAX_SHIFT..].iter_mut().zip(&self.detail) {
                *value = ((weight * i16::from(detail) + 128) >> 8) as i8;
            }
        }
        Track(lanes)
    }

    pub(super) fn slide(&self, track: &Track) -> Scores {
        let (scores, highest) = super::slide::sums(&self.peaks, &track.0, NO_SCORE);
        Scores { scores, highest }
    }
}

impl Scores {
    /// The score at a ratio that something else suggests.
    pub(super) fn at(&self, octaves: f32) -> Option<Guess> {
        let place = MAX_SHIFT as f32 - octaves * BINS_PER_OCTAVE as f32;
        if place < 0.0 {
            return None;
        }
        let [below, above] = *self.scores.get(place as u32 as usize..)?.first_chunk()?;
        Some(Guess { score: below.max(above), octaves })
    }

    /// The ratio with the highest score.
    pub(super) fn best(&self) -> Guess {
        let score = self.highest;
        let bytes = bytemuck::cast_slice(&self.scores);
        let place = memchr::memchr(score.cast_unsigned(), bytes).unwrap_or(MAX_SHIFT);
        let between = match self.scores.get(place.saturating_sub(1)..place + 2) {
            Some(&[before, at, after]) => vertex([before, at, after].map(f32::from)).distance,
            _ => 0.0,
        };
        Guess {
            score,
            octaves: (MAX_SHIFT as f32 - place as f32 - between) / BINS_PER_OCTAVE as f32,
        }
    }
}

/// The middle of each bin and of the one after the last, as a part of the highest frequency.
static FREQUENCIES: LazyLock<Vec<f32>> = LazyLock::new(|| {
    (0..=BINS).map(|bin| ((bin as f32 - BINS as f32) / BINS_PER_OCTAVE as f32).exp2()).collect()
});

/// The spectrum's top eight octaves, on a logarithmic axis.
fn magnitudes(samples: &[f32], planner: &mut RealFftPlanner<f32>) -> Vec<f32> {
    let transform = planner.plan_fft_forward((2 * samples.len()).max(8192).next_power_of_two());
    let mut input = transform.make_input_vec();
    let mut output = transform.make_output_vec();
    input[..samples.len()].copy_from_slice(samples);
    transform.process(&mut input, &mut output).expect("the plan made the buffers");
    let top = (output.len() - 1) as f32;
    let edge = |bin: usize| top * FREQUENCIES[bin];
    let magnitude = |bin: usize| {
        // A triangle over the bin's neighbours, or over the transform's where those are further apart.
        let middle = edge(bin);
        let reach = (edge(bin + 1) - middle).max(1.0);
        let slope = 1.0 / reach;
        let first = (middle - reach) as usize + 1;
        let mut distance = first as f32 - middle;
        let mut power = 0.0;
        for line in &output[first..=(middle + reach).min(top) as usize] {
            power += (1.0 - distance.abs() * slope).max(0.0) * line.norm_sqr();
            distance += 1.0;
        }
        (power / reach).sqrt()
    };
    (0..BINS).map(magnitude).collect()
}

/// Takes out the tone colour, which lookalikes share, without raising the noise of quiet bands.
fn detail(magnitudes: &[f32]) -> Vec<f32> {
    let floor = magnitudes.iter().sum::<f32>() / BINS as f32 + f32::MIN_POSITIVE;
    let mut sums = vec![0.0];
    for (bin, &value) in magnitudes.iter().enumerate() {
        sums.push(sums[bin] + f64::from(value));
    }
    let stands_out = |bin: usize| {
        let start = bin.saturating_sub(SURROUNDINGS);
        let end = BINS.min(bin + SURROUNDINGS + 1);
        let mean = (sums[end] - sums[start]) as f32 / (end - start) as f32;
        (magnitudes[bin] - mean) / (mean + floor)
    };
    (0..BINS).map(stands_out).collect()
}
