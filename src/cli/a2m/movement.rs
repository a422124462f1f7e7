//! `gaxdeck a2m movement`.

use crate::Address;
use crate::a2m::Fixed;
use crate::gax::FRAMES_PER_SECOND;
use serde::Serialize;
use serde_json::json;

use super::args::GameArgs;
use super::listing;
use super::place::parse_address;
use crate::args::outcome::Outcome;
use crate::args::print::Table;

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    game: GameArgs,
    /// The address of the first value
    #[arg(long, value_name = "ADDRESS", value_parser = parse_address)]
    at: Address,
    /// How many values to read
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u16).range(1..))]
    count: u16,
}

#[derive(Serialize)]
struct Value {
    address: Address,
    raw: u32,
    value: f64,
    per_second: f64,
}

pub(super) fn run(args: &Args) -> Outcome {
    args.game.with_decoder(true, |game, decoder| {
        let value = |(index, fixed): (u32, Fixed)| Value {
            address: args.at + 4 * index,
            raw: fixed.0.cast_unsigned(),
            value: fixed.to_f64(),
            per_second: fixed.to_f64() * FRAMES_PER_SECOND,
        };
        let values: Vec<_> = (0..).zip(decoder.fixed(args.at, args.count)?).map(value).collect();
        if args.game.json {
            return Ok(listing::json(game, &json!({ "values": values }))?);
        }
        let mut table = Table::new(&["Address", "Stored", ">Pixels", ">As a speed, per second"]);
        for Value { address, raw, value, per_second } in values {
            table.row([
                address.to_string(),
                format!("{raw:#010x}"),
                format!("{value:.5}"),
                format!("{per_second:.1}"),
            ]);
        }
        Ok(table.print()?)
    })
}
