//! `gaxdeck fx list`.

use std::fmt::Display;

use crate::Result;
use crate::fx::{Effects, Row};
use crate::game::Game;
use crate::gax::{BankNumber, FRAMES_PER_SECOND};
use serde_json::json;

use super::choice::{self, TableChoice};
use crate::args::input::Input;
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
    args.input.each_album(|album| {
        let is_alone = album.is_alone();
        let game = album.game;
        if choice::passes_over(&game, is_alone) {
            return Ok(());
        }
        let effects = args.table.effects(&game)?;
        if args.json {
            print::note(choice::numbering(&effects));
            return Ok(print_json(&game, &effects)?);
        }
        print_text(&effects, args.by_bank)?;
        if !is_alone {
            print::line("")?;
        }
        Ok(())
    })
}

fn print_text(effects: &Effects, by_bank: bool) -> Result<()> {
    let count = counted(effects.bank.effects().count(), "effect");
    print::line(choice::numbering(effects))?;
    print::line(format_args!("{count} in the bank at {}", effects.bank.address))?;
    print::line("")?;
    if by_bank || !effects.has_table {
        print_bank(effects)?;
    } else {
        print_rows(effects)?;
    }
    if effects.has_table {
        print_summary(effects)?;
    }
    Ok(())
}

fn print_json(game: &Game, effects: &Effects) -> Result<()> {
    let Effects { bank, table, .. } = effects;
    let row = |row: &Row| {
        let frames = if row.sounds(bank) { effects.frames(row) } else { None };
        let mut object = json!(row);
        object["frames"] = json!(frames);
        object["loops"] = json!(row.sounds(bank) && frames.is_none());
        object
    };
    let name = |(number, _)| Some(json!({ "bank": number, "name": effects.effect_name(number)? }));
    print::json(&json!({
        "file": game.path().to_string_lossy(),
        "member": game.member().map(|member| member.to_string_lossy()),
        "address": bank.address,
        "effects": bank.effects().count(),
        "has_table": effects.has_table,
        "rows": table.rows().iter().map(row).collect::<Vec<_>>(),
        "bank_names": bank.effects().filter_map(name).collect::<Vec<_>>(),
        "unreached": table.unreached(bank),
        "shared": table.shared(bank),
        "dangling": table.dangling(bank),
    }))
}

fn length(effects: &Effects, row: &Row) -> String {
    if row.bank.is_none() {
        return String::new();
    }
    if !row.sounds(&effects.bank) {
        return "no such effect".into();
    }
    match effects.frames(row) {
        Some(frames) => format!("{:.2} s", frames as f64 / FRAMES_PER_SECOND),
        None => "loops".into(),
    }
}

pub(super) fn cell(value: Option<impl Display>) -> String {
    joined(value)
}

/// Prints the columns that are not empty in every row.
pub(crate) fn print_filled<const N: usize>(
    headings: [&str; N],
    rows: &[[String; N]],
) -> Result<()> {
    let filled = || (0..N).filter(|&column| rows.iter().any(|row| !row[column].is_empty()));
    let columns: Vec<_> = filled().collect();
    let mut table = Table::new(&columns.iter().map(|&column| headings[column]).collect::<Vec<_>>());
    for row in rows {
        table.row(columns.iter().map(|&column| row[column].clone()));
    }
    table.print()
}

fn print_rows(effects: &Effects) -> Result<()> {
    let line = |row: &Row| {
        let sharing =
            row.effect(&effects.bank).into_iter().flat_map(|bank| effects.table.reaching(bank));
        [
            row.game.to_string(),
            row.bank_text(),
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
    let mut lines = Vec::new();
    for number in effects.bank_numbers() {
        let row = effects.by_bank_number(number)?;
        let reaching = effects.table.rows().iter().filter(|other| other.bank == row.bank);
        let mut games = joined(reaching.map(|other| other.game));
        let is_speech = row.speech(&effects.bank).is_some();
        if !effects.has_table {
            games.clear();
        } else if games.is_empty() && !is_speech {
            games = "unused".into();
        }
        let name = if is_speech { "(speech)".into() } else { cell(row.name.as_ref()) };
        lines.push([number.to_string(), length(effects, &row), games, name]);
    }
    print_filled([">Bank", ">Length", "Game numbers", "Name"], &lines)
}

fn print_summary(effects: &Effects) -> Result<()> {
    let Effects { bank, table, .. } = effects;
    let shared = table
        .shared(bank)
        .into_iter()
        .map(|one| format!("{one} (game {})", game_numbers(effects, one)));
    let unreached = table.unreached(bank).into_iter().map(|one| match effects.effect_name(one) {
        Some(name) => format!("{one} ({name})"),
        None => one.to_string(),
    });
    print::line("")?;
    for (what, list) in [
        ("Bank numbers that no row reaches", joined(unreached)),
        ("Bank numbers that several rows share", joined(shared)),
        ("Game numbers that name no effect", joined(table.dangling(bank))),
    ] {
        print::line(format_args!("{what}: {}", if list.is_empty() { "none" } else { &list }))?;
    }
    Ok(())
}
