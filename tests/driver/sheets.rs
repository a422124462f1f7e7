//! Cue sheets as people write them.

use gaxdeck::cue::Sheet;
use serde_json::{Value, json};

use crate::support::{error_of, gaxdeck, json_of, read_json, sha256, stdout_of, vector};
use crate::vectors::{cases, cue_of, mix};

/// A case with some keys changed, saved in a folder of its own.
fn edited(case: &str, changes: Value) -> tempfile::NamedTempFile {
    let mut sheet = read_json(vector(&format!("gax3/{case}.json")));
    sheet["image"] = json!(vector("gax3").join(sheet["image"].as_str().unwrap()));
    sheet.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, sheet.to_string()).unwrap();
    file
}

fn cue(sheet: &tempfile::NamedTempFile) -> assert_cmd::Command {
    let mut command = gaxdeck();
    command.arg("cue").arg(sheet.path()).args(["--format", "s8", "-o", "-"]);
    command
}

#[test]
fn a_written_sheet_plays_as_the_cue_that_it_came_from() {
    let folder = tempfile::tempdir().unwrap();
    let with_calls = [cases("gax3"), cases("gax2")]
        .concat()
        .into_iter()
        .filter(|case| read_json(case)["events"][0].is_object());
    for case in with_calls {
        let (original, copy) = (cue_of(&case), folder.path().join("copy.json"));
        std::fs::write(
            &copy,
            Sheet::of(&original, Sheet::open(&case).unwrap().image().unwrap()).to_json().unwrap(),
        )
        .unwrap();
        assert!(mix(&cue_of(&copy)) == mix(&original), "{case:?}");
    }
}

#[test]
fn expectations_never_steer_the_output_and_a_song_may_go_by_number() {
    let sheet = edited(
        "01-one-note",
        json!({ "format": 1, "song": 1, "expect": { "rate": 1, "sha256": "0" } }),
    );
    assert_eq!(
        read_json(vector("gax3/01-one-note.json"))["expect"]["sha256"],
        sha256(&stdout_of(&mut cue(&sheet)))
    );
}

#[test]
fn the_return_values_are_printed_in_the_order_of_the_events() {
    let case = vector("gax3/50-fx-priority.json");
    let expected: Vec<_> = read_json(&case)["events"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| it["returns"].clone())
        .collect();
    assert_eq!(json_of(gaxdeck().arg("cue").arg(case).arg("--json"))["returns"], json!(expected));
}

#[test]
fn a_mistake_is_named() {
    for (changes, cause) in [
        (json!({ "format": 2, "new": 1 }), "cue sheet format 2, but this gaxdeck reads format 1"),
        (json!({ "evnets": [] }), "unknown field `evnets`"),
        (json!({ "events": [{ "frame": 0, "call": "boom" }] }), "unknown variant `boom`"),
        (json!({ "events": [{ "frame": 0, "call": "fx" }] }), "missing field `id`"),
        (
            json!({ "events": [{ "frame": 0, "call": "fx", "id": 1, "volume": 9 }] }),
            "unknown field `volume`",
        ),
        (
            json!({ "events": [{ "frame": 7, "call": "jingle", "song": 99 }] }),
            "frame 7: there is no song 99",
        ),
        (json!({ "song": "0x08000100" }), "at 0x08000100: there is no GAX song here"),
        (json!({ "fx_bank": "0x08000100" }), "at 0x08000100: there is no GAX effect bank here"),
        (json!({ "params": { "flags": ["loud"] } }), "unknown flag `loud`"),
        (
            json!({ "params": { "fx_mixing_rate": 5735, "flags": ["fx_reverb"] } }),
            "the driver refuses the flags",
        ),
        (json!({ "frames": 99_999_999 }), "past the limit"),
        (json!({ "image": "nowhere.gba" }), "nowhere.gba: No such file"),
    ] {
        let message = error_of(&mut cue(&edited("48-fx", changes)));
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn calls_that_cannot_be_heard_get_a_warning() {
    for (changes, warning) in [
        (json!({ "fx_bank": null }), "the sheet names no `fx_bank`"),
        (
            json!({ "events": [{ "frame": 3, "call": "fx", "id": 200 }] }),
            "frame 3: the bank has no such effect",
        ),
        (
            json!({ "events": [{ "frame": 3, "call": "fx", "id": 256 }] }),
            "speech, which is not played",
        ),
        (json!({ "events": [{ "frame": 3, "call": "backup_fx" }] }), "lacks this call"),
        (json!({ "events": [{ "frame": 3, "call": "filter_depth", "depth": 9 }] }), "only GAX 2"),
        (json!({ "events": [{ "frame": 130, "call": "pause" }] }), "after the sheet's last frame"),
    ] {
        let output = cue(&edited("48-fx", changes)).assert().success().get_output().clone();
        assert!(String::from_utf8_lossy(&output.stderr).contains(warning), "{warning}");
    }
}
