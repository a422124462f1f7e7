//! What is known about one game, as data: its name, its songs' names and order, its rates, its
//! effect table and its A2M settings.
//!
//! A [`Profile`] is built from up to three layers. The user's files win over the built-in ones, and
//! a file named by the caller wins over both. A layer replaces only what it states.

mod document;
mod edit;
mod identity;
mod songs;

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use serde::Deserialize;

use self::document::Document;
use self::identity::Cartridge;
use crate::error::{Error, Result};
use crate::fx::TableDefinition;
use crate::image::{Address, Image};
use crate::{a2m, files};

static BUILT_IN: LazyLock<Vec<Document>> = LazyLock::new(|| {
    [
        include_str!("../../data/games/a2m.toml"),
        include_str!("../../data/games/demo.toml"),
        include_str!("../../data/games/others.toml"),
    ]
    .into_iter()
    .flat_map(|text| Document::parse_collection(text).expect("a test reads the built-in profiles"))
    .collect()
});

/// The mixing rates that a game asks of the driver, in Hz, in place of those in its songs.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Rates {
    /// For music.
    pub music: Option<u16>,
    /// For effects. Only GAX 3 has a rate for them.
    pub effects: Option<u16>,
}

/// Everything that the profiles say about one game. For an unknown game it is empty.
#[derive(Debug, Clone)]
pub struct Profile {
    cartridge: Cartridge,
    merged: Document,
    a2m: a2m::Settings,
    /// The files that it came from, weakest first.
    files: Vec<PathBuf>,
    user_folder: Option<PathBuf>,
    warnings: Vec<String>,
}

/// The folder of the user's own profiles.
pub(crate) fn user_folder() -> Result<PathBuf> {
    Ok(files::config_folder()?.join("profiles"))
}

impl Profile {
    /// The newest version of the file format that this library reads, and the one that it writes.
    pub(crate) const FORMAT: u32 = 1;

    /// Gathers the built-in profile for `image`, those in `user_folder` that fit it, and `chosen`,
    /// which applies whatever game it names.
    ///
    /// # Errors
    /// If `chosen`, or a file of the user's that mentions this game, cannot be read.
    pub fn find(image: &Image, user_folder: Option<&Path>, chosen: Option<&Path>) -> Result<Self> {
        let cartridge = Cartridge::new(image);
        let fitting = BUILT_IN.iter().filter(|document| cartridge.fits(document));
        let built_in = fitting.max_by_key(|document| document.specificity());
        let mut profile = Self {
            merged: built_in.cloned().unwrap_or_default(),
            cartridge,
            a2m: a2m::Settings::default(),
            files: Vec::new(),
            user_folder: user_folder.map(Path::to_owned),
            warnings: Vec::new(),
        };
        for (path, document) in profile.users_own()? {
            profile.lay_over(path, document);
        }
        if let Some(path) = chosen {
            let document = Document::open(path)?;
            if document.specificity() > 0 && !profile.cartridge.fits(&document) {
                profile.warnings.push(format!("{} is for another game or release", path.display()));
            }
            profile.lay_over(path.to_owned(), document);
        }
        let a2m = profile.merged.a2m.clone().try_into::<a2m::Settings>();
        profile.a2m = a2m.map_err(|error| Error::malformed(error.message()).during("[a2m]"))?;
        Ok(profile)
    }

    /// Every built-in profile, for looking a game up without its cartridge.
    pub fn built_in() -> impl Iterator<Item = Self> {
        BUILT_IN.iter().map(|document| Self {
            cartridge: Cartridge::new(&Image::new(Address::CARTRIDGE, Vec::new())),
            merged: document.clone(),
            a2m: document.a2m.clone().try_into().expect("a test reads the built-in profiles"),
            files: Vec::new(),
            user_folder: None,
            warnings: Vec::new(),
        })
    }

    /// The header codes that the built-in layer names.
    pub fn codes(&self) -> impl Iterator<Item = &str> {
        self.merged.code.iter().map(|code| code.0.as_str())
    }

    fn lay_over(&mut self, path: PathBuf, document: Document) {
        self.merged.overlay(document);
        self.files.retain(|earlier| *earlier != path);
        self.files.push(path);
    }

