//! The `[effects]` section: laying it over another layer's, and writing it.

use serde::Serialize;
use toml_edit::{DocumentMut, Table, Value};

use super::edit::{key_meaning, remove, section, set};
use crate::error::{Error, Result};
use crate::fx::{GameNumber, TableDefinition};

/// Lays the section of a file with this `format` over those of the weaker layers.
pub(super) fn lay_over(under: &mut TableDefinition, top: TableDefinition, _format: u32) {
    under.overlay(top);
}

pub(crate) fn set_table(file: &mut DocumentMut, table: &TableDefinition) -> Result<()> {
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
