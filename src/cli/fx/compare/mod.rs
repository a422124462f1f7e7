//! `gaxdeck fx compare`.

mod text;

use std::path::{Path, PathBuf};

use super::choice::{self, BankChoice};
use super::sheet;
use crate::app::tables::{ComparisonFormat, TableEditor};
use crate::app::{kinds, open};
use crate::args::input::{self, OpenArgs};
use crate::args::outcome::{Failure, Outcome};
use crate::args::print::{self, counted};
use crate::cli::save::is_stdout;
use crate::files::Overwrite;
use crate::fx::{Comparison, Effects, View};
use crate::game::Game;
use crate::{Error, ErrorKind, Result};

#[derive(Debug, Clone, Copy, clap::ValueEnum)]
enum By {
    /// Each sound, with its numbers in each game
    Sound,
    /// Each game number, with its sound in each game
    Number,
}

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// The games: ROMs or other files, or folders and archives of them
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// A CSV file or profile with a table: one for each game in turn, or one or two for a single game
    #[arg(long, value_name = "FILE")]
    table: Vec<PathBuf>,
    /// Use no tables, and go by bank numbers
    #[arg(long, conflicts_with = "table")]
    no_table: bool,
    /// What a line stands for [default: in a terminal, number for versions of one game; else sound]
    #[arg(long, value_name = "WHAT")]
    by: Option<By>,
    /// Write a .csv, .json or .html file, or - for standard output
    #[arg(short, long, value_name = "PATH")]
    output: Option<PathBuf>,
    /// The kind of output [default: by the extension]
    #[arg(long)]
    format: Option<ComparisonFormat>,
    /// Replace the file if it exists
    #[arg(short, long)]
    force: bool,
    /// Print one JSON object
    #[arg(long, conflicts_with = "format")]
    json: bool,
    #[command(flatten)]
    how: OpenArgs,
    #[command(flatten)]
    bank: BankChoice,
}

pub(super) fn run(args: Args) -> Outcome {
    let output = args.output.as_deref().unwrap_or(Path::new("-"));
    let format = args.format(output)?;
    let overwrite = Overwrite::replace_if(args.force);
    let games = args.games()?;
    if !is_stdout(output) {
        overwrite.check(output)?;
    }
    let comparison = Comparison::new(games)?;
    for game in comparison.games() {
        print::note(choice::numbering(game));
    }
    let view = args.by.map(|by| match by {
        By::Sound => View::Sound,
        By::Number => View::Number,
    });
    match format {
        None => text::print(&comparison, view.unwrap_or_else(|| comparison.usual_view()))?,
        Some(ComparisonFormat::Json) if is_stdout(output) => print::json(&comparison.to_json())?,
        Some(format) => {
            let text = format.text(&comparison, view.unwrap_or(View::Sound))?;
            sheet::write(output, &text, overwrite)?;
        }
    }
    Ok(())
}

impl Args {
    /// `None` is the table for a terminal.
    fn format(&self, output: &Path) -> Outcome<Option<ComparisonFormat>> {
        let chosen = if self.json { Some(ComparisonFormat::Json) } else { self.format };
        if is_stdout(output) {
            return Ok(chosen);
        }
        if let Some(format) = chosen {
            format.require(output)?;
            return Ok(chosen);
        }
        let usage = |error| Failure::Usage(format!("{error}, or give --format"));
        ComparisonFormat::of_path(output).map(Some).map_err(usage)
    }

    /// Each game's effects. A game is let go as soon as they are read, ROM and all.
    fn games(&self) -> Outcome<Vec<Effects>> {
        let mut sides = Vec::new();
        // Tables are put in force once it is known which game each is for.
        let mut editors = Vec::new();
        self.for_each_game(|game| {
            let bank = self.bank.chosen(game)?;
            if bank.is_empty() {
                return Err(Error::request("its bank has no effects").in_file(game.location()));
            }
            let editor = TableEditor::open(game, &bank)?;
            sides.push(self.side(&editor, None)?);
            if editors.len() < self.table.len() {
                editors.push(editor);
            }
            Ok(sides.len())
        })?;
        match (&editors[..], sides.len(), &self.table[..]) {
            // A lone table is compared with the one in force.
            ([editor], 1, [table]) => sides.push(self.side(editor, Some(table))?),
            ([editor], 1, [first, second]) => {
                sides = vec![self.side(editor, Some(first))?, self.side(editor, Some(second))?];
            }
            (_, ..2, _) => {
                let message = "give two games with effects, or one game and --table";
                return Err(Failure::Usage(message.into()));
            }
            (_, _, []) => {}
            (_, games, tables) if games == tables.len() => {
                let side = |(editor, table)| self.side(editor, Some(table));
                sides = editors.iter().zip(tables).map(side).collect::<Result<_>>()?;
            }
            (_, games, tables) => {
                let games = counted(games, "game");
                let tables = counted(tables.len(), "table");
                let message = format!("{tables} for {games}: give --table once for each");
                return Err(Failure::Usage(message));
            }
        }
        Ok(sides)
    }

    /// `take` returns how many games it has. One over the limit is enough for a comparison to refuse.
    fn for_each_game(&self, mut take: impl FnMut(&Game) -> Result<usize>) -> Result<()> {
        let mut without_gax = 0;
        // A game may be named twice, for two tables. Only a set's files count together.
        let is_in_set = |path: &Path| matches!(&*kinds::extension(path), "minigsf" | "gsflib");
        for files in self.files.chunk_by(|a, b| is_in_set(a) && is_in_set(b)) {
            let games = open::games(files, &self.how.options());
            let is_alone = !games.is_collection();
            for game in games {
                match game {
                    Err(error) if is_alone => return Err(error),
                    Err(error) if error.kind() == ErrorKind::NoGaxData => without_gax += 1,
                    Err(error) => print::warning(error),
                    Ok(game) if choice::passes_over(&game, is_alone) => {}
                    Ok(game) => {
                        input::print_warnings(&game);
                        if take(&game)? > Comparison::MAX_GAMES {
                            return Ok(());
                        }
                    }
                }
            }
        }
        if without_gax > 0 {
            print::note(format_args!("Left out: {} without GAX", counted(without_gax, "file")));
        }
        Ok(())
    }

    fn side(&self, editor: &TableEditor, table: Option<&PathBuf>) -> Result<Effects> {
        let editor = choice::with_table(editor.clone(), table.map(PathBuf::as_path))?;
        let mut effects = editor.effects().clone().slimmed();
        if let Some(name) = table.and_then(|path| path.file_name()) {
            effects.name = format!("{} ({})", effects.name, name.display());
        }
        Ok(if self.no_table { effects.without_table() } else { effects })
    }
}
