//! Leaving nothing behind when a signal ends a command.

#[cfg(unix)]
pub(crate) fn clean_up_on_signals() {
    use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM, SIGXFSZ};
    use signal_hook::iterator::Signals;

    let ignored = ignored_signals();
    let is_ignored = |signal: i32| ignored >> (signal - 1) & 1 == 1;
    let watched = [SIGINT, SIGTERM, SIGHUP, SIGXFSZ].into_iter().filter(|&it| !is_ignored(it));
    // Without the handler a signal still leaves no file under its final name.
    let Ok(mut signals) = Signals::new(watched) else { return };
    let _ = std::thread::Builder::new().spawn(move || {
        // Once a file-size limit's signal is caught, the write fails and says why.
        let Some(signal) = signals.forever().find(|&signal| signal != SIGXFSZ) else { return };
        crate::files::discard_unfinished();
        super::play::restore_terminal();
        let _ = signal_hook::low_level::emulate_default_handler(signal);
    });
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

#[cfg(not(unix))]
pub(crate) fn clean_up_on_signals() {}
