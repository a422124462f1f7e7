//! Code that never ends, or is all landmarks.

#[path = "../cartridge/toy.rs"]
mod toy;

use gaxdeck::Address;
use toy::{Content, Tape, words};

use crate::build::gsf;
use crate::rendering::slow_song;
use crate::trial::{MIB, Trial};

/// A cartridge whose first song runs `code` in its first frame.
fn running(code: &[u32]) -> Vec<u8> {
    let data = include_bytes!("../../test_vectors/gax2/effects.gba");
    let song = gaxdeck::gax::scan(&toy::image(data), None).unwrap().songs[0].address;
    let tape = Tape::new(song.0, 1, 176, Content::Routines(vec![words(code)]));
    toy::cartridge(data, &toy::program("handler.early"), 0, &[tape])
}

#[test]
fn a_call_of_the_driver_has_four_frames() {
    // mvn r2, #0; swi CpuFastSet; and back
    for code in [&[0xEAFF_FFFE][..], &[0xE3E0_2000, 0xEF0C_0000, 0xEAFF_FFFC]] {
        let trial = Trial::new();
        trial.add("a.gba", running(code)).refuses("verify a.gba -s 1", "after 4 frames");
        trial.refuses("render a.gba -s 1 --mixer cartridge -o a.wav", "after 4 frames");
    }
}

#[test]
fn a_gsf_that_never_starts_its_driver_still_opens() {
    let mut rom = running(&[]);
    // add r0, r0, #1; and back
    toy::poke(&mut rom, toy::CODE, &words(&[0xE280_0001, 0xEAFF_FFFD]));
    Trial::new().add("a.gsf", gsf(toy::ROM, &rom, "")).says("info a.gsf", "Songs");
}

#[test]
fn an_image_full_of_magic_words_and_calls_opens() {
    let mut rom = running(&[]);
    let filler = [0x4741_5832, 0xB500_B500, 0xF800_F000, toy::DRIVER | 1];
    rom.extend(words(&filler).repeat((32 * MIB - rom.len()) / 16));
    Trial::new().add("a.gba", rom).says("info a.gba", "Songs");
}

#[test]
fn verify_follows_a_song_for_30_minutes() {
    let trial = Trial::with_song(slow_song(2));
    let data = std::fs::read(trial.says("pack . --driver 2.01D -o a.gba", "Wrote").path("a.gba"));
    let data = data.unwrap();
    let song = gaxdeck::gax::scan(&toy::image(&data), None).unwrap().songs[0].address;
    let tape = Tape::new(song.0, 1, 96, Content::Samples(vec![0; 96]));
    trial.add("b.gba", toy::cartridge(&data, &toy::program("handler.early"), 0, &[tape]));
    trial.refuses("verify b.gba", "of 108000 frames");
}

#[test]
fn the_parameters_are_read_from_64_calls_of_the_driver() {
    let data = include_bytes!("../../test_vectors/gax2/effects.gba");
    let rom = toy::cartridge(data, &toy::program("global.early.gcc-thumb"), 0, &[]);
    let trial = Trial::new();
    let report = trial.add("a.gba", &rom).command("verify a.gba -s 1 --json").output().unwrap();
    let report: serde_json::Value = serde_json::from_slice(&report.stdout).unwrap();
    let init: Address = report["entry_points"]["init"].as_str().unwrap().parse().unwrap();
    let with_calls = |count: usize| {
        let mut rom = rom.clone();
        for _ in 0..count {
            // A Thumb `bl`, in no function.
            let offset = (init.0 & !1).wrapping_sub(toy::ROM + rom.len() as u32 + 4) >> 1;
            rom.extend(words(&[0xF800_F000 | (offset & 0x7FF) << 16 | offset >> 11 & 0x7FF]));
        }
        trial.add("a.gba", rom).output("info a.gba --json")
    };
    assert!(with_calls(0).contains("13380"));
    assert!(!with_calls(64).contains("13380"));
}
