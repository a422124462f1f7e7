//! Programs laid over each other, to make an image.

use std::ops::Range;

use super::libraries::Layer;
use super::psf::{Program, Psf};
use super::{Patch, Stub};
use crate::error::Result;
use crate::image::{Address, Image};
use crate::source::cartridge::MAX_MULTIBOOT_LEN;
use crate::source::too_large;

/// The most that the files of one image may unpack to together.
const MAX_UNPACKED_LEN: u64 = 4 * Image::MAX_LEN as u64;
/// A trimmed rip may stop at its last non-zero byte, inside a record that is read whole.
const PADDING: usize = 256;
/// An image whose length is a multiple of this was not cut so, and keeps its cartridge's CRC.
const DUMP_UNIT: usize = 1024;

/// An image while it is being built.
#[derive(Default, Clone)]
pub(super) struct Memory {
    /// The first program's.
    entry: Option<Address>,
    pub(super) bytes: Vec<u8>,
    pub(super) unpacked_len: u64,
    /// Whether a layer has changed what an earlier one held, and not just filled its gaps.
    pub(super) is_altered: bool,
    pub(super) warnings: Vec<String>,
}

/// How two rips of one game compare.
pub(super) enum Agreement {
    /// Where both have data, it is the same.
    Whole,
    /// But for a few bytes from this offset, as where each chooses its song.
    ButForChoice(usize),
    None,
}

impl Memory {
    /// Nothing yet, at the place in memory that `entry` implies.
    pub(super) fn entered_at(entry: Address) -> Self {
        Self { entry: Some(entry), ..Self::default() }
    }

    pub(super) fn entry(&self) -> Address {
        self.entry.unwrap_or(Address::CARTRIDGE)
    }

    fn base(&self) -> Address {
        let is_multiboot = self.entry().0 >> 24 == Address::MULTIBOOT.0 >> 24;
        if is_multiboot { Address::MULTIBOOT } else { Address::CARTRIDGE }
    }

    pub(super) fn load(&mut self, layer: &Layer) -> Result<()> {
        let data = self.unpack(layer)?;
        self.write(data);
        Ok(())
    }

    /// A layer's data with its offset in the image.
    pub(super) fn unpack(&mut self, layer: &Layer) -> Result<Patch> {
        Psf::with(&layer.file, |psf| {
            let Some(program) = psf.program()? else { return Ok(Patch::default()) };
            let offset = self.place(&program)?;
            if program.data.len() < program.stated_len {
                self.warnings.push(format!(
                    "{} holds only {} of its {} bytes",
                    layer.file.name().display(),
                    program.data.len(),
                    program.stated_len
                ));
            }
            Ok(Patch { offset, bytes: program.data })
        })
    }

    fn place(&mut self, program: &Program) -> Result<usize> {
        self.unpacked_len += program.unpacked_len;
        if self.unpacked_len > MAX_UNPACKED_LEN {
            return Err(too_large("the unpacked size of all libraries", MAX_UNPACKED_LEN));
        }
        self.entry.get_or_insert(program.entry);
        let limit = match self.base() {
            Address::MULTIBOOT => MAX_MULTIBOOT_LEN,
            _ => Image::MAX_LEN,
        };
        let offset = program.address.0 as usize % limit;
        let len = program.data.len();
        if offset + len > limit {
            let load =
                format!("out of range: the end of a load of {len} bytes at {}", program.address);
            return Err(too_large(load, limit as u64));
        }
        Ok(offset)
    }

    fn write(&mut self, Patch { offset, bytes }: Patch) {
        if self.bytes.is_empty() && offset == 0 {
            self.bytes = bytes;
            return;
        }
        let end = offset + bytes.len();
        self.grow_to(end);
        let before = &mut self.bytes[offset..end];
        self.is_altered |= before.iter().zip(&bytes).any(|(&old, &new)| old != 0 && old != new);
        before.copy_from_slice(&bytes);
    }

    fn grow_to(&mut self, len: usize) {
        self.bytes.reserve_exact(len.saturating_sub(self.bytes.len()));
        self.bytes.resize(self.bytes.len().max(len), 0);
    }

    pub(super) fn agreement_with(&self, other: &Self) -> Agreement {
        if self.entry() != other.entry() || self.is_altered || other.is_altered {
            return Agreement::None;
        }
        let mut first_conflict = None;
        for block in self.blocks_that_differ_from(other) {
            let own = self.bytes[block.clone()].chunks(4);
            let words = own.zip(other.bytes[block.clone()].chunks(4));
            for (offset, (own, theirs)) in block.step_by(4).zip(words) {
                if is_part_of(own, theirs) || is_part_of(theirs, own) {
                    continue;
                }
                if offset >= *first_conflict.get_or_insert(offset) + Stub::LEN {
                    return Agreement::None;
                }
            }
        }
        first_conflict.map_or(Agreement::Whole, Agreement::ButForChoice)
    }

    /// Takes over the data that trimming took from this rip and left in `other`.
    pub(super) fn fill_from(&mut self, other: &Self) {
        self.grow_to(other.bytes.len());
        for block in self.blocks_that_differ_from(other) {
            let own = self.bytes[block.clone()].chunks_mut(4);
            for (own, theirs) in own.zip(other.bytes[block].chunks(4)) {
                if is_part_of(own, theirs) {
                    own[..theirs.len()].copy_from_slice(theirs);
                }
            }
        }
    }

    /// Nearly all of two rips is the same zeros, which are compared fastest in bulk.
    fn blocks_that_differ_from(&self, other: &Self) -> Vec<Range<usize>> {
        const BLOCK_LEN: usize = 4096;
        let len = self.bytes.len().min(other.bytes.len());
        let blocks = (0..len).step_by(BLOCK_LEN).map(|start| start..len.min(start + BLOCK_LEN));
        blocks.filter(|block| self.bytes[block.clone()] != other.bytes[block.clone()]).collect()
    }

    pub(super) fn into_image(mut self) -> Image {
        if !self.bytes.len().is_multiple_of(DUMP_UNIT) {
            self.grow_to(self.bytes.len() + PADDING);
        }
        Image::new(self.base(), self.bytes)
    }
}

/// Whether trimming could have made `part` of `whole`.
fn is_part_of(part: &[u8], whole: &[u8]) -> bool {
    part.iter().zip(whole).all(|(&part, &whole)| part == 0 || part == whole)
}
