//! A GSF file with its libraries, or a whole set of them, laid over each other to make one image.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::cartridge::MAX_MULTIBOOT_LEN;
use super::psf::{Program, Psf};
use super::{File, Tags, too_large};
use crate::error::{Error, Result};
use crate::image::{Address, Image, Record};

/// The format's own limit, which also ends cycles.
const MAX_DEPTH: usize = 10;
/// The most files that make up one image. A real one has two or three.
const MAX_LAYERS: usize = 32;
/// The most that they may unpack to together.
const MAX_UNPACKED_LEN: u64 = 4 * Image::MAX_LEN as u64;
/// The most minigsfs in a set. The largest have a few hundred.
const MAX_MINIGSFS: usize = 4096;
/// A packed program up to this size only chooses a song. A larger one holds music.
const MAX_PACKED_PATCH_LEN: usize = 128;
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

/// The bytes with which a minigsf tells its start-up code what to play.
#[derive(Debug)]
pub(crate) struct Patch {
    offset: usize,
    bytes: Vec<u8>,
}

/// What gaxtapper's start-up code passes to the driver.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Stub {
    pub(crate) song: Address,
    pub(crate) fx_bank: Option<Address>,
    pub(crate) flags: u16,
    pub(crate) mixing_rate: Option<u16>,
    pub(crate) volume: Option<u16>,
}

impl Stub {
    /// It asks for these whatever the song says.
    pub(crate) const FX_VOICES: u8 = 4;

    /// Whether someone changed the parameters that gaxtapper wrote.
    pub(crate) fn is_edited(self) -> bool {
        self.flags != 0 || self.mixing_rate.or(self.volume).is_some()
    }
}

impl Patch {
    /// The patch as gaxtapper would mean it, if it has that size.
    pub(crate) fn stub(&self) -> Option<Stub> {
        let record = Record::<16>(self.bytes[..].try_into().ok()?);
        let chosen = |offset| Some(record.u16(offset)).filter(|&value| value != 0xFFFF);
        Some(Stub {
            song: record.address(0),
            fx_bank: Some(record.address(4)).filter(|bank| bank.0 != 0),
            flags: record.u16(10),
            mixing_rate: chosen(12),
            volume: chosen(14),
        })
    }

    /// Each aligned word.
    pub(crate) fn words(&self) -> impl Iterator<Item = Address> {
        let aligned = self.bytes.get(self.offset.wrapping_neg() % 4..).unwrap_or_default();
        aligned.as_chunks().0.iter().map(|word| Address(u32::from_le_bytes(*word)))
    }

    /// The patch as a number, if it is no longer than one.
    pub(crate) fn index(&self) -> Option<usize> {
        let value = || self.bytes.iter().rfold(0, |high, &byte| high << 8 | usize::from(byte));
        (1..=4).contains(&self.bytes.len()).then(value)
    }

    fn overlay(&mut self, offset: usize, data: &[u8]) {
        let start = self.offset.max(offset);
        let end = (self.offset + self.bytes.len()).min(offset + data.len());
        if start < end {
            self.bytes[start - self.offset..end - self.offset]
                .copy_from_slice(&data[start - offset..end - offset]);
        }
    }
}

/// One of the files that make up an image.
#[derive(Debug)]
pub(super) struct Layer {
    pub(super) file: File,
    /// The same for one file, however it was named.
    pub(super) identity: PathBuf,
    pub(super) holds_music: bool,
    /// The name in `_lib`.
    under: Option<String>,
    /// Those in `_lib2`, `_lib3` and so on.
    over: Vec<String>,
}

/// A file among its libraries, in the order in which they load.
#[derive(Debug)]
pub(super) struct Stack {
    pub(super) layers: Vec<Arc<Layer>>,
    pub(super) outermost: Arc<Layer>,
}

/// Follows `_lib` tags, and reads each file once however many others name it.
#[derive(Default)]
pub(super) struct Libraries(HashMap<PathBuf, Result<Arc<Layer>>>);

impl Libraries {
    pub(super) fn stack(&mut self, file: &File) -> Result<Stack> {
        let outermost = self.layer(file)?;
        let mut layers = Vec::new();
        self.gather(&outermost, &mut Vec::new(), &mut layers)
            .map_err(|error| error.in_file(file.location()))?;
        Ok(Stack { layers, outermost })
    }

    fn gather(
        &mut self,
        layer: &Arc<Layer>,
        naming: &mut Vec<PathBuf>,
        all: &mut Vec<Arc<Layer>>,
    ) -> Result<()> {
        if naming.contains(&layer.identity) {
            let name = layer.file.name().display();
            return Err(Error::malformed(format!(
                "its libraries form a cycle: `{name}` needs itself"
            )));
        }
        if naming.len() == MAX_DEPTH {
            return Err(Error::limit(format!(
                "its libraries are nested past the depth limit of {MAX_DEPTH}"
            )));
        }
        naming.push(layer.identity.clone());
        if let Some(name) = &layer.under {
            let library = self.layer(&layer.file.library(name)?)?;
            self.gather(&library, naming, all)?;
        }
        if all.len() == MAX_LAYERS {
            return Err(Error::limit(format!("over the limit of {MAX_LAYERS} libraries")));
        }
        all.push(Arc::clone(layer));
        for name in &layer.over {
            let library = self.layer(&layer.file.library(name)?)?;
            self.gather(&library, naming, all)?;
        }
        naming.pop();
        Ok(())
    }

    fn layer(&mut self, file: &File) -> Result<Arc<Layer>> {
        let read = |identity: &PathBuf| {
            with_psf(file, |psf| {
                let name = |tag: &str| psf.tags.text(tag).map(String::from);
                Ok(Arc::new(Layer {
                    file: file.clone(),
                    identity: identity.clone(),
                    holds_music: psf.packed.len() > MAX_PACKED_PATCH_LEN,
                    under: name("_lib"),
                    over: (2..=MAX_LAYERS + 1).map_while(|n| name(&format!("_lib{n}"))).collect(),
                }))
            })
        };
        self.0.entry(file.identity()).or_insert_with_key(read).clone()
    }
}

fn with_psf<T>(file: &File, work: impl FnOnce(Psf<'_>) -> Result<T>) -> Result<T> {
    Psf::parse(&file.read()?).and_then(work).map_err(|error| error.in_file(file.location()))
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
        with_psf(&layer.file, |psf| {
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
        if self.members.len() > MAX_MINIGSFS {
            let message = format!("over the limit of {MAX_MINIGSFS} minigsfs in a set");
            return Err(Error::limit(message).in_file(self.location()));
        }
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
}
