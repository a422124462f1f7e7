//! A level's fields, layer settings, entries and object chunks.

mod collision;
mod footer;
mod legend;
mod metatile_form;
mod movement;
mod tilemap;

pub use collision::{Collision, CollisionValue};
pub(super) use footer::Footers;
pub use movement::Fixed;
pub use tilemap::{Compression, MetatileEntry, Tilemap};

use serde::Serialize;

use crate::a2m::decoder::{distance, require_aligned};
use crate::a2m::readings::FooterLayout;
use crate::a2m::{Basis, Decoder, LevelSource, Reading, Unknown};
use crate::error::Result;
use crate::image::{Address, Record};

const MAX_ENTRIES: u32 = 1 << 16;
const ENTRY_LEN: u32 = 8;
#[rustfmt::skip]
const UNKNOWN_FIELDS: &[(u8, u8)] = &[
    (0x16, 2), (0x1A, 2), (0x1D, 1), (0x1E, 2), (0x22, 2), (0x24, 4), (0x28, 4), (0x2C, 4),
    (0x30, 2), (0x34, 2), (0x38, 4), (0x3C, 4), (0x40, 4), (0x44, 4), (0x48, 4), (0x54, 4),
    (0x5C, 4), (0x60, 4), (0x64, 4), (0x68, 4),
];

/// A level. How its numbers lead to tilemaps, tiles and palettes is unknown.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Level {
    /// The name in the footer.
    pub name: String,
    /// The address of the name.
    pub address: Address,
    /// Bits 0 and 1 turn on debug overlays.
    pub flags: u16,
    /// The number of the scanline effect.
    pub scanline_effect: u16,
    /// Not zero if its metatiles have the absolute form.
    pub absolute_tiles: u8,
    /// How many layers it has.
    pub layer_count: u16,
    /// The tileset's number.
    pub tileset: u16,
    /// The palette's number.
    pub palette: u16,
    /// The other fields of the footer, by their offsets in a footer with the gap.
    #[serde(flatten)]
    pub unknown: Unknown,
    /// Where the layer settings are, from the asset base.
    pub layers_offset: u32,
    /// The address of the layer settings.
    pub layers_address: Address,
    /// The layer settings.
    pub layers: Vec<Layer>,
    /// The width of the pointer list, which is probably a grid over the level.
    pub pointer_list_width: u16,
    /// The height of the pointer list.
    pub pointer_list_height: u16,
    /// Where the pointer list is, from the asset base.
    pub pointer_list_offset: u32,
    /// The address of the pointer list.
    pub pointer_list_address: Address,
    /// The pointers, as stored.
    pub pointer_list: Vec<Address>,
    /// The lowest address that a pointer leads to, if any leads to just before the list.
    pub entries_address: Option<Address>,
    /// The entries from there up to the pointer list.
    pub entries: Vec<LevelEntry>,
    /// The chunks at the addresses that were given.
    pub object_chunks: Vec<ObjectChunk>,
    /// What this result rests on.
    pub readings: Vec<Reading>,
}

/// How one background layer scrolls.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Layer {
    /// The tilemap's number.
    pub tilemap: u8,
    /// The flags as stored. Bit 2 is not described.
    pub flags: u8,
    /// Bit 0 of the flags.
    pub no_sideways_scrolling: bool,
    /// Bit 1 of the flags.
    pub no_scrolling: bool,
    /// Bit 3 of the flags.
    pub constant_scrolling: bool,
    /// Probably the x scroll rate.
    pub parameter_1: i16,
    /// Probably the y scroll rate.
    pub parameter_2: i16,
    /// The other fields.
    #[serde(flatten)]
    pub unknown: Unknown,
}

/// A place in a level, probably of an object.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct LevelEntry {
    /// Pixels from the left.
    pub x: i16,
    /// Pixels from the top.
    pub y: i16,
    /// The packet's number.
    pub packet: u16,
    /// The other fields.
    #[serde(flatten)]
    pub unknown: Unknown,
}

/// The known fragment of the record that puts objects in a level.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct ObjectChunk {
    /// Its address.
    pub address: Address,
    /// The type's number.
    #[serde(rename = "type")]
    pub kind: u16,
    /// A parameter or a state.
    pub parameter: u16,
    /// The object's number, which the engine reads and does not use.
    pub object: u16,
    /// How many objects there are.
    pub count: u16,
    /// The other fields.
    #[serde(flatten)]
    pub unknown: Unknown,
}

