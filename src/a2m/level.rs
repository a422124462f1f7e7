//! A level's footer and what lies before it, and the search that also yields the asset base.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::Serialize;

use super::decoder::{before, distance, expected, require_aligned, words_where};
use super::labels::in_name;
use super::readings::FooterLayout;
use super::{Basis, Decoder, LevelSource, Reading, Settings, Unknown};
use crate::error::Result;
use crate::image::{Address, Image, Record};

const WHAT: &str = "a level footer";
const NAME_LEN: usize = 16;
const GAP: std::ops::Range<usize> = 0x10..0x18;
const FOOTER_LEN: usize = 0x6C;
const MAX_LAYERS: u16 = 16;
const MAX_POINTERS: u32 = 1 << 16;
const MAX_ENTRIES: u32 = 1 << 16;
const LAYER_LEN: u32 = 8;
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

/// A plausible footer, with the gap filled in if it has none so that one set of offsets serves.
struct Footer {
    address: Address,
    bytes: [u8; FOOTER_LEN],
}

impl Footer {
    fn at(
        image: &Image,
        address: Address,
        layout: FooterLayout,
    ) -> std::result::Result<Self, &'static str> {
        let fields_at = if layout == FooterLayout::Gap { GAP.start } else { GAP.end };
        let stored =
            image.get(address, NAME_LEN + FOOTER_LEN - fields_at).ok_or("the data ends")?;
        let (name, fields) = stored.split_at(NAME_LEN);
        let len = name.iter().take_while(|&&byte| in_name(byte)).count();
        if len == 0 || name[len..].iter().any(|&byte| byte != 0) {
            return Err("it does not start with a name padded with zeros to 16 bytes");
        }
        let mut footer = Self { address, bytes: [0; FOOTER_LEN] };
        footer.bytes[..NAME_LEN].copy_from_slice(name);
        footer.bytes[fields_at..].copy_from_slice(fields);
        if footer.record().u32(GAP.start) != 0 {
            Err("the word after the name is not zero")
        } else if footer.record().u16(0x20) > MAX_LAYERS {
            Err("its layer count is over the limit of 16")
        } else if footer.pointer_count() > MAX_POINTERS {
            Err("its pointer list is over the limit of 65536 pointers")
        } else if !image.holds_aligned(footer.asset_base()) || footer.record().u32(0x58) == 0 {
            Err("its offset to the layer settings fits no asset base")
        } else {
            Ok(footer)
        }
    }

    fn record(&self) -> Record<'_, FOOTER_LEN> {
        Record(&self.bytes)
    }

    fn name(&self) -> String {
        String::from_utf8_lossy(&self.bytes[..NAME_LEN]).trim_end_matches('\0').into()
    }

    fn layer_count(&self) -> u32 {
        self.record().u16(0x20).into()
    }

    fn pointer_count(&self) -> u32 {
        u32::from(self.record().u16(0x4C)) * u32::from(self.record().u16(0x4E))
    }

    /// The base under which the layer settings end where the name begins.
    fn asset_base(&self) -> Address {
        before(before(self.address, LAYER_LEN * self.layer_count()), self.record().u32(0x58))
    }

    /// Whether a pointer list ends where the layer settings begin, which chance seldom arranges.
    fn is_snug(&self) -> bool {
        let list_end = self.record().u32(0x50).wrapping_add(4 * self.pointer_count());
        self.pointer_count() > 0 && list_end == self.record().u32(0x58)
    }
}

/// The footers that agree on one asset base and one layout.
#[derive(Debug)]
pub(super) struct Footers {
    pub(super) asset_base: Address,
    pub(super) layout: FooterLayout,
    pub(super) levels: Vec<LevelSource>,
}

impl Footers {
    /// The largest group. Ties go to the recommended layout.
    pub(super) fn find(image: &Image, settings: &Settings) -> Option<Self> {
        let layouts = settings.readings.candidates::<FooterLayout>();
        let mut groups = BTreeMap::<_, (bool, Vec<_>)>::new();
        // A name is ASCII and not empty.
        for (address, _) in words_where(image, |word| word & 0x8080_8080 == 0 && word & 0x60 != 0) {
            for &layout in &layouts {
                let Ok(footer) = Footer::at(image, address, layout) else { continue };
                let base = footer.asset_base();
                if settings.asset_base.is_none_or(|given| given == base) {
                    let (snug, levels) = groups.entry((layout, base)).or_default();
                    *snug |= footer.is_snug();
                    levels.push(LevelSource { name: Some(footer.name()), address, chunks: vec![] });
                }
            }
        }
        (groups.into_iter())
            .filter(|(_, (snug, levels))| {
                *snug || levels.len() > 1 || settings.asset_base.is_some()
            })
            .min_by_key(|(_, (snug, levels))| Reverse((levels.len(), *snug)))
            .map(|((layout, asset_base), (_, levels))| Self { asset_base, layout, levels })
    }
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

    /// Reads with the layout that the game's footers agree on, or else with either.
    fn footer(&self, address: Address) -> Result<(Footer, FooterLayout)> {
        require_aligned(WHAT, address, 4)?;
        self.image.read(address, FOOTER_LEN - GAP.len(), WHAT)?;
        let layouts = match self.footers() {
            Some(found) => vec![found.layout],
            None => self.settings.readings.candidates(),
        };
        let read = |layout| Footer::at(&self.image, address, layout).map(|footer| (footer, layout));
        let fitting = layouts.iter().find_map(|&layout| read(layout).ok());
        fitting.map_or_else(|| read(layouts[0]), Ok).map_err(|but| expected(WHAT, address, but))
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
