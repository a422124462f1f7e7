//! Opening what the user named: files, folders, archives, playlists and standard input.

use std::collections::{HashSet, VecDeque};
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use crate::error::{Error, ErrorKind, Result};
use crate::files;
use crate::game::{self, Game, Games, OpenOptions};
use crate::source::{Disk, Target, names};
use crate::text::{self, FileNames};

/// The path that stands for standard input.
const STANDARD_INPUT: &str = "-";

/// Every game at `paths`. The GSF files of one set among them are one game.
pub(crate) fn games(paths: &[PathBuf], options: &OpenOptions) -> Games {
    let disk = Disk::default();
    let target = |path: &PathBuf| {
        if path.as_os_str() == STANDARD_INPUT {
            standard_input(&disk, path)
        } else {
            game::target(&disk, path)
        }
    };
    Games::of_targets(paths, paths.iter().map(target).collect(), options)
}

fn standard_input(disk: &Disk, name: &Path) -> Target {
    if io::stdin().is_terminal() {
        let message = "standard input is a terminal: pipe a file into it, or name one";
        return Target::Failed(Error::request(message));
    }
    files::protect(Path::new("/dev/stdin"));
    disk.piped(name, io::stdin().lock()).map_or_else(Target::Failed, Target::File)
}

/// The one game at `paths`.
pub(crate) fn one(paths: &[PathBuf], options: &OpenOptions) -> Result<Game> {
    games(paths, options).only()
}

/// Every game at `paths`, each with a folder for what is made of it.
pub(crate) fn albums(paths: &[PathBuf], options: &OpenOptions) -> Albums {
    Albums {
        games: games(paths, options),
        ahead: VecDeque::new(),
        given_names: HashSet::new(),
        folders: FileNames::default(),
    }
}

#[derive(Debug)]
pub(crate) enum Found {
    Album(Box<Album>),
    /// A sound file without GAX data, as most ROMs are.
    NoGaxData(Error),
    /// A kind of file that is not read. The user should hear of it, but nothing has failed.
    Unread(Error),
    Failed(Error),
}

impl From<Error> for Found {
    fn from(error: Error) -> Self {
        match error.kind() {
            ErrorKind::NoGaxData => Self::NoGaxData(error),
            ErrorKind::Unsupported => Self::Unread(error),
            _ => Self::Failed(error),
        }
    }
}

#[derive(Debug)]
pub(crate) struct Album {
    pub(crate) game: Game,
    /// A name that no other album has, unless there is no other.
    folder: Option<String>,
}

impl Album {
    pub(crate) fn is_alone(&self) -> bool {
        self.folder.is_none()
    }

    /// Where its files go: straight into `output` if it is the only album.
    pub(crate) fn folder_in(&self, output: &Path) -> PathBuf {
        self.folder.as_ref().map_or_else(|| output.into(), |folder| output.join(folder))
    }
}

#[derive(Debug)]
pub(crate) struct Albums {
    games: Games,
    /// What was opened to learn whether the first album is the only one.
    ahead: VecDeque<Result<Game>>,
    given_names: HashSet<String>,
    folders: FileNames,
}

impl Albums {
    fn album(&mut self, game: Game) -> Album {
        if self.given_names.is_empty() && !self.has_another_game() {
            return Album { game, folder: None };
        }
        let mut name = game.name().to_owned();
        if !self.given_names.insert(text::folded(&name)) {
            name = distinct_name(&game);
        }
        Album { folder: Some(self.folders.unique(&name)), game }
    }

    fn has_another_game(&mut self) -> bool {
        for game in self.games.by_ref() {
            let is_game = game.is_ok();
            self.ahead.push_back(game);
            if is_game {
                return true;
            }
        }
        false
    }
}

/// For a second game of one name, such as another release: its file's name or its folder's too.
fn distinct_name(game: &Game) -> String {
    let name = game.name();
    let location = game.location();
    let stem = names::stem(&location);
    let is_telling = stem != name && game.tracks().iter().all(|track| track.rip.is_none());
    let origin = if is_telling { Some(stem) } else { location.parent().and_then(names::of_folder) };
    match origin {
        Some(origin) if origin.starts_with(name) => origin,
        Some(origin) => format!("{name} ({origin})"),
        None => name.into(),
    }
}

impl Iterator for Albums {
    type Item = Found;

    fn next(&mut self) -> Option<Found> {
        Some(match self.ahead.pop_front().or_else(|| self.games.next())? {
            Ok(game) => Found::Album(Box::new(self.album(game))),
            Err(error) => error.into(),
        })
    }
}
