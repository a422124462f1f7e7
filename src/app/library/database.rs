//! The database file: opening it safely, and transactions.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use rusqlite::types::{Assign, FromSql, FromSqlError, FromSqlResult, ValueRef};
use rusqlite::{Connection, ErrorCode, Params, Row, ToSql, TransactionBehavior};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::error::{Error, ErrorKind, Result};
use crate::files;

const VERSION: i64 = 1;
const SCHEMA: &str = include_str!("schema.sql");
const FILE_NAME: &str = "library.sqlite";
/// How long to wait for another process, whose transactions take milliseconds.
const PATIENCE: Duration = Duration::from_secs(20);

#[derive(Debug)]
pub(super) struct Database {
    path: PathBuf,
    link: Mutex<Link>,
}

#[derive(Debug)]
struct Link {
    connection: Connection,
    /// This connection's share of `state.changes`.
    own_changes: i64,
}

/// What a file turns out to be.
enum Condition {
    New,
    Sound,
    Later(i64),
    Damaged,
}

impl Database {
    /// Opens or makes the database in `folder`. Also returns what the user should be told.
    pub(super) fn open(folder: &Path) -> Result<(Self, Vec<String>)> {
        let path = folder.join(FILE_NAME);
        let failed = |error| error_in(&path, &error);
        // Two programs that start together must not both make the file, or both set it aside.
        let _lock = files::lock_folder(folder)?;
        let mut notes = Vec::new();
        let mut connection = connect(&path).map_err(failed)?;
        let condition = examine(&connection).map_err(failed)?;
        match condition {
            Condition::New | Condition::Sound => {}
            Condition::Later(version) => {
                let message = format!(
                    "a later gaxdeck made this library (version {version}, and this one reads \
                     version {VERSION}), so it is left alone"
                );
                return Err(Error::unsupported(message).in_file(path));
            }
            Condition::Damaged => {
                drop(connection);
                let kept = set_aside(&path).map_err(|error| Error::from(error).in_file(&path))?;
                notes.push(format!(
                    "The library was damaged, so a new one was started. The old one is kept as {}",
                    kept.display()
                ));
                connection = connect(&path).map_err(failed)?;
            }
        }
        // With a log, readers do not wait for writers, and a commit outlasts a crash without a sync.
        connection.pragma_update(None, "journal_mode", "WAL").map_err(failed)?;
        if !matches!(condition, Condition::Sound) {
            create_tables(&mut connection).map_err(failed)?;
        }
        let database = Self::new(path, connection);
        // Nothing can be played from a library that takes no change, so that must show at once.
        database.write_quietly(|_| Ok(()))?;
        Ok((database, notes))
    }

    pub(super) fn in_memory() -> Result<Self> {
        let path = PathBuf::from("the library");
        let connection = empty_library().map_err(|error| error_in(&path, &error))?;
        Ok(Self::new(path, connection))
    }

    fn new(path: PathBuf, connection: Connection) -> Self {
        Self { path, link: Mutex::new(Link { connection, own_changes: 0 }) }
    }

    fn link(&self) -> MutexGuard<'_, Link> {
        self.link.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Reads from one state of the database, whatever other processes do meanwhile.
    pub(super) fn read<T>(&self, work: impl Work<T>) -> Result<T> {
        let mut link = self.link();
        let outcome = link.connection.transaction().and_then(|transaction| work(&transaction));
        outcome.map_err(|error| error_in(&self.path, &error))
    }

    /// Changes what could be found again by reading the games. A power cut may undo it.
    pub(super) fn write<T>(&self, work: impl Work<T>) -> Result<T> {
        self.change("NORMAL", 1, work)
    }

    /// Changes the user's own data, which is on the disk when this returns.
    pub(super) fn save<T>(&self, work: impl Work<T>) -> Result<T> {
        self.change("FULL", 1, work)
    }

    /// As [`Self::write`], for what is no news to other processes.
    pub(super) fn write_quietly<T>(&self, work: impl Work<T>) -> Result<T> {
        self.change("NORMAL", 0, work)
    }

    fn change<T>(&self, synchronous: &str, changes: i64, work: impl Work<T>) -> Result<T> {
        let mut link = self.link();
        let transact = |connection: &mut Connection| {
            connection.pragma_update(None, "synchronous", synchronous)?;
            let transaction =
                connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
            let value = work(&transaction)?;
            transaction.execute("UPDATE state SET changes = changes + ?", [changes])?;
            transaction.commit()?;
            Ok(value)
        };
        let value = transact(&mut link.connection).map_err(|error| error_in(&self.path, &error))?;
        link.own_changes += changes;
        Ok(value)
    }

    /// Moves the log into the file, as closing the last connection would.
    pub(super) fn empty_log(&self) -> Result<()> {
        let link = self.link();
        (link.connection)
            .query_one("PRAGMA wal_checkpoint(TRUNCATE)", [], |_| Ok(()))
            .map_err(|error| error_in(&self.path, &error))
    }

