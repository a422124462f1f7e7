//! `gaxdeck a2m`.

mod args;
mod collision;
mod dialogue;
mod known_games;
mod level;
mod listing;
mod movement;
mod palette;
mod password;
mod place;
mod save;
mod scan;
mod sounds;
mod sprite;
mod text;
mod tilemap;
mod uses;

use crate::{Error, ErrorKind};

use crate::args::outcome::Outcome;

#[derive(Debug, clap::Subcommand)]
pub(crate) enum Command {
    /// Recognise the engine and find its labels, song table, text, levels, scripts and objects
    Scan(scan::Args),
    /// List where each song and effect is used; play or render a scene
    Sounds(Box<sounds::Args>),
    /// List a game's text, or turn text into glyph bytes and back
    Text(text::Args),
    /// List the commands of dialogue scripts
    Dialogue(dialogue::Args),
    /// List levels with their layers, entries and object chunks
    Level(level::Args),
    /// List or draw a tilemap
    Tilemap(tilemap::Args),
    /// List or draw a collision map, or ask whether a pixel is solid
    Collision(collision::Args),
    /// List objects and their animations, or draw them
    Sprite(sprite::Args),
    /// List or draw a palette
    Palette(palette::Args),
    /// Read positions and speeds in 16.16 fixed point
    Movement(movement::Args),
    /// Check the headers of a save file and list its slots
    Save(save::Args),
    /// Check or make a password
    Password(password::Args),
}

pub(crate) fn run(command: Command) -> Outcome {
    match command {
        Command::Scan(args) => scan::run(&args),
        Command::Sounds(args) => sounds::run(&args),
        Command::Text(args) => text::run(&args),
        Command::Dialogue(args) => dialogue::run(&args),
        Command::Level(args) => level::run(&args),
        Command::Tilemap(args) => tilemap::run(&args),
        Command::Collision(args) => collision::run(&args),
        Command::Sprite(args) => sprite::run(&args),
        Command::Palette(args) => palette::run(&args),
        Command::Movement(args) => movement::run(&args),
        Command::Save(args) => save::run(&args),
        Command::Password(args) => password::run(&args),
    }
}

fn refusal(message: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::Request, message)
}
