//! Where samples go: a device, or nowhere in real time while there is none.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use cpal::traits::StreamTrait;
use ringbuf::HeapProd;
use ringbuf::traits::Observer;

use super::device::{self, Connection, DeviceOptions, FALLBACK_RATE, Health, Output};
use super::feed::{Clock, Feed, Stereo};
use crate::error::Result;

const RETRY: Duration = Duration::from_secs(1);
/// A device that has asked for nothing for this long is gone. A sleeping PulseAudio sink takes two
/// seconds to wake.
const STALL: Duration = Duration::from_secs(4);
/// The same for one that was playing and now reports errors, which is all that ALSA's plug-ins do.
const FAILING_STALL: Duration = Duration::from_millis(300);
/// What the ring gains after each underrun, and keeps beyond the device's largest request.
const MARGIN_MS: usize = 4;
const MAX_GROWTH_MS: usize = 200;

pub(super) struct Sink {
    pub(super) ring: HeapProd<Stereo>,
    pub(super) rate: u32,
    pub(super) output: Output,
    pub(super) clock: Arc<Clock>,
    options: DeviceOptions,
    end: End,
    flow: Flow,
    last_tended: Instant,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Flow {
    /// Since this time on the clock.
    Fed(u64),
    /// Silence that was left in the ring would hold up the next sound.
    Draining,
    Stopped,
}

enum End {
    Device {
        stream: cpal::Stream,
        health: Arc<Health>,
        last_taken: (u64, Instant),
    },
    Nowhere {
        feed: Feed,
        drained_to: Instant,
        next_try: Instant,
        attempt: Option<JoinHandle<Result<Connection>>>,
    },
}

impl End {
    fn nowhere(feed: Feed) -> Self {
        Self::Nowhere {
            feed,
            drained_to: Instant::now(),
            next_try: Instant::now() + RETRY,
            attempt: None,
        }
    }
}

impl Sink {
    pub(super) fn open(options: DeviceOptions) -> Self {
        let clock = Arc::default();
        let (ring, feed) = device::ring(FALLBACK_RATE, &clock);
        let (output, end) = (Output::Missing(String::new()), End::nowhere(feed));
        let mut sink = Self {
            ring,
            rate: FALLBACK_RATE,
            output,
            clock,
            options,
            end,
            flow: Flow::Stopped,
            last_tended: Instant::now(),
        };
        match device::connect(&sink.options, &sink.clock) {
            Ok(connection) => sink.attach(connection, 0),
            Err(error) => sink.output = Output::Missing(error.to_string()),
        }
        sink
    }

    fn attach(&mut self, connection: Connection, time: u64) {
        let Connection { stream, ring, name, rate, health } = connection;
        self.clock.restart_at(time);
        self.end = End::Device { stream, health, last_taken: (time, Instant::now()) };
        (self.ring, self.rate, self.output, self.flow) =
            (ring, rate, Output::Device(name), Flow::Stopped);
    }

    fn detach(&mut self, time: u64) {
        let (ring, feed) = device::ring(self.rate, &self.clock);
        let dead = std::mem::replace(&mut self.end, End::nowhere(feed));
        // Closing a stream whose server has hung can block.
        let _ = thread::Builder::new().spawn(move || drop(dead));
        self.clock.restart_at(time);
        self.ring = ring;
        if let Output::Device(name) = &self.output {
            self.output = Output::Lost(name.clone());
        }
    }

