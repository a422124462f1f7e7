//! The thread that keeps a stream open: on the device that was asked for, on the default, or nowhere.

use std::sync::Arc;
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::{Duration, Instant};

use super::nowhere::Nowhere;
use super::{DeviceChoice, DeviceOptions, Host, Opened, Order, Output, PATIENCE, Stream};
use super::{USUAL_RATE, no_answer};
use crate::error::{Error, Result};
use crate::playback::lead;
use crate::playback::shared::Shared;

const TICK: Duration = Duration::from_millis(250);
/// Between two looks for a device.
const RETRY: Duration = Duration::from_secs(1);
/// A stream that has taken nothing for this long is gone. A sleeping PulseAudio sink takes two
/// seconds to wake.
const STALL: Duration = Duration::from_secs(4);
/// A stream is stopped once it has run dry, so that the next sound waits behind nothing.
const DRAIN: Duration = Duration::from_millis(500);

pub(in crate::playback) struct Keeper {
    shared: Arc<Shared>,
    new_options: Receiver<DeviceOptions>,
    /// `None` while no device is wanted.
    options: Option<DeviceOptions>,
    host: Arc<Host>,
    current: Option<Current>,
    search: Option<Search>,
    /// `None` while the stream is the one that was asked for.
    next_search: Option<Instant>,
}

struct Current {
    stream: Box<dyn Stream>,
    is_running: bool,
    opened_at: Instant,
    taken: u64,
    /// How long the feed's clock has stood still.
    still_for: Duration,
}

/// Opening a device can take any time, so it has a thread of its own. There is only ever one.
struct Search {
    result: Receiver<Result<(Opened, Output)>>,
    waited: Duration,
}

impl Keeper {
    pub(in crate::playback) fn new(
        shared: Arc<Shared>,
        new_options: Receiver<DeviceOptions>,
    ) -> Self {
        Self {
            shared,
            new_options,
            options: None,
            host: Arc::default(),
            current: None,
            search: None,
            next_search: None,
        }
    }

    pub(in crate::playback) fn run(mut self) {
        if self.output() != Output::Opening {
            self.play_nowhere();
        }
        let mut last_turn = Instant::now();
        while !self.shared.is_closed() {
            // After Ctrl-Z or a computer's sleep, the device is not to blame for the time gone by.
            let passed = last_turn.elapsed().min(TICK);
            last_turn = Instant::now();
            self.take_new_options();
            self.watch_stream(passed);
            self.watch_search(passed);
            self.start_or_stop_stream();
            thread::park_timeout(TICK);
        }
    }

    fn output(&self) -> Output {
        self.shared.output().clone()
    }

    fn take_new_options(&mut self) {
        let Some(options) = self.new_options.try_iter().last() else { return };
        self.options = Some(options);
        self.current = None;
        self.search = None;
        self.next_search = Some(Instant::now());
        *self.shared.output() = Output::Opening;
    }

    fn watch_stream(&mut self, passed: Duration) {
        let Some(current) = &mut self.current else { return };
        let taken = self.shared.feed.taken();
        if taken != current.taken || !current.is_running {
            current.taken = taken;
            current.still_for = Duration::ZERO;
        } else {
            current.still_for += passed;
        }
        if let Some(new_name) = current.stream.take_new_name()
            && let Output::Device(name) | Output::Fallback { name, .. } = &mut *self.shared.output()
        {
            *name = new_name;
        }

        let has_stalled = current.still_for > STALL && self.shared.feed.is_wanted();
        if current.stream.is_lost() && current.opened_at.elapsed() > RETRY {
            // Another device has often taken over, and the music waits so that none of it is lost.
            self.current = None;
            self.search = None;
            self.next_search = Some(Instant::now());
        } else if current.stream.is_lost() || has_stalled {
            self.current = None;
            self.fail(&no_answer());
        }
    }

