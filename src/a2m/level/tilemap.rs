//! Tilemaps and their metatiles.

use serde::Serialize;

use super::metatile_form;
use crate::a2m::decoder::{expected, require_aligned};
use crate::a2m::picture::{TileStyle, tile_len};
use crate::a2m::readings::{EntryLayout, MetatileUnit, TilemapHeader};
use crate::a2m::{Basis, Decoder, Picture, Reading, TilemapSource, Unknown};
use crate::error::{Error, Result};
use crate::image::{Address, Record};

const WHAT: &str = "a tilemap header";
const ABSOLUTE: &str = "absolute";
const SHORT_LEN: usize = 0x14;
const MAX_CELLS: u32 = 1 << 20;
const MAX_METATILE_TILES: u8 = 31;
const COMPRESSION_BITS: u8 = 0b11;

/// A background layer: a grid of metatiles, each a small grid of 8x8 tiles.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Tilemap {
    /// Its name in the settings.
    pub name: Option<String>,
    /// The address of the header.
    pub address: Address,
    /// Bits 0 and 1 each mean compression.
    pub flags: u8,
    /// The width of a metatile as stored, in tiles or in pixels.
    pub metatile_width: u8,
    /// The height of a metatile as stored.
    pub metatile_height: u8,
    /// The width and height of a metatile in tiles.
    pub metatile_size_in_tiles: [u8; 2],
    /// The width in metatiles.
    pub width: u16,
    /// The height in metatiles.
    pub height: u16,
    /// The low byte of the hardware's background control.
    pub control: u8,
    /// The layer's priority, from that byte.
    pub priority: u8,
    /// The character base block, from that byte.
    pub tileset: u8,
    /// Whether mosaic is on, from that byte.
    pub mosaic: bool,
    /// Bits per pixel: 4 or 8.
    pub bpp: u8,
    /// The "tile data read offset". Its unit is unknown, so drawing ignores it.
    pub read_offset: u8,
    /// An offset from the asset base, taken to be that of the metatiles.
    pub relative_address: u32,
    /// The other fields.
    #[serde(flatten)]
    pub unknown: Unknown,
    /// The address of the cells.
    pub data_address: Address,
    /// Whether the cells are compressed.
    pub compressed: bool,
    /// What is known of compressed cells, which cannot be decoded.
    pub compression: Option<Compression>,
    /// The metatile numbers, row by row. Empty if they are compressed.
    pub cells: Vec<Vec<u8>>,
    /// Whether the metatiles were read in the absolute form.
    pub absolute: bool,
    /// The address of the metatiles, unless neither it nor the asset base is known.
    pub metatiles_address: Option<Address>,
    /// The metatiles up to the highest that a cell uses, each row by row.
    pub metatiles: Vec<Vec<MetatileEntry>>,
    /// What this result rests on.
    pub readings: Vec<Reading>,
}

/// The start of compressed cells.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Compression {
    /// The first three bytes.
    #[serde(serialize_with = "crate::a2m::fields::hex")]
    pub unknown_bytes: Vec<u8>,
    /// How many commands follow.
    pub command_count: u8,
    /// Perhaps the unpacked size.
    pub unpacked_size: u8,
}

/// One tile of a metatile.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct MetatileEntry {
    /// The tile's number.
    pub tile: u16,
    /// Whether it is mirrored left to right.
    pub flip_x: bool,
    /// Whether it is mirrored top to bottom.
    pub flip_y: bool,
    /// The palette row.
    pub palette_row: u8,
    /// The entry as stored, with any reserved bits.
    pub raw: u32,
}

impl Tilemap {
    /// How many entries the metatiles have, up to the highest metatile that a cell uses.
    fn entry_count(&self) -> u32 {
        let [across, down] = self.metatile_size_in_tiles.map(u32::from);
        let used = self.cells.iter().flatten().max().map_or(0, |&cell| u32::from(cell) + 1);
        used * across * down
    }
}

impl MetatileEntry {
    /// `top` is the top six bits of a hardware screen entry: two flips, then the palette row.
    fn new(raw: u32, tile: u16, top: u8) -> Self {
        Self { tile, flip_x: top & 1 != 0, flip_y: top & 2 != 0, palette_row: top >> 2 & 0xF, raw }
    }

    fn normal(entry: u16, layout: EntryLayout) -> Self {
        let top = (entry >> 10) as u8;
        match layout {
            EntryLayout::Hardware => Self::new(entry.into(), entry & 0x3FF, top),
            EntryLayout::Notes => Self::new(entry.into(), entry & 0xFFF, top & !3),
        }
    }

