//! Every game at some paths, opened a few at a time.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::thread;

use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use super::open::{Opening, Whence};
use super::{Game, OpenOptions, demo, rips};
use crate::error::{Error, ErrorKind, Remedy, Result};
use crate::source::gsf::{Scope, Set};
use crate::source::{Disk, Entry, File, Kind, Source, Target, Wanted, listing, names};
use crate::{files, project};

/// The most threads that open games.
const MAX_THREADS: usize = 8;
/// More keep the threads busier, but each game may take 32 MiB.
const GAMES_PER_THREAD: usize = 2;

/// The games of files, archives and folders, in the order of their names. See [`Game::open_all`].
#[derive(Debug)]
pub struct Games {
    request: Request,
    queue: VecDeque<Step>,
    /// Made when there first are several things to open, if the system will give the threads.
    pool: Option<ThreadPool>,
    is_collection: bool,
}

/// What the caller asked for.
#[derive(Debug)]
struct Request {
    paths: Arc<[PathBuf]>,
    options: OpenOptions,
}

#[derive(Debug)]
enum Step {
    Waiting(Job),
    Done(Box<Item>),
}

#[derive(Debug)]
struct Job {
    entry: Entry,
    /// The folder or archive that the caller named and that it was found in.
    collection: Option<Arc<Path>>,
}

/// A game or a failure.
#[derive(Debug)]
pub(crate) struct Item {
    pub(crate) game: Result<Game>,
    /// The folder or archive that the caller named and that it was found in.
    pub(crate) collection: Option<Arc<Path>>,
}

/// What a path that the caller named leads to.
pub(crate) fn target(disk: &Disk, path: &Path) -> Target {
    if demo::is_named_by(path) || path.is_dir() || project::is_project(path) {
        return Target::Other(path.into());
    }
    files::protect(path);
    disk.named(path).map_or_else(Target::Failed, Target::File)
}

impl Games {
    pub(super) fn at(path: &Path, options: &OpenOptions) -> Result<Self> {
        match target(&Disk::default(), path) {
            Target::Failed(error) => Err(error),
            target => Ok(Self::of_targets(&[path.into()], vec![target], options)),
        }
    }

    pub(super) fn of(paths: &[PathBuf], options: &OpenOptions) -> Self {
        let disk = Disk::default();
        Self::of_targets(paths, paths.iter().map(|path| target(&disk, path)).collect(), options)
    }

    /// `targets` are what the `paths` lead to.
    pub(crate) fn of_targets(
        paths: &[PathBuf],
        targets: Vec<Target>,
        options: &OpenOptions,
    ) -> Self {
        let entries = listing::of_named(targets, options.in_playlist_order);
        let is_collection = match &entries[..] {
            [Entry::Other { path, .. }] => is_plain_folder(path),
            [Entry::File { .. } | Entry::Set(_) | Entry::Failed(_)] => false,
            _ => true,
        };
        let waiting = |entry| Step::Waiting(Job { entry, collection: None });
        Self {
            request: Request { paths: paths.into(), options: options.clone() },
            queue: entries.into_iter().map(waiting).collect(),
            pool: None,
            is_collection,
        }
    }

    /// Whether it is a folder, an archive or several files, however many games it turns out to hold.
    pub(crate) fn is_collection(&self) -> bool {
        self.is_collection
    }

    pub(crate) fn next_item(&mut self) -> Option<Item> {
        loop {
            match self.queue.pop_front()? {
                Step::Done(item) => return Some(*item),
                Step::Waiting(job) => self.open_batch(job),
            }
        }
    }

    /// Opens `first` together with the jobs that are next in the queue.
    fn open_batch(&mut self, first: Job) {
        let threads = thread::available_parallelism().map_or(1, usize::from).min(MAX_THREADS);
        let mut jobs = vec![first];
        while jobs.len() < threads * GAMES_PER_THREAD
            && let Some(Step::Waiting(job)) =
                self.queue.pop_front_if(|step| matches!(step, Step::Waiting(_)))
        {
            jobs.push(job);
        }
        if self.pool.is_none() && jobs.len() > 1 {
            self.pool = ThreadPoolBuilder::new().num_threads(threads).build().ok();
        }
        let open = |job| self.request.open(job);
        let steps: Vec<_> = match &self.pool {
            Some(pool) => pool.install(|| jobs.into_par_iter().flat_map_iter(open).collect()),
            None => jobs.into_iter().flat_map(open).collect(),
        };
        for step in steps.into_iter().rev() {
            self.queue.push_front(step);
        }
    }

