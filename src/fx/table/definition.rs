//! A table as a profile or a project writes it.

use std::collections::BTreeMap;

use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{GameNumber, Row, Table, TableLayout};
use crate::error::{Error, Result};
use crate::gax::BankNumber;
use crate::image::{Address, Image};

/// A table as it is written down: a layout to read from the ROM, explicit rows, or both.
#[derive(Debug, Clone, PartialEq, Eq, Default, Serialize, Deserialize)]
#[serde(try_from = "Written", into = "Written")]
#[non_exhaustive]
pub struct TableDefinition {
    /// The one effect bank that it is for, in a game with several. Without one it is for any.
    pub fx_bank: Option<Address>,
    /// Where the ROM has the table.
    pub layout: Option<TableLayout>,
    /// Explicit rows. They replace the layout's rows of the same numbers.
    pub rows: Option<Table>,
    /// Names of rows of either kind. One is kept even while the table lacks its row.
    pub names: BTreeMap<GameNumber, String>,
    /// Names of the bank's effects, whichever rows play them.
    pub bank_names: BTreeMap<BankNumber, String>,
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
        Ok(self.has_rows().then(|| table.named(&self.names)))
    }

    /// Whether it says what the table is, if only that there is none.
    pub(crate) fn states_table(&self) -> bool {
        self.layout.is_some() || self.rows.is_some()
    }

    /// Whether it gives a table with at least one row.
    pub(crate) fn has_rows(&self) -> bool {
        self.layout.as_ref().is_some_and(|layout| layout.count > 0)
            || self.rows.as_ref().is_some_and(|table| !table.rows().is_empty())
    }

    /// Whether both give the same rows in the same way, whatever they call them.
    pub(crate) fn has_same_table(&self, other: &Self) -> bool {
        let rows = |it: &Self| it.clone().with_names_apart().rows;
        self.layout == other.layout && rows(self) == rows(other)
    }

    /// What it says about the bank at this address, with all names apart from the rows.
    pub(crate) fn for_bank(&self, bank: Address) -> Self {
        if self.fx_bank.is_some_and(|own| own != bank) {
            return Self::default();
        }
        self.clone().with_names_apart()
    }

    /// The same, with the names that were written in rows moved to [`Self::names`].
    pub(crate) fn with_names_apart(mut self) -> Self {
        let Some(table) = self.rows else { return self };
        for row in table.rows() {
            if let Some(name) = &row.name {
                self.names.entry(row.game).or_insert_with(|| name.clone());
            }
        }
        self.rows = Some(table.rows().iter().map(Row::nameless).collect());
        self
    }

    /// Takes the names that `other` has for the rows and effects that have none here.
    pub(crate) fn fill_names_from(&mut self, other: &Self) {
        for (&game, name) in &other.names {
            self.names.entry(game).or_insert_with(|| name.clone());
        }
        for (&effect, name) in &other.bank_names {
            self.bank_names.entry(effect).or_insert_with(|| name.clone());
        }
    }

    /// This definition with the changes that turned `before` into `after`. What they do not touch
    /// stays, so that two people's edits add up.
    pub(crate) fn with_changes(mut self, before: &Self, after: &Self) -> Self {
        if after.layout != before.layout {
            self.layout.clone_from(&after.layout);
        }
        if after.rows != before.rows {
            let by_number = |it: &Self| -> BTreeMap<GameNumber, Row> {
                it.rows.iter().flat_map(Table::rows).map(|row| (row.game, row.clone())).collect()
            };
            let mut rows = by_number(&self);
            make_changes(&mut rows, &by_number(before), &by_number(after));
            let is_stated = after.rows.is_some() || !rows.is_empty();
            self.rows = is_stated.then(|| rows.into_values().collect());
        }
        make_changes(&mut self.names, &before.names, &after.names);
        make_changes(&mut self.bank_names, &before.bank_names, &after.bank_names);
        self
    }

    /// Lays a stronger profile's definition over this one. Another table has other rows, so it
    /// brings its own names for them. Effects keep theirs.
    pub(crate) fn overlay(&mut self, top: Self) {
        if let Some(bank) = top.fx_bank {
            *self = Self { fx_bank: Some(bank), ..self.for_bank(bank) };
        }
        if top.states_table() {
            self.layout = top.layout;
            self.rows = top.rows;
            self.names.clear();
        }
        self.names.extend(top.names);
        self.bank_names.extend(top.bank_names);
    }
}

fn make_changes<K: Ord + Copy, V: PartialEq + Clone>(
    entries: &mut BTreeMap<K, V>,
    before: &BTreeMap<K, V>,
    after: &BTreeMap<K, V>,
) {
    entries.retain(|key, _| after.contains_key(key) || !before.contains_key(key));
    for (&key, value) in after {
        if before.get(&key) != Some(value) {
            entries.insert(key, value.clone());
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
    fx_bank: Option<Address>,
    #[serde(skip_serializing_if = "Option::is_none")]
    layout: Option<TableLayout>,
    #[serde(skip_serializing_if = "Option::is_none")]
    rows: Option<BTreeMap<Key, WrittenRow>>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    names: BTreeMap<Key, String>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    bank_names: BTreeMap<Key, String>,
}

/// A number as a key, which TOML makes a string.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Key {
    number: GameNumber,
    spelling: String,
}

impl From<GameNumber> for Key {
    fn from(number: GameNumber) -> Self {
        Self { number, spelling: number.to_string() }
    }
}

impl Serialize for Key {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.spelling)
    }
}

impl<'de> Deserialize<'de> for Key {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
        let spelling = String::deserialize(deserializer)?;
        Ok(Self { number: spelling.parse().map_err(D::Error::custom)?, spelling })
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
        let rows = written.rows.map(|rows| by_number("game", rows)).transpose()?;
        let rows = rows.map(|rows| rows.into_iter().map(row).collect());
        let mut bank_names = BTreeMap::new();
        for (GameNumber(number), name) in by_number("bank", written.bank_names)? {
            let too_high = |_| Error::malformed(format!("bank number {number} is over 255"));
            bank_names.insert(BankNumber(number.try_into().map_err(too_high)?), name);
        }
        let names = by_number("game", written.names)?;
        Ok(Self { fx_bank: written.fx_bank, layout: written.layout, rows, names, bank_names })
    }
}

/// TOML refuses a key that is there twice, but cannot know that `16` and `0x10` are one.
fn by_number<T>(numbering: &str, written: BTreeMap<Key, T>) -> Result<BTreeMap<GameNumber, T>> {
    if written.len() > Table::MAX_ROWS {
        return Err(Error::limit(format!("over the limit of {} effect rows", Table::MAX_ROWS)));
    }
    let mut entries = BTreeMap::new();
    for (Key { number, .. }, value) in written {
        if entries.insert(number, value).is_some() {
            return Err(Error::malformed(format!("{numbering} number {number} is there twice")));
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
        let bank_name = |(BankNumber(number), name)| (GameNumber(number.into()).into(), name);
        Self {
            fx_bank: definition.fx_bank,
            bank_names: definition.bank_names.into_iter().map(bank_name).collect(),
            layout: definition.layout,
            rows: definition.rows.map(|table| table.rows().iter().map(row).collect()),
            names: definition.names.into_iter().map(|(game, name)| (game.into(), name)).collect(),
        }
    }
}
