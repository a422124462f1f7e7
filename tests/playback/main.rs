//! `gaxdeck play` on a pseudo-terminal and a private sound server, and the player without either.

#![cfg(target_os = "linux")]

#[path = "../tui/session.rs"]
#[allow(dead_code, reason = "the workstation's tests use the rest")]
mod session;
#[path = "../support/mod.rs"]
mod support;
#[path = "../tui/tones.rs"]
#[allow(dead_code, reason = "the workstation's tests use the rest")]
mod tones;

mod desktop;
mod devices;
mod jobs;
mod player;
mod songs;

use session::{Desk, Session, Size};

const WIDE: Size = (160, 24);

/// With a sound server, and the project `tones`.
fn desk() -> Desk {
    let mut desk = Desk::new();
    desk.pulse.restart();
    tones::write(&desk);
    desk
}

/// Plays a tone without end.
fn drone(desk: &Desk, options: &[&str]) -> Session {
    let arguments = [&["play", "tones", "--loops", "9"], options].concat();
    let session = Session::start(desk.gaxdeck(&arguments), WIDE);
    session.sees("Drone");
    session
}
