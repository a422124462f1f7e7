//! The terminal workstation.

use std::path::PathBuf;

use crate::cli::outcome::{Failure, Outcome};

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// Files to open in the workstation
    files: Vec<PathBuf>,
}

pub(crate) fn run(_args: Args) -> Outcome {
    Err(Failure::Usage("name a command".into()))
}
