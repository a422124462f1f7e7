//! Laying one waveform over another to see whether they are the same recording.
//!
//! A loud stretch of the one is searched for in the other. From there the match is followed
//! outwards, which corrects the ratio of rates. What counts is the correlation along one straight
//! line of time, which sounds that are merely alike do not have.

use std::cell::RefCell;
use std::f32::consts::PI;

use realfft::RealFftPlanner;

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
const TAPS: usize = 16;
const PHASES: usize = 32;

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

/// The best alignment near `ratio`, if any is worth measuring.
pub(super) fn align(a: &[f32], b: &[f32], ratio: f64) -> Option<Alignment> {
    // The one at the lower rate stays as it is, and the other is filtered down to it.
    if ratio < 1.0 {
        return align(b, a, 1.0 / ratio)
            .map(|found| Alignment { ratio: 1.0 / found.ratio, ..found });
    }
    let (slow, fast) =
        (&a[..a.len().min(MAX_LEN)], &b[..b.len().min((MAX_LEN as f64 * ratio) as usize)]);
    let lens = [slow.len() as f64, fast.len() as f64 / ratio];
    let (shorter, longer) = (lens[0].min(lens[1]), lens[0].max(lens[1]));
    let needed = (SHARED_OF_SHORTER * shorter).max(SHARED_OF_LONGER * longer).max(MIN_LEN as f64);
    if needed > shorter {
        return None;
    }
    let pair = Pair { slow, fast, kernel: kernel(ratio as f32), needed };
    let len = ANCHOR.min(shorter as usize / 2);
    let anchor = loudest(slow, shorter as usize, len);
    let lines = pair.search(anchor, len, ratio).into_iter();
    let measured = lines.filter_map(|line| pair.measure(pair.follow(line, anchor + len / 2)));
    measured.max_by(|a, b| a.correlation.total_cmp(&b.correlation))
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

struct Pair<'a> {
    slow: &'a [f32],
    fast: &'a [f32],
    kernel: Vec<[f32; TAPS]>,
    /// The samples of `slow` that must have a counterpart.
    needed: f64,
}

impl Pair<'_> {
    /// `fast` between its samples. It is 0 at the very ends.
    fn at(&self, position: f64) -> f32 {
        let fine = (position * PHASES as f64 + 0.5) as usize;
        let start = (fine / PHASES).wrapping_sub(TAPS / 2 - 1);
        let window = self.fast.get(start..).and_then(<[f32]>::first_chunk::<TAPS>);
        window.map_or(0.0, |window| dot(window, &self.kernel[fine % PHASES]))
    }

    /// The best places for the `len` samples of `slow` from `anchor`.
    fn search(&self, anchor: usize, len: usize, ratio: f64) -> Vec<Line> {
        let fast_len = self.fast.len() as f64 / ratio;
        let first = (anchor as f64 + self.needed - self.slow.len() as f64).max(0.0) as usize;
        let end =
            (anchor as f64 + len as f64 + fast_len - self.needed + 1.0).min(fast_len) as usize;
        let other: Vec<_> = (first..end).map(|index| self.at(index as f64 * ratio)).collect();
        let wanted = &self.slow[anchor..anchor + len];
        let own_energy = dot(wanted, wanted);
        let mut energy: f64 =
            other.iter().take(len - 1).map(|&value| f64::from(value * value)).sum();
        let fit = |(window, product): (&[f32], f32)| {
            energy += f64::from(window[len - 1] * window[len - 1]);
            let fit = product / (own_energy * energy.max(0.0) as f32 + 1.0).sqrt();
            energy -= f64::from(window[0] * window[0]);
            fit
        };
        let fits: Vec<_> = other.windows(len).zip(correlate(wanted, &other)).map(fit).collect();
        let peaks = (first + 1..).zip(fits.windows(3)).filter_map(|(place, fit)| {
            let is_peak = fit[1] > PROMISING && fit[1] > fit[0] && fit[1] >= fit[2];
            is_peak.then(|| (place, vertex([fit[0], fit[1], fit[2]])))
        });
        let mut peaks: Vec<_> = peaks.collect();
        peaks.sort_by(|a, b| b.1.1.total_cmp(&a.1.1));
        let line = |&(place, (between, _)): &(usize, (f32, f32))| Line {
            offset: (place as f64 + f64::from(between) - anchor as f64) * ratio,
            ratio,
        };
        peaks.iter().take(PLACES).map(line).collect()
    }

    /// The samples of `slow` that have a counterpart.
    fn shared(&self, line: Line) -> std::ops::Range<usize> {
        let index = |position: usize| ((position as f64 - line.offset) / line.ratio) as usize;
        index(TAPS / 2) + 1..index(self.fast.len().saturating_sub(TAPS / 2)).min(self.slow.len())
    }

    /// The product of the two waveforms over one block, and the energy of each.
    fn block(&self, line: Line, start: usize, end: usize) -> [f32; 3] {
        let own = &self.slow[start..end.min(start + BLOCK)];
        let other: [f32; BLOCK] =
            std::array::from_fn(|index| self.at(line.offset + line.ratio * (start + index) as f64));
        let other = &other[..own.len()];
        [dot(own, other), dot(own, own), dot(other, other)]
    }

    /// Corrects the line with blocks ever further from `middle`, by weighted least squares.
    fn follow(&self, mut line: Line, middle: usize) -> Line {
        let first = line;
        let further = |distance: &isize| Some((distance + BLOCK as isize).max(distance * 3 / 2));
        let distances = std::iter::successors(Some(0), further)
            .take_while(|&far| far < self.slow.len() as isize);
        // Sums of the weights, and of them times x, x², y and xy.
        let [mut w, mut wx, mut wxx, mut wy, mut wxy] = [0.0; 5];
        for distance in distances.flat_map(|distance| [distance, -distance - BLOCK as isize]) {
            let shared = self.shared(line);
            let Some(start) =
                middle.checked_add_signed(distance).filter(|start| shared.contains(start))
            else {
                continue;
            };
            let blocks = [-NUDGE, 0.0, NUDGE].map(|nudge| {
                self.block(
                    Line { offset: line.offset + nudge * line.ratio, ..line },
                    start,
                    shared.end,
                )
            });
            let fits = blocks.map(|[product, _, energy]| product / (energy + 1.0).sqrt());
            let sharpness = f64::from((2.0 * fits[1] - fits[0] - fits[2]) * fits[1]);
            if sharpness <= 0.0 || fits[1] <= 0.0 {
                continue;
            }
            let centre = (start + BLOCK / 2) as f64;
            let found = line.offset + line.ratio * (centre + NUDGE * f64::from(vertex(fits).0));
            let (x, y) = (centre - middle as f64, found - first.offset - first.ratio * centre);
            (w, wx, wxx) = (w + sharpness, wx + sharpness * x, wxx + sharpness * x * x);
            (wy, wxy) = (wy + sharpness * y, wxy + sharpness * x * y);
            // One block cannot tell a slope, so the first guess at it counts a little.
            let slope =
                (wxy - wx * wy / w) / (wxx - wx * wx / w + w * (BLOCK as f64 / 8.0).powi(2));
            let shift = (wy - slope * wx) / w - slope * middle as f64;
            line = Line { offset: first.offset + shift, ratio: first.ratio + slope };
        }
        line
    }

    fn measure(&self, line: Line) -> Option<Alignment> {
        let shared = self.shared(line);
        if ((shared.len() + TAPS) as f64) < self.needed {
            return None;
        }
        let starts = shared.clone().step_by(BLOCK.max(shared.len() / MAX_BLOCKS));
        // Two dying sweeps can agree while they are loud, so quiet blocks get more than their share.
        let levelled = |block: [f32; 3]| {
            block.map(|sum| sum / (block[1] + block[2] + NOISE_ENERGY).powf(0.75))
        };
        let blocks = starts.map(|start| levelled(self.block(line, start, shared.end)));
        let [product, own, other] =
            blocks.fold([0.0; 3], |sums, block| [0, 1, 2].map(|i| sums[i] + block[i]));
        Some(Alignment {
            correlation: product / (own * other + f32::MIN_POSITIVE).sqrt(),
            ratio: line.ratio,
        })
    }
}

