//! Imported modules against openmpt123.

use std::process::Command;

use gaxdeck::engine::Timing;
use gaxdeck::import::Target;
use realfft::RealFftPlanner;

use crate::common::{imported, play};
use crate::modules::{Format, Tune, paper_boats};

/// The least correlation by semitones. Rows follow a moving pitch in straight lines, and a
/// vibrato's rate is rounded, so that comes less close than steady notes do.
const STEADY: f64 = 0.95;
const MOVING: f64 = 0.9;
const OUR_RATE: f64 = 15768.06;
const THEIR_RATE: f64 = 48_000.0;

fn openmpt(file: &[u8]) -> Vec<f64> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("module");
    std::fs::write(&path, file).unwrap();
    let options = "--batch --quiet --stdout --channels 1 --no-float --samplerate 48000";
    let output = Command::new("openmpt123").args(options.split(' ')).arg(path).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    output.stdout.as_chunks().0.iter().map(|&pair| i16::from_le_bytes(pair).into()).collect()
}

/// The strength of each semitone from 65 Hz to 2 kHz, for each eighth of a second. Unlike pitch
/// classes, it shows a wrong octave.
fn semitones(sound: &[f64], rate: f64, seconds: f64) -> Vec<f64> {
    let len = (rate / 8.0) as usize;
    let fft = RealFftPlanner::<f64>::new().plan_fft_forward(len);
    let mut strengths = Vec::new();
    for index in 0..(8.0 * seconds) as usize - 1 {
        let part = &sound[(index as f64 * rate / 8.0) as usize..][..len];
        let window = |at: usize| (std::f64::consts::PI * at as f64 / len as f64).sin();
        let mut input: Vec<_> = part.iter().enumerate().map(|(at, it)| it * window(at)).collect();
        let mut spectrum = fft.make_output_vec();
        fft.process(&mut input, &mut spectrum).unwrap();
        let mut power = [0.0; 61];
        for (bin, value) in spectrum.iter().enumerate().take(256).skip(8) {
            let semitone = 12.0 * (bin as f64 * 8.0 / 65.4).log2();
            power[semitone.round() as usize] += value.norm_sqr();
        }
        strengths.extend(power.map(f64::sqrt));
    }
    strengths
}

/// The level in each 4 ms, over the 24 ms from there.
fn levels(sound: &[f64], rate: f64, seconds: f64) -> Vec<f64> {
    let level = |index: usize| {
        let part = &sound[(index as f64 * 0.004 * rate) as usize..][..(0.024 * rate) as usize];
        part.iter().map(|value| value * value).sum::<f64>().sqrt()
    };
    (0..(250.0 * seconds) as usize - 8).map(level).collect()
}

fn correlation(a: &[f64], b: &[f64]) -> f64 {
    let mean = |values: &[f64]| values.iter().sum::<f64>() / values.len() as f64;
    let (mean_a, mean_b) = (mean(a), mean(b));
    let sum = |term: &dyn Fn(f64, f64) -> f64| {
        a.iter().zip(b).map(|(a, b)| term(a - mean_a, b - mean_b)).sum::<f64>()
    };
    sum(&|a, b| a * b) / (sum(&|a, _| a * a) * sum(&|_, b| b * b)).sqrt()
}

#[track_caller]
fn assert_sounds_alike(tune: &Tune, format: Format, least_pitch: f64) {
    let file = tune.file(format);
    let (song, _) = imported(&file, &Target::default());
    let bytes = play(&song, Timing::of(&song).frames);
    let peak = bytes.iter().map(|value| value.unsigned_abs()).max().unwrap();
    assert!((110..127).contains(&peak), "{format:?} peaks at {peak}");
    let ours: Vec<f64> = bytes.into_iter().map(f64::from).collect();
    let theirs = openmpt(&file);
    let seconds = ours.len() as f64 / OUR_RATE;
    // openmpt123 adds a tenth of a second, in which it fades out.
    let their_seconds = theirs.len() as f64 / THEIR_RATE - 0.1;
    assert!((seconds - their_seconds).abs() < 0.03, "{format:?}: {seconds} s, {their_seconds} s");

    let pitch =
        correlation(&semitones(&ours, OUR_RATE, seconds), &semitones(&theirs, THEIR_RATE, seconds));
    let (ours, theirs) = (levels(&ours, OUR_RATE, seconds), levels(&theirs, THEIR_RATE, seconds));
    let likeness =
        |shift: usize| correlation(&ours[shift..][..ours.len() - 30], &theirs[15..ours.len() - 15]);
    let shift = (0..=30).max_by(|&a, &b| likeness(a).total_cmp(&likeness(b))).unwrap();
    let (level, late_ms) = (likeness(15), 4 * (shift as i32 - 15));
    assert!(
        pitch > least_pitch && level > 0.9 && late_ms.abs() <= 12,
        "{format:?}: pitch {pitch:.3}, level {level:.3}, {late_ms} ms late"
    );
}

