//! The cartridge machine, the search for the driver, and the reading of the game's parameters. The
//! input is the code of a cartridge whose data is sound.

#![no_main]

#[path = "../../../tests/cartridge/toy.rs"]
mod toy;

use std::sync::LazyLock;

use gaxdeck::cartridge::{Cartridge, EntryPoints};
use gaxdeck::engine::{Call, Setup};
use gaxdeck::gax::{self, Contents};
use toy::{Content, Random, Tape};

const DATA: &[u8] = include_bytes!("../../../test_vectors/gax2/effects.gba");
static CONTENTS: LazyLock<Contents> = LazyLock::new(|| gax::scan(&toy::image(DATA), None).unwrap());

libfuzzer_sys::fuzz_target!(|code: &[u8]| {
    let song = &CONTENTS.songs[0];
    let tape = Tape::new(song.address.0, 4, 176, Content::Voices(Random(1).bytes(4096)));
    let image = toy::image(&toy::cartridge(DATA, code, 0, &[tape]));
    let mut cartridges = vec![Cartridge::of_rom(&image, &EntryPoints::default())];
    // Damaged code mostly runs until it is stopped, so only some of it is started as a GSF is.
    if code.iter().map(|&byte| usize::from(byte)).sum::<usize>().is_multiple_of(8) {
        cartridges.extend(Cartridge::of_gsf(&image, image.base(), 0, &[]));
    }
    let setup = Setup::new(Some(song.clone()), CONTENTS.fx_banks.first().cloned());
    for cartridge in cartridges {
        cartridge.start_up(Some(song));
        if let Ok(mut console) = cartridge.start(&setup) {
            let _ = console.call(&Call::Fx { id: 1 });
            let _ = console.next_frame();
        }
    }
});
