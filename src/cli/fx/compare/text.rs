//! A comparison in the terminal.

use crate::Result;
use crate::args::print::{self, Table, counted, joined};
use crate::cli::fx::list::{cell, print_filled};
use crate::fx::{Change, Comparison, Group, Member, RowChange, RowStatus, Side, View, letter};

pub(super) fn print(comparison: &Comparison, view: View) -> Result<()> {
    for (side, game) in comparison.games().iter().enumerate() {
        let numbers = if game.has_table { "by game number" } else { "by bank number" };
        let effects = counted(game.bank.effects().count(), "effect");
        let file = game.file.file_name().unwrap_or_default().display();
        print::line(format_args!(
            "{}: {} ({file}), {effects}, {numbers}",
            letter(side),
            game.name
        ))?;
    }
    print::line("")?;
    match (comparison.games().len(), view) {
        (2, View::Sound) => print_changes(comparison),
        (2, View::Number) => print_rows(comparison),
        (_, View::Sound) => print_groups(comparison),
        (_, View::Number) => print_row_groups(comparison),
    }
}

fn print_changes(comparison: &Comparison) -> Result<()> {
    let changes = comparison.changes(0, 1);
    let game = |member: &Option<Member>| match member {
        Some(member) if comparison.games()[member.side].has_table => {
            member.game.map_or("unused".into(), |game| game.to_string())
        }
        _ => String::new(),
    };
    let bank = |member: &Option<Member>| cell(member.as_ref().map(|member| member.bank));
    let line = |change: &Change| {
        let Change { a, b, .. } = change;
        let names = names(a.iter().chain(b).map(|member| &member.name));
        [game(a), bank(a), game(b), bank(b), change.label(), change.likeness(), names]
    };
    let headings = [">A game", ">A bank", ">B game", ">B bank", "Status", "Match", "Name"];
    print_filled(headings, &changes.iter().map(line).collect::<Vec<_>>())?;
    let count = |label: &str| {
        format!("{} {label}", changes.iter().filter(|change| change.label() == label).count())
    };
    print::line("")?;
    print::line(format_args!("By sound: {}", joined(Change::LABELS.map(count))))?;
    print_row_counts(comparison.rows(0, 1).iter().map(|row| row.status))
}

/// The numbers that differ, and the sounds that only one of the games uses.
fn print_rows(comparison: &Comparison) -> Result<()> {
    let rows = comparison.rows(0, 1);
    let line = |change: &RowChange| {
        let names = names(change.a.iter().chain(&change.b).map(|row| &row.name));
        [change.to_string(), change.status.to_string(), change.likeness(), names]
    };
    let differing = rows.iter().filter(|row| row.status != RowStatus::Same);
    let lines: Vec<_> = differing.map(line).collect();
    if !lines.is_empty() {
        print_filled(["Game number", "Status", "Match", "Name"], &lines)?;
        print::line("")?;
    }
    let changes = comparison.changes(0, 1);
    for (side, user) in [(Side::A, Side::B), (Side::B, Side::A)] {
        let unused = changes.iter().filter(|change| change.unused_in == Some(side));
        let members = unused.filter_map(|it| if side == Side::A { &it.a } else { &it.b }.as_ref());
        let mut banks: Vec<_> = members.map(|member| member.bank).collect();
        banks.sort_unstable();
        banks.dedup();
        if !banks.is_empty() {
            let banks = joined(banks);
            print::line(format_args!(
                "Unused in {side:?} but used in {user:?}: bank {banks} of {side:?}"
            ))?;
        }
    }
    print_row_counts(rows.iter().map(|row| row.status))
}

fn print_row_counts(statuses: impl Iterator<Item = RowStatus> + Clone) -> Result<()> {
    let count = |status: RowStatus| {
        format!("{} {status}", statuses.clone().filter(|&other| other == status).count())
    };
    print::line(format_args!("By game number: {}", joined(RowStatus::ALL.map(count))))
}

/// The names that there are, each once.
fn names<'a>(names: impl Iterator<Item = &'a Option<String>>) -> String {
    let mut names: Vec<_> = names.flatten().collect();
    names.dedup();
    joined(names)
}

/// A table with these headings, and then a column for each game.
fn table_of_games(comparison: &Comparison, headings: [&str; 2]) -> Table {
    let letters: Vec<_> = (0..comparison.games().len()).map(letter).collect();
    let headings = headings.into_iter().chain(letters.iter().map(String::as_str));
    Table::new(&headings.collect::<Vec<_>>())
}

fn print_groups(comparison: &Comparison) -> Result<()> {
    let (shared, own): (Vec<_>, Vec<_>) =
        comparison.groups().into_iter().partition(|group| group.game_count() > 1);
    let numbers = |group: &Group, side: usize| {
        let number = |one: &Member| {
            one.game.map_or(format!("unused (bank {})", one.bank), |game| game.to_string())
        };
        joined(group.members.iter().filter(|member| member.side == side).map(number))
    };
    let mut table = table_of_games(comparison, [">Games", "Match"]);
    for group in &shared {
        let sides = (0..comparison.games().len()).map(|side| numbers(group, side));
        table.row([group.game_count().to_string(), cell(group.kind)].into_iter().chain(sides));
    }
    table.print()?;
    print::line("")?;
    print::line(format_args!(
        "{} in several games, {} in only one; {} used in one game and unused in another",
        counted(shared.len(), "sound"),
        own.len(),
        shared.iter().filter(|group| !group.unused_in.is_empty()).count(),
    ))
}

/// The numbers that differ, with their bank numbers.
fn print_row_groups(comparison: &Comparison) -> Result<()> {
    let groups = comparison.row_groups();
    let mut table = table_of_games(comparison, [">Game", "Status"]);
    for group in groups.iter().filter(|group| group.status != RowStatus::Same) {
        let banks =
            group.banks.iter().map(|bank| bank.map_or("none".into(), |it| format!("bank {it}")));
        table.row([group.game.to_string(), group.status.to_string()].into_iter().chain(banks));
    }
    table.print()?;
    print::line("")?;
    print_row_counts(groups.iter().map(|group| group.status))
}
