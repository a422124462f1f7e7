//! A file: bytes, and a way to ask for its neighbours by name.

use std::fmt::Debug;
use std::io::{self, BufReader, Cursor, Read, Seek};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::allowance::Nest;
use super::compression::Compression;
use super::{Kind, MAX_FILE_LEN, too_large};
use crate::error::{Error, Result};
use crate::text;

/// A file is sometimes compressed twice by accident. One that unpacks to itself must end.
const MAX_COMPRESSIONS: usize = 2;
/// A decoder may work through a whole block for its first byte, so starting one counts as this long.
const DECODER_START_LEN: u64 = 256 << 10;

pub(super) trait Stream: Read + Seek + Send {}

impl<T: Read + Seek + Send> Stream for T {}

/// Where files are kept: a disk, an archive, or the caller's memory.
pub(super) trait Store: Debug + Send + Sync {
    fn len(&self, file: &Path) -> Result<u64>;

    fn stream(&self, file: &Path) -> Result<Box<dyn Stream>>;

    /// The first `len` bytes, or all if there are fewer.
    fn start(&self, file: &Path, len: usize) -> Result<Vec<u8>> {
        let mut bytes = Vec::with_capacity(self.len(file)?.min(len as u64) as usize);
        self.stream(file)?.take(len as u64).read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    /// The file that `steps` lead to from `folder`, whatever the case, the code page and the
    /// Unicode form of its name.
    fn find(&self, folder: &Path, steps: &[&str]) -> Option<PathBuf>;

    /// The files directly in `folder` that have one of the `extensions`, by name.
    fn files_in(&self, folder: &Path, extensions: &[&str]) -> Vec<PathBuf>;

    /// The same for one file, by whatever links it was reached.
    fn identity(&self, file: &Path) -> PathBuf {
        file.into()
    }

    /// Whether its locations are paths, which may be absolute or lead to folders.
    fn is_disk(&self) -> bool {
        false
    }

    /// The archives that its files lie in.
    fn nest(&self) -> Option<&Nest> {
        None
    }
}

#[derive(Debug, Clone)]
pub(crate) struct File {
    /// For a member, the archive's path and then the member's name. That is never a path on disk.
    location: PathBuf,
    store: Arc<dyn Store>,
    /// The file's bytes, if it came from a pipe or from the caller. Only its neighbours are in the
    /// store then.
    bytes: Option<Arc<[u8]>>,
    /// What is undone as it is read, the outermost first.
    compressions: Vec<Compression>,
}

impl File {
    pub(super) fn new(location: PathBuf, store: Arc<dyn Store>) -> Self {
        Self { location, store, bytes: None, compressions: Vec::new() }
    }

    pub(super) fn with_bytes(self, bytes: Vec<u8>) -> Self {
        Self { bytes: Some(bytes.into()), ..self }
    }

    pub(crate) fn location(&self) -> &Path {
        &self.location
    }

    pub(super) fn name(&self) -> &Path {
        self.location.file_name().map_or(&self.location, Path::new)
    }

    pub(super) fn folder(&self) -> &Path {
        self.location.parent().unwrap_or(Path::new(""))
    }

    /// The file itself, or the outermost archive that it is in.
    pub(crate) fn outermost(&self) -> &Path {
        self.nest().map_or(&self.location, Nest::outermost)
    }

    /// Whether the archive that it is in has passed a limit, which has been reported.
    pub(super) fn is_cut_off(&self) -> bool {
        self.nest().is_some_and(Nest::is_spent)
    }

    /// Whether it came as bytes, so that its location does not lead to it again.
    pub(crate) fn is_in_memory(&self) -> bool {
        self.bytes.is_some()
    }

    pub(super) fn is_on_disk(&self) -> bool {
        self.store.is_disk()
    }

    pub(super) fn identity(&self) -> PathBuf {
        self.store.identity(&self.location)
    }

    pub(super) fn nest(&self) -> Option<&Nest> {
        self.store.nest()
    }

    pub(super) fn is_compressed(&self) -> bool {
        !self.compressions.is_empty()
    }

    /// Tells what the file is. From here on, one that is compressed reads as what it holds.
    pub(super) fn examine(&mut self) -> Result<Kind> {
        loop {
            let head = self.head().map_err(|error| self.blame(error))?;
            let Some(compression) = Compression::of(&head) else { return Ok(Kind::of(&head)) };
            if self.compressions.len() == MAX_COMPRESSIONS {
                let message =
                    format!("it is compressed over the limit of {MAX_COMPRESSIONS} times");
                return Err(self.blame(Error::limit(message)));
            }
            self.charge(DECODER_START_LEN)?;
            self.compressions.push(compression);
        }
    }

    fn head(&self) -> Result<Vec<u8>> {
        if self.bytes.is_none() && !self.is_compressed() {
            return self.store.start(&self.location, Kind::HEAD_LEN);
        }
        let mut head = Vec::new();
        let read = self.reader()?.take(Kind::HEAD_LEN as u64).read_to_end(&mut head);
        read.map_err(|error| self.explain(error))?;
        Ok(head)
    }

