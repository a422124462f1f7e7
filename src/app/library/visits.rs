//! The inputs that a scan has to look at.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::entry::GameEntry;
use super::input::{Input, Sorter};
use crate::error::Error;
use crate::project;
use crate::source::{self, names};

/// An input, and the locations that led to it.
#[derive(Debug)]
pub(super) struct Visit {
    pub(super) input: Input,
    pub(super) named: Vec<PathBuf>,
}

impl Visit {
    pub(super) fn names(&self, entry: &GameEntry) -> bool {
        self.named.iter().any(|location| entry.is_named_by(location))
    }

    /// Whether a message is about what the user named, and not about another set beside it.
    pub(super) fn is_concerned_by(&self, message: &str) -> bool {
        let is_in_message = |location: &PathBuf| message.contains(&*location.to_string_lossy());
        !matches!(self.input, Input::Sets(_)) || self.named.iter().any(is_in_message)
    }

    /// Whether the user should hear that it gave no game. Saved games and the like lie beside ROMs.
    pub(super) fn expects_music(&self) -> bool {
        let Input::File(file) = &self.input else { return true };
        let is_named_itself = self.named.iter().any(|location| location.starts_with(file));
        is_named_itself || names::promises_music(file) || names::is_archive(file)
    }
}

/// Inputs in the order in which they were met, each once.
#[derive(Debug, Default)]
pub(super) struct Visits {
    pub(super) list: Vec<Visit>,
    indexes: HashMap<Input, usize>,
    sorter: Sorter,
}

impl Visits {
    pub(super) fn add(&mut self, input: Input) -> &mut Visit {
        let index = *self.indexes.entry(input.clone()).or_insert(self.list.len());
        if index == self.list.len() {
            self.list.push(Visit { input, named: Vec::new() });
        }
        &mut self.list[index]
    }

    /// Adds the inputs under a folder, or the one that is or holds `location`. Returns the errors
    /// met on the way.
    pub(super) fn add_location(&mut self, location: &Path) -> Vec<Error> {
        if !location.is_dir() || project::is_project(location) {
            let archive = location.ancestors().find(|path| path.is_file());
            self.add_file(archive.unwrap_or(location), location);
            return Vec::new();
        }
        let found = source::files_under(location, |folder| project::is_project(folder));
        let mut errors = Vec::new();
        for file in found.unwrap_or_else(|error| vec![Err(error)]) {
            match file {
                Ok(file) if source::is_side_file(&file) || source::is_playlist(&file) => {}
                Ok(file) => self.add_file(&file, location),
                Err(error) => errors.push(error),
            }
        }
        errors
    }

    fn add_file(&mut self, file: &Path, named: &Path) {
        let input = self.sorter.input_of(file);
        let visit = self.add(input);
        if visit.named.last().is_none_or(|last| last != named) {
            visit.named.push(named.to_owned());
        }
    }
}
