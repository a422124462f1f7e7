//! Moving about in a song, and keeping the place.

use std::fs;

use crate::session::{Desk, ENTER, SMALL, Session};
use crate::tones;

/// Paused at the start of the first song.
fn paused() -> (Desk, Session) {
    let desk = Desk::new();
    tones::write(&desk);
    let session = desk.open(SMALL, &["tones", "--song", "1"]);
    session.press(" g").sees("Paused").sees("Order 00/03");
    (desk, session)
}

#[test]
fn seeks_go_by_time_and_by_order_and_add_up() {
    let (_desk, session) = paused();
    session
        .press("lll")
        .sees("0:15 ")
        .sees("Order 02/03")
        .press("k")
        .sees("0:06 ")
        .sees("Order 01/03");
    session.press("t0:40").press(ENTER).sees("0:40 ").sees("Order 02/03");
    session.press("t9:00").press(ENTER).sees("past the end");
}

#[test]
fn the_mixer_and_the_tempo_change_without_losing_the_order() {
    let (_desk, session) = paused();
    session.press("jjx").sees("studio").sees("0:12 ").sees("Order 02/03");
    session.press(">>>").sees("tempo +3").sees("0:06 ").sees("Order 02/03 · speed");
    session.press(">>>>").sees("no faster").sees("tempo +5");
}

#[test]
fn a_looped_order_comes_round_again() {
    let (_desk, session) = paused();
    session.press("j").press(ENTER).sees("∞01").press("t12").press(ENTER).sees("0:12 ").press(" ");
    session.until("the order's start", |it| {
        ["0:06 ", "0:07 ", "0:08 "].iter().any(|time| it.contains(time))
    });
    session.sees("∞01").sees("Order 01/03");
}

#[test]
fn the_mouse_chooses_views_songs_orders_and_channels() {
    let (_desk, session) = paused();
    session
        .click("Library")
        .click("Chord")
        .click("Chord")
        .sees("► Chord")
        .click("► Chord")
        .sees("Paused");
    session
        .click("Player")
        .sees("Spectrum")
        .click("02 03")
        .sees("Order 02/03")
        .click("G-4 01")
        .sees("muted");
}

#[test]
fn a_repeated_song_goes_back_to_its_last_pass_and_never_fades() {
    let (_desk, session) = paused();
    session.press("rr").sees("repeat song").press("t0:51").press(ENTER).sees("0:51 ");
    session.press(" ").sees("0:26 ").sees("Order 00/03");
    session.press("rrt0:51").press(ENTER).sees("0:52 ");
}

#[test]
fn a_saved_project_is_reloaded_in_place_and_a_mistake_keeps_the_old_one() {
    let (desk, session) = paused();
    let save =
        |notes: &str| fs::write(desk.path("tones/1.song"), tones::song("Drone", notes)).unwrap();
    session.press("jjm").sees("0:12 ").sees("muted");
    save("C-3 01 | E-5 01");
    session
        .sees("Reloaded")
        .sees("E-5 01")
        .sees("0:12 ")
        .sees("Order 02/03")
        .sees("muted")
        .sees("Paused");
    save("C-3 01 | H-5 01");
    session.sees("1.song").sees("H-5").sees("E-5 01");
    save("C-3 01 F03 | D-5 01");
    session.sees("D-5 01").loses("H-5").sees("0:06 ").sees("Order 02/03");
}

#[test]
fn neither_a_swap_file_nor_the_librarys_own_file_reloads_a_project() {
    let desk = Desk::new();
    tones::write(&desk);
    fs::create_dir(desk.path("tones/config")).unwrap();
    let mut command = desk.gaxdeck(&["tones", "--song", "1"]);
    command.env("GAXDECK_CONFIG", "tones/config");
    let session = Session::start(command, SMALL);
    session.sees("► Drone").press("+");
    fs::write(desk.path("tones/.1.song.swp"), "").unwrap();
    session.sees("0:02 ").press("!").sees("Messages");
    assert!(!session.text().contains("Reloaded"));
}

#[test]
fn a_project_that_starts_with_a_mistake_opens_once_that_is_mended() {
    let desk = Desk::new();
    tones::write(&desk);
    let save =
        |notes: &str| fs::write(desk.path("tones/1.song"), tones::song("Drone", notes)).unwrap();
    save("H-5 01");
    let session = desk.open(SMALL, &["tones"]);
    session.sees("H-5").sees("Comet Courier");
    save("C-5 01");
    session.sees("3 in 1 game").loses("H-5");
}
