//! A bank together with the table in force for it.

use std::sync::Arc;

use super::{GameNumber, Row, Table, TableDefinition};
use crate::error::{Error, Result};
use crate::gax::{BankNumber, FxBank};
use crate::image::Image;

/// A game's effects, under its own numbers where those are known.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Effects {
    /// The game's name. It may hold any character: see [`crate::text`].
    pub name: String,
    /// The effects themselves.
    pub bank: Arc<FxBank>,
    /// The game's table, or else [`Table::identity`].
    pub table: Table,
    /// False if no table is known, so that the game numbers are only the bank's.
    pub has_table: bool,
}

impl Effects {
    /// Effects under their bank numbers, or under those of `table`.
    pub fn new(name: impl Into<String>, bank: Arc<FxBank>, table: Option<Table>) -> Self {
        let has_table = table.is_some();
        let table = table.unwrap_or_else(|| Table::identity(&bank));
        Self { name: name.into(), bank, table, has_table }
    }

    pub(crate) fn defined(
        name: &str,
        bank: &Arc<FxBank>,
        definition: &TableDefinition,
        image: &Image,
    ) -> Result<Self> {
        let effects = Self::new(name, Arc::clone(bank), definition.read(image)?);
        Ok(Self { table: effects.table.named(&definition.names), ..effects })
    }

    /// The row for a game number.
    ///
    /// # Errors
    /// If there is no such row, or it plays nothing.
    pub fn by_game_number(&self, game: GameNumber) -> Result<Row> {
        let rows = self.table.rows();
        let (first, last) =
            rows.first().zip(rows.last()).map_or((0, 0), |(a, b)| (a.game.0, b.game.0));
        let row = self.table.row(game).ok_or_else(|| {
            Error::request(format!(
                "no row has game number {game}; they run from {first} to {last}"
            ))
        })?;
        match (row.bank, row.effect(&self.bank)) {
            (_, Some(_)) => Ok(row.clone()),
            (None, _) => Err(Error::request(format!("game number {game} means no sound"))),
            (Some(bank), None) => Err(Error::request(format!(
                "game number {game} names bank number {bank}, which is no effect"
            ))),
        }
    }

    /// A row that plays an effect as it is in the bank, with no settings from the table.
    ///
    /// # Errors
    /// If the bank has no such effect.
    pub fn by_bank_number(&self, number: u16) -> Result<Row> {
        let effect =
            u8::try_from(number).ok().filter(|&own| self.bank.bank.instrument(own).is_some());
        let effect = effect.map(BankNumber).ok_or_else(|| {
            let last = self.bank.effects().last().map_or(0, |(number, _)| number.0);
            Error::request(format!("no effect has bank number {number}; they run from 1 to {last}"))
        })?;
        let name = self.table.reaching(effect).find_map(|row| row.name.clone());
        Ok(Row { name, ..Row::new(GameNumber(number), Some(effect)) })
    }
}
