//! Trying, changing and saving an effect table, and the voices that effects get.

use serde_json::Value;

use crate::session::{CLEAR, DOWN, Desk, ENTER, SMALL, game};
use crate::support::{gaxdeck, json_of};
use crate::tones;

fn listed(desk: &Desk, name: &str) -> Vec<Value> {
    let mut command = gaxdeck();
    command.env("GAXDECK_CONFIG", desk.path("config")).args(["fx", "list", "--json", &game(name)]);
    json_of(&mut command)["rows"].as_array().unwrap().clone()
}

#[test]
fn a_proposed_table_is_tried_changed_and_saved_for_every_command() {
    let desk = Desk::new();
    let before = listed(&desk, "kelp-patrol");
    let mut session = desk.open(SMALL, &[&game("kelp-patrol")]);
    session.press("4").sees("no table").press("f").sees("the code uses the first");
    session.press(ENTER).sees("unsaved").sees("unused");
    session.press("gcSplash").press(DOWN).press(DOWN).press(CLEAR).press("x").press(ENTER);
    session
        .sees("`x` is not a whole number")
        .press(CLEAR)
        .press("77")
        .press(ENTER)
        .sees("0 77 Splash");
    session.press("q").sees("not saved");
    assert_eq!(listed(&desk, "kelp-patrol"), before);

    session.press("w").sees("Saved the table").loses("unsaved").press("q");
    assert_eq!(session.wait().exit_code(), 0);
    let rows = listed(&desk, "kelp-patrol");
    assert_eq!((&rows[0]["bank"], &rows[0]["name"]), (&77.into(), &"Splash".into()));
    assert_ne!(rows[1..], before[1..]);
}

#[test]
fn a_deleted_row_leaves_its_effect_unused_until_the_change_is_undone() {
    let desk = Desk::new();
    let session = desk.open(SMALL, &[&game("attic-golf")]);
    session.press("4d").sees("1 unused").press("u").sees("not saved").press("u").sees("no table");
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
