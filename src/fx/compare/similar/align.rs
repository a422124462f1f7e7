//! Laying one waveform over another to see whether they are the same recording.
//!
//! A loud stretch of the one is searched for in the other. From there the match is followed
//! outwards, which corrects the ratio of rates. What counts is the correlation along one straight
//! line of time, which sounds that are merely alike do not have.

use std::cell::RefCell;

use realfft::RealFftPlanner;

use super::Waveform;
use super::resample::{Resampler, TAPS};

/// The fewest samples that can be told from chance.
pub(super) const MIN_LEN: usize = 128;
const BLOCK: usize = 96;
const ANCHOR: usize = 2 * BLOCK;
/// Only the start of a longer sample is looked at.
const MAX_LEN: usize = 1 << 18;
/// Blocks that the final correlation is taken over.
const MAX_BLOCKS: usize = 48;
/// The share of the shorter sample, and of the longer, that the two must have in common.
const SHARED_OF_SHORTER: f64 = 0.6;
const SHARED_OF_LONGER: f64 = 0.3;
/// How well the loud stretch must fit before the rest is tried, and in how many places.
const PROMISING: f32 = 0.5;
const PLACES: usize = 3;
/// The fraction of a sample by which a block is moved each way to see where it fits best.
const NUDGE: f64 = 0.35;
/// A block with less energy than this is mostly the rounding to 8 bits.
const NOISE_ENERGY: f32 = 16.0 * BLOCK as f32;
/// A line is given up once so many blocks have been followed, and correlate less than this.
const HOPELESS_AFTER: usize = 4;
const HOPELESS: f32 = 0.7;

/// How two waveforms lie over each other.
#[derive(Debug, Clone, Copy)]
pub(super) struct Alignment {
    pub(super) correlation: f32,
    /// Samples of the second for each of the first.
    pub(super) ratio: f64,
}

/// Where sample `n` of the one waveform lies in the other.
#[derive(Debug, Clone, Copy)]
struct Line {
    offset: f64,
    ratio: f64,
}

/// An alignment near `ratio` that is `good_enough`.
pub(super) fn align(
    a: Waveform<'_>,
    b: Waveform<'_>,
    ratio: f64,
    good_enough: &dyn Fn(Alignment) -> bool,
) -> Option<Alignment> {
    // The one at the lower rate stays as it is, and the other is filtered down to it.
    if ratio < 1.0 {
        let turned = |found: Alignment| Alignment { ratio: 1.0 / found.ratio, ..found };
        return align(b, a, 1.0 / ratio, &|found| good_enough(turned(found))).map(turned);
    }
    let slow_len = a.pcm.len().min(MAX_LEN);
    let fast_len = b.pcm.len().min((MAX_LEN as f64 * ratio) as usize);
    let shorter = (slow_len as f64).min(fast_len as f64 / ratio);
    let longer = (slow_len as f64).max(fast_len as f64 / ratio);
    let needed = (SHARED_OF_SHORTER * shorter).max(SHARED_OF_LONGER * longer).max(MIN_LEN as f64);
    if needed > shorter {
        return None;
    }
    let pair =
        Pair { slow: a.start(slow_len), fast: Resampler::new(b, fast_len, ratio as f32), needed };
    let len = ANCHOR.min(shorter as usize / 2);
    let anchor = loudest(&pair.slow, shorter as usize, len);
    let lines = pair.search(anchor, len, ratio).into_iter();
    let mut measured = lines.filter_map(|line| pair.measure(pair.follow(line, anchor + len / 2)?));
    measured.find(|&found| good_enough(found))
}

/// The start of the loudest `len` samples in the middle of the first `within`, which trimming spares.
fn loudest(samples: &[f32], within: usize, len: usize) -> usize {
    let starts = (within / 8..=within * 3 / 4 - len).step_by(len / 4);
    let energy = |start: usize| dot(&samples[start..start + len], &samples[start..start + len]);
    starts
        .map(|start| (energy(start), start))
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map_or(0, |best| best.1)
}

struct Pair {
    slow: Vec<f32>,
    fast: Resampler,
    /// The samples of `slow` that must have a counterpart.
    needed: f64,
}

/// The product of two stretches of waveform, and the energy of each.
#[derive(Clone, Copy, Default)]
struct Sums {
    product: f32,
    own: f32,
    other: f32,
}

impl Sums {
    /// Two dying sweeps can agree while they are loud, so quiet blocks get more than their share.
    fn add_levelled(&mut self, block: Self) {
        let level = (block.own + block.other + NOISE_ENERGY).sqrt();
        let weight = 1.0 / (level * level.sqrt());
        self.product += weight * block.product;
        self.own += weight * block.own;
        self.other += weight * block.other;
    }

