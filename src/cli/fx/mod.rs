//! `gaxdeck fx`.

mod carry;
mod choice;
mod compare;
mod find;
mod list;
mod patch;
mod sheet;
mod sound;

pub(super) use self::choice::{TableChoice, numbering};
pub(super) use self::list::print_filled;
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
    Export(sheet::ExportArgs),
    /// Lay a CSV file's rows and names over the table, and save them in the game's profile
    Import(sheet::ImportArgs),
    /// Give one game's names to the matching sounds of another
    Carry(carry::Args),
    /// Write changed rows into the game's own table
    Patch(patch::PatchArgs),
    /// Replace one effect of the game by a WAV file
    Replace(patch::ReplaceArgs),
}

pub(crate) fn run(command: Command) -> Outcome {
    match command {
        Command::List(args) => list::run(args),
        Command::Play(args) => sound::play(args),
        Command::Render(args) => sound::render(args),
        Command::Find(args) => find::run(args),
        Command::Compare(args) => compare::run(args),
        Command::Export(args) => sheet::export(args),
        Command::Import(args) => sheet::import(args),
        Command::Carry(args) => carry::run(args),
        Command::Patch(args) => patch::patch(args),
        Command::Replace(args) => patch::replace(args),
    }
}
