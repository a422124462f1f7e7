//! Every view at two sizes. `INSTA_UPDATE=always cargo test --test tui screens` records new ones.

use std::path::Path;
use std::time::Duration;

use crate::session::{Desk, ENTER, ESCAPE, LARGE, SMALL, Session, Size, game};
use crate::support::vector;

#[track_caller]
fn assert_screen(session: &Session, view: &str, (columns, lines): Size) {
    let name = format!("{view}_{columns}x{lines}");
    let file = format!("tests/tui/snapshots/tui__screens__{name}.snap");
    // The picture takes a moment to follow the keys, so the expected one is waited for.
    let stored = std::fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join(file));
    let expected = stored.iter().find_map(|it| Some(it.split_once("\n---\n")?.1.trim()));
    let patience = Duration::from_secs(if expected.is_some() { 30 } else { 5 });
    session.comes_to(patience, |screen| expected == Some(screen.trim()));
    insta::assert_snapshot!(name, session.text());
}

fn rest_at(session: &Session, time: &str) {
    session.press(" ").sees("Paused");
    session.press("t").press(time).press(ENTER);
}

fn every_view(size: Size) {
    let desk = Desk::new();
    let session = desk.open(size, &[&game("moon-llama"), &game("moon-llama-2")]);
    session.sees("Used in").press("a").press(ENTER);
    rest_at(&session, "2");
    assert_screen(&session, "library", size);
    assert_screen(session.press("2]m"), "player", size);
    assert_screen(session.press("3"), "instruments", size);
    assert_screen(session.press(ENTER), "piano", size);
    session.press(ESCAPE).press("4f").sees("the code uses the first");
    assert_screen(&session, "proposals", size);
    session.press(ENTER).sees("Trying the table");
    // A list scrolls from where it was last drawn, so each step must show before the next.
    session.press(ESCAPE).sees("› 66 0").press("j").sees("› 23 1");
    assert_screen(session.press("j"), "effects", size);
    assert_screen(session.press("c"), "row", size);
    assert_screen(session.press(ESCAPE).press("5").sees("Status"), "compare", size);
    assert_screen(session.press("?"), "help", size);
    assert_screen(session.press(ESCAPE).press("1e"), "export", size);
    assert_screen(session.press(ESCAPE).press("fPNight\rgljc"), "song", size);
}

#[test]
fn every_view_at_80x24() {
    every_view(SMALL);
}

#[test]
fn every_view_at_200x60() {
    every_view(LARGE);
}

#[test]
fn the_player_shows_32_channels_and_follows_a_resize() {
    let desk = Desk::new();
    let file = vector("gax3/features.gba").display().to_string();
    let session = desk.open(SMALL, &[&file, "--song", "0x080082E8", "--length", "60"]);
    rest_at(&session, "0.5");
    assert_screen(session.press("[m"), "channels_32", SMALL);
    assert_screen(session.resize(LARGE), "channels_32", LARGE);
}

#[test]
fn no_size_is_too_small_for_any_view() {
    let desk = Desk::new();
    let mut session =
        desk.open(SMALL, &[&game("moon-llama"), &game("moon-llama-2"), "--song", "1"]);
    session.press(" 1a4f").sees("the code uses");
    for size in [(40, 12), (41, 40), (121, 12), (150, 15), (61, 17)] {
        session.resize(size);
        for (key, view) in ["1", "2", "3\r", "4", "5"]
            .into_iter()
            .zip(["Library", "Player", "Piano", "By game", "Status"])
        {
            let is_piano = view == "Piano";
            session.press(key).sees(view).press(if is_piano { ESCAPE } else { "" });
        }
        for (key, title) in
            [("?", "╭ Keys"), ("!", "╭ Messages"), ("o", "╭ Open"), ("e", "╭ Export")]
        {
            session.press(key).sees(title).press(ESCAPE).loses(title);
        }
    }
    session.resize((30, 5)).sees("needs 40x12").resize((2, 2)).press("q");
    assert_eq!(session.wait().exit_code(), 0);
}

#[test]
fn no_color_leaves_no_colour_and_still_shows_the_cursor() {
    let cells = |is_wanted: fn(&vt100::Cell) -> bool, session: &Session| {
        let all = (0..SMALL.1).flat_map(|y| (0..SMALL.0).map(move |x| (y, x)));
        session.screen(|it| all.filter(|&(y, x)| it.cell(y, x).is_some_and(is_wanted)).count())
    };
    let is_coloured = |it: &vt100::Cell| [it.fgcolor(), it.bgcolor()] != [vt100::Color::Default; 2];
    let desk = Desk::new();
    let mut command = desk.gaxdeck(&[&game("moon-llama"), "--song", "1"]);
    assert!(cells(is_coloured, Session::start(command.clone(), SMALL).sees("Spectrum")) > 0);
    command.env("NO_COLOR", "1");
    let session = Session::start(command, SMALL);
    session.sees("Spectrum");
    assert_eq!(cells(is_coloured, &session), 0);
    assert!(cells(vt100::Cell::inverse, &session) >= 78);
}
