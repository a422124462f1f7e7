//! Playing a queue: the loop that follows the music, the keys, the desktop and the device.

use std::io::{self, IsTerminal};
use std::ops::ControlFlow::{self, Break, Continue};
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant};

use super::queue::{Entry, Maker, Queue};
use super::{keys, line};
use crate::app::desktop::{Desktop, Looping, Request, Song, Status};
use crate::app::settings::Settings;
use crate::args::device::DeviceArgs;
use crate::args::outcome::{Failure, Outcome};
use crate::args::print;
use crate::args::terminal::{self, Terminal};
use crate::export::audio::Recording;
use crate::gax::FRAMES_PER_SECOND;
use crate::playback::{DeviceChoice, Output, Player};
use crate::{Error, Result};

const REFRESH: Duration = Duration::from_millis(50);
/// While the first sound is waited for.
const START_REFRESH: Duration = Duration::from_millis(5);
/// A seek may take this long to be heard, and meanwhile the next one starts from its goal.
const SEEK_PATIENCE: Duration = Duration::from_millis(300);
/// How long the first song waits for more files, so that a shuffle need not begin with the first.
const SEARCH_PATIENCE: Duration = Duration::from_millis(700);
const MAX_VOLUME: f64 = 2.0;

pub(super) enum Event {
    Terminal(terminal::Event),
    Desktop(Request),
    /// More for the queue.
    Found(Vec<Maker>, Start),
    /// There will be no more.
    AllFound(Outcome),
}

/// Where to begin in a game's songs.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Start {
    /// At the end of the queue so far.
    InTurn,
    /// At this one, and on from there.
    From(usize),
    /// At this one alone. The others are there for the keys.
    Only(usize),
}

/// Why a song has stopped playing.
enum Parting {
    Finished,
    Next,
    Previous,
    Quit,
}

pub(super) struct Jukebox {
    queue: Queue,
    /// Whether the next song follows by itself, or only when asked for.
    goes_on: bool,
    /// Whether [`Event::AllFound`] is yet to come.
    is_searching: bool,
    started_at: Instant,
    sender: Sender<Event>,
    events: Receiver<Event>,
    player: Player,
    names_a_device: bool,
    output: Output,
    status: Status,
    /// Its goal in seconds, and when it was made.
    latest_seek: Option<(f64, Instant)>,
    /// Of what has failed so far.
    outcome: Outcome,
}

impl Jukebox {
    pub(super) fn new(device: &DeviceArgs, is_shuffled: bool) -> Result<Self> {
        let options = device.options(&Settings::load()?);
        let (sender, events) = mpsc::channel();
        let mut queue = Queue::default();
        queue.set_shuffled(is_shuffled);
        Ok(Self {
            queue,
            started_at: Instant::now(),
            goes_on: true,
            is_searching: true,
            sender,
            events,
            player: Player::new(&options)?,
            names_a_device: matches!(options.device, DeviceChoice::Only(_)),
            output: Output::Opening,
            status: Status { volume: 1.0, ..Status::default() },
            latest_seek: None,
            outcome: Ok(()),
        })
    }

    pub(super) fn sender(&self) -> Sender<Event> {
        self.sender.clone()
    }

    pub(super) fn play(mut self) -> Outcome {
        let sender = self.sender();
        let desktop = Desktop::start(move |request| drop(sender.send(Event::Desktop(request))));
        let terminal = self.open_terminal()?;
        self.play_queue(&desktop, terminal.is_some())?;
        self.outcome
    }

    fn open_terminal(&self) -> Result<Option<Terminal>> {
        if !io::stdin().is_terminal() {
            return Ok(None);
        }
        let sender = self.sender();
        let send = move |event| drop(sender.send(Event::Terminal(event)));
        match Terminal::open(line::SCREEN, send) {
            Ok(terminal) => Ok(Some(terminal)),
            Err(error) => Err(Error::from(error).in_file("the terminal")),
        }
    }

