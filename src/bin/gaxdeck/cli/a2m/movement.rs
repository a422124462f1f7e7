//! `gaxdeck a2m movement`.

use gaxdeck::Address;
use gaxdeck::gax::FRAMES_PER_SECOND;
use serde_json::json;

use super::common::{self, GameArgs};
use crate::cli::outcome::Outcome;
use crate::cli::print::Table;

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    game: GameArgs,
    /// The address of the first value
    #[arg(long, value_name = "ADDRESS")]
    at: Address,
    /// How many values to read
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u16).range(1..))]
    count: u16,
}

pub(super) fn run(args: &Args) -> Outcome {
    args.game.with_decoder(true, |_| {}, |game, decoder| {
        let mut table = Table::new(&["Address", "Stored", ">Pixels", ">As a speed, per second"]);
        let mut values = Vec::new();
        for (index, value) in (0..).zip(decoder.fixed(args.at, args.count)?) {
            let (address, raw, pixels) = (args.at + 4 * index, value.0.cast_unsigned(), value.to_f64());
            let per_second = pixels * FRAMES_PER_SECOND;
            values.push(json!({ "address": address, "raw": raw, "value": pixels, "per_second": per_second }));
            table.row([address.to_string(), format!("{raw:#010x}"), format!("{pixels:.5}"), format!("{per_second:.1}")]);
        }
        Ok(if args.game.json { common::json(game, &json!({ "values": values })) } else { table.print() }?)
    })
}
