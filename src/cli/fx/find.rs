//! `gaxdeck fx find`.

use std::num::NonZero;
use std::sync::Arc;

use serde_json::json;

use super::choice::{self, BankChoice};
use crate::Result;
use crate::app::tables::TableEditor;
use crate::args::input::Input;
use crate::args::outcome::{Failure, Outcome};
use crate::args::print::{self, counted};
use crate::files::Overwrite;
use crate::fx::{self, Candidate, Finding, Observed, Searched, TableLayout, Verdict};
use crate::game::{Game, OpenOptions};
use crate::gax::FxBank;

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    bank: BankChoice,
    /// Save the table in the game's profile, or in the file that --profile names. Of several games, save each that is sure
    #[arg(long)]
    save: bool,
    /// The candidate to save [default: the table that the search is sure of]
    #[arg(long, value_name = "NUMBER", requires = "save")]
    candidate: Option<NonZero<usize>>,
    /// Replace rows that the profile already has. Names are kept
    #[arg(short, long, requires = "save")]
    force: bool,
    /// Print one JSON object for each game
    #[arg(long)]
    json: bool,
}

pub(super) fn run(args: Args) -> Outcome {
    let profile = args.input.how.options().profile;
    let allow_new_profile = |options: &mut OpenOptions| {
        if args.save {
            options.profile.take_if(|path| !path.exists());
        }
    };
    args.input.each_album_with(allow_new_profile, |album| {
        let is_alone = album.is_alone();
        let mut game = album.game;
        if !is_alone && args.save && (args.candidate.is_some() || profile.is_some()) {
            let message = "with --save, --candidate and --profile are for one game at a time";
            return Err(Failure::Usage(message.into()));
        }
        if choice::passes_over(&game, is_alone) {
            return Ok(());
        }
        let bank = args.bank.chosen(&game)?;
        let finding = fx::find(game.image(), &bank);
        if args.json {
            print_json(&game, &finding)?;
        } else {
            print_text(&game, &finding)?;
            if !is_alone {
                print::line("")?;
            } else if !args.save {
                print_hint(&finding);
            }
        }
        if args.save && (is_alone || finding.verdict == Verdict::Table) {
            save(&args, &mut game, &bank, &finding)?;
        }
        Ok(())
    })
}

fn save(args: &Args, game: &mut Game, bank: &Arc<FxBank>, finding: &Finding) -> Result<()> {
    let searched = Searched::from(finding);
    let table = match (args.candidate, &searched) {
        (Some(number), _) => choice::candidate(game, finding, number)?,
        (None, Searched::Table(table)) => (**table).clone(),
        (None, _) => {
            let mut message = format!("the verdict is `{}`, so nothing was saved", finding.verdict);
            if !finding.candidates.is_empty() {
                message += "; --candidate saves one all the same";
            }
            return Err(choice::refusal(game, message));
        }
    };
    let mut editor = TableEditor::trying(game, bank, &searched, table)?;
    let to = args.input.how.options().profile;
    let path = editor.save(game, to.as_deref(), Overwrite::replace_if(args.force))?;
    print::note(format_args!("Saved the table in {}", path.display()));
    Ok(())
}

fn print_hint(finding: &Finding) {
    let hint = match finding.verdict {
        Verdict::Table => "This table is used unless a profile has another. --save puts it in one.",
        Verdict::Unsure if !finding.candidates.is_empty() => {
            "`fx play --candidate 1` plays by a candidate's numbers. `fx find --save --candidate 1` keeps it."
        }
        _ => return,
    };
    print::note("");
    print::note(hint);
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
    let observed = |Observed { function, table, evidence, .. }: &Observed| json!({ "function": function, "rows": table.rows(), "evidence": evidence });
    print::json(&json!({
        "file": game.path().to_string_lossy(),
        "member": game.member().map(|member| member.to_string_lossy()),
        "verdict": finding.verdict,
        "evidence": finding.evidence,
        "observed": finding.observed.as_ref().map(observed),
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
    print_reasons(&finding.evidence)?;
    if let Some(Observed { function, table, evidence, .. }) = &finding.observed {
        let rows = counted(table.rows().len(), "row");
        print::line("")?;
        print::line(format_args!("Observed: {rows}, by running the function at {function}"))?;
        print_reasons(evidence)?;
    }
    for (number, candidate) in (1..).zip(&finding.candidates) {
        print_candidate(number, candidate)?;
    }
    Ok(())
}

fn print_candidate(number: usize, candidate: &Candidate) -> Result<()> {
    let TableLayout { address, count, stride, pointers, first, bank, .. } = candidate.layout;
    let about = if candidate.count_is_estimate { "an estimated " } else { "" };
    let rows = if pointers {
        format!("{} to rows", counted(count as usize, "pointer"))
    } else {
        format!("{} of {}", counted(count as usize, "row"), counted(stride as usize, "byte"))
    };
    print::line("")?;
    print::line(format_args!(
        "Candidate {number}: {about}{rows} at {address}, from game number {first}"
    ))?;
    print::line(format_args!("  The bank number is the {} at offset {}.", bank.kind, bank.offset))?;
    print_reasons(&candidate.evidence)
}

fn print_reasons(reasons: &[String]) -> Result<()> {
    for reason in reasons {
        print::line(format_args!("  - {reason}"))?;
    }
    Ok(())
}
