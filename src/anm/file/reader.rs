//! Walks the chain of entries, checking every offset.

use encoding_rs::SHIFT_JIS;

use super::script::Script;
use super::texture::Thtx;
use super::{Entry, Header, Sprite};
use crate::anm::limits::{MAX_ENTRIES, MAX_NAME_BYTES, MAX_SCRIPTS, MAX_SPRITES};
use crate::anm::picture::check_sides;
use crate::error::{Error, Result};
use crate::image::Record;

const HEADER_BYTES: usize = 64;

/// The file from the start of one entry on: its offsets count from there.
#[derive(Debug, Clone, Copy)]
pub(super) struct Region<'a> {
    file: &'a [u8],
    start: usize,
}

impl<'a> Region<'a> {
    /// Where `offset` is in the file.
    pub(super) fn position(self, offset: usize) -> usize {
        self.start.saturating_add(offset)
    }

    pub(super) fn tail(self, offset: usize) -> &'a [u8] {
        self.file.get(self.position(offset)..).unwrap_or_default()
    }

    pub(super) fn bytes(self, offset: usize, len: usize, what: &str) -> Result<&'a [u8]> {
        self.tail(offset).get(..len).ok_or_else(|| self.outside(offset, what))
    }

    pub(super) fn record<const N: usize>(self, offset: usize, what: &str) -> Result<Record<'a, N>> {
        self.tail(offset).first_chunk().map(Record).ok_or_else(|| self.outside(offset, what))
    }

    fn outside(self, offset: usize, what: &str) -> Error {
        let (position, len) = (self.position(offset), self.file.len());
        Error::malformed(format!(
            "{what} at file offset {position} reaches past the end of the file ({len} bytes)"
        ))
    }
}

#[derive(Debug, Default)]
pub(super) struct Contents {
    pub(super) entries: Vec<Entry>,
    pub(super) sprites: Vec<Sprite>,
    pub(super) scripts: Vec<Script>,
    script_bytes: usize,
}

pub(super) fn read(file: &[u8]) -> Result<Contents> {
    if file.len() < HEADER_BYTES {
        let len = file.len();
        return Err(Error::malformed(format!(
            "not an ANM file: it has {len} bytes, and a header alone has {HEADER_BYTES}"
        )));
    }
    let mut contents = Contents::default();
    let mut starts = Vec::new();
    let mut next = Some(0);
    while let Some(start) = next {
        let index = starts.len();
        check_count(index + 1, MAX_ENTRIES, "entries")?;
        starts.push(start);
        let region = Region { file, start };
        next = (contents.read_entry(region))
            .and_then(|link| follow(region, link, &starts))
            .map_err(|error| error.during(format_args!("entry {index}")))?;
    }
    Ok(contents)
}

/// Where the next entry starts. The game's 32-bit sum wraps, which is how a chain can loop.
fn follow(region: Region, link: u32, starts: &[usize]) -> Result<Option<usize>> {
    if link == 0 {
        return Ok(None);
    }
    let wrapped = (region.start as u32).wrapping_add(link) as usize;
    if let Ok(earlier) = starts.binary_search(&wrapped) {
        return Err(Error::malformed(format!(
            "the chain of entries loops back to entry {earlier} at file offset {wrapped}"
        )));
    }
    region.bytes(link as usize, HEADER_BYTES, "the next entry")?;
    Ok(Some(region.position(link as usize)))
}

fn check_count(count: usize, limit: usize, noun: &str) -> Result<()> {
    if count > limit {
        return Err(Error::limit(format!("the file is over the limit of {limit} {noun}")));
    }
    Ok(())
}

impl Contents {
    /// Returns the offset of the next entry.
    fn read_entry(&mut self, region: Region) -> Result<u32> {
        let record = region.record::<HEADER_BYTES>(0, "the header")?;
        let header = read_header(region, record)?;
        let (sprite_count, script_count) = (usize::from(record.u16(4)), usize::from(record.u16(6)));
        let sprites = self.sprites.len()..self.sprites.len() + sprite_count;
        let scripts = self.scripts.len()..self.scripts.len() + script_count;
        check_count(sprites.end, MAX_SPRITES, "sprites")?;
        check_count(scripts.end, MAX_SCRIPTS, "scripts")?;

        let sprite_table = region.bytes(HEADER_BYTES, 4 * sprite_count, "the sprite table")?;
        let script_table = region.bytes(
            HEADER_BYTES + sprite_table.len(),
            8 * script_count,
            "the script table",
        )?;
        for &offset in sprite_table.as_chunks().0 {
            self.read_sprite(region, u32::from_le_bytes(offset) as usize)?;
        }
        for row in script_table.as_chunks::<8>().0.iter().map(Record) {
            let (index, offset) = (self.scripts.len(), row.u32(4) as usize);
            region.bytes(offset, 1, &format!("script {index}"))?;
            let bytes = region.tail(offset);
            let script =
                Script::read(index, row.i32(0), header.version, bytes, &mut self.script_bytes)?;
            self.scripts.push(script);
        }
        self.entries.push(Entry { header, sprites, scripts });
        Ok(record.u32(0x24))
    }

    fn read_sprite(&mut self, region: Region, offset: usize) -> Result<()> {
        let record = region.record::<20>(offset, &format!("sprite {}", self.sprites.len()))?;
        let [x, y, width, height] = [4, 8, 12, 16].map(|at| f32::from_bits(record.u32(at)));
        let (id, entry) = (record.u32(0), self.entries.len());
        self.sprites.push(Sprite { id, entry, corner: [x, y], size: [width, height] });
        Ok(())
    }
}

fn read_header(region: Region, record: Record<HEADER_BYTES>) -> Result<Header> {
    let version = read_version(record)?;
    let (width, height, has_data) = (record.u16(0x0A), record.u16(0x0C), record.u16(0x20));
    check_sides("a texture", width.into(), height.into())?;
    Ok(Header {
        version,
        name: read_name(region, record.u32(0x10) as usize)?,
        format: record.u16(0x0E),
        width,
        height,
        x_offset: record.u16(0x14),
        y_offset: record.u16(0x16),
        memory_priority: record.u32(0x18),
        low_res_scale: record.u8(0x22),
        has_data,
        thtx: (has_data != 0).then(|| Thtx::read(region, record.u32(0x1C) as usize)).transpose()?,
    })
}

fn read_version(record: Record<HEADER_BYTES>) -> Result<u32> {
    let (version, old_version) = (record.u32(0), record.u32(0x28));
    // The older header starts with its count of sprites, which may happen to be 7 or 8.
    let may_be_old = record.u32(8) == 0 && record.u32(0x0C) != 0 && old_version < 7;
    match version {
        7 | 8 if !may_be_old || old_version == 0 => Ok(version),
        _ if may_be_old => Err(Error::unsupported(format!(
            "this looks like an ANM file of version {old_version}; only 7 and 8 are read"
        ))),
        _ => Err(Error::unsupported(format!(
            "not an ANM entry of version 7 or 8: the version field holds {version}"
        ))),
    }
}

fn read_name(region: Region, offset: usize) -> Result<String> {
    let tail = region.tail(offset);
    match tail.iter().take(MAX_NAME_BYTES + 1).position(|&byte| byte == 0) {
        Some(len) => Ok(SHIFT_JIS.decode_without_bom_handling(&tail[..len]).0.into_owned()),
        None if tail.len() <= MAX_NAME_BYTES => Err(region.outside(offset, "the name")),
        None => Err(Error::limit(format!("the name is over the limit of {MAX_NAME_BYTES} bytes"))),
    }
}