    fn absolute(entry: Record<'_, 4>, layout: EntryLayout) -> Self {
        // The notes' formula gives row 0 for every value in range, and no flips.
        let top = if layout == EntryLayout::Hardware { entry.u8(0) } else { 0 };
        Self::new(entry.u32(0), entry.u16(2), top)
    }
}

impl Decoder {
    /// Decodes a tilemap with its metatiles, or the header alone of a compressed one.
    pub fn tilemap(&self, source: &TilemapSource) -> Result<Tilemap> {
        let mut map = self.tilemap_header(source)?;
        if map.compressed {
            let start = self.image.read_record::<5>(map.data_address, "compressed cells")?;
            map.compression = Some(Compression {
                unknown_bytes: start.0[..3].to_vec(),
                command_count: start.u8(3),
                unpacked_size: start.u8(4),
            });
            return Ok(map);
        }
        let count = u32::from(map.width) * u32::from(map.height);
        check_cell_count(count).map_err(|error| error.at(source.address))?;
        let cells = self.image.read(map.data_address, count as usize, "a tilemap's cells")?;
        map.cells = cells.chunks(map.width.into()).map(<[u8]>::to_vec).collect();
        if source.metatiles.is_none() {
            map.readings.extend(self.asset_base_reading());
        }
        map.metatiles_address =
            source.metatiles.or_else(|| Some(self.asset_base()? + map.relative_address));
        if let Some(address) = map.metatiles_address {
            let basis = if source.metatiles.is_some() { Basis::Given } else { Basis::Assumed };
            map.readings.push(Reading::new("metatiles", address, basis));
            let (absolute, basis) = self.metatile_form(&map, address, source.absolute);
            map.absolute = absolute;
            map.readings.push(Reading::new(ABSOLUTE, absolute, basis));
            let layout = self.settings.readings.take(&mut map.readings);
            map.metatiles = self.metatiles(&map, address, layout)?;
        }
        Ok(map)
    }

    /// Whether the metatiles at `address` are absolute, and on what that rests.
    fn metatile_form(&self, map: &Tilemap, address: Address, given: Option<bool>) -> (bool, Basis) {
        if let Some(absolute) = given {
            return (absolute, Basis::Given);
        }
        match metatile_form::is_absolute(&self.image, address, map.entry_count() as usize) {
            Some(absolute) => (absolute, Basis::Detected),
            None => (false, Basis::Assumed),
        }
    }

    /// Only level footers can show that it has none.
    fn may_have_absolute_levels(&self) -> bool {
        let is_absolute = |level| self.level(level).is_ok_and(|it| it.absolute_tiles != 0);
        let levels = self.levels();
        levels.is_empty() || levels.iter().any(is_absolute)
    }

    /// Draws a tilemap. Pixel value 0 stays transparent.
    pub fn draw_tilemap(&self, source: &TilemapSource) -> Result<Picture> {
        let map = self.tilemap(source)?;
        let tiles = self.tiles_of(&map, source).map_err(|error| error.at(source.address))?;
        let colours = self.colours_or_greys(source.palette, map.bpp)?;
        let [across, down] = map.metatile_size_in_tiles.map(u32::from);
        let mut picture =
            Picture::new(u32::from(map.width) * across * 8, u32::from(map.height) * down * 8)?;
        for (y, cells) in (0..).zip(&map.cells) {
            for (x, &cell) in (0..).zip(cells) {
                for (index, entry) in (0..).zip(&map.metatiles[usize::from(cell)]) {
                    let corner =
                        [(x * across + index % across) * 8, (y * down + index / across) * 8];
                    let MetatileEntry { flip_x, flip_y, palette_row: row, .. } = *entry;
                    let style = TileStyle { colours: &colours, row, flip_x, flip_y };
                    picture.draw_tile(corner, tiles[usize::from(entry.tile)], style);
                }
            }
        }
        Ok(picture)
    }

    /// The tiles up to the highest that `map` uses, or why it cannot be drawn.
    fn tiles_of(&self, map: &Tilemap, source: &TilemapSource) -> Result<Vec<&[u8]>> {
        if map.compressed {
            let message =
                "this tilemap is compressed and not decodable: the compression is unknown";
            return Err(Error::unsupported(message));
        }
        let is_form_open =
            map.readings.iter().any(|it| it.topic == ABSOLUTE && it.basis == Basis::Assumed);
        if is_form_open && self.may_have_absolute_levels() {
            return Err(Error::request(
                "these metatiles make sense both as absolute and as normal ones: say which \
                 they are, or name their level",
            ));
        }
        let lacks =
            |what| Error::request(format!("drawing this tilemap needs the address of {what}"));
        let address = source.tiles.ok_or_else(|| lacks("its tiles"))?;
        let highest = map.metatiles.iter().flatten().map(|entry| entry.tile).max();
        let count =
            usize::from(highest.ok_or_else(|| lacks("its metatiles, or the asset base"))?) + 1;
        let len = tile_len(map.bpp);
        Ok(self.image.read(address, count * len, &format!("{count} tiles"))?.chunks(len).collect())
    }

