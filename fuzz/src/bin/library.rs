//! The library's database: either the whole file, or the text in its columns of JSON, whose damage
//! SQLite cannot see.

#![no_main]

use std::path::Path;

use rusqlite::Connection;

const SOUND: &[u8] = include_bytes!("../../../tests/fixtures/library-1/library.sqlite");
const EDITS: [&str; 4] = [
    "UPDATE games SET entry = ? WHERE id = 2",
    "UPDATE inputs SET problems = ?",
    "UPDATE state SET listening = ?",
    "INSERT OR IGNORE INTO roots VALUES (?)",
];

fn write_database(file: &Path, bytes: &[u8]) {
    if bytes.starts_with(b"SQLite") {
        return std::fs::write(file, bytes).unwrap();
    }
    std::fs::write(file, SOUND).unwrap();
    let connection = Connection::open(file).unwrap();
    for edit in EDITS {
        connection.execute(edit, [&*String::from_utf8_lossy(bytes)]).unwrap();
    }
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let folder = tempfile::tempdir().unwrap();
    write_database(&folder.path().join("library.sqlite"), bytes);
    let _ = gaxdeck::fuzzing::use_library(folder.path());
});
