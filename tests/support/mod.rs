//! What the test programs share. Each takes it in with `#[path = "../support/mod.rs"] mod support;`.

#![allow(dead_code, reason = "no one test program uses all of it")]

pub(crate) mod pulse;

use std::path::{Path, PathBuf};

use assert_cmd::Command;
use proptest::test_runner::{Config, RngSeed};
use sha2::{Digest, Sha256};

/// A file under `test_vectors`.
pub(crate) fn vector(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("test_vectors").join(name)
}

pub(crate) fn read_json(path: impl AsRef<Path>) -> serde_json::Value {
    serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap()
}

pub(crate) fn sha256(bytes: &[u8]) -> String {
    Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect()
}

/// The program's file. `GAXDECK_PROGRAM` names another build, or a script that starts an emulator.
pub(crate) fn program() -> String {
    std::env::var("GAXDECK_PROGRAM").unwrap_or_else(|_| env!("CARGO_BIN_EXE_gaxdeck").into())
}

/// The program, kept away from the user's own settings and profiles.
pub(crate) fn gaxdeck() -> Command {
    let mut command = Command::new(program());
    command.env("GAXDECK_CONFIG", Path::new(env!("CARGO_TARGET_TMPDIR")).join("no-config"));
    command
}

/// Runs a command that must succeed, and returns its standard output.
#[track_caller]
pub(crate) fn stdout_of(command: &mut Command) -> Vec<u8> {
    command.assert().success().get_output().stdout.clone()
}

/// Runs a command that must print one JSON object.
#[track_caller]
pub(crate) fn json_of(command: &mut Command) -> serde_json::Value {
    serde_json::from_slice(&stdout_of(command)).unwrap()
}

/// Runs a command that must fail with status 1 and one line, and returns that line.
#[track_caller]
pub(crate) fn error_of(command: &mut Command) -> String {
    let message = String::from_utf8(command.assert().code(1).get_output().stderr.clone()).unwrap();
    assert_eq!(message.lines().count(), 1, "{message}");
    message
}

/// Property tests try the same cases on every run.
pub(crate) fn seeded(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(0x0047_4158),
        failure_persistence: None,
        ..Config::default()
    }
}
