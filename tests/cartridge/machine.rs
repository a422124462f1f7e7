//! Interrupts, timers and sound DMA, and the limits of the sandbox.

use gaxdeck::cartridge::{Cartridge, EntryPoints};
use gaxdeck::engine::{Call, Flags, Setup};
use gaxdeck::{Address, ErrorKind};
use proptest::prelude::*;

use crate::mgba;
use crate::toy::{self, Content, Random, Tape, words};
use crate::{as_gsf, data_for, record, setup, support};

const FRAMES: usize = 8;

fn noise(key: u32, lens: [usize; 2]) -> (Tape, [Vec<i8>; 2]) {
    let mut random = Random(key.into());
    let mut streams = [Vec::new(), Vec::new()];
    let mut both = Vec::new();
    for _ in 0..FRAMES {
        for (stream, len) in streams.iter_mut().zip(lens) {
            let frame: Vec<i8> = random.bytes(len).into_iter().map(u8::cast_signed).collect();
            stream.extend(&frame);
            both.extend(frame);
        }
    }
    (Tape { lens, ..Tape::new(key, FRAMES, 0, Content::Samples(both)) }, streams)
}

/// A cartridge whose first song has `routine` for its first frame.
fn running(routine: Vec<u8>) -> (Cartridge, Setup) {
    let (data, contents) = data_for("polling.early");
    let song = &contents.songs[0];
    let tape = Tape::new(song.address.0, 1, 264, Content::Routines(vec![routine]));
    let rom = toy::cartridge(&data, &toy::program("polling.early"), 0, &[tape]);
    (Cartridge::of_rom(&toy::image(&rom), &EntryPoints::default()), setup(song))
}

#[test]
fn every_kind_of_main_loop_plays_as_in_mgba() {
    for shape in ["polling", "handler", "timer"] {
        for (block, lens) in [("early", [264, 0]), ("late", [352, 176])] {
            let name = format!("{shape}.{block}");
            let (data, contents) = data_for(&name);
            let song = &contents.songs[0];
            let (tape, wanted) = noise(song.address.0, lens);
            let rom = toy::cartridge(&data, &toy::program(&name), 0, &[tape]);
            let image = toy::image(&rom);
            let as_rom = Cartridge::of_rom(&image, &EntryPoints::default());
            for cartridge in [as_rom, as_gsf(&image).unwrap()] {
                let ours = record(&mut cartridge.start(&setup(song)).unwrap(), FRAMES);
                assert!(ours == wanted, "{name}");
            }
            let theirs = mgba::played(&rom, FRAMES + 6);
            for stream in (0..2).filter(|&stream| lens[stream] > 0) {
                mgba::assert_plays(&theirs[stream], &wanted[stream], lens[stream]);
            }
        }
    }
}

#[test]
fn a_gsf_plays_although_its_driver_is_unknown() {
    let (data, contents) = data_for("handler.early");
    let song = &contents.songs[0];
    let (tape, wanted) = noise(song.address.0, [264, 0]);
    let mut program = toy::program("handler.early");
    for mark in [&b"2XAG"[..], b"GAX2_INIT"] {
        while let Some(offset) = memchr::memmem::find(&program, mark) {
            program[offset + 1] = b'?';
        }
    }
    let image = toy::image(&toy::cartridge(&data, &program, 0, &[tape]));
    assert!(!Cartridge::of_rom(&image, &EntryPoints::default()).has_driver(&song.driver));
    let mut console = as_gsf(&image).unwrap().start(&setup(song)).unwrap();
    assert!(record(&mut console, FRAMES) == wanted);
    let error = console.call(&Call::Fx { id: 1 }).unwrap_err();
    assert!(error.to_string().contains("was not found"), "{error}");
}

#[test]
fn a_clone_goes_on_from_the_same_place_and_a_pause_holds_it() {
    let (data, contents) = data_for("polling.early");
    let song = &contents.songs[0];
    let (tape, [wanted, _]) = noise(song.address.0, [96, 0]);
    let image = toy::image(&toy::cartridge(&data, &toy::program("polling.early"), 0, &[tape]));
    let cartridge = Cartridge::of_rom(&image, &EntryPoints::default());
    let mut console = cartridge.start(&setup(song)).unwrap();
    record(&mut console, 3);
    let mut saved = console.clone();
    console.call(&Call::Pause).unwrap();
    assert_eq!(record(&mut console, 3)[0], [0; 3 * 96]);
    console.call(&Call::Resume).unwrap();
    assert_eq!(record(&mut console, 5)[0], wanted[3 * 96..]);
    assert_eq!(record(&mut saved, 5)[0], wanted[3 * 96..]);
}

