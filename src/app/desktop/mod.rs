//! The desktop's media keys and player controls. On Linux that is MPRIS; elsewhere nothing listens.

#![cfg_attr(
    not(all(feature = "mpris", target_os = "linux")),
    allow(dead_code, reason = "no desktop reads the status or makes requests")
)]

#[cfg(all(feature = "mpris", target_os = "linux"))]
mod mpris;

use std::sync::mpsc::{self, SyncSender};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

/// A position this far from where playing would have led is a seek.
const SEEK_THRESHOLD: Duration = Duration::from_millis(600);

/// What a player is doing.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Status {
    /// `None` while it is stopped.
    pub(crate) song: Option<Song>,
    pub(crate) is_paused: bool,
    pub(crate) position: Duration,
    /// 1 is 100%.
    pub(crate) volume: f64,
    pub(crate) looping: Looping,
    pub(crate) is_shuffled: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Song {
    /// Tells it from the other songs of this run.
    pub(crate) id: u64,
    pub(crate) title: String,
    pub(crate) artist: String,
    pub(crate) album: String,
    pub(crate) length: Duration,
}

/// What repeats.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Looping {
    #[default]
    None,
    Track,
    Playlist,
}

/// What the desktop asks of a player. Numbers are finite, and a place lies within the song.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Request {
    Play,
    Pause,
    PlayPause,
    Stop,
    Next,
    Previous,
    /// In seconds.
    SeekBy(f64),
    SeekTo(Duration),
    /// From 0 up.
    Volume(f64),
    Looping(Looping),
    Shuffle(bool),
    Quit,
}

/// The status, as the desktop's thread sees it.
#[derive(Debug, Default)]
struct Board {
    status: Status,
    shown_at: Option<Instant>,
    has_seeked: bool,
}

#[derive(Debug, Clone, Default)]
struct SharedBoard(Arc<Mutex<Board>>);

impl SharedBoard {
    fn lock(&self) -> MutexGuard<'_, Board> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// The player's place on the desktop, until this is dropped. Nothing here waits for the desktop.
#[derive(Debug)]
pub(crate) struct Desktop {
    board: SharedBoard,
    changes: SyncSender<()>,
}

impl Desktop {
    /// Where there is no desktop, as over SSH, `on_request` is never called.
    pub(crate) fn start(on_request: impl Fn(Request) + Send + Sync + 'static) -> Self {
        let board = SharedBoard::default();
        let (changes, changed) = mpsc::sync_channel(1);
        #[cfg(all(feature = "mpris", target_os = "linux"))]
        mpris::start(board.clone(), changed, Arc::new(on_request));
        #[cfg(not(all(feature = "mpris", target_os = "linux")))]
        drop((changed, on_request));
        Self { board, changes }
    }

    /// Call it often. The desktop is told only of what has changed.
    pub(crate) fn show(&self, status: &Status) {
        let mut board = self.board.lock();
        let passed = board.shown_at.map_or(Duration::ZERO, |time| time.elapsed());
        board.shown_at = Some(Instant::now());
        let old = &mut board.status;
        let latest = if old.is_paused { old.position } else { old.position + passed };
        let expected = old.position.saturating_sub(SEEK_THRESHOLD)..=latest + SEEK_THRESHOLD;
        let has_seeked = !expected.contains(&status.position);
        old.position = status.position;
        if has_seeked || old != status {
            board.status = status.clone();
            board.has_seeked |= has_seeked;
            // One notice that has yet to be read stands for all.
            let _ = self.changes.try_send(());
        }
    }
}
