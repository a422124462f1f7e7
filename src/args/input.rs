//! The arguments that say which file to open, how, and which of its songs is meant.

use std::path::{Path, PathBuf};

use crate::engine::Timing;
use crate::game::{Game, Games, OpenOptions, Selector, Track};
use crate::gax::Driver;
use crate::{ErrorKind, Result};

use super::outcome::{Failure, Outcome};
use super::print;

#[derive(Debug, Clone, clap::Args)]
pub(crate) struct OpenArgs {
    /// Open this member of a folder or archive
    #[arg(long, value_name = "NAME", help_heading = "Input")]
    member: Option<PathBuf>,
    /// Play as this GAX version, whatever the file's banner says
    #[arg(long, value_name = "VERSION", help_heading = "Input")]
    driver: Option<Driver>,
    /// Take the effects from this file
    #[arg(long, value_name = "FILE", help_heading = "Input")]
    fx_file: Option<PathBuf>,
    /// Use this game profile
    #[arg(long, value_name = "FILE", help_heading = "Input")]
    profile: Option<PathBuf>,
}

impl OpenArgs {
    pub(crate) fn options(&self) -> OpenOptions {
        let mut options = OpenOptions::default();
        options.member.clone_from(&self.member);
        options.driver.clone_from(&self.driver);
        options.fx_file.clone_from(&self.fx_file);
        options.profile.clone_from(&self.profile);
        options.profiles = crate::app::profiles::load();
        options
    }

    /// Opens the one game at `file`, and prints its warnings.
    pub(crate) fn open(&self, file: &Path) -> Result<Game> {
        Game::open(file, &self.options()).inspect(print_warnings)
    }
}

#[derive(Debug, Clone, clap::Args)]
pub(crate) struct Input {
    /// A ROM, GSF, .gax, archive or folder [default: the built-in demo]
    #[arg(default_value = Game::DEMO, hide_default_value = true)]
    pub(crate) file: PathBuf,
    #[command(flatten)]
    pub(crate) how: OpenArgs,
}

impl Input {
    /// Opens the one game that the file holds, and prints its warnings.
    pub(crate) fn open(&self) -> Result<Game> {
        self.how.open(&self.file)
    }

    /// Every game that the file holds, for [`each_game`].
    pub(crate) fn open_all(&self) -> Result<Games> {
        Game::open_all(&self.file, &self.how.options())
    }
}

/// Does `work` for each game, and prints each failure and warning on the way. A file in a folder
/// or archive that holds no GAX data is mentioned, but is no failure unless all are like it.
pub(crate) fn each_game(
    games: impl Iterator<Item = Result<Game>>,
    mut work: impl FnMut(Game) -> Outcome,
) -> Outcome {
    let (mut any_game, mut any_failure) = (false, false);
    for game in games {
        let outcome = match game {
            Err(error) if error.kind() == ErrorKind::Unsupported => {
                print::failure(&error);
                continue;
            }
            Err(error) => Err(error.into()),
            Ok(game) => {
                any_game = true;
                print_warnings(&game);
                work(game)
            }
        };
        any_failure |= failed(outcome)?;
    }
    if any_game && !any_failure { Ok(()) } else { Err(Failure::Reported) }
}

/// Prints the failure of one step in a batch, and says whether there was one. A failure that
/// would repeat at every step is passed on.
pub(crate) fn failed(outcome: Outcome) -> Outcome<bool> {
    use std::io::ErrorKind::{BrokenPipe, StorageFull};
    match outcome {
        Ok(()) => Ok(false),
        Err(Failure::Reported) => Ok(true),
        Err(Failure::Error(error))
            if !matches!(error.kind(), ErrorKind::Io(BrokenPipe | StorageFull)) =>
        {
            print::failure(&error);
            Ok(true)
        }
        Err(fatal) => Err(fatal),
    }
}

pub(crate) fn print_warnings(game: &Game) {
    for warning in game.warnings() {
        print::warning(format_args!("{}: {warning}", game.location().display()));
    }
}

/// At most one of these is given. Its group is called `SongChoice`, for `conflicts_with`.
#[derive(Debug, Clone, clap::Args)]
#[group(multiple = false)]
pub(crate) struct SongChoice {
    /// The song's number as `info` lists it, or its address (0x...)
    #[arg(short, long, value_name = "NUMBER")]
    song: Option<Selector>,
    /// The song that the game itself calls by this number
    #[arg(long, value_name = "NUMBER")]
    game_song: Option<u16>,
    /// The song's title, or a part of it
    #[arg(long, value_name = "NAME")]
    title: Option<String>,
}

impl SongChoice {
    /// The song that the user or the file chose, if either did.
    pub(crate) fn chosen<'a>(&self, game: &'a Game) -> Outcome<Option<&'a Track>> {
        let selector = (self.song.clone())
            .or(self.game_song.map(Selector::GameNumber))
            .or(self.title.clone().map(Selector::Title));
        Ok(selector.map(|selector| game.track(&selector)).transpose()?.or(game.selected()))
    }
}

#[derive(Debug, Clone, Copy, clap::ValueEnum)]
pub(crate) enum SongOrder {
    /// As they lie in the file
    Number,
    /// By the game's own numbers
    Game,
    /// By the names of a GSF set's files
    Minigsf,
    /// By title, in any case
    Title,
    /// The shortest first
    Length,
}

impl SongOrder {
    /// Songs without a game number or a minigsf come last in those orders.
    pub(crate) fn tracks(self, game: &Game) -> Vec<&Track> {
        let mut tracks: Vec<_> = game.tracks().iter().collect();
        match self {
            Self::Number => {}
            Self::Game => {
                tracks.sort_by_key(|it| (it.game_numbers.is_empty(), it.game_numbers.first()))
            }
            Self::Minigsf => tracks.sort_by_cached_key(|it| {
                let name =
                    it.rip.as_ref().map(|rip| rip.file_name.as_os_str().to_ascii_lowercase());
                (name.is_none(), name)
            }),
            Self::Title => tracks.sort_by_cached_key(|it| it.title.to_lowercase()),
            Self::Length => tracks.sort_by_cached_key(|it| Timing::of(&it.song).frames),
        }
        tracks
    }
}
