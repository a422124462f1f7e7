//! The Compare view: the effects of two games side by side, by sound or by game number.

mod draw;
mod keys;
mod lines;

use std::sync::Arc;

pub(crate) use draw::draw;
pub(crate) use keys::KEYS;

use self::lines::Line;
use super::dialogs::{Answered, Field, Form};
use super::shell::{App, View, paths};
use super::widgets::{Cursor, Motion, cycle};
use crate::Result;
use crate::app::library::{GameId, Search};
use crate::app::tables::export_comparison;
use crate::args::print::counted;
use crate::files::Overwrite;
use crate::fx::{self, Comparison, Effects, MatchKind};

const FILE: &str = "File";

#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub(crate) enum Side {
    #[default]
    Left,
    Right,
}

impl Side {
    const BOTH: [Self; 2] = [Self::Left, Self::Right];

    /// Of two things, the one for this side.
    fn of<T>(self, both: &[T]) -> &T {
        &both[self as usize]
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Command {
    Hear(Side),
    NextRival(isize),
    SwitchView,
    NextFilter,
    CarryNames,
}

/// What a comparison is made from.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
struct Inputs {
    games: [GameId; 2],
    tables_version: u64,
}

#[derive(Debug, Default)]
pub(crate) struct CompareView {
    /// The game that the user wants on the right.
    rival: Option<GameId>,
    inputs: Option<Inputs>,
    /// `None` while it is being made.
    result: Option<Arc<Comparison>>,
    /// `None` for the one that suits the games.
    chosen_view: Option<fx::View>,
    lines: Vec<Line>,
    /// The indexes of the lines that the filter and the search let through.
    shown: Vec<usize>,
    /// The one status that is shown.
    filter: Option<String>,
    words: String,
    cursor: Cursor,
    /// The side last heard.
    heard: Side,
}

impl CompareView {
    pub(crate) fn list(&mut self) -> (usize, &mut Cursor) {
        (self.shown.len(), &mut self.cursor)
    }

    fn view(&self) -> fx::View {
        let usual = self.result.as_ref().map(|comparison| comparison.usual_view());
        self.chosen_view.or(usual).unwrap_or(fx::View::Sound)
    }

    fn selected(&self) -> Option<&Line> {
        self.shown.get(self.cursor.index()).map(|&index| &self.lines[index])
    }

    pub(crate) fn set_search(&mut self, words: &str) {
        words.trim().clone_into(&mut self.words);
        self.sift();
        self.cursor.go(Motion::FIRST, self.shown.len());
    }

    /// The statuses that occur, each with its number of lines.
    fn counts(&self) -> Vec<(String, usize)> {
        let count = |status: &str| self.lines.iter().filter(|line| line.status == status).count();
        let all = lines::statuses(self.view()).into_iter().map(|it| (it.clone(), count(&it)));
        all.filter(|&(_, count)| count > 0).collect()
    }

    fn next_filter(&mut self) {
        let mut filters = vec![None];
        filters.extend(self.counts().into_iter().map(|(status, _)| Some(status)));
        let place = filters.iter().position(|filter| *filter == self.filter).unwrap_or(0);
        self.filter = filters.get(place + 1).cloned().flatten();
        self.sift();
    }

    fn switch_view(&mut self) {
        self.chosen_view = Some(cycle(&[fx::View::Sound, fx::View::Number], self.view(), 1));
        self.filter = None;
        self.make_lines();
    }

    fn show(&mut self, result: Option<Comparison>) {
        self.result = result.map(Arc::new);
        self.make_lines();
    }

    fn make_lines(&mut self) {
        self.lines = match &self.result {
            Some(comparison) => lines::of(comparison, self.view()),
            None => Vec::new(),
        };
        self.sift();
    }

    fn sift(&mut self) {
        let search = Search::new(&self.words);
        let is_shown = |line: &Line| {
            self.filter.as_ref().is_none_or(|status| line.status == *status)
                && search.finds_in(&line.text())
        };
        self.shown = (0..self.lines.len()).filter(|&index| is_shown(&self.lines[index])).collect();
        if self.result.is_some() {
            self.cursor.keep_within(self.shown.len());
        }
    }
}

impl App {
    pub(crate) fn command_compare(&mut self, command: Command) -> Result<()> {
        match command {
            Command::Hear(side) => self.hear(side)?,
            Command::NextRival(steps) => {
                let rival = self.compared_games().map(|[_, right]| right);
                self.compare.rival = rival.map(|rival| cycle(&self.rivals(), rival, steps));
            }
            Command::SwitchView => self.compare.switch_view(),
            Command::NextFilter => self.compare.next_filter(),
            Command::CarryNames => self.carry_names(),
        }
        Ok(())
    }

    /// From the game after the current one, which by its name is the likeliest to be related.
    fn rivals(&self) -> Vec<GameId> {
        let mut rivals = self.games_with_effects();
        if let Some(place) = rivals.iter().position(|&game| Some(game) == self.game) {
            rivals.rotate_left(place);
            rivals.remove(0);
        }
        rivals
    }

    /// The current game and its rival.
    pub(crate) fn compared_games(&self) -> Option<[GameId; 2]> {
        let rivals = self.rivals();
        let chosen = self.compare.rival.filter(|rival| rivals.contains(rival));
        Some([self.game?, chosen.or(rivals.first().copied())?])
    }

    /// Starts comparing as soon as both tables have been read, and again when one has changed.
    pub(crate) fn settle_compare(&mut self) {
        if self.view != View::Compare {
            return;
        }
        let Some(games) = self.compared_games() else { return };
        for game in games {
            self.want_table(game);
        }
        let inputs = Inputs { games, tables_version: self.effects.version() };
        if self.compare.inputs == Some(inputs) {
            return;
        }
        self.compare.show(None);
        self.compare.inputs = None;
        let [Some(left), Some(right)] = games.map(|game| self.effects.table(game)) else { return };
        let both = vec![left.effects().clone(), right.effects().clone()];
        self.compare.inputs = Some(inputs);
        self.jobs.start_awaited(
            || Comparison::new(both),
            move |app, comparison| {
                if app.compare.inputs == Some(inputs) {
                    app.compare.show(Some(comparison?));
                }
                Ok(())
            },
        );
    }

    pub(crate) fn hear(&mut self, side: Side) -> Result<()> {
        let (Some(comparison), Some(line)) = (&self.compare.result, self.compare.selected()) else {
            return Ok(());
        };
        let Some(half) = side.of(&line.halves) else { return Ok(()) };
        let cue = side.of(comparison.games()).cue(&half.row, Effects::USUAL_HOLD);
        let game = self.compare.inputs.and_then(|it| self.games.game(*side.of(&it.games)));
        let Some(game) = game else { return Ok(()) };
        self.compare.heard = side;
        self.deck.audition_effect(cue, game)
    }

    /// Gives the left game's effects that have no name those of their matches on the right.
    fn carry_names(&mut self) {
        let (Some(comparison), Some(table)) = (self.compare.result.clone(), self.table()) else {
            return;
        };
        let mut editor = table.editor.clone();
        let inputs = self.compare.inputs;
        let carry = move || {
            let source = Side::Right.of(comparison.games());
            let carried = editor.carry_names(source, MatchKind::Similar, Overwrite::Refuse)?;
            Ok((editor, carried.len()))
        };
        self.jobs.start_awaited(carry, move |app, carried| {
            let (named, count) = carried?;
            if app.compare.inputs != inputs || app.view != View::Compare {
                return Ok(());
            }
            app.messages.news(format_args!("Took {}; w saves them", counted(count, "name")));
            app.edit_table(|editor| {
                *editor = named;
                Ok(())
            })
        });
    }

    pub(crate) fn ask_comparison_file(&mut self) {
        let Some(comparison) = self.compare.result.clone() else { return };
        let file = Field::text(FILE, "comparison.html", "a .html, .csv or .json");
        self.ask(Form::new(
            "Export the comparison",
            vec![file, Field::overwrite()],
            move |app, form| app.save_comparison(form, Arc::clone(&comparison)),
        ));
    }

    fn save_comparison(&mut self, form: &Form, comparison: Arc<Comparison>) -> Answered {
        let file = paths::typed(form.required_text(FILE)?);
        let overwrite = form.overwrite();
        let view = self.compare.view();
        let write = move || export_comparison(&comparison, view, &file, overwrite).map(|()| file);
        self.save_answers(form, write, |app, file| {
            app.messages.news(format_args!("Wrote {}", file.display()));
            Ok(())
        })
    }
}
