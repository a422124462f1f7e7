//! The cartridge machine, the search for the driver, and the reading of the game's parameters.

#![no_main]

use gaxdeck::cartridge::{Cartridge, EntryPoints};
use gaxdeck::engine::{Call, Setup};
use gaxdeck::{Address, Image, gax};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let image = Image::new(Address::CARTRIDGE, bytes.to_vec());
    let as_rom = Cartridge::of_rom(&image, &EntryPoints::default());
    let as_gsf = Cartridge::of_gsf(&image, image.base(), 0, &[]);
    let contents = gax::scan(&image, None).unwrap_or_default();
    let setup = Setup::new(contents.songs.first().cloned(), contents.fx_banks.first().cloned());
    for cartridge in [Ok(as_rom), as_gsf].into_iter().flatten() {
        cartridge.start_up(setup.song.as_deref());
        if let Ok(mut console) = cartridge.start(&setup) {
            let _ = console.call(&Call::Fx { id: 1 });
            let _ = console.next_frame();
        }
    }
});
