//! `gaxdeck play` as a shell's job, under signals, and on a terminal that goes away.

use std::fs;

use portable_pty::{PtySize, native_pty_system};
use rustix::process::Signal;

use crate::session::{Desk, Session};
use crate::support::pulse::wait_until;
use crate::support::{error_of, gaxdeck};
use crate::{WIDE, desk, drone};

const CTRL_Z: &str = "\x1a";

fn shell(desk: &Desk) -> Session {
    let mut command = desk.command("bash", &["--norc", "--noprofile", "-i", "-b"]);
    command.env("PS1", "ready> ");
    command.env("LC_ALL", "C");
    command.env("GAXDECK", env!("CARGO_BIN_EXE_gaxdeck"));
    let session = Session::start(command, WIDE);
    session.sees("ready>");
    session
}

#[test]
fn a_job_plays_on_in_the_background_and_takes_keys_again_in_the_foreground() {
    let desk = desk();
    let recorder = desk.pulse.record();
    let shell = shell(&desk);
    shell.press("$GAXDECK play tones --loops 9 &\r");
    recorder.hears_sound();
    shell.press("echo $((6 * 7))x\r").sees("42x");
    recorder.wait(0.5);
    recorder.hears_sound();
    assert!(!shell.text().contains("Drone"), "{}", shell.text());

    shell.press("fg\r").sees("Drone").press("-").sees("95%").press(CTRL_Z).sees("Stopped");
    recorder.hears_silence();
    shell.press("bg\r");
    recorder.hears_sound();
    shell.press("echo $((6 * 8))x\r").sees("48x");
    recorder.wait(0.5);
    recorder.hears_sound();

    shell.press("fg\r").sees("Drone").press("n").sees("Chord").press("q");
    recorder.hears_silence();
    shell.press("echo status $?\r").sees("status 0");
}

#[test]
fn a_suspended_job_has_not_lost_its_device_and_can_be_killed() {
    let desk = desk();
    let recorder = desk.pulse.record();
    let shell = shell(&desk);
    shell.press("$GAXDECK play tones --loops 9 --buffer-ms 100\r").sees("Drone");
    shell.press(CTRL_Z).sees("Stopped");
    recorder.wait(5.0);
    shell.press("clear; fg\r").loses("Stopped").sees("Drone");
    recorder.hears_sound();
    assert!(!shell.text().contains("device") && !shell.text().contains("Playing on"));
    shell.press(CTRL_Z).sees("Stopped").press("kill %1\r").sees("Terminated");
}

#[test]
fn every_signal_that_ends_it_restores_the_terminal() {
    let desk = desk();
    for signal in [Signal::INT, Signal::TERM, Signal::HUP, Signal::QUIT] {
        let mut session = drone(&desk, &[]);
        assert!(!session.is_restored());
        session.signal(signal);
        assert!(session.wait().signal().is_some(), "{signal:?}");
        assert!(session.is_restored(), "{signal:?}");
    }
}

#[test]
fn a_file_size_limit_s_signal_does_not_end_it() {
    let desk = desk();
    let mut session = drone(&desk, &[]);
    session.signal(Signal::XFSZ);
    session.press("n").sees("Chord").press("q");
    assert!(session.wait().success() && session.is_restored());
}

#[test]
fn a_terminal_that_goes_away_without_a_signal_ends_it() {
    let desk = desk();
    let recorder = desk.pulse.record();
    let script = "trap '' HUP; exec \"$0\" play tones --repeat";
    let command = desk.command("sh", &["-c", script, env!("CARGO_BIN_EXE_gaxdeck")]);
    let terminal = native_pty_system().openpty(PtySize::default()).unwrap();
    let mut child = terminal.slave.spawn_command(command).unwrap();
    recorder.hears_sound();
    drop(terminal);
    wait_until("the program to end", || child.try_wait().unwrap().is_some());
    assert!(child.wait().unwrap().success());
}

#[test]
fn sigquit_leaves_no_unfinished_file() {
    let desk = desk();
    fs::create_dir(desk.path("out")).unwrap();
    let render = ["render", "tones", "--song", "1", "--length", "3:00:00", "-o", "out/long.wav"];
    let mut session = Session::start(desk.gaxdeck(&render), WIDE);
    let files = || fs::read_dir(desk.path("out")).unwrap().count();
    wait_until("the unfinished file", || files() > 0);
    session.signal(Signal::QUIT);
    assert!(session.wait().signal().is_some());
    assert_eq!(files(), 0);
}

#[test]
fn a_system_that_can_start_no_thread_gets_a_message_and_no_panic() {
    let desk = Desk::new();
    let mut command = gaxdeck();
    command.envs(desk.pulse.env()).env("RUST_MIN_STACK", (1_u64 << 60).to_string());
    let message = error_of(command.arg("play"));
    assert!(message.contains("starting the sound's threads"), "{message}");
}
