//! `gaxdeck anm`.

mod list;
mod render;
mod scene;
mod textures;
mod trace;

use crate::args::outcome::Outcome;

#[derive(Debug, clap::Subcommand)]
pub(crate) enum Command {
    /// Show the entries and sprites of files, and disassemble their scripts
    List(list::Args),
    /// Save a file's textures or sprites as PNG files
    Textures(textures::Args),
    /// Run scripts and print the state of every VM in every frame, as CSV
    Trace(trace::Args),
    /// Run scripts and draw them as a PNG file, a contact sheet or an animated PNG
    Render(render::Args),
}

pub(crate) fn run(command: Command) -> Outcome {
    match command {
        Command::List(args) => list::run(&args),
        Command::Textures(args) => textures::run(&args),
        Command::Trace(args) => trace::run(&args),
        Command::Render(args) => render::run(&args),
    }
}
