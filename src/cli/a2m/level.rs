//! `gaxdeck a2m level`.

use crate::a2m::{Layer, Level, ObjectChunk};
use crate::{Address, Result};

use super::args::GameArgs;
use super::listing::{self, field, unknown};
use super::place::{self, Place, parse_address};
use crate::args::outcome::Outcome;
use crate::args::print::{self, Table, joined};

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    game: GameArgs,
    /// The level's name, or the address of that name [default: every level found]
    #[arg(long, value_name = "PLACE")]
    at: Option<Place>,
    /// Decode the object chunk at this address; with --at, as part of that level
    #[arg(long, value_name = "ADDRESS", value_parser = parse_address, value_delimiter = ',')]
    chunk: Vec<Address>,
}

pub(super) fn run(args: &Args) -> Outcome {
    let has_address = Place::is_address(args.at.as_ref()) || !args.chunk.is_empty();
    args.game.with_decoder(has_address, |game, decoder| {
        if args.at.is_none() && !args.chunk.is_empty() {
            let chunks = args.chunk.iter().map(|&address| decoder.object_chunk(address));
            let chunks = chunks.collect::<Result<Vec<_>>>()?;
            return Ok(match args.game.json {
                true => listing::json(game, &serde_json::json!({ "object_chunks": chunks })),
                false => list_chunks(&chunks),
            }?);
        }
        let mut sources = place::chosen(args.at.as_ref(), decoder.levels())?;
        for source in &mut sources {
            source.chunks.extend(&args.chunk);
        }
        let key = args.game.json.then_some("levels");
        listing::list_all(game, key, &sources, |source| decoder.level(source), list)
    })
}

fn list(level: &Level) -> Result<()> {
    listing::heading("Level", Some(&level.name), level.address)?;
    field("flags", format_args!("{:#06x}", level.flags))?;
    let form = if level.absolute_tiles != 0 { "absolute" } else { "normal" };
    field("tileset", format_args!("{}, with {form} metatiles", level.tileset))?;
    field("palette", level.palette)?;
    field("scanline fx", level.scanline_effect)?;
    let (width, height) = (level.pointer_list_width, level.pointer_list_height);
    field("pointer list", format_args!("{width}x{height} at {}", level.pointer_list_address))?;
    for row in level.pointer_list.chunks(width.max(1).into()) {
        field("", joined(row))?;
    }
    field("unknown", unknown(&level.unknown))?;
    listing::list_readings(&level.readings)?;
    field("layers", format_args!("{} at {}", level.layers.len(), level.layers_address))?;
    list_layers(&level.layers)?;
    if let Some(address) = level.entries_address {
        field("entries", format_args!("{} at {address}", level.entries.len()))?;
        let mut table = Table::new(&[">Entry", ">X", ">Y", ">Packet", "Unknown"]);
        for (index, entry) in (0..).zip(&level.entries) {
            let numbers = [index, i32::from(entry.x), entry.y.into(), entry.packet.into()];
            table.row(numbers.iter().map(i32::to_string).chain([unknown(&entry.unknown)]));
        }
        table.print()?;
    } else {
        field("entries", "none: no pointer leads to just before the list")?;
    }
    if level.object_chunks.is_empty() {
        return Ok(());
    }
    print::line("  object chunks")?;
    list_chunks(&level.object_chunks)
}

fn list_layers(layers: &[Layer]) -> Result<()> {
    let headings = [">Layer", ">Tilemap", ">Param 1", ">Param 2", "Flags", "Scrolling", "Unknown"];
    let mut table = Table::new(&headings);
    for (index, layer) in (0..).zip(layers) {
        let numbers = [index, layer.tilemap.into(), layer.parameter_1, layer.parameter_2];
        let scrolling = listing::flags(&[
            (layer.no_sideways_scrolling, "not sideways"),
            (layer.no_scrolling, "none"),
            (layer.constant_scrolling, "constant"),
        ]);
        let rest = [format!("{:#04x}", layer.flags), scrolling, unknown(&layer.unknown)];
        table.row(numbers.iter().map(i16::to_string).chain(rest));
    }
    table.print()
}

fn list_chunks(chunks: &[ObjectChunk]) -> Result<()> {
    let mut table = Table::new(&["Chunk", ">Type", ">Parameter", ">Object", ">Count", "Unknown"]);
    for chunk in chunks {
        let numbers =
            [chunk.kind, chunk.parameter, chunk.object, chunk.count].map(|n| n.to_string());
        table.row(
            [chunk.address.to_string()].into_iter().chain(numbers).chain([unknown(&chunk.unknown)]),
        );
    }
    table.print()
}
