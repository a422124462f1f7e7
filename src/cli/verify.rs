//! `gaxdeck verify`.

use crate::Result;
use crate::app::verify::{self, Report};
use crate::args::input::{Input, SongChoice};
use crate::args::outcome::{Failure, Outcome};
use crate::args::print::{self, Table, counted};
use crate::cartridge::verify::{Difference, Verdict};
use crate::game::Game;

use super::save::Progress;

#[derive(Debug, clap::Args)]
#[command(after_help = "\
Each song and effect is played by gaxdeck and by the driver in the file, and the bytes are compared.
The status is 1 if any differs, or none could be run.
The report holds no game data, so it can go into a bug report.")]
pub(crate) struct Args {
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    song: SongChoice,
    /// Print one JSON object for each game
    #[arg(long)]
    json: bool,
}

pub(crate) fn run(args: Args) -> Outcome {
    args.input.each_album(|album| {
        let report = check(&args, &album.game)?;
        if args.json {
            print::json(&report)?;
        } else {
            print_report(&report)?;
            if !album.is_alone() {
                print::line("")?;
            }
        }
        if report.is_pass() { Ok(()) } else { Err(Failure::Reported) }
    })
}

fn check(args: &Args, game: &Game) -> Result<Report> {
    let mut tracks = args.song.tracks(game)?;
    if tracks.is_empty() {
        tracks = game.songs();
    }
    let fx_banks = if args.song.is_given() { &[] } else { game.fx_banks() };
    let progress = Progress::new("Playing");
    Ok(verify::run(game, &tracks, fx_banks, &|done| progress.set(done)))
}

fn print_report(report: &Report) -> Result<()> {
    let Report { gaxdeck, name, crc32, .. } = report;
    let code = report.code.as_ref().map(|code| format!("{code}, ")).unwrap_or_default();
    let drivers = print::joined(&report.drivers);
    print::line(format_args!("{name} ({code}CRC {crc32}), GAX {drivers}, gaxdeck {gaxdeck}"))?;

    let songs: Vec<_> = report.songs.iter().map(|song| &song.verdict).collect();
    let effects: Vec<_> = report.effects.iter().map(|effect| &effect.verdict).collect();
    let mut table = Table::new(&["", ">#", "Address", "Verdict", ""]);
    let mut row_count = 0;
    // Effects are many, so those that are as they should be are only counted.
    if shared_reason(&songs).is_none() {
        for song in &report.songs {
            table.row(cells("song", song.number, song.address, &song.verdict));
            row_count += 1;
        }
    }
    if shared_reason(&effects).is_none() {
        for effect in report.effects.iter().filter(|effect| !is_identical(&effect.verdict)) {
            table.row(cells("effect", effect.bank, effect.fx_bank, &effect.verdict));
            row_count += 1;
        }
    }
    if row_count > 0 {
        print::line("")?;
        table.print()?;
    }
    print::line("")?;
    print_summary("song", &songs)?;
    print_summary("effect", &effects)
}

fn is_identical(verdict: &Verdict) -> bool {
    matches!(verdict, Verdict::Identical { .. })
}

/// Why none was run, if that is the same for all.
fn shared_reason<'a>(verdicts: &[&'a Verdict]) -> Option<&'a str> {
    let Verdict::NotRun { reason } = verdicts.first()? else { return None };
    verdicts.iter().all(|verdict| verdict == &verdicts[0]).then_some(reason)
}

fn cells(
    kind: &str,
    number: impl ToString,
    address: impl ToString,
    verdict: &Verdict,
) -> [String; 5] {
    let (word, detail) = match verdict {
        Verdict::Identical { frames } => ("identical", format!("for {}", print::length(*frames))),
        Verdict::Differs(difference) => ("differs", describe(difference)),
        Verdict::NotRun { reason } => ("not_run", reason.clone()),
    };
    [kind.into(), number.to_string(), address.to_string(), word.into(), detail]
}

fn describe(difference: &Difference) -> String {
    let Difference { frames, first_frame, differing_frames, peak_db, rms_db, .. } = *difference;
    let when = print::position(first_frame);
    let mut text = format!(
        "from frame {first_frame} ({when}), in {differing_frames} of {frames} frames; \
         the difference peaks at {peak_db:.1} dB, RMS {rms_db:.1} dB"
    );
    if let Some(rates) = &difference.cartridge_rates {
        text += &format!("; the cartridge mixes at {} Hz", print::joined(rates));
    }
    text
}

fn print_summary(noun: &str, verdicts: &[&Verdict]) -> Result<()> {
    if verdicts.is_empty() {
        return Ok(());
    }
    let all = counted(verdicts.len(), noun);
    if let Some(reason) = shared_reason(verdicts) {
        return print::line(format_args!("{all}: not_run, because {reason}"));
    }
    let count =
        |fits: fn(&Verdict) -> bool| verdicts.iter().filter(|verdict| fits(verdict)).count();
    let counts = [
        (count(is_identical), "identical"),
        (count(|verdict| matches!(verdict, Verdict::Differs(_))), "differing"),
        (count(|verdict| matches!(verdict, Verdict::NotRun { .. })), "not run"),
    ];
    let parts = counts.iter().filter(|(count, _)| *count > 0);
    let parts = parts.map(|(count, word)| format!("{count} {word}"));
    print::line(format_args!("{all}: {}", print::joined(parts)))
}
