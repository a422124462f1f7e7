//! `gaxdeck fx export` and `import`.

use std::path::{Path, PathBuf};

use super::choice::{self, BankChoice, TableChoice};
use crate::Result;
use crate::app::tables::{self, Import, Imported, TableEditor};
use crate::app::{kinds, open};
use crate::args::input::{self, Input, OpenArgs};
use crate::args::outcome::Outcome;
use crate::args::print::{self, counted};
use crate::cli::save::{is_stdout, require_folder};
use crate::files::{self, Overwrite};
use crate::game::Game;

#[derive(Debug, clap::Args)]
pub(crate) struct ExportArgs {
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    table: TableChoice,
    /// The CSV file to write, the folder for several games, or - for standard output
    #[arg(short, long, value_name = "PATH", default_value = "-")]
    output: PathBuf,
    /// Replace the file if it exists
    #[arg(short, long)]
    force: bool,
}

pub(super) fn export(args: ExportArgs) -> Outcome {
    args.input.each_album(|album| {
        if choice::passes_over(&album.game, album.is_alone()) {
            return Ok(());
        }
        let path = if album.is_alone() {
            kinds::require(&args.output, &["csv", "txt"])?;
            args.output.clone()
        } else {
            require_folder(&args.output)?;
            files::create_folder(&args.output)?;
            album.folder_in(&args.output).with_added_extension("csv")
        };
        let effects = args.table.effects(&album.game)?;
        print::note(choice::numbering(&effects));
        Ok(write(&path, &effects.to_csv(), Overwrite::replace_if(args.force))?)
    })
}

/// Writes to a file, or to standard output for `-`.
pub(super) fn write(path: &Path, text: &str, overwrite: Overwrite) -> Result<()> {
    if is_stdout(path) {
        return print::bytes(text.as_bytes());
    }
    files::write(path, text.as_bytes(), overwrite)?;
    print::note(format_args!("Wrote {}", path.display()));
    Ok(())
}

#[derive(Debug, clap::Args)]
pub(crate) struct ImportArgs {
    /// The game: a ROM or another file, or the files of one set
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// The CSV file: `game` with any of bank, priority, volume, note, voice and name, or `bank,name`
    #[arg(long, value_name = "FILE")]
    table: PathBuf,
    /// Also drop the rows and settings that the file does not list. Names are kept
    #[arg(short, long)]
    force: bool,
    #[command(flatten)]
    how: OpenArgs,
    #[command(flatten)]
    bank: BankChoice,
}

pub(super) fn import(args: ImportArgs) -> Outcome {
    let sheet = tables::read_sheet(&args.table)?;
    let mut game = open_to_save(&args.files, &args.how)?;
    let mut editor = TableEditor::open(&game, &args.bank.chosen(&game)?)?;
    print::note(choice::numbering(editor.effects()));
    let how = if args.force { Import::Replace } else { Import::Overlay };
    let imported = editor.import(&sheet, how).map_err(|error| error.in_file(&args.table))?;
    choice::print_warnings(&args.table, &imported.warnings);
    let path = editor.save(&mut game, args.how.options().profile.as_deref(), Overwrite::Replace)?;
    let Imported { changed, added, removed, named, .. } = imported;
    for change in &changed {
        print::line(change)?;
    }
    print::note(format_args!(
        "Saved in {}: {} changed, {added} added, {removed} removed, and {}",
        path.display(),
        counted(changed.len(), "row"),
        counted(named, "new name"),
    ));
    Ok(())
}

/// Opens a game for a command that saves, whose `--profile` need not exist yet.
pub(super) fn open_to_save(files: &[PathBuf], how: &OpenArgs) -> Result<Game> {
    let mut options = how.options();
    options.profile.take_if(|path| !path.exists());
    open::one(files, &options).inspect(input::print_warnings)
}
