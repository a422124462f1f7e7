//! The arguments and the ways of printing that the `a2m` commands share.

use std::fmt::Display;
use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use gaxdeck::a2m::{Decoder, Reading, Readings, Settings, Unknown};
use gaxdeck::files::{self, Overwrite};
use gaxdeck::game::{Game, OpenOptions};
use gaxdeck::{Address, Error, ErrorKind, Result};
use serde::Serialize;

use crate::cli::input::{self, Input};
use crate::cli::outcome::{Failure, Outcome};
use crate::cli::{print, save};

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
    #[arg(short, long, requires = "output")]
    force: bool,
}

impl PictureArgs {
    pub(super) fn overwrite(&self) -> Overwrite {
        Overwrite::replace_if(self.force)
    }

    /// Writes a PNG file, and says what it holds.
    pub(super) fn write(&self, path: &Path, png: &[u8], what: impl Display) -> Outcome {
        if !save::is_stdout(path) {
            files::write(path, png, self.overwrite())?;
            print::note(format_args!("Wrote {} ({what})", path.display()));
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
