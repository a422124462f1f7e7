//! Which bank and table a command uses, and `gaxdeck fx export` and `import`.

use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::files::{self, Overwrite};
use crate::fx::{self, Candidate, Effects, Finding, Table, TableDefinition};
use crate::game::Game;
use crate::gax::FxBank;
use crate::{Error, ErrorKind, Result};

use crate::args::input::{self, Input};
use crate::args::outcome::Outcome;
use crate::args::print::{self, counted};
use crate::cli::save::is_stdout;

#[derive(Debug, clap::Args)]
pub(crate) struct BankChoice {
    /// Which effect bank, where `info` lists several: its place from 1, or its address (0x...)
    #[arg(long, value_name = "NUMBER", help_heading = "Input")]
    fx_bank: Option<String>,
}

impl BankChoice {
    pub(super) fn chosen(&self, game: &Game) -> Result<Arc<FxBank>> {
        let banks = game.fx_banks();
        let is_meant = |(number, bank): &(usize, &Arc<FxBank>)| {
            self.fx_bank.as_ref().is_none_or(|text| {
                text.parse() == Ok(*number) || text.parse().ok() == Some(bank.address)
            })
        };
        let Some((_, bank)) = (1..).zip(banks).find(is_meant) else {
            let addresses: Vec<_> = banks.iter().map(|bank| bank.address.to_string()).collect();
            return Err(refusal(
                game,
                match addresses.is_empty() {
                    true => "there are no sound effects here".into(),
                    false => {
                        format!("there is no such effect bank; it has {}", addresses.join(", "))
                    }
                },
            ));
        };
        if banks.len() > 1 && self.fx_bank.is_none() {
            let (file, count) = (game.location(), banks.len());
            print::note(format_args!(
                "{}: using the first of {count} effect banks; --fx-bank chooses",
                file.display()
            ));
        }
        Ok(Arc::clone(bank))
    }
}

pub(super) fn refusal(game: &Game, message: String) -> Error {
    Error::new(ErrorKind::Request, message).in_file(game.location())
}

#[derive(Debug, clap::Args)]
pub(crate) struct TableChoice {
    #[command(flatten)]
    bank: BankChoice,
    /// Use the table in this CSV file or profile, without saving it
    #[arg(long, value_name = "FILE", help_heading = "Input")]
    table: Option<PathBuf>,
    /// Use this candidate of `fx find`, without saving it
    #[arg(long, value_name = "NUMBER", conflicts_with = "table", help_heading = "Input")]
    candidate: Option<NonZero<usize>>,
}

impl TableChoice {
    pub(super) fn effects(&self, game: &mut Game) -> Result<Effects> {
        let bank = self.bank.chosen(game)?;
        if let Some(path) = &self.table {
            game.use_effect_table_file(path)?;
        }
        if let Some(number) = self.candidate {
            let layout = candidate(game, &fx::find(game.image(), &bank), number)?.layout.clone();
            game.use_effect_table(layout.into());
        }
        game.effects_in(&bank)
    }
}

pub(super) fn candidate<'a>(
    game: &Game,
    finding: &'a Finding,
    number: NonZero<usize>,
) -> Result<&'a Candidate> {
    let found = counted(finding.candidates.len(), "candidate");
    let missing =
        || refusal(game, format!("there is no candidate {number}; the search found {found}"));
    finding.candidates.get(number.get() - 1).ok_or_else(missing)
}

/// Opens a game for a command that saves, whose `--profile` need not exist yet.
pub(super) fn open_to_save(input: &Input) -> Result<Game> {
    let mut options = input.how.options();
    options.profile.take_if(|path| !path.exists());
    Game::open(&input.file, &options).inspect(input::print_warnings)
}

/// Saves a table. One that the file already has is replaced only when `force` says so.
pub(super) fn save(
    game: &mut Game,
    input: &Input,
    table: &TableDefinition,
    force: bool,
) -> Result<()> {
    let to = input.how.options().profile;
    let path = crate::app::profiles::edit(game, to.as_deref(), |file, profile| {
        let old = profile.effects();
        let is_same = (&old.layout, &old.rows) == (&table.layout, &table.rows);
        let is_own =
            file.get("effects").is_some_and(|it| it.get("layout").or(it.get("rows")).is_some());
        if !force && is_own && !is_same {
            let message = "already has another effect table (--force replaces it)";
            return Err(Error::new(ErrorKind::Request, message));
        }
        crate::profile::effects::set_table(file, table)
    })?;
    print::note(format_args!("Saved the table in {}", path.display()));
    Ok(())
}

/// Writes to a file, or to standard output for `-`.
pub(super) fn write(path: &Path, text: &str, force: bool) -> Result<()> {
    if is_stdout(path) {
        return print::bytes(text.as_bytes());
    }
    files::write(path, text.as_bytes(), Overwrite::replace_if(force))?;
    print::note(format_args!("Wrote {}", path.display()));
    Ok(())
}

#[derive(Debug, clap::Args)]
pub(crate) struct ExportArgs {
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    table: TableChoice,
    /// The CSV file to write, or - for standard output
    #[arg(short, long, value_name = "PATH", default_value = "-")]
    output: PathBuf,
    /// Replace the file if it exists
    #[arg(short, long)]
    force: bool,
}

pub(super) fn export(args: ExportArgs) -> Outcome {
    let effects = args.table.effects(&mut args.input.open()?)?;
    if !effects.has_table {
        print::note(
            "No table is known for this game, so each effect is listed under its bank number.",
        );
    }
    Ok(write(&args.output, &effects.table.to_csv(), args.force)?)
}

#[derive(Debug, clap::Args)]
pub(crate) struct ImportArgs {
    #[command(flatten)]
    input: Input,
    /// The CSV file, with the columns game and bank, and perhaps priority, volume, note, voice and name
    #[arg(long, value_name = "FILE")]
    table: PathBuf,
    #[command(flatten)]
    bank: BankChoice,
    /// Replace a table that the profile already has
    #[arg(short, long)]
    force: bool,
}

pub(super) fn import(args: ImportArgs) -> Outcome {
    let table = Table::read_csv(&args.table)?;
    let mut game = open_to_save(&args.input)?;
    for number in table.dangling(&*args.bank.chosen(&game)?) {
        print::warning(format_args!(
            "{}: game number {number} names no effect of the bank",
            args.table.display()
        ));
    }
    Ok(save(&mut game, &args.input, &table.into(), args.force)?)
}
