//! The event loop. It sleeps until a key, a job's result or the next picture is due.

use std::io;
use std::sync::mpsc::{Receiver, Sender};
use std::thread;
use std::time::{Duration, Instant};

use crossterm::event::{self, KeyCode, KeyModifiers};

use super::inbox::Inbox;
use super::jobs::{PATIENCE, Sequel};
use super::terminal::Terminal;
use super::{App, Pane, Request, Targets, draw, input};
use crate::args::terminal::{self, Suspension};

const PICTURE_TIME: Duration = Duration::from_micros(33_333);
/// How often the device is looked at while nothing moves.
const IDLE_TIME: Duration = Duration::from_millis(250);
/// How often input that is held back is looked at again.
const HELD_INPUT_TIME: Duration = Duration::from_millis(10);
/// Pictures go on this long after an event, until the player has shown its effect.
const AFTERGLOW: Duration = Duration::from_millis(700);
/// The sound that is on its way ends within this time, so that no device is left repeating it.
const HUSH_TIME: Duration = Duration::from_millis(100);

pub(crate) enum Event {
    /// With the time of its arrival.
    Terminal(terminal::Event, Instant),
    Sequel(Sequel),
}

struct Loop {
    app: App,
    terminal: Terminal,
    inbox: Inbox,
    /// Those of the picture on show.
    targets: Targets,
    last_event: Instant,
    last_tick: Instant,
    next_picture: Instant,
}

/// Runs the workstation until it is ended, and has saved what it remembers.
pub(crate) fn run(app: App, sender: Sender<Event>, events: &Receiver<Event>) -> io::Result<()> {
    let terminal = Terminal::open(move |event| {
        // Nobody listens once the workstation is closing.
        let _ = sender.send(Event::Terminal(event, Instant::now()));
    })?;
    let mut running = Loop {
        app,
        terminal,
        inbox: Inbox::default(),
        targets: Targets::default(),
        last_event: Instant::now(),
        last_tick: Instant::now(),
        next_picture: Instant::now(),
    };
    let outcome = running.turn_until_quit(events);
    let Loop { mut app, terminal, .. } = running;
    app.deck.set_paused(true);
    app.remember_listening();
    let library = app.games.library.clone();
    app.jobs.save(move || library.finish());
    // After a signal, giving the terminal back ends the process, so the saves come first. If they
    // hang, the terminal's own Ctrl-C can still end it.
    app.jobs.wait_for_saves(Some(PATIENCE));
    drop(terminal);
    app.jobs.wait_for_saves(None);
    outcome
}

impl Loop {
    fn turn_until_quit(&mut self, events: &Receiver<Event>) -> io::Result<()> {
        let desktop = self.app.join_desktop();
        while self.app.request != Some(Request::Quit) {
            if Instant::now() >= self.next_picture {
                self.show()?;
                desktop.show(&self.app.desktop_status());
            }
            let mut wait = self.next_picture.saturating_duration_since(Instant::now());
            if !self.inbox.is_empty() {
                wait = wait.min(HELD_INPUT_TIME);
            }
            // A burst, such as a turn of the wheel, gets one picture.
            let mut needs_settling = false;
            for event in events.recv_timeout(wait).into_iter().chain(events.try_iter()) {
                needs_settling |= matches!(event, Event::Sequel(_));
                self.take(event);
            }
            if needs_settling {
                self.app.settle();
            }
            self.handle_input();
        }
        Ok(())
    }

    /// Lets time pass, and draws if there is anything new.
    fn show(&mut self) -> io::Result<()> {
        let passed = self.last_tick.elapsed();
        self.last_tick += passed;
        let has_changed = self.app.tick(passed);
        let is_moving = self.app.is_moving() || self.last_event.elapsed() < AFTERGLOW;
        if (has_changed || is_moving) && self.terminal.is_held() {
            self.terminal.report_releases(self.app.instruments.has_piano());
            self.terminal.draw(&self.app.terminal_title(), |frame| {
                let screen = draw::draw(frame.buffer_mut(), &self.app);
                self.targets = screen.targets;
                if let Some(caret) = screen.caret {
                    frame.set_cursor_position(caret);
                }
            })?;
        }
        self.next_picture = self.last_tick + if is_moving { PICTURE_TIME } else { IDLE_TIME };
        Ok(())
    }

    fn take(&mut self, event: Event) {
        use terminal::Event::{End, Input, Redraw, Suspend};
        self.last_event = Instant::now();
        // However many reports a scan sends, they get no more pictures than music does.
        self.next_picture = self.next_picture.min(self.last_tick + PICTURE_TIME);
        match event {
            Event::Sequel(sequel) => {
                if let Err(error) = sequel(&mut self.app) {
                    self.app.messages.error(error);
                }
            }
            // It may have shrunk and grown again between two pictures, and lost its edges.
            Event::Terminal(Input(event::Event::Resize(..)) | Redraw, _) => {
                self.terminal.forget_picture();
            }
            Event::Terminal(Input(input), _) if is_interrupt(&input) => {
                self.app.request = Some(Request::Quit);
            }
            Event::Terminal(Input(input), arrival) => self.inbox.push(input, arrival),
            Event::Terminal(Suspend(suspension), _) => self.suspend(suspension),
            Event::Terminal(End, _) => self.app.request = Some(Request::Quit),
        }
    }

    fn handle_input(&mut self) {
        while self.app.request != Some(Request::Quit) && !self.app.jobs.holds_keys() {
            let next = if self.takes_input_as_it_comes() {
                self.inbox.pop()
            } else {
                self.inbox.pop_with_drops(Instant::now())
            };
            let Some(input) = next else { return };
            self.last_event = Instant::now();
            self.next_picture = self.last_event;
            input::handle(&mut self.app, &self.targets, input);
            if self.app.request == Some(Request::Repaint) {
                self.app.request = None;
                self.terminal.forget_picture();
            }
        }
    }

    /// A field wants a path as text, and the piano must answer at once. In the picker a slash
    /// starts the field for a path.
    fn takes_input_as_it_comes(&self) -> bool {
        self.app.is_typing()
            || self.app.instruments.has_piano()
            || (self.app.focus() == Pane::Files && self.inbox.starts_with('/'))
    }

    fn suspend(&mut self, suspension: Suspension) {
        let was_paused = self.app.deck.is_paused;
        self.app.deck.set_paused(true);
        self.app.remember_listening();
        thread::sleep(HUSH_TIME);
        suspension.stop();
        self.app.deck.set_paused(was_paused);
    }
}

/// Ctrl-C waits for no job, and for none of the keys before it.
fn is_interrupt(input: &event::Event) -> bool {
    let key = input.as_key_press_event();
    key.is_some_and(|key| key.code == KeyCode::Char('c') && key.modifiers == KeyModifiers::CONTROL)
}
