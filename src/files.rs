//! Reading files within a limit, and writing them so that nothing is lost.
//!
//! Output goes to a temporary file beside its destination and takes the final name only when
//! complete.

use std::fs::{self, File};
use std::io::{self, BufWriter, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use directories::ProjectDirs;
use tempfile::TempPath;

use crate::error::{Error, ErrorKind, Remedy, Result};

const BUFFER_BYTES: usize = 128 << 10;

/// The temporary files in use, for [`discard_unfinished`].
static UNFINISHED: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

/// What to do when the destination exists.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
#[non_exhaustive]
pub enum Overwrite {
    /// Fail, and leave it as it is.
    #[default]
    Refuse,
    /// Replace it once the new file is complete.
    Replace,
}

impl Overwrite {
    /// [`Self::Replace`] if the user has asked for that.
    pub fn replace_if(asked: bool) -> Self {
        if asked { Self::Replace } else { Self::Refuse }
    }

    /// Fails if writing to `path` would be refused, so that a batch can stop before it starts.
    pub fn check(self, path: &Path) -> Result<()> {
        match fs::metadata(path) {
            Ok(found) if found.is_dir() => {
                let kind = ErrorKind::Io(io::ErrorKind::IsADirectory);
                Err(Error::new(kind, "is a folder, but a file name is needed").in_file(path))
            }
            Ok(found) if !found.is_file() => Ok(()),
            _ if self == Self::Refuse && path.symlink_metadata().is_ok() => Err(exists(path)),
            _ => Ok(()),
        }
    }
}

fn exists(path: &Path) -> Error {
    let kind = ErrorKind::Io(io::ErrorKind::AlreadyExists);
    Error::new(kind, "already exists").with_remedy(Remedy::Replace).in_file(path)
}

/// A file being written. Dropping it before [`Self::finish`] leaves nothing behind.
#[derive(Debug)]
pub struct OutputFile {
    writer: BufWriter<File>,
    path: PathBuf,
    overwrite: Overwrite,
    /// Absent for a device or a pipe, which is written to directly and never replaced.
    temporary: Option<Temporary>,
}

#[derive(Debug)]
struct Temporary {
    path: TempPath,
    _listed: Listed,
}

#[derive(Debug)]
struct Listed(PathBuf);

impl Drop for Listed {
    fn drop(&mut self) {
        unfinished().retain(|path| *path != self.0);
    }
}

fn unfinished() -> MutexGuard<'static, Vec<PathBuf>> {
    UNFINISHED.lock().unwrap_or_else(PoisonError::into_inner)
}

impl OutputFile {
    /// Starts a file that will be named `path`. Its folder must exist.
    pub fn create(path: impl AsRef<Path>, overwrite: Overwrite) -> Result<Self> {
        let path = path.as_ref();
        overwrite.check(path)?;
        Self::open(path, overwrite)
            .map_err(|error| Error::from(error).during("cannot write").in_file(path))
    }

    fn open(path: &Path, overwrite: Overwrite) -> io::Result<Self> {
        let existing = fs::metadata(path).ok();
        let (file, path, temporary) = if existing.as_ref().is_some_and(|found| !found.is_file()) {
            (File::options().write(true).open(path)?, path.to_owned(), None)
        } else {
            // Replacing a link would leave the file that the user meant unchanged.
            let path = if path.is_symlink() { fs::canonicalize(path)? } else { path.to_owned() };
            let (file, temporary) = temporary_beside(&path)?;
            if let Some(existing) = existing {
                file.set_permissions(existing.permissions())?;
            }
            (file, path, Some(temporary))
        };
        Ok(Self {
            writer: BufWriter::with_capacity(BUFFER_BYTES, file),
            path,
            overwrite,
            temporary,
        })
    }

    /// Whether this is a file on disk, in which one can seek, and not a device or a pipe.
    pub(crate) fn is_regular(&self) -> bool {
        self.temporary.is_some()
    }

    /// Gives the file its final name.
    pub fn finish(self) -> Result<()> {
        let Self { writer, path, overwrite, temporary } = self;
        let failed = |error: io::Error| match error.kind() {
            io::ErrorKind::AlreadyExists => exists(&path),
            _ => Error::from(error).in_file(&path),
        };
        drop(writer.into_inner().map_err(|error| failed(error.into_error()))?);
        let Some(temporary) = temporary else { return Ok(()) };
        match overwrite {
            Overwrite::Refuse => temporary.path.persist_noclobber(&path),
            Overwrite::Replace => temporary.path.persist(&path),
        }
        .map_err(|error| failed(error.error))
    }
}

