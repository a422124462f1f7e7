//! The arguments and the ways of printing that the `a2m` commands share.

use std::fmt::Display;
use std::io::IsTerminal;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use gaxdeck::a2m::{Decoder, Reading, Readings, Settings, Unknown};
use gaxdeck::files::{self, Overwrite};
use gaxdeck::game::{Game, OpenOptions};
use gaxdeck::{Address, Error, ErrorKind, Result};
use serde::Serialize;

use crate::cli::input::{self, Input};
use crate::cli::outcome::{Failure, Outcome};
use crate::cli::print;

#[derive(Debug, clap::Args)]
pub(super) struct ReadingArgs {
    /// Read an unclear point of the notes another way (--help lists them)
    #[arg(long, value_name = "TOPIC=CHOICE", value_parser = parse_reading, long_help = reading_help())]
    reading: Vec<(String, String)>,
}

impl ReadingArgs {
    pub(super) fn apply(&self, settings: &mut Settings) -> Result<()> {
        self.reading.iter().try_for_each(|(topic, choice)| settings.readings.choose(topic, choice))
    }
}

fn parse_reading(text: &str) -> std::result::Result<(String, String), String> {
    let (topic, choice) = text.split_once('=').ok_or("expected a choice like footer=no-gap")?;
    Readings::default().choose(topic, choice).map_err(|error| error.to_string())?;
    Ok((topic.into(), choice.into()))
}

fn reading_help() -> String {
    let topics =
        Readings::topics().map(|(topic, choices)| format!("\n  {topic}={}", choices.join("|")));
    format!("Read an unclear point of the notes another way:{}", topics.collect::<String>())
}

/// The game to read, and how.
#[derive(Debug, clap::Args)]
pub(super) struct GameArgs {
    #[command(flatten)]
    pub(super) input: Input,
    /// The address that relative offsets count from [default: from the level footers]
    #[arg(long, value_name = "ADDRESS")]
    asset_base: Option<Address>,
    #[command(flatten)]
    readings: ReadingArgs,
    /// Print one JSON object
    #[arg(long)]
    pub(super) json: bool,
}

impl GameArgs {
    /// The engine's data can be read whether or not any music is found.
    pub(super) fn options(&self) -> OpenOptions {
        let mut options = self.input.how.options();
        options.allow_silent = true;
        options
    }

    /// The profile's settings, under the flags.
    pub(super) fn settings(&self, game: &Game) -> Result<Settings> {
        let mut settings = game.profile().a2m().clone();
        settings.asset_base = self.asset_base.or(settings.asset_base);
        self.readings.apply(&mut settings)?;
        Ok(settings)
    }

    pub(super) fn open_game(&self) -> Result<Game> {
        Game::open(&self.input.file, &self.options()).inspect(input::print_warnings)
    }

    /// Opens the game and does `work`, whose errors then name the file. A game that is not A2M's is
    /// refused, unless the user has pointed at an address: then a warning is enough.
    pub(super) fn with_decoder(
        &self,
        has_address: bool,
        adjust: impl FnOnce(&mut Settings),
        work: impl FnOnce(&Game, &Decoder) -> Outcome,
    ) -> Outcome {
        let game = self.open_game()?;
        let mut settings = self.settings(&game)?;
        adjust(&mut settings);
        let decoder = Decoder::new(game.image(), &settings);
        let outcome = match decoder.require_engine() {
            Ok(()) => work(&game, &decoder),
            Err(error) if has_address => {
                print::warning(error.in_file(game.location()));
                work(&game, &decoder)
            }
            Err(error) => Err(error.into()),
        };
        naming(&game, outcome)
    }
}

/// Puts the game's file in an error that names none.
pub(super) fn naming(game: &Game, outcome: Outcome) -> Outcome {
    outcome.map_err(|failure| match failure {
        Failure::Error(error) => error.in_file(game.location()).into(),
        other => other,
    })
}

/// Where the song table is.
#[derive(Debug, clap::Args)]
pub(super) struct SongTableArgs {
    /// The address of slot 0 of the song table [default: found]
    #[arg(long, value_name = "ADDRESS")]
    song_table: Option<Address>,
    /// How many slots the song table has [default: up to its last song]
    #[arg(long, value_name = "N")]
    song_count: Option<u16>,
}

impl SongTableArgs {
    pub(super) fn apply(&self, settings: &mut Settings) {
        settings.song_table = self.song_table.or(settings.song_table);
        settings.song_count = self.song_count.or(settings.song_count);
    }
}

/// Something in a game, by its address or by the name that the profile or the scan gives it.
#[derive(Debug, Clone)]
pub(super) enum Place {
    Address(Address),
    Name(String),
}

impl FromStr for Place {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match text.trim().get(..2) {
            Some("0x" | "0X") => text.parse().map(Self::Address),
            _ => Ok(Self::Name(text.into())),
        }
    }
}

/// An entry of the settings that a [`Place`] can choose.
pub(super) trait Source: Clone {
    const NOUN: &str;

    fn at(address: Address) -> Self;
    fn address(&self) -> Address;
    fn name(&self) -> Option<&str>;
}

macro_rules! sources {
    ($($source:ident $noun:literal),+) => {$(
        impl Source for gaxdeck::a2m::$source {
            const NOUN: &str = $noun;

            fn at(address: Address) -> Self {
                let mut source = Self::default();
                source.address = address;
                source
            }

            fn address(&self) -> Address {
                self.address
            }

            fn name(&self) -> Option<&str> {
                self.name.as_deref()
            }
        }
    )+};
}

