//! The results of searches for effect tables, which take a while on a large ROM.

use rusqlite::params;

use super::Library;
use super::database::{Json, all};
use super::entry::GameId;
use crate::error::Result;
use crate::image::Address;

/// Another release may search better.
const RELEASE: &str = env!("CARGO_PKG_VERSION");

impl Library {
    /// What was found for this bank in the very image that the game has now.
    pub(crate) fn finding<Finding: serde::de::DeserializeOwned>(
        &self,
        game: GameId,
        bank: Address,
    ) -> Result<Option<Finding>> {
        let query = "SELECT finding FROM findings JOIN games USING (crc32)
                     WHERE id = ? AND bank = ? AND release = ?";
        let values = params![game.0, bank.0, RELEASE];
        Ok(self.database.read(|sql| all(sql, query, values, |row| Json::at(row, 0)))?.pop())
    }

    pub(crate) fn remember_finding<Finding: serde::Serialize>(
        &self,
        game: GameId,
        bank: Address,
        finding: &Finding,
    ) -> Result<()> {
        let statement = "REPLACE INTO findings SELECT crc32, ?, ?, ? FROM games WHERE id = ?";
        let values = params![bank.0, RELEASE, Json(finding), game.0];
        self.database.write_quietly(|sql| sql.execute(statement, values))?;
        Ok(())
    }
}
