//! Files that belong together, which change all at once or not at all.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use super::unfinished::{self, Temporary};
use super::{MadeFolders, Overwrite, folder_of, inputs};
use crate::error::{Error, Result};

/// A folder being written. Its other files stay, and dropping it before [`Self::finish`] changes
/// nothing.
#[derive(Debug)]
pub(crate) struct OutputFolder {
    /// Inside the folder, so that renaming never crosses a file system. Dropped before `made`.
    staging: Temporary,
    made: MadeFolders,
    path: PathBuf,
    overwrite: Overwrite,
    changes: Vec<Change>,
}

#[derive(Debug)]
struct Change {
    path: PathBuf,
    /// Where the new contents wait. Absent for a file that is to go.
    new: Option<PathBuf>,
    /// Where the old contents wait, in case they must come back.
    old: PathBuf,
}

impl OutputFolder {
    /// Starts a change to the folder at `path`, which need not exist.
    pub(crate) fn create(path: impl AsRef<Path>, overwrite: Overwrite) -> Result<Self> {
        let path = path.as_ref();
        let mut made = MadeFolders::default();
        made.create(path)?;
        let staging = Temporary::folder_in(path).map_err(|error| cannot_write(error, path))?;
        Ok(Self { staging, made, path: path.to_owned(), overwrite, changes: Vec::new() })
    }

    /// Adds a file. The one that makes the folder count as whole should come last.
    pub(crate) fn write(&mut self, name: impl AsRef<Path>, bytes: &[u8]) -> Result<()> {
        self.overwrite.check(&self.path.join(&name))?;
        self.update(name, bytes)
    }

    /// Replaces a file that was read in order to be changed.
    pub(crate) fn update(&mut self, name: impl AsRef<Path>, bytes: &[u8]) -> Result<()> {
        let path = self.path.join(name);
        let new = self.staged("new");
        fs::write(&new, bytes).map_err(|error| cannot_write(error, &path))?;
        self.changes.push(Change { path, new: Some(new), old: self.staged("old") });
        Ok(())
    }

    /// Takes away a file that the new contents no longer have.
    pub(crate) fn remove(&mut self, name: impl AsRef<Path>) -> Result<()> {
        let path = self.path.join(name);
        inputs::refuse_input(&path)?;
        if !path.is_dir() {
            self.changes.push(Change { path, new: None, old: self.staged("old") });
        }
        Ok(())
    }

    fn staged(&self, kind: &str) -> PathBuf {
        self.staging.path().join(format!("{}.{kind}", self.changes.len()))
    }

    /// Puts every change in place, or none.
    pub(crate) fn finish(mut self) -> Result<()> {
        for change in self.changes.iter().filter(|change| change.new.is_some()) {
            self.made.create(folder_of(&change.path))?;
        }
        // The last file leaves first and arrives last, so that not even a power cut leaves a mix
        // that passes for whole.
        let mut moves = Vec::new();
        for Change { path, old, .. } in self.changes.iter().rev() {
            if path.symlink_metadata().is_ok() {
                moves.push(Move { from: path, to: old, named: path });
            }
        }
        for Change { path, new, .. } in &self.changes {
            if let Some(new) = new {
                moves.push(Move { from: new, to: path, named: path });
            }
        }
        move_all_or_none(&moves)
    }
}

struct Move<'a> {
    from: &'a Path,
    to: &'a Path,
    /// The one of the two that the user knows.
    named: &'a Path,
}

fn move_all_or_none(moves: &[Move<'_>]) -> Result<()> {
    let _uninterrupted = unfinished::hold();
    for (index, step) in moves.iter().enumerate() {
        if let Err(error) = fs::rename(step.from, step.to) {
            for done in moves[..index].iter().rev() {
                // The way back needs no room that the way there did not free.
                let _ = fs::rename(done.to, done.from);
            }
            return Err(cannot_write(error, step.named));
        }
    }
    Ok(())
}

fn cannot_write(error: io::Error, path: &Path) -> Error {
    Error::from(error).during("cannot write").in_file(path)
}
