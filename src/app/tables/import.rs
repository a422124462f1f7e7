//! Taking rows and names from a sheet or a profile.

use std::path::Path;

use super::TableEditor;
use crate::error::{Error, Result};
use crate::files;
use crate::fx::{Effects, Origin, Row, Sheet, Table, TableDefinition};
use crate::game;
use crate::profile::Profile;

const MAX_SHEET_BYTES: u64 = 4 << 20;

/// What becomes of the rows that a sheet does not list.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Import {
    /// They stay, and so do the settings that it leaves out.
    Overlay,
    /// They go. Their names are kept.
    Replace,
}

/// What an import did.
#[derive(Debug, Default)]
pub(crate) struct Imported {
    /// Each row that was there and is now different, as `game 2: bank 24 to 7`.
    pub(crate) changed: Vec<String>,
    pub(crate) added: usize,
    pub(crate) removed: usize,
    pub(crate) named: usize,
    pub(crate) warnings: Vec<String>,
}

/// Reads a CSV file.
pub(crate) fn read_sheet(path: &Path) -> Result<Sheet> {
    let bytes = files::read(path, MAX_SHEET_BYTES, "an effect table")?;
    Sheet::parse(&bytes).map_err(|error| error.in_file(path))
}

impl TableEditor {
    /// Lays a sheet's rows and names over those that are there. Nothing changes if it fails.
    pub(crate) fn import(&mut self, sheet: &Sheet, how: Import) -> Result<Imported> {
        let mut edited = self.clone();
        let mut imported = Imported { warnings: sheet.warnings.clone(), ..Imported::default() };
        let mut bank_names = sheet.bank_names.clone();
        let mut rows = sheet.rows.rows();
        if self.takes_for_bank_list(sheet, how) {
            let bank = &self.effects.bank;
            let named = |row: &Row| Some((row.effect(bank)?, row.name.clone()?));
            bank_names.extend(rows.iter().filter_map(named));
            rows = &[];
        } else if sheet.has_table() || rows.iter().any(Row::has_settings) {
            edited.import_rows(sheet, how, &mut imported)?;
        }
        for (effect, name) in bank_names {
            if self.effects.bank.bank.instrument(effect.0).is_none() {
                imported.warnings.push(format!("bank number {effect} is named, but is no effect"));
            }
            if edited.draft.bank_names.get(&effect) != Some(&name) {
                edited.name_effect(effect, &name)?;
                imported.named += 1;
            }
        }
        let names = rows.iter().filter_map(|row| Some((row.game, row.name.clone()?)));
        imported.named += edited.name_rows(names)?;
        for row in rows {
            imported.warnings.extend(edited.doubt_about(row));
        }
        *self = edited;
        Ok(imported)
    }

    /// Whether a sheet is the export of a game without a table, whose rows only repeat the bank's
    /// numbers. Its names are the effects', and stay with them when a table is found.
    fn takes_for_bank_list(&self, sheet: &Sheet, how: Import) -> bool {
        let Effects { bank, table, has_table, .. } = &self.effects;
        let is_identity = |row: &Row| {
            row.effect(bank).is_some_and(|effect| u16::from(effect.0) == row.game.0)
                && !row.has_settings()
        };
        if !sheet.has_table() || !sheet.rows.rows().iter().all(is_identity) {
            return false;
        }
        let is_whole_bank = sheet.rows.rows().len() == bank.effects().count();
        let renumbers = !table.rows().iter().all(is_identity);
        !has_table || how == Import::Overlay && is_whole_bank && renumbers
    }

    fn import_rows(&mut self, sheet: &Sheet, how: Import, imported: &mut Imported) -> Result<()> {
        // Bank numbers only stand in for a table, and give way to the first real rows.
        let is_first_table = !self.effects.has_table && sheet.has_banks;
        let old = if is_first_table { Table::default() } else { self.effects.table.clone() };
        let new = if how == Import::Replace && sheet.has_banks {
            sheet.rows.clone()
        } else {
            old.rows().iter().cloned().chain(sheet.rows_over(&old)?.into_rows()).collect()
        };
        for row in new.rows() {
            match old.row(row.game) {
                Some(before) if before.nameless() == row.nameless() => {}
                Some(before) => imported.changed.push(before.describe_change(row)),
                None => imported.added += 1,
            }
        }
        imported.removed = old.rows().iter().filter(|row| new.row(row.game).is_none()).count();
        let mut draft = self.draft.clone();
        self.set_rows(&mut draft, &new)?;
        self.set_draft(draft)
    }

    fn doubt_about(&self, listed: &Row) -> Option<String> {
        let game = listed.game;
        match self.effects.table.row(game) {
            None => Some(format!("game number {game} is named, but has no row")),
            Some(row) if listed.bank.is_some() && !row.sounds(&self.effects.bank) => {
                Some(format!("game number {game} names no effect of the bank"))
            }
            Some(_) => None,
        }
    }

    /// Uses the table of a CSV file, or of a profile if the name ends in `.toml`, as a stronger
    /// profile would. A file without a table is laid over the one in force. Returns warnings.
    pub(crate) fn try_file(&mut self, path: &Path) -> Result<Vec<String>> {
        let in_file = |error: Error| error.in_file(path);
        let (top, warnings) = if is_profile(path) {
            (read_definition(path)?, Vec::new())
        } else {
            let sheet = read_sheet(path)?;
            if !sheet.has_table() {
                return Ok(self.import(&sheet, Import::Overlay).map_err(in_file)?.warnings);
            }
            let mut top = TableDefinition::from(sheet.rows);
            top.bank_names = sheet.bank_names;
            (top, sheet.warnings)
        };
        let has_rows = top.has_rows();
        let mut draft = self.draft.clone();
        draft.overlay(top.with_names_apart());
        self.set_draft(draft).map_err(in_file)?;
        if has_rows {
            self.effects.origin = Origin::File(path.to_owned());
        }
        Ok(warnings)
    }
}

fn is_profile(path: &Path) -> bool {
    path.extension().is_some_and(|end| end.eq_ignore_ascii_case("toml"))
}

fn read_definition(path: &Path) -> Result<TableDefinition> {
    let definition = Profile::alone(game::read_profile(path)?)?.effects().clone();
    if definition == TableDefinition::default() {
        return Err(Error::request("this profile has no effect table").in_file(path));
    }
    Ok(definition)
}
