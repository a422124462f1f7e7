//! Slow work, done on threads of its own so that keys and pictures never wait for it.

use std::path::{Path, PathBuf};
use std::sync::mpsc::Sender;
use std::thread;

use crate::fx::Finding;
use crate::game::{Game, OpenOptions};
use crate::{Error, ErrorKind, Result, project};

use super::events::Event;
use super::state::{GameId, OpenGame, Pair, Uses};

/// The most bytes of cartridge data that are open at once.
const MAX_LIBRARY_BYTES: usize = 2 << 30;

/// What a job has to say.
#[derive(Debug)]
pub(super) enum Report {
    Opened(Box<OpenGame>),
    /// A file in a folder or archive that holds no GAX data.
    Skipped(Error),
    Failed(Error),
    /// A project that failed, and the state of its files then.
    BrokenProject(PathBuf, u64),
    OpeningEnded,
    Reloaded(GameId, Result<Box<OpenGame>>),
    FoundUses(GameId, Result<Uses>),
    FoundTables(GameId, Finding),
    Compared([GameId; 2], Vec<Pair>),
    /// What could not be carried over into the format.
    ExportLoss(String),
    /// The files written.
    Exported(Result<Vec<PathBuf>>),
}

#[derive(Debug)]
pub(super) struct Jobs(pub(super) Sender<Event>);

impl Jobs {
    /// `work` may report on its way, and what it returns is its last report.
    pub(super) fn start(&self, work: impl FnOnce(&dyn Fn(Report)) -> Report + Send + 'static) {
        let events = self.0.clone();
        thread::spawn(move || {
            // Nobody listens once the workstation is closing.
            let report = |report| drop(events.send(Event::Report(report)));
            report(work(&report));
        });
    }
}

/// Opens every game at `paths`, in their order. The library already holds `bytes`.
pub(super) fn open(
    paths: &[PathBuf],
    options: &OpenOptions,
    mut bytes: usize,
    report: &dyn Fn(Report),
) -> Report {
    for path in paths {
        // Taken first, so that a save during the reading is not missed.
        let stamp = project::is_project(path).then(|| project::stamp(path));
        let fail = |error| {
            report(Report::Failed(error));
            stamp.into_iter().for_each(|stamp| report(Report::BrokenProject(path.clone(), stamp)));
        };
        let games = Game::open_all(path, options).map_err(fail);
        let is_collection = games.as_ref().is_ok_and(|games| games.is_collection());
        for game in games.into_iter().flatten() {
            bytes += game.as_ref().map_or(0, |game| game.image().bytes().len());
            match game {
                Ok(game) if bytes > MAX_LIBRARY_BYTES => {
                    report(Report::Failed(too_much(&game.location())));
                    return Report::OpeningEnded;
                }
                Ok(game) => {
                    let inner = || Some(game.location()).filter(|it| project::is_project(it));
                    let stamp = stamp.or_else(|| inner().map(project::stamp));
                    report(Report::Opened(Box::new(OpenGame::new(game, stamp))));
                }
                Err(error) if is_collection && error.kind() == ErrorKind::Unsupported => {
                    report(Report::Skipped(error));
                }
                Err(error) => fail(error),
            }
        }
    }
    Report::OpeningEnded
}

fn too_much(path: &Path) -> Error {
    let limit = MAX_LIBRARY_BYTES >> 30;
    let message =
        format!("over the limit of {limit} GiB of open games; close some, and open it again");
    Error::new(ErrorKind::Limit, message).in_file(path)
}
