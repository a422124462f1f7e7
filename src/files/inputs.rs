//! The files that this process has read, which it must not write over.
//!
//! The list is the whole process's, so that no command can forget to pass its inputs on.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use crate::error::{Error, Result};

/// By length, so that an output is compared with few of a large collection's files. They are kept
/// as paths, since a deleted file's identity is soon given to another.
static INPUTS: Mutex<BTreeMap<u64, BTreeSet<PathBuf>>> = Mutex::new(BTreeMap::new());

/// Keeps every later output from replacing the file at `path`, under any of its names.
pub(crate) fn protect(path: &Path) {
    let Some(len) = regular_len(path) else { return };
    let mut inputs = INPUTS.lock().unwrap_or_else(PoisonError::into_inner);
    inputs.entry(len).or_default().insert(path.to_owned());
}

pub(super) fn refuse_input(output: &Path) -> Result<()> {
    let Some(len) = regular_len(output) else { return Ok(()) };
    let inputs = INPUTS.lock().unwrap_or_else(PoisonError::into_inner);
    let mut candidates = inputs.get(&len).into_iter().flatten();
    if candidates.any(|input| same_file::is_same_file(input, output).unwrap_or(false)) {
        let message = "is an input, which is never written over; choose another name";
        return Err(Error::request(message).in_file(output));
    }
    Ok(())
}

fn regular_len(path: &Path) -> Option<u64> {
    let found = fs::metadata(path).ok()?;
    found.is_file().then_some(found.len())
}