sources!(ScriptSource "script", LevelSource "level", ObjectSource "object", TilemapSource "tilemap", CollisionSource "collision map");

impl Place {
    pub(super) fn is_address(place: Option<&Self>) -> bool {
        matches!(place, Some(Self::Address(_)))
    }

    /// The entry of `known` that is meant. An address need not be among them.
    pub(super) fn among<T: Source>(&self, known: &[T]) -> Result<T> {
        match self {
            Self::Address(address) => {
                let found = known.iter().find(|source| source.address() == *address);
                Ok(found.cloned().unwrap_or_else(|| T::at(*address)))
            }
            Self::Name(name) => {
                let named = known.iter().filter_map(|source| Some((source.name()?, source)));
                by_name(T::NOUN, name, named).cloned()
            }
        }
    }
}

/// The item called `wanted`: exactly, or else in any case.
pub(super) fn by_name<'a, T>(
    noun: &str,
    wanted: &str,
    named: impl Iterator<Item = (&'a str, T)> + Clone,
) -> Result<T> {
    const MAX_LISTED: usize = 12;
    let exact = named.clone().find(|(name, _)| *name == wanted);
    let found = exact.or_else(|| named.clone().find(|(name, _)| name.eq_ignore_ascii_case(wanted)));
    found.map(|(_, item)| item).ok_or_else(|| {
        let names = joined(named.take(MAX_LISTED).map(|(name, _)| name));
        let choices = if names.is_empty() { names } else { format!(", or a name such as {names}") };
        refusal(format!("no {noun} is called `{wanted}`; give an address like 0x08001f54{choices}"))
    })
}

/// The one entry at `place`, or without a place all that are known.
pub(super) fn chosen<T: Source>(place: Option<&Place>, known: Vec<T>) -> Result<Vec<T>> {
    match place {
        Some(place) => Ok(vec![place.among(&known)?]),
        None if known.is_empty() => Err(refusal(format!(
            "no {} is known: give the address of one with --at, or list them in the profile",
            T::NOUN
        ))),
        None => Ok(known),
    }
}

/// The entry that a flag meant for just one applies to.
pub(super) fn only<'a, T: Source>(sources: &'a [T], flag: &str) -> Outcome<&'a T> {
    match sources {
        [source] => Ok(source),
        _ => Err(Failure::Usage(format!("{flag} is for one {}: choose it with --at", T::NOUN))),
    }
}

/// Decodes each source, and prints the results as JSON under `key` or else with `list`. One that
/// fails is reported, and the others still come.
pub(super) fn list_all<S, T: Serialize>(
    game: &Game,
    json_key: Option<&str>,
    sources: &[S],
    decode: impl Fn(&S) -> Result<T>,
    list: impl Fn(&T) -> Result<()>,
) -> Outcome {
    let (mut decoded, mut listed, mut any_failure) = (Vec::new(), 0, false);
    for source in sources {
        match decode(source) {
            Err(error) => {
                print::error(error.in_file(game.location()));
                any_failure = true;
            }
            Ok(item) if json_key.is_some() => decoded.push(item),
            Ok(item) => {
                if listed > 0 {
                    print::line("")?;
                }
                listed += 1;
                list(&item)?;
            }
        }
    }
    if let Some(key) = json_key.filter(|_| !decoded.is_empty()) {
        json(game, &std::collections::BTreeMap::from([(key, decoded)]))?;
    }
    if any_failure { Err(Failure::Reported) } else { Ok(()) }
}

/// Prints the fields of `body` after those that name the game's file.
pub(super) fn json(game: &Game, body: &impl Serialize) -> Result<()> {
    #[derive(Serialize)]
    struct Line<'a, T> {
        file: std::borrow::Cow<'a, str>,
        member: Option<std::borrow::Cow<'a, str>>,
        #[serde(flatten)]
        body: T,
    }
    let member = game.member().map(Path::to_string_lossy);
    print::json(&Line { file: game.path().to_string_lossy(), member, body })
}

/// Where a picture goes.
#[derive(Debug, clap::Args)]
pub(super) struct PictureArgs {
    /// Draw to this PNG file; - is standard output
    #[arg(short, long, value_name = "PATH", conflicts_with = "json")]
    pub(super) output: Option<PathBuf>,
    /// Replace files that exist
    #[arg(long, requires = "output")]
    force: bool,
}

impl PictureArgs {
    pub(super) fn overwrite(&self) -> Overwrite {
        if self.force { Overwrite::Replace } else { Overwrite::Refuse }
    }

    /// Writes a PNG file, and says what it holds.
    pub(super) fn write(&self, path: &Path, png: &[u8], what: impl Display) -> Outcome {
        if path != Path::new("-") {
            files::write(path, png, self.overwrite())?;
            print::note(format_args!("wrote {}: {what}", path.display()));
        } else if std::io::stdout().is_terminal() {
            return Err(Failure::Usage("a PNG file is not for a terminal; redirect it".into()));
        } else {
            print::bytes(png)?;
        }
        Ok(())
    }
}

pub(super) fn refusal(message: impl Display) -> Error {
    Error::new(ErrorKind::Request, message)
}

pub(super) fn joined(items: impl IntoIterator<Item = impl Display>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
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

/// Reads a number that fits `T`, in decimal or after `0x`.
pub(super) fn number<T: TryFrom<u32>>(text: &str) -> std::result::Result<T, String> {
    let parsed = text.parse::<Address>().map(|address| address.0).or_else(|_| text.trim().parse());
    let number = parsed.map_err(|_| format!("`{text}` is not a number"))?;
    number.try_into().map_err(|_| format!("{number} is too large"))
}
