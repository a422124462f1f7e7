//! The Effects view: a game's effects by its own numbers and by the bank's.

mod commands;
mod draw;
mod forms;
mod keys;
mod table;

use std::collections::HashMap;
use std::sync::Arc;

pub(crate) use commands::Command;
pub(crate) use draw::{draw, sound_of, voices};
pub(crate) use keys::{KEYS, PROPOSAL_KEYS};

use self::table::EffectTable;
use super::shell::{App, Pane, View};
use crate::Result;
use crate::app::library::{GameId, Library};
use crate::app::tables::TableEditor;
use crate::game::Game;

#[derive(Debug, Default)]
pub(crate) struct EffectsView {
    /// For the loaded games whose effects have been looked at.
    slots: HashMap<GameId, Slot>,
    /// Counts the changes to any table, so that a comparison can tell when it is out of date.
    version: u64,
}

#[derive(Debug, Default)]
struct Slot {
    /// A few files hold several banks, which share the game's table.
    bank: usize,
    /// `None` until it has been read.
    table: Option<Result<EffectTable>>,
}

impl EffectsView {
    pub(crate) fn table(&self, game: GameId) -> Option<&EffectTable> {
        self.slots.get(&game)?.table.as_ref()?.as_ref().ok()
    }

    fn table_mut(&mut self, game: GameId) -> Option<&mut EffectTable> {
        self.slots.get_mut(&game)?.table.as_mut()?.as_mut().ok()
    }

    pub(crate) fn version(&self) -> u64 {
        self.version
    }

    pub(crate) fn unsaved_games(&self) -> impl Iterator<Item = GameId> {
        self.slots.keys().copied().filter(|&game| self.is_unsaved(game))
    }

    fn is_unsaved(&self, game: GameId) -> bool {
        self.table(game).is_some_and(|table| table.editor.is_unsaved())
    }

    pub(crate) fn forget(&mut self, game: GameId) {
        self.slots.remove(&game);
    }
}

/// The search for a table is made once for each image, and then remembered.
fn open_editor(library: &Library, id: GameId, game: &Game, bank: usize) -> Result<TableEditor> {
    let bank = game.fx_banks().get(bank).map_or_else(|| game.first_fx_bank(), Ok)?;
    let searched = library.search_table(id, game, bank)?;
    TableEditor::after(game, bank, &searched)
}

impl App {
    /// The current game's.
    pub(crate) fn table(&self) -> Option<&EffectTable> {
        self.effects.table(self.game?)
    }

    pub(crate) fn table_mut(&mut self) -> Option<&mut EffectTable> {
        self.effects.table_mut(self.game?)
    }

    /// Changes the current game's table, if it has one.
    pub(crate) fn edit_table(
        &mut self,
        edit: impl FnOnce(&mut TableEditor) -> Result<()>,
    ) -> Result<()> {
        self.effects.version += 1;
        match self.table_mut() {
            Some(table) => edit(&mut table.editor),
            None => Ok(()),
        }
    }

    /// What a view says in place of a game's effects.
    pub(crate) fn why_no_table(&self, game: GameId) -> Option<String> {
        match self.effects.slots.get(&game).and_then(|slot| slot.table.as_ref()) {
            Some(Ok(_)) => None,
            Some(Err(error)) => Some(error.to_string()),
            None => self.games.why_not_loaded(game).or(Some("Looking for its table…".into())),
        }
    }

    pub(crate) fn effects_panes(&self) -> Vec<Pane> {
        let mut panes = vec![Pane::Rows, Pane::Bank];
        if self.table().is_some_and(|table| table.proposals.is_some()) {
            panes.push(Pane::Proposals);
        } else if !self.uses.places.is_empty() {
            panes.push(Pane::Uses);
        }
        panes
    }

    pub(crate) fn settle_effects(&mut self) {
        let (View::Effects, Some(game)) = (self.view, self.game) else { return };
        self.want_table(game);
        let focus = self.focus();
        if let Some(table) = self.table_mut() {
            table.align(focus);
        }
    }

    /// Starts reading a game's table as soon as the game is loaded, unless that has been done.
    pub(crate) fn want_table(&mut self, game: GameId) {
        if self.games.game(game).is_some() && !self.effects.slots.contains_key(&game) {
            self.effects.slots.insert(game, Slot::default());
            self.renew_table(game);
        }
    }

    /// Reads a table that is on show again, from its game as that is now. Unsaved edits stay.
    pub(crate) fn renew_table(&mut self, id: GameId) {
        let (Some(game), Some(slot)) = (self.games.game(id), self.effects.slots.get(&id)) else {
            return;
        };
        let game = Arc::clone(game);
        let source = Arc::downgrade(&game);
        let bank = slot.bank;
        let library = self.games.library.clone();
        self.jobs.start_awaited(
            move || open_editor(&library, id, &game, bank),
            move |app, editor| {
                let is_current = app.games.game(id).map(Arc::as_ptr) == Some(source.as_ptr());
                if is_current { app.take_editor(id, editor) } else { Ok(()) }
            },
        );
    }

    fn take_editor(&mut self, id: GameId, editor: Result<TableEditor>) -> Result<()> {
        self.effects.version += 1;
        let Some(slot) = self.effects.slots.get_mut(&id) else { return Ok(()) };
        if let Some(Ok(table)) = &mut slot.table {
            let mut editor = editor?;
            editor.take_edits_from(&table.editor)?;
            table.replace(editor);
        } else {
            slot.table = Some(editor.map(EffectTable::new));
        }
        Ok(())
    }
}
