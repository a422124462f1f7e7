//! What is known about one game, as data: its name, its songs' names and order, its driver
//! parameters, its effect table and its A2M settings.
//!
//! A [`Profile`] is built from layers. The user's [`Profiles`] win over the built-in ones, and a
//! file named by the caller wins over both. A layer replaces only what it states.

mod document;
pub(crate) mod edit;
pub(crate) mod effects;
mod identity;
mod layers;
mod song_settings;
mod songs;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use serde::Deserialize;

use self::document::Document;
use self::identity::Fit;
pub(crate) use self::identity::{Identity, Subject};
pub(crate) use self::layers::Layer;
pub use self::layers::Profiles;
pub(crate) use self::song_settings::{SongSettings, Tags};
pub(crate) use self::songs::SongKey;
use crate::a2m;
use crate::cartridge::EntryPoints;
use crate::engine::Params;
use crate::error::{Error, Result};
use crate::fx::TableDefinition;
use crate::gax::Generation;
use crate::image::{Address, Image};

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
pub(crate) struct Rates {
    pub(crate) music: Option<u16>,
    /// Only GAX 3 has a rate for them.
    pub(crate) effects: Option<u16>,
}

/// Everything that the profiles say about one game. For an unknown game it is empty.
#[derive(Debug, Clone)]
pub struct Profile {
    subject: Subject,
    merged: Document,
    a2m: a2m::Settings,
    /// The files that it came from, weakest first.
    files: Vec<PathBuf>,
    /// The strongest of them that holds for the whole game.
    own_file: Option<PathBuf>,
    effects_file: Option<PathBuf>,
    relatives: Vec<(PathBuf, TableDefinition)>,
    warnings: Vec<String>,
}

impl Profile {
    /// The newest version of the file format that this library reads, and the one that it writes.
    pub(crate) const FORMAT: u32 = 2;

    /// Gathers the built-in profile for `subject`, those of the user's that fit it, and `chosen`,
    /// which applies whatever game it names.
    ///
    /// # Errors
    /// If a file of the user's that mentions this game has a mistake.
    pub(crate) fn find(subject: Subject, users: &Profiles, chosen: Option<Layer>) -> Result<Self> {
        let fitting = BUILT_IN.iter().filter_map(|it| Some((subject.fit(it)?, it)));
        let built_in = fitting.max_by_key(|(fit, _)| *fit).map(|(_, document)| document.clone());
        let mut profile = Self::of(subject, built_in.unwrap_or_default());
        profile.warnings = users.warnings.to_vec();
        for (fit, layer) in profile.choose_among(users)? {
            if fit != Fit::Variant {
                profile.own_file = Some(layer.path.clone());
            }
            profile.lay_over(layer.clone());
        }
        if let Some(layer) = chosen {
            if layer.document.names_a_game() && profile.subject.fit(&layer.document).is_none() {
                let path = layer.path.display();
                profile.warnings.push(format!("{path} is for another game or release"));
            }
            profile.own_file = Some(layer.path.clone());
            profile.lay_over(layer);
        }
        let a2m = profile.merged.a2m.clone().try_into::<a2m::Settings>();
        profile.a2m = a2m.map_err(|error| Error::malformed(error.message()).during("[a2m]"))?;
        Ok(profile)
    }

    /// One file by itself, without a game.
    pub(crate) fn alone(layer: Layer) -> Result<Self> {
        Self::find(Subject::none(), &Profiles::default(), Some(layer))
    }

    /// Every built-in profile, for looking a game up without its cartridge.
    pub fn built_in() -> impl Iterator<Item = Self> {
        BUILT_IN.iter().map(|document| Self {
            a2m: document.a2m.clone().try_into().expect("a test reads the built-in profiles"),
            ..Self::of(Subject::none(), document.clone())
        })
    }

    fn of(subject: Subject, merged: Document) -> Self {
        Self {
            subject,
            merged,
            a2m: a2m::Settings::default(),
            files: Vec::new(),
            own_file: None,
            effects_file: None,
            relatives: Vec::new(),
            warnings: Vec::new(),
        }
    }

