//! The program, run with caps on its memory and its processor time.

use std::ffi::OsString;
use std::path::Path;

use assert_cmd::Command;

use crate::support::error_of;

const PROCESSOR_SECONDS: u32 = 60;

/// The program, working in `folder`. It dies if it takes more than `mebibytes` of data, or a minute.
pub(crate) fn capped(folder: impl AsRef<Path>, mebibytes: u32) -> Command {
    let program = std::env::var_os("GAXDECK_PROGRAM");
    let caps = format!("ulimit -d {} && ulimit -t {PROCESSOR_SECONDS}", mebibytes << 10);
    let mut command = Command::new("sh");
    command
        .args(["-c", &format!(r#"{caps} && exec "$0" "$@""#)])
        .arg(program.unwrap_or_else(|| OsString::from(env!("CARGO_BIN_EXE_gaxdeck"))))
        // Each thread works on a job of its own, so memory grows with their number.
        .env("RAYON_NUM_THREADS", "2")
        .env("GAXDECK_CONFIG", folder.as_ref().join("config"))
        .current_dir(folder);
    command
}

/// The command must fail with one line, which has `words` in it.
#[track_caller]
pub(crate) fn assert_refused(command: &mut Command, words: &str) {
    let message = error_of(command);
    assert!(message.contains(words), "`{words}` is not in: {message}");
}