#[test]
fn speech_goes_through_the_driver_which_says_what_it_minds() {
    let (data, contents) = data_for("polling.late");
    let (effect, _) = noise(1, [264, 0]);
    let (clip, [wanted, _]) = noise(258, [264, 0]);
    let rom = toy::cartridge(&data, &toy::program("polling.late"), 0, &[effect, clip]);
    let cartridge = Cartridge::of_rom(&toy::image(&rom), &EntryPoints::default());
    let mut cue = gaxdeck::cue::Cue::new(Setup::new(None, Some(contents.fx_banks[0].clone())));
    cue.push(0, Call::Fx { id: 258 });
    let error = cartridge.record(&cue, FRAMES as u64).unwrap_err().to_string();
    assert!(error.contains("error screen: YOU TRIED TO PLAY A SPEECH FX"), "{error}");
    cue.setup.params.flags = Flags::SPEECH;
    assert_eq!(cartridge.record(&cue, FRAMES as u64).unwrap().1, wanted);
}

#[test]
fn code_that_goes_wrong_is_stopped_with_its_cause() {
    for (code, kind, cause) in [
        (vec![0xEAFF_FFFE], ErrorKind::Limit, "hangs"),
        (vec![0xEF05_0000], ErrorKind::Limit, "hangs"),
        (vec![0xEF13_0000], ErrorKind::Unsupported, "BIOS call 0x13"),
        (vec![0xE3A0_F406], ErrorKind::Malformed, "at 0x06000000"),
        (vec![0xE7F0_00F0], ErrorKind::Malformed, "no instruction"),
        (vec![0xE3A0_1000, 0xEF06_0000], ErrorKind::Malformed, "divides by zero"),
    ] {
        let (cartridge, setup) = running(words(&code));
        let error = cartridge.start(&setup).unwrap_err();
        assert_eq!(error.kind(), kind, "{error}");
        assert!(
            error.to_string().contains("GAX_play") && error.to_string().contains(cause),
            "{error}"
        );
    }
}

#[test]
fn a_song_from_another_file_is_refused() {
    let (cartridge, _) = running(words(&[0xE12F_FF1E]));
    let (_, other) = crate::data("gax2/cues.gba");
    let error = cartridge.start(&setup(&other.songs[0])).unwrap_err();
    assert!(error.to_string().contains("another file's data"), "{error}");
}

#[test]
fn random_bytes_end_cleanly_when_they_are_run() {
    let (data, contents) = data_for("polling.early");
    let program = toy::program("polling.early");
    let song = &contents.songs[0];
    let mut errors = 0;
    for seed in 0..150 {
        let mut random = Random(seed);
        // add r12, pc, #1; bx r12
        let to_thumb = words(&[0xE28F_C001, 0xE12F_FF1C][..2 * (seed as usize % 2)]);
        let code = [to_thumb, random.bytes(2000)].concat();
        assert!(as_gsf(&toy::image(&code)).is_err());
        let tape = Tape::new(song.address.0, 1, 264, Content::Routines(vec![code]));
        let image = toy::image(&toy::cartridge(&data, &program, 0, &[tape]));
        errors += usize::from(
            Cartridge::of_rom(&image, &EntryPoints::default()).start(&setup(song)).is_err(),
        );
    }
    assert!(errors > 140, "{errors}");
}

proptest! {
    #![proptest_config(support::seeded(40))]

    #[test]
    fn a_damaged_program_plays_whole_frames_or_fails(
        damage in prop::collection::vec((0..0x500_usize, any::<u8>(), any::<bool>()), 1..6),
    ) {
        let (data, contents) = data_for("handler.early");
        let song = &contents.songs[0];
        let mut program = toy::program("handler.early");
        for (offset, byte, in_driver) in damage {
            let offset = if in_driver { 0x1000 + offset } else { offset % 0x100 };
            if let Some(own) = program.get_mut(offset) {
                *own = byte;
            }
        }
        let (tape, _) = noise(song.address.0, [264, 0]);
        let image = toy::image(&toy::cartridge(&data, &program, 0, &[tape]));
        let cartridge = Cartridge::of_rom(&image, &EntryPoints::default());
        prop_assert!(cartridge.start_up(Some(song)).song.is_none_or(|at| at != Address(0)));
        if let Ok(mut console) = cartridge.start(&setup(song)) {
            let len = console.rates().0.samples_per_frame();
            prop_assert!(console.next_frame().map_or(len, |mixed| mixed.music.len()) == len);
        }
    }
}
