//! Files that the caller holds.

use std::collections::HashMap;
use std::fmt;
use std::io::Cursor;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use super::File;
use super::file::{Store, Stream};
use crate::error::{Error, Result};

type Ask = dyn Fn(&Path) -> Option<Vec<u8>> + Send + Sync;

/// Asks the caller for each neighbour, and keeps the answers.
struct Memory {
    ask: Box<Ask>,
    answers: Mutex<HashMap<PathBuf, Option<Arc<[u8]>>>>,
}

impl File {
    pub(crate) fn of_bytes(
        name: &Path,
        bytes: Vec<u8>,
        neighbours: impl Fn(&Path) -> Option<Vec<u8>> + Send + Sync + 'static,
    ) -> Self {
        let memory = Memory { ask: Box::new(neighbours), answers: Mutex::default() };
        Self::new(name.into(), Arc::new(memory)).with_bytes(bytes)
    }
}

impl Memory {
    fn bytes(&self, file: &Path) -> Result<Arc<[u8]>> {
        let mut answers = self.answers.lock().unwrap_or_else(PoisonError::into_inner);
        let answer = answers.entry(file.into()).or_insert_with(|| (self.ask)(file).map(Arc::from));
        answer.clone().ok_or_else(|| Error::request("there is no such file"))
    }
}

impl Store for Memory {
    fn len(&self, file: &Path) -> Result<u64> {
        Ok(self.bytes(file)?.len() as u64)
    }

    fn stream(&self, file: &Path) -> Result<Box<dyn Stream>> {
        Ok(Box::new(Cursor::new(self.bytes(file)?)))
    }

    fn find(&self, folder: &Path, steps: &[&str]) -> Option<PathBuf> {
        let path = folder.join(steps.join("/"));
        self.bytes(&path).is_ok().then_some(path)
    }

    fn files_in(&self, _folder: &Path, _extensions: &[&str]) -> Vec<PathBuf> {
        Vec::new()
    }
}

impl fmt::Debug for Memory {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Memory")
    }
}
