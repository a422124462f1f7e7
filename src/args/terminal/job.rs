//! The shell's job control. Windows has none, so there a program is always in the foreground.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

#[cfg(unix)]
use signal_hook::consts::{SIGCONT, SIGTSTP};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[cfg_attr(not(unix), allow(dead_code, reason = "there is no job control"))]
pub(super) enum Standing {
    Foreground,
    Background,
    /// The terminal has been closed, with or without SIGHUP.
    Gone,
}

/// The signals of job control, noted as they come.
#[derive(Debug, Default)]
pub(super) struct Job {
    is_asked_to_stop: Arc<AtomicBool>,
    was_continued: Arc<AtomicBool>,
}

impl Job {
    pub(super) fn watch() -> io::Result<Self> {
        let job = Self::default();
        #[cfg(unix)]
        {
            signal_hook::flag::register(SIGTSTP, Arc::clone(&job.is_asked_to_stop))?;
            signal_hook::flag::register(SIGCONT, Arc::clone(&job.was_continued))?;
        }
        Ok(job)
    }

    pub(super) fn is_asked_to_stop(&self) -> bool {
        self.is_asked_to_stop.load(Ordering::Relaxed)
    }

    /// For after [`stop`], whose signal reaches this process too.
    pub(super) fn forget_stop_request(&self) {
        self.is_asked_to_stop.store(false, Ordering::Relaxed);
    }

    /// Since this was last asked.
    pub(super) fn was_continued(&self) -> bool {
        self.was_continued.swap(false, Ordering::Relaxed)
    }
}

/// Stops every process of the job, as the terminal does outside raw mode.
#[cfg(unix)]
pub(super) fn stop() {
    use rustix::process::{Signal, getpgrp, kill_current_process_group};

    // A job that cannot be stopped goes on.
    if rustix::termios::tcgetpgrp(io::stdin()) == Ok(getpgrp()) {
        let _ = kill_current_process_group(Signal::TSTP);
    }
    let _ = signal_hook::low_level::emulate_default_handler(SIGTSTP);
}

/// Towards the terminal that crossterm reads.
#[cfg(unix)]
pub(super) fn standing() -> Standing {
    if io::IsTerminal::is_terminal(&io::stdin()) {
        return standing_on(io::stdin());
    }
    std::fs::File::open("/dev/tty").map_or(Standing::Gone, standing_on)
}

#[cfg(unix)]
fn standing_on(terminal: impl std::os::fd::AsFd) -> Standing {
    if !rustix::termios::isatty(&terminal) {
        return Standing::Gone;
    }
    match rustix::termios::tcgetpgrp(&terminal) {
        Ok(group) if group != rustix::process::getpgrp() => Standing::Background,
        // Job control applies only to the controlling terminal, and any other refuses the question.
        Ok(_) | Err(_) => Standing::Foreground,
    }
}

/// Whether this is a terminal that no other job is using.
#[cfg(unix)]
pub(crate) fn may_write_to(stream: &io::Stderr) -> bool {
    standing_on(stream) == Standing::Foreground
}

#[cfg(not(unix))]
pub(super) fn stop() {}

#[cfg(not(unix))]
pub(super) fn standing() -> Standing {
    Standing::Foreground
}

#[cfg(not(unix))]
pub(crate) fn may_write_to(stream: &io::Stderr) -> bool {
    io::IsTerminal::is_terminal(stream)
}