    /// The one game. Files beside it that failed become its warnings.
    pub(crate) fn only(mut self) -> Result<Game> {
        let mut only: Option<Game> = None;
        let mut errors = Vec::new();
        while let Some(Item { game, collection }) = self.next_item() {
            match (game, &only) {
                (Ok(game), None) => only = Some(game),
                (Ok(second), Some(first)) => return Err(several(first, &second)),
                (Err(error), _) if collection.is_none() && is_fault(&error) => return Err(error),
                (Err(error), _) => errors.push(error),
            }
        }
        if let Some(mut game) = only {
            game.warnings.extend(errors.iter().filter(|it| is_fault(it)).map(Error::to_string));
            return Ok(game);
        }
        // What is damaged or was not read says more than what has no music.
        let cause = errors.iter().find(|error| is_fault(error));
        let cause = cause.or(errors.iter().find(|error| error.kind() == ErrorKind::Unsupported));
        Err(match (cause, &errors[..], &self.request.paths[..]) {
            (Some(cause), ..) | (None, [cause], _) => cause.clone(),
            (None, _, [path]) => nothing_inside().in_file(path),
            _ => Error::new(ErrorKind::NoGaxData, "none of the files holds GAX music or effects"),
        })
    }

    /// The game at `location`, or else the first fault.
    pub(super) fn one_at(self, location: &Path) -> Result<Game> {
        let mut fault = None;
        for game in self {
            match game {
                Ok(game) if game.location() == location => return Ok(game),
                Err(error) if fault.is_none() => fault = Some(error),
                _ => {}
            }
        }
        Err(fault.unwrap_or_else(|| Error::request("it is no longer listed").in_file(location)))
    }
}

impl Iterator for Games {
    type Item = Result<Game>;

    fn next(&mut self) -> Option<Self::Item> {
        self.next_item().map(|item| item.game)
    }
}

fn is_plain_folder(path: &Path) -> bool {
    path.is_dir() && !project::is_project(path)
}

/// Whether a file is at fault, and is not just one of a kind that has nothing to play.
pub(crate) fn is_fault(error: &Error) -> bool {
    !matches!(error.kind(), ErrorKind::NoGaxData | ErrorKind::Unsupported)
}

fn nothing_inside() -> Error {
    Error::new(ErrorKind::NoGaxData, "no GAX music or effects were found in any of its files")
}

fn several(first: &Game, second: &Game) -> Error {
    if let (Some(one), Some(other)) = (first.member(), second.member())
        && first.path() == second.path()
    {
        let message = format!(
            "it holds several games, such as `{}` and `{}`",
            one.display(),
            other.display()
        );
        return Error::request(message).with_remedy(Remedy::ChooseMember).in_file(first.path());
    }
    Error::request(format!(
        "one game is needed, and there are several, such as `{}` and `{}`",
        first.location().display(),
        second.location().display()
    ))
    .with_remedy(Remedy::ChooseGame)
}

impl Request {
    /// Nothing for a file that is not worth a word. For a folder or archive, its first item and
    /// then the rest of its entries.
    fn open(&self, job: Job) -> VecDeque<Step> {
        if job.entry.is_cut_off() {
            return VecDeque::new();
        }
        let is_named = job.collection.is_none();
        let member = if is_named { self.options.member.clone() } else { None };
        let wanted_of_named = member.clone().map_or(Wanted::All, Wanted::Member);
        let root = job.root();
        let game = match &job.entry {
            Entry::Failed(error) => Some(Err(error.clone())),
            Entry::Archive { file, format, wanted } => {
                let wanted = if is_named { &wanted_of_named } else { wanted };
                let entries = listing::of_archive(file, *format, wanted);
                if entries.is_err() && matches!(wanted, Wanted::MemberIfThere(_)) {
                    return VecDeque::new();
                }
                return self.open_collection(&job, entries);
            }
            Entry::Other { path, .. } if is_plain_folder(path) => {
                let is_whole = |folder: &Path| project::is_project(folder);
                return self
                    .open_collection(&job, listing::of_folder(path, is_whole, &wanted_of_named));
            }
            _ if member.is_some() => {
                let message = "only a folder of games or an archive has members";
                Some(Err(Error::request(message).in_file(root)))
            }
            Entry::Other { path, songs } => Some(self.open_other(root, path, songs)),
            Entry::Set(set) => Some(self.open_set(root, set)),
            Entry::File { file, kind, songs } => {
                let is_asked_for = is_named || self.options.member.is_some();
                self.open_file(root, file, kind, songs, is_asked_for)
            }
        };
        game.map(|game| job.done(game)).into_iter().collect()
    }

