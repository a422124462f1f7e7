//! The forms for a row, for an effect's name, and for writing the rows into the game.

use std::sync::Arc;

use crate::args::print::counted;
use crate::fx::{GameNumber, Row};
use crate::gax::BankNumber;
use crate::text::FileNames;
use crate::tui::dialogs::{Answered, Field, Form};
use crate::tui::shell::{App, Pane, paths};

const NAME: &str = "Name";
const GAME: &str = "Game number";
const BANK: &str = "Bank number";
const PRIORITY: &str = "Priority";
const VOLUME: &str = "Volume";
const NOTE: &str = "Note";
const VOICE: &str = "Voice";
const FILE: &str = "File";

fn row_fields(row: &Row) -> Vec<Field> {
    vec![
        Field::optional(NAME, row.name.as_ref(), "none"),
        Field::text(GAME, &row.game.to_string(), ""),
        Field::optional(BANK, row.bank, "no sound"),
        Field::optional(PRIORITY, row.priority, "0"),
        Field::optional(VOLUME, row.volume, "255"),
        Field::optional(NOTE, row.note, "its own, or in 1/32 semitones"),
        Field::optional(VOICE, row.voice, "any"),
    ]
}

fn row_of(form: &Form) -> Result<Row, String> {
    const SIGNED: &str = "a whole number";
    const UNSIGNED: &str = "a whole number from 0 up";
    let game = form.text(GAME).parse().map_err(|error| format!("{GAME}: {error}"))?;
    let mut row = Row::new(game, None);
    row.name = form.optional_text(NAME);
    row.bank = form.number(BANK, UNSIGNED)?;
    row.priority = form.number(PRIORITY, SIGNED)?;
    row.volume = form.number(VOLUME, UNSIGNED)?;
    row.note = form.number(NOTE, SIGNED)?;
    row.voice = form.number(VOICE, SIGNED)?;
    Ok(row)
}

impl App {
    /// Names an effect of the bank, or changes a row of the table.
    pub(super) fn ask_change(&mut self) {
        let Some(table) = self.table() else { return };
        if table.goes_by_bank
            && let Some(effect) = table.chosen_effect()
        {
            self.ask_effect_name(effect);
        } else if let Some(row) = table.chosen_row() {
            let old = row.game;
            let submit = move |app: &mut Self, form: &Form| app.set_row(Some(old), form);
            self.ask(Form::new("Change row", row_fields(row), submit));
        } else {
            self.ask_new_row();
        }
    }

    fn ask_effect_name(&mut self, effect: BankNumber) {
        let name = self.table().and_then(|table| table.effects().effect_name(effect));
        let fields = vec![Field::optional(NAME, name, "none")];
        self.ask(Form::new(format!("Name bank effect {effect}"), fields, move |app, form| {
            if form.has_edits() {
                app.edit_table(|editor| editor.name_effect(effect, form.text(NAME)))?;
            }
            Ok(())
        }));
    }

    pub(super) fn ask_new_row(&mut self) {
        let Some(table) = self.table() else { return };
        let next = table.rows().last().map_or(0, |row| row.game.0.saturating_add(1));
        let mut row = Row::new(GameNumber(next), None);
        row.bank = table.number_at_cursor().map(Into::into);
        self.ask(Form::new("New row", row_fields(&row), |app, form| app.set_row(None, form)));
    }

    fn set_row(&mut self, old: Option<GameNumber>, form: &Form) -> Answered {
        let row = row_of(form)?;
        let game = row.game;
        self.edit_table(|editor| editor.set_row(old, row))?;
        if let Some(table) = self.table_mut() {
            table.go_to_row(game);
        }
        self.pane = Pane::Rows;
        Ok(())
    }

    pub(super) fn ask_patch(&mut self) {
        let Some(table) = self.table() else { return };
        let file = format!("{}.bps", FileNames::default().unique(&table.effects().name));
        let fields = vec![Field::text(FILE, &file, "a .bps, .ips or .gba"), Field::overwrite()];
        self.ask(Form::new(
            "Write the rows into a patch, or a copy of the ROM",
            fields,
            Self::patch,
        ));
    }

    fn patch(&mut self, form: &Form) -> Answered {
        let (Some(game), Some(table)) = (self.current_game(), self.table()) else {
            return Err("The game is no longer open".into());
        };
        let game = Arc::clone(game);
        let editor = table.editor.clone();
        let file = paths::typed(form.required_text(FILE)?);
        let overwrite = form.overwrite();
        let write = move || Ok((editor.write_into_game(&game, &file, overwrite)?, file));
        self.save_answers(form, write, |app, (changes, file)| {
            for change in &changes {
                app.messages.news(change);
            }
            let rows = counted(changes.len(), "changed row");
            app.messages.news(format_args!("Wrote {} with {rows} (! lists them)", file.display()));
            Ok(())
        })
    }
}
