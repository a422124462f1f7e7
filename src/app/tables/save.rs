//! Saving a table and its names in the game's profile.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::TableEditor;
use crate::app::profiles;
use crate::error::{Error, Remedy, Result};
use crate::files::Overwrite;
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
        let path = profiles::edit(game, to, |file, profile| {
            let in_force = profile.effects().clone().with_names_apart();
            let wanted = in_force.with_changes(&self.stored, &self.draft);
            if overwrite == Overwrite::Refuse && profile::effects::has_other_table(file, &wanted)? {
                let error = Error::request("already has another effect table");
                return Err(error.with_remedy(Remedy::Replace));
            }
            profile::effects::write(file, profile, &wanted)
        })?;
        let bank = Arc::clone(&self.effects.bank);
        *self = Self::open(game, &bank)?;
        Ok(path)
    }
}
