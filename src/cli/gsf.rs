//! `gaxdeck export gsf`.

use crate::args::outcome::{Failure, Outcome};

#[derive(Debug, clap::Args)]
pub(crate) struct Args {}

pub(crate) fn run(_: Args) -> Outcome {
    Err(Failure::Usage("this command is not built yet".into()))
}
