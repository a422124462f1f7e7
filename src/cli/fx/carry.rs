//! `gaxdeck fx carry`.

use std::path::PathBuf;
use std::slice;

use super::choice::{self, BankChoice};
use super::sheet::open_to_save;
use crate::app::tables::TableEditor;
use crate::app::{open, profiles};
use crate::args::input::{self, OpenArgs};
use crate::args::outcome::Outcome;
use crate::args::print::{self, Table, counted};
use crate::files::Overwrite;
use crate::fx::MatchKind;
use crate::game::OpenOptions;

#[derive(Debug, clap::Args)]
#[command(after_help = "The options under Input are for TO.")]
pub(crate) struct Args {
    /// The game that has the names
    from: PathBuf,
    /// The game that gets them, in its profile
    to: PathBuf,
    /// Only between identical effects, and not between edited copies
    #[arg(long)]
    identical: bool,
    /// Only list what would be named
    #[arg(short = 'n', long)]
    dry_run: bool,
    /// Rename effects that have a name already. A row's own name stays
    #[arg(short, long)]
    force: bool,
    #[command(flatten)]
    how: OpenArgs,
    #[command(flatten)]
    bank: BankChoice,
}

pub(super) fn run(args: Args) -> Outcome {
    let options = OpenOptions { profiles: profiles::load(), ..OpenOptions::default() };
    let source_game =
        open::one(slice::from_ref(&args.from), &options).inspect(input::print_warnings)?;
    let source = source_game.effects()?;
    if source.bank.effects().all(|(effect, _)| source.effect_name(effect).is_none()) {
        return Err(choice::refusal(&source_game, "none of its effects has a name".into()).into());
    }
    let mut game = open_to_save(slice::from_ref(&args.to), &args.how)?;
    let mut editor = TableEditor::open(&game, &args.bank.chosen(&game)?)?;
    let loosest = if args.identical { MatchKind::Identical } else { MatchKind::Similar };
    let carried = editor.carry_names(&source, loosest, Overwrite::replace_if(args.force))?;
    if carried.is_empty() {
        print::note("No effect is left that a name could be carried to.");
        return Ok(());
    }
    let mut table = Table::new(&[">From bank", ">To bank", "Match", "Name"]);
    for one in &carried {
        table.row([
            one.from.to_string(),
            one.to.to_string(),
            one.kind.to_string(),
            one.name.clone(),
        ]);
    }
    if !args.dry_run {
        let to = args.how.options().profile;
        let path = editor.save(&mut game, to.as_deref(), Overwrite::Replace)?;
        print::note(format_args!("Saved {} in {}", counted(carried.len(), "name"), path.display()));
    }
    Ok(table.print()?)
}
