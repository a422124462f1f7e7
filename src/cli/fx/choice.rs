//! Which bank and which table a command uses.

use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::app::tables::TableEditor;
use crate::args::print::{self, counted};
use crate::fx::{self, Effects, Finding, Origin, Searched, TableDefinition};
use crate::game::Game;
use crate::gax::FxBank;
use crate::{Error, Result};

#[derive(Debug, clap::Args)]
pub(crate) struct BankChoice {
    /// Which effect bank, where `info` lists several: its place from 1, or its address (0x...)
    #[arg(long, value_name = "NUMBER", help_heading = "Input")]
    fx_bank: Option<String>,
}

impl BankChoice {
    pub(super) fn chosen(&self, game: &Game) -> Result<Arc<FxBank>> {
        let first = game.first_fx_bank()?;
        let banks = game.fx_banks();
        let Some(text) = &self.fx_bank else {
            if banks.len() > 1 {
                print::note(format_args!(
                    "{}: using the first of {} effect banks; --fx-bank chooses",
                    game.location().display(),
                    banks.len()
                ));
            }
            return Ok(Arc::clone(first));
        };
        let is_meant = |(number, bank): &(usize, &Arc<FxBank>)| {
            text.parse() == Ok(*number) || text.parse().ok() == Some(bank.address)
        };
        let Some((_, bank)) = (1..).zip(banks).find(is_meant) else {
            let addresses = print::joined(banks.iter().map(|bank| bank.address));
            return Err(refusal(game, format!("there is no such effect bank; it has {addresses}")));
        };
        Ok(Arc::clone(bank))
    }
}

#[derive(Debug, clap::Args)]
pub(crate) struct TableChoice {
    #[command(flatten)]
    bank: BankChoice,
    /// Use the table or the names in this CSV file or profile, without saving them
    #[arg(long, value_name = "FILE", help_heading = "Input")]
    table: Option<PathBuf>,
    /// Use this candidate of `fx find`, without saving it
    #[arg(long, value_name = "NUMBER", conflicts_with = "table", help_heading = "Input")]
    candidate: Option<NonZero<usize>>,
    /// Use no table, and go by bank numbers
    #[arg(long, conflicts_with_all = ["table", "candidate"], help_heading = "Input")]
    no_table: bool,
}

impl TableChoice {
    pub(crate) fn effects(&self, game: &Game) -> Result<Effects> {
        let bank = self.bank.chosen(game)?;
        let editor =
            with_table(with_candidate(game, &bank, self.candidate)?, self.table.as_deref())?;
        let effects = editor.effects().clone();
        Ok(if self.no_table { effects.without_table() } else { effects })
    }
}

/// The table in force, or else one of the search's candidates.
pub(super) fn with_candidate(
    game: &Game,
    bank: &Arc<FxBank>,
    number: Option<NonZero<usize>>,
) -> Result<TableEditor> {
    let Some(number) = number else { return TableEditor::open(game, bank) };
    let finding = fx::find(game.image(), bank);
    TableEditor::trying(game, bank, &Searched::from(&finding), candidate(game, &finding, number)?)
}

/// With the table or the names of `file`, if one is given.
pub(super) fn with_table(mut editor: TableEditor, file: Option<&Path>) -> Result<TableEditor> {
    if let Some(path) = file {
        print_warnings(path, &editor.try_file(path)?);
    }
    Ok(editor)
}

pub(super) fn candidate(
    game: &Game,
    finding: &Finding,
    number: NonZero<usize>,
) -> Result<TableDefinition> {
    let Some(candidate) = finding.candidates.get(number.get() - 1) else {
        let found = counted(finding.candidates.len(), "candidate");
        let message = format!("there is no candidate {number}; the search found {found}");
        return Err(refusal(game, message));
    };
    Ok(candidate.layout.clone().into())
}

pub(super) fn refusal(game: &Game, message: String) -> Error {
    Error::request(message).in_file(game.location())
}

pub(super) fn print_warnings(sheet: &Path, warnings: &[String]) {
    for warning in warnings {
        print::warning(format_args!("{}: {warning}", sheet.display()));
    }
}

/// Says which numbers are shown, and where they come from.
pub(crate) fn numbering(effects: &Effects) -> String {
    let hint = match effects.origin {
        Origin::Unknown => " (`gaxdeck fx find` lists what it might be)",
        _ => "",
    };
    format!("{}: {}{hint}", effects.name, effects.origin)
}

/// Whether a game among several has no effects, which is then said.
pub(super) fn passes_over(game: &Game, is_alone: bool) -> bool {
    if is_alone || game.fx_banks().iter().any(|bank| !bank.is_empty()) {
        return false;
    }
    print::note(format_args!("{}: there are no sound effects here", game.location().display()));
    true
}
