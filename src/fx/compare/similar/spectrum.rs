//! A quick test of whether two samples could be one recording, and at what ratio of rates.
//!
//! On a logarithmic axis, resampling only slides a spectrum, and trimming and gain hardly change
//! it. So one sample's peaks are slid along the other's spectrum.

use realfft::RealFftPlanner;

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
/// Detail is stored with this root mean square, and peaks with this norm. A score of `PEAKS` products
/// of them then fits 16 bits.
const DETAIL_RMS: f32 = 12.0;
const DETAIL_LIMIT: f32 = 127.0;
const PEAK_NORM: f32 = 48.0;

pub(super) struct Spectrum {
    /// How far each bin stands out, with `MAX_SHIFT` zeros on each side.
    detail: Vec<i16>,
    /// The bins that stand out most, with their weights.
    peaks: Vec<(usize, i16)>,
}

/// A ratio of rates, and how well two spectra agree at it.
#[derive(Debug, Clone, Copy)]
pub(super) struct Guess {
    pub(super) score: i16,
    /// Samples of the second for each of the first, as a power of two.
    pub(super) octaves: f32,
}

/// How well two spectra agree at each slide.
pub(super) struct Scores {
    scores: [i16; SHIFTS],
    pub(super) highest: i16,
}

impl Spectrum {
    pub(super) fn of(samples: &[f32], planner: &mut RealFftPlanner<f32>) -> Self {
        let detail = detail(&magnitudes(&samples[..samples.len().min(MAX_LEN)], planner));
        let is_peak =
            |&bin: &usize| detail[bin] > detail[bin - 1].max(0.0) && detail[bin] >= detail[bin + 1];
        let mut peaks: Vec<_> = (1..BINS - 1).filter(is_peak).collect();
        peaks.sort_by(|&a, &b| detail[b].total_cmp(&detail[a]));
        peaks.truncate(PEAKS);
        let norm = peaks.iter().map(|&bin| detail[bin].powi(2)).sum::<f32>().sqrt();
        let peaks = peaks.iter().map(|&bin| (bin, (PEAK_NORM * detail[bin] / norm).round() as i16));
        let rms = (detail.iter().map(|value| value * value).sum::<f32>() / BINS as f32).sqrt();
        let stored = detail
            .iter()
            .map(|value| (DETAIL_RMS * value / rms).clamp(-DETAIL_LIMIT, DETAIL_LIMIT) as i16);
        let margin = [0; MAX_SHIFT];
        Self {
            detail: margin.into_iter().chain(stored).chain(margin).collect(),
            peaks: peaks.collect(),
        }
    }

    pub(super) fn slide(&self, other: &Self) -> Scores {
        let (scores, highest) = super::slide::weighted_sums(&self.peaks, &other.detail);
        Scores { scores, highest }
    }
}

impl Scores {
    /// The score at a ratio that something else suggests.
    pub(super) fn at(&self, octaves: f32) -> Option<Guess> {
        let place = MAX_SHIFT as f32 - octaves * BINS_PER_OCTAVE as f32;
        let around =
            self.scores.get(place as usize..)?.first_chunk::<2>().filter(|_| place >= 0.0)?;
        Some(Guess { score: around[0].max(around[1]), octaves })
    }

    /// The ratio with the highest score.
    pub(super) fn best(&self) -> Guess {
        let score = self.highest;
        let place = self.scores.iter().position(|&other| other == score).unwrap_or(MAX_SHIFT);
        let between = match self.scores.get(place.saturating_sub(1)..place + 2) {
            Some(&[before, at, after]) => {
                super::align::vertex([before, at, after].map(f32::from)).0
            }
            _ => 0.0,
        };
        Guess {
            score,
            octaves: (MAX_SHIFT as f32 - place as f32 - between) / BINS_PER_OCTAVE as f32,
        }
    }
}

/// The spectrum's top eight octaves, on a logarithmic axis.
fn magnitudes(samples: &[f32], planner: &mut RealFftPlanner<f32>) -> Vec<f32> {
    let transform = planner.plan_fft_forward((2 * samples.len()).max(8192).next_power_of_two());
    let (mut input, mut output) = (transform.make_input_vec(), transform.make_output_vec());
    input[..samples.len()].copy_from_slice(samples);
    transform.process(&mut input, &mut output).expect("the plan made the buffers");
    let top = (output.len() - 1) as f32;
    let edge = |bin: usize| top * ((bin as f32 - BINS as f32) / BINS_PER_OCTAVE as f32).exp2();
    let magnitude = |bin: usize| {
        // A triangle over the bin's neighbours, or over the transform's where those are further apart.
        let (middle, reach) = (edge(bin), (edge(bin + 1) - edge(bin)).max(1.0));
        let lines = (middle - reach).ceil() as usize..=(middle + reach).min(top) as usize;
        let weight = |line: usize| 1.0 - (line as f32 - middle).abs() / reach;
        let power: f32 = lines.map(|line| weight(line).max(0.0) * output[line].norm_sqr()).sum();
        (power / reach).sqrt()
    };
    (0..BINS).map(magnitude).collect()
}

/// Takes out the tone colour, which lookalikes share, without raising the noise of quiet bands.
fn detail(magnitudes: &[f32]) -> Vec<f32> {
    let floor = magnitudes.iter().sum::<f32>() / BINS as f32 + f32::MIN_POSITIVE;
    let mut sums = vec![0.0];
    sums.extend(magnitudes.iter().scan(0.0, |sum, &value| {
        *sum += f64::from(value);
        Some(*sum)
    }));
    let stands_out = |bin: usize| {
        let (start, end) = (bin.saturating_sub(SURROUNDINGS), BINS.min(bin + SURROUNDINGS + 1));
        let mean = (sums[end] - sums[start]) as f32 / (end - start) as f32;
        (magnitudes[bin] - mean) / (mean + floor)
    };
    (0..BINS).map(stands_out).collect()
}
