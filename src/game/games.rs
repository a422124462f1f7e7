//! Every game at a path, opened a few at a time on threads of their own.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::thread::{self, JoinHandle};

use super::open::Opening;
use super::{Game, OpenOptions, demo};
use crate::error::{Error, ErrorKind, Result};
use crate::project;
use crate::source::{Entry, File, Kind, Source, listing};

/// The most games that are being opened at once. Each may take 32 MiB.
const MAX_AHEAD: usize = 8;

/// The games of a file, archive or folder, in the order of their names. See [`Game::open_all`].
#[derive(Debug)]
pub struct Games {
    root: Arc<Root>,
    queue: VecDeque<Job>,
    ahead: usize,
    is_collection: bool,
    /// Whether an item has come yet. A collection with nothing in it ends with an error.
    any_item: bool,
}

/// What the caller asked for.
#[derive(Debug)]
struct Root {
    path: PathBuf,
    options: OpenOptions,
}

#[derive(Debug)]
enum Job {
    Waiting(Arc<Entry>),
    Running(JoinHandle<Opened>),
    Done(Opened),
}

#[derive(Debug, Default)]
struct Opened {
    /// Nothing for a file that is not worth a word.
    game: Option<Box<Result<Game>>>,
    /// The rest of an archive.
    more: Vec<Entry>,
}

impl From<Result<Game>> for Opened {
    fn from(game: Result<Game>) -> Self {
        Self { game: Some(Box::new(game)), more: Vec::new() }
    }
}

impl Games {
    pub(super) fn at(path: &Path, options: &OpenOptions) -> Result<Self> {
        let root = Arc::new(Root { path: path.into(), options: options.clone() });
        let member = options.member.as_deref();
        let games = |queue, is_collection| {
            let ahead = thread::available_parallelism().map_or(1, usize::from).min(MAX_AHEAD);
            Self { root: Arc::clone(&root), queue, ahead, is_collection, any_item: false }
        };
        let collection =
            |entries: Vec<Entry>| games(entries.into_iter().map(Job::from).collect(), true);
        let opening = Opening { path, member: None, options };
        let game = if let Some(image) = demo::image(path)? {
            opening.source(Source::Raw(image))
        } else if project::is_project(path) {
            opening.project(path)
        } else if path.is_dir() {
            return listing::of_folder(path, |folder| project::is_project(folder), member)
                .map(collection);
        } else {
            let file = File::at(path)?;
            if file.kind()?.is_archive() {
                return listing::of_archive(&file, member).map(collection);
            }
            opening.source(Source::load(&file)?)
        };
        if member.is_some() {
            return Err(
                Error::request("--member needs a folder of games or an archive").in_file(path)
            );
        }

        Ok(games([Job::Done(game.into())].into(), false))
    }

    /// Whether the path is a folder or an archive, however many games it turns out to hold.
    pub fn is_collection(&self) -> bool {
        self.is_collection
    }

    /// The one game. Files beside it that failed become its warnings.
    pub(super) fn only(mut self) -> Result<Game> {
        let mut errors = Vec::new();
        let mut games =
            self.by_ref().filter_map(|game| game.map_err(|error| errors.push(error)).ok());
        let found = (games.next(), games.next());
        let is_fault = |error: &&Error| error.kind() != ErrorKind::Unsupported;
        let error = match found {
            (Some(mut game), None) => {
                game.warn(errors.iter().filter(is_fault).map(Error::to_string));
                return Ok(game);
            }
            (Some(first), Some(second)) => {
                let [first, second] =
                    [&first, &second].map(|game| game.member().unwrap_or(game.path()).display());
                Error::request(format!(
                    "it holds several games, such as `{first}` and `{second}`; choose one with --member \
                     (`gaxdeck info` lists them)"
                ))
            }
            (None, _) => {
                let cause =
                    errors.iter().find(is_fault).or(errors.first().filter(|_| errors.len() == 1));
                cause.cloned().unwrap_or_else(nothing_inside)
            }
        };
        Err(error.in_file(&self.root.path))
    }

    /// Starts the jobs that come after the next, which its caller does itself if need be.
    fn start_jobs(&mut self) {
        for job in self.queue.iter_mut().take(self.ahead + 1).skip(1).filter(|_| self.ahead > 1) {
            if let Job::Waiting(entry) = job {
                let (root, entry) = (Arc::clone(&self.root), Arc::clone(entry));
                if let Ok(thread) = thread::Builder::new().spawn(move || root.open(&entry)) {
                    *job = Job::Running(thread);
                }
            }
        }
    }
}

fn nothing_inside() -> Error {
    Error::unsupported("no GAX music or effects were found in any of its files")
}

impl From<Entry> for Job {
    fn from(entry: Entry) -> Self {
        Self::Waiting(Arc::new(entry))
    }
}

impl Iterator for Games {
    type Item = Result<Game>;

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            self.start_jobs();
            let opened = match self.queue.pop_front() {
                Some(Job::Waiting(entry)) => self.root.open(&entry),
                Some(Job::Running(thread)) => {
                    thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
                }
                Some(Job::Done(opened)) => opened,
                None if self.any_item => return None,
                None => Err(nothing_inside().in_file(&self.root.path)).into(),
            };
            for entry in opened.more.into_iter().rev() {
                self.queue.push_front(entry.into());
            }
            if let Some(game) = opened.game {
                self.any_item = true;
                return Some(*game);
            }
        }
    }
}

impl Root {
    fn open(&self, entry: &Entry) -> Opened {
        match entry {
            Entry::File(file) => self.open_file(file).unwrap_or_else(|error| Err(error).into()),
            Entry::Set(set) => set
                .load()
                .and_then(|gsf| self.opening(set.location()).source(Source::Gsf(gsf)))
                .into(),
            Entry::Folder(folder) => self.opening(folder).project(folder).into(),
            Entry::Failed(error) => Err(error.clone()).into(),
        }
    }

    fn open_file(&self, file: &File) -> Result<Opened> {
        let kind = file.kind()?;
        if kind.is_archive() && !file.is_member() {
            return self.open_archive(file);
        }
        let game =
            Source::load(file).and_then(|source| self.opening(file.location()).source(source));
        // Anything might have been an image without a header. Most such files are just text.
        let is_unrelated = kind == Kind::Unknown
            && self.options.member.is_none()
            && match &game {
                Ok(game) => game.drivers().is_empty(),
                Err(error) => error.kind() == ErrorKind::Unsupported,
            };
        Ok(if is_unrelated { Opened::default() } else { game.into() })
    }

    /// Opens the first entry straight away, because most archives have no other.
    fn open_archive(&self, file: &File) -> Result<Opened> {
        let depth = self.member(file.location()).iter().count();
        let inner: PathBuf =
            self.options.member.iter().flat_map(|member| member.iter().skip(depth)).collect();
        let inner = Some(&*inner).filter(|inner| *inner != Path::new(""));
        let mut entries = listing::of_archive(file, inner)?.into_iter();
        let game = entries.by_ref().find_map(|entry| self.open(&entry).game);
        let game = game.ok_or_else(|| nothing_inside().in_file(file.location()))?;
        Ok(Opened { game: Some(game), more: entries.collect() })
    }

    fn opening<'a>(&'a self, location: &'a Path) -> Opening<'a> {
        Opening { path: &self.path, member: Some(self.member(location)), options: &self.options }
    }

    fn member<'a>(&self, location: &'a Path) -> &'a Path {
        location.strip_prefix(&self.path).unwrap_or(location)
    }
}
