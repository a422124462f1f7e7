//! Folders that are made for a job, and go again if it writes nothing.

use std::fs;
use std::path::{Path, PathBuf};

use super::create_folder;
use crate::error::Result;

/// Folders that did not exist before, outermost first. Those that end up empty go again.
#[derive(Debug, Default)]
pub(crate) struct MadeFolders(Vec<PathBuf>);

impl MadeFolders {
    pub(crate) fn create(&mut self, folder: &Path) -> Result<()> {
        let is_missing = |it: &&Path| *it != Path::new("") && !it.exists();
        let missing: Vec<_> = folder.ancestors().take_while(is_missing).collect();
        self.0.extend(missing.into_iter().rev().map(Path::to_owned));
        create_folder(folder)
    }
}

impl Drop for MadeFolders {
    fn drop(&mut self) {
        for folder in self.0.iter().rev() {
            // This fails for a folder that has files.
            let _ = fs::remove_dir(folder);
        }
    }
}
