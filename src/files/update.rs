//! Changing the user's own data, which no other process and no power cut may undo.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

use super::{OutputFile, Overwrite, create_folder, folder_of, read};
use crate::error::{Error, ErrorKind, Result};

/// Other processes' saves in the folder wait until this is dropped.
#[derive(Debug)]
#[must_use]
pub(crate) struct FolderLock {
    _file: File,
}

/// Makes `folder` if need be, and waits for other processes' saves in it.
pub(crate) fn lock_folder(folder: &Path) -> Result<FolderLock> {
    create_folder(folder)?;
    let file = lockable(folder).map_err(|error| Error::from(error).in_file(folder))?;
    // Some network file systems have no locks, and must still take a save.
    let _ = file.lock();
    Ok(FolderLock { _file: file })
}

/// A save replaces its file, so the lock has to be on something that stays.
#[cfg(unix)]
fn lockable(folder: &Path) -> io::Result<File> {
    File::open(folder)
}

#[cfg(not(unix))]
fn lockable(folder: &Path) -> io::Result<File> {
    File::create(folder.join(".gaxdeck.lock"))
}

/// Replaces a file that was read in order to be changed, and waits for the disk.
pub(crate) fn replace_synced(path: &Path, bytes: &[u8], _lock: &FolderLock) -> Result<()> {
    let mut file = OutputFile::unchecked(path, Overwrite::Replace)?;
    let written = file.write_all(bytes).and_then(|()| file.sync());
    written.map_err(|error| Error::from(error).in_file(path))?;
    file.finish()?;
    // The new name is part of the folder. Not every system can sync one.
    let _ = File::open(folder_of(path)).and_then(|folder| folder.sync_all());
    Ok(())
}

/// Saves what `change` makes of a file as it is now, or of `None` if there is none yet.
/// `limit` and `what` are as for [`read`].
pub(crate) fn update(
    path: &Path,
    limit: u64,
    what: &str,
    change: impl FnOnce(Option<Vec<u8>>) -> Result<Vec<u8>>,
) -> Result<()> {
    let lock = lock_folder(folder_of(path))?;
    let old = match read(path, limit, what) {
        Ok(bytes) => Some(bytes),
        Err(error) if error.kind() == ErrorKind::Io(io::ErrorKind::NotFound) => None,
        Err(error) => return Err(error),
    };
    let new = change(old).map_err(|error| error.in_file(path))?;
    replace_synced(path, &new, &lock)
}
