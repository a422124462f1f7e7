//! `gaxdeck a2m scan`.

use crate::a2m::{Basis, Decoder, Label, Scan, ScriptSource, SongTable, Stride};
use crate::game::Game;
use crate::{Address, Result};
use serde::Serialize;

use super::args::{GameArgs, SongTableArgs, allow_silent, naming};
use super::listing::{self, field, or_dash};
use crate::args::outcome::Outcome;
use crate::args::print::{self, Table, counted, joined};

/// How much of a bank's first text is shown.
const EXCERPT_CHARS: usize = 60;

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    game: GameArgs,
    #[command(flatten)]
    songs: SongTableArgs,
    /// Look only for scripts with this stride: 6 to 64 bytes, listed-2 or listed-4
    #[arg(long)]
    stride: Option<Stride>,
}

pub(super) fn run(args: &Args) -> Outcome {
    args.game
        .input
        .each_album_with(allow_silent, |album| naming(&album.game, scan(args, &album.game)))
}

fn scan(args: &Args, game: &Game) -> Outcome {
    #[derive(Serialize)]
    struct Report<'a> {
        game: &'a str,
        code: Option<&'a str>,
        #[serde(flatten)]
        scan: Scan,
    }
    let mut settings = args.game.settings(game)?;
    args.songs.apply(&mut settings);
    settings.stride = args.stride.or(settings.stride);
    let decoder = Decoder::new(game.image(), &settings);
    let songs: Vec<_> = game.songs().iter().map(|track| track.song.address).collect();
    let scan = decoder.scan(&songs)?;
    if let Err(reason) = decoder.require_engine() {
        print::note(reason.in_file(game.location()));
    }
    if args.game.json {
        listing::json(game, &Report { game: game.name(), code: game.code(), scan })?;
    } else if scan.engine {
        list(game, &scan)?;
    }
    Ok(())
}

fn list(game: &Game, scan: &Scan) -> Result<()> {
    let code = game.code().map_or(String::new(), |code| format!(" ({code})"));
    print::line(format_args!("{}{code} uses A2M's engine", game.name()))?;
    field("evidence", joined(&scan.evidence))?;
    let placed = |label: &Label| format!("{} at {}", label.text, label.address);
    field("tag", or_dash(scan.tag.as_ref().map(placed)))?;
    field("asset base", or_dash(scan.asset_base))?;
    if let Some(first) = scan.labels.first() {
        let labels = joined(scan.labels.iter().map(|label| &label.text));
        field("labels", format_args!("{} at {}: {labels}", scan.labels.len(), first.address))?;
    }
    if !scan.other_label_hits.is_empty() {
        field("other labels", joined(scan.other_label_hits.iter().map(placed)))?;
    }
    if let Some(menu) = scan.debug_menu {
        let (records, stride) = (counted(menu.count, "record"), menu.stride);
        field(
            "debug menu",
            format_args!("{records} of {stride} bytes, first pointer at {}", menu.first_pointer),
        )?;
    }
    listing::list_readings(&scan.readings)?;
    match &scan.song_table {
        Some(table) => list_songs(game, table)?,
        None => field("song table", "not found")?,
    }
    list_finds(scan)
}

fn list_songs(game: &Game, table: &SongTable) -> Result<()> {
    let how = if table.basis == Basis::Given { "given" } else { "found" };
    print::line("")?;
    print::line(format_args!("Song table at {} ({how})", table.address))?;
    let mut rows = Table::new(&[">Game", ">Song", "Address", "Title"]);
    let mut row = |number: String, song: Option<Address>| {
        let track = game.tracks().iter().find(|track| Some(track.song.address) == song);
        let missing = if song.is_some() { "(not a song)" } else { "(silence)" };
        let title = track.map_or(missing, |track| &track.title).into();
        rows.row([number, or_dash(track.map(|track| track.number)), or_dash(song), title]);
    };
    for (number, &song) in table.entries.iter().enumerate() {
        row(number.to_string(), song);
    }
    for &song in &table.unlisted {
        row("unused".into(), Some(song));
    }
    rows.print()?;
    if table.zero_before {
        let earlier = Address(table.address.0.wrapping_sub(4));
        print::line(format_args!(
            "A zero comes before it. If that is slot 0, give --song-table {earlier}."
        ))?;
    }
    Ok(())
}

fn list_finds(scan: &Scan) -> Result<()> {
    let mut rows = Table::new(&["Found", "Address", "Details"]);
    let mut row = |kind: &str, address: Address, details: String| {
        rows.row([kind.into(), address.to_string(), details]);
    };
    for bank in scan.text.chunk_by(|a, b| a.bank == b.bank) {
        let (records, first) = (counted(bank.len(), "record"), &bank[0].text);
        let details = format!("{records}, from \"{first:.EXCERPT_CHARS$}\"");
        row("text", bank[0].address, details);
    }
    for level in &scan.levels {
        row("level", level.address, level.name.clone().unwrap_or_default());
    }
    let details = |script: &ScriptSource, remark: Option<&str>| {
        let stride =
            script.stride.map_or("stride unknown".into(), |stride| format!("stride {stride}"));
        joined(script.name.as_deref().into_iter().chain([stride.as_str()]).chain(remark))
    };
    for script in &scan.scripts {
        row("script", script.address, details(script, None));
    }
    for script in &scan.irregular_scripts {
        row(
            "script?",
            script.address,
            details(script, Some("assumed, since it has ignored commands")),
        );
    }
    for object in &scan.objects {
        row("object", object.address, object.name.clone().unwrap_or_default());
    }
    print::line("")?;
    rows.print()
}
