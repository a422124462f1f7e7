//! `gaxdeck export`.

use super::outcome::Outcome;

#[derive(Debug, clap::Subcommand)]
pub(crate) enum Command {}

pub(crate) fn run(command: Command) -> Outcome {
    match command {}
}
