//! Collision maps and tiles.

use std::collections::BTreeMap;

use serde::Serialize;

use super::legend::{colour_of, with_legend};
use super::tilemap::check_cell_count;
use crate::a2m::decoder::expected;
use crate::a2m::picture::{CLEAR, Rgba, WHITE};
use crate::a2m::readings::{CollisionLayout, FirstCollisionTile};
use crate::a2m::{CollisionSource, Decoder, Picture, Reading};
use crate::error::{Error, Result};
use crate::image::Address;

const SIDE: u32 = 16;
const TILE_LEN: usize = 256;
const SHEET_COLUMNS: u32 = 16;

/// A row of bits for each row of pixels. Bit 0 is the leftmost, and is set if that is solid.
type Tile = [u16; SIDE as usize];

/// Which pixels of a level are solid.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Collision {
    /// Its name in the settings.
    pub name: Option<String>,
    /// The address of the map.
    pub address: Address,
    /// The address of the first stored tile.
    pub tiles_address: Address,
    /// The width in blocks of 16 pixels.
    pub width: u16,
    /// The height in blocks.
    pub height: u16,
    /// The value of each block, row by row. It is taken to be the number of its tile.
    pub cells: Vec<Vec<u8>>,
    /// How many pixels of each tile are solid, from tile 0.
    pub solid_pixels: Vec<u32>,
    /// The values that the map uses.
    pub legend: Vec<CollisionValue>,
    /// The tiles from tile 0: a word for each row, in which bit 0 is the leftmost pixel.
    pub tiles: Vec<[u16; 16]>,
    /// What this result rests on.
    pub readings: Vec<Reading>,
}

/// One line of a collision map's legend.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct CollisionValue {
    /// The value.
    pub value: u8,
    /// What the settings call it.
    pub name: Option<String>,
    /// How many blocks have it.
    pub blocks: u32,
    /// Its colour in [`Collision::chart`].
    pub rgb: [u8; 3],
}

impl Collision {
    /// The value of the block that holds a pixel, if that is inside the map.
    pub fn value_at(&self, x: u32, y: u32) -> Option<u8> {
        self.cells.get((y / SIDE) as usize)?.get((x / SIDE) as usize).copied()
    }

    /// Whether a pixel is solid, if it is inside the map.
    pub fn is_solid(&self, x: u32, y: u32) -> Option<bool> {
        Some(is_set(self.tiles.get(usize::from(self.value_at(x, y)?))?, x, y))
    }

    /// The map with solid pixels white and the rest transparent.
    pub fn mask(&self) -> Result<Picture> {
        self.draw(None, |_, solid| if solid { WHITE } else { CLEAR })
    }

    /// The map with a colour for each value and the legend below, alone or over a picture of the
    /// level. The air in a block is tinted too, since a ladder has no solid pixel.
    pub fn chart(&self, under: Option<&Picture>) -> Result<Picture> {
        let solid_alpha = if under.is_some() { 0xA0 } else { 0xFF };
        let mut colours = [[0; 3]; 256];
        for line in &self.legend {
            colours[usize::from(line.value)] = line.rgb;
        }
        let map = self.draw(under, |value, solid| {
            let [red, green, blue] = colours[usize::from(value)];
            let air_alpha = if value == 0 { 0 } else { 0x48 };
            [red, green, blue, if solid { solid_alpha } else { air_alpha }]
        })?;
        with_legend(&map, &self.legend)
    }

    /// All the tiles, 16 to a row and a pixel apart: solid is white, air is black.
    pub fn tile_sheet(&self) -> Result<Picture> {
        let (count, pitch) = (self.tiles.len() as u32, SIDE + 1);
        let mut sheet = Picture::new(
            count.min(SHEET_COLUMNS) * pitch + 1,
            count.div_ceil(SHEET_COLUMNS) * pitch + 1,
        )?;
        for (index, tile) in (0..).zip(&self.tiles) {
            let [left, top] =
                [index % SHEET_COLUMNS, index / SHEET_COLUMNS].map(|at| at * pitch + 1);
            for (x, y) in (0..SIDE * SIDE).map(|pixel| (pixel % SIDE, pixel / SIDE)) {
                sheet.paint(
                    left + x,
                    top + y,
                    if is_set(tile, x, y) { WHITE } else { [0, 0, 0, 0xFF] },
                );
            }
        }
        Ok(sheet)
    }

