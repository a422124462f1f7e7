//! What a player's threads have in common, and how they are started and woken.

use std::io;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};
use std::thread::{self, Thread};

use super::Output;
use super::feed::Feed;

pub(super) struct Shared {
    pub(super) feed: Feed,
    pub(super) loader: Bell,
    pub(super) keeper: Bell,
    pub(super) refusals: AtomicU64,
    output: Mutex<Output>,
    /// 0 until the first stream is open.
    rate: AtomicU32,
    is_closed: AtomicBool,
}

impl Shared {
    pub(super) fn new(feed: Feed, output: Output) -> Self {
        Self {
            feed,
            loader: Bell::default(),
            keeper: Bell::default(),
            refusals: AtomicU64::new(0),
            output: Mutex::new(output),
            rate: AtomicU32::new(0),
            is_closed: AtomicBool::new(false),
        }
    }

    /// Not for the threads that run in real time.
    pub(super) fn output(&self) -> MutexGuard<'_, Output> {
        self.output.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The rate at which to mix, once a stream has been opened.
    pub(super) fn rate(&self) -> Option<u32> {
        match self.rate.load(Relaxed) {
            0 => None,
            rate => Some(rate),
        }
    }

    pub(super) fn set_rate(&self, rate: u32) {
        self.rate.store(rate, Relaxed);
        self.wake_all();
    }

    pub(super) fn is_closed(&self) -> bool {
        self.is_closed.load(Acquire)
    }

    /// Tells every thread to end.
    pub(super) fn close(&self) {
        self.is_closed.store(true, Release);
        self.wake_all();
    }

    pub(super) fn wake_all(&self) {
        self.feed.mixing.ring();
        self.loader.ring();
        self.keeper.ring();
    }
}

/// Wakes a parked thread, without a lock. So no thread depends on how fine the system's timer is.
#[derive(Debug, Default)]
pub(super) struct Bell(OnceLock<Thread>);

impl Bell {
    /// Starts the thread that this wakes.
    pub(super) fn spawn(&self, name: &str, work: impl FnOnce() + Send + 'static) -> io::Result<()> {
        let handle = thread::Builder::new().name(name.into()).spawn(work)?;
        self.0.get_or_init(|| handle.thread().clone());
        Ok(())
    }

    pub(super) fn ring(&self) {
        if let Some(thread) = self.0.get() {
            thread.unpark();
        }
    }
}

/// Asks for real-time priority for this thread. Many systems refuse, and the lead covers for that.
pub(super) fn ask_for_priority() {
    #[cfg(unix)]
    {
        use thread_priority::{RealtimeThreadSchedulePolicy, ThreadPriority, ThreadSchedulePolicy};

        // The lowest real-time priority is above all ordinary work, and below a sound server's.
        let _ = thread_priority::set_thread_priority_and_policy(
            thread_priority::thread_native_id(),
            if cfg!(target_os = "linux") { ThreadPriority::Min } else { ThreadPriority::Max },
            ThreadSchedulePolicy::Realtime(RealtimeThreadSchedulePolicy::RoundRobin),
        );
    }
    #[cfg(not(unix))]
    let _ = thread_priority::set_current_thread_priority(thread_priority::ThreadPriority::Max);
}
