//! Saving a table and its names in the game's profile.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::TableEditor;
use crate::app::profiles;
use crate::error::{Error, Remedy, Result};
use crate::files::Overwrite;
use crate::fx::TableDefinition;
use crate::game::Game;
use crate::profile;

impl TableEditor {
    /// Saves in the profile `to`, which need not exist yet, or else in the game's own. Returns the
    /// file's path.
    ///
    /// Only the edits are made to the file, so what someone else has saved meanwhile stays. A found
    /// table is saved with them, so that the names of its rows never depend on a later search.
    /// `overwrite` says whether rows that the file has may change.
    pub(crate) fn save(
        &mut self,
        game: &mut Game,
        to: Option<&Path>,
        overwrite: Overwrite,
    ) -> Result<PathBuf> {
        let bank = Arc::clone(&self.effects.bank);
        let is_one_of_several = game.fx_banks().len() > 1;
        let path = profiles::edit(game, to, |file, profile| {
            let in_file = profile::effects::read(file)?;
            if in_file.fx_bank.is_some_and(|other| other != bank.address) {
                let error =
                    Error::request("is for another effect bank, so this one needs its own file");
                return Err(error.with_remedy(Remedy::NameProfile));
            }
            let in_force = profile.effects().for_bank(bank.address);
            let mut wanted = in_force.with_changes(&self.stored, &self.draft);
            // What the user has for all the banks together stays so.
            if is_one_of_several && in_file == TableDefinition::default() {
                wanted.fx_bank = Some(bank.address);
            }
            let replaces_rows = in_file.states_table() && !in_file.has_same_table(&wanted);
            if replaces_rows && overwrite == Overwrite::Refuse {
                let error = Error::request("already has another effect table");
                return Err(error.with_remedy(Remedy::Replace));
            }
            profile::effects::write(file, profile, &wanted)
        })?;
        *self = Self::open(game, &bank)?;
        Ok(path)
    }
}