    fn draw(&self, under: Option<&Picture>, colour: impl Fn(u8, bool) -> Rgba) -> Result<Picture> {
        let (width, height) = (u32::from(self.width) * SIDE, u32::from(self.height) * SIDE);
        let mut picture = match under {
            Some(under) => under.extended(width, height)?,
            None => Picture::new(width, height)?,
        };
        for (x, y) in (0..height).flat_map(|y| (0..width).map(move |x| (x, y))) {
            if let Some((value, solid)) = self.value_at(x, y).zip(self.is_solid(x, y)) {
                picture.paint(x, y, colour(value, solid));
            }
        }
        Ok(picture)
    }
}

fn is_set(tile: &Tile, x: u32, y: u32) -> bool {
    tile[(y % SIDE) as usize] >> (x % SIDE) & 1 != 0
}

impl Decoder {
    /// Decodes a collision map with its tiles.
    pub fn collision(&self, source: &CollisionSource) -> Result<Collision> {
        let count = u32::from(source.width) * u32::from(source.height);
        if count == 0 {
            return Err(Error::request("a collision map needs a width and a height of 1 or more"));
        }
        check_cell_count(count)?;
        let cells = self.image.read(source.address, count as usize, "a collision map")?;
        let mut blocks = BTreeMap::<u8, u32>::new();
        for &value in cells.iter() {
            *blocks.entry(value).or_default() += 1;
        }
        let mut readings = Vec::new();
        let used = blocks.last_key_value().map_or(0, |(&value, _)| usize::from(value) + 1);
        let tiles = self.collision_tiles(source, used, &mut readings)?;
        let line = |(index, (value, blocks)): (usize, (u8, u32))| {
            let name = self.settings.collision_names.get(&value.into()).cloned();
            let rgb = if value == 0 { [0; 3] } else { colour_of(index) };
            CollisionValue { value, name, blocks, rgb }
        };
        Ok(Collision {
            name: source.name.clone(),
            address: source.address,
            tiles_address: source.tiles,
            width: source.width,
            height: source.height,
            cells: cells.chunks(source.width.into()).map(<[u8]>::to_vec).collect(),
            solid_pixels: tiles
                .iter()
                .map(|tile| tile.iter().map(|row| row.count_ones()).sum())
                .collect(),
            legend: blocks.into_iter().enumerate().map(line).collect(),
            tiles,
            readings,
        })
    }

    /// The tiles from number 0, of which the map needs the first `used`.
    fn collision_tiles(
        &self,
        source: &CollisionSource,
        used: usize,
        readings: &mut Vec<Reading>,
    ) -> Result<Vec<Tile>> {
        const WHAT: &str = "collision tiles";
        let layout = self.settings.readings.take(readings);
        let mut tiles = match self.settings.readings.take(readings) {
            FirstCollisionTile::Two => vec![[0; 16], [u16::MAX; 16]],
            FirstCollisionTile::Zero => Vec::new(),
        };
        let stored = source.tile_count.map_or(used.saturating_sub(tiles.len()), usize::from);
        if used > tiles.len() + stored {
            let but = format!("it has value {}, and only {stored} tiles are stored", used - 1);
            return Err(expected("a collision map", source.address, but));
        }
        let bytes = self.image.read(source.tiles, stored * TILE_LEN, WHAT)?;
        if let Some(offset) = bytes.iter().position(|&byte| byte > 1) {
            let but = format!(
                "the byte at {} is {}, not 0 (air) or 1 (solid); the map at {} has values up to {}",
                source.tiles + offset as u32,
                bytes[offset],
                source.address,
                used - 1
            );
            return Err(expected(WHAT, source.tiles, but));
        }
        tiles.extend(bytes.chunks(TILE_LEN).map(|pixels| pack(pixels, layout)));
        Ok(tiles)
    }
}

fn pack(pixels: &[u8], layout: CollisionLayout) -> Tile {
    let offset = |x: usize, y: usize| match layout {
        CollisionLayout::Rows => y * 16 + x,
        CollisionLayout::Quarters => (y / 8 * 2 + x / 8) * 64 + y % 8 * 8 + x % 8,
    };
    std::array::from_fn(|y| (0..16).map(|x| u16::from(pixels[offset(x, y)]) << x).sum())
}
