//! Leaving nothing behind when a signal ends a command.

#[cfg(unix)]
pub(crate) fn clean_up_on_signals() {
    use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM, SIGXFSZ};
    use signal_hook::iterator::Signals;

    let watched = [SIGINT, SIGTERM, SIGHUP, SIGXFSZ].into_iter().filter(|&it| !is_ignored(it));
    // Without the handler a signal still leaves no file under its final name.
    let Ok(mut signals) = Signals::new(watched) else { return };
    let _ = std::thread::Builder::new().spawn(move || {
        // Once a file-size limit's signal is caught, the write fails and says why.
        let Some(signal) = signals.forever().find(|&signal| signal != SIGXFSZ) else { return };
        gaxdeck::files::discard_unfinished();
        super::play::restore_terminal();
        let _ = signal_hook::low_level::emulate_default_handler(signal);
    });
}

/// Whether the program was started deaf to a signal, as by `nohup`. A handler would undo that.
///
/// Only Linux tells this without `unsafe`.
#[cfg(unix)]
fn is_ignored(signal: i32) -> bool {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let mask = status.lines().find_map(|line| line.strip_prefix("SigIgn:"));
    let mask = mask.and_then(|digits| u128::from_str_radix(digits.trim(), 16).ok());
    mask.is_some_and(|mask| mask >> (signal - 1) & 1 == 1)
}

#[cfg(not(unix))]
pub(crate) fn clean_up_on_signals() {}