/// The product of `wanted` with the stretch of `samples` that starts at each place, by transform.
fn correlate(wanted: &[f32], samples: &[f32]) -> Vec<f32> {
    thread_local!(static PLANNER: RefCell<RealFftPlanner<f32>> = RefCell::default());
    const FITS: &str = "the plan made the buffers";
    let len = samples.len().max(wanted.len()).next_power_of_two();
    let (forward, inverse) =
        PLANNER.with_borrow_mut(|it| (it.plan_fft_forward(len), it.plan_fft_inverse(len)));
    let [wanted, mut products] = [wanted, samples].map(|values| {
        let (mut input, mut spectrum) = (forward.make_input_vec(), forward.make_output_vec());
        input[..values.len()].copy_from_slice(values);
        forward.process(&mut input, &mut spectrum).expect(FITS);
        spectrum
    });
    products.iter_mut().zip(wanted).for_each(|(product, bin)| *product *= bin.conj() / len as f32);
    let mut output = inverse.make_output_vec();
    inverse.process(&mut products, &mut output).expect(FITS);
    output
}

/// A windowed sinc for each phase, which passes what a rate `ratio` times lower can hold.
fn kernel(ratio: f32) -> Vec<[f32; TAPS]> {
    let tap = |distance: f32| {
        let (angle, edge) = (PI * distance / ratio, distance / (TAPS / 2) as f32);
        let sinc = if angle == 0.0 { 1.0 } else { angle.sin() / angle };
        sinc * (1.0 - edge * edge).powi(2) / ratio
    };
    let phase = |phase: usize| {
        std::array::from_fn(|index| {
            tap(index as f32 - (TAPS / 2 - 1) as f32 - phase as f32 / PHASES as f32)
        })
    };
    (0..PHASES).map(phase).collect()
}

/// The top of the parabola through three values: its distance from the middle one, and its height.
pub(super) fn vertex([before, at, after]: [f32; 3]) -> (f32, f32) {
    let bend = 2.0 * at - before - after;
    let distance =
        if bend > 0.0 { ((after - before) / (2.0 * bend)).clamp(-2.0, 2.0) } else { 0.0 };
    (distance, at + (after - before) * distance / 4.0)
}

/// In lanes, so that it becomes vector code.
#[inline]
fn dot(a: &[f32], b: &[f32]) -> f32 {
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<16>(), b.as_chunks::<16>());
    let mut lanes = [0.0; 16];
    for (a, b) in a.iter().zip(b) {
        (0..16).for_each(|lane| lanes[lane] += a[lane] * b[lane]);
    }
    let four: [f32; 4] =
        std::array::from_fn(|i| (lanes[i] + lanes[i + 4]) + (lanes[i + 8] + lanes[i + 12]));
    let rest: f32 = a_rest.iter().zip(b_rest).map(|(a, b)| a * b).sum();
    (four[0] + four[2]) + (four[1] + four[3]) + rest
}