    fn correlation(self) -> f32 {
        self.product / (self.own * self.other + f32::MIN_POSITIVE).sqrt()
    }
}

/// A straight line through weighted points, by least squares.
#[derive(Default)]
struct Regression {
    weight: f64,
    x: f64,
    xx: f64,
    y: f64,
    xy: f64,
}

impl Regression {
    fn add(&mut self, x: f64, y: f64, weight: f64) {
        self.weight += weight;
        self.x += weight * x;
        self.xx += weight * x * x;
        self.y += weight * y;
        self.xy += weight * x * y;
    }

    /// One point cannot tell a slope, so a slope of 0 counts a little from the start.
    fn slope(&self) -> f64 {
        let inertia = self.weight * (BLOCK as f64 / 8.0).powi(2);
        let covariance = self.xy - self.x * self.y / self.weight;
        covariance / (self.xx - self.x * self.x / self.weight + inertia)
    }

    fn at_zero(&self) -> f64 {
        (self.y - self.slope() * self.x) / self.weight
    }
}

impl Pair {
    /// The best places for the `len` samples of `slow` from `anchor`.
    fn search(&self, anchor: usize, len: usize, ratio: f64) -> Vec<Line> {
        let fast_len = self.fast.len() as f64 / ratio;
        let first = (anchor as f64 + self.needed - self.slow.len() as f64).max(0.0) as usize;
        let end =
            (anchor as f64 + len as f64 + fast_len - self.needed + 1.0).min(fast_len) as usize;
        let mut other = vec![0.0; end.saturating_sub(first)];
        self.fast.read(first as f64 * ratio, ratio, &mut other);
        let fits = fits(&self.slow[anchor..anchor + len], &other);
        let mut peaks = Vec::new();
        for (place, &[before, fit, after]) in (first + 1..).zip(fits.array_windows()) {
            if fit > PROMISING && fit > before && fit >= after {
                peaks.push((place, vertex([before, fit, after])));
            }
        }
        let best_first =
            |(_, a): &(usize, Vertex), (_, b): &(usize, Vertex)| b.height.total_cmp(&a.height);
        if peaks.len() > PLACES {
            peaks.select_nth_unstable_by(PLACES, best_first);
            peaks.truncate(PLACES);
        }
        peaks.sort_by(best_first);
        let line = |(place, top): (usize, Vertex)| Line {
            offset: (place as f64 + f64::from(top.distance) - anchor as f64) * ratio,
            ratio,
        };
        peaks.into_iter().map(line).collect()
    }

    /// The samples of `slow` that have a counterpart.
    fn shared(&self, line: Line) -> std::ops::Range<usize> {
        let index = |position: usize| ((position as f64 - line.offset) / line.ratio) as usize;
        index(TAPS / 2) + 1..index(self.fast.len().saturating_sub(TAPS / 2)).min(self.slow.len())
    }

    fn block(&self, line: Line, start: usize, end: usize) -> Sums {
        let own = &self.slow[start..end.min(start + BLOCK)];
        let other = &mut [0.0; BLOCK][..own.len()];
        self.fast.read(line.offset + line.ratio * start as f64, line.ratio, other);
        Sums { product: dot(own, other), own: dot(own, own), other: dot(other, other) }
    }

    /// Corrects the line with blocks ever further from `middle`, unless they show it to be false.
    fn follow(&self, first: Line, middle: usize) -> Option<Line> {
        let further = |distance: &isize| Some((distance + BLOCK as isize).max(distance * 3 / 2));
        let distances = std::iter::successors(Some(0), further)
            .take_while(|&far| far < self.slow.len() as isize);
        let mut line = first;
        let mut drift = Regression::default();
        let mut so_far = Sums::default();
        let mut followed = 0;
        for distance in distances.flat_map(|distance| [distance, -distance - BLOCK as isize]) {
            let shared = self.shared(line);
            let Some(start) =
                middle.checked_add_signed(distance).filter(|start| shared.contains(start))
            else {
                continue;
            };
            let blocks = [-NUDGE, 0.0, NUDGE].map(|nudge| {
                let nudged = Line { offset: line.offset + nudge * line.ratio, ..line };
                self.block(nudged, start, shared.end)
            });
            so_far.add_levelled(blocks[1]);
            followed += 1;
            if followed >= HOPELESS_AFTER && so_far.correlation() < HOPELESS {
                return None;
            }
            let fits = blocks.map(|block| block.product / (block.other + 1.0).sqrt());
            let sharpness = f64::from((2.0 * fits[1] - fits[0] - fits[2]) * fits[1]);
            if sharpness <= 0.0 || fits[1] <= 0.0 {
                continue;
            }
            let centre = (start + BLOCK / 2) as f64;
            let best = centre + NUDGE * f64::from(vertex(fits).distance);
            let error = (line.offset + line.ratio * best) - (first.offset + first.ratio * centre);
            drift.add(centre - middle as f64, error, sharpness);
            line = Line {
                offset: first.offset + drift.at_zero() - drift.slope() * middle as f64,
                ratio: first.ratio + drift.slope(),
            };
        }
        Some(line)
    }

