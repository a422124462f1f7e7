//! A file, whether it is on disk, in memory or in an archive.

use std::collections::HashMap;
use std::ffi::OsString;
use std::fs;
use std::io::{BufReader, Cursor, Read, Seek};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::archive::Archive;
use super::{Kind, MAX_FILE_LEN, too_large};
use crate::error::{Error, ErrorKind, Result};
use crate::text;

pub(super) trait Stream: Read + Seek + Send {}

impl<T: Read + Seek + Send> Stream for T {}

#[derive(Debug, Clone)]
pub(crate) struct File {
    /// For a member, the archive's path and then the member's name. That is only ever shown.
    location: PathBuf,
    place: Place,
}

#[derive(Debug, Clone)]
enum Place {
    Disk,
    Memory(Arc<[u8]>),
    Member(Arc<Archive>, usize),
}

impl File {
    /// The file at a path that the user gave. A pipe can be read only once, so that is done now.
    pub(crate) fn at(path: &Path) -> Result<Self> {
        let file = Self::on_disk(path.into());
        if path.is_file() {
            return Ok(file);
        }
        let bytes = crate::files::read(path, MAX_FILE_LEN, "a file")?;
        Ok(Self { place: Place::Memory(bytes.into()), ..file })
    }

    pub(super) fn on_disk(location: PathBuf) -> Self {
        Self { location, place: Place::Disk }
    }

    pub(super) fn member(archive: &Arc<Archive>, index: usize) -> Self {
        Self {
            location: archive.location_of(index),
            place: Place::Member(Arc::clone(archive), index),
        }
    }

    pub(crate) fn location(&self) -> &Path {
        &self.location
    }

    pub(super) fn name(&self) -> &Path {
        self.location.file_name().map_or(&self.location, Path::new)
    }

    pub(crate) fn is_member(&self) -> bool {
        matches!(self.place, Place::Member(..))
    }

    /// The same for one file, by whatever route it was reached.
    pub(super) fn identity(&self) -> PathBuf {
        // Libraries are looked for beside a link, so a link is not the same as its target.
        let real = || {
            let folder = fs::canonicalize(self.location.parent()?.join(".")).ok()?;
            Some(folder.join(self.name()))
        };
        matches!(self.place, Place::Disk)
            .then(real)
            .flatten()
            .unwrap_or_else(|| self.location.clone())
    }

    pub(crate) fn kind(&self) -> Result<Kind> {
        Ok(Kind::of(&self.start(Kind::HEAD_LEN)?))
    }

    pub(super) fn len(&self) -> Result<u64> {
        match &self.place {
            Place::Disk => fs::metadata(&self.location)
                .map(|found| found.len())
                .map_err(|error| self.blame(error)),
            Place::Memory(bytes) => Ok(bytes.len() as u64),
            Place::Member(archive, index) => Ok(archive.len_of(*index)),
        }
    }

    /// All of the file.
    pub(super) fn read(&self) -> Result<Vec<u8>> {
        if self.len()? > MAX_FILE_LEN {
            return Err(self.blame(too_large("the file", MAX_FILE_LEN)));
        }
        self.start(MAX_FILE_LEN as usize)
    }

    /// The first `len` bytes, or all if there are fewer.
    pub(super) fn start(&self, len: usize) -> Result<Vec<u8>> {
        let read = || match &self.place {
            Place::Member(archive, index) => archive.read(*index, len),
            _ => {
                let mut bytes = Vec::with_capacity(self.len()?.min(len as u64) as usize);
                self.stream()?.take(len as u64).read_to_end(&mut bytes)?;
                Ok(bytes)
            }
        };
        read().map_err(|error| self.blame(error))
    }

    pub(super) fn stream(&self) -> Result<Box<dyn Stream>> {
        Ok(match &self.place {
            Place::Disk => Box::new(BufReader::new(fs::File::open(&self.location)?)),
            Place::Memory(bytes) => Box::new(Cursor::new(Arc::clone(bytes))),
            Place::Member(..) => Box::new(Cursor::new(self.read()?)),
        })
    }

    fn blame(&self, error: impl Into<Error>) -> Error {
        error.into().in_file(&self.location)
    }

    /// The file that a `_lib` tag of this one names.
    pub(super) fn library(&self, name: &str, folders: &mut Folders) -> Result<Self> {
        let steps = name.split(['/', '\\']).filter(|step| !matches!(*step, "" | "."));
        // On Windows a drive takes over even in the middle of a path.
        let has_drive = steps.clone().any(|step| step.get(1..2) == Some(":"));
        if name.starts_with(['/', '\\']) || has_drive {
            let message = format!("its library `{name}` has an absolute path, which is refused");
            return Err(self.blame(Error::malformed(message)));
        }
        let folder = self.location.parent().filter(|folder| *folder != Path::new(""));
        let folder = folder.unwrap_or(Path::new("."));
        let found = match &self.place {
            Place::Member(archive, index) => {
                archive.relative(*index, steps).map(|library| Self::member(archive, library))
            }
            _ => folders.find(folder, steps).map(Self::on_disk),
        };
        found.ok_or_else(|| {
            let message = format!(
                "its library `{name}` is missing: it was not found in {}",
                folder.display()
            );
            self.blame(Error::new(ErrorKind::Io(std::io::ErrorKind::NotFound), message))
        })
    }
}

/// Finds libraries on disk. Sets were made on Windows, so a name may differ from the tag in its
/// case and its encoding.
///
/// It keeps the names in each folder that it has read, because all of a set's files ask the same.
#[derive(Default)]
pub(super) struct Folders(HashMap<PathBuf, HashMap<String, OsString>>);

impl Folders {
    fn find<'a>(
        &mut self,
        folder: &Path,
        mut steps: impl Iterator<Item = &'a str>,
    ) -> Option<PathBuf> {
        let found = steps.try_fold(folder.to_owned(), |folder, step| self.child(&folder, step));
        // Reading a pipe or a device might never end.
        found.filter(|path| path.is_file())
    }

    fn child(&mut self, folder: &Path, name: &str) -> Option<PathBuf> {
        let exact = folder.join(name);
        if exact.exists() {
            return Some(exact);
        }
        let real = fs::canonicalize(folder).ok()?;
        let names = self.0.entry(real).or_insert_with(|| names_by_lower_case(folder));
        names.get(&name.to_lowercase()).map(|name| folder.join(name))
    }
}

/// Of names that differ only in case, the first in order is kept.
fn names_by_lower_case(folder: &Path) -> HashMap<String, OsString> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut names: Vec<_> = entries.map(|entry| entry.file_name()).collect();
    names.sort();
    let lower = |name: &OsString| text::decode(name.as_encoded_bytes()).to_lowercase();
    names.into_iter().rev().map(|name| (lower(&name), name)).collect()
}
