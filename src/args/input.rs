//! The arguments that say which files to open, how, and which of their songs are meant.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use super::outcome::{Failure, Outcome};
use super::print;
use crate::app::open::{self, Album, Found};
use crate::game::{Game, OpenOptions, Selector, Track};
use crate::gax::Driver;
use crate::{Error, ErrorKind, Remedy, Result, album, gax};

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
        OpenOptions {
            member: self.member.clone(),
            driver: self.driver.clone(),
            fx_file: self.fx_file.clone(),
            profile: self.profile.clone(),
            profiles: crate::app::profiles::load(),
            ..OpenOptions::default()
        }
    }

    /// Opens the one game at `file`, and prints its warnings.
    pub(crate) fn open(&self, file: &Path) -> Result<Game> {
        open::one(&[file.into()], &self.options()).inspect(print_warnings)
    }
}

#[derive(Debug, Clone, clap::Args)]
pub(crate) struct Input {
    /// ROMs, GSFs, archives, folders or playlists, or - for standard input [default: the built-in demo]
    #[arg(value_name = "FILE", default_value = Game::DEMO, hide_default_value = true)]
    files: Vec<PathBuf>,
    #[command(flatten)]
    pub(crate) how: OpenArgs,
}

impl Input {
    pub(crate) fn files(&self) -> &[PathBuf] {
        &self.files
    }

    /// Opens the one game that the files hold, and prints its warnings.
    pub(crate) fn open(&self) -> Result<Game> {
        self.open_with(|_| {})
    }

    /// As [`Self::open`], for a command whose `--all` would take several games.
    pub(crate) fn open_without_all(&self) -> Result<Game> {
        self.open().map_err(|error| {
            let ways = match error.remedy() {
                Some(Remedy::ChooseGame) => "--all takes them all",
                Some(Remedy::ChooseMember) => "--all takes them all, and --member one",
                _ => return error,
            };
            Error::request(format!("{error} ({ways})"))
        })
    }

    pub(crate) fn open_with(&self, change: impl FnOnce(&mut OpenOptions)) -> Result<Game> {
        let mut options = self.how.options();
        change(&mut options);
        open::one(&self.files, &options).inspect(print_warnings)
    }

    /// Does `work` for each album, and prints each failure and warning on the way. Files without
    /// GAX data are no failure unless all are like that.
    pub(crate) fn each_album(&self, work: impl FnMut(Album) -> Outcome) -> Outcome {
        self.each_album_with(|_| {}, work)
    }

    pub(crate) fn each_album_with(
        &self,
        change: impl FnOnce(&mut OpenOptions),
        mut work: impl FnMut(Album) -> Outcome,
    ) -> Outcome {
        let mut options = self.how.options();
        change(&mut options);
        let mut batch = Batch::default();
        let mut without_gax = Vec::new();
        for found in open::albums(&self.files, &options) {
            match found {
                Found::Album(album) => {
                    batch.warn_of(&album.game);
                    batch.did(work(*album))?;
                }
                Found::NoGaxData(error) => without_gax.push(error),
                Found::Unread(error) => print::failure(&error),
                Found::Failed(error) => batch.fail(error)?,
            }
        }
        match &without_gax[..] {
            [] => {}
            [only] => print::failure(only),
            several => print::error(format_args!(
                "{} files hold no GAX music or effects (`gaxdeck info` lists them)",
                several.len()
            )),
        }
        batch.outcome()
    }
}

/// How the work on several games is going.
#[derive(Debug, Default)]
pub(crate) struct Batch {
    any_game: bool,
    any_failure: bool,
    /// A fault in a profile is the same for every game.
    profile_warnings: HashSet<String>,
}

impl Batch {
    pub(crate) fn warn_of(&mut self, game: &Game) {
        let is_new = |warning: &&String| {
            !game.profile().warnings().contains(warning)
                || self.profile_warnings.insert(warning.to_string())
        };
        for warning in game.warnings().iter().filter(is_new).chain(&album::unusable_tags(game)) {
            print::warning(format_args!("{}: {warning}", game.location().display()));
        }
    }

    /// Takes note of how the work on a game ended.
    pub(crate) fn did(&mut self, outcome: Outcome) -> Outcome {
        self.any_game = true;
        self.any_failure |= failed(outcome)?;
        Ok(())
    }

