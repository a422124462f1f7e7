//! The file picker.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use ratatui::layout::{Rect, Size};

use super::Command::{OpenWhole, ParentFolder};
use crate::tui::shell::Action::{Activate, Back, Dialog, Search};
use crate::tui::shell::keys::{Section, bind};
use crate::tui::shell::{App, Overlay, Pane, View, paths};
use crate::tui::widgets::notation::bytes;
use crate::tui::widgets::{
    Column, Cursor, Ink, List, Motion, Screen, below, blank, width_of, without_columns,
};
use crate::{Error, Result, app, project};

const SIZE: Size = Size::new(84, 30);

#[rustfmt::skip]
pub(crate) const KEYS: Section = Section { title: "Opening files", bindings: &[
    bind("enter", "open", "Open file, enter folder", &[("enter right l", Activate)]),
    bind("←, h", "up", "Go up a folder", &[("left h backspace", Dialog(ParentFolder))]),
    bind("a", "open whole folder", "Open all that is in it", &[("a", Dialog(OpenWhole))]),
    bind("/", "search or path", "Search, or type a path", &[("/", Search)]),
    bind("esc", "close", "Close", &[("esc q o", Back)]),
]};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Kind {
    Parent,
    Folder,
    Project,
    File { bytes: u64 },
}

#[derive(Debug, Clone)]
struct Item {
    name: OsString,
    kind: Kind,
}

#[derive(Debug, Default)]
struct Listing {
    folder: PathBuf,
    items: Vec<Item>,
}

impl Listing {
    fn of(folder: &Path) -> Result<Self> {
        let named = |error| Error::from(error).in_file(folder);
        let folder = folder.canonicalize().map_err(named)?;
        let entries = fs::read_dir(&folder).map_err(named)?;
        let mut items: Vec<_> = entries.flatten().filter_map(|entry| item(&entry)).collect();
        items.sort_by_cached_key(|item| {
            (matches!(item.kind, Kind::File { .. }), item.name.to_string_lossy().to_lowercase())
        });
        if folder.parent().is_some() {
            items.insert(0, Item { name: "..".into(), kind: Kind::Parent });
        }
        Ok(Self { folder, items })
    }
}

/// Hidden files are left out, and so are pipes and devices, which might never end.
fn item(entry: &fs::DirEntry) -> Option<Item> {
    let name = entry.file_name();
    if name.as_encoded_bytes().starts_with(b".") {
        return None;
    }
    let kind = match entry.path().metadata().ok()? {
        found if found.is_file() => Kind::File { bytes: found.len() },
        found if !found.is_dir() => return None,
        _ if project::is_project(entry.path()) => Kind::Project,
        _ => Kind::Folder,
    };
    Some(Item { name, kind })
}

#[derive(Debug, Default)]
pub(crate) struct Picker {
    listing: Listing,
    /// The items that the search lets through.
    found: Vec<Item>,
    cursor: Cursor,
}

impl Picker {
    /// Coming up from a folder inside the new one, the cursor rests on that.
    fn show(&mut self, listing: Listing) {
        let is_origin = |item: &Item| listing.folder.join(&item.name) == self.listing.folder;
        let origin = listing.items.iter().position(is_origin);
        self.listing = listing;
        self.set_search("");
        self.cursor.go(Motion::To(origin.unwrap_or(1)), self.found.len());
    }

    pub(crate) fn set_search(&mut self, words: &str) {
        let search = app::library::Search::new(words);
        let is_found = |item: &&Item| search.finds_in(&item.name.to_string_lossy());
        self.found = self.listing.items.iter().filter(is_found).cloned().collect();
        self.cursor.go(Motion::FIRST, self.found.len());
    }

    pub(crate) fn list(&mut self) -> (usize, &mut Cursor) {
        (self.found.len(), &mut self.cursor)
    }

    fn selected(&self) -> Option<&Item> {
        self.found.get(self.cursor.index())
    }

