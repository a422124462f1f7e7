//! Keeping ALSA's complaints off the terminal.

/// Runs `work` with standard error pointing nowhere. ALSA prints there while it probes devices.
#[cfg(unix)]
pub(super) fn silenced<T>(work: impl FnOnce() -> T) -> T {
    use std::os::fd::OwnedFd;

    struct Restore(OwnedFd);

    impl Drop for Restore {
        fn drop(&mut self) {
            // If this fails there is nowhere left to say so.
            let _ = rustix::stdio::dup2_stderr(&self.0);
        }
    }

    // Other threads' messages wait, and so are not lost.
    let stderr = std::io::stderr().lock();
    let redirect = || -> std::io::Result<Restore> {
        let original = Restore(rustix::io::dup(&stderr)?);
        rustix::stdio::dup2_stderr(std::fs::File::options().write(true).open("/dev/null")?)?;
        Ok(original)
    };
    let _restore = redirect();
    work()
}

#[cfg(not(unix))]
pub(super) fn silenced<T>(work: impl FnOnce() -> T) -> T {
    work()
}
