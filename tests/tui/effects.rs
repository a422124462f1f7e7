//! Trying, changing and saving an effect table, and the voices that effects get.

use std::fs;

use serde_json::Value;

use crate::session::{CLEAR, DOWN, Desk, ENTER, ESCAPE, SMALL, game};
use crate::support::{gaxdeck, json_of};
use crate::tones;

fn listed(desk: &Desk, name: &str) -> Vec<Value> {
    let mut command = gaxdeck();
    command.env("GAXDECK_CONFIG", desk.path("config")).args(["fx", "list", "--json", &game(name)]);
    json_of(&mut command)["rows"].as_array().unwrap().clone()
}

#[test]
fn a_found_table_is_used_at_once_and_is_changed_and_saved_for_every_command() {
    let desk = Desk::new();
    let before = listed(&desk, "kelp-patrol");
    let mut session = desk.open(SMALL, &[&game("kelp-patrol")]);
    session.press("4").sees("from the table found at").sees("unused");
    session.press("gcSplash").press(DOWN).press(DOWN).press(CLEAR).press("x").press(ENTER);
    session.sees("`x` is not a whole number").press(CLEAR).press("77").press(ENTER);
    session.sees("0 77 Splash").press("q").sees("not saved");
    assert_eq!(listed(&desk, "kelp-patrol"), before);

    session.press("w").sees("Saved the table").loses("unsaved").press("q");
    assert_eq!(session.wait().exit_code(), 0);
    let rows = listed(&desk, "kelp-patrol");
    assert_eq!((&rows[0]["bank"], &rows[0]["name"]), (&77.into(), &"Splash".into()));
    let banks = |rows: &[Value]| rows.iter().map(|row| row["bank"].clone()).collect::<Vec<_>>();
    assert_eq!(banks(&rows[1..]), banks(&before[1..]));
}

#[test]
fn trying_a_proposed_table_and_saving_it_keeps_the_names() {
    let desk = Desk::new();
    let session = desk.open(SMALL, &[&game("kelp-patrol")]);
    session.press("4gcSplash").press(ENTER).press("w").sees("Saved the table");
    session.press("f").sees("the code uses the first").press(ENTER).sees("Trying the table");
    session.press("w").loses("Trying").loses("unsaved").sees("Splash");
    assert_eq!(listed(&desk, "kelp-patrol")[0]["name"], "Splash");
}

#[test]
fn a_changed_row_is_written_into_a_copy_of_the_game_and_compares_as_that_row_alone() {
    let desk = Desk::new();
    let bank = listed(&desk, "kelp-patrol")[1]["bank"].to_string();
    let session = desk.open(SMALL, &[&game("kelp-patrol")]);
    session.press("4gc").press(DOWN).press(DOWN).press(CLEAR).press(&bank).press(ENTER);
    session.press("W").press(CLEAR).press("hack.gba").press(ENTER).sees("with 1 changed row");
    session.press("uu").loses("unsaved");
    let [old, new] =
        [game("kelp-patrol").into(), desk.path("hack.gba")].map(|it| fs::read(it).unwrap());
    assert_eq!(old.iter().zip(&new).filter(|(old, new)| old != new).count(), 1);

    session.press("1\x1b[200~hack.gba\x1b[201~").sees("in 2 games").loses("opening…");
    session.press("5").sees("By game number").sees(" same · 1 remapped ─");
}

#[test]
fn an_unused_effect_is_named_without_a_row() {
    let desk = Desk::new();
    let session = desk.open(SMALL, &[&game("attic-golf")]);
    session.press("4d").sees("1 unused").press("lgcPutt").press(ENTER).sees("1 unused Putt");
    session.press("u").sees("not saved").press("u").sees("no table").loses("Putt");
}

#[test]
fn a_comparison_is_searched_and_exported_as_the_command_writes_it() {
    let desk = Desk::new();
    let games = [game("moon-llama"), game("moon-llama-2")];
    let session = desk.open(SMALL, &[&games[0], &games[1]]);
    session.press("5/only in B").press(ENTER).sees("with “only in B”").press(ESCAPE).loses("“");
    session.press("e").press(CLEAR).press("both.csv").press(ENTER).sees("Wrote both.csv");
    let mut command = gaxdeck();
    command.args(["fx", "compare"]).args(&games).arg("-o").arg(desk.path("command.csv"));
    command.assert().success();
    let [ours, its] =
        ["both.csv", "command.csv"].map(|it| fs::read_to_string(desk.path(it)).unwrap());
    assert_eq!(ours, its);
}

#[test]
fn an_effect_is_refused_when_every_voice_is_busy_at_a_higher_priority() {
    let desk = Desk::new();
    tones::write(&desk);
    let session = desk.open(SMALL, &["tones", "--song", "1", "--fx-channels", "1"]);
    session
        .press("4a")
        .press(&DOWN.repeat(3))
        .press("50")
        .press(ENTER)
        .press(ENTER)
        .sees("0 1 50 ");
    session.press("k").press(ENTER).sees("Refused").sees("0 1 50 ");
}
