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
fn open_games_have_2_gib() {
    let (desk, trial) = (Desk::new(), Trial::new());
    (0..65).for_each(|number| _ = trial.add_padded(&format!("{number:02}.gba"), album(), 32 * MIB));
    let session = open(&desk, LARGE, 2560, &[trial.path("").to_str().unwrap()]);
    session.sees("64.gba: over the limit of 2 GiB");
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
