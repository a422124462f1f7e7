//! The units in which files are read, and telling without opening them whether they have changed.

use std::collections::HashMap;
use std::fs;
use std::hash::Hash;
use std::path::{Path, PathBuf};

use rusqlite::{Connection, params};
use serde::{Deserialize, Serialize};
use walkdir::WalkDir;

use super::database::{Json, all};
use super::path::{self, StoredPath};
use super::reading::Problems;
use super::sets;
use crate::game::OpenOptions;
use crate::project;
use crate::source::names;

/// What is read as a whole, and read again if any part of it changes.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Input {
    /// A ROM, an archive, a demo or any other file that stands alone.
    File(StoredPath),
    Project(StoredPath),
    /// The GSF files of a folder. Only by reading them all can one tell which make a set.
    Sets(StoredPath),
}

/// Sorts paths into inputs, and looks at each folder just once.
#[derive(Debug, Default)]
pub(super) struct Sorter {
    set_folders: HashMap<PathBuf, StoredPath>,
}

impl Sorter {
    /// The input that a file or a project belongs to.
    pub(super) fn input_of(&mut self, path: &Path) -> Input {
        match path.parent() {
            _ if path.is_dir() => Input::Project(path.into()),
            Some(folder) if sets::is_gsf(path) => {
                let known = self.set_folders.entry(folder.to_owned());
                Input::Sets(known.or_insert_with(|| sets::outermost_folder(folder).into()).clone())
            }
            _ => Input::File(path.into()),
        }
    }
}

impl Input {
    pub(super) fn demos() -> impl Iterator<Item = Self> {
        path::demos().map(|demo| Self::File(StoredPath(demo)))
    }

    /// What to open.
    pub(super) fn paths(&self) -> Vec<PathBuf> {
        match self {
            Self::File(path) | Self::Project(path) => vec![path.to_path_buf()],
            Self::Sets(folder) => sets::files(folder, sets::is_gsf),
        }
    }

    /// A number that changes with all that decides what a reading finds, profiles aside. `None` if
    /// the input is missing.
    pub(super) fn stamp(&self, options: &OpenOptions) -> Option<u32> {
        let mut hasher = crc32fast::Hasher::new();
        let is_there = match self {
            Self::File(path) => path::is_demo(path) || hash_files([path], &mut hasher),
            Self::Project(folder) => {
                project::is_project(&**folder) && hash_files(project_files(folder), &mut hasher)
            }
            Self::Sets(folder) => {
                hash_files(sets::files(folder, names::is_playlist), &mut hasher);
                hash_files(self.paths(), &mut hasher)
            }
        };
        if !is_there {
            return None;
        }
        // Another release may find other things in the same file.
        env!("CARGO_PKG_VERSION").hash(&mut hasher);
        options.driver.as_ref().map(ToString::to_string).hash(&mut hasher);
        hash_files(options.profile.clone(), &mut hasher);
        hash_files(options.fx_file.clone(), &mut hasher);
        Some(hasher.finalize())
    }
}

fn is_hidden(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
}

fn project_files(folder: &Path) -> impl Iterator<Item = PathBuf> {
    let walk = WalkDir::new(folder).min_depth(1).sort_by_file_name().into_iter();
    walk.filter_entry(|entry| !is_hidden(entry.path())).flatten().map(|entry| entry.into_path())
}

/// Hashes each file's name, size and time. Returns whether any of them is there.
fn hash_files(
    paths: impl IntoIterator<Item = impl AsRef<Path>>,
    hasher: &mut crc32fast::Hasher,
) -> bool {
    let mut is_any_there = false;
    for path in paths {
        if let Ok(file) = fs::metadata(&path)
            && file.is_file()
        {
            (path.as_ref().file_name(), file.len(), file.modified().ok()).hash(hasher);
            is_any_there = true;
        }
    }
    is_any_there
}

/// What the database knows of an input.
#[derive(Debug, Clone)]
pub(super) struct Known {
    pub(super) stamp: Option<u32>,
    pub(super) is_missing: bool,
    pub(super) problems: Problems,
}

pub(super) fn known(sql: &Connection) -> rusqlite::Result<HashMap<Input, Known>> {
    let rows = all(sql, "SELECT input, stamp, is_missing, problems FROM inputs", [], |row| {
        let known = Known {
            stamp: row.get(1)?,
            is_missing: row.get(2)?,
            problems: Json::at(row, 3).unwrap_or_default(),
        };
        Ok((Json::at(row, 0)?, known))
    })?;
    Ok(rows.into_iter().collect())
}

/// The inputs of all listed games.
pub(super) fn with_listed_games(sql: &Connection) -> rusqlite::Result<Vec<Input>> {
    all(sql, "SELECT DISTINCT input FROM games WHERE is_listed", [], |row| Json::at(row, 0))
}

pub(super) fn record(
    sql: &Connection,
    input: &Input,
    stamp: Option<u32>,
    problems: &Problems,
) -> rusqlite::Result<()> {
    sql.execute(
        "INSERT INTO inputs (input, stamp, problems) VALUES (?1, ?2, ?3)
         ON CONFLICT DO UPDATE SET stamp = ?2, problems = ?3, is_missing = FALSE",
        params![Json(input), stamp, Json(problems)],
    )?;
    Ok(())
}

pub(super) fn set_missing(
    sql: &Connection,
    input: &Input,
    is_missing: bool,
) -> rusqlite::Result<()> {
    sql.execute("UPDATE inputs SET is_missing = ? WHERE input = ?", (is_missing, Json(input)))?;
    Ok(())
}

pub(super) fn roots(sql: &Connection) -> rusqlite::Result<Vec<StoredPath>> {
    all(sql, "SELECT path FROM roots ORDER BY rowid", [], |row| Json::at(row, 0))
}

pub(super) fn add_root(sql: &Connection, location: &Path) -> rusqlite::Result<()> {
    sql.execute("INSERT OR IGNORE INTO roots VALUES (?)", [Json(StoredPath::from(location))])?;
    Ok(())
}

/// Returns how many there were.
pub(super) fn remove_roots_under(sql: &Connection, location: &Path) -> rusqlite::Result<usize> {
    let mut removed = 0;
    for root in roots(sql)? {
        if root.starts_with(location) {
            removed += sql.execute("DELETE FROM roots WHERE path = ?", [Json(root)])?;
        }
    }
    Ok(removed)
}
