//! `gaxdeck fx patch` and `replace`.

use std::num::NonZero;
use std::path::PathBuf;

use super::choice::{self, BankChoice};
use crate::Result;
use crate::app::projects::{PatchOutput, rom_of};
use crate::app::tables::{self, TableEditor};
use crate::args::input::OpenArgs;
use crate::args::outcome::Outcome;
use crate::args::print;
use crate::cli::project::finish_patch;
use crate::files::Overwrite;
use crate::fx::GameNumber;
use crate::game::Game;

/// The game to patch, and where the result goes.
#[derive(Debug, clap::Args)]
struct Target {
    /// The game's ROM. It is never changed
    rom: PathBuf,
    /// The patched ROM, or a .bps or .ips patch, which is all that may be shared
    #[arg(short, long, value_name = "PATH")]
    output: PathBuf,
    /// Replace the file if it exists
    #[arg(short, long)]
    force: bool,
    /// Take this candidate of `fx find` for the game's table
    #[arg(long, value_name = "NUMBER")]
    candidate: Option<NonZero<usize>>,
    #[command(flatten)]
    how: OpenArgs,
    #[command(flatten)]
    bank: BankChoice,
}

impl Target {
    fn open(&self) -> Result<(Game, TableEditor)> {
        let game = self.how.open(&self.rom)?;
        let editor = choice::with_candidate(&game, &self.bank.chosen(&game)?, self.candidate)?;
        print::note(choice::numbering(editor.effects()));
        Ok((game, editor))
    }

    fn output(&self) -> Result<PatchOutput> {
        PatchOutput::new(&self.output, Overwrite::replace_if(self.force))
    }
}

#[derive(Debug, clap::Args)]
pub(crate) struct PatchArgs {
    /// A CSV file with the rows to write [default: the rows that the game's profile changes]
    #[arg(long, value_name = "FILE")]
    table: Option<PathBuf>,
    #[command(flatten)]
    target: Target,
}

pub(super) fn patch(PatchArgs { table, target }: PatchArgs) -> Outcome {
    let sheet = table.as_deref().map(tables::read_sheet).transpose()?;
    if let Some((path, sheet)) = table.as_ref().zip(sheet.as_ref()) {
        choice::print_warnings(path, &sheet.warnings);
    }
    let (game, editor) = target.open()?;
    let output = target.output()?;
    let rom = rom_of(&game)?;
    let patched = editor.patch_rows(&game, sheet.as_ref());
    let patched = patched.map_err(|error| error.in_file(table.unwrap_or(target.rom)))?;
    finish_patch(&output, &rom, &patched)
}

#[derive(Debug, clap::Args)]
#[command(group = clap::ArgGroup::new("which").required(true))]
pub(crate) struct ReplaceArgs {
    #[command(flatten)]
    target: Target,
    /// The new sound. It plays once at its own pitch, unless the file has a loop
    wav: PathBuf,
    /// The effect that this game number plays
    #[arg(short, long, visible_alias = "game", value_name = "NUMBER", group = "which")]
    game_number: Option<GameNumber>,
    /// The effect with this number in the bank
    #[arg(short, long, visible_alias = "bank", value_name = "NUMBER", group = "which")]
    bank_number: Option<GameNumber>,
}

pub(super) fn replace(args: ReplaceArgs) -> Outcome {
    let (game, editor) = args.target.open()?;
    let effects = editor.effects();
    let row = match args.game_number {
        Some(number) => effects.by_game_number(number),
        None => effects.by_bank_number(args.bank_number.unwrap_or_default().0),
    };
    let row = row.map_err(|error| error.in_file(game.location()))?;
    let Some(effect) = row.effect(&effects.bank) else {
        return Err(choice::refusal(&game, "a speech clip cannot be replaced".into()).into());
    };
    let output = args.target.output()?;
    let mut rom = rom_of(&game)?;
    let patched = editor.replace_effect(&mut rom, effect, &args.wav, &output)?;
    finish_patch(&output, &rom, &patched)
}
