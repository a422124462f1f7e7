//! `gaxdeck a2m save`.

use std::path::{Path, PathBuf};

use crate::a2m::Save;
use crate::{Result, files};
use serde::Serialize;

use super::args::ReadingArgs;
use super::known_games::{self, GameChoice, KnownGame};
use super::listing::{self, field};
use crate::args::input;
use crate::args::outcome::{Failure, Outcome};
use crate::args::print::{self, Table};

const MAX_FILE_LEN: u64 = 1 << 20;

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// Save files, as emulators and flash cartridges write them
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    #[command(flatten)]
    game: GameChoice,
    #[command(flatten)]
    readings: ReadingArgs,
    /// Print one JSON object for each file
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Report {
    file: String,
    /// The chosen game, or else those known to use the tag.
    games: Vec<String>,
    #[serde(flatten)]
    save: Save,
}

pub(super) fn run(args: &Args) -> Outcome {
    let chosen = args.game.chosen()?;
    let mut any_failure = false;
    for path in &args.files {
        let shown = read(args, path, chosen.as_ref())
            .and_then(|report| if args.json { print::json(&report) } else { list(&report) });
        any_failure |= input::failed(shown.map_err(Failure::from))?;
    }
    if any_failure { Err(Failure::Reported) } else { Ok(()) }
}

fn read(args: &Args, path: &Path, chosen: Option<&KnownGame>) -> Result<Report> {
    let mut settings = chosen.map(|game| game.settings.clone()).unwrap_or_default();
    args.readings.apply(&mut settings)?;
    let file = files::read(path, MAX_FILE_LEN, "a save")?;
    let mut save = Save::parse(&file, &settings).map_err(|error| error.in_file(path))?;
    if let Some(tag) = settings.tag.as_ref().filter(|&tag| *tag != save.tag) {
        print::warning(format_args!(
            "{}: its tag is {}, but this game's is {tag}",
            path.display(),
            save.tag
        ));
    }
    let games: Vec<_> = match chosen {
        Some(game) => vec![game.clone()],
        None => known_games::all()
            .filter(|game| game.settings.tag.as_ref() == Some(&save.tag))
            .collect(),
    };
    if let ([game], None) = (&games[..], chosen) {
        save = save.with_layout(game.settings.save.unwrap_or_default());
    }
    let games = games.into_iter().filter_map(|game| game.name).collect();
    Ok(Report { file: path.to_string_lossy().into(), games, save })
}

fn list(Report { file, games, save }: &Report) -> Result<()> {
    print::line(file)?;
    field("tag", format_args!("{}, at offset {} of a header", save.tag, save.tag_offset))?;
    field(
        "game",
        if games.is_empty() { "no known game has this tag".into() } else { games.join(" or ") },
    )?;
    if !save.wrappers.is_empty() {
        field("file", print::joined(&save.wrappers))?;
    }
    field("byte order", if save.reversed { "each 8 bytes reversed" } else { "the game's own" })?;
    listing::list_readings(&save.readings)?;
    let mut table = Table::new(&["Header", "Checksum", "Bytes"]);
    for header in &save.headers {
        let (stored, computed) = (header.stored_checksum, header.computed_checksum);
        let verdict =
            if header.valid { "good".into() } else { format!("BAD: the sum is {computed:#06x}") };
        table.row([
            format!("{:#05x}", header.offset),
            format!("{stored:#06x} {verdict}"),
            listing::hex(&header.header),
        ]);
    }
    table.print()?;
    let Some(stride) = save.slot_stride else {
        return field("slots", "one header does not show their size (--game gives it)");
    };
    let mut table = Table::new(&[">Slot", "Offset", ">Size", "State"]);
    for (number, slot) in (1..).zip(&save.slots) {
        let state = if slot.erased { "erased" } else { "written" };
        table.row([
            format!("{number}"),
            format!("{:#05x}", slot.offset),
            stride.to_string(),
            state.into(),
        ]);
    }
    table.print()
}
