//! One bank's table and names, with the changes that have not been saved yet.

use std::sync::Arc;

use crate::error::{Error, Result};
use crate::fx::{
    Effects, GameNumber, Origin, Row, Searched, Table, TableDefinition, TableInForce, TableLayout,
};
use crate::game::Game;
use crate::gax::{BankNumber, FxBank};
use crate::image::Image;

#[derive(Debug, Clone)]
pub(crate) struct TableEditor {
    pub(super) image: Image,
    /// What the profiles said when it was opened, without what was found or inherited.
    pub(super) stored: TableDefinition,
    /// What was in force then.
    pub(super) saved: TableInForce,
    /// With the edits. Its rows hold no names.
    pub(super) draft: TableDefinition,
    pub(super) effects: Effects,
}

impl TableEditor {
    /// Starts from the table in force. Searching for one can take a second.
    pub(crate) fn open(game: &Game, bank: &Arc<FxBank>) -> Result<Self> {
        Self::starting_from(game, bank, game.table_in_force(bank, || game.search_table(bank)))
    }

    /// As [`Self::open`], with the result of an earlier search.
    pub(crate) fn after(game: &Game, bank: &Arc<FxBank>, searched: &Searched) -> Result<Self> {
        Self::starting_from(game, bank, game.table_in_force(bank, || searched.clone()))
    }

    /// As [`Self::after`] and then [`Self::try_table`], but the table in force need not be readable.
    pub(crate) fn trying(
        game: &Game,
        bank: &Arc<FxBank>,
        searched: &Searched,
        table: TableDefinition,
    ) -> Result<Self> {
        let saved = game.table_in_force(bank, || searched.clone());
        let mut names_only = saved.clone();
        names_only.definition.layout = None;
        names_only.definition.rows = None;
        let mut editor = Self { saved, ..Self::starting_from(game, bank, names_only)? };
        editor.try_table(table)?;
        Ok(editor)
    }

    fn starting_from(game: &Game, bank: &Arc<FxBank>, saved: TableInForce) -> Result<Self> {
        // A project's table is in no profile, so all of it is new to one.
        let stored = match saved.origin {
            Origin::Project => TableDefinition::default(),
            _ => game.profile().effects().for_bank(bank.address),
        };
        Ok(Self {
            stored,
            image: game.image().clone(),
            effects: game.effects_with(bank, &saved)?,
            draft: saved.definition.clone(),
            saved,
        })
    }

    /// The effects as they are shown and played, with the edits.
    pub(crate) fn effects(&self) -> &Effects {
        &self.effects
    }

    /// Where the ROM has the rows, as far as they were not changed.
    pub(crate) fn layout(&self) -> Option<&TableLayout> {
        self.draft.layout.as_ref()
    }

    pub(crate) fn is_unsaved(&self) -> bool {
        self.draft != self.saved.definition
    }

    /// Whether there are rows that trying another table would lose. Names are never lost.
    pub(crate) fn has_edited_rows(&self) -> bool {
        let is_found = matches!(self.effects.origin, Origin::Found(_));
        !is_found && self.draft.rows.as_ref().is_some_and(|rows| !rows.rows().is_empty())
    }

    /// Goes back to what was last saved.
    pub(crate) fn undo(&mut self) -> Result<()> {
        self.set_draft(self.saved.definition.clone())
    }

    /// Makes the unsaved edits of an editor for the game as it was before it was read again.
    pub(crate) fn take_edits_from(&mut self, old: &Self) -> Result<()> {
        self.set_draft(self.draft.clone().with_changes(&old.saved.definition, &old.draft))
    }

    /// Puts another table in place of all the rows. Every name stays.
    pub(crate) fn try_table(&mut self, table: TableDefinition) -> Result<()> {
        let table = table.with_names_apart();
        let mut draft = self.draft.clone();
        draft.layout = table.layout;
        draft.rows = table.rows;
        draft.names.extend(table.names);
        self.set_draft(draft)
    }

