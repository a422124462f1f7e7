//! Two games' effects, matched by their sound.

use crate::fx::{Effects, MatchKind};
use crate::gax::BankNumber;
use ratatui::layout::Rect;

use super::effects::{game_numbers, name_of, sound_of};
use crate::tui::actions::Action;
use crate::tui::input::Target;
use crate::tui::state::{App, Pane};
use crate::tui::theme::Ink;
use crate::tui::widgets::{Column, Screen, Table, below, split_bottom, split_right};

const MATCH_WIDTH: u16 = 11;

pub(super) fn draw(screen: &mut Screen<'_>, area: Rect, app: &App) {
    let (Some(left), Some(right)) = (app.compared(0), app.compared(1)) else {
        return screen.notice(
            area,
            "The comparison needs two games that have effects. Press o to open another.",
        );
    };
    let (comparison, games) = (&app.comparison, [left, right]);
    let pairs = comparison.pairs();
    let halves =
        |area: Rect| <[Rect; 2]>::from(split_right(area, area.width.saturating_sub(2) / 2));
    let (upper, pictures) = split_bottom(area, area.height / 3);
    let headings =
        <[Rect; 2]>::from(split_right(upper, upper.width.saturating_sub(MATCH_WIDTH + 2) / 2));
    for (side, (half, effects)) in headings.into_iter().zip(games).enumerate() {
        let own = pairs.iter().filter(|pair| pair.effects[1 - side].is_none()).count();
        let note = format!(
            "{}/{} matched",
            effects.bank.effects().count().saturating_sub(own),
            effects.bank.effects().count()
        );
        screen.pane(
            half,
            &effects.name,
            if comparison.result.is_some() { &note } else { "" },
            false,
        );
    }
    if comparison.result.is_none() {
        return screen.notice(below(area, 1), "Comparing…");
    }

    let [bank, game, name] =
        [Column::number("Bank", 4), Column::text("Game", 6), Column::rest("Name").needing(60)];
    let columns = [bank, game, name, Column::text("Match", MATCH_WIDTH), bank, game, name];
    let table = Table {
        columns,
        len: pairs.len(),
        cursor: &comparison.cursor,
        pane: Pane::Pairs,
        has_focus: true,
    };
    table.draw(screen, below(upper, 1), |index| {
        let pair = pairs[index];
        let kind = match (pair.kind, pair.effects[0]) {
            (Some(kind @ MatchKind::Identical), _) => (kind.to_string(), Ink::Good),
            (Some(kind), _) => (kind.to_string(), Ink::Warning),
            (None, Some(_)) => ("only left".into(), Ink::Muted),
            (None, None) => ("only right".into(), Ink::Muted),
        };
        let [[a, b, c], [d, e, f]] = [0, 1].map(|side| cells(games[side], pair.effects[side]));
        [a, b, c, kind, d, e, f]
    });

    let Some(pair) = comparison.selected() else { return };
    for (side, half) in halves(pictures).into_iter().enumerate() {
        let voices = if comparison.heard == side { &app.deck.audition[..] } else { &[] };
        if let Some(sound) = pair.effects[side].and_then(|it| sound_of(games[side], it, voices)) {
            sound.waveform(screen, half, ["←", "→"][side]);
            screen.clickable(half, Target::Button(Action::Hear(side)));
        }
    }
}

fn cells(effects: &Effects, number: Option<BankNumber>) -> [(String, Ink); 3] {
    let Some(number) = number else { return std::array::from_fn(|_| (String::new(), Ink::Text)) };
    let game =
        if effects.has_table { game_numbers(effects, number) } else { ("?".into(), Ink::Muted) };
    [(number.to_string(), Ink::Accent), game, (name_of(effects, number), Ink::Text)]
}
