//! A file of any kind as images, and hints about what to play.
//!
//! A [`File`] is bytes somewhere: on disk, in memory or in an archive. [`listing`] sorts the files
//! of a folder or archive into [`Entry`]s, and each entry loads as one [`Source`].

mod archive;
mod brieflz;
pub(crate) mod cartridge;
mod elf;
mod file;
pub(crate) mod gax_file;
mod gob;
pub(crate) mod gsf;
mod kind;
pub(crate) mod listing;
mod sevenz;
mod tags;
mod zip;

use std::collections::HashMap;

pub(crate) use file::File;
pub(crate) use kind::Kind;
pub(crate) use listing::Entry;
pub use tags::Tags;

use crate::error::{Error, Result};
use crate::image::{Address, Image};

/// The largest file that is read whole: twice the largest cartridge.
const MAX_FILE_LEN: u64 = 2 * Image::MAX_LEN as u64;

/// What a file comes down to.
#[derive(Debug)]
pub(crate) enum Source {
    /// A cartridge or multiboot image, or anything else that was not recognised.
    Raw(Image),
    Gsf(gsf::Gsf),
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

    /// Loads a file that is no archive.
    pub(crate) fn load(file: &File) -> Result<Self> {
        let load = || match file.kind()? {
            Kind::Gsf => gsf::load(file).map(Self::Gsf),
            Kind::GaxFile => gax_file::image(file.read()?).map(Self::GaxFile),
            Kind::Elf => elf::load(&file.read()?),
            Kind::Cartridge | Kind::Unknown => {
                let bytes = file.start(Image::MAX_LEN)?;
                let blocks = gob::gax_files(&bytes)?;
                Ok(match blocks.is_empty() {
                    true => Self::Raw(Image::new(Address::CARTRIDGE, bytes)),
                    false => Self::Gob(blocks),
                })
            }
            Kind::Zip | Kind::SevenZip => {
                Err(Error::unsupported("this is an archive inside an archive; unpack it first"))
            }
            Kind::Empty => Err(Error::malformed("the file is empty")),
            Kind::Unplayable(why) => Err(Error::unsupported(why)),
            Kind::Unrelated(what) => {
                Err(Error::unsupported(format!("this is {what}, which holds no GAX data")))
            }
        };
        load().map_err(|error| error.in_file(file.location()))
    }
}

/// The error for `what` being larger than `limit` bytes.
fn too_large(what: impl std::fmt::Display, limit: u64) -> Error {
    let (count, unit) = if limit < 1 << 20 { (limit >> 10, "KiB") } else { (limit >> 20, "MiB") };
    Error::limit(format!("{what} is over the limit of {count} {unit}"))
}
