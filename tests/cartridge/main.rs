//! Running a cartridge's code: the machine, the game's parameters, `verify` and `export gsf`.

#[path = "../containers/build.rs"]
#[allow(dead_code, reason = "another test program uses the rest")]
mod build;
#[path = "../support/mod.rs"]
mod support;

mod commands;
mod instructions;
mod machine;
mod mgba;
mod start_up;
mod toy;

use std::sync::Arc;

use gaxdeck::cartridge::{Cartridge, Console};
use gaxdeck::engine::Setup;
use gaxdeck::gax::{self, Song};
use gaxdeck::{Address, Image};

/// The bytes of a vector's image, and what a scan finds there.
fn data(name: &str) -> (Vec<u8>, gax::Contents) {
    let bytes = std::fs::read(support::vector(name)).unwrap();
    let contents = gax::scan(&toy::image(&bytes), None).unwrap();
    (bytes, contents)
}

/// Songs of the generation that a program's driver stands for.
fn data_for(program: &str) -> (Vec<u8>, gax::Contents) {
    data(if program.contains(".late") { "gax3/layout-305.gba" } else { "gax2/effects.gba" })
}

fn setup(song: &Arc<Song>) -> Setup {
    let mut setup = Setup::new(Some(Arc::clone(song)), None);
    setup.params.fx_channels = Some(3);
    setup
}

fn as_gsf(image: &Image) -> gaxdeck::Result<Cartridge> {
    Cartridge::of_gsf(image, Address::CARTRIDGE, 0, &[])
}

/// Both streams of the next `frames`.
fn record(console: &mut Console, frames: usize) -> [Vec<i8>; 2] {
    let mut streams = [Vec::new(), Vec::new()];
    for _ in 0..frames {
        let mixed = console.next_frame().unwrap();
        streams[0].extend(mixed.music);
        streams[1].extend(mixed.effects.unwrap_or_default());
    }
    streams
}
