//! A bank together with the table in force for it.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use super::{GameNumber, Origin, Row, Table, TableDefinition};
use crate::engine::Params;
use crate::error::{Error, Result};
use crate::gax::{BankNumber, FxBank};
use crate::image::Image;

/// A game's effects, under its own numbers where those are known.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Effects {
    /// The game's name. It may hold any character: see [`crate::text`].
    pub name: String,
    /// The game's file, or empty.
    pub(crate) file: PathBuf,
    /// The CRC-32 of the game's image.
    pub(crate) crc32: Option<u32>,
    /// The effects themselves.
    pub bank: Arc<FxBank>,
    /// The game's table, or else one of bank numbers. A row without a name has its effect's.
    pub table: Table,
    /// False if no table is known, so that the game numbers are only the bank's.
    pub has_table: bool,
    /// Where the numbers come from.
    pub(crate) origin: Origin,
    /// What the driver is started with to play one of them alone.
    pub params: Params,
    bank_names: BTreeMap<BankNumber, String>,
}

impl Effects {
    /// Effects under their bank numbers, or under those of `table`.
    pub fn new(name: impl Into<String>, bank: Arc<FxBank>, table: Option<Table>) -> Self {
        let has_table = table.is_some();
        Self {
            name: name.into(),
            file: PathBuf::new(),
            crc32: None,
            table: table.unwrap_or_else(|| Table::identity(&bank)),
            bank,
            has_table,
            origin: if has_table { Origin::Unsaved } else { Origin::Unknown },
            params: Params::default(),
            bank_names: BTreeMap::new(),
        }
    }

    /// Puts a table and its names in force.
    pub(crate) fn define(&mut self, definition: &TableDefinition, image: &Image) -> Result<()> {
        let table = definition.read(image)?;
        self.bank_names.clone_from(&definition.bank_names);
        self.bank_names.retain(|_, name| !name.is_empty());
        self.set_table(table);
        Ok(())
    }

    /// The same effects by bank number. Each keeps the name that a row gave it.
    #[must_use]
    pub(crate) fn without_table(mut self) -> Self {
        for (number, _) in self.bank.effects() {
            if let Some(name) = self.effect_name(number).map(str::to_owned) {
                self.bank_names.insert(number, name);
            }
        }
        self.set_table(None);
        self.origin = Origin::SwitchedOff;
        self
    }

    fn set_table(&mut self, table: Option<Table>) {
        self.has_table = table.is_some();
        let mut rows = table.unwrap_or_else(|| Table::identity(&self.bank)).into_rows();
        for row in rows.iter_mut().filter(|row| row.name.is_none()) {
            let effect = row.effect(&self.bank);
            row.name = effect.and_then(|effect| self.bank_names.get(&effect)).cloned();
        }
        self.table = rows.into_iter().collect();
    }

    /// An effect's own name, or else that of the first named row that plays it.
    pub fn effect_name(&self, effect: BankNumber) -> Option<&str> {
        let own = self.bank_names.get(&effect).map(String::as_str);
        own.or_else(|| self.table.reaching(effect).find_map(|row| row.name.as_deref()))
    }

    /// The table as CSV, followed by a line for each effect whose name no row shows.
    pub(crate) fn to_csv(&self) -> String {
        if self.origin == Origin::SwitchedOff {
            // Rows would be taken for changes to the table when the sheet comes back.
            let named = |(number, _)| (number, self.effect_name(number).unwrap_or(""));
            return Table::default().to_csv_with(self.bank.effects().map(named));
        }
        let names = self.bank_names.iter().map(|(&effect, name)| (effect, name.as_str()));
        let is_shown = |effect: BankNumber, name: &str| {
            self.table.reaching(effect).any(|row| row.name.as_deref() == Some(name))
        };
        self.table.to_csv_with(names.filter(|&(effect, name)| !is_shown(effect, name)))
    }

    /// Every number that the driver plays something for: the effects, and then the speech clips.
    pub(crate) fn bank_numbers(&self) -> impl Iterator<Item = u16> {
        let effects = self.bank.effects().map(|(effect, _)| effect.0.into());
        let clips = self.bank.bank.speech.iter().map(|clip| clip.number + Row::FIRST_SPEECH as u16);
        effects.chain(clips)
    }

    /// The row for a game number.
    ///
    /// # Errors
    /// If there is no such row, or it plays nothing.
    pub fn by_game_number(&self, game: GameNumber) -> Result<Row> {
        let Some(row) = self.table.row(game) else {
            let mut message = format!("no row has game number {game}");
            if let (Some(first), Some(last)) = (self.table.rows().first(), self.table.rows().last())
            {
                message += &format!("; they run from {} to {}", first.game, last.game);
            }
            return Err(Error::request(message));
        };
        match row.bank {
            Some(_) if row.sounds(&self.bank) => Ok(row.clone()),
            Some(bank) => Err(Error::request(format!(
                "game number {game} names bank number {bank}, which is no effect"
            ))),
            None => Err(Error::request(format!("game number {game} means no sound"))),
        }
    }

    /// A row that plays an effect or a speech clip as it is in the bank, with no settings from the
    /// table.
    ///
    /// # Errors
    /// If the bank has no such effect.
    pub fn by_bank_number(&self, number: u16) -> Result<Row> {
        let mut row = Row { game: GameNumber(number), bank: Some(number.into()), ..Row::default() };
        if !row.sounds(&self.bank) {
            let last = self.bank.effects().last().map_or(0, |(number, _)| number.0);
            return Err(Error::request(format!(
                "no effect has bank number {number}; they run from 1 to {last}"
            )));
        }
        let name = row.effect(&self.bank).and_then(|effect| self.effect_name(effect));
        row.name = name.map(str::to_owned);
        Ok(row)
    }
}
