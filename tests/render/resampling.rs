//! The quality of the way from the console's bytes to the output's rate.

use std::f64::consts::TAU;

use gaxdeck::gax::FRAMES_PER_SECOND;
use gaxdeck::render::{Length, Rate};
use realfft::RealFftPlanner;
use rubato::audioadapter_buffers::direct::InterleavedSlice;
use rubato::{Async, FixedAsync, Resampler, SincInterpolationParameters, WindowFunction};

use crate::tape::Tape;
use crate::{HEADROOM, options, render, song};

const FRAMES: u64 = 60;
const LEN: usize = 4096;
/// The tones repeat after this many bytes, so their rounding lies on the same few frequencies.
const PERIOD: usize = 100;
/// The bins that a tone spreads over, on each side.
const SPREAD: usize = 7;

/// Bytes in a frame, and the output's rate: the usual ways up, the widest, one of almost nothing,
/// and two ways down.
const CASES: [(usize, u32); 6] =
    [(264, 48_000), (352, 44_100), (96, 96_000), (704, 44_100), (352, 16_000), (704, 11_025)];

fn tone(cycles: usize, frame_len: usize) -> Vec<i8> {
    let wave = |index: usize| (TAU * (cycles * index % PERIOD) as f64 / PERIOD as f64).sin();
    (0..frame_len * (FRAMES as usize + 2))
        .map(|index| (100.0 * wave(index)).round() as i8)
        .collect()
}

fn ours(bytes: &[i8], frame_len: usize, rate: u32) -> Vec<f32> {
    let options = options(|it| {
        Tape::new(bytes.to_vec(), frame_len).put_in(it);
        it.rate = Rate::Hz(rate);
        it.length = Some(Length::Frames(FRAMES));
    });
    render(&song("gax3/01-one-note"), &options).iter().map(|value| value / HEADROOM).collect()
}

/// A windowed sinc of 64 taps at the lower rate.
fn reference(bytes: &[i8], ratio: f64) -> Vec<f32> {
    let taps = ((64.0 / ratio.min(1.0)) as usize).next_multiple_of(8);
    let filter = SincInterpolationParameters::new(taps, WindowFunction::Blackman);
    let mut resampler = Async::new_sinc(ratio, 1.0, &filter, 256, 1, FixedAsync::Input).unwrap();
    let len = ((LEN + 1024) as f64 / ratio) as usize;
    let values: Vec<_> = bytes[..len].iter().map(|&byte| f32::from(byte) / 128.0).collect();
    let input = InterleavedSlice::new(&values, 1, len).unwrap();
    let mut output = resampler.process_all(&input, len, None).unwrap().take_data();
    output.truncate(LEN + 512);
    output
}

/// The power in each bin of the last samples, as a share of the tone's in the bytes.
fn spectrum(values: &[f32]) -> Vec<f64> {
    let window: Vec<_> =
        (0..LEN).map(|at| (TAU / 2.0 * at as f64 / LEN as f64).sin().powi(10)).collect();
    let last = &values[values.len() - LEN..];
    let mut input: Vec<_> = last.iter().zip(&window).map(|(&it, by)| f64::from(it) * by).collect();
    let fft = RealFftPlanner::new().plan_fft_forward(LEN);
    let mut bins = fft.make_output_vec();
    fft.process(&mut input, &mut bins).unwrap();
    let tone = (100.0_f64 / 128.0).powi(2) / 4.0
        * LEN as f64
        * window.iter().map(|it| it * it).sum::<f64>();
    bins.iter().map(|bin| bin.norm_sqr() / tone).collect()
}

fn decibels(bins: &[f64]) -> f64 {
    10.0 * bins.iter().sum::<f64>().log10()
}

/// The bins around a tone of so many cycles in a period.
fn bins_of(cycles: usize, ratio: f64) -> std::ops::Range<usize> {
    let centre = (cycles as f64 / PERIOD as f64 / ratio * LEN as f64).round() as usize;
    centre.saturating_sub(SPREAD).min(LEN / 2 + 1)..(centre + SPREAD + 1).min(LEN / 2 + 1)
}

#[test]
fn images_and_aliases_stay_below_90_db() {
    for (frame_len, rate) in CASES {
        let ratio = f64::from(rate) / (frame_len as f64 * FRAMES_PER_SECOND);
        let mut worst = f64::MIN;
        for cycles in [1, 14, 27, 39, 44, 49] {
            let mut bins = spectrum(&ours(&tone(cycles, frame_len), frame_len, rate));
            // What the bytes hold themselves is wanted, where the output can hold it.
            for own in (0..=PERIOD / 2).filter(|&own| (own as f64) < ratio * PERIOD as f64 / 2.0) {
                bins[bins_of(own, ratio)].fill(0.0);
            }
            worst = worst.max(decibels(&bins));
        }
        println!("{frame_len} bytes a frame to {rate} Hz: {worst:.1} dB");
        assert!(worst < -90.0, "{frame_len} to {rate}: {worst}");
    }
}

#[test]
fn the_passband_is_as_flat_as_a_long_sinc_filters() {
    for (frame_len, rate) in CASES {
        let ratio = f64::from(rate) / (frame_len as f64 * FRAMES_PER_SECOND);
        let gain_at = |share: f64| {
            let cycles = (share * ratio.min(1.0) * PERIOD as f64) as usize;
            let bytes = tone(cycles, frame_len);
            let level = |values: &[f32]| decibels(&spectrum(values)[bins_of(cycles, ratio)]);
            level(&ours(&bytes, frame_len, rate)) - level(&reference(&bytes, ratio))
        };
        let in_the_bass = gain_at(0.05);
        assert!(in_the_bass.abs() < 0.05, "{frame_len} to {rate}: {in_the_bass}");
        // The last is on the slope of both filters.
        for (share, allowed) in [(0.25, 0.01), (0.35, 0.01), (0.41, 0.02), (0.43, 0.2)] {
            let error = gain_at(share) - in_the_bass;
            assert!(error.abs() < allowed, "{frame_len} to {rate} at {share}: {error}");
        }
    }
}