    /// Notices a device going or coming, and returns whether one did. `time` is that of the next
    /// sample to be pushed.
    pub(super) fn tend(&mut self, time: u64) -> bool {
        let (now, is_running) = (Instant::now(), self.is_running());
        // After Ctrl-Z or a computer's sleep, the device is not to blame for the time that has passed.
        let was_suspended = now - std::mem::replace(&mut self.last_tended, now) > FAILING_STALL;
        if let (true, Flow::Fed(since)) = (was_suspended, &mut self.flow) {
            *since = self.clock.taken();
        }
        match &mut self.end {
            End::Device { health, last_taken, .. } => {
                if self.clock.taken() != last_taken.0 || !is_running || was_suspended {
                    *last_taken = (self.clock.taken(), now);
                    health.has_erred.store(false, Ordering::Relaxed);
                }
                // Streams report errors as they start, with nothing wrong in the sound.
                let settled = last_taken.0.saturating_sub(u64::from(self.rate / 4));
                let was_playing = matches!(self.flow, Flow::Fed(since) if since < settled);
                let xruns = health.xruns.swap(0, Ordering::Relaxed);
                self.clock.count_late_callbacks(if was_playing { xruns } else { 0 });
                let is_failing = was_playing && health.has_erred.load(Ordering::Relaxed);
                let stall = if is_failing { FAILING_STALL } else { STALL }
                    + Duration::from_millis(self.options.buffer_ms.into());
                let gone = health.is_lost.load(Ordering::Relaxed) || now - last_taken.1 > stall;
                if gone {
                    self.detach(time);
                }
                gone
            }
            End::Nowhere { feed, drained_to, next_try, attempt } => {
                let due = ((now - *drained_to).as_secs_f64() * f64::from(self.rate)).floor();
                *drained_to += Duration::from_secs_f64(due / f64::from(self.rate));
                feed.discard(if is_running { due as usize } else { 0 });
                // Probing can take a while, so it has its own thread and the clock runs on.
                if attempt.is_none() && now >= *next_try {
                    let (options, clock) = (self.options.clone(), Arc::clone(&self.clock));
                    *attempt = thread::Builder::new()
                        .spawn(move || device::connect(&options, &clock))
                        .ok();
                    *next_try = now + RETRY;
                }
                let found = attempt
                    .take_if(|attempt| attempt.is_finished())
                    .and_then(|it| it.join().ok()?.ok());
                found.map(|connection| self.attach(connection, time)).is_some()
            }
        }
    }

    /// How many samples the ring is short of.
    pub(super) fn wanted(&self) -> usize {
        let per_ms = self.rate as usize / 1000;
        let asked = self.options.buffer_samples(self.rate) as usize / 2;
        let growth =
            (self.clock.underruns() as usize).saturating_mul(MARGIN_MS).min(MAX_GROWTH_MS) * per_ms;
        let target = match self.end {
            End::Device { .. } => {
                asked.max(self.clock.largest_request() + MARGIN_MS * per_ms) + growth
            }
            // Time would be lost whenever the thread slept longer than the ring lasts.
            End::Nowhere { .. } => 3 * asked,
        };
        target.saturating_sub(self.ring.occupied_len()).min(self.ring.vacant_len())
    }

    /// How long the ring may be left alone.
    pub(super) fn patience(&self) -> Duration {
        if self.is_running() {
            Duration::from_millis((self.options.buffer_ms / 6).clamp(1, 20).into())
        } else {
            RETRY / 2
        }
    }

    /// Call it once the ring has been filled.
    pub(super) fn keep_running(&mut self) {
        if matches!(self.flow, Flow::Fed(_)) {
            return;
        }
        self.flow = Flow::Fed(self.clock.taken());
        match &mut self.end {
            End::Device { stream, .. } => {
                self.clock.set_fed(true);
                // A stream that does not start is noticed as a stall.
                let _ = stream.play();
            }
            End::Nowhere { drained_to, .. } => *drained_to = Instant::now(),
        }
    }

    /// Stops the stream once the ring is empty. A stopped stream costs no processor time.
    pub(super) fn wind_down(&mut self) {
        match self.flow {
            Flow::Fed(_) => {
                self.clock.set_fed(false);
                self.flow = Flow::Draining;
            }
            Flow::Draining if self.ring.is_empty() => {
                self.flow = Flow::Stopped;
                if let End::Device { stream, .. } = &self.end {
                    // One that cannot pause plays silence.
                    let _ = stream.pause();
                }
            }
            Flow::Draining | Flow::Stopped => {}
        }
    }

    pub(super) fn is_running(&self) -> bool {
        self.flow != Flow::Stopped
    }
}