    /// Takes note of a file that did not open.
    pub(crate) fn fail(&mut self, error: Error) -> Outcome {
        self.any_failure |= failed(Err(error.into()))?;
        Ok(())
    }

    /// Whether there has been neither a game nor a failure.
    pub(crate) fn is_empty(&self) -> bool {
        !self.any_game && !self.any_failure
    }

    pub(crate) fn outcome(self) -> Outcome {
        if self.any_game && !self.any_failure { Ok(()) } else { Err(Failure::Reported) }
    }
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
    Batch::default().warn_of(game);
}

/// At most one of these is given. Its group is called `SongChoice`, for `conflicts_with`.
#[derive(Debug, Clone, clap::Args)]
#[group(multiple = false)]
pub(crate) struct SongChoice {
    /// Songs by their numbers in `info`, such as 3 or 1,3-5, or by address (0x...)
    #[arg(short, long, value_name = "NUMBERS")]
    song: Option<Songs>,
    /// Songs by their places in the album, such as 3 or 1,3-5
    #[arg(long, value_name = "NUMBERS")]
    track: Option<Numbers>,
    /// Songs by the numbers that the game itself calls them
    #[arg(long, value_name = "NUMBERS")]
    game_song: Option<Numbers>,
    /// The song's title, or a part of it
    #[arg(long, value_name = "NAME")]
    title: Option<String>,
}

impl SongChoice {
    fn selectors(&self) -> Vec<Selector> {
        if let Some(Songs(selectors)) = &self.song {
            selectors.clone()
        } else if let Some(Numbers(places)) = &self.track {
            places.iter().map(|&place| Selector::Place(place.into())).collect()
        } else if let Some(Numbers(numbers)) = &self.game_song {
            numbers.iter().copied().map(Selector::GameNumber).collect()
        } else {
            self.title.iter().cloned().map(Selector::Title).collect()
        }
    }

    pub(crate) fn is_given(&self) -> bool {
        !self.selectors().is_empty()
    }

    /// The tracks that the user chose, in that order, or else those that the files select.
    pub(crate) fn tracks<'a>(&self, game: &'a Game) -> Result<Vec<&'a Track>> {
        if !self.is_given() {
            return Ok(game.selection());
        }
        let mut tracks: Vec<_> =
            self.selectors().iter().map(|selector| game.track(selector)).collect::<Result<_>>()?;
        let mut places = HashSet::new();
        tracks.retain(|track| places.insert(track.place));
        Ok(tracks)
    }
}

/// A list such as `1,3-5`.
#[derive(Debug, Clone)]
struct Numbers(Vec<u16>);

impl FromStr for Numbers {
    type Err = String;

    fn from_str(text: &str) -> std::result::Result<Self, String> {
        let number = |digits: &str| {
            digits.trim().parse::<u16>().map_err(|_| "expected numbers like 3 or 1,3-5".to_owned())
        };
        let mut numbers = Vec::new();
        for part in text.split(',') {
            let (first, last) = part.split_once(['-', '–']).unwrap_or((part, part));
            let range = number(first)?..=number(last)?;
            if range.is_empty() {
                return Err("expected a range that rises, like 3-5".into());
            }
            numbers.extend(range);
            if numbers.len() > gax::Contents::MAX_SONGS {
                return Err("expected no more numbers than a game has songs".into());
            }
        }
        Ok(Self(numbers))
    }
}

/// A list of numbers, ranges and addresses.
#[derive(Debug, Clone)]
struct Songs(Vec<Selector>);

impl FromStr for Songs {
    type Err = String;

    fn from_str(text: &str) -> std::result::Result<Self, String> {
        let mut selectors = Vec::new();
        for part in text.split(',') {
            if let Ok(selector) = part.parse() {
                selectors.push(selector);
                continue;
            }
            let hint = |why| format!("{why}, or an address like 0x08001f54 (--title takes a name)");
            let Numbers(numbers) = part.parse().map_err(hint)?;
            selectors.extend(numbers.into_iter().map(|number| Selector::Number(number.into())));
        }
        Ok(Self(selectors))
    }
}