    fn play_queue(&mut self, desktop: &Desktop, has_keys: bool) -> Outcome {
        // Going round a queue in which nothing plays would never end.
        let mut has_played = false;
        while self.wait_until_ready(has_keys)? {
            let Some(entry) = self.queue.begin().cloned() else {
                if self.status.looping != Looping::Playlist || !has_played {
                    break;
                }
                has_played = false;
                self.queue.go_to(0);
                continue;
            };
            let parting = match self.load(&entry) {
                Ok(caption) => {
                    has_played = true;
                    line::announce(&self.label(&caption));
                    let parting = self.listen(&caption, desktop, has_keys);
                    line::leave_behind(&self.label(&caption));
                    parting?
                }
                Err(error) => {
                    print::failure(&error);
                    self.outcome = Err(Failure::Reported);
                    if self.goes_on { Parting::Next } else { Parting::Quit }
                }
            };
            let place = self.queue.place();
            match parting {
                Parting::Finished if self.status.looping == Looping::Track => {}
                Parting::Finished if !self.goes_on => break,
                Parting::Finished | Parting::Next => self.queue.go_to(place + 1),
                Parting::Previous => self.queue.go_to(place.saturating_sub(1)),
                Parting::Quit => break,
            }
        }
        Ok(())
    }

    /// Waits for the device, and for the next song to be found. `false` if the user quits meanwhile.
    fn wait_until_ready(&mut self, has_keys: bool) -> Outcome<bool> {
        loop {
            let has_song = self.queue.place() < self.queue.len();
            if !has_song && !self.is_searching {
                return Ok(true);
            }
            let awaits_more = self.is_searching && self.started_at.elapsed() < SEARCH_PATIENCE;
            if has_song && !awaits_more {
                self.watch_output(has_keys)?;
                if self.output != Output::Opening {
                    return Ok(true);
                }
            }
            if let Break(Parting::Quit) = self.wait(START_REFRESH) {
                return Ok(false);
            }
        }
    }

    /// Starts a song, and returns its caption.
    fn load(&mut self, entry: &Entry) -> Result<String> {
        let Recording { cue, options, metadata, origin, .. } = (entry.make)()?;
        let origin = origin.unwrap_or_else(|| metadata.title.clone());
        self.player.load(cue, &options, 0).map_err(|error| error.in_file(origin))?;
        self.player.set_repeating(self.status.looping == Looping::Track);
        self.set_paused(false);
        self.latest_seek = None;
        let caption = line::caption(&metadata);
        self.status.song = Some(Song {
            id: entry.index as u64,
            title: metadata.title,
            artist: metadata.artist,
            album: metadata.album,
            length: time_of(self.player.now().map_or(0, |now| now.total_frames)),
        });
        Ok(caption)
    }

    fn label(&self, caption: &str) -> String {
        let number = self.queue.place() + 1;
        match self.queue.len() {
            count if self.is_searching => format!("{number}/{count}+  {caption}"),
            1 => caption.to_owned(),
            count => format!("{number}/{count}  {caption}"),
        }
    }

    /// Waits for the end of what is loaded, or for a request that leaves it.
    fn listen(&mut self, caption: &str, desktop: &Desktop, has_keys: bool) -> Outcome<Parting> {
        loop {
            self.watch_output(has_keys)?;
            let label = self.label(caption);
            let state = self.state();
            let Some(now) = self.player.now() else { return Ok(Parting::Finished) };
            if now.finished {
                if let Some(fault) = &now.fault {
                    print::failure(&fault.clone().in_file(caption));
                    self.outcome = Err(Failure::Reported);
                }
                return Ok(Parting::Finished);
            }
            line::draw(now, &state, &label, if has_keys { keys::HINT } else { "" });
            self.status.position = time_of(now.frame);
            self.status.is_shuffled = self.queue.is_shuffled();
            desktop.show(&self.status);
            if let Break(parting) = self.wait(REFRESH) {
                return Ok(parting);
            }
        }
    }

    /// Whatever is not as usual.
    fn state(&self) -> Vec<String> {
        let mut words = Vec::new();
        if !self.output.is_audible() {
            words.push("no sound device".into());
        }
        if self.status.is_paused {
            words.push("paused".into());
        }
        if self.status.volume != 1.0 {
            words.push(format!("{:.0}%", self.status.volume * 100.0));
        }
        if self.queue.is_shuffled() {
            words.push("shuffle".into());
        }
        words
    }

