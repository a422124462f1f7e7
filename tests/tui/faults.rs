//! The terminal is given back whatever happens, and no bad file ends the program.

use std::fs;
use std::process::Command;

use portable_pty::{PtySize, native_pty_system};
use rustix::process::Signal;

use crate::session::{Desk, ENTER, SMALL, Session, game};
use crate::support::pulse::wait_until;
use crate::support::{gaxdeck, vector};
use crate::tones;

type Ending = fn(&Session);

#[test]
fn the_terminal_is_restored_on_quit_and_on_a_signal() {
    let desk = Desk::new();
    let endings: [(Ending, _); 5] = [
        (|session| _ = session.press("q"), "Success"),
        (|session| _ = session.press("/\x03"), "Success"),
        (|session| session.signal(Signal::TERM), "Terminated by Terminated"),
        (|session| session.signal(Signal::QUIT), "Terminated by Quit"),
        (|session| session.signal(Signal::HUP), "Terminated by Hangup"),
    ];
    for (end, status) in endings {
        let mut session = desk.open(SMALL, &[&game("attic-golf"), "--song", "1"]);
        assert!(!session.is_restored());
        end(&session);
        assert!(session.wait().to_string().starts_with(status));
        wait_until(&format!("the terminal after {status}"), || session.is_restored());
    }
}

#[test]
fn ctrl_z_gives_the_terminal_to_the_shell_and_fg_takes_it_back() {
    let desk = Desk::new();
    let script = "\"$0\" \"$1\"; echo stopped; read line; fg";
    let args = ["-mc", script, env!("CARGO_BIN_EXE_gaxdeck"), &game("attic-golf")];
    let mut session = Session::start(desk.command("bash", &args), SMALL);
    assert!(session.sees("in 1 game").press("\x1a").sees("stopped").is_restored());
    session.press(ENTER).sees("in 1 game").press("2").sees("Nothing is playing").press("q");
    assert_eq!(session.wait().exit_code(), 0);
}

#[test]
fn in_the_background_it_plays_on_and_kill_ends_it() {
    let mut desk = Desk::new();
    desk.pulse.restart();
    tones::write(&desk);
    let recorder = desk.pulse.record();
    let script = "\"$0\" tones -s 1 --loops 9; echo stopped; read line; bg; read line; \
                  kill %1; wait %1; echo ended $?; read line";
    let args = ["-mc", script, env!("CARGO_BIN_EXE_gaxdeck")];
    let session = Session::start(desk.command("bash", &args), SMALL);
    session.sees("► Drone").press("\x1a").sees("stopped");
    recorder.hears_silence();
    session.press(ENTER);
    recorder.hears_sound();
    assert!(session.is_restored());
    assert!(session.press(ENTER).sees("ended 143").is_restored());
}

#[test]
fn a_terminal_that_goes_away_without_a_signal_ends_it() {
    let mut desk = Desk::new();
    desk.pulse.restart();
    tones::write(&desk);
    let recorder = desk.pulse.record();
    let script = "trap '' HUP; exec \"$0\" tones -s 1 --loops 99";
    let command = desk.command("sh", &["-c", script, env!("CARGO_BIN_EXE_gaxdeck")]);
    // The smallest picture, since nothing reads it.
    let size = PtySize { rows: 1, cols: 1, ..PtySize::default() };
    let terminal = native_pty_system().openpty(size).unwrap();
    let mut child = terminal.slave.spawn_command(command).unwrap();
    recorder.hears_sound();
    drop(terminal);
    wait_until("the program to end", || child.try_wait().unwrap().is_some());
}

#[test]
fn a_file_that_never_answers_holds_up_neither_the_picture_nor_the_keys() {
    let desk = Desk::new();
    fs::copy(game("attic-golf"), desk.path("golf.gba")).unwrap();
    let mut session = desk.open(SMALL, &["golf.gba"]);
    fs::create_dir_all(desk.path("config")).unwrap();
    let made = Command::new("mkfifo").arg(desk.path("config/settings.toml")).status();
    assert!(made.unwrap().success());
    session.press("O2").sees("Nothing is playing").press("q");
    assert_eq!(session.wait().exit_code(), 0);
}

#[test]
fn without_a_device_it_says_so_and_plays_in_real_time() {
    let desk = Desk::new();
    let start = std::time::Instant::now();
    let session = desk.open(SMALL, &[&game("moon-llama"), "--song", "1"]);
    session.sees("no device").until("the third second", |screen| {
        screen.lines().any(|line| {
            line.contains('●') && (2..10).any(|it| line.starts_with(&format!(" 0:0{it}")))
        })
    });
    assert!(start.elapsed().as_secs() >= 2);
    assert!(!session.text().contains("ALSA"));
}

#[test]
fn a_file_that_fails_is_a_message_and_the_others_open() {
    let desk = Desk::new();
    std::fs::copy(vector("games/README.md"), desk.path("README.md")).unwrap();
    let session = desk.open(SMALL, &["README.md", &game("attic-golf"), "gone\x1b[2J.gba"]);
    session.sees("in 1 game").sees("1 more");
    session.press("!").sees("Messages").sees("README.md").sees("gone¿[2J.gba: No such file");
}

#[test]
fn without_a_terminal_it_names_the_commands_to_use() {
    let output = gaxdeck().arg(game("attic-golf")).assert().code(2).get_output().clone();
    let message = String::from_utf8(output.stderr).unwrap();
    assert!(
        ["gaxdeck info", "gaxdeck play", "gaxdeck render"].iter().all(|it| message.contains(it))
    );
    assert!(output.stdout.is_empty());
}

#[test]
fn no_command_writes_a_file_to_the_terminal() {
    let desk = Desk::new();
    gaxdeck().args(["unpack", "-o"]).arg(desk.path("mine")).assert().success();
    for line in ["render --song 1 -o -", "pack mine -o -"] {
        let words: Vec<_> = line.split(' ').collect();
        let mut session = Session::start(desk.gaxdeck(&words), SMALL);
        assert_eq!(session.wait().exit_code(), 2, "{line}");
        session.sees("standard output is a terminal");
    }
}
