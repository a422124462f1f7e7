//! Leaving nothing behind when a signal ends the program.

use std::sync::OnceLock;
use std::thread;
use std::time::Duration;

use signal_hook::consts::SIGINT;

use crate::files;

/// How long a front end that holds the terminal has to save its state.
const GRACE: Duration = Duration::from_secs(1);

/// The signal that is ending the program.
static ENDING: OnceLock<i32> = OnceLock::new();

/// From here on, a signal that ends the program first removes unfinished files and restores the
/// terminal. If that cannot be arranged, a signal still leaves no file under its final name.
#[cfg(unix)]
pub(crate) fn clean_up_on_signals() {
    use signal_hook::consts::{SIGHUP, SIGQUIT, SIGTERM, SIGXFSZ};
    use signal_hook::iterator::Signals;

    let ignored = ignored_signals();
    let (is_watching, wait) = std::sync::mpsc::channel::<std::convert::Infallible>();
    // The thread comes first, since a handler that nobody attends would swallow its signal.
    let _ = thread::Builder::new().name("signals".into()).spawn(move || {
        let watched = [SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGXFSZ];
        let is_heard = |signal: &i32| ignored & (1 << (signal - 1)) == 0;
        let Ok(mut signals) = Signals::new(watched.into_iter().filter(is_heard)) else { return };
        drop(is_watching);
        // Once a file-size limit's signal is caught, the write fails and says why.
        if let Some(signal) = signals.forever().find(|&signal| signal != SIGXFSZ) {
            begin_ending(signal);
        }
    });
    let Err(std::sync::mpsc::RecvError) = wait.recv();
}

/// From here on, Ctrl-C or closing the console first removes unfinished files.
#[cfg(windows)]
pub(crate) fn clean_up_on_signals() {
    let _ = ctrlc::set_handler(|| begin_ending(SIGINT));
}

/// A bit for each signal that the program was started deaf to, as by `nohup`.
///
/// A handler would undo that. Only Linux tells this without `unsafe`.
#[cfg(unix)]
fn ignored_signals() -> u128 {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let mask = status.lines().find_map(|line| line.strip_prefix("SigIgn:"));
    mask.and_then(|digits| u128::from_str_radix(digits.trim(), 16).ok()).unwrap_or(0)
}

fn begin_ending(signal: i32) {
    ENDING.get_or_init(|| signal);
    let has_no_terminal = super::SCREEN.try_lock().is_ok_and(|screen| screen.is_none());
    if !has_no_terminal {
        thread::sleep(GRACE);
    }
    end_if_signalled();
}

pub(super) fn is_ending() -> bool {
    ENDING.get().is_some()
}

/// If a signal has come, dies by it, so that the shell can tell.
pub(super) fn end_if_signalled() {
    let Some(&signal) = ENDING.get() else { return };
    files::discard_unfinished();
    // A terminal that takes no output must not keep the program alive.
    let _ = thread::Builder::new().spawn(move || {
        thread::sleep(GRACE);
        signal_hook::low_level::emulate_default_handler(signal)
    });
    super::release_at_once();
    let _ = signal_hook::low_level::emulate_default_handler(signal);
}
