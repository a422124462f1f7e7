//! The container: a chain of entries, each with a texture, sprites and scripts.

mod disassembly;
mod export;
mod listing;
mod reader;
pub(super) mod script;
pub(super) mod texture;

use std::fmt;
use std::ops::Range;
use std::path::{Path, PathBuf};

use self::script::Script;
use self::texture::{Texels, Thtx};
use super::limits::MAX_FILE_BYTES;
use crate::error::{Error, Result};
use crate::files;

/// An `.anm` file of version 8 or 7, read and checked.
///
/// Sprites and scripts are named by their index: their position in the file, from 0.
/// It serialises as the object that `gaxdeck anm list --json` prints.
pub struct AnmFile {
    path: Option<PathBuf>,
    bytes: Vec<u8>,
    pub(super) entries: Vec<Entry>,
    pub(super) sprites: Vec<Sprite>,
    pub(super) scripts: Vec<Script>,
}

#[derive(Debug)]
pub(super) struct Entry {
    pub(super) header: Header,
    sprites: Range<usize>,
    scripts: Range<usize>,
}

#[derive(Debug, serde::Serialize)]
pub(super) struct Header {
    pub(super) version: u32,
    pub(super) name: String,
    format: u16,
    pub(super) width: u16,
    pub(super) height: u16,
    x_offset: u16,
    y_offset: u16,
    memory_priority: u32,
    low_res_scale: u8,
    has_data: u16,
    thtx: Option<Thtx>,
}

/// A rectangle of a texture, in pixels. It may reach outside.
#[derive(Debug)]
pub(super) struct Sprite {
    id: u32,
    pub(super) entry: usize,
    pub(super) corner: [f32; 2],
    pub(super) size: [f32; 2],
}

impl AnmFile {
    /// Reads the file at `path`.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let bytes = files::read(path, MAX_FILE_BYTES, "an ANM file")?;
        let file = Self::parse(bytes).map_err(|error| error.in_file(path))?;
        Ok(Self { path: Some(path.to_owned()), ..file })
    }

    /// Reads a file's contents.
    pub fn parse(bytes: Vec<u8>) -> Result<Self> {
        let reader::Contents { entries, sprites, scripts, .. } = reader::read(&bytes)?;
        Ok(Self { path: None, bytes, entries, sprites, scripts })
    }

    /// The number of scripts in all entries.
    pub fn script_count(&self) -> usize {
        self.scripts.len()
    }

    /// A line for each unknown opcode, naming the first place that has it.
    pub fn warnings(&self) -> Vec<String> {
        let mut seen = std::collections::HashSet::new();
        let mut warnings = Vec::new();
        for (index, script) in self.scripts.iter().enumerate() {
            for unknown in script.body().iter().filter(|found| found.opcode.is_none()) {
                if seen.insert(unknown.number) {
                    let place = unknown.place(index);
                    warnings.push(format!("{place}: unknown opcode {}", unknown.number));
                }
            }
        }
        warnings
    }

    pub(super) fn script(&self, index: i64) -> Result<&Script> {
        indexed(&self.scripts, index, "script")
    }

    pub(super) fn sprite(&self, index: i64) -> Result<&Sprite> {
        indexed(&self.sprites, index, "sprite")
    }

    /// An entry's pixels, if the file holds them.
    pub(super) fn texels(&self, entry: usize) -> Option<Texels<'_>> {
        self.entries[entry].header.thtx.as_ref().map(|thtx| thtx.texels(&self.bytes))
    }

    /// Names this file in `error`.
    pub(super) fn blame(&self, error: Error) -> Error {
        match &self.path {
            Some(path) => error.in_file(path),
            None => error,
        }
    }
}

fn indexed<'a, T>(items: &'a [T], index: i64, noun: &str) -> Result<&'a T> {
    usize::try_from(index).ok().and_then(|index| items.get(index)).ok_or_else(|| {
        Error::request(match items.len() {
            0 => format!("there is no {noun} {index}: the file has none"),
            count => format!("there is no {noun} {index}: the file has 0 to {}", count - 1),
        })
    })
}

impl fmt::Debug for AnmFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("AnmFile").field("path", &self.path).finish_non_exhaustive()
    }
}
