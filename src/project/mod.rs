//! GAX data as a folder of text and WAV files, and back.
//!
//! ```no_run
//! use gaxdeck::project::{PackOptions, Project};
//!
//! let packed = Project::open("my-game")?.pack(&PackOptions::default())?;
//! std::fs::write("my-game.gba", packed.image.bytes())?;
//! # Ok::<(), gaxdeck::Error>(())
//! ```

mod bank;
mod clipping;
mod demo;
mod fields;
mod folder;
mod load;
mod notation;
mod pack;
mod patch;
mod save;
mod song;
mod stray;
mod table;
mod wav;

use std::fmt;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::sync::Arc;

pub use demo::{DEMOS, Demo, save_demos};
pub use pack::{PackOptions, Packed};
pub(crate) use patch::{Demand, PatchFormat, moved_len};
pub use patch::{Patched, Rom};

use crate::error::Result;
use crate::files::Overwrite;
use crate::fx::Table;
use crate::gax::write::{Draft, Label};
use crate::gax::{FxBank, Song};
use crate::image::{Address, Image};
use crate::profile::Profile;

/// The file that makes a folder a project.
const MANIFEST: &str = "project.toml";
/// The version of the folder format.
const FORMAT: u32 = 1;
/// The bank of a song that names none.
const DEFAULT_BANK: &str = "instruments.toml";
/// The most files and folders that [`stamp`] looks at.
const MAX_WATCHED: usize = 20_000;

/// A game's songs, instruments, samples and effects, free of addresses.
#[derive(Debug, Clone)]
pub struct Project {
    draft: Draft,
    label: Label,
    table: Option<Table>,
    /// One for each song.
    links: Vec<Link>,
    warnings: Vec<String>,
}

/// What a song's file says about its place in a game.
#[derive(Debug, Clone, Default)]
struct Link {
    replaces: Option<Target>,
    /// Whether it has a key for the effects' voices or rate.
    states_effects: bool,
    /// Whether it or the manifest says what to keep for jingles.
    states_jingle_room: bool,
}

/// A song in a ROM.
#[derive(Debug, Clone)]
enum Target {
    Number(usize),
    Address(Address),
    /// By the game's own number.
    Game(u16),
    Title(String),
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) => write!(f, "song {number}"),
            Self::Address(address) => write!(f, "the song at {address}"),
            Self::Game(number) => write!(f, "the game's song {number}"),
            Self::Title(title) => write!(f, "\"{title}\""),
        }
    }
}

impl Project {
    /// Reads a project folder, given the folder or its `project.toml`.
    ///
    /// # Errors
    /// A mistake in a text file is reported with the file, the line and the text at fault.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        load::project(folder_of(path.as_ref()))
    }

    /// Takes songs and effect banks out of `image`, with the effect table that `profile` knows.
    ///
    /// Its [warnings](Self::warnings) name each song and effect that may not sound the same once
    /// packed, because it reads outside its bank's sample data.
    pub fn unpack(
        image: &Image,
        songs: &[Arc<Song>],
        fx_banks: &[Arc<FxBank>],
        profile: &Profile,
    ) -> Result<Self> {
        let draft = Draft::of(songs, fx_banks)?;
        let mut label = Label::of(image);
        // The game's code would lead to this profile, whose addresses a packed image does not have.
        let has_song_table = profile.song_order(image).map_or(true, |order| !order.is_empty());
        if profile.effects().layout.is_some() || has_song_table {
            label.code.clear();
        }
        let mut warnings = stray::warnings(songs, fx_banks, &draft);
        let table = profile.effects().read(image).unwrap_or_else(|error| {
            warnings.push(format!("the effect table is left out: {error}"));
            None
        });
        Ok(Self { draft, label, table, links: vec![Link::default(); songs.len()], warnings })
    }

    /// Writes the project into `folder`, which is made if need be.
    ///
    /// With [`Overwrite::Refuse`] nothing is written if any of the files exists.
    pub fn save(&self, folder: impl AsRef<Path>, overwrite: Overwrite) -> Result<()> {
        folder::write(folder.as_ref(), &save::files(self)?, overwrite)
    }

    /// The game's own numbers for its effects. Packed data has no place for them.
    pub fn table(&self) -> Option<&Table> {
        self.table.as_ref()
    }

    /// What is allowed, but probably not meant.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// How many songs there are.
    pub fn song_count(&self) -> usize {
        self.draft.songs.len()
    }

    /// How many effects there are, in all banks.
    pub fn effect_count(&self) -> usize {
        self.draft.effects.iter().map(|bank| bank.instruments.len()).sum()
    }
}

/// Whether `path` is a project folder or the `project.toml` in one.
pub fn is_project(path: impl AsRef<Path>) -> bool {
    folder_of(path.as_ref()).join(MANIFEST).is_file()
}

/// A number that changes when a file in the project at `path` is saved, added or removed.
///
/// It reads no file, so it can be polled. Hidden files, such as an editor's swap files, do not count.
pub fn stamp(path: impl AsRef<Path>) -> u64 {
    let is_shown = |entry: &walkdir::DirEntry| {
        entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".")
    };
    let walk = walkdir::WalkDir::new(folder_of(path.as_ref())).sort_by_file_name().into_iter();
    let mut hasher = DefaultHasher::new();
    for entry in walk.filter_entry(is_shown).take(MAX_WATCHED).flatten() {
        if let Some(file) = entry.path().metadata().ok().filter(|found| found.is_file()) {
            (entry.path(), file.len(), file.modified().ok()).hash(&mut hasher);
        }
    }
    hasher.finish()
}

fn folder_of(path: &Path) -> &Path {
    match path.parent() {
        Some(folder) if path.ends_with(MANIFEST) && folder == Path::new("") => Path::new("."),
        Some(folder) if path.ends_with(MANIFEST) => folder,
        _ => path,
    }
}
