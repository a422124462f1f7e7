//! The table of games.

use std::ffi::OsStr;

use rusqlite::{Connection, Params, params};

use super::database::{Json, all};
use super::entry::{GameEntry, GameId};
use super::input::Input;
use super::reading::Description;
use super::songs;

/// A game's row. An entry that cannot be read is `None` until a scan has made it again.
struct Stored {
    id: GameId,
    crc32: u32,
    entry: Option<GameEntry>,
}

fn select(sql: &Connection, condition: &str, params: impl Params) -> rusqlite::Result<Vec<Stored>> {
    let query = format!(
        "SELECT id, crc32, entry, is_gone OR is_missing FROM games JOIN inputs USING (input)
         WHERE {condition} ORDER BY id"
    );
    all(sql, &query, params, |row| {
        let id = GameId(row.get(0)?);
        let is_missing = row.get(3)?;
        let entry = Json::at(row, 2).ok().map(|entry| GameEntry { id, is_missing, ..entry });
        Ok(Stored { id, crc32: row.get(1)?, entry })
    })
}

fn entries(rows: Vec<Stored>) -> Vec<GameEntry> {
    rows.into_iter().filter_map(|row| row.entry).collect()
}

pub(super) fn listed(sql: &Connection) -> rusqlite::Result<Vec<GameEntry>> {
    select(sql, "is_listed", []).map(entries)
}

pub(super) fn by_id(sql: &Connection, id: GameId) -> rusqlite::Result<Option<GameEntry>> {
    Ok(entries(select(sql, "id = ?", [id.0])?).pop())
}

/// The games that an input holds now.
pub(super) fn of_input(sql: &Connection, input: &Input) -> rusqlite::Result<Vec<GameEntry>> {
    select(sql, "input = ? AND NOT is_gone", [Json(input)]).map(entries)
}

pub(super) fn listed_of_input(sql: &Connection, input: &Input) -> rusqlite::Result<Vec<GameEntry>> {
    select(sql, "input = ? AND is_listed", [Json(input)]).map(entries)
}

/// Whether each game of an input has an entry of which `is_current` approves.
pub(super) fn are_current(
    sql: &Connection,
    input: &Input,
    is_current: impl Fn(&GameEntry) -> bool,
) -> rusqlite::Result<bool> {
    let rows = select(sql, "input = ? AND NOT is_gone", [Json(input)])?;
    Ok(rows.iter().all(|row| row.entry.as_ref().is_some_and(&is_current)))
}

pub(super) fn input_of(sql: &Connection, id: GameId) -> rusqlite::Result<Input> {
    sql.query_one("SELECT input FROM games WHERE id = ?", [id.0], |row| Json::at(row, 0))
}

pub(super) fn set_listed(sql: &Connection, id: GameId, is_listed: bool) -> rusqlite::Result<()> {
    sql.execute("UPDATE games SET is_listed = ? WHERE id = ?", (is_listed, id.0))?;
    Ok(())
}

/// Stores a new reading of a known game, and returns its entry.
pub(super) fn update(
    sql: &Connection,
    id: GameId,
    description: Description,
) -> rusqlite::Result<GameEntry> {
    let Description { mut entry, marks, crc32 } = description;
    entry.id = id;
    for (song, id) in entry.songs.iter_mut().zip(songs::identify(sql, id, &marks)?) {
        song.id = id;
    }
    sql.execute(
        "UPDATE games SET entry = ?, crc32 = ?, is_gone = FALSE WHERE id = ?",
        params![Json(&entry), crc32, id.0],
    )?;
    Ok(entry)
}

/// Stores what was found in an input. `is_wanted` says whether a new game is listed. The games that
/// were not found again have gone, provided that the reading `is_whole` or their files are not there.
pub(super) fn record(
    sql: &Connection,
    input: &Input,
    found: Vec<Description>,
    is_whole: bool,
    is_wanted: impl Fn(&GameEntry) -> bool,
) -> rusqlite::Result<()> {
    let mut before = select(sql, "input = ?", [Json(input)])?;
    let mut elsewhere = Vec::new();
    for description in found {
        match take(&mut before, |row| is_in_same_place(row, &description.entry)) {
            Some(id) => {
                update(sql, id, description)?;
            }
            None => elsewhere.push(description),
        }
    }
    for description in elsewhere {
        let renamed = take(&mut before, |row| {
            let is_same_set =
                matches!(input, Input::Sets(_)) && shares_a_file(row, &description.entry);
            is_same_set || row.crc32 == description.crc32
        });
        let id = match renamed {
            Some(id) => id,
            None => adopt_or_insert(sql, input, &description, is_wanted(&description.entry))?,
        };
        update(sql, id, description)?;
    }
    for row in before {
        if is_whole || row.entry.as_ref().is_some_and(GameEntry::has_lost_its_files) {
            sql.execute("UPDATE games SET is_gone = TRUE WHERE id = ?", [row.id.0])?;
        }
    }
    Ok(())
}

fn take(rows: &mut Vec<Stored>, fits: impl Fn(&Stored) -> bool) -> Option<GameId> {
    let index = rows.iter().position(fits)?;
    Some(rows.remove(index).id)
}

fn is_in_same_place(row: &Stored, new: &GameEntry) -> bool {
    let Some(old) = &row.entry else { return false };
    old.path == new.path && old.member == new.member && old.code == new.code
}

fn shares_a_file(row: &Stored, new: &GameEntry) -> bool {
    row.entry.as_ref().is_some_and(|old| old.files.iter().any(|file| new.files.contains(file)))
}

/// The row of the same game at a place where it no longer is, or else a new row. So a game keeps
/// its favourites when its file is moved.
fn adopt_or_insert(
    sql: &Connection,
    input: &Input,
    description: &Description,
    is_listed: bool,
) -> rusqlite::Result<GameId> {
    let mut twins = entries(select(sql, "crc32 = ?", [description.crc32])?);
    let new = &description.entry;
    // A set may stay where it is, and still become part of the input of the folder above.
    twins.retain(|twin| twin.has_lost_its_files() || twin.location() == new.location());
    if new.files.is_empty() {
        twins.clear();
    }
    let name = |entry: &GameEntry| entry.location().file_name().map(OsStr::to_owned);
    let namesake = twins.iter().find(|twin| name(twin) == name(new));
    let Some(moved) = namesake.or(twins.first()) else {
        sql.execute(
            "INSERT INTO games (input, is_listed, crc32, entry) VALUES (?, ?, ?, '')",
            params![Json(input), is_listed, description.crc32],
        )?;
        return Ok(GameId(sql.last_insert_rowid()));
    };
    // If the old file comes back after all, it must be read as a new one.
    sql.execute(
        "UPDATE inputs SET stamp = NULL WHERE input = ?",
        [Json(input_of(sql, moved.id)?)],
    )?;
    sql.execute(
        "UPDATE games SET input = ?, is_listed = ? WHERE id = ?",
        params![Json(input), is_listed, moved.id.0],
    )?;
    Ok(moved.id)
}
