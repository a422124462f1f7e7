//! Being told when a file in a folder has been saved.

use std::path::Path;
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use notify::{Config, Event, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};

use crate::{Error, Result};

/// An editor saves in several steps, which count as one if they follow within this time.
const QUIET_TIME: Duration = Duration::from_millis(100);

/// Watches a folder and all that is in it, until it is dropped.
pub(crate) struct Watch {
    _watcher: RecommendedWatcher,
}

impl Watch {
    /// `on_save` is called on another thread. Hidden files, such as an editor's swap files, do not
    /// count.
    pub(crate) fn new(folder: &Path, on_save: impl Fn() + Send + 'static) -> Result<Self> {
        let failed = |error| Error::request(error).during("cannot watch for saves").in_file(folder);
        let root = folder.canonicalize().map_err(|error| Error::from(error).in_file(folder))?;
        let (sender, changes) = mpsc::channel();
        let watched = root.clone();
        let on_event = move |event: notify::Result<Event>| {
            // An error may stand for changes that were missed.
            if event.is_ok_and(|event| is_of_no_interest(&event, &watched)) {
                return;
            }
            let _ = sender.send(());
        };
        let config = Config::default().with_event_kinds(EventKindMask::CORE);
        let mut watcher = RecommendedWatcher::new(on_event, config).map_err(failed)?;
        watcher.watch(&root, RecursiveMode::Recursive).map_err(failed)?;
        thread::Builder::new().name("watch".into()).spawn(move || {
            while changes.recv().is_ok() {
                while changes.recv_timeout(QUIET_TIME).is_ok() {}
                on_save();
            }
        })?;
        Ok(Self { _watcher: watcher })
    }
}

fn is_of_no_interest(event: &Event, root: &Path) -> bool {
    let is_hidden = |path: &Path| {
        let inside = path.strip_prefix(root).unwrap_or(path);
        inside.iter().any(|name| name.as_encoded_bytes().starts_with(b"."))
    };
    // The library may be kept in the folder, and every reload writes to it.
    let is_database = |path: &Path| {
        path.extension().is_some_and(|it| it.as_encoded_bytes().starts_with(b"sqlite"))
    };
    !event.need_rescan() && event.paths.iter().all(|path| is_hidden(path) || is_database(path))
}
