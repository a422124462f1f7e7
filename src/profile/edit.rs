//! Changing a profile file without losing what its owner wrote in it.

use toml_edit::{Decor, DocumentMut, Item, RawString, Table, Value};

use super::document::Document;
use super::{SongKey, SongSettings};
use crate::error::{Error, Result};

/// What `change` makes of a profile's text. Both the old and the new text must be readable.
pub(crate) fn changed(
    before: &str,
    change: impl FnOnce(&mut DocumentMut) -> Result<()>,
) -> Result<String> {
    Document::parse(before)?;
    let mut file: DocumentMut = before.parse().map_err(Error::malformed)?;
    change(&mut file)?;
    let mut after = file.to_string();
    if before.contains("\r\n") {
        after = after.replace("\r\n", "\n").replace('\n', "\r\n");
    }
    Document::parse(&after)?;
    Ok(after)
}

/// An empty name removes the file's.
pub(crate) fn set_game_name(file: &mut DocumentMut, name: &str) {
    if name.is_empty() {
        remove(file, "name");
    } else {
        set(file, "name", name.into());
    }
}

/// Writes what differs between `old` and `new`, so that the rest stays as its owner typed it.
/// `keys` are those that may stand for the song, the preferred one first.
pub(crate) fn set_song(
    file: &mut DocumentMut,
    keys: &[SongKey],
    old: &SongSettings,
    new: &SongSettings,
) {
    let songs = section(file, "songs");
    if new.title != old.title {
        let names = section(songs, "names");
        match &new.title {
            Some(title) => set(names, &song_key(names, keys), title.into()),
            None => {
                for key in spelt_keys(names, keys) {
                    remove(names, &key);
                }
            }
        }
    }
    let all = section(songs, "settings");
    for ((name, was), (_, value)) in old.entries().into_iter().zip(new.entries()) {
        if was.map(|it| it.to_string()) == value.as_ref().map(Value::to_string) {
            continue;
        }
        match value {
            Some(value) => set(section(all, &song_key(all, keys)), name, value),
            None => {
                for key in spelt_keys(all, keys) {
                    remove(section(all, &key), name);
                }
            }
        }
    }
}

fn song_key(table: &Table, keys: &[SongKey]) -> String {
    key_meaning(table, &keys[0]).unwrap_or_else(|| keys[0].to_string())
}

fn spelt_keys(table: &Table, keys: &[SongKey]) -> Vec<String> {
    keys.iter().filter_map(|key| key_meaning(table, key)).collect()
}

pub(super) fn key_meaning<T: std::str::FromStr + PartialEq>(
    table: &Table,
    wanted: &T,
) -> Option<String> {
    let mut keys = table.iter().map(|(key, _)| key);
    keys.find(|key| key.parse().is_ok_and(|meaning: T| meaning == *wanted)).map(str::to_owned)
}

/// The table under `key`, as one with a heading. A new one shows only once it has an entry.
pub(super) fn section<'a>(parent: &'a mut Table, key: &str) -> &'a mut Table {
    if !parent.contains_table(key) {
        // The entries' values stay as they are, with the comments inside them.
        let mut comments = String::new();
        if let Some((key, Item::Value(value))) = parent.get_key_value(key) {
            gather(key.leaf_decor(), &mut comments);
            gather_between(value, &mut comments);
            gather(value.decor(), &mut comments);
        }
        let mut table =
            parent.remove(key).and_then(|item| item.into_table().ok()).unwrap_or_default();
        table.set_implicit(true);
        add_comments(&mut table, &comments);
        parent.insert(key, Item::Table(table));
    }
    parent[key].as_table_mut().expect("it was just made a table")
}

pub(super) fn set(table: &mut Table, key: &str, mut value: Value) {
    match table.get_mut(key).and_then(Item::as_value_mut) {
        Some(old) => {
            let mut inner = String::new();
            gather_within(old, &mut inner);
            *value.decor_mut() = old.decor().clone();
            *old = value;
            add_comments(table, &inner);
        }
        None => {
            remove(table, key);
            value.decor_mut().clear();
            table.insert(key, Item::Value(value));
        }
    }
}

/// Removes an entry. Its comments move above the table's heading.
pub(super) fn remove(table: &mut Table, key: &str) {
    let comments = comments_of(table, key);
    table.remove(key);
    add_comments(table, &comments);
}

fn add_comments(table: &mut Table, comments: &str) {
    if !comments.is_empty() {
        let above = table.decor().prefix().and_then(RawString::as_str).unwrap_or("\n").to_owned();
        table.decor_mut().set_prefix(above + comments);
        table.set_implicit(false);
        table.set_dotted(false);
    }
}

/// Every comment on or inside an entry, one to a line.
fn comments_of(table: &Table, key: &str) -> String {
    let mut comments = String::new();
    if let Some((key, item)) = table.get_key_value(key) {
        gather(key.leaf_decor(), &mut comments);
        if let Some(value) = item.as_value() {
            gather_within(value, &mut comments);
            gather(value.decor(), &mut comments);
        } else if let Some(inner) = item.as_table() {
            gather(inner.decor(), &mut comments);
            comments.extend(inner.iter().map(|(key, _)| comments_of(inner, key)));
        }
    }
    comments
}

/// An inline table may run over several lines, with comments on each.
fn gather_within(value: &Value, comments: &mut String) {
    gather_between(value, comments);
    if let Some(table) = value.as_inline_table() {
        for (_, inner) in table {
            gather_within(inner, comments);
        }
    }
}

fn gather_between(value: &Value, comments: &mut String) {
    let Some(table) = value.as_inline_table() else { return };
    for (key, value) in table {
        if let Some(key) = table.key(key) {
            gather(key.leaf_decor(), comments);
        }
        gather(value.decor(), comments);
    }
    gather_raw(table.trailing(), comments);
}

fn gather(decor: &Decor, comments: &mut String) {
    for raw in [decor.prefix(), decor.suffix()].into_iter().flatten() {
        gather_raw(raw, comments);
    }
}

fn gather_raw(raw: &RawString, comments: &mut String) {
    let lines = raw.as_str().unwrap_or("").lines().map(str::trim);
    comments.extend(lines.filter(|line| line.starts_with('#')).map(|line| format!("{line}\n")));
}
