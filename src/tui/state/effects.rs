//! A game's effect table, with the changes that have not been saved yet.

use crate::cue::Cue;
use crate::fx::{
    Candidate, Effects, Finding, GameNumber, Row, Table, TableDefinition, TableLayout,
};
use crate::game::Game;
use crate::gax::BankNumber;
use crate::{Image, Result};

use super::Pane;
use super::cursor::{Cursor, Motion};
use super::form::Field;

/// What the search for a table has to offer.
#[derive(Debug, Default)]
pub(crate) struct Proposals {
    /// `None` while the search runs.
    pub(crate) finding: Option<Finding>,
    pub(crate) cursor: Cursor,
}

impl Proposals {
    pub(crate) fn candidates(&self) -> &[Candidate] {
        self.finding.as_ref().map_or(&[], |finding| &finding.candidates)
    }
}

#[derive(Debug)]
pub(crate) struct EffectTable {
    /// As it is shown and played.
    pub(crate) effects: Effects,
    /// Where the ROM has the rows, as far as they were not changed.
    pub(crate) layout: Option<TableLayout>,
    saved: (Table, Option<TableLayout>),
    /// Every effect of the bank.
    pub(crate) numbers: Vec<BankNumber>,
    pub(crate) row_cursor: Cursor,
    pub(crate) bank_cursor: Cursor,
    /// Whether the bank's list, and not the table's, was the last to have the keys.
    by_bank: bool,
    pub(crate) proposals: Option<Proposals>,
}

impl EffectTable {
    pub(crate) fn of(game: &Game, bank: usize) -> Result<Self> {
        let effects =
            game.fx_banks().get(bank).map_or_else(|| game.effects(), |it| game.effects_in(it))?;
        let layout = game.profile().effects().layout.clone();
        Ok(Self {
            numbers: effects.bank.effects().map(|(number, _)| number).collect(),
            saved: (effects.table.clone(), layout.clone()),
            effects,
            layout,
            row_cursor: Cursor::default(),
            bank_cursor: Cursor::default(),
            by_bank: false,
            proposals: None,
        })
    }

    /// Takes over the place from the table that this one replaces, and its changes if `changes`.
    pub(crate) fn succeed(&mut self, old: Self, changes: bool) {
        if changes && old.is_unsaved() {
            (self.effects.table, self.layout) = (old.effects.table, old.layout);
            self.effects.has_table = old.effects.has_table;
        }
        (self.row_cursor, self.bank_cursor) = (old.row_cursor, old.bank_cursor);
        self.by_bank = old.by_bank;
    }

    pub(crate) fn table(&self) -> &Table {
        &self.effects.table
    }

    pub(crate) fn is_unsaved(&self) -> bool {
        (self.table(), &self.layout) != (&self.saved.0, &self.saved.1)
    }

    pub(crate) fn row_at_cursor(&self) -> Option<&Row> {
        self.table().rows().get(self.row_cursor.index())
    }

    pub(crate) fn number_at_cursor(&self) -> Option<BankNumber> {
        self.numbers.get(self.bank_cursor.index()).copied()
    }

    /// What would be fired: a row of the table, or an effect as it is in the bank.
    pub(crate) fn chosen(&self) -> Option<Result<Row>> {
        Some(match self.by_bank {
            true => self.effects.by_bank_number(self.number_at_cursor()?.0.into()),
            false => self.effects.by_game_number(self.row_at_cursor()?.game),
        })
    }

    pub(crate) fn chosen_effect(&self) -> Option<BankNumber> {
        self.chosen()?.ok()?.effect(&self.effects.bank)
    }

    /// A row alone, at the rate that the game gives its effects. One that loops is held for a while.
    pub(crate) fn cue(&self, row: &Row, game: &Game) -> Cue {
        let mut cue = self.effects.cue(row, Effects::USUAL_HOLD);
        cue.setup.params = game.effect_params(None);
        cue
    }

