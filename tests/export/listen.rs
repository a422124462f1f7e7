//! Plays songs and exports, and compares what is heard.

use std::io::Cursor;
use std::path::Path;
use std::process::Command;
use std::sync::Arc;

use gaxdeck::engine::Timing;
use gaxdeck::game::Track;
use gaxdeck::render::{Length, Rate, RenderOptions, Renderer};
use realfft::RealFftPlanner;
use rustysynth::{MidiFile, MidiFileSequencer, SoundFont, Synthesizer, SynthesizerSettings};

const RATE: u32 = 48_000;
/// A rendering is this much quieter than the driver, whose level the exports keep.
const HEADROOM: f32 = 0.75;
const WINDOW_SECONDS: f64 = 0.186;
const BAND_HZ: std::ops::Range<f64> = 55.0..4000.0;

/// Mono.
pub(crate) struct Sound {
    pub(crate) samples: Vec<f32>,
    pub(crate) rate: f64,
    /// The length of the song, as the player reckons it.
    pub(crate) seconds: f64,
}

/// One pass of the exact mix, at the players' rate so that all spectra have the same bins.
pub(crate) fn original(track: &Track) -> Sound {
    let mut options = RenderOptions::default();
    (options.rate, options.length) =
        (Rate::Hz(RATE), Some(Length::Frames(Timing::of(&track.song).frames)));
    let (mut renderer, mut samples) =
        (Renderer::new(&track.setup().into(), &options).unwrap(), Vec::new());
    while let Some(block) = renderer.next_block() {
        samples.extend(block.iter().map(|value| value / HEADROOM));
    }
    let rate = f64::from(RATE);
    Sound { seconds: samples.len() as f64 / rate, samples, rate }
}

fn run(command: &mut Command) -> std::process::Output {
    let output = command.output().unwrap_or_else(|error| panic!("cannot run {command:?}: {error}"));
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    output
}

fn floats(bytes: &[u8]) -> impl Iterator<Item = f32> {
    bytes.as_chunks().0.iter().map(|&word| f32::from_le_bytes(word))
}

fn saved(folder: &Path, name: &str, bytes: &[u8]) -> std::path::PathBuf {
    std::fs::write(folder.join(name), bytes).unwrap();
    folder.join(name)
}

pub(crate) fn by_openmpt(module: &[u8]) -> Sound {
    /// libopenmpt plays on for this long, to fade out.
    const CODA_SECONDS: f64 = 0.1;
    let folder = tempfile::tempdir().unwrap();
    let mut command = Command::new("openmpt123");
    command.args(["--batch", "--quiet", "--stdout", "--float"]);
    command.args(["--channels", "1", "--samplerate", "48000"]);
    let output = run(command.arg(saved(folder.path(), "song.xm", module)));
    let samples: Vec<_> = floats(&output.stdout).collect();
    let rate = f64::from(RATE);
    Sound { seconds: samples.len() as f64 / rate - CODA_SECONDS, samples, rate }
}

pub(crate) fn by_libxmp(module: &[u8]) -> Sound {
    let folder = tempfile::tempdir().unwrap();
    let mut command = Command::new("xmp");
    command.args(["--quiet", "--nocmd", "--norc", "--mono", "--frequency", "48000", "--stdout"]);
    let output = run(command.arg(saved(folder.path(), "song.xm", module)));
    let value = |&word: &[u8; 2]| f32::from(i16::from_le_bytes(word)) / 32768.0;
    let samples: Vec<_> = output.stdout.as_chunks().0.iter().map(value).collect();
    let rate = f64::from(RATE);
    Sound { seconds: samples.len() as f64 / rate, samples, rate }
}

pub(crate) fn synthesiser(font: &[u8]) -> Synthesizer {
    let mut settings = SynthesizerSettings::new(RATE as i32);
    settings.enable_reverb_and_chorus = false;
    let font = Arc::new(SoundFont::new(&mut Cursor::new(font)).unwrap());
    let mut synthesiser = Synthesizer::new(&font, &settings).unwrap();
    // Undoes the panning, so that a full note is a full sample.
    synthesiser.set_master_volume(std::f32::consts::SQRT_2);
    synthesiser
}

pub(crate) fn by_rustysynth(midi: &[u8], font: &[u8]) -> Sound {
    let file = Arc::new(MidiFile::new(&mut Cursor::new(midi)).unwrap());
    let (seconds, rate) = (file.get_length(), f64::from(RATE));
    let mut sequencer = MidiFileSequencer::new(synthesiser(font));
    sequencer.play(&file, false);
    let mut samples = vec![0.0; (seconds * rate) as usize];
    let mut right = samples.clone();
    sequencer.render(&mut samples, &mut right);
    Sound { samples, rate, seconds }
}

