//! Changing a profile file without losing what its owner wrote in it.

use std::path::Path;

use serde::Serialize;
use toml_edit::{Decor, DocumentMut, Item, RawString, Table, Value};

use super::document::{self, Document};
use crate::error::{Error, Result};
use crate::files::{self, Overwrite};
use crate::fx::{GameNumber, TableDefinition};
use crate::image::Address;

/// Applies `change` to the file as it is now, or to `new_text` if there is none.
pub(super) fn rewrite(
    path: &Path,
    new_text: impl FnOnce() -> String,
    change: impl FnOnce(&mut DocumentMut) -> Result<()>,
) -> Result<Document> {
    let before = if path.exists() { document::read(path)? } else { new_text() };
    Document::parse(&before)?;
    let mut file: DocumentMut = before.parse().map_err(Error::malformed)?;
    change(&mut file)?;
    let mut after = file.to_string();
    if before.contains("\r\n") {
        after = after.replace("\r\n", "\n").replace('\n', "\r\n");
    }
    let saved = Document::parse(&after)?;
    if let Some(folder) = path.parent().filter(|folder| *folder != Path::new("")) {
        files::create_folder(folder)?;
    }
    files::write(path, after.as_bytes(), Overwrite::Replace)?;
    Ok(saved)
}

pub(super) fn set_song_name(file: &mut DocumentMut, song: Address, name: &str) -> Result<()> {
    let names = section(section(file, "songs"), "names");
    let key = key_meaning(names, &song).unwrap_or_else(|| song.to_string());
    if name.is_empty() {
        remove(names, &key);
    } else {
        set(names, &key, name.into());
    }
    Ok(())
}

pub(super) fn set_table(file: &mut DocumentMut, table: &TableDefinition) -> Result<()> {
    let mut text = String::new();
    table.serialize(toml::ser::ValueSerializer::new(&mut text)).map_err(Error::malformed)?;
    let written: Value = text.parse().map_err(Error::malformed)?;
    let effects = section(file, "effects");
    for part in ["layout", "rows"] {
        let Some(new) = written.as_inline_table().and_then(|all| all.get(part)?.as_inline_table())
        else {
            remove(effects, part);
            continue;
        };
        let old = section(effects, part);
        old.set_implicit(false);
        let keys: Vec<_> = new.iter().map(|(key, _)| same_key(old, key)).collect();
        let stale = old.iter().map(|(key, _)| key.to_owned()).filter(|key| !keys.contains(key));
        for key in stale.collect::<Vec<_>>() {
            remove(old, &key);
        }
        for (key, (_, value)) in keys.iter().zip(new) {
            set(old, key, value.clone());
        }
    }
    set_effect_names(effects, table);
    Ok(())
}

fn set_effect_names(effects: &mut Table, table: &TableDefinition) {
    let names = section(effects, "names");
    // An old entry here would hide the name that a row brings.
    for row in table.rows.iter().flat_map(|rows| rows.rows()).filter(|row| row.name.is_some()) {
        if let Some(key) = key_meaning(names, &row.game) {
            remove(names, &key);
        }
    }
    for (game, name) in &table.names {
        set(names, &same_key(names, &game.to_string()), name.into());
    }
}

/// The key as the file spells it: a number may be there in hex.
fn same_key(table: &Table, key: &str) -> String {
    let number = key.parse::<GameNumber>().ok().filter(|_| !table.contains_key(key));
    number.and_then(|number| key_meaning(table, &number)).unwrap_or_else(|| key.to_owned())
}

fn key_meaning<T: std::str::FromStr + PartialEq>(table: &Table, wanted: &T) -> Option<String> {
    let mut keys = table.iter().map(|(key, _)| key);
    keys.find(|key| key.parse().is_ok_and(|meaning: T| meaning == *wanted)).map(str::to_owned)
}

/// The table under `key`, as one with a heading. A new one shows only once it has an entry.
fn section<'a>(parent: &'a mut Table, key: &str) -> &'a mut Table {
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

fn set(table: &mut Table, key: &str, mut value: Value) {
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
fn remove(table: &mut Table, key: &str) {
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
    value
        .as_inline_table()
        .into_iter()
        .flatten()
        .for_each(|(_, inner)| gather_within(inner, comments));
}

fn gather_between(value: &Value, comments: &mut String) {
    let Some(table) = value.as_inline_table() else { return };
    for (key, value) in table {
        table.key(key).into_iter().for_each(|key| gather(key.leaf_decor(), comments));
        gather(value.decor(), comments);
    }
    gather_raw(table.trailing(), comments);
}

fn gather(decor: &Decor, comments: &mut String) {
    decor.prefix().into_iter().chain(decor.suffix()).for_each(|raw| gather_raw(raw, comments));
}

fn gather_raw(raw: &RawString, comments: &mut String) {
    let lines = raw.as_str().unwrap_or("").lines().map(str::trim);
    comments.extend(lines.filter(|line| line.starts_with('#')).map(|line| format!("{line}\n")));
}
