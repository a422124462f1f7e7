//! A table as a profile or a project writes it.

use std::collections::BTreeMap;

use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{GameNumber, Row, Table, TableLayout};
use crate::error::{Error, Result};
use crate::image::Image;

/// A table as it is written down: a layout to read from the ROM, explicit rows, or both.
#[derive(Debug, Clone, PartialEq, Eq, Default, Serialize, Deserialize)]
#[serde(try_from = "Written", into = "Written")]
#[non_exhaustive]
pub struct TableDefinition {
    /// Where the ROM has the table.
    pub layout: Option<TableLayout>,
    /// Explicit rows. They replace the layout's rows of the same numbers.
    pub rows: Option<Table>,
    /// Names for rows of either kind. In a game without a table they go by bank number.
    pub names: BTreeMap<GameNumber, String>,
}

impl TableDefinition {
    /// The rows with their names, or `None` if there is neither a layout nor a row.
    ///
    /// # Errors
    /// As [`TableLayout::read`].
    pub fn read(&self, image: &Image) -> Result<Option<Table>> {
        let stored = self.layout.as_ref().map(|layout| layout.read(image)).transpose()?;
        let rows = stored.iter().chain(&self.rows).flat_map(Table::rows);
        let table: Table = rows.cloned().collect();
        Ok((!table.rows().is_empty()).then(|| table.named(&self.names)))
    }

    /// Lays a stronger profile's definition over this one. Names alone leave the table in force.
    pub(crate) fn overlay(&mut self, top: Self) {
        if top.layout.is_some() || top.rows.is_some() {
            *self = top;
        } else {
            self.names.extend(top.names);
        }
    }
}

impl From<TableLayout> for TableDefinition {
    fn from(layout: TableLayout) -> Self {
        Self { layout: Some(layout), ..Self::default() }
    }
}

impl From<Table> for TableDefinition {
    fn from(rows: Table) -> Self {
        Self { rows: Some(rows), ..Self::default() }
    }
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Written {
    #[serde(skip_serializing_if = "Option::is_none")]
    layout: Option<TableLayout>,
    #[serde(skip_serializing_if = "Option::is_none")]
    rows: Option<BTreeMap<Key, WrittenRow>>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    names: BTreeMap<Key, String>,
}

/// A game number as a key, which TOML makes a string.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Key(GameNumber, String);

impl From<GameNumber> for Key {
    fn from(number: GameNumber) -> Self {
        Self(number, number.to_string())
    }
}

impl Serialize for Key {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.1)
    }
}

impl<'de> Deserialize<'de> for Key {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
        let text = String::deserialize(deserializer)?;
        Ok(Self(text.parse().map_err(D::Error::custom)?, text))
    }
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a row like { bank = 12, volume = 200 }")]
struct WrittenRow {
    bank: WrittenBank,
    #[serde(skip_serializing_if = "Option::is_none")]
    priority: Option<i32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    volume: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    note: Option<i32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    voice: Option<i32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    name: Option<String>,
}

#[derive(Serialize, Deserialize)]
#[serde(untagged, expecting = "expected a bank number or \"none\"")]
enum WrittenBank {
    Number(u32),
    Word(NoSound),
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum NoSound {
    None,
}

impl TryFrom<Written> for TableDefinition {
    type Error = Error;

    fn try_from(written: Written) -> Result<Self> {
        let row = |(game, row)| {
            let WrittenRow { bank, priority, volume, note, voice, name } = row;
            let bank = if let WrittenBank::Number(number) = bank { Some(number) } else { None };
            Row { game, bank, priority, volume, note, voice, name }
        };
        let rows = written.rows.map(by_number).transpose()?;
        let rows = rows.map(|rows| rows.into_iter().map(row).collect());
        Ok(Self { layout: written.layout, rows, names: by_number(written.names)? })
    }
}

/// TOML refuses a key that is there twice, but cannot know that `16` and `0x10` are one.
fn by_number<T>(written: BTreeMap<Key, T>) -> Result<BTreeMap<GameNumber, T>> {
    if written.len() > Table::MAX_ROWS {
        return Err(Error::limit(format!("over the limit of {} effect rows", Table::MAX_ROWS)));
    }
    let mut entries = BTreeMap::new();
    for (Key(number, _), value) in written {
        if entries.insert(number, value).is_some() {
            return Err(Error::malformed(format!("game number {number} is there twice")));
        }
    }
    Ok(entries)
}

impl From<TableDefinition> for Written {
    fn from(definition: TableDefinition) -> Self {
        let row = |row: &Row| {
            let Row { game, bank, priority, volume, note, voice, name } = row.clone();
            let bank = bank.map_or(WrittenBank::Word(NoSound::None), WrittenBank::Number);
            (game.into(), WrittenRow { bank, priority, volume, note, voice, name })
        };
        Self {
            layout: definition.layout,
            rows: definition.rows.map(|table| table.rows().iter().map(row).collect()),
            names: definition.names.into_iter().map(|(game, name)| (game.into(), name)).collect(),
        }
    }
}
