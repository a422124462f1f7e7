//! `gaxdeck devices`.

use crate::playback;
use serde_json::json;

use crate::args::outcome::Outcome;
use crate::args::print::{self, Table};

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

pub(crate) fn run(args: Args) -> Outcome {
    let devices = playback::devices()?;
    if args.json {
        let devices = devices
            .iter()
            .map(|it| json!({ "name": it.name, "id": it.id, "default": it.is_default }));
        print::json(&json!({ "devices": devices.collect::<Vec<_>>() }))?;
    } else if devices.is_empty() {
        print::note("No sound device was found.");
    } else {
        let mut table = Table::new(&["Name", "Id", ""]);
        for device in devices {
            table.row([
                device.name,
                device.id,
                if device.is_default { "default" } else { "" }.into(),
            ]);
        }
        table.print()?;
    }
    Ok(())
}
