//! One profile file's contents.

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::identity::{Code, Crc32, OneOrMore};
use super::songs::Songs;
use super::{Profile, Rates, Tags, effects};
use crate::a2m;
use crate::cartridge::EntryPoints;
use crate::engine::Params;
use crate::error::{Error, Result};
use crate::fx::TableDefinition;
use crate::stored::{self, from_toml};

/// The driver cuts anything higher down to these, so a higher number is a slip.
const MAX_VOLUME: u32 = 256;
const MAX_FILTER_DEPTH: u32 = 85;

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Document {
    pub(super) format: u32,
    pub(super) name: Option<String>,
    pub(super) code: OneOrMore<Code>,
    pub(super) crc32: OneOrMore<Crc32>,
    pub(super) size: Option<usize>,
    pub(super) rates: Rates,
    pub(super) params: Params,
    /// An empty list of flags is a statement too, which `params` cannot hold.
    #[serde(skip)]
    pub(super) states_flags: bool,
    pub(super) driver: EntryPoints,
    pub(super) tags: Tags,
    pub(super) songs: Songs,
    pub(super) effects: TableDefinition,
    /// Kept as written, so that layers merge key by key.
    pub(super) a2m: toml::Table,
}

impl Document {
    pub(super) fn parse(text: &str) -> Result<Self> {
        /// What [`Document`] keeps in a looser form.
        #[derive(Deserialize)]
        struct Details {
            #[serde(rename = "a2m")]
            _checked_for_its_line: Option<a2m::Settings>,
            params: Option<Flags>,
        }
        #[derive(Deserialize)]
        struct Flags {
            flags: Option<IgnoredAny>,
        }
        let format = stored::toml_format(text, "profile", Profile::FORMAT)?;
        let document: Self = from_toml(text)?;
        let details: Details = from_toml(text)?;
        at_most("params.volume", document.params.volume, MAX_VOLUME)?;
        at_most("params.filter_depth", document.params.filter_depth, MAX_FILTER_DEPTH)?;
        let states_flags = details.params.is_some_and(|params| params.flags.is_some());
        Ok(Self { format, states_flags, ..document })
    }

    /// A built-in file, which holds a `[[game]]` table for each profile.
    pub(super) fn parse_collection(text: &str) -> Result<Vec<Self>> {
        #[derive(Deserialize)]
        struct Collection {
            #[serde(default)]
            game: Vec<Document>,
        }
        Ok(from_toml::<Collection>(text)?.game)
    }

    pub(super) fn names_a_game(&self) -> bool {
        !self.code.is_empty() || !self.crc32.is_empty()
    }

    pub(super) fn overlay(&mut self, top: Self) {
        self.name = top.name.or(self.name.take());
        // A stronger layer's rate wins, in whichever of its two places it stands.
        if top.rates.music.is_some() {
            self.rates.music = top.rates.music;
            self.params.mixing_rate = None;
        }
        if top.rates.effects.is_some() {
            self.rates.effects = top.rates.effects;
            self.params.fx_mixing_rate = None;
        }
        self.params.overlay(&top.params);
        if top.states_flags {
            self.params.flags = top.params.flags;
            self.states_flags = true;
        }
        self.driver.overlay(top.driver);
        self.tags.0.extend(top.tags.0);
        self.songs.overlay(top.songs);
        effects::lay_over(&mut self.effects, top.effects, top.format);
        merge(&mut self.a2m, top.a2m);
    }
}

fn at_most(key: &str, value: Option<u32>, most: u32) -> Result<()> {
    match value {
        Some(value) if value > most => {
            Err(Error::malformed(format!("`{key}` must be from 0 to {most}, not {value}")))
        }
        _ => Ok(()),
    }
}

fn merge(under: &mut toml::Table, top: toml::Table) {
    for (key, value) in top {
        match (under.get_mut(&key), value) {
            (Some(toml::Value::Table(under)), toml::Value::Table(top)) => merge(under, top),
            (_, value) => drop(under.insert(key, value)),
        }
    }
}
