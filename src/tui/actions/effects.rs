//! Firing effects, changing their table, and comparing two games.

use std::sync::Arc;

use crate::Result;
use crate::engine::Call;
use crate::fx::{self, GameNumber, Row};

use crate::tui::jobs::Report;
use crate::tui::state::{
    App, EffectTable, Form, GameId, OpenGame, Overlay, Pair, Pane, Proposals, Purpose, Side, Uses,
    cycle, row_fields,
};

impl App {
    /// Over this game's running music, the music's own driver plays it. Otherwise a second one does.
    pub(super) fn fire(&mut self) -> Result<()> {
        let Some((open, table)) = self.current_game().zip(self.effects()) else { return Ok(()) };
        let Some(row) = table.chosen().transpose()? else { return Ok(()) };
        if !self.deck.can_fire(&table.effects.bank) {
            return self.deck.audition(Some(table.cue(&row, &open.game)));
        }
        let named = row.voice.and_then(|voice| u32::try_from(voice).ok());
        if let Some(start) = table.effects.calls(&row, named).into_iter().next() {
            self.deck.fire(start, row.volume.unwrap_or(u8::MAX.into()));
        }
        Ok(())
    }

    pub(super) fn stop_effects(&mut self) -> Result<()> {
        self.deck.call(Call::StopFx { channel: None });
        self.deck.audition(None)
    }

    pub(super) fn find_table(&mut self) {
        let Some(id) = self.game else { return };
        let Some(open) = self.library.get_mut(id) else { return };
        let Ok(table) = &mut open.effects else { return };
        (table.proposals, self.pane) = (Some(Proposals::default()), Pane::Proposals);
        let (game, bank) = (Arc::clone(&open.game), Arc::clone(&table.effects.bank));
        self.jobs.start(move |_| Report::FoundTables(id, fx::find(game.image(), &bank)));
    }

    pub(super) fn try_proposal(&mut self) -> Result<()> {
        let open = self.game.and_then(|id| self.library.get_mut(id));
        let Some((game, Ok(table))) = open.map(|open| (&open.game, &mut open.effects)) else {
            return Ok(());
        };
        let chosen = table.proposals.as_ref().and_then(|it| it.candidates().get(it.cursor.index()));
        let Some(layout) = chosen.map(|candidate| candidate.layout.clone()) else { return Ok(()) };
        let address = layout.address;
        table.try_layout(layout, game.image())?;
        self.pane = Pane::Rows;
        self.messages.news(format_args!("Trying the table at {address}: w saves it, u undoes"));
        Ok(())
    }

    /// Whether the table has more to lose than a proposal that is being tried.
    pub(super) fn has_edited_rows(&self) -> bool {
        self.current_game().zip(self.effects()).is_some_and(|(open, table)| {
            let definition = table.definition(open.game.image());
            definition.rows.is_some() || !definition.names.is_empty()
        })
    }

    /// The row of the chosen effect. One that the table never reaches has none.
    fn chosen_row(&self) -> Option<Row> {
        let table = self.effects()?;
        let is_chosen = |row: &&Row| row.effect(&table.effects.bank) == table.chosen_effect();
        table.row_at_cursor().filter(is_chosen).cloned()
    }

    pub(super) fn ask_row(&mut self) {
        let Some(row) = self.chosen_row() else { return self.ask_new_row() };
        let form = Form::new("Change row", Purpose::Row(Some(row.game)), row_fields(&row));
        self.overlay = Some(Overlay::Form(form));
    }

    pub(super) fn ask_new_row(&mut self) {
        let Some(table) = self.effects() else { return };
        let next = table.table().rows().last().map_or(0, |row| row.game.0.saturating_add(1));
        let row = Row::new(GameNumber(next), table.number_at_cursor());
        self.overlay =
            Some(Overlay::Form(Form::new("New row", Purpose::Row(None), row_fields(&row))));
    }

    pub(super) fn delete_row(&mut self) {
        if let Some((row, table)) = self.chosen_row().zip(self.effects_mut()) {
            table.replace_row(Some(row.game), None);
        }
    }

    pub(super) fn save_table(&mut self) -> Result<()> {
        let Some(open) = self.game.and_then(|id| self.library.get_mut(id)) else { return Ok(()) };
        let Some(table) = open.effects.as_ref().ok().filter(|table| table.is_unsaved()) else {
            self.messages.news("The table has no changes to save");
            return Ok(());
        };
        let definition = table.definition(open.game.image());
        let path = crate::app::profiles::edit(Arc::make_mut(&mut open.game), None, |file, _| {
            crate::profile::effects::set_table(file, &definition)
        })?;
        open.uses = Uses::Unknown;
        self.reread_table();
        self.messages.news(format_args!("Saved the table in {}", path.display()));
        Ok(())
    }

    /// Goes back to the table that the game's profile has.
    pub(super) fn reread_table(&mut self) {
        self.next_bank(0);
    }

    /// A few files hold several banks, which share the game's table.
    pub(super) fn next_bank(&mut self, steps: usize) {
        let Some(open) = self.game.and_then(|id| self.library.get_mut(id)) else { return };
        open.bank = (open.bank + steps) % open.game.fx_banks().len().max(1);
        let old = std::mem::replace(&mut open.effects, EffectTable::of(&open.game, open.bank));
        if let (Ok(table), Ok(old)) = (&mut open.effects, old) {
            table.succeed(old, false);
        }
        self.comparison.games = None;
    }

    pub(super) fn next_game(&mut self, steps: isize) {
        if let Some(game) = self.game {
            self.select_game(cycle(&self.library.ids(), game, steps));
        }
    }

    fn rivals(&self) -> Vec<GameId> {
        let rivals = self
            .library
            .games()
            .filter(|&(id, open)| Some(id) != self.game && open.effects.is_ok());
        rivals.map(|(id, _)| id).collect()
    }

    pub(super) fn next_rival(&mut self, steps: isize) {
        let rival = self.comparison.games.map(|[_, right]| right);
        self.comparison.rival = rival.map(|rival| cycle(&self.rivals(), rival, steps));
    }

    /// Starts comparing the current game with its rival, unless that has been done.
    pub(super) fn compare(&mut self) {
        let rivals = self.rivals();
        let rival =
            self.comparison.rival.filter(|it| rivals.contains(it)).or(rivals.first().copied());
        let games = self.effects().and(self.game).zip(rival).map(<[GameId; 2]>::from);
        if std::mem::replace(&mut self.comparison.games, games) == games {
            return;
        }
        self.comparison.result = None;
        let bank = |side| self.compared(side).map(|effects| Arc::clone(&effects.bank));
        if let (Some(games), Some(left), Some(right)) = (games, bank(0), bank(1)) {
            self.jobs.start(move |_| Report::Compared(games, Pair::all(&left, &right)));
        }
    }

    pub(super) fn hear(&mut self, side: Side) -> Result<()> {
        let number = self.comparison.selected().and_then(|pair| pair.effects[side]);
        let open = self.comparison.games.and_then(|games| self.library.get(games[side]));
        let (Some(number), Some(OpenGame { game, effects: Ok(table), .. })) = (number, open) else {
            return Ok(());
        };
        let cue = table.cue(&table.effects.by_bank_number(number.0.into())?, game);
        self.comparison.heard = side;
        self.deck.audition(Some(cue))
    }
}
