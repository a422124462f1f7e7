//! `gaxdeck a2m collision`.

use crate::a2m::{Collision, CollisionSource, Decoder, Picture};
use crate::game::Game;
use crate::{Address, Result};
use serde_json::json;

use super::args::{GameArgs, PictureArgs};
use super::listing::{self, field};
use super::palette::web_colour;
use super::place::{self, Place, parse_address};
use super::refusal;
use super::tilemap::{self, GraphicsArgs};
use crate::args::outcome::{Failure, Outcome};
use crate::args::print::{self, Table};

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    game: GameArgs,
    /// The collision map's address, or its name in the profile [default: all in the profile]
    #[arg(long, value_name = "PLACE")]
    at: Option<Place>,
    /// The address of the first stored collision tile
    #[arg(long, value_name = "ADDRESS", value_parser = parse_address)]
    tiles: Option<Address>,
    /// How many tiles are stored [default: as many as the map uses]
    #[arg(long, value_name = "N", value_parser = number::<u8>)]
    tile_count: Option<u8>,
    /// The map's size in blocks of 16 pixels [default: that of the --over tilemap]
    #[arg(long, value_name = "WIDTHxHEIGHT", value_parser = |text: &str| pair::<u16>(text, 'x'))]
    size: Option<[u16; 2]>,
    /// Say whether this pixel is solid
    #[arg(long, value_name = "X,Y", value_parser = |text: &str| pair::<u32>(text, ','), conflicts_with = "output")]
    pixel: Vec<[u32; 2]>,
    #[command(flatten)]
    picture: PictureArgs,
    /// Draw each value in its own colour, with a legend [default: solid pixels in white]
    #[arg(long, requires = "output")]
    legend: bool,
    /// Draw the collision tiles and not the map
    #[arg(long, requires = "output", conflicts_with_all = ["legend", "over"])]
    tile_sheet: bool,
    /// Draw over this tilemap, with a legend
    #[arg(long, value_name = "PLACE")]
    over: Option<Place>,
    /// The address of that tilemap's tiles
    #[arg(long, value_name = "ADDRESS", value_parser = parse_address, requires = "over")]
    over_tiles: Option<Address>,
    #[command(flatten)]
    graphics: GraphicsArgs,
}

fn pair<T: TryFrom<u32>>(text: &str, separator: char) -> std::result::Result<[T; 2], String> {
    let lower = text.to_ascii_lowercase();
    let (first, second) =
        lower.split_once(separator).ok_or(format!("expected two numbers like 26{separator}10"))?;
    Ok([number(first)?, number(second)?])
}

/// Reads a number that fits `T`, in decimal or after `0x`.
fn number<T: TryFrom<u32>>(text: &str) -> std::result::Result<T, String> {
    let parsed = text.parse::<Address>().map(|address| address.0).or_else(|_| text.trim().parse());
    let number = parsed.map_err(|_| format!("`{text}` is not a number"))?;
    number.try_into().map_err(|_| format!("{number} is too large"))
}

pub(super) fn run(args: &Args) -> Outcome {
    args.game.with_decoder(Place::is_address(args.at.as_ref()), |game, decoder| {
        let mut sources = place::chosen(args.at.as_ref(), decoder.settings().collisions.clone())?;
        sources.iter_mut().try_for_each(|source| complete(args, decoder, source))?;
        if let Some(path) = &args.picture.output {
            let collision = decoder.collision(place::only(&sources, "--output")?)?;
            let picture = draw(args, decoder, &collision)?;
            listing::note_readings(&collision.readings);
            let size = &format!("{}x{} pixels", picture.width(), picture.height());
            args.picture.write(path, &picture, size)
        } else if args.pixel.is_empty() {
            let key = args.game.json.then_some("collisions");
            listing::list_all(game, key, &sources, |source| decoder.collision(source), list)
        } else {
            Ok(query(args, game, &decoder.collision(place::only(&sources, "--pixel")?)?)?)
        }
    })
}

/// Lays the flags over what the profile says. The map has no header to fill in the rest.
fn complete(args: &Args, decoder: &Decoder, source: &mut CollisionSource) -> Outcome {
    source.tiles = args.tiles.unwrap_or(source.tiles);
    source.tile_count = args.tile_count.or(source.tile_count);
    if let Some(size) = args.size {
        [source.width, source.height] = size;
    } else if let Some(over) = &args.over
        && source.width == 0
    {
        let map = decoder.tilemap(&over.among(&decoder.settings().tilemaps)?)?;
        let [across, down] = map.metatile_size_in_tiles.map(u16::from);
        source.width = map.width.saturating_mul(across).div_ceil(2);
        source.height = map.height.saturating_mul(down).div_ceil(2);
    }
    if source.tiles == Address::default() || source.width == 0 {
        return Err(Failure::Usage(
            "a collision map has no header: give its --tiles and its --size".into(),
        ));
    }
    Ok(())
}

fn draw(args: &Args, decoder: &Decoder, collision: &Collision) -> Result<Picture> {
    match &args.over {
        Some(over) => {
            let mut source = over.among(&decoder.settings().tilemaps)?;
            args.graphics.apply(&mut source, args.over_tiles, decoder)?;
            collision.chart(Some(&tilemap::draw(decoder, &source, "--over-tiles")?))
        }
        None if args.legend => collision.chart(None),
        None if args.tile_sheet => collision.tile_sheet(),
        None => collision.mask(),
    }
}

fn query(args: &Args, game: &Game, collision: &Collision) -> Result<()> {
    let (mut answers, mut lines) = (Vec::new(), Vec::new());
    for &[x, y] in &args.pixel {
        let (value, solid) =
            collision.value_at(x, y).zip(collision.is_solid(x, y)).ok_or_else(|| {
                let [width, height] =
                    [collision.width, collision.height].map(|blocks| u32::from(blocks) * 16);
                refusal(format!("pixel {x},{y} is outside the map of {width}x{height} pixels"))
            })?;
        let line = collision.legend.iter().find(|line| line.value == value);
        let name = line.and_then(|line| line.name.as_deref());
        answers.push(json!({ "x": x, "y": y, "solid": solid, "value": value, "name": name }));
        let (state, name) =
            (if solid { "solid" } else { "air" }, name.map(|name| format!(" ({name})")));
        lines.push(format!(
            "{x},{y}: {state}, in a block of value {value:#04x}{}",
            name.unwrap_or_default()
        ));
    }
    if args.game.json {
        return listing::json(game, &json!({ "pixels": answers, "readings": collision.readings }));
    }
    listing::note_readings(&collision.readings);
    lines.iter().try_for_each(print::line)
}

fn list(collision: &Collision) -> Result<()> {
    listing::heading("Collision map", collision.name.as_deref(), collision.address)?;
    field("size", format_args!("{}x{} blocks of 16x16 pixels", collision.width, collision.height))?;
    field(
        "tiles",
        format_args!("{}, stored from {}", collision.tiles.len(), collision.tiles_address),
    )?;
    listing::list_readings(&collision.readings)?;
    listing::list_cells(&collision.cells)?;
    let mut table = Table::new(&["Value", ">Blocks", ">Solid pixels", "Colour", "Name"]);
    for line in &collision.legend {
        table.row([
            format!("{:#04x}", line.value),
            line.blocks.to_string(),
            listing::or_dash(collision.solid_pixels.get(usize::from(line.value))),
            web_colour(line.rgb),
            line.name.clone().unwrap_or_default(),
        ]);
    }
    table.print()
}