fn temporary_beside(path: &Path) -> io::Result<(File, Temporary)> {
    let folder = path.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."));
    let mut list = unfinished();
    // Opened by hand for the usual permissions, and for errors that do not name the temporary file.
    let (file, path) = tempfile::Builder::new()
        .prefix(".gaxdeck-")
        .suffix(".part")
        .make_in(folder, |path| File::options().write(true).create_new(true).open(path))?
        .into_parts();
    list.push(path.to_path_buf());
    Ok((file, Temporary { _listed: Listed(path.to_path_buf()), path }))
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
pub fn write(path: impl AsRef<Path>, bytes: &[u8], overwrite: Overwrite) -> Result<()> {
    let mut file = OutputFile::create(&path, overwrite)?;
    file.write_all(bytes).map_err(|error| Error::from(error).in_file(&path))?;
    file.finish()
}

/// Makes a folder, and those above it, unless it exists.
pub fn create_folder(path: impl AsRef<Path>) -> Result<()> {
    fs::create_dir_all(&path)
        .map_err(|error| Error::from(error).during("cannot make this folder").in_file(path))
}

/// Reads a whole file, refusing one over `limit` bytes. `what` is its kind, such as "a cue sheet".
pub(crate) fn read(path: &Path, limit: u64, what: &str) -> Result<Vec<u8>> {
    let read = || {
        let too_large =
            || Error::limit(format!("over the limit of {} MiB for {what}", limit >> 20));
        let file = File::open(path)?;
        let len = file.metadata()?.len();
        if len > limit {
            return Err(too_large());
        }
        // A pipe or a device has no length to check beforehand.
        let mut bytes = Vec::with_capacity(len as usize);
        file.take(limit + 1).read_to_end(&mut bytes)?;
        if bytes.len() as u64 > limit { Err(too_large()) } else { Ok(bytes) }
    };
    read().map_err(|error| error.in_file(path))
}

/// The folder of the user's settings and profiles: `GAXDECK_CONFIG`, or else the platform's own.
pub(crate) fn config_folder() -> Result<PathBuf> {
    let chosen = std::env::var_os("GAXDECK_CONFIG").filter(|folder| !folder.is_empty());
    let usual = || Some(ProjectDirs::from("", "", "gaxdeck")?.config_dir().to_owned());
    chosen.map(PathBuf::from).or_else(usual).ok_or_else(|| {
        Error::request("there is no home folder for settings; name a folder in GAXDECK_CONFIG")
    })
}

/// Deletes every unfinished file and keeps other threads from starting or finishing one. Call it
/// only just before the process exits on a signal.
pub fn discard_unfinished() {
    let list = unfinished();
    for path in list.iter() {
        // Nothing more can be done about a file that will not go.
        let _ = fs::remove_file(path);
    }
    std::mem::forget(list);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_unfinished_file_leaves_the_old_one_and_nothing_else() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("song.wav");
        write(&path, b"old", Overwrite::Refuse).unwrap();
        let mut file = OutputFile::create(&path, Overwrite::Replace).unwrap();
        file.write_all(b"new").unwrap();
        drop(file);
        assert_eq!(fs::read(&path).unwrap(), b"old");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }

    #[test]
    fn a_file_that_appears_meanwhile_is_not_replaced() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("song.wav");
        let file = OutputFile::create(&path, Overwrite::Refuse).unwrap();
        fs::write(&path, b"theirs").unwrap();
        assert_eq!(file.finish().unwrap_err().kind(), ErrorKind::Io(io::ErrorKind::AlreadyExists));
        assert_eq!(fs::read(&path).unwrap(), b"theirs");
    }

    #[cfg(unix)]
    #[test]
    fn an_endless_input_is_refused_at_the_limit() {
        let error = read(Path::new("/dev/zero"), 1 << 20, "a test").unwrap_err();
        assert_eq!(error.to_string(), "/dev/zero: over the limit of 1 MiB for a test");
    }
}