    /// Puts `row` in place of the row numbered `old`, or adds it.
    pub(crate) fn set_row(&mut self, old: Option<GameNumber>, row: Row) -> Result<()> {
        let mut table = self.effects.table.clone();
        let before = old.and_then(|old| table.row(old)).cloned();
        let mut draft = self.draft.clone();
        if let Some(old) = old {
            table.remove(old);
        }
        if table.row(row.game).is_some() {
            return Err(Error::request(format!("game number {} has a row already", row.game)));
        }
        let is_renumbered = old.is_some_and(|old| old != row.game);
        if is_renumbered && let Some(name) = old.and_then(|old| draft.names.remove(&old)) {
            draft.names.insert(row.game, name);
        }
        if before.as_ref().map(Row::nameless) != Some(row.nameless()) {
            table.insert(row.clone());
            self.set_rows(&mut draft, &table)?;
        }
        self.set_draft(draft)?;
        // A name that was only shown, being its effect's, does not follow the row to another effect.
        if row.name != before.and_then(|before| before.name) {
            self.name_rows([(row.game, row.name.unwrap_or_default())])?;
        }
        Ok(())
    }

    /// Takes a row out, with its name.
    pub(crate) fn remove_row(&mut self, game: GameNumber) -> Result<()> {
        let mut table = self.effects.table.clone();
        table.remove(game);
        let mut draft = self.draft.clone();
        draft.names.remove(&game);
        self.set_rows(&mut draft, &table)?;
        self.set_draft(draft)
    }

    /// Names an effect, whether or not a row plays it. An empty name takes its name away.
    pub(crate) fn name_effect(&mut self, effect: BankNumber, name: &str) -> Result<()> {
        let mut draft = self.draft.clone();
        match name.trim() {
            "" => draft.bank_names.remove(&effect),
            name => draft.bank_names.insert(effect, name.to_owned()),
        };
        self.set_draft(draft)
    }

    /// Makes rows show these names. Without a table the numbers are the bank's, so it is the effects
    /// that are named. Returns how many names changed.
    pub(super) fn name_rows(
        &mut self,
        names: impl IntoIterator<Item = (GameNumber, String)>,
    ) -> Result<usize> {
        let mut draft = self.draft.clone();
        let mut changed = 0;
        for (game, name) in names {
            let row = self.effects.table.row(game);
            if row.is_some_and(|row| row.name.as_deref().unwrap_or("") == name) {
                continue;
            }
            changed += 1;
            let effect = row.and_then(|row| row.effect(&self.effects.bank));
            if name.is_empty() {
                // The name that it showed was its own, or else its effect's.
                if let (None, Some(effect)) = (draft.names.remove(&game), effect) {
                    draft.bank_names.remove(&effect);
                }
            } else if self.effects.has_table {
                draft.names.insert(game, name);
            } else {
                let no_effect = || {
                    Error::request(format!(
                        "no table is known and no effect has bank number {game}, so it cannot be named"
                    ))
                };
                draft.bank_names.insert(effect.ok_or_else(no_effect)?, name);
            }
        }
        self.set_draft(draft)?;
        Ok(changed)
    }

    /// Makes `draft` give the rows of `table`: by its layout and the rows that differ from the
    /// ROM's, where that says it all.
    pub(super) fn set_rows(&self, draft: &mut TableDefinition, table: &Table) -> Result<()> {
        if table.rows().len() > Table::MAX_ROWS {
            return Err(Error::limit(format!("over the limit of {} rows", Table::MAX_ROWS)));
        }
        let rows = table.rows().iter().map(Row::nameless);
        let in_rom = draft.layout.as_ref().map(|layout| layout.read(&self.image)).transpose()?;
        let keeps_all = |it: &Table| it.rows().iter().all(|row| table.row(row.game).is_some());
        let Some(in_rom) = in_rom.filter(keeps_all) else {
            draft.layout = None;
            draft.rows = Some(rows.collect());
            return Ok(());
        };
        let differing: Table = rows.filter(|row| in_rom.row(row.game) != Some(row)).collect();
        draft.rows = if differing.rows().is_empty() { None } else { Some(differing) };
        Ok(())
    }

    /// Nothing changes if it fails.
    pub(super) fn set_draft(&mut self, draft: TableDefinition) -> Result<()> {
        self.effects.define(&draft, &self.image)?;
        self.effects.origin = if draft.has_same_table(&self.saved.definition) {
            self.saved.origin.clone()
        } else if self.effects.has_table {
            Origin::Unsaved
        } else {
            Origin::SwitchedOff
        };
        self.draft = draft;
        Ok(())
    }
}
