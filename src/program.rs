//! The program's entry: a command, or else the workstation.

use std::process::ExitCode;

use clap::{CommandFactory, Parser};

use crate::app::{settings, threads};
use crate::args::outcome::{self, Outcome};
use crate::args::terminal;
use crate::{cli, tui};

#[derive(Debug, Parser)]
#[command(version, about, max_term_width = 110, args_conflicts_with_subcommands = true)]
struct Cli {
    #[command(subcommand)]
    command: Option<cli::Command>,
    #[command(flatten)]
    workstation: tui::Args,
}

/// Runs the `gaxdeck` program with the arguments of this process.
pub fn main() -> ExitCode {
    let arguments = Cli::parse();
    outcome::exit_code(run(arguments))
}

fn run(arguments: Cli) -> Outcome {
    threads::fit_address_space();
    terminal::clean_up_on_signals();
    threads::prepare_pool();
    settings::choose_kernel()?;
    match arguments.command {
        Some(command) => cli::run(command, Cli::command),
        None => tui::run(arguments.workstation),
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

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
