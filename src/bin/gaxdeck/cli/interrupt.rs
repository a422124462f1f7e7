//! Leaving nothing behind when a signal ends a command.

#[cfg(unix)]
pub(crate) fn clean_up_on_signals() {
    use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM, SIGXFSZ};
    use signal_hook::iterator::Signals;

    // Without the handler a signal still leaves no file under its final name.
    let Ok(mut signals) = Signals::new([SIGINT, SIGTERM, SIGHUP, SIGXFSZ]) else { return };
    let _ = std::thread::Builder::new().spawn(move || {
        // Once a file-size limit's signal is caught, the write fails and says why.
        let Some(signal) = signals.forever().find(|&signal| signal != SIGXFSZ) else { return };
        gaxdeck::files::discard_unfinished();
        super::play::restore_terminal();
        let _ = signal_hook::low_level::emulate_default_handler(signal);
    });
}

#[cfg(not(unix))]
pub(crate) fn clean_up_on_signals() {}
