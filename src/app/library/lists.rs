//! Favourites and named playlists.
//!
//! Each edit starts from what is stored, so two workstations do not undo each other's.

use rusqlite::{Connection, Row};

use super::Library;
use super::database::all;
use super::entry::{GameId, SongId};
use crate::error::{Error, Result};

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Playlist {
    pub(crate) name: String,
    pub(crate) songs: Vec<SongId>,
}

impl Library {
    /// In the order in which they were chosen.
    pub(crate) fn favourites(&self) -> Result<Vec<SongId>> {
        let query = "SELECT game, song FROM favourites JOIN songs ON id = song ORDER BY place";
        self.database.read(|sql| all(sql, query, [], song_id))
    }

    pub(crate) fn set_favourite(&self, song: SongId, is_favourite: bool) -> Result<()> {
        let statement = if is_favourite {
            "INSERT OR IGNORE INTO favourites (song) VALUES (?)"
        } else {
            "DELETE FROM favourites WHERE song = ?"
        };
        self.database.save(|sql| sql.execute(statement, [song.row]))?;
        Ok(())
    }

    /// By name.
    pub(crate) fn playlists(&self) -> Result<Vec<Playlist>> {
        self.database.read(|sql| {
            let mut names = names(sql)?;
            names
                .sort_by(|a, b| alphanumeric_sort::compare_str(a.to_lowercase(), b.to_lowercase()));
            names
                .into_iter()
                .map(|name| Ok(Playlist { songs: songs_of(sql, &name)?, name }))
                .collect()
        })
    }

    /// Makes a playlist, and returns its name, which has a number if `name` was taken by one
    /// with other songs.
    pub(crate) fn create_playlist(&self, name: &str, songs: &[SongId]) -> Result<String> {
        let name = checked(name)?;
        self.database.save(|sql| {
            let taken = names(sql)?;
            let mut free = name.to_owned();
            let mut copy = 1;
            while taken.contains(&free) && songs_of(sql, &free)? != songs {
                copy += 1;
                free = format!("{name} ({copy})");
            }
            store(sql, &free, songs)?;
            Ok(free)
        })
    }

    /// Makes the playlist if there is none of that name.
    pub(crate) fn add_to_playlist(&self, name: &str, added: &[SongId]) -> Result<()> {
        self.edit_playlist(checked(name)?, |songs| songs.extend(added))
    }

    /// Removes `song`, which was seen at `index`.
    pub(crate) fn remove_from_playlist(
        &self,
        name: &str,
        index: usize,
        song: SongId,
    ) -> Result<()> {
        self.edit_playlist(name, |songs| {
            if let Some(index) = nearest(songs, song, index) {
                songs.remove(index);
            }
        })
    }

    /// Moves `song`, which was seen at `from`.
    pub(crate) fn move_in_playlist(
        &self,
        name: &str,
        from: usize,
        to: usize,
        song: SongId,
    ) -> Result<()> {
        self.edit_playlist(name, |songs| {
            if let Some(from) = nearest(songs, song, from) {
                songs.remove(from);
                songs.insert(to.min(songs.len()), song);
            }
        })
    }

    pub(crate) fn rename_playlist(&self, old: &str, new: &str) -> Result<()> {
        let new = checked(new)?;
        let statement = "UPDATE OR IGNORE playlists SET name = ? WHERE name = ?";
        match self.database.save(|sql| sql.execute(statement, [new, old]))? {
            0 => Err(Error::request(format!("there is a playlist called `{new}` already"))),
            _ => Ok(()),
        }
    }

    pub(crate) fn delete_playlist(&self, name: &str) -> Result<()> {
        self.database.save(|sql| sql.execute("DELETE FROM playlists WHERE name = ?", [name]))?;
        Ok(())
    }

    fn edit_playlist(&self, name: &str, edit: impl FnOnce(&mut Vec<SongId>)) -> Result<()> {
        self.database.save(|sql| {
            let mut songs = songs_of(sql, name)?;
            edit(&mut songs);
            store(sql, name, &songs)
        })
    }
}

fn checked(name: &str) -> Result<&str> {
    match name.trim() {
        "" => Err(Error::request("a playlist needs a name")),
        name => Ok(name),
    }
}

/// Where `song` is, if another workstation has moved it from `index`.
fn nearest(songs: &[SongId], song: SongId, index: usize) -> Option<usize> {
    (0..songs.len()).filter(|&at| songs[at] == song).min_by_key(|at| at.abs_diff(index))
}

fn song_id(row: &Row<'_>) -> rusqlite::Result<SongId> {
    Ok(SongId { game: GameId(row.get(0)?), row: row.get(1)? })
}

fn names(sql: &Connection) -> rusqlite::Result<Vec<String>> {
    all(sql, "SELECT name FROM playlists", [], |row| row.get(0))
}

fn songs_of(sql: &Connection, name: &str) -> rusqlite::Result<Vec<SongId>> {
    let query = "SELECT game, song FROM playlist_songs JOIN songs ON id = song
                 WHERE playlist = ? ORDER BY place";
    all(sql, query, [name], song_id)
}

fn store(sql: &Connection, name: &str, songs: &[SongId]) -> rusqlite::Result<()> {
    sql.execute("INSERT OR IGNORE INTO playlists VALUES (?)", [name])?;
    sql.execute("DELETE FROM playlist_songs WHERE playlist = ?", [name])?;
    let mut insert = sql.prepare("INSERT INTO playlist_songs VALUES (?, ?, ?)")?;
    for (place, song) in (1_i64..).zip(songs) {
        insert.execute((name, place, song.row))?;
    }
    Ok(())
}
