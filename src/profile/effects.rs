//! The `[effects]` section: laying it over another layer's, and writing it.
//!
//! Format 1 had one list of names. It named rows where the layers up to that file had a table, and
//! effects by bank number where they had none. Format 2 has `names` for rows and `bank_names` for
//! effects, so that a name stays with its sound when a table comes or goes.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use toml_edit::{DocumentMut, Item, Table, Value};

use super::Profile;
use super::edit::{key_meaning, remove, section, set};
use crate::error::{Error, Result};
use crate::fx::{GameNumber, TableDefinition};
use crate::gax::BankNumber;
use crate::stored;

/// The first format that has `bank_names`.
const NAMES_APART: u32 = 2;

type Names = BTreeMap<GameNumber, String>;

/// Lays the section of a file with this `format` over those of the weaker layers.
pub(super) fn lay_over(under: &mut TableDefinition, mut top: TableDefinition, format: u32) {
    let has_rows = if top.states_table() { top.has_rows() } else { under.has_rows() };
    if format < NAMES_APART && !has_rows {
        for (number, name) in std::mem::take(&mut top.names) {
            match u8::try_from(number.0) {
                Ok(effect @ 1..) => _ = top.bank_names.entry(BankNumber(effect)).or_insert(name),
                // No effect has that number, so it can only have been meant for a row.
                _ => _ = top.names.insert(number, name),
            }
        }
    }
    under.overlay(top);
}

/// The section as `file` has it, whatever its format.
pub(crate) fn read(file: &DocumentMut) -> Result<TableDefinition> {
    #[derive(Deserialize)]
    struct File {
        #[serde(default)]
        effects: TableDefinition,
    }
    let File { effects } = stored::from_toml(&file.to_string())?;
    Ok(effects)
}

/// Makes `file`, the strongest layer of `profile`, put `wanted` in force. Its comments stay.
pub(crate) fn write(
    file: &mut DocumentMut,
    profile: &Profile,
    wanted: &TableDefinition,
) -> Result<()> {
    let mut in_force = profile.effects().clone().with_names_apart();
    upgrade(file, in_force.has_rows());
    let effects = section(file, "effects");
    if let Some(bank) = wanted.fx_bank {
        in_force = in_force.for_bank(bank);
        set(effects, "fx_bank", bank.to_string().into());
    }
    // A built-in table is not copied, so that a later correction of it still reaches the user.
    let is_inherited = profile.effects_file().is_none() && wanted.has_same_table(&in_force);
    if !is_inherited {
        write_table(effects, wanted)?;
    }
    let no_names = Names::new();
    let inherited = if is_inherited && in_force.has_rows() { &in_force.names } else { &no_names };
    write_names(section(effects, "names"), inherited, &wanted.names);
    let [before, after] = [&in_force, wanted].map(|table| {
        let entry =
            |(effect, name): (&BankNumber, &String)| (GameNumber(effect.0.into()), name.clone());
        table.bank_names.iter().map(entry).collect::<Names>()
    });
    write_names(section(effects, "bank_names"), &before, &after);
    Ok(())
}

/// Brings a file of format 1 to format 2. `has_rows` says whether a table is in force with it.
fn upgrade(file: &mut DocumentMut, has_rows: bool) {
    let format = file.get("format").and_then(Item::as_integer).unwrap_or(1);
    if format >= NAMES_APART.into() {
        return;
    }
    set(file, "format", i64::from(NAMES_APART).into());
    if has_rows {
        return;
    }
    let effects = section(file, "effects");
    let mut names = std::mem::take(section(effects, "names"));
    let bank_names = section(effects, "bank_names");
    // The whole list moves, so that each name keeps its comments.
    for (key, item) in bank_names.iter() {
        let key = same_key(&names, key);
        names.insert(&key, item.clone());
    }
    *bank_names = names;
    section(effects, "names").set_implicit(true);
}

fn write_table(effects: &mut Table, table: &TableDefinition) -> Result<()> {
    let mut text = String::new();
    table.serialize(toml::ser::ValueSerializer::new(&mut text)).map_err(Error::malformed)?;
    let written: Value = text.parse().map_err(Error::malformed)?;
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
            if !old.get(key).and_then(Item::as_value).is_some_and(|old| means_the_same(old, value))
            {
                set(old, key, value.clone());
            }
        }
    }
    Ok(())
}

/// Whether two values differ at most in how they are written, as `0xFFFF` and `65535` do.
fn means_the_same(a: &Value, b: &Value) -> bool {
    let meaning =
        |value: &Value| value.clone().decorated("", "").to_string().parse::<toml::Value>();
    matches!((meaning(a), meaning(b)), (Ok(a), Ok(b)) if a == b)
}

/// Makes a list give the `wanted` names. It leaves out those that are `inherited` as they are.
fn write_names(list: &mut Table, inherited: &Names, wanted: &Names) {
    let key_of = |(key, _): (&str, _)| Some((key.parse::<GameNumber>().ok()?, key.to_owned()));
    let listed: BTreeMap<_, _> = list.iter().filter_map(key_of).collect();
    for (number, key) in &listed {
        match wanted.get(number) {
            Some(name) if list[key.as_str()].as_str() == Some(name) => {}
            Some(name) => set(list, key, name.into()),
            None => remove(list, key),
        }
    }
    for (number, name) in wanted {
        if !listed.contains_key(number) && inherited.get(number) != Some(name) {
            set(list, &number.to_string(), name.into());
        }
    }
    // An empty name hides a weaker layer's.
    for number in inherited.keys() {
        if !listed.contains_key(number) && !wanted.contains_key(number) {
            set(list, &number.to_string(), "".into());
        }
    }
}

/// The key as the file spells it: a number may be there in hex.
fn same_key(table: &Table, key: &str) -> String {
    match key.parse::<GameNumber>() {
        Ok(number) if !table.contains_key(key) => {
            key_meaning(table, &number).unwrap_or_else(|| key.to_owned())
        }
        _ => key.to_owned(),
    }
}
