//! `gaxdeck fx compare`.

use std::path::{Path, PathBuf};

use crate::Result;
use crate::files::Overwrite;
use crate::fx::{Change, Comparison, Effects, Group, Member, Status};
use crate::game::Game;
use serde_json::{Value, json};

use super::list::{cell, print_filled};
use super::table::{self, BankChoice};
use crate::args::input::{self, OpenArgs};
use crate::args::outcome::{Failure, Outcome};
use crate::args::print::{self, Table, counted, joined};
use crate::cli::save::{extension, is_stdout};

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    Csv,
    Json,
    Html,
}

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// The games: ROMs or other files, or folders and archives of them
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// A CSV file or profile with a table: one for each game in turn, or one or two for a single game
    #[arg(long, value_name = "FILE")]
    table: Vec<PathBuf>,
    /// Write a .csv, .json or .html file, or - for standard output
    #[arg(short, long, value_name = "PATH")]
    output: Option<PathBuf>,
    /// The kind of output [default: by the extension]
    #[arg(long)]
    format: Option<Format>,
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
    let format = args.format()?;
    let output = args.output.as_deref().unwrap_or(Path::new("-"));
    if !args.force && !is_stdout(output) {
        Overwrite::Refuse.check(output)?;
    }
    let (files, games): (Vec<_>, _) = args.sides()?.into_iter().unzip();
    let comparison = Comparison::new(games)?;
    let text = match format {
        None if files.len() == 2 => return Ok(print_changes(&comparison)?),
        None => return Ok(print_groups(&comparison)?),
        Some(Format::Json) if is_stdout(output) => {
            return Ok(print::json(&to_json(&comparison, &files))?);
        }
        Some(Format::Json) => format!("{}\n", to_json(&comparison, &files)),
        Some(Format::Csv) => comparison.to_csv(),
        Some(Format::Html) => comparison.to_html()?,
    };
    Ok(table::write(output, &text, args.force)?)
}

impl Args {
    /// `None` is the table for a terminal.
    fn format(&self) -> Outcome<Option<Format>> {
        let chosen = self.format.or(self.json.then_some(Format::Json));
        let Some(path) = self.output.as_ref().filter(|path| chosen.is_none() && !is_stdout(path))
        else {
            return Ok(chosen);
        };
        match &*extension(path).unwrap_or_default() {
            "csv" => Ok(Some(Format::Csv)),
            "json" => Ok(Some(Format::Json)),
            "html" | "htm" => Ok(Some(Format::Html)),
            _ => Err(Failure::Usage(
                "the output's name must end in .csv, .json or .html, or give --format".into(),
            )),
        }
    }

    fn games(&self) -> Result<Vec<Game>> {
        let mut games = Vec::new();
        for file in &self.files {
            let found = Game::open_all(file, &self.how.options())?;
            let is_collection = found.is_collection();
            for game in found {
                match game {
                    Err(error) if is_collection => print::warning(error),
                    Ok(game) if is_collection && game.fx_banks().is_empty() => {
                        print::warning(format_args!(
                            "{}: there are no sound effects here",
                            game.location().display()
                        ));
                    }
                    game => games.push(game.inspect(input::print_warnings)?),
                }
                // One over the limit is enough for the comparison to refuse.
                if games.len() > Comparison::MAX_GAMES {
                    return Ok(games);
                }
            }
        }
        Ok(games)
    }

    /// Each game's file and effects.
    fn sides(&self) -> Outcome<Vec<(PathBuf, Effects)>> {
        let mut games = self.games()?;
        let mut tables: Vec<_> = self.table.iter().map(Some).collect();
        if let ([game], 1 | 2) = (games.as_slice(), tables.len()) {
            games.push(game.clone());
            // A lone table is compared with the one in force.
            tables.splice(..0, (tables.len() == 1).then_some(None));
        }
        if games.len() < 2 {
            return Err(Failure::Usage(
                "give two games with effects, or one game and --table".into(),
            ));
        }
        if !tables.is_empty() && tables.len() != games.len() {
            let (games, tables) = (counted(games.len(), "game"), counted(tables.len(), "table"));
            return Err(Failure::Usage(format!(
                "{tables} for {games}: give --table once for each"
            )));
        }
        tables.resize(games.len(), None);
        let side = |(mut game, table): (Game, Option<&PathBuf>)| {
            table.map(|path| game.use_effect_table_file(path)).transpose()?;
            let mut effects = game.effects_in(&self.bank.chosen(&game)?)?;
            if let Some(name) = table.and_then(|path| path.file_name()) {
                effects.name = format!("{} ({})", effects.name, name.display());
            }
            Ok((game.location(), effects))
        };
        games.into_iter().zip(tables).map(side).collect()
    }
}

