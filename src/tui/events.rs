//! The event loop. It sleeps until a key, a signal, a job's report or the next picture is due.

use std::io;
use std::sync::mpsc::{Receiver, Sender};
use std::thread;
use std::time::{Duration, Instant};

use crossterm::event::{self, MouseEventKind};

use super::input::{self, Targets};
use super::jobs::Report;
use super::state::{App, Request};
use super::terminal::Terminal;
use super::views;

const PICTURE_TIME: Duration = Duration::from_micros(33_333);
/// How often the device and the project folders are looked at while nothing moves.
const IDLE_TIME: Duration = Duration::from_millis(250);
/// Pictures go on this long after an event, until the player has shown its effect.
const AFTERGLOW: Duration = Duration::from_millis(700);

#[derive(Debug)]
pub(super) enum Event {
    Input(io::Result<event::Event>),
    #[cfg(unix)]
    Signal(Request),
    Report(Report),
}

pub(super) fn listen_for_input(events: &Sender<Event>) -> io::Result<()> {
    let events = events.clone();
    let read = move || {
        loop {
            let input = event::read();
            let is_idle =
                matches!(&input, Ok(event::Event::Mouse(it)) if it.kind == MouseEventKind::Moved);
            let is_last = input.is_err();
            if !is_idle && (events.send(Event::Input(input)).is_err() || is_last) {
                return;
            }
        }
    };
    thread::Builder::new().name("input".into()).spawn(read).map(drop)
}

#[cfg(not(unix))]
pub(super) fn listen_for_signals(_: &Sender<Event>) -> io::Result<()> {
    Ok(())
}

#[cfg(unix)]
pub(super) fn listen_for_signals(events: &Sender<Event>) -> io::Result<()> {
    use signal_hook::consts::{SIGCONT, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGTSTP};

    let mut signals =
        signal_hook::iterator::Signals::new([SIGTERM, SIGINT, SIGQUIT, SIGHUP, SIGTSTP, SIGCONT])?;
    let events = events.clone();
    let forward = move || {
        signals.forever().try_for_each(|signal| {
            let request = match signal {
                SIGTSTP => Request::Suspend,
                SIGCONT => Request::Repaint,
                _ => Request::Die(signal),
            };
            events.send(Event::Signal(request)).map_err(drop)
        })
    };
    thread::Builder::new().name("signals".into()).spawn(forward).map(drop)
}

/// Returns the request that ended it.
pub(super) fn run(
    app: &mut App,
    terminal: &mut Terminal,
    events: &Receiver<Event>,
) -> io::Result<Request> {
    let mut targets = Targets::default();
    let (mut last_event, mut last_tick, mut last_watch) =
        (Instant::now(), Instant::now(), Instant::now());
    loop {
        if last_watch.elapsed() >= IDLE_TIME {
            last_watch = Instant::now();
            app.watch_projects();
        }
        let passed = std::mem::replace(&mut last_tick, Instant::now()).elapsed();
        let has_changed = app.tick(passed);
        let is_moving = app.is_moving() || last_event.elapsed() < AFTERGLOW;
        if has_changed || is_moving {
            terminal.report_releases(app.instruments.piano.is_some());
            terminal.draw(|canvas| {
                let screen = views::draw(canvas, app);
                targets = screen.targets;
                screen.caret
            })?;
        }
        let wait = if is_moving { PICTURE_TIME } else { IDLE_TIME };
        let first = events.recv_timeout(wait.saturating_sub(last_tick.elapsed())).ok();
        // A burst, such as a turn of the wheel, gets one picture.
        for event in first.into_iter().chain(events.try_iter()) {
            last_event = Instant::now();
            match event {
                // It may have shrunk and grown again between two pictures, and lost its edges.
                Event::Input(Ok(event::Event::Resize(..))) => terminal.forget_picture(),
                Event::Input(input) => input::handle(app, &targets, input?),
                #[cfg(unix)]
                Event::Signal(request) => app.request = Some(request),
                Event::Report(report) => app.take_report(report),
            }
            match app.request.take() {
                Some(Request::Suspend) => suspend(app, terminal)?,
                Some(Request::Repaint) => terminal.retake()?,
                Some(last) => return Ok(last),
                None => {}
            }
        }
    }
}

fn suspend(app: &mut App, terminal: &mut Terminal) -> io::Result<()> {
    let was_paused = app.deck.is_paused;
    app.deck.set_paused(true);
    // The sound that is on its way ends cleanly, and no device is left repeating it.
    thread::sleep(3 * PICTURE_TIME);
    terminal.suspend()?;
    app.deck.set_paused(was_paused);
    Ok(())
}
