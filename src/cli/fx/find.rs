//! `gaxdeck fx find`.

use std::num::NonZero;

use crate::Result;
use crate::fx::{self, Candidate, Finding, Verdict};
use crate::game::Game;
use serde_json::json;

use super::table::{self, BankChoice};
use crate::args::input::{self, Input};
use crate::args::outcome::Outcome;
use crate::args::print::{self, counted};

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    bank: BankChoice,
    /// Save the table in the game's profile, or in the file that --profile names
    #[arg(long)]
    save: bool,
    /// The candidate to save [default: the first, if the verdict is `table`]
    #[arg(long, value_name = "NUMBER", requires = "save")]
    candidate: Option<NonZero<usize>>,
    /// Replace a table that the profile already has
    #[arg(short, long, requires = "save")]
    force: bool,
    /// Print one JSON object for each game
    #[arg(long)]
    json: bool,
}

pub(super) fn run(args: Args) -> Outcome {
    if args.save {
        return save(&args, table::open_to_save(&args.input)?);
    }
    let games = args.input.open_all()?;
    let is_collection = games.is_collection();
    input::each_game(games, |game| {
        if is_collection && game.fx_banks().is_empty() {
            print::note(format_args!(
                "{}: there are no sound effects here",
                game.location().display()
            ));
            return Ok(());
        }
        let finding = search(&args, &game)?;
        if !args.json && is_collection {
            print::line("")?;
        } else if !args.json && finding.verdict != Verdict::Direct && !finding.candidates.is_empty()
        {
            print::note("");
            print::note(
                "`fx play --candidate 1` plays by a candidate's numbers. `fx find --save` keeps it.",
            );
        }
        Ok(())
    })
}

fn save(args: &Args, mut game: Game) -> Outcome {
    let finding = search(args, &game)?;
    let first = (finding.verdict == Verdict::Table).then_some(NonZero::<usize>::MIN);
    let number = args.candidate.or(first).ok_or_else(|| {
        let hint =
            if finding.candidates.is_empty() { "" } else { "; --candidate saves one all the same" };
        table::refusal(
            &game,
            format!("the verdict is `{}`, so nothing was saved{hint}", finding.verdict),
        )
    })?;
    let layout = table::candidate(&game, &finding, number)?.layout.clone();
    Ok(table::save(&mut game, &args.input, &layout.into(), args.force)?)
}

fn search(args: &Args, game: &Game) -> Result<Finding> {
    let finding = fx::find(game.image(), &*args.bank.chosen(game)?);
    if args.json { print_json(game, &finding) } else { print_text(game, &finding) }?;
    Ok(finding)
}

fn print_json(game: &Game, finding: &Finding) -> Result<()> {
    let candidate = |Candidate { layout, count_is_estimate, evidence, .. }: &Candidate| {
        json!({
            "address": layout.address,
            "count": layout.count,
            "count_is_estimate": count_is_estimate,
            "stride": layout.stride,
            "bank_offset": layout.bank.offset,
            "layout": layout,
            "evidence": evidence,
        })
    };
    print::json(&json!({
        "file": game.path().to_string_lossy(),
        "member": game.member().map(|member| member.to_string_lossy()),
        "verdict": finding.verdict,
        "evidence": finding.evidence,
        "candidates": finding.candidates.iter().map(candidate).collect::<Vec<_>>(),
    }))
}

fn print_text(game: &Game, finding: &Finding) -> Result<()> {
    let meaning = match finding.verdict {
        Verdict::Table => "The game has its own effect numbers.",
        Verdict::Direct => "The game passes bank numbers to the driver.",
        _ => "There is too little evidence either way.",
    };
    print::line(format_args!("{}: {}. {meaning}", game.name(), finding.verdict))?;
    finding.evidence.iter().try_for_each(|reason| print::line(format_args!("  - {reason}")))?;
    for (number, Candidate { layout, count_is_estimate, evidence, .. }) in
        (1..).zip(&finding.candidates)
    {
        let about = if *count_is_estimate { "an estimated " } else { "" };
        let (rows, bytes) =
            (counted(layout.count as usize, "row"), counted(layout.stride as usize, "byte"));
        let (address, first, kind, offset) =
            (layout.address, layout.first, layout.bank.kind, layout.bank.offset);
        print::line("")?;
        print::line(format_args!(
            "Candidate {number}: {about}{rows} of {bytes} at {address}, from game number {first}"
        ))?;
        print::line(format_args!("  The bank number is the {kind} at offset {offset}."))?;
        evidence.iter().try_for_each(|reason| print::line(format_args!("  - {reason}")))?;
    }
    Ok(())
}
