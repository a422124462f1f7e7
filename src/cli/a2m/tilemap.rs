//! `gaxdeck a2m tilemap`.

use clap::builder::BoolishValueParser;

use crate::a2m::{Decoder, MetatileEntry, Picture, Tilemap, TilemapSource};
use crate::{Address, Result};

use super::args::{GameArgs, PictureArgs};
use super::listing::{self, field};
use super::palette;
use super::place::{self, Place, parse_address};
use super::refusal;
use crate::args::outcome::Outcome;
use crate::args::print;

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    game: GameArgs,
    /// The address of the tilemap's header, or its name in the profile [default: all in the profile]
    #[arg(long, value_name = "PLACE")]
    at: Option<Place>,
    /// The address of tile 0, which drawing needs
    #[arg(long, value_name = "ADDRESS", value_parser = parse_address)]
    tiles: Option<Address>,
    #[command(flatten)]
    graphics: GraphicsArgs,
    #[command(flatten)]
    picture: PictureArgs,
}

/// What a tilemap's header does not say.
#[derive(Debug, clap::Args)]
pub(super) struct GraphicsArgs {
    /// The address of the tilemap's palette, or its name in the profile [default: greys]
    #[arg(long, value_name = "PLACE")]
    palette: Option<Place>,
    /// The address of its metatiles [default: the header's relative address]
    #[arg(long, value_name = "ADDRESS", value_parser = parse_address)]
    metatiles: Option<Address>,
    /// Its metatiles have the absolute form, or with =no the normal one [default: found from the data]
    #[arg(long, value_name = "YES|NO", num_args = 0..=1, require_equals = true)]
    #[arg(default_missing_value = "yes", value_parser = BoolishValueParser::new(), hide_possible_values = true)]
    absolute: Option<bool>,
    /// Take the form of its metatiles from this level's footer
    #[arg(long, value_name = "PLACE", conflicts_with = "absolute")]
    level: Option<Place>,
}

impl GraphicsArgs {
    pub(super) fn apply(
        &self,
        source: &mut TilemapSource,
        tiles: Option<Address>,
        decoder: &Decoder,
    ) -> Result<()> {
        source.tiles = tiles.or(source.tiles);
        source.palette = palette::address_of(self.palette.as_ref(), decoder)?.or(source.palette);
        source.metatiles = self.metatiles.or(source.metatiles);
        source.absolute = self.absolute.or(source.absolute);
        if let Some(level) = &self.level {
            let level = decoder.level(&level.among(&decoder.levels())?)?;
            source.absolute = Some(level.absolute_tiles != 0);
        }
        Ok(())
    }
}

pub(super) fn run(args: &Args) -> Outcome {
    args.game.with_decoder(Place::is_address(args.at.as_ref()), |game, decoder| {
        let mut sources = place::chosen(args.at.as_ref(), decoder.settings().tilemaps.clone())?;
        for source in &mut sources {
            args.graphics.apply(source, args.tiles, decoder)?;
        }
        let Some(path) = &args.picture.output else {
            let key = args.game.json.then_some("tilemaps");
            return listing::list_all(game, key, &sources, |source| decoder.tilemap(source), list);
        };
        let picture = draw(decoder, place::only(&sources, "--output")?, "--tiles")?;
        let size = &format!("{}x{} pixels", picture.width(), picture.height());
        args.picture.write(path, &picture, size)
    })
}

/// Draws a tilemap and says what the picture rests on.
pub(super) fn draw(decoder: &Decoder, source: &TilemapSource, tiles_flag: &str) -> Result<Picture> {
    let map = decoder.tilemap(source)?;
    if source.tiles.is_none() && !map.compressed {
        let message =
            format!("nothing points to a tilemap's tiles: give their address with {tiles_flag}");
        return Err(refusal(message));
    }
    let picture = decoder.draw_tilemap(source)?;
    listing::note_readings(&map.readings);
    listing::note_greys(source.palette);
    Ok(picture)
}

fn list(map: &Tilemap) -> Result<()> {
    listing::heading("Tilemap", map.name.as_deref(), map.address)?;
    let [across, down] = map.metatile_size_in_tiles;
    field("size", format_args!("{}x{} metatiles of {across}x{down} tiles", map.width, map.height))?;
    field("flags", format_args!("{:#04x}", map.flags))?;
    let Tilemap { control, priority, tileset, bpp, .. } = map;
    let mosaic = if map.mosaic { ", mosaic" } else { "" };
    field(
        "control",
        format_args!(
            "{control:#04x}: priority {priority}, tileset {tileset}, {bpp} bits a pixel{mosaic}"
        ),
    )?;
    field("read offset", map.read_offset)?;
    field("relative", format_args!("{:#x}", map.relative_address))?;
    field("unknown", listing::unknown(&map.unknown))?;
    listing::list_readings(&map.readings)?;
    if let Some(start) = &map.compression {
        field(
            "cells",
            format_args!(
                "at {}: compressed, and not decodable (the compression is unknown)",
                map.data_address
            ),
        )?;
        let (bytes, count, size) =
            (listing::hex(&start.unknown_bytes), start.command_count, start.unpacked_size);
        return field(
            "",
            format_args!("unknown bytes {bytes}, {count} commands, perhaps {size} bytes unpacked"),
        );
    }
    field("cells", format_args!("at {}", map.data_address))?;
    listing::list_cells(&map.cells)?;
    let Some(address) = map.metatiles_address else {
        return field("metatiles", "not found: give --metatiles or --asset-base");
    };
    field("metatiles", format_args!("at {address}, as tile/palette row with x and y for flips"))?;
    for (number, entries) in map.metatiles.iter().enumerate() {
        let rows =
            entries.chunks(across.into()).map(|row| row.iter().map(entry).collect::<String>());
        print::line(format!("  {number:02x}  {}", rows.collect::<Vec<_>>().join("|")).trim_end())?;
    }
    Ok(())
}

fn entry(entry: &MetatileEntry) -> String {
    let flips = listing::flags(&[(entry.flip_x, "x"), (entry.flip_y, "y")]).replace(", ", "");
    format!("{:>5}/{:<4}", entry.tile, format!("{}{flips}", entry.palette_row))
}
