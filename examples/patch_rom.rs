//! Puts an edited project into a copy of its game:
//! `cargo run --example patch_rom -- game.gba project hack.gba`.

use std::fs::File;
use std::io::Write;

use gaxdeck::game::{Game, OpenOptions};
use gaxdeck::project::{PackOptions, Project, Rom};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let [_, file, folder, output] = &std::env::args_os().collect::<Vec<_>>()[..] else {
        return Err("usage: patch_rom ROM PROJECT OUTPUT.gba".into());
    };
    let game = Game::open(file, &OpenOptions::default())?;
    let rom = Rom::new(game.image().clone())?;

    let patched = Project::open(folder)?.pack_into(&rom, &PackOptions::default())?;
    for line in patched.changes.iter().chain(&patched.warnings) {
        println!("{line}");
    }
    File::create_new(output)?.write_all(patched.image.bytes())?;
    Ok(())
}
