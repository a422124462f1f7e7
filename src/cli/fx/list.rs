//! `gaxdeck fx list`.

use std::fmt::Display;

use crate::Result;
use crate::fx::{Effects, Row};
use crate::game::Game;
use crate::gax::{BankNumber, FRAMES_PER_SECOND};
use serde_json::json;

use super::table::TableChoice;
use crate::args::input::{self, Input};
use crate::args::outcome::Outcome;
use crate::args::print::{self, Table, counted, joined};

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    table: TableChoice,
    /// List the bank's effects, each with the game numbers that reach it
    #[arg(long, conflicts_with = "json")]
    by_bank: bool,
    /// Print one JSON object for each game
    #[arg(long)]
    json: bool,
}

pub(super) fn run(args: Args) -> Outcome {
    let games = args.input.open_all()?;
    let is_collection = games.is_collection();
    input::each_game(games, |mut game| {
        if is_collection && game.fx_banks().is_empty() {
            print::note(format_args!(
                "{}: there are no sound effects here",
                game.location().display()
            ));
            return Ok(());
        }
        let effects = args.table.effects(&mut game)?;
        if args.json {
            return Ok(print_json(&game, &effects)?);
        }
        let (count, address) =
            (counted(effects.bank.effects().count(), "effect"), effects.bank.address);
        print::line(format_args!("{}: {count} in the bank at {address}", effects.name))?;
        if !effects.has_table {
            print::line(
                "No table is known, so these are bank numbers. `gaxdeck fx find` looks for one.",
            )?;
        }
        print::line("")?;
        if args.by_bank || !effects.has_table {
            print_bank(&effects)
        } else {
            print_rows(&effects)
        }?;
        if effects.has_table {
            print_summary(&effects)?;
        }
        Ok(if is_collection { print::line("") } else { Ok(()) }?)
    })
}

fn print_json(game: &Game, effects: &Effects) -> Result<()> {
    let Effects { bank, table, .. } = effects;
    let row = |row: &Row| {
        let frames = row.effect(bank).map(|_| effects.frames(row));
        let mut object = json!(row);
        (object["frames"], object["loops"]) =
            (json!(frames.flatten()), json!(frames == Some(None)));
        object
    };
    print::json(&json!({
        "file": game.path().to_string_lossy(),
        "member": game.member().map(|member| member.to_string_lossy()),
        "address": bank.address,
        "effects": bank.effects().count(),
        "has_table": effects.has_table,
        "rows": table.rows().iter().map(row).collect::<Vec<_>>(),
        "unreached": table.unreached(bank),
        "shared": table.shared(bank),
        "dangling": table.dangling(bank),
    }))
}

fn length(effects: &Effects, row: &Row) -> String {
    match (row.bank, row.effect(&effects.bank).map(|_| effects.frames(row))) {
        (None, _) => String::new(),
        (_, None) => "no such effect".into(),
        (_, Some(None)) => "loops".into(),
        (_, Some(Some(frames))) => format!("{:.2} s", frames as f64 / FRAMES_PER_SECOND),
    }
}

pub(super) fn cell(value: Option<impl Display>) -> String {
    joined(value)
}

/// Prints the columns that are not empty in every row.
pub(super) fn print_filled<const N: usize>(
    headings: [&str; N],
    rows: &[[String; N]],
) -> Result<()> {
    let filled = || (0..N).filter(|&column| rows.iter().any(|row| !row[column].is_empty()));
    let columns: Vec<_> = filled().collect();
    let mut table = Table::new(&columns.iter().map(|&column| headings[column]).collect::<Vec<_>>());
    rows.iter().for_each(|row| table.row(columns.iter().map(|&column| row[column].clone())));
    table.print()
}

fn print_rows(effects: &Effects) -> Result<()> {
    let line = |row: &Row| {
        let sharing =
            row.effect(&effects.bank).into_iter().flat_map(|bank| effects.table.reaching(bank));
        [
            row.game.to_string(),
            row.bank.map_or("none".into(), |bank| bank.to_string()),
            cell(row.priority),
            cell(row.volume),
            cell(row.note),
            cell(row.voice),
            length(effects, row),
            joined(
                sharing
                    .map(|other| other.game)
                    .filter(|&other| other != row.game)
                    .take(MAX_SHARING),
            ),
            cell(row.name.as_ref()),
        ]
    };
    let headings = [
        ">Game",
        ">Bank",
        ">Priority",
        ">Volume",
        ">Note",
        ">Voice",
        ">Length",
        "Shared with",
        "Name",
    ];
    print_filled(headings, &effects.table.rows().iter().map(line).collect::<Vec<_>>())
}

/// The other rows named on each row's line. The summary has them all.
const MAX_SHARING: usize = 8;

fn game_numbers(effects: &Effects, bank: BankNumber) -> String {
    joined(effects.table.reaching(bank).map(|row| row.game))
}

fn print_bank(effects: &Effects) -> Result<()> {
    let line = |bank: BankNumber| {
        let row = effects.by_bank_number(bank.0.into())?;
        let games = match game_numbers(effects, bank) {
            _ if !effects.has_table => String::new(),
            games if games.is_empty() => "unused".into(),
            games => games,
        };
        Ok([bank.to_string(), length(effects, &row), games, cell(row.name)])
    };
    let lines: Result<Vec<_>> = effects.bank.effects().map(|(bank, _)| line(bank)).collect();
    print_filled([">Bank", ">Length", "Game numbers", "Name"], &lines?)
}

fn print_summary(effects: &Effects) -> Result<()> {
    let Effects { bank, table, .. } = effects;
    let shared = table
        .shared(bank)
        .into_iter()
        .map(|one| format!("{one} (game {})", game_numbers(effects, one)));
    print::line("")?;
    for (what, list) in [
        ("Bank numbers that no row reaches", joined(table.unreached(bank))),
        ("Bank numbers that several rows share", joined(shared)),
        ("Game numbers that name no effect", joined(table.dangling(bank))),
    ] {
        print::line(format_args!("{what}: {}", if list.is_empty() { "none" } else { &list }))?;
    }
    Ok(())
}