    fn measure(&self, line: Line) -> Option<Alignment> {
        let shared = self.shared(line);
        if ((shared.len() + TAPS) as f64) < self.needed {
            return None;
        }
        let mut sums = Sums::default();
        for start in shared.clone().step_by(BLOCK.max(shared.len() / MAX_BLOCKS)) {
            sums.add_levelled(self.block(line, start, shared.end));
        }
        Some(Alignment { correlation: sums.correlation(), ratio: line.ratio })
    }
}

/// The correlation of `wanted` with the stretch of `samples` that starts at each place.
fn fits(wanted: &[f32], samples: &[f32]) -> Vec<f32> {
    let own_energy = dot(wanted, wanted);
    let square = |value: f32| f64::from(value * value);
    let mut energy: f64 = samples.iter().take(wanted.len() - 1).copied().map(square).sum();
    let mut energies = Vec::with_capacity(samples.len());
    for window in samples.windows(wanted.len()) {
        energy += square(window[wanted.len() - 1]);
        energies.push(energy as f32);
        energy -= square(window[0]);
    }
    let fit = |(energy, product): (f32, f32)| product / (own_energy * energy.max(0.0) + 1.0).sqrt();
    energies.into_iter().zip(correlate(wanted, samples)).map(fit).collect()
}

/// The product of `wanted` with the stretch of `samples` that starts at each place, by transforms
/// that are short enough to stay in the cache.
fn correlate(wanted: &[f32], samples: &[f32]) -> Vec<f32> {
    thread_local!(static PLANNER: RefCell<RealFftPlanner<f32>> = RefCell::default());
    const LEN: usize = 1024;
    const FITS: &str = "the plan made the buffers";
    let (forward, inverse) =
        PLANNER.with_borrow_mut(|it| (it.plan_fft_forward(LEN), it.plan_fft_inverse(LEN)));
    let mut signal = forward.make_input_vec();
    let mut scratch = forward.make_scratch_vec();
    let mut filter = forward.make_output_vec();
    signal[..wanted.len()].copy_from_slice(wanted);
    forward.process_with_scratch(&mut signal, &mut filter, &mut scratch).expect(FITS);
    for bin in &mut filter {
        *bin = bin.conj() / LEN as f32;
    }
    let places = (samples.len() + 1).saturating_sub(wanted.len());
    let places_at_once = LEN + 1 - wanted.len();
    let mut spectrum = forward.make_output_vec();
    let mut inverse_scratch = inverse.make_scratch_vec();
    let mut products = Vec::with_capacity(places + LEN);
    for start in (0..places).step_by(places_at_once) {
        let part = &samples[start..samples.len().min(start + LEN)];
        signal[..part.len()].copy_from_slice(part);
        signal[part.len()..].fill(0.0);
        forward.process_with_scratch(&mut signal, &mut spectrum, &mut scratch).expect(FITS);
        for (bin, factor) in spectrum.iter_mut().zip(&filter) {
            *bin *= factor;
        }
        inverse.process_with_scratch(&mut spectrum, &mut signal, &mut inverse_scratch).expect(FITS);
        products.extend_from_slice(&signal[..places_at_once]);
    }
    products
}

/// The top of a parabola.
#[derive(Clone, Copy)]
pub(super) struct Vertex {
    /// From the middle one of the three values that it goes through.
    pub(super) distance: f32,
    height: f32,
}

pub(super) fn vertex([before, at, after]: [f32; 3]) -> Vertex {
    let bend = 2.0 * at - before - after;
    let distance =
        if bend > 0.0 { ((after - before) / (2.0 * bend)).clamp(-2.0, 2.0) } else { 0.0 };
    Vertex { distance, height: at + (after - before) * distance / 4.0 }
}

/// In lanes, so that it becomes vector code.
fn dot(a: &[f32], b: &[f32]) -> f32 {
    const LANES: usize = 8;
    let (a, a_rest) = a.as_chunks::<LANES>();
    let (b, b_rest) = b.as_chunks::<LANES>();
    let mut lanes = [0.0; LANES];
    for (a, b) in a.iter().zip(b) {
        for lane in 0..LANES {
            lanes[lane] += a[lane] * b[lane];
        }
    }
    let rest: f32 = a_rest.iter().zip(b_rest).map(|(a, b)| a * b).sum();
    lanes.iter().sum::<f32>() + rest
}
