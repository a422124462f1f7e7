//! A comparison as CSV.

use super::{Change, Comparison, MatchKind, Member};
use crate::fx::csv::Sheet;

impl Comparison {
    /// The [changes](Self::changes) between two games, or the [groups](Self::groups) of more, as CSV.
    pub fn to_csv(&self) -> String {
        let cells = |member: Option<&Member>| {
            let game = member
                .and_then(|member| member.game)
                .filter(|_| member.is_some_and(|m| self.games[m.side].has_table));
            let name = member.and_then(|member| member.name.as_deref());
            [
                Sheet::number(game),
                Sheet::number(member.map(|member| member.bank)),
                Sheet::text(name.unwrap_or("")),
            ]
        };
        let word = |kind: Option<MatchKind>| Sheet::number(kind).replace(' ', "_");
        if self.games.len() == 2 {
            let mut sheet =
                Sheet::new("status,a_game,a_bank,a_name,b_game,b_bank,b_name,kind,differs");
            for Change { status, a, b, kind, differs } in self.changes(0, 1) {
                let status = status.to_string().replace(" in ", "_").to_lowercase();
                let sides = cells(a.as_ref()).into_iter().chain(cells(b.as_ref()));
                sheet
                    .row([status].into_iter().chain(sides).chain([word(kind), differs.join(", ")]));
            }
            return sheet.finish();
        }
        let mut sheet = Sheet::new("sound,games,kind,title,game,bank,name");
        for (number, group) in (1_usize..).zip(self.groups()) {
            for member in &group.members {
                let title = Sheet::text(&self.games[member.side].name);
                let about =
                    [number.to_string(), group.game_count().to_string(), word(group.kind), title];
                sheet.row(about.into_iter().chain(cells(Some(member))));
            }
        }
        sheet.finish()
    }
}