fn to_json(comparison: &Comparison, files: &[PathBuf]) -> Value {
    let game = |(file, game): (&PathBuf, &Effects)| {
        let effects = game.bank.effects().count();
        json!({ "file": file.to_string_lossy(), "name": game.name, "effects": effects, "has_table": game.has_table })
    };
    let games: Vec<_> = files.iter().zip(comparison.games()).map(game).collect();
    if games.len() == 2 {
        return json!({ "games": games, "matches": comparison.matches(0, 1), "changes": comparison.changes(0, 1) });
    }
    let pairs = (0..games.len()).flat_map(|a| (a + 1..files.len()).map(move |b| (a, b)));
    let pair = |(a, b)| json!({ "a": a, "b": b, "matches": comparison.matches(a, b) });
    json!({ "games": games, "pairs": pairs.map(pair).collect::<Vec<_>>(), "groups": comparison.groups() })
}

/// A, B, and after Z, AA.
fn letter(side: usize) -> String {
    let letter = |index: usize| char::from(b'A' + index as u8);
    (side / 26).checked_sub(1).into_iter().chain([side % 26]).map(letter).collect()
}

fn print_games(comparison: &Comparison) -> Result<()> {
    for (side, game) in comparison.games().iter().enumerate() {
        let numbers = if game.has_table {
            "by game number"
        } else {
            "by bank number, since no table is known"
        };
        let effects = counted(game.bank.effects().count(), "effect");
        print::line(format_args!("{}: {}, {effects}, {numbers}", letter(side), game.name))?;
    }
    print::line("")
}

fn print_changes(comparison: &Comparison) -> Result<()> {
    let changes = comparison.changes(0, 1);
    let side = |member: &Option<Member>| {
        let numbered = member.as_ref().filter(|member| comparison.games()[member.side].has_table);
        let game =
            numbered.map(|member| member.game.map_or("unused".into(), |game| game.to_string()));
        (cell(game), cell(member.as_ref().map(|member| member.bank)))
    };
    let line = |change: &Change| {
        let ((a_game, a_bank), (b_game, b_bank)) = (side(&change.a), side(&change.b));
        let mut names: Vec<_> =
            change.a.iter().chain(&change.b).filter_map(|one| one.name.as_ref()).collect();
        names.dedup();
        [
            a_game,
            a_bank,
            b_game,
            b_bank,
            change.status.to_string(),
            change.likeness(),
            joined(names),
        ]
    };
    print_games(comparison)?;
    let headings = [">A game", ">A bank", ">B game", ">B bank", "Status", "Match", "Name"];
    print_filled(headings, &changes.iter().map(line).collect::<Vec<_>>())?;
    let count = |status: Status| {
        format!("{} {status}", changes.iter().filter(|one| one.status == status).count())
    };
    print::line("")?;
    print::line(joined(
        [Status::Same, Status::Changed, Status::Moved, Status::OnlyA, Status::OnlyB].map(count),
    ))
}

fn print_groups(comparison: &Comparison) -> Result<()> {
    let (shared, own): (Vec<_>, Vec<_>) =
        comparison.groups().into_iter().partition(|group| group.game_count() > 1);
    let letters: Vec<_> = (0..comparison.games().len()).map(letter).collect();
    let headings = [">Games", "Match"].into_iter().chain(letters.iter().map(String::as_str));
    let mut table = Table::new(&headings.collect::<Vec<_>>());
    let numbers = |group: &Group, side: usize| {
        let number = |one: &Member| {
            one.game.map_or(format!("unused (bank {})", one.bank), |game| game.to_string())
        };
        joined(group.members.iter().filter(|member| member.side == side).map(number))
    };
    for group in &shared {
        let sides = (0..letters.len()).map(|side| numbers(group, side));
        table.row([group.game_count().to_string(), cell(group.kind)].into_iter().chain(sides));
    }
    print_games(comparison)?;
    table.print()?;
    print::line("")?;
    print::line(format_args!(
        "{} in several games, {} in only one",
        counted(shared.len(), "sound"),
        own.len()
    ))
}