    /// Makes the list without the keys show the same effect as the one that has them.
    pub(crate) fn align(&mut self, focus: Pane) {
        self.by_bank = focus == Pane::Bank || (self.by_bank && focus != Pane::Rows);
        let (rows, effect) = (self.effects.table.rows(), self.chosen_effect());
        let plays_it = |row: &Row| row.effect(&self.effects.bank) == effect;
        let row = rows.iter().position(plays_it);
        if !self.row_at_cursor().is_some_and(plays_it) {
            self.row_cursor.go(row.map_or(Motion::Lines(0), Motion::To), rows.len());
        }
        let place = self.numbers.iter().position(|&number| Some(number) == effect);
        self.bank_cursor.go(place.map_or(Motion::Lines(0), Motion::To), self.numbers.len());
    }

    pub(crate) fn try_layout(&mut self, layout: TableLayout, image: &Image) -> Result<()> {
        self.effects.table = layout.read(image)?;
        (self.layout, self.effects.has_table) = (Some(layout), true);
        Ok(())
    }

    /// Takes out the row numbered `old` and puts in `new`, where the cursor then rests.
    pub(crate) fn replace_row(&mut self, old: Option<GameNumber>, new: Option<Row>) {
        let kept = self.table().rows().iter().filter(|row| Some(row.game) != old).cloned();
        self.effects.table = kept.chain(new.clone()).collect();
        self.effects.has_table |= !self.is_identity();
        let rows = self.effects.table.rows();
        let place = rows.iter().position(|row| Some(row) == new.as_ref());
        self.row_cursor.go(place.map_or(Motion::Lines(0), Motion::To), rows.len());
    }

    fn is_identity(&self) -> bool {
        let rows: Table = self.table().rows().iter().map(nameless).collect();
        rows == Table::identity(&self.effects.bank)
    }

    /// The table for the profile: the layout with only the rows that differ, where that says it all.
    pub(crate) fn definition(&self, image: &Image) -> TableDefinition {
        let is_kept = |row: &Row| self.table().row(row.game).is_some();
        let stored = self.layout.as_ref().and_then(|layout| layout.read(image).ok());
        let stored = stored.filter(|stored| stored.rows().iter().all(is_kept));
        let differs = |row: &Row| stored.as_ref().and_then(|it| it.row(row.game)) != Some(row);
        let rows: Table = self.table().rows().iter().map(nameless).filter(differs).collect();
        let names = self.table().rows().iter().filter_map(|it| Some((it.game, it.name.clone()?)));

        let mut definition = TableDefinition::default();
        definition.rows = Some(rows).filter(|it| self.effects.has_table && !it.rows().is_empty());
        definition.layout = stored.and(self.layout.clone());
        definition.names = names.collect();
        definition
    }
}

fn nameless(row: &Row) -> Row {
    let mut row = row.clone();
    row.name = None;
    row
}

pub(crate) fn row_fields(row: &Row) -> Vec<Field> {
    vec![
        Field::optional("Name", row.name.as_ref(), "none"),
        Field::text("Game number", row.game.to_string(), ""),
        Field::optional("Bank number", row.bank, "no sound"),
        Field::optional("Priority", row.priority, "0"),
        Field::optional("Volume", row.volume, "255"),
        Field::optional("Note", row.note, "its own, or in 1/32 semitones"),
        Field::optional("Voice", row.voice, "any"),
    ]
}

/// Reads the answers to [`row_fields`].
pub(crate) fn row_of(fields: &[Field]) -> std::result::Result<Row, String> {
    const SIGNED: &str = "a whole number";
    const UNSIGNED: &str = "a whole number from 0 up";
    let game = fields[1].answer().parse().map_err(|error| format!("Game number: {error}"))?;
    let mut row = Row::new(game, None);
    row.name = Some(fields[0].answer().to_owned()).filter(|name| !name.is_empty());
    row.bank = fields[2].number(UNSIGNED)?;
    row.priority = fields[3].number(SIGNED)?;
    row.volume = fields[4].number(UNSIGNED)?;
    row.note = fields[5].number(SIGNED)?;
    row.voice = fields[6].number(SIGNED)?;
    Ok(row)
}
