//! `gaxdeck fx`.

mod compare;
mod find;
mod list;
mod sound;
mod table;

use crate::args::outcome::Outcome;

#[derive(Debug, clap::Subcommand)]
pub(crate) enum Command {
    /// List effects by the game's numbers, with the unused and the shared ones
    List(list::Args),
    /// Play effects by game number or bank number
    Play(sound::PlayArgs),
    /// Write effects as audio files
    Render(sound::RenderArgs),
    /// Search the game's code for its effect table
    Find(find::Args),
    /// Match the effects of two or more games, or two tables of one
    Compare(compare::Args),
    /// Write the effect table as CSV, for a spreadsheet
    Export(table::ExportArgs),
    /// Save a CSV table in the game's profile
    Import(table::ImportArgs),
}

pub(crate) fn run(command: Command) -> Outcome {
    match command {
        Command::List(args) => list::run(args),
        Command::Play(args) => sound::play(args),
        Command::Render(args) => sound::render(args),
        Command::Find(args) => find::run(args),
        Command::Compare(args) => compare::run(args),
        Command::Export(args) => table::export(args),
        Command::Import(args) => table::import(args),
    }
}
