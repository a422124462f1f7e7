//! One profile file.

use std::path::Path;

use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::identity::{Code, Crc32, OneOrMore};
use super::songs::Songs;
use super::{Profile, Rates};
use crate::error::{Error, Result};
use crate::fx::TableDefinition;
use crate::{a2m, files, text};

const MAX_FILE_BYTES: u64 = 4 << 20;

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Document {
    /// Checked before the rest is read.
    #[serde(rename = "format")]
    _format: u32,
    pub(super) name: Option<String>,
    pub(super) code: OneOrMore<Code>,
    pub(super) crc32: OneOrMore<Crc32>,
    pub(super) size: Option<usize>,
    pub(super) rates: Rates,
    pub(super) songs: Songs,
    pub(super) effects: TableDefinition,
    /// Kept as written, so that layers merge key by key.
    pub(super) a2m: toml::Table,
}

pub(super) fn read(path: &Path) -> Result<String> {
    Ok(text::decode(&files::read(path, MAX_FILE_BYTES, "a profile")?).into_owned())
}

impl Document {
    pub(super) fn open(path: &Path) -> Result<Self> {
        Self::parse(&read(path)?).map_err(|error| error.in_file(path))
    }

    pub(super) fn parse(text: &str) -> Result<Self> {
        #[derive(Deserialize)]
        struct Version {
            format: Option<u32>,
        }
        /// Read only so that a mistake is reported with its line.
        #[derive(Deserialize)]
        struct A2m {
            #[serde(rename = "a2m")]
            _settings: Option<a2m::Settings>,
        }
        // A newer file may have keys that this version would call mistakes.
        match from_toml::<Version>(text)?.format {
            None | Some(Profile::FORMAT) => from_toml::<A2m>(text).and_then(|_| from_toml(text)),
            Some(format) => Err(Error::unsupported(format!(
                "this profile has format {format}, but this version of gaxdeck reads format {}",
                Profile::FORMAT
            ))),
        }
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

    /// How closely it says which image it is for. 0 if it does not say.
    pub(super) fn specificity(&self) -> u8 {
        2 * u8::from(!self.crc32.is_empty()) + u8::from(!self.code.is_empty())
    }

    pub(super) fn overlay(&mut self, top: Self) {
        self.name = top.name.or(self.name.take());
        self.rates.music = top.rates.music.or(self.rates.music);
        self.rates.effects = top.rates.effects.or(self.rates.effects);
        self.songs.overlay(top.songs);
        self.effects.overlay(top.effects);
        merge(&mut self.a2m, top.a2m);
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

fn from_toml<T: DeserializeOwned>(text: &str) -> Result<T> {
    toml::from_str(text).map_err(|error| Error::of_toml(text, &error))
}
