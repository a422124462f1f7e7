//! A comparison as CSV.

use serde::Serialize;

use super::{Comparison, Member, View};
use crate::fx::Row;
use crate::fx::table::Csv;

impl Comparison {
    /// One view of the comparison as CSV.
    pub fn to_csv(&self, view: View) -> String {
        match (view, self.games.len()) {
            (View::Sound, 2) => self.changes_csv(),
            (View::Sound, _) => self.groups_csv(),
            (View::Number, 2) => self.rows_csv(),
            (View::Number, _) => self.row_groups_csv(),
        }
    }

    fn changes_csv(&self) -> String {
        let mut csv =
            Csv::new("status,a_game,a_bank,a_name,b_game,b_bank,b_name,kind,differs,unused_in");
        for change in self.changes(0, 1) {
            let mut cells = vec![word(change.status)];
            cells.extend(self.member_cells(change.a.as_ref()));
            cells.extend(self.member_cells(change.b.as_ref()));
            cells.extend([word(change.kind), change.differs.join(", "), word(change.unused_in)]);
            csv.row(cells);
        }
        csv.finish()
    }

    fn groups_csv(&self) -> String {
        let mut csv = Csv::new("sound,games,kind,title,game,bank,name");
        for (number, group) in (1_usize..).zip(self.groups()) {
            for member in &group.members {
                let mut cells = vec![
                    number.to_string(),
                    group.game_count().to_string(),
                    word(group.kind),
                    Csv::text(&self.games[member.side].name),
                ];
                cells.extend(self.member_cells(Some(member)));
                csv.row(cells);
            }
        }
        csv.finish()
    }

    fn rows_csv(&self) -> String {
        let mut csv = Csv::new("game,status,a_bank,a_name,b_bank,b_name,kind,differs");
        for change in self.rows(0, 1) {
            let mut cells = vec![change.game.to_string(), word(change.status)];
            cells.extend(row_cells(change.a.as_ref()));
            cells.extend(row_cells(change.b.as_ref()));
            cells.extend([word(change.kind), change.differs.join(", ")]);
            csv.row(cells);
        }
        csv.finish()
    }

    fn row_groups_csv(&self) -> String {
        let mut csv = Csv::new("game,status,title,bank,name");
        for group in self.row_groups() {
            for game in &self.games {
                let mut cells =
                    vec![group.game.to_string(), word(group.status), Csv::text(&game.name)];
                cells.extend(row_cells(game.table.row(group.game)));
                csv.row(cells);
            }
        }
        csv.finish()
    }

    fn member_cells(&self, member: Option<&Member>) -> [String; 3] {
        let Some(member) = member else { return Default::default() };
        let game = if self.games[member.side].has_table { member.game } else { None };
        let name = member.name.as_deref().unwrap_or("");
        [Csv::number(game), member.bank.to_string(), Csv::text(name)]
    }
}

fn row_cells(row: Option<&Row>) -> [String; 2] {
    let Some(row) = row else { return Default::default() };
    [row.bank_text(), Csv::text(row.name.as_deref().unwrap_or(""))]
}

/// A status or a kind as JSON spells it. `None` is empty.
fn word(value: impl Serialize) -> String {
    serde_json::json!(value).as_str().unwrap_or("").to_owned()
}