/// The same music in all formats. `commands` are for MOD and XM, and for S3M and IT.
fn assert_all_sound_alike(least_pitch: f64, rows: &[(&str, [&str; 2])]) {
    for format in [Format::Mod, Format::Xm, Format::S3m, Format::It] {
        let family = usize::from(matches!(format, Format::S3m | Format::It));
        let lines = rows.iter().map(|(row, commands)| format!("{row} {}\n", commands[family]));
        let end = format!("23 | | | | ... . .. {}00", ["D", "C"][family]);
        assert_sounds_alike(&Tune::of(&(lines.collect::<String>() + &end)), format, least_pitch);
    }
}

#[test]
fn slides_glides_and_vibrato_reach_the_modules_pitches() {
    assert_all_sound_alike(
        MOVING,
        &[
            ("00 | A-4 1 ..", ["...", "..."]),
            ("02 | ... . ..", ["104", "F04"]),
            ("03 | ... . ..", ["104", "F00"]),
            ("06 | C-4 . ..", ["318", "G18"]),
            ("07 | ... . ..", ["502", "L02"]),
            ("08 | ... . ..", ["A0F", "D0E"]),
            // A cycle within each window, since GAX's vibrato does not keep the module's phase.
            ("11 | E-5 1 ..", ["4C6", "HC6"]),
            ("12 | ... . ..", ["400", "H00"]),
            ("13 | ... . ..", ["608", "K08"]),
            ("14 | ... . ..", ["400", "H00"]),
            ("15 | ... . ..", ["400", "H00"]),
            ("16 | G-4 1 ..", ["208", "E08"]),
            ("17 | ... . ..", ["E2F", "EFF"]),
            ("21 | ... . ..", ["EC1", "SC1"]),
        ],
    );
}

#[test]
fn arpeggios_retriggers_offsets_cuts_and_delays_go_into_instruments() {
    assert_all_sound_alike(
        STEADY,
        &[
            ("00 | A-4 1 ..", ["037", "J37"]),
            ("01 | ... . ..", ["037", "J37"]),
            ("02 | ... . ..", ["05C", "J5C"]),
            ("04 | C-5 1 ..", ["EC3", "SC3"]),
            ("06 | C-5 2 ..", ["E93", "Q03"]),
            ("08 | C-4 3 ..", ["910", "O10"]),
            ("12 | C-4 3 ..", ["ED4", "SD4"]),
            ("18 | C-5 2 ..", ["047", "J47"]),
            ("19 | ... . ..", ["047", "J47"]),
            ("21 | D-4 1 ..", ["A0C", "D0C"]),
        ],
    );
}

#[test]
fn speeds_tempos_loops_and_repeated_rows_keep_true_time() {
    assert_all_sound_alike(
        STEADY,
        &[
            ("00 | C-5 2 ..", ["F91", "T91"]),
            ("02 | C-5 3 ..", ["E60", "SB0"]),
            ("04 | G-4 2 ..", ["E62", "SB2"]),
            ("06 | D-5 3 ..", ["EE2", "SE2"]),
            ("08 | C-5 2 ..", ["F01", "A01"]),
            ("09 | ... . ..", ["FFF", "TFF"]),
            ("16 | E-5 3 ..", ["F1F", "A1F"]),
            ("17 | C-5 2 ..", ["F40", "T40"]),
            ("18 | F-5 3 ..", ["F03", "A03"]),
        ],
    );
}

#[test]
fn envelopes_releases_split_keyboards_and_notes_that_ring_on_are_kept() {
    let tune = Tune::of(
        "00 | C-4 4 |
         04 | E-4 4 |
         06 | G-4 4 20 |
         10 | off |
         16 | A-4 5 | C-3 4
         20 | C-5 5 | off
         28 | C-4 2 |",
    );
    for format in [Format::Xm, Format::It] {
        assert_sounds_alike(&tune, format, STEADY);
    }
}

#[test]
fn the_demos_module_is_the_one_written_here_and_sounds_as_it_should() {
    let built_in = include_bytes!("../../data/demo/paper-boats.xm");
    assert!(paper_boats().file(Format::Xm) == built_in, "write it to data/demo/paper-boats.xm");
    assert_sounds_alike(&paper_boats(), Format::Xm, STEADY);
}
