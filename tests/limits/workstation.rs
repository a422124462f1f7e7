//! The workstation, on a pseudo-terminal and without a sound device.

use crate::build::album;
use crate::session::{Desk, ENTER, ESCAPE, LARGE, Session, Size};
use crate::trial::{MIB, Trial, capped};

fn open(desk: &Desk, size: Size, mebibytes: usize, args: &[&str]) -> Session {
    let shell = capped(mebibytes);
    Session::start(desk.command("sh", &[&["-c", &shell, "gaxdeck"], args].concat()), size)
}

#[test]
fn the_terminal_has_40x12_or_more() {
    let desk = Desk::new();
    let session = open(&desk, (39, 12), 512, &["--song", "1"]);
    session.sees("needs 40x12").resize((40, 12)).sees("► ").resize((1000, 300)).sees("Spectrum");
}

#[test]
fn any_number_of_the_largest_games_are_listed_and_played_in_turn() {
    let (desk, trial) = (Desk::new(), Trial::new());
    for number in 0..40 {
        trial.add_padded(&format!("game{number:02}.gba"), album(), 32 * MIB);
    }
    let session = open(&desk, LARGE, 512, &[trial.path("").to_str().unwrap()]);
    session.sees("in 40 games").loses("opening…").press("Zg");
    for number in 0..40 {
        session.press(ENTER).sees(&format!("· game{number:02}")).sees("Spectrum").press("]");
    }
}

#[test]
fn volume_and_tempo_stop_at_their_ends() {
    let desk = Desk::new();
    let session = open(&desk, LARGE, 512, &["--song", "1"]);
    session.sees("► ").press(&"+".repeat(50)).sees("200%").press(&"-".repeat(50)).sees(" 0%");
    session.press(" ").press(&"<".repeat(50)).sees("tempo -12");
    session.press(&">".repeat(50)).sees("It can go no faster").sees("tempo +5");
}

#[test]
fn floods_of_keys_text_and_messages_are_survived() {
    let (desk, trial) = (Desk::new(), Trial::new());
    (0..600).for_each(|number| _ = trial.add(&format!("{number:03}.gax"), "GAX!"));
    let session = open(&desk, LARGE, 512, &["demo:", trial.path("").to_str().unwrap(), "-s", "1"]);
    session
        .sees("599.gax")
        .press("!")
        .sees("598.gax")
        .press("G")
        .sees("100.gax")
        .loses("099.gax")
        .press(ESCAPE);
    session
        .press("1/\x1b[200~")
        .press(&"x".repeat(4095))
        .press("yz\x1b[201~")
        .sees("xxy")
        .loses("xyz");
    session.press(ESCAPE).press("zr").press(&"n".repeat(1100)).press(&"p".repeat(1100));
    session.press("3").press(ENTER).press(&"zxcvbnmqwertyuiop".repeat(9)).press(ESCAPE);
    session.press("2").sees("Spectrum");
}

#[test]
fn every_file_of_a_large_project_is_watched() {
    let (desk, trial) = (Desk::new(), Trial::with_song("[pattern a]\n0 | C-4 01 |"));
    for number in 0..40_000 {
        trial.add(&format!("z/{number:05}"), "");
    }
    let session = open(&desk, LARGE, 512, &[trial.path("").to_str().unwrap()]);
    session.sees("in 1 game").loses("opening…");
    trial.add("z/39999", "the last");
    session.sees("Reloaded");
}

#[test]
fn a_thousand_places_are_listed_for_one_sound() {
    let (desk, trial) = (Desk::new(), Trial::new());
    trial.add("a.gba", [album(), crate::a2m::script(4096, 1).repeat(60)].concat());
    trial.add("a.toml", "[a2m]\nengine = true");
    let [image, profile] = ["a.gba", "a.toml"].map(|name| trial.path(name).display().to_string());
    let session = open(&desk, LARGE, 512, &[&image, "--profile", &profile]);
    session.sees("in 1 game").press("4").sees("Used in 1000");
}

#[test]
fn play_takes_more_games_than_it_keeps_in_128_mib() {
    let (mut desk, trial) = (Desk::new(), Trial::new());
    desk.pulse.restart();
    for number in 0..20 {
        trial.add_padded(&format!("game{number:02}.gba"), album(), 32 * MIB);
    }
    let folder = trial.path("");
    let mut session = open(&desk, LARGE, 512, &["play", folder.to_str().unwrap(), "--frames", "1"]);
    session.sees("game19");
    assert_eq!(session.wait().exit_code(), 0);
}
