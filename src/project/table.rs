//! The effect table's file. It is a profile too, so it can be applied to a packed image.

use serde::Deserialize;
use toml::Spanned;

use super::notation::{Keys, quoted};
use super::text::TextFile;
use crate::error::Result;
use crate::fx::{Row, Table, TableDefinition};
use crate::profile::Profile;

/// Rows with their names mean the same in every format, so the oldest is written.
const WRITTEN_FORMAT: u32 = 1;
/// Games write 256 for full, and the driver takes anything above 255 for that.
const LOUDEST_PLAIN_VOLUME: u32 = 256;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Written {
    #[serde(rename = "format")]
    _format: Option<u32>,
    effects: Spanned<TableDefinition>,
}

pub(super) fn read(file: &TextFile, warnings: &mut Vec<String>) -> Result<TableDefinition> {
    file.format("table", Profile::FORMAT)?;
    let Written { effects, .. } = file.toml()?;
    let definition = effects.get_ref();
    if definition.layout.is_some() {
        return Err(file.expected(&effects, "only rows and names, as a layout has no ROM to read"));
    }
    for row in definition.rows.iter().flat_map(Table::rows) {
        if let Some(volume) = row.volume.filter(|&volume| volume > LOUDEST_PLAIN_VOLUME) {
            let doubt = format!("row {} has a volume of {volume}, which counts as 255", row.game);
            warnings.push(file.fault(file.of(&effects), doubt).to_string());
        }
    }
    Ok(effects.into_inner())
}

pub(super) fn text(table: &Table) -> String {
    let mut rows = Keys::default();
    for it in table.rows() {
        rows.set(&it.game.to_string(), row(it));
    }
    format!("format = {WRITTEN_FORMAT}\n\n[effects.rows]\n{}", rows.lines())
}

fn row(row: &Row) -> String {
    let mut keys = Keys::default();
    keys.set("bank", row.bank.map_or(quoted("none"), |number| number.to_string()));
    keys.set_some("priority", row.priority);
    keys.set_some("volume", row.volume);
    keys.set_some("note", row.note);
    keys.set_some("voice", row.voice);
    keys.set_some("name", row.name.as_deref().map(quoted));
    keys.inline()
}
