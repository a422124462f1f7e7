//! Which GSF files may belong to one set, told from their names alone.

use std::fs;
use std::path::{Path, PathBuf};

use crate::app::kinds;
use crate::source::names;

pub(super) fn is_gsf(path: &Path) -> bool {
    is_track(path) || names::is_library(path)
}

fn is_track(path: &Path) -> bool {
    matches!(&*kinds::extension(path), "gsf" | "minigsf")
}

/// The folder with whose files those in `folder` have to be read.
pub(super) fn outermost_folder(folder: &Path) -> &Path {
    match folder.parent() {
        Some(parent) if Listing::of(folder).goes_with(&Listing::of(parent)) => {
            outermost_folder(parent)
        }
        _ => folder,
    }
}

/// Those files that are wanted, in `folder` and in the folders that go with it.
pub(super) fn files(folder: &Path, is_wanted: fn(&Path) -> bool) -> Vec<PathBuf> {
    let mut found = Vec::new();
    let mut listings = vec![Listing::of(folder)];
    while let Some(listing) = listings.pop() {
        let inner = listing.folders.iter().map(|inner| Listing::of(inner));
        listings.extend(inner.filter(|inner| inner.goes_with(&listing)));
        found.extend(listing.files.into_iter().filter(|file| is_wanted(file)));
    }
    found.sort();
    found
}

#[derive(Default)]
struct Listing {
    files: Vec<PathBuf>,
    /// Without links, which could lead in a circle.
    folders: Vec<PathBuf>,
    has_library: bool,
    has_track: bool,
    has_minigsf: bool,
}

impl Listing {
    /// A folder that cannot be listed is like an empty one.
    fn of(folder: &Path) -> Self {
        let mut listing = Self::default();
        for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
            let path = entry.path();
            if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                listing.folders.push(path);
            } else if !names::is_side_file(&path) {
                listing.has_library |= names::is_library(&path);
                listing.has_track |= is_track(&path);
                listing.has_minigsf |= kinds::extension(&path) == "minigsf";
                listing.files.push(path);
            }
        }
        listing
    }

    /// A set may keep each disc in a folder below its library, its libraries in a folder below its
    /// tracks, or both in folders side by side.
    fn goes_with(&self, parent: &Self) -> bool {
        if self.has_only_libraries() {
            parent.has_library || parent.has_track || parent.has_folder(Self::lacks_library)
        } else if self.lacks_library() {
            parent.has_library || parent.has_folder(Self::has_only_libraries)
        } else {
            self.has_track && parent.has_library
        }
    }

    fn has_only_libraries(&self) -> bool {
        self.has_library && !self.has_track
    }

    fn lacks_library(&self) -> bool {
        self.has_minigsf && !self.has_library
    }

    fn has_folder(&self, fits: fn(&Self) -> bool) -> bool {
        self.folders.iter().any(|folder| fits(&Self::of(folder)))
    }
}
