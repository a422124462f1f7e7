//! Games that came down a pipe. They cannot be opened again, so they are held for this run and
//! never listed.

use std::path::Path;
use std::sync::PoisonError;

use super::entry::{GameEntry, GameId};
use super::input::{self, Input};
use super::reading::{Description, Problems};
use super::{Library, games};
use crate::app::open;
use crate::error::{Error, Result};
use crate::game::{Game, OpenOptions};

/// Whether `path` is standard input, a pipe or a device.
pub(crate) fn is_piped(path: &Path) -> bool {
    path == Path::new("-") || path.exists() && !path.is_file() && !path.is_dir()
}

impl Library {
    pub(super) fn hold(&self, path: &Path, options: &OpenOptions) -> Result<GameEntry> {
        let game = open::one(&[path.to_owned()], options)?;
        let description = Description::of(&game, &options.profiles);
        let input = Input::File(path.into());
        let mut entries = self.database.write(|sql| {
            input::record(sql, &input, None, &Problems::default())?;
            games::record(sql, &input, vec![description], true, |_| false)?;
            games::of_input(sql, &input)
        })?;
        let entry =
            entries.pop().ok_or_else(|| Error::request("it cannot be kept").in_file(path))?;
        self.held.lock().unwrap_or_else(PoisonError::into_inner).insert(entry.id, game);
        Ok(entry)
    }

    pub(super) fn held_game(&self, id: GameId) -> Option<Game> {
        self.held.lock().unwrap_or_else(PoisonError::into_inner).get(&id).cloned()
    }
}