/// Fails if FluidSynth has any complaint. It plays on after the end, so it gives no length.
pub(crate) fn by_fluidsynth(midi: &[u8], font: &[u8]) -> Sound {
    let folder = tempfile::tempdir().unwrap();
    let raw = folder.path().join("out.raw");
    let mut command = Command::new("fluidsynth");
    command.args(["-niq", "-g", "1", "-r", "48000", "-T", "raw", "-O", "float", "-F"]).arg(&raw);
    command.args([saved(folder.path(), "a.sf2", font), saved(folder.path(), "a.mid", midi)]);
    assert_eq!(String::from_utf8_lossy(&run(&mut command).stderr), "");
    let samples = floats(&std::fs::read(raw).unwrap()).step_by(2).collect();
    Sound { samples, rate: f64::from(RATE), seconds: f64::NAN }
}

impl Sound {
    /// The level of a row of six frames, as a share of the first row's.
    pub(crate) fn level_of_row(&self, row: usize) -> f32 {
        let len = (6.0 * self.rate / gaxdeck::gax::FRAMES_PER_SECOND) as usize;
        // The middle of the row, away from the ramps at its ends.
        let level = |row: usize| -> f32 {
            self.samples[row * len + len / 4..][..len / 2].iter().map(|value| value.abs()).sum()
        };
        level(row) / level(0)
    }

    /// The energy of each of the 12 pitch classes, in windows that overlap by half.
    fn chroma(&self, seconds: f64) -> Vec<[f64; 12]> {
        let len = (WINDOW_SECONDS * self.rate) as usize;
        let fft = RealFftPlanner::<f32>::new().plan_fft_forward(2 * len.next_power_of_two());
        let hann = |at: usize| (std::f32::consts::PI * at as f32 / len as f32).sin().powi(2);
        let window: Vec<_> = (0..len).map(hann).collect();
        let hz = |bin: usize| bin as f64 * self.rate / fft.len() as f64;
        let class =
            |bin| ((12.0 * (hz(bin) / 440.0).log2()).round() as i32).rem_euclid(12) as usize;
        let bins = (0..fft.len() / 2).filter(|&bin| BAND_HZ.contains(&hz(bin)));
        let bins: Vec<_> = bins.map(|bin| (bin, class(bin))).collect();
        let mut spectrum = fft.make_output_vec();
        let chroma = |step: usize| {
            let start = (step as f64 * WINDOW_SECONDS / 2.0 * self.rate) as usize;
            let mut input = fft.make_input_vec();
            let samples = self.samples.iter().skip(start).zip(&window);
            input.iter_mut().zip(samples).for_each(|(to, (value, weight))| *to = value * weight);
            fft.process(&mut input, &mut spectrum).unwrap();
            let mut chroma = [0.0; 12];
            bins.iter().for_each(|&(bin, at)| chroma[at] += f64::from(spectrum[bin].norm_sqr()));
            chroma.map(|energy| energy / (len * fft.len()) as f64)
        };
        (0..((2.0 * seconds / WINDOW_SECONDS) as usize).max(2) - 1).map(chroma).collect()
    }
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Likeness {
    /// In per cent.
    pub(crate) length_error: f64,
    /// Pearson's, over every class of every window, each window being scaled to a total of 1.
    pub(crate) chroma: f64,
    /// Within the band of the chroma.
    pub(crate) loudness_db: f64,
}

/// Nothing is aligned or stretched. Windows in which the original is silent are left out.
pub(crate) fn compare(original: &Sound, copy: &Sound) -> Likeness {
    const SILENCE: f64 = 1e-6;
    let [ours, theirs] = [original, copy].map(|sound| sound.chroma(original.seconds));
    let total = |window: &[f64; 12]| window.iter().sum::<f64>();
    let centred = |window: &[f64; 12]| window.map(|it| it / total(window).max(1e-12) - 1.0 / 12.0);
    let windows = ours.iter().zip(&theirs).filter(|(window, _)| total(window) > SILENCE);
    let pairs: Vec<_> = windows.flat_map(|(a, b)| centred(a).into_iter().zip(centred(b))).collect();
    let sum = |term: fn(&(f64, f64)) -> f64| pairs.iter().map(term).sum::<f64>();
    let energy = |windows: &[[f64; 12]]| windows.iter().map(total).sum::<f64>();
    Likeness {
        length_error: 100.0 * (copy.seconds / original.seconds - 1.0),
        chroma: sum(|(a, b)| a * b) / (sum(|(a, _)| a * a) * sum(|(_, b)| b * b)).sqrt(),
        loudness_db: 10.0 * (energy(&theirs) / energy(&ours)).log10(),
    }
}