    fn watch_output(&mut self, has_keys: bool) -> Outcome {
        let output = self.player.output();
        if output == self.output {
            return Ok(());
        }
        match &output {
            Output::Missing(reason) => {
                let advice = if self.names_a_device {
                    "`gaxdeck devices` lists them, and `gaxdeck render` writes a file instead"
                } else {
                    "`gaxdeck render` writes the sound to a file instead"
                };
                return Err(Error::request(format!("{reason}; {advice}")).into());
            }
            // Nobody is there to wait for it.
            Output::Lost(_) if !has_keys => {
                return Err(Error::request("the sound device went away").into());
            }
            Output::Fallback { name, wanted } => print::warning(format_args!(
                "the saved sound device `{wanted}` is absent; playing on {name} until it is back"
            )),
            Output::Device(name) if self.output != Output::Opening => {
                print::note(format_args!("Playing on {name}"));
            }
            Output::Opening | Output::Device(_) | Output::Lost(_) => {}
        }
        self.output = output;
        Ok(())
    }

    /// Deals with one event, if any comes in time.
    fn wait(&mut self, time: Duration) -> ControlFlow<Parting> {
        let Ok(event) = self.events.recv_timeout(time) else { return Continue(()) };
        match event {
            Event::Desktop(request) => return self.obey(request),
            Event::Terminal(terminal::Event::Input(input)) => {
                if let Some(request) = keys::request(&input, &self.status) {
                    return self.obey(request);
                }
            }
            Event::Terminal(terminal::Event::Suspend(suspension)) => suspension.stop(),
            Event::Terminal(terminal::Event::Redraw) => {}
            Event::Terminal(terminal::Event::End) => return Break(Parting::Quit),
            Event::Found(makers, start) => {
                let first = self.queue.len();
                self.queue.extend(makers);
                if let Start::From(index) | Start::Only(index) = start {
                    self.queue.start_with(first + index);
                }
                self.goes_on = !matches!(start, Start::Only(_));
            }
            Event::AllFound(outcome) => {
                self.is_searching = false;
                if outcome.is_err() {
                    self.outcome = outcome;
                }
            }
        }
        Continue(())
    }

    fn obey(&mut self, request: Request) -> ControlFlow<Parting> {
        match request {
            Request::Quit => return Break(Parting::Quit),
            Request::Next => return Break(Parting::Next),
            Request::Previous => return Break(Parting::Previous),
            Request::Play => self.set_paused(false),
            Request::Pause => self.set_paused(true),
            Request::PlayPause => self.set_paused(!self.status.is_paused),
            Request::Stop => {
                self.set_paused(true);
                self.seek(0.0);
            }
            Request::SeekBy(seconds) => {
                let from = match self.latest_seek {
                    Some((goal, time)) if time.elapsed() < SEEK_PATIENCE => goal,
                    _ => self.status.position.as_secs_f64(),
                };
                self.seek(from + seconds);
            }
            Request::SeekTo(place) => self.seek(place.as_secs_f64()),
            Request::Volume(volume) => {
                // Whole percents, so that steps lead back to exactly 100.
                self.status.volume = (volume.clamp(0.0, MAX_VOLUME) * 100.0).round() / 100.0;
                self.player.set_volume(self.status.volume as f32);
            }
            Request::Looping(looping) => {
                self.status.looping = looping;
                self.player.set_repeating(looping == Looping::Track);
            }
            Request::Shuffle(is_shuffled) => self.queue.set_shuffled(is_shuffled),
        }
        Continue(())
    }

    fn set_paused(&mut self, is_paused: bool) {
        self.status.is_paused = is_paused;
        self.player.set_paused(is_paused);
    }

    fn seek(&mut self, seconds: f64) {
        let seconds = seconds.max(0.0);
        self.latest_seek = Some((seconds, Instant::now()));
        self.player.seek((seconds * FRAMES_PER_SECOND).round() as u64);
    }
}

fn time_of(frames: u64) -> Duration {
    Duration::from_secs_f64(frames as f64 / FRAMES_PER_SECOND)
}
