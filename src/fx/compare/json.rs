//! A comparison as JSON.

use serde_json::{Value, json};

use super::Comparison;
use crate::fx::Effects;

impl Comparison {
    /// The games and their matches, with the views by sound and by game number.
    pub fn to_json(&self) -> Value {
        let games: Vec<_> = self.games.iter().map(game).collect();
        if games.len() == 2 {
            return json!({
                "games": games,
                "matches": self.matches(0, 1),
                "changes": self.changes(0, 1),
                "rows": self.rows(0, 1),
            });
        }
        let pair = |(a, b)| json!({ "a": a, "b": b, "matches": self.matches(a, b) });
        json!({
            "games": games,
            "pairs": self.pairs().map(pair).collect::<Vec<_>>(),
            "groups": self.groups(),
            "rows": self.row_groups(),
        })
    }
}

/// It leaves out where the table came from, so that saving a found table changes nothing here.
fn game(game: &Effects) -> Value {
    json!({
        "file": game.file.to_string_lossy(),
        "name": game.name,
        "crc32": game.crc32.map(|crc32| format!("{crc32:08x}")),
        "effects": game.bank.effects().count(),
        "has_table": game.has_table,
    })
}