    pub(super) fn changes_by_others(&self) -> Result<i64> {
        let link = self.link();
        let all: i64 = (link.connection)
            .query_one("SELECT changes FROM state", [], |row| row.get(0))
            .map_err(|error| error_in(&self.path, &error))?;
        Ok(all - link.own_changes)
    }
}

/// The body of a transaction.
pub(super) trait Work<T>: FnOnce(&Connection) -> rusqlite::Result<T> {}

impl<T, F: FnOnce(&Connection) -> rusqlite::Result<T>> Work<T> for F {}

fn error_in(path: &Path, error: &rusqlite::Error) -> Error {
    let kind = match error.sqlite_error_code() {
        Some(ErrorCode::DiskFull) => io::ErrorKind::StorageFull,
        _ => io::ErrorKind::Other,
    };
    Error::new(ErrorKind::Io(kind), error).in_file(path)
}

fn connect(path: &Path) -> rusqlite::Result<Connection> {
    let connection = Connection::open(path)?;
    connection.busy_timeout(PATIENCE)?;
    connection.pragma_update(None, "foreign_keys", true)?;
    Ok(connection)
}

fn empty_library() -> rusqlite::Result<Connection> {
    let mut connection = connect(Path::new(":memory:"))?;
    create_tables(&mut connection)?;
    Ok(connection)
}

fn create_tables(connection: &mut Connection) -> rusqlite::Result<()> {
    let transaction = connection.transaction()?;
    transaction.execute_batch(SCHEMA)?;
    transaction.pragma_update(None, "user_version", VERSION)?;
    transaction.commit()
}

fn examine(connection: &Connection) -> rusqlite::Result<Condition> {
    let is_damage = |error: &rusqlite::Error| {
        let code = error.sqlite_error_code();
        matches!(code, Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase))
    };
    match condition(connection) {
        Err(error) if is_damage(&error) => Ok(Condition::Damaged),
        other => other,
    }
}

fn condition(connection: &Connection) -> rusqlite::Result<Condition> {
    let version: i64 = connection.pragma_query_value(None, "user_version", |row| row.get(0))?;
    if version > VERSION {
        return Ok(Condition::Later(version));
    }
    let columns = column_names(connection)?;
    if version == 0 && columns.is_empty() {
        return Ok(Condition::New);
    }
    let has_every_column = column_names(&empty_library()?)?.iter().all(|it| columns.contains(it));
    let verdict: String =
        connection.query_row("PRAGMA integrity_check(1)", [], |row| row.get(0))?;
    let count_states = || connection.query_one("SELECT count(*) FROM state", [], |row| row.get(0));
    let is_sound =
        version == VERSION && has_every_column && verdict == "ok" && count_states() == Ok(1);
    Ok(if is_sound { Condition::Sound } else { Condition::Damaged })
}

/// Each as `table.column`.
fn column_names(connection: &Connection) -> rusqlite::Result<Vec<Vec<u8>>> {
    let query = "SELECT CAST(tables.name || '.' || columns.name AS BLOB)
                 FROM sqlite_schema AS tables, pragma_table_info(tables.name) AS columns
                 WHERE tables.type = 'table'";
    all(connection, query, [], |row| row.get(0))
}

/// Gives a database and its log a name that is free, and returns it.
fn set_aside(path: &Path) -> io::Result<PathBuf> {
    let named = |number: u32| path.with_file_name(format!("library-damaged-{number}.sqlite"));
    let mut number = 1;
    while named(number).try_exists()? {
        number += 1;
    }
    let kept = named(number);
    for extension in ["sqlite-wal", "sqlite-shm", "sqlite"] {
        let part = path.with_extension(extension);
        if part.try_exists()? {
            fs::rename(part, kept.with_extension(extension))?;
        }
    }
    Ok(kept)
}

/// What `read` makes of each row of a query.
pub(super) fn all<T>(
    sql: &Connection,
    query: &str,
    params: impl Params,
    read: impl FnMut(&Row<'_>) -> rusqlite::Result<T>,
) -> rusqlite::Result<Vec<T>> {
    sql.prepare_cached(query)?.query_map(params, read)?.collect()
}

/// A value in a column of JSON.
///
/// SQLite cannot tell that such text is damaged, unless an index has a copy. So readers take what
/// they cannot parse for absent, and it is made again.
pub(super) struct Json<T>(pub(super) T);

impl<T: DeserializeOwned> Json<T> {
    /// The value in a row's column.
    pub(super) fn at(row: &Row<'_>, column: usize) -> rusqlite::Result<T> {
        let Self(value) = row.get(column)?;
        Ok(value)
    }
}

impl<T: Serialize> ToSql for Json<T> {
    fn to_sql(&self, column: Assign) -> rusqlite::Result<()> {
        match serde_json::to_string(&self.0) {
            Ok(text) => text.to_sql(column),
            Err(error) => Err(rusqlite::Error::ToSqlConversionFailure(error.into())),
        }
    }
}

impl<T: DeserializeOwned> FromSql for Json<T> {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        serde_json::from_slice(value.as_bytes()?).map(Self).map_err(FromSqlError::other)
    }
}