    fn tilemap_header(&self, source: &TilemapSource) -> Result<Tilemap> {
        let address = source.address;
        require_aligned(WHAT, address, 4)?;
        let header = self.image.read_record::<SHORT_LEN>(address, WHAT)?;
        let wrong = |but: &str| expected(WHAT, address, but);
        let form = (self.header_form(header, address))
            .ok_or_else(|| wrong("neither the word at 0x10 nor the one at 0x14 is zero"))?;
        let (size, unit) = self.metatile_size([header.u8(2), header.u8(3)]).ok_or_else(|| {
            let (width, height) = (header.u8(2), header.u8(3));
            wrong(&format!(
                "a metatile of {width}x{height} is neither 1 to 4 tiles nor whole tiles in pixels"
            ))
        })?;
        if header.u16(4) == 0 || header.u16(6) == 0 {
            return Err(wrong("its width or height is zero"));
        }
        if !header.u32(0xC).is_multiple_of(4) {
            return Err(wrong("its relative address is not a multiple of 4"));
        }
        let control = header.u8(8);
        let readings = &self.settings.readings;
        Ok(Tilemap {
            name: source.name.clone(),
            address,
            flags: header.u8(0),
            metatile_width: header.u8(2),
            metatile_height: header.u8(3),
            metatile_size_in_tiles: size,
            width: header.u16(4),
            height: header.u16(6),
            control,
            priority: control & 3,
            tileset: control >> 2 & 3,
            mosaic: control & 0x40 != 0,
            bpp: if control & 0x80 != 0 { 8 } else { 4 },
            read_offset: header.u8(0xA),
            relative_address: header.u32(0xC),
            unknown: Unknown::read(header, &[(1, 1), (9, 1), (0xB, 1), (0x10, 4)]),
            data_address: address
                + SHORT_LEN as u32
                + if form == TilemapHeader::Long { 4 } else { 0 },
            compressed: header.u8(0) & COMPRESSION_BITS != 0,
            compression: None,
            cells: Vec::new(),
            absolute: source.absolute == Some(true),
            metatiles_address: None,
            metatiles: Vec::new(),
            readings: vec![readings.settled(form), readings.settled(unit)],
        })
    }

    /// Either form ends with a word that is zero.
    fn header_form(
        &self,
        header: Record<'_, SHORT_LEN>,
        address: Address,
    ) -> Option<TilemapHeader> {
        let short = (header.u32(0x10) == 0).then_some(TilemapHeader::Short);
        let long = (self.image.word(address + 0x14) == Some(0)).then_some(TilemapHeader::Long);
        self.settings.readings.chosen().or(short).or(long)
    }

    fn metatile_size(&self, stored: [u8; 2]) -> Option<([u8; 2], MetatileUnit)> {
        let small = stored.iter().all(|&side| side <= 4);
        let likely = if small { MetatileUnit::Tiles } else { MetatileUnit::Pixels };
        let unit = self.settings.readings.chosen().unwrap_or(likely);
        let per_tile = if unit == MetatileUnit::Tiles { 1 } else { 8 };
        let fits = |side: u8| {
            side.is_multiple_of(per_tile) && (1..=MAX_METATILE_TILES).contains(&(side / per_tile))
        };
        stored.into_iter().all(fits).then(|| (stored.map(|side| side / per_tile), unit))
    }

    fn metatiles(
        &self,
        map: &Tilemap,
        address: Address,
        layout: EntryLayout,
    ) -> Result<Vec<Vec<MetatileEntry>>> {
        let [across, down] = map.metatile_size_in_tiles.map(u32::from);
        let count = map.entry_count();
        let what = format!("{} metatiles", count / (across * down));
        require_aligned(&what, address, 2)?;
        let entries = if map.absolute {
            self.array(address, count, &what, |entry| MetatileEntry::absolute(entry, layout))?
        } else {
            let normal = |entry: Record<'_, 2>| MetatileEntry::normal(entry.u16(0), layout);
            self.array(address, count, &what, normal)?
        };
        Ok(entries.chunks((across * down) as usize).map(<[_]>::to_vec).collect())
    }
}

pub(super) fn check_cell_count(count: u32) -> Result<()> {
    if count <= MAX_CELLS {
        return Ok(());
    }
    Err(Error::limit(format!("a map of {count} cells is over the limit of {MAX_CELLS}")))
}
