//! Work on the disk, and all slow work, is done on other threads, so that the picture never waits.
//!
//! A job comes with its sequel, which takes the result to the [`App`] on the drawing thread.

use std::convert::Infallible;
use std::sync::mpsc::{self, Sender};
use std::thread;
use std::time::{Duration, Instant};

use super::App;
use super::events::Event;
use crate::{Error, Result};

/// How long keys wait for a job. A disk that hangs must not take the keyboard with it.
pub(super) const PATIENCE: Duration = Duration::from_secs(3);

pub(crate) type Sequel = Box<dyn FnOnce(&mut App) -> Result<()> + Send>;
type Work = Box<dyn FnOnce() + Send>;

/// How another thread reaches the [`App`].
#[derive(Clone)]
pub(crate) struct Reporter(Sender<Event>);

impl Reporter {
    pub(crate) fn send(&self, sequel: impl FnOnce(&mut App) -> Result<()> + Send + 'static) {
        // Nobody listens once the workstation is closing.
        let _ = self.0.send(Event::Sequel(Box::new(sequel)));
    }
}

pub(crate) struct Jobs {
    reporter: Reporter,
    /// Saves are made one after another, in the order in which they were asked for.
    saves: Sender<Work>,
    /// The jobs that keys wait for, and when the latest of them began.
    awaited: usize,
    awaited_since: Instant,
}

impl Jobs {
    pub(crate) fn new(events: Sender<Event>) -> Result<Self> {
        let (saves, waiting) = mpsc::channel::<Work>();
        thread::Builder::new().name("saves".into()).spawn(move || {
            for save in waiting {
                save();
            }
        })?;
        let reporter = Reporter(events);
        Ok(Self { reporter, saves, awaited: 0, awaited_since: Instant::now() })
    }

    pub(crate) fn reporter(&self) -> Reporter {
        self.reporter.clone()
    }

    /// Starts a job that may take long. Keys go on working meanwhile.
    pub(crate) fn start<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> Result<T> + Send + 'static,
        sequel: impl FnOnce(&mut App, Result<T>) -> Result<()> + Send + 'static,
    ) {
        // The sequel is handed over only once there is a thread, so that it hears of a failure too.
        let (hand_over, handed) = mpsc::channel::<Box<dyn FnOnce(Result<T>) + Send>>();
        let started = thread::Builder::new().name("job".into()).spawn(move || {
            if let Ok(finish) = handed.recv() {
                finish(work());
            }
        });
        let reporter = self.reporter();
        let finish = move |result| reporter.send(move |app| sequel(app, result));
        match started {
            Ok(_) => hand_over.send(Box::new(finish)).expect("the thread waits for it"),
            Err(error) => finish(Err(Error::from(error).during("cannot start a thread"))),
        }
    }

    /// Starts a short job, and holds back keys until its sequel has run. What is typed ahead then
    /// means what it would have meant had the job taken no time.
    pub(crate) fn start_awaited<T: Send + 'static>(
        &mut self,
        work: impl FnOnce() -> Result<T> + Send + 'static,
        sequel: impl FnOnce(&mut App, Result<T>) -> Result<()> + Send + 'static,
    ) {
        let sequel = self.awaiting(sequel);
        self.start(work, sequel);
    }

    /// As [`Self::start_awaited`], after all earlier saves. The workstation never ends before it.
    pub(crate) fn save_awaited<T: Send + 'static>(
        &mut self,
        work: impl FnOnce() -> Result<T> + Send + 'static,
        sequel: impl FnOnce(&mut App, Result<T>) -> Result<()> + Send + 'static,
    ) {
        let sequel = self.awaiting(sequel);
        let reporter = self.reporter();
        self.enqueue(move || {
            let result = work();
            reporter.send(move |app| sequel(app, result));
        });
    }

    /// Saves something of which only a failure is worth a word.
    pub(crate) fn save(&self, work: impl FnOnce() -> Result<()> + Send + 'static) {
        let reporter = self.reporter();
        self.enqueue(move || {
            if let Err(error) = work() {
                reporter.send(|_| Err(error));
            }
        });
    }

    fn enqueue(&self, work: impl FnOnce() + Send + 'static) {
        self.saves.send(Box::new(work)).expect("the thread lasts as long as the sender");
    }

    fn awaiting<T, S>(
        &mut self,
        sequel: S,
    ) -> impl FnOnce(&mut App, Result<T>) -> Result<()> + Send + use<T, S>
    where
        S: FnOnce(&mut App, Result<T>) -> Result<()> + Send,
    {
        self.awaited += 1;
        self.awaited_since = Instant::now();
        move |app, result| {
            app.jobs.awaited -= 1;
            sequel(app, result)
        }
    }

    pub(super) fn is_awaiting(&self) -> bool {
        self.awaited > 0
    }

    pub(super) fn holds_keys(&self) -> bool {
        self.is_awaiting() && self.awaited_since.elapsed() < PATIENCE
    }

    /// Waits for the saves that have been asked for, or until `patience` has run out.
    pub(super) fn wait_for_saves(&self, patience: Option<Duration>) {
        let (is_waiting, done) = mpsc::channel::<Infallible>();
        self.enqueue(move || drop(is_waiting));
        let Err(_) = done.recv_timeout(patience.unwrap_or(Duration::MAX));
    }
}