impl Decoder {
    /// Decodes a level's footer, layer settings, entries and given object chunks.
    pub fn level(&self, source: &LevelSource) -> Result<Level> {
        let (footer, layout) = self.footer(source.address)?;
        let base = self.asset_base().unwrap_or_else(|| footer.asset_base());
        let base_reading = (self.asset_base_reading())
            .unwrap_or_else(|| Reading::new("asset-base", base, Basis::Assumed));
        let fields = footer.record();
        let layers_address = base + fields.u32(0x58);
        let list_address = base + fields.u32(0x50);
        let pointer_list = self.array(
            list_address,
            footer.pointer_count(),
            "a pointer list",
            |word: Record<'_, 4>| word.address(0),
        )?;
        let entries_address = entries_start(&pointer_list, list_address, base);
        let entries = match entries_address.filter(|&start| self.image.contains(start)) {
            Some(start) => {
                self.array(start, distance(start, list_address) / ENTRY_LEN, "entries", entry)?
            }
            None => Vec::new(),
        };
        Ok(Level {
            name: footer.name(),
            address: source.address,
            flags: fields.u16(0x14),
            scanline_effect: fields.u16(0x18),
            absolute_tiles: fields.u8(0x1C),
            layer_count: fields.u16(0x20),
            tileset: fields.u16(0x32),
            palette: fields.u16(0x36),
            unknown: Unknown::read(
                fields,
                &UNKNOWN_FIELDS[usize::from(layout == FooterLayout::NoGap)..],
            ),
            layers_offset: fields.u32(0x58),
            layers_address,
            layers: self.array(layers_address, footer.layer_count(), "layer settings", layer)?,
            pointer_list_width: fields.u16(0x4C),
            pointer_list_height: fields.u16(0x4E),
            pointer_list_offset: fields.u32(0x50),
            pointer_list_address: list_address,
            pointer_list,
            entries_address,
            entries,
            object_chunks: source
                .chunks
                .iter()
                .map(|&at| self.object_chunk(at))
                .collect::<Result<_>>()?,
            readings: vec![self.settings.readings.settled(layout), base_reading],
        })
    }

    /// Decodes an object chunk. Nothing in one can be checked, so any even address will do.
    pub fn object_chunk(&self, address: Address) -> Result<ObjectChunk> {
        require_aligned("an object chunk", address, 2)?;
        let chunk = self.image.read_record::<16>(address, "an object chunk")?;
        Ok(ObjectChunk {
            address,
            kind: chunk.u16(0),
            parameter: chunk.u16(2),
            object: chunk.u16(8),
            count: chunk.u16(0xE),
            unknown: Unknown::read(chunk, &[(4, 2), (6, 2), (0xA, 2), (0xC, 2)]),
        })
    }
}

/// The notes do not say whether the pointers are absolute or relative, so both are tried.
fn entries_start(pointers: &[Address], list: Address, base: Address) -> Option<Address> {
    let targets =
        pointers.iter().filter(|pointer| pointer.0 != 0).flat_map(|&to| [to, base + to.0]);
    targets
        .filter(|&target| {
            let len = distance(target, list);
            len.is_multiple_of(ENTRY_LEN) && (1..=MAX_ENTRIES).contains(&(len / ENTRY_LEN))
        })
        .min()
}

fn layer(record: Record<'_, 8>) -> Layer {
    let flags = record.u8(1);
    Layer {
        tilemap: record.u8(0),
        flags,
        no_sideways_scrolling: flags & 1 != 0,
        no_scrolling: flags & 2 != 0,
        constant_scrolling: flags & 8 != 0,
        parameter_1: record.i16(4),
        parameter_2: record.i16(6),
        unknown: Unknown::read(record, &[(2, 2)]),
    }
}

fn entry(record: Record<'_, 8>) -> LevelEntry {
    let unknown = Unknown::read(record, &[(4, 2)]);
    LevelEntry { x: record.i16(0), y: record.i16(2), packet: record.u16(6), unknown }
}