    fn users_own(&mut self) -> Result<Vec<(PathBuf, Document)>> {
        let entries = self.user_folder.iter().flat_map(fs::read_dir).flatten().flatten();
        let is_toml = |path: &PathBuf| path.extension().is_some_and(|end| end == "toml");
        let mut found = Vec::new();
        for path in entries.map(|entry| entry.path()).filter(is_toml).filter(|path| path.is_file())
        {
            match document::read(&path) {
                Err(error) => self.warnings.push(error.to_string()),
                // A mistake in one game's profile must not get in the way of other games.
                Ok(text) if !self.cartridge.is_mentioned_in(&text) => {}
                Ok(text) => {
                    let document = Document::parse(&text).map_err(|error| error.in_file(&path))?;
                    found.extend(self.cartridge.fits(&document).then_some((path, document)));
                }
            }
        }
        found.sort_by_cached_key(|(path, document)| (document.specificity(), path.clone()));
        Ok(found)
    }

    /// The game's name.
    pub fn name(&self) -> Option<&str> {
        self.merged.name.as_deref()
    }

    /// The name of the song with this number (from 1, in address order) and address.
    pub fn song_name(&self, number: usize, address: Address) -> Option<&str> {
        self.merged.songs.name(number, address)
    }

    /// The game's own song numbers, each with the address of its song. Empty if they are unknown.
    ///
    /// # Errors
    /// If the profile's song table lies outside the image.
    pub fn song_order(&self) -> Result<Vec<(u16, Address)>> {
        self.merged.songs.order(self.cartridge.image())
    }

    /// The rates that the game asks for.
    pub fn rates(&self) -> Rates {
        self.merged.rates
    }

    /// The effect table, as it is written.
    pub fn effects(&self) -> &TableDefinition {
        &self.merged.effects
    }

    /// What is known of the A2M engine's data in this game.
    pub fn a2m(&self) -> &a2m::Settings {
        &self.a2m
    }

    /// The files that the profile came from, weakest first. The built-in layer has none.
    pub fn files(&self) -> &[PathBuf] {
        &self.files
    }

    /// What the user should know, such as that the chosen file is for another game.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// The file that saving writes: the strongest of [`Self::files`], or else a new one in the
    /// user's folder.
    ///
    /// # Errors
    /// If there is no file, and [`Self::find`] was given no folder.
    pub fn save_path(&self) -> Result<PathBuf> {
        let new = || Some(self.user_folder.as_ref()?.join(self.cartridge.file_name()));
        let no_folder = || Error::request("there is no folder for profiles; name a file for one");
        self.files.last().cloned().or_else(new).ok_or_else(no_folder)
    }

    /// Makes `path` the file that saving writes. It need not exist yet.
    pub fn set_save_path(&mut self, path: impl Into<PathBuf>) {
        self.lay_over(path.into(), Document::default());
    }

    /// Names a song, here and in the file at [`Self::save_path`], which it returns. An empty name
    /// removes that file's. The file is replaced in one step, and keeps its comments.
    pub fn save_song_name(&mut self, song: Address, name: &str) -> Result<PathBuf> {
        let (path, _) = self.save(|file| edit::set_song_name(file, song, name))?;
        self.merged.songs.rename(song, name);
        Ok(path)
    }

    /// Puts a table in force and saves it, as [`Self::save_song_name`] does. The names that the file
    /// already has stay, unless `table` names the same rows.
    pub fn save_table(&mut self, table: &TableDefinition) -> Result<PathBuf> {
        let (path, saved) = self.save(|file| edit::set_table(file, table))?;
        self.merged.effects.overlay(saved.effects);
        Ok(path)
    }

    /// Whether saving `table` in the file at `path` would lose another table that is there.
    ///
    /// # Errors
    /// If the file exists and cannot be read.
    pub fn saving_would_replace(&self, path: &Path, table: &TableDefinition) -> Result<bool> {
        if !path.exists() {
            return Ok(false);
        }
        let old = Document::open(path)?.effects;
        let is_same = (&old.layout, &old.rows) == (&table.layout, &table.rows);
        Ok((old.layout.is_some() || old.rows.is_some()) && !is_same)
    }

    /// Puts a table in force without saving it, so that it can be tried.
    pub(crate) fn use_table(&mut self, table: TableDefinition) {
        self.merged.effects.overlay(table);
    }

    fn save(
        &mut self,
        change: impl FnOnce(&mut toml_edit::DocumentMut) -> Result<()>,
    ) -> Result<(PathBuf, Document)> {
        let path = self.save_path()?;
        let saved = edit::rewrite(&path, || self.cartridge.new_profile(), change)
            .map_err(|error| error.in_file(&path))?;
        self.set_save_path(&path);
        Ok((path, saved))
    }
}
