//! One game's table as the view shows it: the editor, and the place in each of its lists.

use crate::Result;
use crate::app::tables::TableEditor;
use crate::fx::{Candidate, Effects, Finding, GameNumber, Row};
use crate::gax::BankNumber;
use crate::tui::shell::Pane;
use crate::tui::widgets::{Cursor, Motion};

/// What the search for a table has to offer.
#[derive(Debug, Default)]
pub(super) struct Proposals {
    /// `None` while the search runs.
    pub(super) finding: Option<Finding>,
    pub(super) cursor: Cursor,
}

impl Proposals {
    pub(super) fn candidates(&self) -> &[Candidate] {
        self.finding.as_ref().map_or(&[], |finding| &finding.candidates)
    }

    pub(super) fn selected(&self) -> Option<&Candidate> {
        self.candidates().get(self.cursor.index())
    }
}

#[derive(Debug)]
pub(crate) struct EffectTable {
    pub(crate) editor: TableEditor,
    /// Every effect and speech clip of the bank.
    pub(super) numbers: Vec<u16>,
    pub(super) row_cursor: Cursor,
    pub(super) bank_cursor: Cursor,
    /// Whether the bank's list, and not the table's, was the last to have the keys.
    pub(crate) goes_by_bank: bool,
    pub(super) proposals: Option<Proposals>,
}

impl EffectTable {
    pub(super) fn new(editor: TableEditor) -> Self {
        Self {
            numbers: editor.effects().bank_numbers().collect(),
            editor,
            row_cursor: Cursor::default(),
            bank_cursor: Cursor::default(),
            goes_by_bank: false,
            proposals: None,
        }
    }

    /// Shows another editor, at the same place.
    pub(super) fn replace(&mut self, editor: TableEditor) {
        self.numbers = editor.effects().bank_numbers().collect();
        self.editor = editor;
    }

    pub(crate) fn effects(&self) -> &Effects {
        self.editor.effects()
    }

    pub(super) fn rows(&self) -> &[Row] {
        self.effects().table.rows()
    }

    pub(crate) fn list(&mut self, pane: Pane) -> Option<(usize, &mut Cursor)> {
        match pane {
            Pane::Rows => Some((self.rows().len(), &mut self.row_cursor)),
            Pane::Bank => Some((self.numbers.len(), &mut self.bank_cursor)),
            _ => self.proposals.as_mut().map(|it| (it.candidates().len(), &mut it.cursor)),
        }
    }

    pub(super) fn row_at_cursor(&self) -> Option<&Row> {
        self.rows().get(self.row_cursor.index())
    }

    pub(super) fn number_at_cursor(&self) -> Option<u16> {
        self.numbers.get(self.bank_cursor.index()).copied()
    }

    /// What would be fired: a row of the table, or an effect as it is in the bank.
    pub(crate) fn chosen(&self) -> Option<Result<Row>> {
        if self.goes_by_bank {
            Some(self.effects().by_bank_number(self.number_at_cursor()?))
        } else {
            Some(self.effects().by_game_number(self.row_at_cursor()?.game))
        }
    }

    pub(crate) fn chosen_effect(&self) -> Option<BankNumber> {
        self.chosen()?.ok()?.effect(&self.effects().bank)
    }

    /// The row that is chosen, or that plays the chosen effect. One that is unused has none.
    pub(super) fn chosen_row(&self) -> Option<&Row> {
        let row = self.row_at_cursor()?;
        let plays_it = row.bank == self.number_at_cursor().map(Into::into);
        if plays_it || !self.goes_by_bank { Some(row) } else { None }
    }

    pub(super) fn go_to_row(&mut self, game: GameNumber) {
        if let Some(place) = self.rows().iter().position(|row| row.game == game) {
            self.row_cursor.go(Motion::To(place), self.rows().len());
        }
    }

    /// Makes the list without the keys show the same effect as the one that has them.
    pub(super) fn align(&mut self, focus: Pane) {
        self.row_cursor.keep_within(self.rows().len());
        self.bank_cursor.keep_within(self.numbers.len());
        match focus {
            Pane::Bank => self.goes_by_bank = true,
            Pane::Rows => self.goes_by_bank = false,
            _ => {}
        }
        let Some(Ok(Row { bank, .. })) = self.chosen() else { return };
        if self.chosen_row().is_none()
            && let Some(row) = self.rows().iter().find(|row| row.bank == bank)
        {
            self.go_to_row(row.game);
        }
        if let Some(place) = self.numbers.iter().position(|&it| Some(it.into()) == bank) {
            self.bank_cursor.go(Motion::To(place), self.numbers.len());
        }
    }
}
