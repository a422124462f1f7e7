//! The ways of printing that the `a2m` commands share.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt::Display;
use std::path::Path;

use crate::a2m::{Reading, Unknown};
use crate::game::Game;
use crate::{Address, Result};
use serde::Serialize;

use crate::args::outcome::{Failure, Outcome};
use crate::args::print::{self, joined};

/// Decodes each source, and prints the results as JSON under `json_key` or else with `list`. One that
/// fails is reported, and the others still come.
///
/// Each is printed as soon as it is decoded, since together they can be far larger than the game.
pub(super) fn list_all<S, T: Serialize>(
    game: &Game,
    json_key: Option<&str>,
    sources: &[S],
    decode: impl Fn(&S) -> Result<T>,
    list: impl Fn(&T) -> Result<()>,
) -> Outcome {
    const JSON_END: &str = "]}";
    let decoded = sources.iter().filter_map(|source| {
        decode(source).map_err(|error| print::error(error.in_file(game.location()))).ok()
    });
    let mut listed = 0;
    for item in decoded {
        match json_key {
            Some(key) if listed == 0 => {
                let whole = print::json_text(&Line::new(game, BTreeMap::from([(key, [item])])))?;
                print::bytes(whole.strip_suffix(JSON_END).unwrap_or(&whole).as_bytes())?;
            }
            Some(_) => print::bytes(format!(",{}", print::json_text(&item)?).as_bytes())?,
            None if listed == 0 => list(&item)?,
            None => print::line("").and_then(|()| list(&item))?,
        }
        listed += 1;
    }
    if json_key.is_some() && listed > 0 {
        print::line(JSON_END)?;
    }
    if listed < sources.len() { Err(Failure::Reported) } else { Ok(()) }
}

/// The fields of `body`, after those that name the game's file.
#[derive(Serialize)]
struct Line<'a, T> {
    file: Cow<'a, str>,
    member: Option<Cow<'a, str>>,
    #[serde(flatten)]
    body: T,
}

impl<'a, T> Line<'a, T> {
    fn new(game: &'a Game, body: T) -> Self {
        let member = game.member().map(Path::to_string_lossy);
        Self { file: game.path().to_string_lossy(), member, body }
    }
}

pub(super) fn json(game: &Game, body: &impl Serialize) -> Result<()> {
    print::json(&Line::new(game, body))
}

/// The names of the flags that are set.
pub(super) fn flags(flags: &[(bool, &str)]) -> String {
    joined(flags.iter().filter(|(set, _)| *set).map(|(_, name)| name))
}

pub(super) fn or_dash(value: Option<impl Display>) -> String {
    value.map_or_else(|| "-".into(), |value| value.to_string())
}

pub(super) fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect::<Vec<_>>().join(" ")
}

/// Unknown fields as `+offset=value`, in hex.
pub(super) fn unknown(fields: &Unknown) -> String {
    let fields = fields.iter().map(|(offset, value)| format!("+{offset:02x}={value:x}"));
    fields.collect::<Vec<_>>().join(" ")
}

/// The first line of a listing.
pub(super) fn heading(noun: &str, name: Option<&str>, address: Address) -> Result<()> {
    let name = name.map_or(String::new(), |name| format!(" {name}"));
    print::line(format_args!("{noun}{name} at {address}"))
}

/// One labelled line of a listing.
pub(super) fn field(label: &str, value: impl Display) -> Result<()> {
    print::line(format!("  {label:<14}{value}").trim_end())
}

pub(super) fn list_readings(readings: &[Reading]) -> Result<()> {
    field("readings", joined(readings))
}

/// Says what a picture or a sound rests on, since the file itself cannot.
pub(super) fn note_readings(readings: &[Reading]) {
    print::note(format_args!("readings: {}", joined(readings)));
}

pub(super) fn note_greys(palette: Option<Address>) {
    if palette.is_none() {
        print::note("no palette is known, so this is drawn in greys (--palette gives one)");
    }
}

/// A grid of bytes, a row to a line.
pub(super) fn list_cells(cells: &[Vec<u8>]) -> Result<()> {
    cells.iter().try_for_each(|row| print::line(format_args!("  {}", hex(row))))
}
