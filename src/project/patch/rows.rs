//! The rows of the effect table that a project changes.

use super::Rom;
use super::plan::Plan;
use crate::error::{Error, Result};
use crate::fx::{Row, Table};
use crate::project::Project;

impl Project {
    /// The rows that differ from those that are known for `rom`, by more than their names.
    pub(crate) fn edited_rows(&self, rom: &Rom) -> Table {
        let (Some(own), Some(theirs)) = (&self.table, &rom.table) else { return Table::default() };
        let is_edited =
            |row: &&Row| theirs.row(row.game).map(Row::nameless) != Some(row.nameless());
        own.rows().iter().filter(is_edited).cloned().collect()
    }
}

impl Plan {
    /// Call it when the effects are planned.
    pub(super) fn rows(&mut self, project: &Project, rom: &Rom) -> Result<()> {
        let Some(own) = &project.table else { return Ok(()) };
        let Some(theirs) = &rom.table else {
            self.warnings
                .push("the project's table is not written, as the game's is not known".into());
            return Ok(());
        };
        if let Some(missing) = theirs.rows().iter().find(|row| own.row(row.game).is_none()) {
            self.warnings.push(format!(
                "game number {} stays as it is: a row is silenced by `bank = \"none\"`, and not by \
                 leaving it out",
                missing.game
            ));
        }
        let edited = project.edited_rows(rom);
        if edited.rows().is_empty() {
            return Ok(());
        }
        let unknown =
            || Error::request("the table is edited, but its place in the ROM is not known");
        self.rows = rom.table_layout.as_ref().ok_or_else(unknown)?.patch(&rom.image, &edited)?;
        // The driver checks nothing, and would take whatever lies there for an effect.
        let bank = project.draft.effects.first().or(rom.draft.effects.first());
        let is_effect = |number: u32| {
            u8::try_from(number)
                .is_ok_and(|it| bank.is_some_and(|bank| bank.instruments.contains_key(&it)))
        };
        for row in self.rows.iter().filter(|it| it.after.bank != it.before.bank).map(|it| &it.after)
        {
            let is_speech =
                rom.fx_banks.first().is_some_and(|it| row.sounds(it)) && row.bank > Some(255);
            if let Some(number) = row.bank.filter(|&number| !is_effect(number) && !is_speech) {
                let game = row.game;
                return Err(Error::request(format!(
                    "game number {game}: the bank has no effect {number}"
                )));
            }
        }
        Ok(())
    }
}
