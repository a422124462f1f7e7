//! A stream that stands in for a device, and drops the samples in real time.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use super::Stream;
use crate::playback::shared::Shared;

const PERIOD: Duration = Duration::from_millis(10);
/// Time would be lost whenever the thread slept longer than the ring lasts.
const RING_MS: u32 = 100;

pub(super) struct Nowhere {
    switches: Arc<Switches>,
    thread: JoinHandle<()>,
}

#[derive(Default)]
struct Switches {
    is_running: AtomicBool,
    is_closed: AtomicBool,
}

impl Nowhere {
    pub(super) fn open(shared: Arc<Shared>, rate: u32) -> io::Result<Self> {
        let switches = Arc::new(Switches::default());
        let seen = Arc::clone(&switches);
        let thread = thread::Builder::new()
            .name("stream".into())
            .spawn(move || drain(&shared, &seen, rate))?;
        Ok(Self { switches, thread })
    }
}

fn drain(shared: &Shared, switches: &Switches, rate: u32) {
    let mut drained_to = Instant::now();
    while !switches.is_closed.load(Ordering::Acquire) {
        if !switches.is_running.load(Ordering::Acquire) {
            thread::park();
            drained_to = Instant::now();
            continue;
        }
        let due = (drained_to.elapsed().as_secs_f64() * f64::from(rate)).floor();
        drained_to += Duration::from_secs_f64(due / f64::from(rate));
        shared.feed.take(due as usize, drop);
        shared.feed.refill((RING_MS * rate / 1000) as usize, 0);
        thread::park_timeout(PERIOD);
    }
}

impl Stream for Nowhere {
    fn set_running(&mut self, is_running: bool) {
        self.switches.is_running.store(is_running, Ordering::Release);
        self.thread.thread().unpark();
    }

    fn is_lost(&self) -> bool {
        false
    }
}

impl Drop for Nowhere {
    fn drop(&mut self) {
        self.switches.is_closed.store(true, Ordering::Release);
        self.thread.thread().unpark();
    }
}
