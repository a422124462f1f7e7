//! ALSA prints to standard error whenever it likes, which would land in the picture.

use std::fs::File;
use std::io;
use std::os::fd::OwnedFd;
use std::sync::OnceLock;

use rustix::stdio::dup2_stderr;

static ORIGINAL: OnceLock<OwnedFd> = OnceLock::new();

pub(super) fn silence() -> io::Result<()> {
    // The player does the same, briefly and under this lock, while it looks for a device.
    let stderr = io::stderr().lock();
    let original = rustix::io::dup(&stderr)?;
    ORIGINAL.get_or_init(|| original);
    Ok(dup2_stderr(File::options().write(true).open("/dev/null")?)?)
}

pub(super) fn restore() {
    let _lock = io::stderr().lock();
    // If this fails there is nowhere left to say so.
    let _ = ORIGINAL.get().map(dup2_stderr);
}
