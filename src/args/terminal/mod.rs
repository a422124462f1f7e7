//! Holding the terminal for keys, and giving it back whatever happens.
//!
//! The terminal is held only while the program is the shell's foreground job. In the background
//! nothing reads it or sets its modes, since either would stop the job, and the music with it.

mod job;
mod signals;

use std::convert::Infallible;
use std::io;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError, TryLockError, mpsc};
use std::thread;
use std::time::Duration;

use crossterm::event::{self, KeyCode, KeyEvent, KeyEventKind, KeyModifiers, MouseEventKind};
use crossterm::terminal::{disable_raw_mode, enable_raw_mode};

pub(crate) use job::may_write_to;
use job::{Job, Standing};
pub(crate) use signals::clean_up_on_signals;

use crate::files;

/// How often the job's standing is looked at. Nothing announces `fg` to a job that is running, and
/// crossterm takes the end of input for "nothing yet".
const LOOK_INTERVAL: Duration = Duration::from_millis(100);
/// What Rust itself exits with after a panic.
const PANIC_STATUS: i32 = 101;

/// That of the open [`Terminal`]. It is locked while the terminal's modes change.
static SCREEN: Mutex<Option<Screen>> = Mutex::new(None);
static IS_HELD: AtomicBool = AtomicBool::new(false);

/// What a front end does to the terminal besides raw mode.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Screen {
    pub(crate) enter: fn() -> io::Result<()>,
    /// May run on any thread.
    pub(crate) leave: fn(),
}

#[derive(Debug)]
pub(crate) enum Event {
    Input(event::Event),
    /// The terminal has been taken again, and shows nothing of the program's.
    Redraw,
    /// Ctrl-Z, or its signal.
    Suspend(Suspension),
    /// The terminal has gone, or a signal ends the program. After a signal there is a second in
    /// which to save and drop the [`Terminal`].
    End,
}

/// A request to stop the job. No input is read while it exists.
#[derive(Debug)]
pub(crate) struct Suspension {
    _holds_input: mpsc::Sender<Infallible>,
}

impl Suspension {
    /// Hands the terminal to the shell, and returns when the job is continued.
    pub(crate) fn stop(self) {
        release(&screen());
        job::stop();
    }
}

/// The terminal in raw mode, whenever the job is in the foreground and until this is dropped.
#[derive(Debug)]
pub(crate) struct Terminal(());

impl Terminal {
    /// Calls `send` from a thread of its own. From here on, a panic on any thread restores the
    /// terminal, prints its message and ends the process.
    pub(crate) fn open(modes: Screen, send: impl Fn(Event) + Send + 'static) -> io::Result<Self> {
        let job = Job::watch()?;
        end_on_panic();
        *screen() = Some(modes);
        let terminal = Self(());
        if job::standing() == Standing::Foreground {
            take(&screen())?;
        }
        thread::Builder::new().name("input".into()).spawn(move || {
            while let Ok(true) = listen(&job, &send) {}
            send(Event::End);
        })?;
        Ok(terminal)
    }

    /// Whether the terminal may be written to.
    pub(crate) fn is_held(&self) -> bool {
        IS_HELD.load(Ordering::Acquire)
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        {
            let mut screen = screen();
            release(&screen);
            *screen = None;
        }
        signals::end_if_signalled();
    }
}

fn screen() -> MutexGuard<'static, Option<Screen>> {
    SCREEN.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Does one round of the input thread's work, and says whether there is to be another.
fn listen(job: &Job, send: &impl Fn(Event)) -> io::Result<bool> {
    let standing = job::standing();
    if standing == Standing::Gone || signals::is_ending() || screen().is_none() {
        return Ok(false);
    }
    if job.is_asked_to_stop() {
        suspend(job, send);
        return Ok(true);
    }
    if standing == Standing::Background {
        IS_HELD.store(false, Ordering::Release);
        thread::sleep(LOOK_INTERVAL);
        return Ok(true);
    }
    // After SIGSTOP, which cannot be caught, a shell may have had the terminal meanwhile.
    if job.was_continued() || !IS_HELD.load(Ordering::Acquire) {
        take(&screen())?;
        send(Event::Redraw);
    }
    if event::poll(LOOK_INTERVAL)? {
        match event::read()? {
            event::Event::Key(key) if is_suspend_key(key) => suspend(job, send),
            event::Event::Mouse(mouse) if mouse.kind == MouseEventKind::Moved => {}
            input => send(Event::Input(input)),
        }
    }
    Ok(true)
}

/// Raw mode turns Ctrl-Z into a key like any other.
fn is_suspend_key(key: KeyEvent) -> bool {
    cfg!(unix)
        && key.code == KeyCode::Char('z')
        && key.modifiers.contains(KeyModifiers::CONTROL)
        && key.kind == KeyEventKind::Press
}

fn suspend(job: &Job, send: &impl Fn(Event)) {
    let (sender, dropped) = mpsc::channel();
    send(Event::Suspend(Suspension { _holds_input: sender }));
    let Err(mpsc::RecvError) = dropped.recv();
    job.forget_stop_request();
}

fn take(screen: &Option<Screen>) -> io::Result<()> {
    let Some(modes) = screen else { return Ok(()) };
    release(screen);
    // crossterm does nothing while it believes that raw mode is still on.
    disable_raw_mode()?;
    enable_raw_mode()?;
    let entered = (modes.enter)();
    IS_HELD.store(true, Ordering::Release);
    entered
}

fn release(screen: &Option<Screen>) {
    let was_held = IS_HELD.swap(false, Ordering::AcqRel);
    if let Some(modes) = screen
        && was_held
        && job::standing() == Standing::Foreground
    {
        (modes.leave)();
        // A terminal that refuses cannot be helped.
        let _ = disable_raw_mode();
    }
}

/// For a thread that is about to end the process, and so must not wait for another.
fn release_at_once() {
    match SCREEN.try_lock() {
        Ok(screen) => release(&screen),
        Err(TryLockError::Poisoned(screen)) => release(&screen.into_inner()),
        Err(TryLockError::WouldBlock) => {}
    }
}

fn end_on_panic() {
    let print_panic = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        // Holding this keeps another thread from drawing over the message.
        let _output = io::stdout().lock();
        release_at_once();
        files::discard_unfinished();
        print_panic(panic);
        std::process::exit(PANIC_STATUS);
    }));
}
