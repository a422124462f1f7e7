//! A project folder in which every channel and effect is one pure tone, and how to find those.

use std::f64::consts::TAU;
use std::fs;
use std::path::Path;

use crate::session::Desk;
use crate::support::pulse::RATE;

/// The first song's only channel, which plays C-3.
pub(crate) const DRONE_HZ: f64 = 261.6;
/// The second song's channels, which play C-4 and G-4.
pub(crate) const CHORD_HZ: [f64; 2] = [523.3, 784.0];
pub(crate) const EFFECT_HZ: f64 = 1400.0;

const SAMPLE_RATE: u32 = 8372;

/// Writes the folder `tones`. Its songs have four orders of 6.4 seconds, but for a short third.
pub(crate) fn write(desk: &Desk) {
    let folder = desk.path("tones");
    fs::create_dir(&folder).unwrap();
    sine(&folder.join("cycle.wav"), 16.0, 16);
    sine(&folder.join("beep.wav"), f64::from(SAMPLE_RATE) / EFFECT_HZ, 8 * SAMPLE_RATE);
    let manifest = "format = 1\nsongs = ['1.song', '2.song', '3.song']\neffects = ['effects.toml']";
    for (name, text) in [
        ("project.toml", manifest),
        ("instruments.toml", "[instrument.1]\nsample = 'cycle.wav'\nloop = [0, 16]"),
        ("effects.toml", "[effect.1]\nsample = 'beep.wav'"),
        ("1.song", &song("Drone", "C-3 01")),
        ("2.song", &song("Chord", "C-4 01 | G-4 01")),
        ("3.song", "title = 'Blip'\nrows = 4\n[pattern a]\n00 | C-5 01 |\n02 | === .. F00 |"),
    ] {
        fs::write(folder.join(name), text).unwrap();
    }
}

pub(crate) fn song(title: &str, notes: &str) -> String {
    format!(
        "title = '{title}'\nrows = 64\nfx_voices = 2\n[order]\na\na\na\na\n[pattern a]\n00 | {notes} |\n"
    )
}

fn sine(path: &Path, period: f64, len: u32) {
    let sample_format = hound::SampleFormat::Int;
    let spec =
        hound::WavSpec { channels: 1, sample_rate: SAMPLE_RATE, bits_per_sample: 8, sample_format };
    let mut file = hound::WavWriter::create(path, spec).unwrap();
    for index in 0..len {
        file.write_sample(((TAU * f64::from(index) / period).sin() * 40.0) as i8).unwrap();
    }
    file.finalize().unwrap();
}

/// Which of the tones sound in the last 40 ms of a recording.
pub(crate) fn heard<const N: usize>(samples: &[i16], tones: [f64; N]) -> [bool; N] {
    const WINDOW: usize = RATE / 25;
    /// Of full scale. Each tone is several times louder, and the driver's noise far quieter.
    const THRESHOLD: f64 = 0.015;
    let latest = &samples[samples.len().saturating_sub(WINDOW)..];
    tones.map(|hz| {
        let (mut real, mut imaginary) = (0.0, 0.0);
        for (index, &sample) in latest.iter().enumerate() {
            let time = index as f64;
            let value = f64::from(sample) / 32768.0 * (1.0 - (TAU * time / WINDOW as f64).cos());
            let (sin, cos) = (TAU * hz * time / RATE as f64).sin_cos();
            (real, imaginary) = (real + value * cos, imaginary + value * sin);
        }
        2.0 * f64::hypot(real, imaginary) / WINDOW as f64 > THRESHOLD
    })
}
