//! The two games' effects in one list, and the chosen line's waveforms.

use ratatui::layout::Rect;

use super::lines::Half;
use super::{Command, CompareView, Side};
use crate::fx::{self, Comparison};
use crate::tui::effects::sound_of;
use crate::tui::shell::{Action, App, Pane, Target};
use crate::tui::widgets::{
    Cell, Column, Ink, List, Screen, below, blank, split_bottom, split_right,
};

const TITLES: [&str; 2] = ["← A", "→ B"];
const STATUS_WIDTH: u16 = 11;
/// From this width on, the list says how alike each pair is.
const WIDE: u16 = 120;

pub(crate) fn draw(screen: &mut Screen<'_>, area: Rect, app: &App) {
    let Some(games) = app.compared_games() else {
        let why = "The comparison needs two games that have effects. Press o to open another.";
        return screen.notice(area, why);
    };
    let Some(comparison) = &app.compare.result else {
        let why = games.into_iter().find_map(|game| app.why_no_table(game));
        return screen.notice(area, why.as_deref().unwrap_or("Comparing…"));
    };
    let (upper, pictures) = split_bottom(area, area.height / 4);
    for (line, side) in (0..).zip(Side::BOTH) {
        let effects = side.of(comparison.games());
        let mut pen = screen.pen(upper, line);
        pen.put(&fx::letter(line.into()), Ink::Key).skip(1).put(&effects.name, Ink::Strong);
        pen.skip(2).put(&effects.origin.to_string(), Ink::Muted);
    }
    let inside = heading(screen, below(upper, 2), &app.compare);
    list(screen, inside, &app.compare);
    waveforms(screen, pictures, comparison, app);
}

fn heading(screen: &mut Screen<'_>, area: Rect, compare: &CompareView) -> Rect {
    let title = match compare.view() {
        fx::View::Sound => "By sound",
        fx::View::Number => "By game number",
    };
    let mut pen = screen.pen(area, 0);
    pen.put(title, Ink::Key).skip(1);
    if !compare.words.is_empty() {
        pen.put(&format!("{} with “{}” of ", compare.shown.len(), compare.words), Ink::Text);
    }
    for (index, (status, count)) in compare.counts().into_iter().enumerate() {
        if index > 0 {
            pen.put(" · ", Ink::Muted);
        }
        let is_filter = compare.filter.as_ref() == Some(&status);
        pen.put(&format!("{count} {status}"), Ink::Cursor.when(is_filter, Ink::Muted));
    }
    pen.skip(1).fill('─', Ink::Faint);
    below(area, 1)
}

fn list(screen: &mut Screen<'_>, area: Rect, compare: &CompareView) {
    if compare.shown.is_empty() {
        return screen.notice(area, "Nothing fits. Escape clears the search, and f the filter.");
    }
    let name = Column::rest("Name").needing(60);
    let columns = [
        Column::number("Game A", 6),
        Column::number("Bank", 4),
        name,
        Column::text("Status", STATUS_WIDTH),
        Column::number("Game B", 6),
        Column::number("Bank", 4),
        name,
        Column::rest("Match").needing(WIDE),
    ];
    let len = compare.shown.len();
    let cursor = &compare.cursor;
    let list = List { columns, len, cursor, pane: Pane::Differences, has_focus: true };
    list.draw(screen, area, |index| {
        let line = &compare.lines[compare.shown[index]];
        let [game_a, bank_a, name_a] = cells(Side::Left.of(&line.halves).as_ref());
        let [game_b, bank_b, name_b] = cells(Side::Right.of(&line.halves).as_ref());
        let status = (line.status.clone(), Ink::Good.when(line.is_same, Ink::Warning));
        let likeness = (line.likeness.clone(), Ink::Muted);
        [game_a, bank_a, name_a, status, game_b, bank_b, name_b, likeness]
    });
}

fn cells(half: Option<&Half>) -> [Cell; 3] {
    let Some(Half { game, row }) = half else { return [blank(), blank(), blank()] };
    let game = match game {
        Some(game) => (game.to_string(), Ink::Special),
        None => ("unused".into(), Ink::Warning),
    };
    [game, (row.bank_text(), Ink::Accent), (row.name.clone().unwrap_or_default(), Ink::Text)]
}

fn waveforms(screen: &mut Screen<'_>, area: Rect, comparison: &Comparison, app: &App) {
    let Some(line) = app.compare.selected() else { return };
    let mut area = area;
    if area.width < WIDE {
        screen.pen(area, 0).skip(1).put(&line.likeness, Ink::Muted);
        area = below(area, 1);
    }
    let places = <[Rect; 2]>::from(split_right(area, area.width.saturating_sub(2) / 2));
    for side in Side::BOTH {
        let effects = side.of(comparison.games());
        let effect = side.of(&line.halves).as_ref().and_then(|half| half.row.effect(&effects.bank));
        let voices = if app.compare.heard == side { &app.deck.audition[..] } else { &[] };
        if let Some(sound) = effect.and_then(|effect| sound_of(effects, effect, voices)) {
            let place = *side.of(&places);
            let title = *side.of(&TITLES);
            sound.waveform(screen, place, title);
            screen.clickable(place, Target::Button(Action::Compare(Command::Hear(side))));
        }
    }
}
