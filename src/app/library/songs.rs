//! Knowing a game's songs again after it has changed.

use std::collections::{HashMap, VecDeque};

use rusqlite::{Connection, params};

use super::database::all;
use super::entry::{GameId, SongId};
use crate::game::Track;

/// What tells a song from the others of its game. Any one of these may change.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(super) struct Marks {
    minigsf: Option<String>,
    /// The title in the song's own data, on which a profile has no say. It may be empty.
    title: String,
    address: u32,
}

/// How many kinds of [`Likeness`] there are.
const RANKS: usize = 4;

/// A way in which two songs can be alike.
#[derive(Debug, PartialEq, Eq, Hash)]
enum Likeness<'a> {
    Whole(&'a Marks),
    Minigsf(&'a str),
    Title(&'a str),
    Address(u32),
}

impl Marks {
    pub(super) fn of(track: &Track) -> Self {
        Self {
            minigsf: track.rip.as_ref().map(|rip| rip.file_name.to_string_lossy().into_owned()),
            title: track.song.title.trim().to_owned(),
            address: track.song.address.0,
        }
    }

    /// The surest first. An edit of a project moves songs and keeps their titles, and a new title
    /// for a song or its minigsf keeps the address.
    fn likenesses(&self) -> [Option<Likeness<'_>>; RANKS] {
        let title = if self.title.is_empty() { None } else { Some(Likeness::Title(&self.title)) };
        [
            Some(Likeness::Whole(self)),
            self.minigsf.as_deref().map(Likeness::Minigsf),
            title,
            Some(Likeness::Address(self.address)),
        ]
    }
}

/// For each of `new`, the row of the song in `old` that it is.
fn pair(old: &[(i64, Marks)], new: &[Marks]) -> Vec<Option<i64>> {
    let mut rows = vec![None; new.len()];
    let mut is_taken = vec![false; old.len()];
    for rank in 0..RANKS {
        let mut free: HashMap<Likeness<'_>, VecDeque<usize>> = HashMap::new();
        for (index, (_, marks)) in old.iter().enumerate() {
            if !is_taken[index]
                && let Some(likeness) = marks.likenesses()[rank].take()
            {
                free.entry(likeness).or_default().push_back(index);
            }
        }
        for (row, marks) in rows.iter_mut().zip(new) {
            if row.is_none()
                && let Some(likeness) = marks.likenesses()[rank].take()
                && let Some(index) = free.get_mut(&likeness).and_then(VecDeque::pop_front)
            {
                is_taken[index] = true;
                *row = Some(old[index].0);
            }
        }
    }
    rows
}

/// The id of each song: the one that it had before, or else a new one.
pub(super) fn identify(
    sql: &Connection,
    game: GameId,
    songs: &[Marks],
) -> rusqlite::Result<Vec<SongId>> {
    let query = "SELECT id, minigsf, title, address FROM songs WHERE game = ? ORDER BY id";
    let old = all(sql, query, [game.0], |row| {
        // Damaged text is one mark fewer.
        let minigsf = row.get(1).unwrap_or_default();
        let title = row.get(2).unwrap_or_default();
        Ok((row.get(0)?, Marks { minigsf, title, address: row.get(3)? }))
    })?;
    let mut store = sql.prepare_cached(
        "INSERT INTO songs VALUES (?1, ?2, ?3, ?4, ?5)
         ON CONFLICT DO UPDATE SET minigsf = ?3, title = ?4, address = ?5 RETURNING id",
    )?;
    let mut ids = Vec::new();
    for (marks, known) in songs.iter().zip(pair(&old, songs)) {
        let values = params![known, game.0, marks.minigsf, marks.title, marks.address];
        ids.push(SongId { game, row: store.query_one(values, |row| row.get(0))? });
    }
    Ok(ids)
}
