//! The arguments that the `a2m` commands share.

use std::path::{Path, PathBuf};

use crate::a2m::{Decoder, Picture, Readings, Settings};
use crate::files::Overwrite;
use crate::game::{Game, OpenOptions};
use crate::{Address, Result};

use super::place::parse_address;
use crate::args::input::Input;
use crate::args::outcome::{Failure, Outcome};
use crate::args::print;
use crate::cli::png;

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
    #[arg(long, value_name = "ADDRESS", value_parser = parse_address)]
    asset_base: Option<Address>,
    #[command(flatten)]
    readings: ReadingArgs,
    /// Print one JSON object
    #[arg(long)]
    pub(super) json: bool,
}

impl GameArgs {
    /// The profile's settings, under the flags.
    pub(super) fn settings(&self, game: &Game) -> Result<Settings> {
        let mut settings = game.profile().a2m().clone();
        settings.asset_base = self.asset_base.or(settings.asset_base);
        self.readings.apply(&mut settings)?;
        Ok(settings)
    }

    pub(super) fn open_game(&self) -> Result<Game> {
        self.input.open_with(allow_silent)
    }

    /// Opens the game and does `work`, whose errors then name the file. A game that is not A2M's is
    /// refused, unless the user has pointed at an address: then a warning is enough.
    pub(super) fn with_decoder(
        &self,
        has_address: bool,
        work: impl FnOnce(&Game, &Decoder) -> Outcome,
    ) -> Outcome {
        self.with_adjusted_decoder(has_address, |_| {}, work)
    }

    /// As [`Self::with_decoder`], for a command whose own flags `adjust` the settings.
    pub(super) fn with_adjusted_decoder(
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

/// The engine's data can be read whether or not any music is found.
pub(super) fn allow_silent(options: &mut OpenOptions) {
    options.allow_silent = true;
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
    #[arg(long, value_name = "ADDRESS", value_parser = parse_address)]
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

    /// Writes a PNG file, and says `what` it holds.
    pub(super) fn write(&self, path: &Path, picture: &Picture, what: &str) -> Outcome {
        png::write(path, self.overwrite(), what, |out| picture.write_png(out))
    }
}