    pub(super) fn draw(&self, screen: &mut Screen<'_>, room: Rect) {
        let area = screen.dialog(room, "Open", SIZE.width, SIZE.height);
        let folder = self.listing.folder.to_string_lossy();
        let mut pen = screen.pen(area, 0);
        match usize::from(width_of(&folder).saturating_sub(area.width)) {
            0 => pen.put(&folder, Ink::Muted),
            over => pen.put("…", Ink::Muted).put(without_columns(&folder, over + 1), Ink::Muted),
        };
        let area = below(area, 1);
        if self.found.is_empty() {
            return screen.notice(area, "Nothing here has that name. Enter takes it as a path.");
        }
        let columns = [Column::rest(""), Column::number("", 9)];
        let len = self.found.len();
        let list = List { columns, len, cursor: &self.cursor, pane: Pane::Files, has_focus: true };
        list.draw(screen, area, |index| {
            let name = self.found[index].name.to_string_lossy();
            match self.found[index].kind {
                Kind::File { bytes: count } => {
                    [(name.into(), Ink::Text), (bytes(count), Ink::Muted)]
                }
                Kind::Project => [(format!("{name}/"), Ink::Good), ("project".into(), Ink::Muted)],
                Kind::Folder | Kind::Parent => [(format!("{name}/"), Ink::Accent), blank()],
            }
        });
    }
}

/// What a chosen path turns out to be.
enum Picked {
    Folder(Listing),
    Music(PathBuf),
}

impl Picked {
    /// A plain folder is entered, and anything else is opened.
    fn at(path: PathBuf) -> Result<Self> {
        if path.is_dir() && !project::is_project(&path) {
            Listing::of(&path).map(Self::Folder)
        } else {
            Ok(Self::Music(path))
        }
    }
}

impl App {
    /// Starts where the picker was last, or else beside the current game.
    pub(super) fn browse(&mut self) {
        let mut folders = vec![self.picker.listing.folder.clone()];
        let game = self.game.and_then(|game| self.games.entry(game));
        folders.extend(game.and_then(|game| game.path.parent()).map(Path::to_owned));
        self.pick(move || {
            let folder = folders.iter().find(|folder| folder.is_dir());
            Listing::of(folder.map_or(Path::new("."), PathBuf::as_path)).map(Picked::Folder)
        });
    }

    pub(super) fn pick_parent(&mut self) {
        let parent = self.picker.listing.folder.join("..");
        self.pick(move || Listing::of(&parent).map(Picked::Folder));
    }

    pub(crate) fn open_picked(&mut self) {
        match self.picker.selected() {
            Some(Item { kind: Kind::Parent, .. }) => self.pick_parent(),
            Some(Item { name, .. }) => {
                let path = self.picker.listing.folder.join(name);
                self.pick(|| Picked::at(path));
            }
            None => {}
        }
    }

    /// Takes what the search has found, or else what was typed as a path.
    pub(crate) fn open_searched(&mut self, typed: &str) {
        if self.picker.selected().is_some() {
            return self.open_picked();
        }
        let path = self.picker.listing.folder.join(paths::typed(typed));
        self.pick(|| Picked::at(path));
    }

    fn pick(&mut self, look: impl FnOnce() -> Result<Picked> + Send + 'static) {
        self.jobs.start_awaited(look, |app, picked| {
            match picked? {
                Picked::Folder(listing) => {
                    app.picker.show(listing);
                    app.overlay = Some(Overlay::Picker);
                }
                Picked::Music(path) => app.open_from_picker(path),
            }
            Ok(())
        });
    }

    pub(super) fn open_whole(&mut self) {
        let folder = &self.picker.listing.folder;
        let whole = match self.picker.selected() {
            Some(Item { name, kind: Kind::Folder | Kind::Project }) => folder.join(name),
            _ => folder.clone(),
        };
        self.open_from_picker(whole);
    }

    fn open_from_picker(&mut self, path: PathBuf) {
        self.overlay = None;
        self.show(View::Library);
        self.open_path(path);
    }
}
