//! The arguments that say which file to open, and how.

use std::path::{Path, PathBuf};

use gaxdeck::Result;
use gaxdeck::game::{Game, OpenOptions, Track};
use gaxdeck::gax::Driver;

use super::outcome::Outcome;

#[derive(Debug, Clone, clap::Args)]
pub(crate) struct OpenArgs {
    /// Play as this GAX version, whatever the file's banner says
    #[arg(long, value_name = "VERSION")]
    driver: Option<Driver>,
}

impl OpenArgs {
    pub(crate) fn options(&self) -> OpenOptions {
        let mut options = OpenOptions::default();
        options.driver = self.driver.clone();
        options
    }

    pub(crate) fn open(&self, file: &Path) -> Result<Game> {
        Game::open(file, &self.options())
    }
}

#[derive(Debug, Clone, clap::Args)]
pub(crate) struct Input {
    /// The file to open
    file: PathBuf,
    #[command(flatten)]
    pub(crate) how: OpenArgs,
}

impl Input {
    pub(crate) fn open(&self) -> Result<Game> {
        self.how.open(&self.file)
    }
}

#[derive(Debug, Clone, clap::Args)]
pub(crate) struct SongChoice {
    /// The song's number, as `info` lists it
    #[arg(short, long, value_name = "NUMBER")]
    song: Option<usize>,
}

impl SongChoice {
    /// The song that the user or the file chose, if either did.
    pub(crate) fn chosen<'a>(&self, game: &'a Game) -> Outcome<Option<&'a Track>> {
        Ok(self.song.and_then(|number| game.tracks().iter().find(|track| track.number == number)))
    }
}
