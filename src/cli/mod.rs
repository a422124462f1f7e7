//! The command line. Each command has a module with its arguments and a `run` function.

mod a2m;
#[cfg(feature = "anm")]
mod anm;
mod completions;
mod cue;
mod devices;
mod export;
mod fx;
mod gsf;
mod info;
mod library;
mod play;
mod png;
mod project;
mod render;
mod save;
mod speech;
mod unused;
mod verify;

use crate::args::outcome::Outcome;

#[derive(Debug, clap::Subcommand)]
pub(crate) enum Command {
    /// List a file's songs and effect banks
    Info(info::Args),
    /// Play songs, with a status line
    Play(play::Args),
    /// Write songs as WAV, FLAC, Opus, Ogg Vorbis or MP3 files
    Render(render::Args),
    /// Check that songs and effects sound as the file's own driver plays them
    Verify(verify::Args),
    /// Render or play a sheet of timed driver calls
    Cue(cue::Args),
    /// Convert music for other tools
    #[command(subcommand)]
    Export(export::Command),
    /// List, play, render, find and compare sound effects
    #[command(subcommand)]
    Fx(fx::Command),
    /// List the songs, effects, instruments, samples and patterns that nothing reaches
    Unused(unused::Args),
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
    /// Add to the workstation's library, remove from it, or list it
    Library(library::Args),
    /// List the sound devices
    Devices(devices::Args),
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
    /// Print the manual page, or write one for each command
    Man(completions::ManArgs),
}

/// Runs `command`. `usage` describes the whole program, for completions and manual pages.
pub(crate) fn run(command: Command, usage: fn() -> clap::Command) -> Outcome {
    match command {
        Command::Play(args) => play::run(args),
        Command::Render(args) => render::run(args),
        Command::Verify(args) => verify::run(args),
        Command::Unused(args) => unused::run(args),
        Command::Library(args) => library::run(args),
        Command::Cue(args) => cue::run(args),
        Command::Devices(args) => devices::run(args),
        Command::Completions { shell } => completions::script(usage(), shell),
        Command::Man(args) => completions::man(usage(), args),
        Command::Export(command) => export::run(command),
        Command::Info(args) => info::run(args),
        Command::Fx(command) => fx::run(command),
        Command::Speech(args) => speech::run(args),
        Command::Project(command) => project::run(command),
        Command::A2m(command) => a2m::run(command),
        #[cfg(feature = "anm")]
        Command::Anm(command) => anm::run(command),
    }
}
