//! Level, pitch, images and aliases.

use std::f64::consts::TAU;

use gaxdeck::engine::Engine;
use gaxdeck::gax::FRAMES_PER_SECOND;
use gaxdeck::mixer::{Interpolation, StudioMixer, StudioOptions};

use crate::measure::{Spectrum, decibels};
use crate::rig::{C4, FULL_GAIN, RATE, Rig, cosine, exact, left, start_of, studio};

/// Cycles and bytes: sines from 0.06 to 0.4 of their sample's rate.
const SINES: [(usize, usize); 6] = [(1, 16), (1, 6), (2, 9), (1, 4), (1, 3), (2, 5)];

fn spectrum(rig: &Rig, rate: u32, options: StudioOptions) -> Spectrum {
    let frames = (Spectrum::LEN as f64 / f64::from(rate) * FRAMES_PER_SECOND) as u64 + 4;
    Spectrum::of(&left(&studio(&rig.cue(), frames, rate, options)), rate.into())
}

/// In dB: how far the sine's level is off, and all that the mixer adds, relative to the sine.
fn faults(sine: (usize, usize), pitch: i16, rate: u32, options: StudioOptions) -> (f64, f64, f64) {
    let (cycles, len) = sine;
    let rig = Rig::looped(cosine(cycles, len), pitch);
    let terms = (0..)
        .zip(&rig.sample)
        .map(|(at, &byte)| f64::from(byte) * (TAU * (cycles * at) as f64 / len as f64).cos());
    let expected = (terms.sum::<f64>() * 2.0 / len as f64 / 128.0 * FULL_GAIN).powi(2) / 2.0;
    let (spectrum, loop_hz) = (spectrum(&rig, rate, options), rig.byte_rate() / len as f64);
    let hz = cycles as f64 * loop_hz;
    let level = decibels(spectrum.power_at(hz) / expected);
    // The sample's own 8-bit noise is at the loop's harmonics, some of which lie on the filter's edge.
    let own = (0..len).filter(|line| 5 * line < 3 * len).map(|line| line as f64 * loop_hz);
    let added = spectrum.power_apart_from(own.filter(|&hz| hz < f64::from(rate) / 2.0));
    (hz, level, decibels(added / expected))
}

fn check_sines(rate: u32, pitch_step: usize) {
    let (mut worst_level, mut worst_added) = (0.0f64, f64::MIN);
    for pitch in (0..=3825).rev().step_by(pitch_step) {
        for sine in SINES {
            let (hz, level, added) = faults(sine, pitch, rate, StudioOptions::default());
            assert!(added < -80.0, "{sine:?} at pitch {pitch} adds {added:.1} dB");
            worst_added = worst_added.max(added);
            if hz < 18_000f64.min(0.4 * f64::from(rate)) {
                assert!(level.abs() < 0.1, "{sine:?} at pitch {pitch} is {level:.2} dB off");
                worst_level = worst_level.max(level.abs());
            }
        }
    }
    println!("{rate} Hz: level within {worst_level:.3} dB, added at most {worst_added:.1} dB");
}

#[test]
fn a_sine_keeps_its_level_and_gains_nothing_at_any_pitch_at_48_khz() {
    check_sines(48_000, 25);
}

#[test]
fn a_sine_keeps_its_level_and_gains_nothing_at_any_pitch_at_44_1_khz() {
    check_sines(44_100, 51);
}

#[test]
fn a_sine_keeps_its_level_and_gains_nothing_at_the_lowest_and_highest_rates() {
    check_sines(8000, 153);
    check_sines(192_000, 153);
}

#[test]
fn nearest_has_stronger_images_than_linear_and_that_than_sinc() {
    let added = [Interpolation::Nearest, Interpolation::Linear].map(|interpolation| {
        let mut options = StudioOptions::default();
        options.interpolation = interpolation;
        faults((1, 16), C4, RATE, options).2
    });
    // Holding leaves images of pi^2 / (3 * 16^2), and lines of about pi^4 / (45 * 16^4).
    assert!((added[0] + 18.9).abs() < 0.5 && (added[1] + 44.8).abs() < 0.5, "{added:?}");
}

#[test]
fn the_pitch_is_the_hardwares_with_its_rounded_step() {
    for (pitch, mixing_rate, is_gax2) in
        [(40, 42_049, false), (C4, 15_769, false), (900, 13_380, true)]
    {
        let rig = Rig { mixing_rate, is_gax2, ..Rig::looped(cosine(1, 8), pitch) };
        let (sound, rate) = exact(&rig.cue(), 80);
        let ours = spectrum(&rig, RATE, StudioOptions::default()).strongest_hz();
        let ratio = ours / Spectrum::of(&sound, rate).strongest_hz();
        assert!((ratio - 1.0).abs() < 2e-5, "{ratio} at pitch {pitch}");
    }
}

#[test]
fn a_slide_through_every_speed_stays_on_the_ideal_wave() {
    let mut rig = Rig::looped(cosine(1, 128), C4);
    rig.channels[0] = [vec![[2, 1, 1, 20]], vec![[0, 0, 1, 20]; 18]].concat();
    let (sound, mut place) = (rig.left(114), -0.5);
    for frame in 0..113 {
        rig.wave.tune += 20;
        for (at, &value) in
            sound[..start_of(frame + 1)].iter().enumerate().skip(start_of(frame).max(200))
        {
            let seconds = (at + 1) as f64 / f64::from(RATE) - frame as f64 / FRAMES_PER_SECOND;
            let angle = TAU * (place + seconds * rig.byte_rate()) / 128.0;
            let error = f64::from(value) * 128.0 / FULL_GAIN - 120.0 * angle.cos();
            // Within the sample's last bit. A slip of one byte would be six times that.
            assert!(error.abs() < 1.0, "{error} in frame {frame}");
        }
        place += rig.byte_rate() / FRAMES_PER_SECOND;
    }
}

#[test]
fn a_click_lies_at_the_same_time_at_every_speed() {
    for pitch in (2200..3800).step_by(100) {
        let mut rig = Rig::once(vec![0; 9000], pitch);
        let at = (rig.byte_rate() / 100.0) as usize;
        rig.sample[at] = 127;
        let sound = rig.left(2);
        let squares = || sound.iter().map(|&it| f64::from(it).powi(2));
        let centre = (0..).zip(squares()).map(|(at, it)| f64::from(at) * it).sum::<f64>()
            / squares().sum::<f64>();
        // A sample is taken at the end of its period, and a byte stands in the middle of its own.
        let expected = (at as f64 + 0.5) / rig.byte_rate() * f64::from(RATE) - 1.0;
        assert!((centre - expected).abs() < 0.01, "{centre} for {expected} at pitch {pitch}");
    }
}

#[test]
fn a_rate_or_width_out_of_range_is_refused_by_name() {
    let engine = Engine::new(&Rig::once(vec![0], C4).cue().setup).unwrap();
    let error = |rate, width| {
        let mut options = StudioOptions::default();
        options.stereo_width = width;
        StudioMixer::new(&engine, rate, options).unwrap_err().to_string()
    };
    assert!(error(7999, 0.0).contains("from 8000 to 192000 Hz, not 7999"));
    assert!(error(192_001, 0.0).contains("not 192001"));
    for width in [-0.1, 1.1, f32::NAN] {
        assert!(error(RATE, width).contains("stereo width must be from 0 to 1"));
    }
}