    /// Its size as it is stored.
    pub(super) fn stored_len(&self) -> Result<u64> {
        match &self.bytes {
            Some(bytes) => Ok(bytes.len() as u64),
            None => self.store.len(&self.location).map_err(|error| self.blame(error)),
        }
    }

    pub(crate) fn is_too_large(&self) -> bool {
        self.stored_len().is_ok_and(|len| len > MAX_FILE_LEN)
    }

    /// All of the file.
    pub(super) fn read(&self) -> Result<Vec<u8>> {
        if !self.is_compressed() && self.stored_len()? > MAX_FILE_LEN {
            return Err(self.blame(too_large("the file", MAX_FILE_LEN)));
        }
        self.start(MAX_FILE_LEN as usize)
    }

    /// The first `len` bytes, or all if there are fewer.
    pub(super) fn start(&self, len: usize) -> Result<Vec<u8>> {
        let start = match &self.bytes {
            _ if self.is_compressed() => self.decompress(len),
            Some(bytes) => Ok(bytes[..len.min(bytes.len())].to_vec()),
            None => self.store.start(&self.location, len),
        };
        start.map_err(|error| self.blame(error))
    }

    /// Goes on to the end, where the checksum is, and keeps the first `len` bytes.
    fn decompress(&self, len: usize) -> Result<Vec<u8>> {
        let mut reader = self.reader()?.take(MAX_FILE_LEN + 1);
        // Growing by doubling could take twice the room. What stays unused is never touched.
        let mut bytes = Vec::with_capacity(len);
        let outcome = (reader.by_ref().take(len as u64).read_to_end(&mut bytes))
            .and_then(|_| io::copy(&mut reader, &mut io::sink()));
        bytes.shrink_to_fit();
        let unpacked_len = MAX_FILE_LEN + 1 - reader.limit();
        self.charge(unpacked_len)?;
        outcome.map_err(|error| self.explain(error))?;
        if unpacked_len > MAX_FILE_LEN {
            return Err(too_large("its unpacked size", MAX_FILE_LEN));
        }
        Ok(bytes)
    }

    /// Counts against the allowance of the archive that it is in, if any.
    fn charge(&self, len: u64) -> Result<()> {
        let name = self.name().as_os_str().as_encoded_bytes();
        self.nest().map_or(Ok(()), |nest| nest.charge(name, len))
    }

    pub(super) fn explain(&self, error: io::Error) -> Error {
        match self.compressions.last() {
            Some(compression) => compression.explain(&error),
            None => error.into(),
        }
    }

    /// The file as it is stored, compressed or not.
    pub(super) fn stored(&self) -> Result<Box<dyn Stream>> {
        match &self.bytes {
            Some(bytes) => Ok(Box::new(Cursor::new(Arc::clone(bytes)))),
            None => self.store.stream(&self.location),
        }
    }

    /// The file from its start, without a limit.
    fn reader(&self) -> Result<Box<dyn Read>> {
        self.decoder(self.stored()?)
    }

    /// What the file holds, out of the bytes that are [`Self::stored`].
    pub(super) fn decoder(&self, mut reader: Box<dyn Read>) -> Result<Box<dyn Read>> {
        for compression in &self.compressions {
            reader = compression.decoder(BufReader::new(reader))?;
        }
        Ok(reader)
    }

    pub(super) fn stream(&self) -> Result<Box<dyn Stream>> {
        if self.is_compressed() { Ok(Box::new(Cursor::new(self.read()?))) } else { self.stored() }
    }

    pub(super) fn blame(&self, error: impl Into<Error>) -> Error {
        error.into().in_file(&self.location)
    }

    /// Another file of the same store.
    fn other(&self, location: PathBuf) -> Self {
        Self::new(location, Arc::clone(&self.store))
    }

    /// The file of the same store that `steps` lead to from `folder`.
    pub(super) fn find(&self, folder: &Path, steps: &[&str]) -> Option<Self> {
        self.store.find(folder, steps).map(|location| self.other(location))
    }

    /// The file that a relative `name` leads to: from this one, or else from its target if it is a
    /// link. Either slash separates folders.
    pub(super) fn neighbour(&self, name: &[u8]) -> Option<Self> {
        let spellings = text::spellings(name);
        let find_from = |folder: &Path| {
            spellings.iter().find_map(|spelling| self.find(folder, &steps(spelling)))
        };
        find_from(self.folder()).or_else(|| find_from(self.identity().parent()?))
    }

    /// The files of the same store that lie directly in `folder` and have one of the `extensions`.
    pub(super) fn others_in(&self, folder: &Path, extensions: &[&str]) -> Vec<Self> {
        let found = self.store.files_in(folder, extensions);
        found.into_iter().map(|location| self.other(location)).collect()
    }
}

/// The names in a path that was written on any system.
pub(super) fn steps(path: &str) -> Vec<&str> {
    path.split(['/', '\\']).filter(|step| !matches!(*step, "" | ".")).collect()
}

/// Whether a path that was written on any system starts at a root or names a drive.
pub(super) fn is_absolute(path: &str) -> bool {
    // On Windows a drive takes over even in the middle of a path.
    path.starts_with(['/', '\\']) || steps(path).iter().any(|step| step.get(1..2) == Some(":"))
}
