//! A profile's names and settings for songs, and the game's own order of them.

use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;

use serde::Deserialize;

use super::SongSettings;
use crate::error::Result;
use crate::image::{Address, Image};

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Songs {
    /// The game's number for the first entry of `order` or `table`.
    first: Option<u16>,
    order: Option<Vec<Address>>,
    table: Option<PointerArray>,
    names: BTreeMap<SongKey, String>,
    settings: BTreeMap<SongKey, SongSettings>,
}

#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(deny_unknown_fields)]
struct PointerArray {
    address: Address,
    count: u16,
}

/// A way in which a profile names a song.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(try_from = "String")]
pub(crate) enum SongKey {
    /// The name of a minigsf, which tells two tracks of one song apart.
    File(String),
    Address(Address),
    Number(usize),
}

impl FromStr for SongKey {
    type Err = String;

    fn from_str(text: &str) -> std::result::Result<Self, String> {
        if text.to_lowercase().ends_with("gsf") {
            return Ok(Self::File(text.into()));
        }
        let key = text.parse().map(Self::Number).or_else(|_| text.parse().map(Self::Address));
        key.map_err(|_| {
            format!("`{text}` is not a song's number, an address like 0x08001f54, or a minigsf")
        })
    }
}

impl TryFrom<String> for SongKey {
    type Error = String;

    fn try_from(text: String) -> std::result::Result<Self, String> {
        text.parse()
    }
}

impl fmt::Display for SongKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::File(name) => name.fmt(f),
            Self::Address(address) => address.fmt(f),
            Self::Number(number) => number.fmt(f),
        }
    }
}

impl Songs {
    /// What is said under any of `keys`. An earlier key wins.
    pub(super) fn settings(&self, keys: &[SongKey]) -> SongSettings {
        let mut all = SongSettings::default();
        for own in keys.iter().rev().filter_map(|key| self.settings.get(key)) {
            all.overlay(own.clone());
        }
        let title = keys.iter().find_map(|key| self.names.get(key));
        all.title = title.filter(|title| !title.is_empty()).cloned();
        all
    }

    /// Where the game keeps its song pointers: each game number, with the address of its slot.
    pub(super) fn slots(&self) -> Vec<(u16, Address)> {
        let Some(PointerArray { address, count }) = self.table else { return Vec::new() };
        let slots = (0..count).map(|index| address + 4 * u32::from(index));
        (self.first.unwrap_or(0)..=u16::MAX).zip(slots).collect()
    }

    pub(super) fn order(&self, image: &Image) -> Result<Vec<(u16, Address)>> {
        let entries = match (&self.order, self.table) {
            (Some(order), _) => order.clone(),
            (None, Some(PointerArray { address, count })) => {
                let bytes =
                    image.read(address, 4 * usize::from(count), "the profile's song table")?;
                bytes.as_chunks().0.iter().map(|word| Address(u32::from_le_bytes(*word))).collect()
            }
            (None, None) => Vec::new(),
        };
        let numbered = (self.first.unwrap_or(0)..=u16::MAX).zip(entries);
        Ok(numbered.filter(|(_, song)| song.0 != 0).collect())
    }

    pub(super) fn overlay(&mut self, top: Self) {
        if top.order.is_some() || top.table.is_some() {
            self.first = None;
            self.order = top.order;
            self.table = top.table;
        }
        self.first = top.first.or(self.first);
        self.names.extend(top.names);
        for (key, settings) in top.settings {
            self.settings.entry(key).or_default().overlay(settings);
        }
    }
}
