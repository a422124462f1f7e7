//! Whole songs and cue sheets from the vectors.

use std::path::Path;

use ebur128::{EbuR128, Mode};
use gaxdeck::cue::{Cue, Sheet};
use gaxdeck::engine::Engine;
use gaxdeck::game::{Game, OpenOptions};
use gaxdeck::mixer::StudioOptions;

use crate::measure::{peak, power};
use crate::rig::{RATE, exact, mixer, play, studio};
use crate::support::vector;

fn cue_of(case: &Path) -> Cue {
    let sheet = Sheet::open(case).unwrap();
    let bytes = std::fs::read(sheet.image().unwrap()).unwrap();
    sheet.resolve(&gaxdeck::Image::new(gaxdeck::Address::CARTRIDGE, bytes), &[], &[]).unwrap()
}

fn soundtrack(song: usize) -> Cue {
    cue_of(&vector(&format!("gax3/soundtrack-{song:02}.json")))
}

fn loudness(stereo: &[f32], rate: u32) -> f64 {
    let mut meter = EbuR128::new(2, rate, Mode::I).unwrap();
    meter.add_frames_f32(stereo).unwrap();
    meter.loudness_global().unwrap()
}

#[test]
fn every_soundtrack_song_is_as_loud_as_its_exact_mix_and_does_not_clip() {
    for song in 0..=10 {
        let cue = soundtrack(song);
        let frames = cue.frames.unwrap().min(1800);
        let (ours, (theirs, rate)) =
            (studio(&cue, frames, RATE, StudioOptions::default()), exact(&cue, frames));
        let theirs: Vec<_> = theirs.iter().flat_map(|&it| [it; 2]).collect();
        let difference = loudness(&ours, RATE) - loudness(&theirs, rate as u32);
        println!("song {song}: {difference:+.2} LU");
        assert!(difference.abs() < 1.0 && peak(&ours) < 1.0);
    }
}

#[test]
fn every_conformance_case_plays_within_full_scale_and_sounds_if_the_driver_does() {
    let files = ["gax2", "gax3"].into_iter().flat_map(|it| std::fs::read_dir(vector(it)).unwrap());
    let cases: Vec<_> = files
        .map(|file| file.unwrap().path())
        .filter(|path| path.extension().is_some_and(|it| it == "json"))
        .collect();
    assert_eq!(cases.len(), 253);
    for case in cases {
        let cue = cue_of(&case);
        let frames = cue.frames.unwrap().min(300);
        let ours = studio(&cue, frames, 22_050, StudioOptions::default());
        assert!(peak(&ours) < 1.0 && !ours.iter().any(|it| it.is_subnormal()), "{case:?}");
        let theirs = power(&exact(&cue, frames).0);
        assert!(theirs == 0.0 || power(&ours) > 0.0, "{case:?}");
    }
}

#[test]
fn frames_tile_the_output_by_the_hardwares_clock() {
    let cue = soundtrack(0);
    let (mut mixer, mut frames, mut samples) =
        (mixer(&cue, 44_100, StudioOptions::default()), 0, 0);
    play(&cue, 200, |frame| {
        (frames, samples) = (frames + 1, samples + mixer.mix(frame).len() / 2);
        assert_eq!(samples, (frames * 44_100 * 280_896) >> 24);
    });
}

#[test]
fn a_mixer_that_starts_in_mid_song_joins_the_one_that_played_all_along() {
    for song in [0, 1] {
        let cue = soundtrack(song);
        let mut early = mixer(&cue, RATE, StudioOptions::default());
        let (mut late, mut number, mut error) = (early.clone(), 0, Vec::new());
        play(&cue, 800, |frame| {
            let expected = early.mix(frame);
            number += 1;
            if number > 500 {
                error.extend(late.mix(frame).iter().zip(expected).map(|(a, b)| a - b));
            }
        });
        let settled = peak(&error[error.len() / 2..]);
        assert!(settled < 1e-3, "song {song} differs by {settled}");
    }
}

#[test]
fn a_clone_goes_on_alike_and_neither_allocates() {
    let cue = soundtrack(7);
    let mut engine = Engine::new(&cue.setup).unwrap();
    let mut original = mixer(&cue, RATE, StudioOptions::default());
    for _ in 0..100 {
        original.mix(engine.step());
    }
    let mut clone = original.clone();
    let allocations = allocation_counter::measure(|| {
        for _ in 0..400 {
            let frame = engine.step();
            assert!(original.mix(frame) == clone.mix(frame));
        }
    });
    assert_eq!(allocations.count_total, 0);
}

#[test]
fn a_trimmed_set_sounds_like_the_game_that_it_was_ripped_from() {
    let open = |name: &str| Game::open(vector(name), &OpenOptions::default()).unwrap();
    let game = open("containers/album.gba");
    for name in ["01 Meadow", "02 The End"] {
        let rip = open(&format!("containers/trimmed/{name}.minigsf"));
        let trimmed = rip.selected().unwrap().setup();
        let address = trimmed.song.as_ref().unwrap().address;
        let mut whole = trimmed.clone();
        whole.song =
            game.tracks().iter().map(|it| it.song.clone()).find(|it| it.address == address);
        let [ours, expected] = [trimmed, whole]
            .map(|setup| studio(&setup.into(), 900, RATE, StudioOptions::default()));
        let error: Vec<_> = ours.iter().zip(&expected).map(|(a, b)| a - b).collect();
        assert!(peak(&error) < 1.0 / 128.0, "{name}: {}", peak(&error));
    }
}
