//! A GSF file with its libraries, or a whole set of them, laid over each other to make one image.

mod libraries;
mod patch;
mod psf;

use std::path::{Path, PathBuf};
use std::sync::Arc;

pub(super) use libraries::{Libraries, Stack};
pub(crate) use patch::{Patch, Stub};

use super::cartridge::MAX_MULTIBOOT_LEN;
use super::{File, Tags, too_large};
use crate::error::{Error, Result};
use crate::image::{Address, Image};
use libraries::Layer;
use psf::{Program, Psf};

/// The most that the files of one image may unpack to together.
const MAX_UNPACKED_LEN: u64 = 4 * Image::MAX_LEN as u64;
/// The most minigsfs in a set. The largest have a few hundred.
const MAX_MINIGSFS: usize = 4096;
/// The most that they may take together. Each has a few hundred bytes, and its tags are all kept.
const MAX_MINIGSFS_LEN: u64 = 4 << 20;
/// A trimmed rip may stop at its last non-zero byte, inside a record that is read whole.
const PADDING: usize = 256;
/// An image whose length is a multiple of this was not cut so, and keeps its cartridge's CRC.
const DUMP_UNIT: usize = 1024;

/// One image, and the files that choose songs from it.
#[derive(Debug)]
pub(crate) struct Gsf {
    pub(crate) image: Image,
    /// The one file that was opened, or every minigsf of a set.
    pub(crate) files: Vec<Outermost>,
    pub(crate) is_set: bool,
    pub(crate) warnings: Vec<String>,
}

/// A file that no other names as its library. Only its tags describe a song.
#[derive(Debug)]
pub(crate) struct Outermost {
    pub(crate) file_name: PathBuf,
    pub(crate) tags: Tags,
    /// Its own program, after any later library has had its say. A file without a `_lib` has
    /// none: it holds the game's whole song table, so an address in it means nothing.
    pub(crate) patch: Option<Patch>,
}

/// The image while it is being built.
#[derive(Default)]
struct Memory {
    /// The first entry point decides it.
    base: Option<Address>,
    bytes: Vec<u8>,
    unpacked_len: u64,
    warnings: Vec<String>,
}

impl Memory {
    /// A layer's tags, and its data with their offset in the image.
    fn unpack(&mut self, layer: &Layer) -> Result<(Tags, Patch)> {
        Psf::with(&layer.file, |psf| {
            let Some(program) = psf.program()? else {
                return Ok((psf.tags, Patch { offset: 0, bytes: Vec::new() }));
            };
            let offset = self.place(&program)?;
            if program.data.len() < program.stated_len {
                let (name, len) = (layer.file.name().display(), program.data.len());
                let stated = program.stated_len;
                self.warnings.push(format!("{name} holds only {len} of its {stated} bytes"));
            }
            Ok((psf.tags, Patch { offset, bytes: program.data }))
        })
    }

    fn place(&mut self, program: &Program) -> Result<usize> {
        self.unpacked_len += program.unpacked_len;
        if self.unpacked_len > MAX_UNPACKED_LEN {
            return Err(too_large("the unpacked size of all libraries", MAX_UNPACKED_LEN));
        }
        let is_multiboot = program.entry.0 >> 24 == Address::MULTIBOOT.0 >> 24;
        let base = if is_multiboot { Address::MULTIBOOT } else { Address::CARTRIDGE };
        let limit = match *self.base.get_or_insert(base) {
            Address::MULTIBOOT => MAX_MULTIBOOT_LEN,
            _ => Image::MAX_LEN,
        };
        let (offset, len) = (program.address.0 as usize % limit, program.data.len());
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
        self.bytes.reserve_exact(end.saturating_sub(self.bytes.len()));
        self.bytes.resize(self.bytes.len().max(end), 0);
        self.bytes[offset..end].copy_from_slice(&bytes);
    }

    /// Unpacks those layers of `stack` that are `wanted`, and passes each on.
    fn load(
        &mut self,
        stack: &Stack,
        wanted: impl Fn(&Layer) -> bool,
        mut then: impl FnMut(&mut Self, Patch),
    ) -> Result<Outermost> {
        let file_name = stack.outermost.file.name().into();
        let mut file = Outermost { file_name, tags: Tags::default(), patch: None };
        for layer in stack.layers.iter().filter(|layer| wanted(layer)) {
            let (tags, data) = self.unpack(layer)?;
            if Arc::ptr_eq(layer, &stack.outermost) {
                let patch = || Patch { offset: data.offset, bytes: data.bytes.clone() };
                (file.tags, file.patch) = (tags, layer.under.is_some().then(patch));
            } else if let Some(patch) = &mut file.patch {
                patch.overlay(data.offset, &data.bytes);
            }
            then(self, data);
        }
        Ok(file)
    }

    fn finish(mut self, files: Vec<Outermost>, is_set: bool) -> Gsf {
        let len = self.bytes.len();
        if !len.is_multiple_of(DUMP_UNIT) {
            self.bytes.reserve_exact(PADDING);
            self.bytes.resize(len + PADDING, 0);
        }
        let image = Image::new(self.base.unwrap_or(Address::CARTRIDGE), self.bytes);
        Gsf { image, files, is_set, warnings: self.warnings }
    }
}

pub(super) fn load(file: &File) -> Result<Gsf> {
    let stack = Libraries::default().stack(file)?;
    let mut memory = Memory::default();
    let file = memory.load(&stack, |_| true, Memory::write)?;
    Ok(memory.finish(vec![file], false))
}

/// The minigsfs that draw on the same music.
#[derive(Debug)]
pub(crate) struct Set {
    /// The file that the set goes by: its library, or its first minigsf if that is elsewhere.
    pub(super) file: File,
    pub(super) members: Vec<Stack>,
}

impl Set {
    pub(crate) fn location(&self) -> &Path {
        self.file.location()
    }

    /// Unpacks the music once, and each minigsf beside it. A bad minigsf is only a warning.
    pub(crate) fn load(&self) -> Result<Gsf> {
        self.check_size().map_err(|error| error.in_file(self.location()))?;
        let mut memory = Memory::default();
        if let Some(first) = self.members.first() {
            memory.load(first, |layer| layer.holds_music, Memory::write)?;
        }
        let mut files = Vec::new();
        for stack in &self.members {
            match memory.load(stack, |layer| !layer.holds_music, |_, _| {}) {
                Ok(file) => files.push(file),
                Err(error) => memory.warnings.push(error.to_string()),
            }
        }
        Ok(memory.finish(files, true))
    }

    fn check_size(&self) -> Result<()> {
        if self.members.len() > MAX_MINIGSFS {
            return Err(Error::limit(format!(
                "over the limit of {MAX_MINIGSFS} minigsfs in a set"
            )));
        }
        let layers = self.members.iter().flat_map(|stack| &stack.layers);
        let len: u64 = layers.filter(|layer| !layer.holds_music).map(|layer| layer.len).sum();
        if len > MAX_MINIGSFS_LEN {
            return Err(too_large("the size of all its minigsfs", MAX_MINIGSFS_LEN));
        }
        Ok(())
    }
}
