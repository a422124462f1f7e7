//! The file picker.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use crate::{Error, Result, project};

use super::cursor::{Cursor, Motion};
use super::library::has_every_word;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    Parent,
    Folder,
    Project,
    File { bytes: u64 },
}

#[derive(Debug, Clone)]
pub(crate) struct Item {
    pub(crate) name: OsString,
    pub(crate) kind: Kind,
}

#[derive(Debug, Default)]
pub(crate) struct Picker {
    pub(crate) folder: PathBuf,
    all: Vec<Item>,
    /// Those that the search lets through.
    pub(crate) items: Vec<Item>,
    pub(crate) cursor: Cursor,
}

impl Picker {
    /// Lists a folder. Coming up from one inside it, the cursor rests on that.
    pub(crate) fn enter(&mut self, folder: &Path) -> Result<()> {
        let named = |error| Error::from(error).in_file(folder);
        let folder = folder.canonicalize().map_err(named)?;
        let entries = fs::read_dir(&folder).map_err(named)?;
        let mut all: Vec<_> = entries.flatten().filter_map(|entry| item(&entry)).collect();
        all.sort_by_cached_key(|item| {
            (matches!(item.kind, Kind::File { .. }), item.name.to_string_lossy().to_lowercase())
        });
        if folder.parent().is_some() {
            all.insert(0, Item { name: "..".into(), kind: Kind::Parent });
        }
        let came_from = all.iter().position(|item| folder.join(&item.name) == self.folder);
        (self.folder, self.all) = (folder, all);
        self.set_search("");
        self.cursor.go(Motion::To(came_from.unwrap_or(1)), self.items.len());
        Ok(())
    }

    pub(crate) fn set_search(&mut self, words: &str) {
        let is_found = |item: &&Item| has_every_word(&item.name.to_string_lossy(), words);
        self.items = self.all.iter().filter(is_found).cloned().collect();
        self.cursor.go(Motion::FIRST, self.items.len());
    }

    pub(crate) fn selected(&self) -> Option<(PathBuf, Kind)> {
        self.items.get(self.cursor.index()).map(|item| (self.folder.join(&item.name), item.kind))
    }
}

/// Hidden files are left out, and so are pipes and devices, which might never end.
fn item(entry: &fs::DirEntry) -> Option<Item> {
    let name = Some(entry.file_name()).filter(|name| !name.as_encoded_bytes().starts_with(b"."))?;
    let kind = match entry.path().metadata().ok()? {
        found if found.is_file() => Kind::File { bytes: found.len() },
        found if !found.is_dir() => return None,
        _ if project::is_project(entry.path()) => Kind::Project,
        _ => Kind::Folder,
    };
    Some(Item { name, kind })
}