    /// The user's layers that fit, weakest first. Those for other releases become relatives.
    fn choose_among<'a>(&mut self, users: &'a Profiles) -> Result<Vec<(Fit, &'a Layer)>> {
        let mut fitting = Vec::new();
        for file in users.files.iter() {
            let layer = match &file.layer {
                Ok(layer) => layer,
                Err(error) if self.subject.is_mentioned_in(&file.text) => return Err(error.clone()),
                Err(_) => continue,
            };
            if let Some(fit) = self.subject.fit(&layer.document) {
                fitting.push((fit, layer));
            } else if self.subject.has_code_of(&layer.document) {
                let Document { effects, format, .. } = &layer.document;
                let mut table = self.merged.effects.clone();
                effects::lay_over(&mut table, effects.clone(), *format);
                self.relatives.push((layer.path.clone(), table));
            }
        }
        fitting.sort_by_key(|(fit, _)| *fit);
        Ok(fitting)
    }

    fn lay_over(&mut self, Layer { path, document }: Layer) {
        if document.effects.layout.is_some() || document.effects.rows.is_some() {
            self.effects_file = Some(path.clone());
        }
        self.merged.overlay(document);
        self.files.retain(|earlier| *earlier != path);
        self.files.push(path);
    }

    /// The header codes that the built-in layer names.
    pub fn codes(&self) -> impl Iterator<Item = &str> {
        self.merged.code.iter().map(|code| code.0.as_str())
    }

    /// The game's name.
    pub fn name(&self) -> Option<&str> {
        self.merged.name.as_deref()
    }

    /// What is said about a song under any of `keys`. An earlier key wins.
    pub(crate) fn song(&self, keys: &[SongKey]) -> SongSettings {
        self.merged.songs.settings(keys)
    }

    /// The tags for every song's audio file.
    pub(crate) fn tags(&self) -> &Tags {
        &self.merged.tags
    }

    /// The game's own song numbers, each with the address of its song. Empty if they are unknown.
    ///
    /// # Errors
    /// If the profile's song table lies outside the image.
    pub(crate) fn song_order(&self, image: &Image) -> Result<Vec<(u16, Address)>> {
        self.merged.songs.order(image)
    }

    /// Each game number with the address of its slot, if the profile says where the song table is.
    pub(crate) fn song_slots(&self) -> Vec<(u16, Address)> {
        self.merged.songs.slots()
    }

    pub(crate) fn rates(&self) -> Rates {
        self.merged.rates
    }

    /// Sets what `[rates]` and `[params]` say about a driver of this generation.
    pub(crate) fn lay_params_over(&self, params: &mut Params, generation: Generation) {
        let Document { rates, params: stated, states_flags, .. } = &self.merged;
        params.mixing_rate = rates.music.map(u32::from).or(params.mixing_rate);
        if generation == Generation::Gax3 {
            params.fx_mixing_rate = rates.effects.map(u32::from).or(params.fx_mixing_rate);
        }
        params.overlay(stated);
        if *states_flags {
            params.flags = stated.flags;
        }
    }

    /// Where the driver's functions are, as far as a profile says.
    pub(crate) fn driver(&self) -> &EntryPoints {
        &self.merged.driver
    }

    /// The effect table, as it is written.
    pub fn effects(&self) -> &TableDefinition {
        &self.merged.effects
    }

    /// The file whose layout or rows are in force, unless those are built in.
    pub(crate) fn effects_file(&self) -> Option<&Path> {
        self.effects_file.as_deref()
    }

    /// The `[effects]` of the user's profiles for other images with this game's code.
    pub(crate) fn relatives(&self) -> &[(PathBuf, TableDefinition)] {
        &self.relatives
    }

    /// Puts a table in force without saving it, so that it can be tried.
    pub(crate) fn use_table(&mut self, table: TableDefinition) {
        self.merged.effects.overlay(table);
    }

    /// What is known of the A2M engine's data in this game.
    pub fn a2m(&self) -> &a2m::Settings {
        &self.a2m
    }

    /// The files that the profile came from, weakest first. The built-in layer has none.
    pub(crate) fn files(&self) -> &[PathBuf] {
        &self.files
    }

    /// What the user should know, such as that the chosen file is for another game.
    pub(crate) fn warnings(&self) -> &[String] {
        &self.warnings
    }

    pub(crate) fn subject(&self) -> &Subject {
        &self.subject
    }

    pub(crate) fn identity(&self) -> Identity {
        self.subject.identity()
    }

    /// The file that a change belongs in: the strongest that applies, or a new one in `folder`.
    pub(crate) fn save_path(&self, folder: &Path) -> PathBuf {
        self.own_file.clone().unwrap_or_else(|| folder.join(self.subject.file_name()))
    }

    /// The text that a new file for this game starts as.
    pub(crate) fn new_text(&self) -> String {
        self.subject.new_profile()
    }
}
