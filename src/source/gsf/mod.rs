//! GSF files with their libraries, as images and the choice of song that each file makes.

mod libraries;
mod load;
mod memory;
mod order;
mod patch;
mod psf;
mod set;

use std::path::{Path, PathBuf};

pub(crate) use patch::{Patch, Stub};
pub(crate) use set::{Scope, Set};

use self::psf::Psf;
use super::{Disk, File, Tags};
use crate::error::Result;
use crate::image::{Address, Image};

/// A set, loaded.
#[derive(Debug)]
pub(crate) struct Gsf {
    /// One, unless the set's files disagree about what lies at an address.
    pub(crate) images: Vec<Image>,
    /// What the set's files have in common, whichever of them were opened.
    pub(crate) identity: Image,
    /// In the album's order.
    pub(crate) files: Vec<Outermost>,
    pub(crate) scope: Scope,
    /// The game's name in the tags of the files or of their library.
    pub(crate) tagged_name: Option<String>,
    /// The game's name in the names of the files.
    pub(crate) file_name: String,
    pub(crate) warnings: Vec<String>,
}

/// A file that no other names as its library. Only its tags describe a song.
#[derive(Debug)]
pub(crate) struct Outermost {
    pub(crate) location: PathBuf,
    /// Its name without the extension, decoded.
    pub(crate) stem: String,
    pub(crate) tags: Tags,
    /// An index into [`Gsf::images`].
    pub(crate) image: usize,
    pub(crate) entry: Address,
    /// The bytes in which it chooses its song, after any later library has had its say.
    pub(crate) patch: Option<Patch>,
    /// The one song in a complete file, where the image has those of other files too.
    pub(crate) only_song: Option<Address>,
    /// Whether it has no `_lib`.
    pub(crate) is_complete: bool,
    /// Its place among the set's members.
    position: usize,
}

/// Whether `path` is a GSF file that lies on the library beside it that is called `name`.
pub(crate) fn needs_library(path: &Path, name: &str) -> bool {
    let names_it = |psf: Psf<'_>| {
        Ok(psf.raw_tag("_lib").is_some_and(|tag| tag.eq_ignore_ascii_case(name.as_bytes())))
    };
    Disk::default().named(path).and_then(|file| Psf::with(&file, names_it)).unwrap_or(false)
}

pub(super) fn load_alone(file: &File) -> Result<Gsf> {
    Set::alone(file)?.load(&|_| None)
}
