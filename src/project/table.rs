//! The effect table's file. It is a profile too, so `--profile` applies it to a packed image.

use serde::Deserialize;

use super::fields::{Document, toml_fault};
use super::folder::TextFile;
use super::notation::{Keys, quoted};
use crate::error::Result;
use crate::fx::{Row, Table, TableDefinition};

pub(super) fn read(file: &TextFile) -> Result<Table> {
    #[derive(Deserialize)]
    struct Written {
        effects: TableDefinition,
    }
    let document = Document::parse(file)?;
    let fields = document.fields(&["format", "effects"])?;
    fields.read("format", |it| super::load::check_format(it, 1))?;
    // A layout would have no ROM to read.
    fields.require("effects", "{ rows = {} }")?.fields(&["rows", "names"])?;
    let Written { effects } = toml::from_str(&file.text).map_err(|it| toml_fault(file, &it))?;
    Ok(effects.rows.unwrap_or_default().named(&effects.names))
}

pub(super) fn text(table: &Table) -> String {
    let mut rows = Keys::default();
    table.rows().iter().for_each(|it| rows.set(&it.game.to_string(), row(it)));
    format!("format = {}\n\n[effects.rows]\n{}", 1, rows.lines())
}

fn row(row: &Row) -> String {
    let mut keys = Keys::default();
    keys.set("bank", row.bank.map_or(quoted("none"), |number| number.to_string()));
    let settings = [
        ("priority", row.priority.map(|it| it.to_string())),
        ("volume", row.volume.map(|it| it.to_string())),
        ("note", row.note.map(|it| it.to_string())),
        ("voice", row.voice.map(|it| it.to_string())),
        ("name", row.name.as_deref().map(quoted)),
    ];
    for (key, value) in settings {
        value.into_iter().for_each(|value| keys.set(key, value));
    }
    keys.inline()
}
