//! `gaxdeck anm trace`.

use std::io;

use super::scene::{Scene, with_machine};
use crate::args::outcome::Outcome;

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// Print only these columns or flags, as in frame,vm,pos_x,blend
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    columns: Vec<String>,
    /// Print one JSON object for each row
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    scene: Scene,
}

pub(super) fn run(args: &Args) -> Outcome {
    let case = args.scene.case()?;
    let columns: Vec<_> = args.columns.iter().map(|name| name.trim()).collect();
    Ok(with_machine(&case, |machine| {
        let out = io::stdout().lock();
        if args.json {
            case.trace_json(machine, &columns, out)
        } else {
            case.trace_csv(machine, &columns, out)
        }
    })?)
}
