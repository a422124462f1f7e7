//! The results of searches for effect tables, which take a while on a large ROM.

use rusqlite::params;

use super::Library;
use super::database::{Json, all};
use super::entry::GameId;
use crate::error::Result;
use crate::fx::Searched;
use crate::game::Game;
use crate::gax::FxBank;

/// Another release may search better.
const RELEASE: &str = env!("CARGO_PKG_VERSION");

impl Library {
    /// As [`Game::search_table`], which runs only once for each image. `game` is what
    /// [`Self::load`] gave for `id`.
    pub(crate) fn search_table(&self, id: GameId, game: &Game, bank: &FxBank) -> Result<Searched> {
        // A bank from another file has nothing to do with this image.
        if game.options().fx_file.is_some() {
            return Ok(game.search_table(bank));
        }
        let query = "SELECT finding FROM findings JOIN games USING (crc32)
                     WHERE id = ? AND bank = ? AND release = ?";
        let values = params![id.0, bank.address.0, RELEASE];
        let mut known =
            self.database.read(|sql| all(sql, query, values, |row| Ok(Json::at(row, 0).ok())))?;
        if let Some(searched) = known.pop().flatten() {
            return Ok(searched);
        }
        let searched = game.search_table(bank);
        let values = params![game.crc32(), bank.address.0, RELEASE, Json(&searched)];
        let statement = "REPLACE INTO findings VALUES (?, ?, ?, ?)";
        self.database.write_quietly(|sql| sql.execute(statement, values))?;
        Ok(searched)
    }
}
