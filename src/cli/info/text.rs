//! What `info` prints for people.

use std::collections::BTreeMap;
use std::fmt::Display;

use serde_json::Value;

use crate::game::{Game, Origin, Tags, Track};
use crate::gax::{Driver, FRAMES_PER_SECOND};
use crate::{Error, Result};

use super::Row;
use super::params::{self, Parameter};
use crate::args::print::{self, Table, counted};
use crate::text::time::clock;

pub(super) fn full(game: &Game, rows: &[Row<'_>]) -> Result<()> {
    let code = game.code().map(|code| format!("{code}, ")).unwrap_or_default();
    field("Game", format_args!("{} ({code}CRC-32 {:08X})", game.name(), game.crc32()))?;
    let trimmed = if game.is_trimmed() { ", trimmed" } else { "" };
    field("File", format_args!("{} ({}{trimmed})", game.location().display(), game.container()))?;
    for driver in game.drivers() {
        field("Driver", format_args!("GAX {driver} ({})", verification(driver)))?;
    }
    for file in game.profile().files() {
        field("Profile", file.display())?;
    }
    if let Some(address) = game.song_table() {
        field("Order", format_args!("game numbers come from the song table at {address}"))?;
    }
    if let Some(track) =
        game.tracks().first().filter(|track| !track.artist.is_empty() && !varies(rows, artist))
    {
        field("Artist", &track.artist)?;
    }
    for line in parameter_lines(game, rows) {
        field("Params", line)?;
    }
    for fx in game.fx_banks().iter().filter(|fx| !fx.is_empty()) {
        let speech = match fx.bank.speech.len() {
            0 => String::new(),
            clips => format!(" and {}", counted(clips, "speech clip")),
        };
        field(
            "Effects",
            format_args!("{}{speech} at {}", counted(fx.effects().count(), "effect"), fx.address),
        )?;
    }
    if let Some(track) = game.selected() {
        let guess =
            if track.rip.as_ref().is_some_and(|rip| rip.is_guess) { " (a guess)" } else { "" };
        field("Selects", format_args!("song {}, {}{guess}", track.number, track.title))?;
    }
    for (name, value) in game.tags().into_iter().flat_map(Tags::iter) {
        field("Tag", format_args!("{name} = {value}"))?;
    }
    let played: Vec<_> = rows.iter().filter(|row| !row.track.is_hidden).collect();
    let hidden = match rows.len() - played.len() {
        0 => String::new(),
        count => format!(", and {count} hidden"),
    };
    field("Songs", format_args!("{}, {} in all{hidden}", played.len(), total_length(played)))?;
    if rows.is_empty() {
        return Ok(());
    }
    print::line("")?;
    songs(game, rows).print()
}

fn field(name: &str, value: impl Display) -> Result<()> {
    print::line(format_args!("{name:9}{value}"))
}

/// A line for each parameter and origin: `fx_channels = 3, from the game's code`.
fn parameter_lines(game: &Game, rows: &[Row<'_>]) -> Vec<String> {
    let mut groups: BTreeMap<_, BTreeMap<_, Vec<usize>>> = BTreeMap::new();
    for Row { track, .. } in rows {
        for Parameter { name, value, origin } in params::all(game, track) {
            let text = match &value {
                Value::Array(flags) => print::joined(flags.iter().filter_map(Value::as_str)),
                number => number.to_string(),
            };
            let values = groups.entry((name, origin)).or_default();
            values.entry((value.as_i64(), text)).or_default().push(track.place);
        }
    }
    let noun = if has_own_order(rows) { "track" } else { "song" };
    let mut lines = Vec::new();
    for ((name, origin), values) in groups {
        let source = match origin {
            Origin::Header => "the song's header",
            Origin::Code => "the game's code",
            Origin::Profile => "the profile",
            Origin::Minigsf => "the minigsf",
        };
        let mut parts = Vec::new();
        for ((_, value), mut places) in values {
            places.sort_unstable();
            // The header has the say wherever no other line does.
            parts.push(match places.len() {
                count if count == rows.len() || origin == Origin::Header => value,
                1 => format!("{value} ({noun} {})", places[0]),
                _ => format!("{value} ({noun}s {})", ranges(&places)),
            });
        }
        lines.push(format!("{name} = {}, from {source}", parts.join(" or ")));
    }
    lines
}

/// Rising numbers as `1-3,5`.
fn ranges(numbers: &[usize]) -> String {
    let runs = numbers.chunk_by(|one, next| one + 1 == *next).map(|run| match run {
        [first, .., last] => format!("{first}-{last}"),
        _ => run[0].to_string(),
    });
    runs.collect::<Vec<_>>().join(",")
}

fn has_own_order(rows: &[Row<'_>]) -> bool {
    rows.iter().any(|row| row.track.place != row.track.number)
}

fn verification(driver: &Driver) -> String {
    if driver.is_verified() {
        return "playback is verified against this driver".into();
    }
    let nearest = driver.nearest_verified();
    format!("not verified: playback follows {nearest}, the nearest verified version")
}

type Cell = fn(&Row<'_>) -> String;

/// A column appears only where it tells something.
fn songs(game: &Game, rows: &[Row<'_>]) -> Table {
    let any = |test: fn(&Track) -> bool| rows.iter().any(|row| test(row.track));
    let columns: [(&str, bool, Cell); 15] = [
        (">Track", has_own_order(rows), |row| row.track.place.to_string()),
        (">Song", true, |row| row.track.number.to_string()),
        (">Game", game.has_game_numbers(), game_numbers),
        ("Title", true, |row| row.track.title.clone()),
        ("Note", any(|track| track.is_extra || track.is_hidden), note),
        ("Artist", varies(rows, artist), artist),
        (">Length", true, |row| fine_clock(seconds(row.timing.frames))),
        (">Loops to", true, |row| {
            row.timing.loop_frame.map_or("ends".into(), |frame| fine_clock(seconds(frame)))
        }),
        (">Tagged", any(|track| track.tags().and_then(Tags::length).is_some()), tagged_length),
        (">Channels", true, |row| row.track.song.channels.len().to_string()),
        (">Rate", true, |row| row.track.mix_rate().nominal().to_string()),
        ("Address", true, |row| row.track.song.address.to_string()),
        ("Driver", varies(rows, driver), driver),
        ("Bank", varies(rows, bank), bank),
        ("Symbol", any(|track| track.symbol.is_some()), |row| {
            row.track.symbol.clone().unwrap_or_default()
        }),
    ];
    let (headings, cells): (Vec<_>, Vec<_>) = columns
        .into_iter()
        .filter(|(_, is_shown, _)| *is_shown)
        .map(|(heading, _, cell)| (heading, cell))
        .unzip();
    let mut table = Table::new(&headings);
    for row in rows {
        table.row(cells.iter().map(|cell| cell(row)));
    }
    table
}

fn varies(rows: &[Row<'_>], cell: Cell) -> bool {
    rows.windows(2).any(|pair| cell(&pair[0]) != cell(&pair[1]))
}

fn note(row: &Row<'_>) -> String {
    match row.track {
        Track { is_hidden: true, .. } => "hidden".into(),
        Track { is_extra: true, .. } => "extra".into(),
        _ => String::new(),
    }
}

fn artist(row: &Row<'_>) -> String {
    row.track.artist.clone()
}

fn driver(row: &Row<'_>) -> String {
    row.track.song.driver.to_string()
}

fn bank(row: &Row<'_>) -> String {
    row.track.song.bank.instrument_table.to_string()
}

fn game_numbers(row: &Row<'_>) -> String {
    let numbers: Vec<_> = row.track.game_numbers.iter().map(u16::to_string).collect();
    if numbers.is_empty() { "unused".into() } else { numbers.join(",") }
}

fn tagged_length(row: &Row<'_>) -> String {
    row.track
        .tags()
        .and_then(Tags::length)
        .map(|length| fine_clock(length.as_secs_f64()))
        .unwrap_or_default()
}

fn seconds(frames: u64) -> f64 {
    frames as f64 / FRAMES_PER_SECOND
}

fn total_length<'a>(rows: impl IntoIterator<Item = &'a Row<'a>>) -> String {
    print::length(rows.into_iter().map(|row| row.timing.frames).sum())
}

/// With tenths of a second, which a jingle needs.
fn fine_clock(seconds: f64) -> String {
    let tenths = (seconds * 10.0).round();
    format!("{}.{}", clock(tenths / 10.0), tenths % 10.0)
}

/// Fixed widths let each line be printed as soon as its game is open.
fn summary_line(
    [code, driver, songs, length, effects]: [&str; 5],
    rest: impl Display,
) -> Result<()> {
    print::line(format_args!(
        "{code:4}  {driver:10}  {songs:>5}  {length:>7}  {effects:>7}  {rest}"
    ))
}

pub(super) fn summary_heading() -> Result<()> {
    summary_line(["Code", "Driver", "Songs", "Length", "Effects"], "File")
}

pub(super) fn summary(game: &Game, rows: &[Row<'_>]) -> Result<()> {
    let drivers: Vec<_> = game.drivers().iter().map(ToString::to_string).collect();
    let effects: usize = game.fx_banks().iter().map(|fx| fx.effects().count()).sum();
    let mut notes = vec![game.name().to_owned()];
    if game.drivers().iter().any(|driver| !driver.is_verified()) {
        notes.push("driver not verified".into());
    }
    if !game.warnings().is_empty() {
        notes.push(counted(game.warnings().len(), "warning"));
    }
    let songs = rows.len().to_string();
    let length = total_length(rows);
    summary_line(
        [game.code().unwrap_or("-"), &drivers.join(","), &songs, &length, &effects.to_string()],
        format_args!("{} ({})", game.location().display(), notes.join("; ")),
    )
}

pub(super) fn summary_without_game(why: &Error) -> Result<()> {
    summary_line(["-"; 5], why)
}
