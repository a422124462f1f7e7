//! One file, which appears whole or not at all.

use std::fs::{self, File};
use std::io::{self, BufWriter, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use super::unfinished::{self, Temporary};
use super::{folder_of, inputs};
use crate::error::{Error, ErrorKind, Remedy, Result};

const BUFFER_BYTES: usize = 128 << 10;

/// What to do when the destination exists.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
#[non_exhaustive]
pub enum Overwrite {
    /// Fail, and leave it as it is.
    #[default]
    Refuse,
    /// Replace it once the new file is complete, unless it has been read as an input.
    Replace,
}

impl Overwrite {
    /// [`Self::Replace`] if the user has asked for that.
    pub(crate) fn replace_if(asked: bool) -> Self {
        if asked { Self::Replace } else { Self::Refuse }
    }

    /// Fails if writing to `path` would be refused, so that a batch can stop before it starts.
    pub(crate) fn check(self, path: &Path) -> Result<()> {
        inputs::refuse_input(path)?;
        if path.is_dir() {
            let kind = ErrorKind::Io(io::ErrorKind::IsADirectory);
            return Err(Error::new(kind, "is a folder, but a file name is needed").in_file(path));
        }
        if self == Self::Refuse && !is_stream(path) && path.symlink_metadata().is_ok() {
            return Err(exists(path));
        }
        Ok(())
    }
}

fn exists(path: &Path) -> Error {
    let kind = ErrorKind::Io(io::ErrorKind::AlreadyExists);
    Error::new(kind, "already exists").with_remedy(Remedy::Replace).in_file(path)
}

/// Whether `path` is a device, a pipe, or a name for something that the shell has opened already.
fn is_stream(path: &Path) -> bool {
    let descriptors = ["/dev/stdout", "/dev/stderr", "/dev/fd", "/proc/self/fd"];
    descriptors.iter().any(|name| path.starts_with(name))
        || fs::metadata(path).is_ok_and(|found| !found.is_file())
}

/// A file being written. Dropping it before [`Self::finish`] leaves nothing behind.
#[derive(Debug)]
pub(crate) struct OutputFile {
    writer: BufWriter<File>,
    path: PathBuf,
    overwrite: Overwrite,
    /// Absent for a stream, which is written to directly and never replaced.
    temporary: Option<Temporary>,
}

impl OutputFile {
    /// Starts a file that will be named `path`. Its folder must exist.
    pub(crate) fn create(path: impl AsRef<Path>, overwrite: Overwrite) -> Result<Self> {
        overwrite.check(path.as_ref())?;
        Self::unchecked(path.as_ref(), overwrite)
    }

    pub(super) fn unchecked(path: &Path, overwrite: Overwrite) -> Result<Self> {
        Self::open(path, overwrite)
            .map_err(|error| Error::from(error).during("cannot write").in_file(path))
    }

    fn open(path: &Path, overwrite: Overwrite) -> io::Result<Self> {
        let (file, path, temporary) = if is_stream(path) {
            // Appending keeps what a shell's `>>` meant to keep.
            (File::options().append(true).open(path)?, path.to_owned(), None)
        } else {
            // Replacing a link would leave the file that the user meant unchanged.
            let path = if path.is_symlink() { fs::canonicalize(path)? } else { path.to_owned() };
            let (file, temporary) = Temporary::file_in(folder_of(&path))?;
            if let Ok(existing) = fs::metadata(&path) {
                // FAT and many network shares have no permissions to keep.
                let _ = file.set_permissions(existing.permissions());
            }
            (file, path, Some(temporary))
        };
        let writer = BufWriter::with_capacity(BUFFER_BYTES, file);
        Ok(Self { writer, path, overwrite, temporary })
    }

    /// Whether this is a file on disk, in which one can seek, and not a stream.
    pub(crate) fn is_regular(&self) -> bool {
        self.temporary.is_some()
    }

    /// Waits until what has been written is on the disk.
    pub(super) fn sync(&mut self) -> io::Result<()> {
        self.writer.flush()?;
        self.writer.get_ref().sync_all()
    }

    /// Gives the file its final name.
    pub(crate) fn finish(self) -> Result<()> {
        let Self { writer, path, overwrite, temporary } = self;
        let failed = |error: io::Error| match error.kind() {
            io::ErrorKind::AlreadyExists => exists(&path),
            _ => Error::from(error).in_file(&path),
        };
        drop(writer.into_inner().map_err(|error| failed(error.into_error()))?);
        let Some(temporary) = temporary else { return Ok(()) };
        let _uninterrupted = unfinished::hold();
        match overwrite {
            Overwrite::Refuse => rename_to_new(temporary.path(), &path),
            Overwrite::Replace => fs::rename(temporary.path(), &path),
        }
        .map_err(failed)
    }
}

/// Renames a file unless `to` exists. Claiming the name first works on every file system, where a
/// hard link or `RENAME_NOREPLACE` does not.
fn rename_to_new(from: &Path, to: &Path) -> io::Result<()> {
    drop(File::create_new(to)?);
    let renamed = fs::rename(from, to);
    if renamed.is_err() {
        let _ = fs::remove_file(to);
    }
    renamed
}

impl Write for OutputFile {
    #[inline]
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.writer.write(bytes)
    }

    #[inline]
    fn write_all(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.writer.write_all(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer.flush()
    }
}

impl Seek for OutputFile {
    fn seek(&mut self, position: SeekFrom) -> io::Result<u64> {
        self.writer.seek(position)
    }
}

/// Writes a whole file at once.
pub(crate) fn write(path: impl AsRef<Path>, bytes: &[u8], overwrite: Overwrite) -> Result<()> {
    let mut file = OutputFile::create(&path, overwrite)?;
    file.write_all(bytes).map_err(|error| Error::from(error).in_file(&path))?;
    file.finish()
}
