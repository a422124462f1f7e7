//! Firing effects, trying tables and saving them.

use std::sync::Arc;

use super::table::Proposals;
use crate::Result;
use crate::app::library::GameId;
use crate::files::Overwrite;
use crate::fx::{self, Effects};
use crate::game::Game;
use crate::tui::shell::{App, Pane};
use crate::tui::widgets::cycle;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Command {
    Stop,
    FindTable,
    AskChange,
    AskNewRow,
    DeleteRow,
    Save,
    AskPatch,
    Undo,
    NextBank,
    NextGame(isize),
}

impl App {
    pub(crate) fn command_effects(&mut self, command: Command) -> Result<()> {
        match command {
            Command::Stop => self.deck.stop_effects()?,
            Command::FindTable => self.find_table(),
            Command::AskChange => self.ask_change(),
            Command::AskNewRow => self.ask_new_row(),
            Command::DeleteRow => self.delete_row()?,
            Command::Save => self.save_table(),
            Command::AskPatch => self.ask_patch(),
            Command::Undo => self.edit_table(|editor| editor.undo())?,
            Command::NextBank => self.next_bank(),
            Command::NextGame(steps) => {
                if let Some(game) = self.game {
                    self.select_game(cycle(&self.games_with_effects(), game, steps));
                }
            }
        }
        Ok(())
    }

    pub(crate) fn lost_in_effects(&self, command: Command) -> Option<String> {
        match command {
            Command::Undo => self.unsaved_table_warning(self.game?),
            _ => None,
        }
    }

    pub(crate) fn unsaved_table_warning(&self, game: GameId) -> Option<String> {
        if !self.effects.is_unsaved(game) {
            return None;
        }
        let name = &self.games.entry(game)?.name;
        Some(format!("The effect table of {name} has changes that are not saved."))
    }

    /// Trying another table loses rows that were changed, but no name.
    pub(crate) fn edited_rows_warning(&self) -> Option<String> {
        if !self.table()?.editor.has_edited_rows() {
            return None;
        }
        Some("This takes the place of the rows that were changed.".into())
    }

    pub(crate) fn games_with_effects(&self) -> Vec<GameId> {
        let shown = self.shown_games().iter().filter_map(|&game| self.games.entry(game));
        shown.filter(|game| game.effect_count > 0 && !game.is_missing).map(|game| game.id).collect()
    }

    pub(crate) fn current_game(&self) -> Option<&Arc<Game>> {
        self.games.game(self.game?)
    }

    /// Over this game's running music, the music's own driver plays it. Otherwise a second one does.
    pub(crate) fn fire(&mut self) -> Result<()> {
        let (Some(game), Some(table)) = (self.current_game().cloned(), self.table()) else {
            return Ok(());
        };
        let Some(row) = table.chosen().transpose()? else { return Ok(()) };
        let effects = table.effects();
        let voice = row.voice.and_then(|voice| u32::try_from(voice).ok());
        match effects.calls(&row, voice).into_iter().next() {
            Some(start) if self.deck.can_fire(&effects.bank) => {
                self.deck.fire(start, row.volume.unwrap_or(u8::MAX.into()));
                Ok(())
            }
            _ => self.deck.audition_effect(effects.cue(&row, Effects::USUAL_HOLD), &game),
        }
    }

    fn find_table(&mut self) {
        let (Some(id), Some(game)) = (self.game, self.current_game().cloned()) else { return };
        let Some(table) = self.table_mut() else { return };
        table.proposals = Some(Proposals::default());
        let bank = Arc::clone(&table.effects().bank);
        self.pane = Pane::Proposals;
        self.jobs.start_awaited(
            move || Ok(fx::find(game.image(), &bank)),
            move |app, finding| {
                if let Some(proposals) =
                    app.effects.table_mut(id).and_then(|it| it.proposals.as_mut())
                {
                    proposals.finding = Some(finding?);
                }
                Ok(())
            },
        );
    }

    pub(crate) fn close_proposals(&mut self) {
        if let Some(table) = self.table_mut() {
            table.proposals = None;
        }
    }

    pub(crate) fn try_proposal(&mut self) -> Result<()> {
        let proposals = self.table().and_then(|table| table.proposals.as_ref());
        let Some(candidate) = proposals.and_then(Proposals::selected) else { return Ok(()) };
        let layout = candidate.layout.clone();
        let address = layout.address;
        self.edit_table(|editor| editor.try_table(layout.into()))?;
        self.pane = Pane::Rows;
        self.messages.news(format_args!("Trying the table at {address}: w saves it, u undoes"));
        Ok(())
    }

    fn delete_row(&mut self) -> Result<()> {
        match self.table().and_then(|table| table.chosen_row()).map(|row| row.game) {
            Some(game) => self.edit_table(|editor| editor.remove_row(game)),
            None => Ok(()),
        }
    }

    /// A table that was found is saved too, though nothing in it was changed.
    fn save_table(&mut self) {
        let (Some(id), Some(game), Some(table)) = (self.game, self.current_game(), self.table())
        else {
            return;
        };
        if !table.editor.is_unsaved() && !matches!(table.effects().origin, fx::Origin::Found(_)) {
            self.messages.news("The table has no changes to save");
            return;
        }
        let mut game = Game::clone(game);
        let mut editor = table.editor.clone();
        let save = move || {
            let path = editor.save(&mut game, None, Overwrite::Replace)?;
            Ok((path, editor))
        };
        self.jobs.save_awaited(save, move |app, saved| {
            let (path, editor) = saved?;
            if let Some(table) = app.effects.table_mut(id) {
                table.replace(editor);
            }
            app.messages.news(format_args!("Saved the table in {}", path.display()));
            app.reload(id);
            Ok(())
        });
    }

    fn next_bank(&mut self) {
        let (Some(id), Some(game)) = (self.game, self.current_game()) else { return };
        let count = game.fx_banks().len();
        if let Some(slot) = self.effects.slots.get_mut(&id)
            && count > 1
        {
            slot.bank = (slot.bank + 1) % count;
            self.renew_table(id);
        }
    }
}