    fn watch_search(&mut self, passed: Duration) {
        let Some(search) = &mut self.search else {
            if self.next_search.is_some_and(|time| time <= Instant::now()) {
                self.start_search();
            }
            return;
        };
        search.waited += passed;
        let is_overdue = search.waited > PATIENCE;
        let result = match search.result.try_recv() {
            Ok(result) => result,
            Err(mpsc::TryRecvError::Disconnected) => Err(no_answer()),
            Err(mpsc::TryRecvError::Empty) => {
                if is_overdue && self.current.is_none() {
                    self.fail(&no_answer());
                }
                return;
            }
        };
        self.search = None;
        match result {
            Ok((opened, output)) => {
                let is_fallback = matches!(output, Output::Fallback { .. });
                self.next_search = is_fallback.then(|| Instant::now() + RETRY);
                self.play_on(opened.stream, opened.rate);
                *self.shared.output() = output;
            }
            Err(error) => self.fail(&error),
        }
    }

    fn start_search(&mut self) {
        let Some(mut options) = self.options.clone() else { return };
        if self.current.is_some()
            && let Output::Fallback { wanted, .. } = self.output()
        {
            options.device = DeviceChoice::Only(wanted);
        }
        let (sender, result) = mpsc::channel();
        let host = Arc::clone(&self.host);
        let shared = Arc::clone(&self.shared);
        let search = move || {
            // A stream that nobody waits for any more is closed here.
            let _ = sender.send(open(&host, &options, &shared));
            shared.keeper.ring();
        };
        match thread::Builder::new().name("search".into()).spawn(search) {
            Ok(_) => self.search = Some(Search { result, waited: Duration::ZERO }),
            Err(error) => self.fail(&error.into()),
        }
    }

    /// Goes on with the stream that there is, or else with none, and looks again later.
    fn fail(&mut self, error: &Error) {
        self.next_search = Some(Instant::now() + RETRY);
        if self.current.is_some() {
            return;
        }
        self.play_nowhere();
        *self.shared.output() = match self.output() {
            Output::Opening | Output::Missing(_) => Output::Missing(error.to_string()),
            Output::Device(name) | Output::Fallback { name, .. } | Output::Lost(name) => {
                Output::Lost(name)
            }
        };
    }

    /// Without a thread for it, the music waits for a device.
    fn play_nowhere(&mut self) {
        let rate = self.shared.rate().unwrap_or(USUAL_RATE);
        if let Ok(nowhere) = Nowhere::open(Arc::clone(&self.shared), rate) {
            self.play_on(Box::new(nowhere), rate);
        }
    }

    fn play_on(&mut self, stream: Box<dyn Stream>, rate: u32) {
        let feed = &self.shared.feed;
        self.current = Some(Current {
            stream,
            is_running: false,
            opened_at: Instant::now(),
            taken: feed.taken(),
            still_for: Duration::ZERO,
        });
        if self.shared.rate() != Some(rate) {
            // What has been mixed would be out of tune.
            feed.take(usize::MAX, drop);
            self.shared.set_rate(rate);
        }
    }

    /// A stopped stream costs no processor time, and lets the device sleep.
    fn start_or_stop_stream(&mut self) {
        let Some(current) = &mut self.current else { return };
        let is_draining = current.is_running && current.still_for < DRAIN;
        let is_to_run = self.shared.feed.is_wanted() || is_draining;
        if is_to_run != current.is_running {
            current.is_running = is_to_run;
            current.stream.set_running(is_to_run);
        }
    }
}

fn open(host: &Host, options: &DeviceOptions, shared: &Arc<Shared>) -> Result<(Opened, Output)> {
    let shortest_lead_ms = lead::shortest_ms(options.buffer_ms);
    let open = |device| host.open(&Order { device, shortest_lead_ms, shared });
    let opened = match &options.device {
        DeviceChoice::Default => open(None)?,
        DeviceChoice::Only(name) => open(Some(name))?,
        DeviceChoice::Preferred(wanted) => match open(Some(wanted)) {
            Ok(opened) => opened,
            Err(_) => {
                let opened = open(None)?;
                let output = Output::Fallback { name: opened.name.clone(), wanted: wanted.clone() };
                return Ok((opened, output));
            }
        },
    };
    let output = Output::Device(opened.name.clone());
    Ok((opened, output))
}
