//! A stream of the console's bytes, from the hardware's true rate to any other.
//!
//! A long filter removes all above the band and doubles the rate. A short window then reads the
//! result at any place. That window is chosen only to leave no images, which makes it dull, and
//! the filter makes up for that beforehand. Together they cost a small part of what one
//! long filter does that moves to each place.

use std::f64::consts::PI;
use std::sync::LazyLock;

use super::DcBlocker;
use super::float::design::{kaiser, phases};
use super::float::{self, BLOCK, Branch, Kernel, ONE, POINTS, Phases, TAPS};
use super::kernel::Instructions;
use crate::gax::FRAMES_PER_SECOND;

// In terms of the lower of the two rates, the filter is flat to 0.41 and 93 dB down from 0.5.
const FILTER_LEN: f64 = 64.0;
const FILTER_CUTOFF: f64 = 0.453;
const FILTER_BETA: f64 = 9.3;
/// The cosines that the filter is summed from. Fewer would repeat within its length.
const FILTER_TERMS: usize = 32;
/// The window's spectrum ends just where the first image of a doubled stream begins.
const WINDOW_BETA: f64 = 18.6;

static WINDOW: LazyLock<Phases> = LazyLock::new(|| {
    let area = POINTS as f64 * window_spectrum(0.0);
    let half = (POINTS / 2) as f64;
    phases(|fraction| {
        let centre = half - 1.0 + fraction;
        std::array::from_fn(|point| kaiser(WINDOW_BETA, (point as f64 - centre) / half) / area)
    })
});

/// The Fourier transform of the window, at a share of the rate that it reads.
fn window_spectrum(frequency: f64) -> f64 {
    let root = (WINDOW_BETA.powi(2) - (PI * POINTS as f64 * frequency).powi(2)).sqrt();
    root.sinh() / root
}

/// The taps that give the value a quarter of a sample after the last tap of their first half.
fn filter(len: usize, cutoff: f64) -> Vec<f32> {
    let terms: [(f64, f64); FILTER_TERMS] = std::array::from_fn(|term| {
        let frequency = cutoff * (term as f64 + 0.5) / FILTER_TERMS as f64;
        (frequency, 1.0 / window_spectrum(frequency / 2.0))
    });
    let half = (len / 2) as f64;
    let tap = |index: usize| {
        let time = index as f64 - (half - 0.75);
        let cosines =
            terms.iter().map(|(frequency, gain)| gain * (2.0 * PI * frequency * time).cos());
        kaiser(FILTER_BETA, time / half) * cosines.sum::<f64>()
    };
    let taps: Vec<f64> = (0..len).map(tap).collect();
    let sum: f64 = taps.iter().sum();
    taps.iter().map(|tap| (tap / sum) as f32).collect()
}

/// Resamples one stream, a frame at a time, and takes its DC off. Output sample 0 and byte 0 are the same moment.
#[derive(Debug, Clone)]
pub(crate) struct Resampler {
    kernel: &'static dyn Kernel,
    /// It runs first, where there are fewer samples.
    dc_blocker: DcBlocker,
    /// For the even and for the odd samples of the doubled stream.
    filters: [Vec<Branch>; 2],
    /// Bytes for each output sample.
    speed: f64,
    bytes_taken: u64,
    next_sample: u64,
    /// The end of what came before, and then the frame. So is `doubled`.
    source: Vec<f32>,
    halves: [Vec<f32>; 2],
    doubled: Vec<f32>,
}

impl Resampler {
    /// For frames of `frame_len` bytes, of which `speed` pass in each output sample.
    pub(crate) fn new(frame_len: usize, speed: f64) -> Self {
        let stretch = speed.max(1.0);
        let len = ((FILTER_LEN * stretch) as usize).next_multiple_of(TAPS);
        let mut taps = filter(len, FILTER_CUTOFF / stretch);
        let even = taps.as_chunks().0.to_vec();
        taps.reverse();
        let odd = taps.as_chunks().0.to_vec();
        LazyLock::force(&WINDOW);
        let padded = frame_len.next_multiple_of(BLOCK);
        // The kernel makes whole groups of samples, and so reads past those that are kept.
        let overshoot = (2.0 * speed * POINTS as f64) as usize + POINTS;
        Self {
            kernel: float::kernel(Instructions::chosen()),
            dc_blocker: DcBlocker::new(frame_len as f64 * FRAMES_PER_SECOND),
            filters: [even, odd],
            speed,
            bytes_taken: 0,
            next_sample: 0,
            source: vec![0.0; len + padded],
            halves: [vec![0.0; padded], vec![0.0; padded]],
            doubled: vec![0.0; POINTS + 2 * frame_len + overshoot],
        }
    }

    /// Forgets what it has heard. The next byte and the next sample have these numbers, and the
    /// sample is not before the byte.
    pub(crate) fn restart(&mut self, byte: u64, sample: u64) {
        self.bytes_taken = byte;
        self.next_sample = sample;
        self.dc_blocker.restart();
        self.source.fill(0.0);
        self.doubled.fill(0.0);
    }

    /// Puts the samples that a frame completes into `out`, and returns their number. Up to
    /// [`Self::SPARE`] more are overwritten.
    pub(crate) fn run(&mut self, frame: &[i8], out: &mut [f32]) -> usize {
        self.double(frame);
        let before = self.bytes_taken as f64;
        self.bytes_taken += frame.len() as u64;

        // In bytes: how late the doubled stream is, and how far the window reaches to each side.
        let delay = (self.filter_len() / 2) as f64 - 0.25;
        let reach = (POINTS / 2) as f64 / 2.0;
        let end = ((self.bytes_taken as f64 - delay - reach) / self.speed).ceil() as u64;
        let count = end.saturating_sub(self.next_sample) as usize;
        if count > 0 {
            let centre = 2.0 * (self.next_sample as f64 * self.speed + delay - before);
            let first_point = centre + POINTS as f64 - (POINTS / 2 - 1) as f64;
            let [position, step] =
                [first_point, 2.0 * self.speed].map(|it| (it * ONE as f64) as u64);
            let out = &mut out[..count.next_multiple_of(POINTS)];
            self.kernel.interpolate(&WINDOW, &self.doubled, position, step, out);
        }
        self.next_sample += count as u64;
        self.doubled.copy_within(2 * frame.len()..2 * frame.len() + POINTS, 0);
        count
    }

    pub(crate) const SPARE: usize = POINTS;

    fn filter_len(&self) -> usize {
        self.filters[0].len() * TAPS
    }

    fn double(&mut self, frame: &[i8]) {
        let past = self.filter_len() - 1;
        self.kernel.decode(bytemuck::cast_slice(frame), 0, &mut self.source[past..]);
        self.dc_blocker.run(&mut self.source[past..][..frame.len()]);
        for (filter, half) in self.filters.iter().zip(&mut self.halves) {
            half.fill(0.0);
            for (index, branch) in filter.iter().enumerate() {
                self.kernel.convolve(branch, &self.source[index * TAPS..], half);
            }
        }
        let [even, odd] = &self.halves;
        self.kernel.interleave(&even[..frame.len()], odd, &mut self.doubled[POINTS..]);
        self.source.copy_within(frame.len()..frame.len() + past, 0);
    }
}
