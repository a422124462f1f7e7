//! What a game passes to the driver, read from its code.

use gaxdeck::Address;
use gaxdeck::cartridge::{Cartridge, EntryPoints, StartUp};
use gaxdeck::engine::{Flags, Params};

use crate::toy::{self, Content, Tape};
use crate::{data_for, setup};

/// What `code/game.c` usually sets.
fn usual() -> Params {
    let mut params = Params::default();
    params.fx_channels = Some(3);
    params.mixing_rate = Some(13380);
    params.volume = Some(200);
    params.flags = Flags::NO_JINGLES;
    params
}

fn start_up(name: &str, program: &[u8], song_address: u32) -> StartUp {
    let (data, contents) = data_for(name);
    let image = toy::image(&toy::cartridge(&data, program, 0x0800_4000, &[]));
    let mut song = (*contents.songs[0]).clone();
    song.address = Address(song_address);
    Cartridge::of_rom(&image, &EntryPoints::default()).start_up(Some(&song))
}

#[test]
fn a_value_is_used_only_when_the_code_leaves_no_doubt() {
    let mut wrong = Vec::new();
    let mut tried = 0;
    for (name, program) in toy::programs() {
        let mut params = usual();
        let mut memory = Some(0x2000);
        match name.split('.').next().unwrap() {
            "global" | "object" | "helpers" => {}
            "measured" => memory = None,
            "branch" | "loop" | "twice" => params.fx_channels = None,
            "overwritten" => {
                params = Params::default();
                memory = None;
            }
            _ => continue,
        }
        tried += 1;
        let found = start_up(&name, &program, 0x0800_5000);
        let bank = Some(Address(0x0800_4000)).filter(|_| !name.starts_with("overwritten"));
        if (&found.params, found.work_memory, found.fx_bank) != (&params, memory, bank) {
            wrong.push(format!("{name}: {found:?}"));
        }
    }
    assert_eq!(tried, 32);
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn a_song_has_the_values_of_the_place_that_names_it() {
    let programs = toy::programs();
    let each: Vec<_> = programs.iter().filter(|(name, _)| name.starts_with("each.")).collect();
    assert_eq!(each.len(), 4);
    for (name, program) in each {
        assert_eq!(start_up(name, program, 0x0800_2000).params, usual(), "{name}");
        let mut second = Params::default();
        second.mixing_rate = Some(21025);
        assert_eq!(start_up(name, program, 0x0800_3000).params, second, "{name}");
        // An unused song gets what both agree on.
        let unused = start_up(name, program, 0x0800_5000);
        assert_eq!(
            (unused.params, unused.work_memory),
            (Params::default(), Some(0x2000)),
            "{name}"
        );
    }
}

#[test]
fn the_driver_says_how_much_memory_it_needs_with_or_without_checks() {
    for name in ["polling.early", "polling.late"] {
        let (data, contents) = data_for(name);
        let song = &contents.songs[0];
        let tape = Tape::new(song.address.0, 0, 264, Content::Samples(Vec::new()));
        let tapes = [Tape { memory_needed: 0x9A4, ..tape }];
        let image = toy::image(&toy::cartridge(&data, &toy::program(name), 0, &tapes));
        let cartridge = Cartridge::of_rom(&image, &EntryPoints::default());
        assert_eq!(cartridge.work_memory_needed(&setup(song)).unwrap(), 0x9A4, "{name}");
    }
}