    /// Opens the first entry straight away, because most archives have no other.
    fn open_collection(&self, job: &Job, entries: Result<Vec<Entry>>) -> VecDeque<Step> {
        let mut entries = match entries {
            Ok(entries) => entries.into_iter(),
            Err(error) => return [job.done(Err(error))].into(),
        };
        let collection = job.collection.clone().unwrap_or_else(|| job.root().into());
        let inner_job = |entry| Job { entry, collection: Some(Arc::clone(&collection)) };
        while let Some(entry) = entries.next() {
            let mut steps = self.open(inner_job(entry));
            if !steps.is_empty() {
                steps.extend(entries.map(|entry| Step::Waiting(inner_job(entry))));
                return steps;
            }
        }
        let error = match &self.options.member {
            _ if job.collection.is_some() => return VecDeque::new(),
            Some(member) => listing::no_member(job.root(), member),
            None => nothing_inside().in_file(job.root()),
        };
        [job.done(Err(error))].into()
    }

    fn opening<'a>(&'a self, mut whence: Whence, songs: &'a [usize]) -> Opening<'a> {
        if !songs.is_empty() {
            whence.request = Some(Arc::clone(&self.paths));
        }
        Opening { whence, options: &self.options, songs }
    }

    /// A built-in game or a project.
    fn open_other(&self, root: &Path, path: &Path, songs: &[usize]) -> Result<Game> {
        let mut whence = Whence::at(root, path);
        if demo::is_named_by(path) {
            return self.opening(whence, songs).source(Source::Raw(demo::image(path)?));
        }
        whence.files.push(path.into());
        self.opening(whence, songs).project(path)
    }

    fn open_set(&self, root: &Path, set: &Set) -> Result<Game> {
        let gsf = set.load(&|image| rips::only_song(image, self.options.driver.as_ref()))?;
        let mut whence = Whence::of_set(root, set);
        if matches!(set.scope(), Scope::Named | Scope::Listed) {
            whence.request = Some(Arc::clone(&self.paths));
        }
        self.opening(whence, &[]).source(Source::Gsf(Box::new(gsf)))
    }

    fn open_file(
        &self,
        root: &Path,
        file: &File,
        kind: &Kind,
        songs: &[usize],
        is_asked_for: bool,
    ) -> Option<Result<Game>> {
        let is_expected = is_asked_for || names::promises_music(file.location());
        if matches!(kind, Kind::Unknown | Kind::Text) && !is_expected && file.is_too_large() {
            return None;
        }
        let source = Source::load(file, kind);
        let is_gob = matches!(source, Ok(Source::Gob(_)));
        let game =
            source.and_then(|it| self.opening(Whence::of_file(root, file), songs).source(it));
        // Anything might have been an image without a header. Most such files are something else.
        let was_only_tried = matches!(kind, Kind::Unknown | Kind::Text) && !is_gob;
        let is_in_vain = match &game {
            Ok(game) => game.drivers().is_empty(),
            Err(error) => matches!(error.kind(), ErrorKind::NoGaxData | ErrorKind::Malformed),
        };
        if !was_only_tried || !is_in_vain {
            return Some(game);
        }
        if !is_expected {
            return None;
        }
        let why = match &game {
            Err(_) if *kind == Kind::Text => "this is text, and no game",
            Err(error) if !is_fault(error) && names::is_archive(file.location()) => {
                "it does not start as an archive does: it may be damaged, or a later part of one"
            }
            _ => return Some(game),
        };
        Some(Err(Error::unsupported(why).in_file(file.location())))
    }
}

impl Job {
    /// The path that its game's location starts with.
    fn root(&self) -> &Path {
        let own = match (&self.entry, self.entry.file()) {
            (_, Some(file)) if file.outermost() != file.location() => Some(file.outermost()),
            (entry, _) => entry.location(),
        };
        self.collection.as_deref().or(own).unwrap_or(Path::new(""))
    }

    fn done(&self, game: Result<Game>) -> Step {
        Step::Done(Box::new(Item { game, collection: self.collection.clone() }))
    }
}
