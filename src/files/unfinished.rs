//! Temporary files and folders, listed so that a signal can sweep them up.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

static UNFINISHED: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

/// While this is held, [`discard_unfinished`] waits.
pub(super) fn hold() -> MutexGuard<'static, Vec<PathBuf>> {
    UNFINISHED.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A hidden file or folder that goes when this is dropped, unless it has been renamed.
#[derive(Debug)]
pub(super) struct Temporary(PathBuf);

impl Temporary {
    pub(super) fn file_in(folder: &Path) -> io::Result<(File, Self)> {
        Self::make_in(folder, |path| File::options().write(true).create_new(true).open(path))
    }

    pub(super) fn folder_in(folder: &Path) -> io::Result<Self> {
        Self::make_in(folder, |path| fs::create_dir(path)).map(|((), temporary)| temporary)
    }

    /// `make` gives the usual permissions, and errors that do not name the temporary file.
    fn make_in<T>(folder: &Path, make: fn(&Path) -> io::Result<T>) -> io::Result<(T, Self)> {
        let mut list = hold();
        let mut builder = tempfile::Builder::new();
        builder.prefix(".gaxdeck-").suffix(".part").disable_cleanup(true);
        let (made, path) = builder.make_in(folder, make)?.into_parts();
        list.push(path.to_path_buf());
        Ok((made, Self(path.to_path_buf())))
    }

    pub(super) fn path(&self) -> &Path {
        &self.0
    }
}

impl Drop for Temporary {
    fn drop(&mut self) {
        let mut list = hold();
        remove(&self.0);
        list.retain(|path| *path != self.0);
    }
}

fn remove(path: &Path) {
    // Nothing more can be done about a file that will not go.
    let _ = if path.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) };
}

/// Deletes every unfinished file and keeps other threads from starting or finishing one. Call it
/// only just before the process exits.
pub(crate) fn discard_unfinished() {
    let list = hold();
    for path in list.iter() {
        remove(path);
    }
    std::mem::forget(list);
}
