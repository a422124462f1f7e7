//! Reading files within a limit, and writing them so that nothing is lost.
//!
//! Output goes to a temporary file beside its destination and takes the final name only when
//! complete. A file that has been read as an input is never replaced.

mod folder;
mod inputs;
mod made;
mod output;
#[cfg(test)]
mod tests;
mod unfinished;
mod update;

use std::fs::{self, File};
use std::io::Read;
use std::path::Path;

pub(crate) use folder::OutputFolder;
pub(crate) use inputs::protect;
pub(crate) use made::MadeFolders;
pub use output::Overwrite;
pub(crate) use output::{OutputFile, write};
pub(crate) use unfinished::discard_unfinished;
pub(crate) use update::{lock_folder, replace_synced, update};

use crate::error::{Error, Result};

/// Makes a folder, and those above it, unless it exists.
pub(crate) fn create_folder(path: impl AsRef<Path>) -> Result<()> {
    fs::create_dir_all(&path)
        .map_err(|error| Error::from(error).during("cannot make this folder").in_file(path))
}

/// The folder that holds `path`.
pub(crate) fn folder_of(path: &Path) -> &Path {
    match path.parent() {
        Some(folder) if folder != Path::new("") => folder,
        _ => Path::new("."),
    }
}

/// Reads a whole input, refusing one over `limit` bytes. `what` is its kind, such as "a cue sheet".
pub(crate) fn read(path: &Path, limit: u64, what: &str) -> Result<Vec<u8>> {
    let bytes = read_within(path, limit, what).map_err(|error| error.in_file(path))?;
    protect(path);
    Ok(bytes)
}

fn read_within(path: &Path, limit: u64, what: &str) -> Result<Vec<u8>> {
    let too_large = || Error::limit(format!("over the limit of {} MiB for {what}", limit >> 20));
    let file = File::open(path)?;
    let len = file.metadata()?.len();
    if len > limit {
        return Err(too_large());
    }
    // A pipe or a device has no length to check beforehand.
    let mut bytes = Vec::with_capacity(len as usize);
    file.take(limit + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > limit { Err(too_large()) } else { Ok(bytes) }
}
