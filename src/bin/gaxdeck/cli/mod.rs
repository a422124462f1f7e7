//! The command line. Each command has a module with its arguments and a `run` function.

mod a2m;
#[cfg(feature = "anm")]
mod anm;
mod completions;
mod cue;
mod devices;
mod export;
mod fx;
mod info;
pub(crate) mod input;
mod interrupt;
pub(crate) mod outcome;
pub(crate) mod play;
mod png;
pub(crate) mod print;
mod project;
mod render;
pub(crate) mod save;
pub(crate) mod sound;
mod speech;
pub(crate) mod time;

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
    /// Play songs, with a status line
    Play(play::Args),
    /// Write songs as WAV or FLAC files
    Render(render::Args),
    /// Render or play a sheet of timed driver calls
    Cue(cue::Args),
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
    /// List the sound devices
    Devices(devices::Args),
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
    /// Print the manual page, or write one for each command
    Man(completions::ManArgs),
}

pub(crate) fn main() -> ExitCode {
    let cli = Cli::parse();
    let Some(command) = cli.command else { return outcome::exit_code(tui::run(cli.workstation)) };
    interrupt::clean_up_on_signals();
    outcome::exit_code(match command {
        Command::Play(args) => play::run(args),
        Command::Render(args) => render::run(args),
        Command::Cue(args) => cue::run(args),
        Command::Devices(args) => devices::run(args),
        Command::Completions { shell } => completions::script(shell),
        Command::Man(args) => completions::man(args),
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

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use clap::CommandFactory;

    use super::*;

    fn check(command: &clap::Command, shorts: &mut BTreeMap<String, Option<char>>) {
        for argument in command.get_arguments() {
            let Some(long) = argument.get_long() else { continue };
            let short = *shorts.entry(long.into()).or_insert(argument.get_short());
            assert_eq!(short, argument.get_short(), "--{long} of {}", command.get_name());
        }
        command.get_subcommands().for_each(|command| check(command, shorts));
    }

    #[test]
    fn an_option_has_the_same_short_form_in_every_command() {
        Cli::command().debug_assert();
        check(&Cli::command(), &mut BTreeMap::new());
    }
}
