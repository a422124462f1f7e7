//! A file of any kind as images, and hints about what to play.
//!
//! A [`File`] is bytes and a way to ask for a neighbour by name: on disk, in an archive or in the
//! caller's memory. [`listing`] sorts files into [`Entry`]s, and each loads as one [`Source`] or
//! holds more entries.

mod allowance;
mod archive;
mod brieflz;
pub(crate) mod cartridge;
mod compression;
mod disk;
mod elf;
mod file;
pub(crate) mod gax_file;
mod gob;
pub(crate) mod gsf;
mod kind;
pub(crate) mod listing;
mod member;
mod memory;
pub(crate) mod names;
mod playlist;
mod tags;

use std::collections::HashMap;

pub(crate) use disk::{Disk, files_under};
pub(crate) use file::File;
pub(crate) use kind::Kind;
pub(crate) use listing::{Entry, Wanted};
pub(crate) use names::{is_playlist, is_side_file};
pub(crate) use playlist::Target;
pub use tags::Tags;

use crate::error::{Error, Result};
use crate::image::{Address, Image};

/// The largest file that is read whole: twice the largest cartridge.
const MAX_FILE_LEN: u64 = 2 * Image::MAX_LEN as u64;
/// The most that a decoder may want for its window, or for the directory of a 7z file.
const MAX_DECODER_MEMORY: u64 = 384 << 20;

/// What a file comes down to.
#[derive(Debug)]
pub(crate) enum Source {
    /// A cartridge or multiboot image, or anything else that was not recognised.
    Raw(Image),
    Gsf(Box<gsf::Gsf>),
    GaxFile(Image),
    /// The `GAX!` files in an N-Gage archive, and the blocks that would not unpack.
    Gob(Vec<Result<Image>>),
    Object {
        image: Image,
        symbols: HashMap<Address, String>,
    },
}

impl Source {
    pub(crate) fn of_image(image: Image) -> Self {
        let is_gax_file = image.base().0 == 0 && image.bytes().starts_with(gax_file::MAGIC);
        if is_gax_file { Self::GaxFile(image) } else { Self::Raw(image) }
    }

    /// Loads the file of an [`Entry::File`].
    pub(crate) fn load(file: &File, kind: &Kind) -> Result<Self> {
        let loaded = match kind {
            Kind::Gsf => gsf::load_alone(file).map(|gsf| Self::Gsf(Box::new(gsf))),
            Kind::GaxFile => gax_file::image(file.read()?).map(Self::GaxFile),
            Kind::Elf => elf::load(&file.read()?),
            Kind::Cartridge | Kind::Unknown | Kind::Text => Self::raw(file.start(Image::MAX_LEN)?),
            Kind::Archive(_) => Err(Error::unsupported("this is an archive, and not one game")),
            Kind::Playlist => {
                Err(Error::unsupported("a playlist inside a playlist is not followed"))
            }
            Kind::Unplayable(why) | Kind::Unrelated(why) => Err(Error::unsupported(why)),
        };
        loaded.map_err(|error| file.blame(error))
    }

    fn raw(bytes: Vec<u8>) -> Result<Self> {
        let blocks = gob::gax_files(&bytes)?;
        if blocks.is_empty() {
            return Ok(Self::Raw(Image::new(Address::CARTRIDGE, bytes)));
        }
        Ok(Self::Gob(blocks))
    }
}

/// The error for `what` being larger than `limit` bytes.
fn too_large(what: impl std::fmt::Display, limit: u64) -> Error {
    let (count, unit) = if limit < 1 << 20 { (limit >> 10, "KiB") } else { (limit >> 20, "MiB") };
    Error::limit(format!("{what} is over the limit of {count} {unit}"))
}
