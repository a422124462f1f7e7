//! The command line. Each command has a module with its arguments and a `run` function.

mod a2m;
#[cfg(feature = "anm")]
mod anm;
mod export;
mod fx;
mod info;
pub(crate) mod input;
pub(crate) mod outcome;
pub(crate) mod print;
mod project;
mod speech;

use std::process::ExitCode;

use clap::Parser;

use crate::tui;

#[derive(Debug, Parser)]
#[command(version, about, max_term_width = 110, args_conflicts_with_subcommands = true)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    workstation: tui::Args,
}

#[derive(Debug, clap::Subcommand)]
enum Command {
    /// List a file's songs and effect banks
    Info(info::Args),
    /// Convert music for other tools
    #[command(subcommand)]
    Export(export::Command),
    /// List, play, render, find and compare sound effects
    #[command(subcommand)]
    Fx(fx::Command),
    /// List speech clips, or save them as .gsm files
    Speech(speech::Args),
    #[command(flatten)]
    Project(project::Command),
    /// Decode the data of A2M's game engine
    #[command(subcommand)]
    A2m(a2m::Command),
    /// List, run and draw Touhou 16's ANM scripts
    #[cfg(feature = "anm")]
    #[command(subcommand)]
    Anm(anm::Command),
}

pub(crate) fn main() -> ExitCode {
    let cli = Cli::parse();
    let Some(command) = cli.command else { return outcome::exit_code(tui::run(cli.workstation)) };
    outcome::exit_code(match command {
        Command::Export(command) => export::run(command),
        Command::Info(args) => info::run(args),
        Command::Fx(command) => fx::run(command),
        Command::Speech(args) => speech::run(args),
        Command::Project(command) => project::run(command),
        Command::A2m(command) => a2m::run(command),
        #[cfg(feature = "anm")]
        Command::Anm(command) => anm::run(command),
    })
}
