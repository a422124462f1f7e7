//! The cartridge's driver on gaxdeck's machine and in mGBA, both mixed to 48 kHz.
//!
//! The program is the tests' driver, which mixes eight voices in ARM code. An argument names
//! another: an image that starts a song by itself, such as a `.gsf` unpacked.

#[path = "../tests/cartridge/mgba.rs"]
#[allow(dead_code, reason = "the tests use the rest")]
mod mgba;
#[path = "../tests/cartridge/toy.rs"]
mod toy;

use std::time::Duration;

use cpu_time::ThreadTime;
use gaxdeck::cartridge::Cartridge;
use gaxdeck::engine::Setup;
use gaxdeck::gax::{self, FRAMES_PER_SECOND};
use gaxdeck::render::{Length, MixerKind, RenderOptions, Renderer, SharedCartridge};
use toy::{Content, Random, Tape};

const FRAMES: u64 = 3600;
const ROUNDS: usize = 5;

fn own_program() -> Vec<u8> {
    let data = include_bytes!("../test_vectors/gax2/effects.gba");
    let song = gax::scan(&toy::image(data), None).unwrap().songs[0].address;
    let tape = Tape::new(song.0, FRAMES as usize, 264, Content::Voices(Random(1).bytes(4096)));
    toy::cartridge(data, &toy::program("handler.early"), 0, &[tape])
}

fn ours(rom: &[u8]) -> Duration {
    let image = toy::image(rom);
    let start = ThreadTime::now();
    let cartridge = Cartridge::of_gsf(&image, image.base(), 0, &[]).unwrap();
    let choice = cartridge.start_up(None);
    let songs = gax::scan(&image, None).unwrap().songs;
    let mut setup =
        Setup::new(songs.into_iter().find(|song| Some(song.address) == choice.song), None);
    setup.params = choice.params;
    let mut options = RenderOptions::default();
    options.mixer = MixerKind::Cartridge;
    options.cartridge = Some(SharedCartridge::new(cartridge));
    options.length = Some(Length::Frames(FRAMES));
    let mut renderer = Renderer::new(&setup.into(), &options).unwrap();
    let mut is_heard = false;
    while let Some(block) = renderer.next_block() {
        is_heard |= block.iter().any(|&sample| sample != 0.0);
    }
    assert!(is_heard && renderer.fault().is_none());
    start.elapsed()
}

fn main() {
    let named = std::env::args().skip(1).find(|argument| !argument.starts_with('-'));
    let rom = named.map_or_else(own_program, |path| std::fs::read(path).unwrap());
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.gba");
    std::fs::write(&path, &rom).unwrap();

    let mut best = [f64::INFINITY; 2];
    for _ in 0..ROUNDS {
        best[0] = best[0].min(ours(&rom).as_secs_f64());
        let output = mgba::command().arg(&path).arg(FRAMES.to_string()).output().unwrap();
        best[1] = best[1].min(str::from_utf8(&output.stdout).unwrap().trim().parse().unwrap());
    }
    let played = FRAMES as f64 / FRAMES_PER_SECOND;
    for (name, seconds) in ["gaxdeck", "mGBA"].into_iter().zip(best) {
        println!(
            "{name:8} {seconds:.3} s for {played:.0} s: {:.0} times real time",
            played / seconds
        );
    }
    println!("gaxdeck is {:.2} times as fast", best[1] / best[0]);
}
