//! Files of format 1, which every later version has to read as the first did. Never edit them.
//!
//! The digests are that version's own output.

use std::path::PathBuf;

use gaxdeck::fx::Table;
use serde_json::json;

use crate::project_file;
use crate::support::{gaxdeck, json_of, sha256, stdout_of, vector};

fn stored(name: &str) -> PathBuf {
    project_file("tests/fixtures/format-1").join(name)
}

#[test]
fn a_profile_opens() {
    let listed = |command: &[&str]| {
        json_of(
            gaxdeck()
                .args(command)
                .arg(vector("games/moon-llama.gba"))
                .arg("--json")
                .arg("--profile")
                .arg(stored("profile.toml")),
        )
    };
    let info = listed(&["info"]);
    let song = &info["songs"][0];
    assert_eq!(
        json!([info["name"], song["title"], song["game_numbers"], song["rate"]]),
        json!(["Moon Llama", "World Map", [2], 13380])
    );
    let rows = &listed(&["fx", "list"])["rows"];
    assert_eq!(rows.as_array().unwrap().len(), 78);
    assert_eq!(json!([rows[0]["name"], rows[2]["bank"]]), json!(["Jump", null]));
    let fields = ["bank", "priority", "volume", "note", "voice", "name"].map(|key| &rows[1][key]);
    assert_eq!(json!(fields), json!([23, -100, 200, 96, 0, "Land"]));
}

#[test]
fn a_table_from_a_spreadsheet_opens() {
    let table = Table::from_csv(&std::fs::read(stored("table.csv")).unwrap()).unwrap();
    assert_eq!(table.rows().iter().map(|row| row.bank).collect::<Vec<_>>(), [Some(3), None]);
}

#[test]
fn a_cue_sheet_sounds_the_same() {
    let digest = |arguments: &[&str]| {
        let mut cue = gaxdeck();
        cue.arg("cue").arg(stored("sheet.json")).args(["--format", "s8", "-o", "-"]);
        sha256(&stdout_of(cue.args(arguments)))
    };
    // The sheet names 3.05, whose reverb rests. That version knew the rule only for 3.05A.
    let as_3_05 = "baffc0edeacd9c7c1cfee1cae344a20535d9f3483155ac2e256ff3f807572a9a";
    let as_3_05a = "9f9efe950fac8dbee0493b4f26db4855aa3557a420225c4c719eba84cdbd8b7b";
    assert_eq!([digest(&["--driver", "3.03"]), digest(&[])], [as_3_05, as_3_05a]);
}

#[test]
fn a_project_sounds_the_same() {
    let digest = |command: &[&str], choice: &[&str]| {
        sha256(&stdout_of(
            gaxdeck()
                .args(command)
                .arg(stored("project"))
                .args(choice)
                .args(["--format", "s8", "-o", "-"]),
        ))
    };
    assert_eq!(
        digest(&["render"], &["--frames", "300"]),
        "03b352a60a19973b9af2986ba717e3399b6f7caf38d87a2ef7d89c0da2781008"
    );
    // That version played effects at this rate, whatever the songs' was.
    assert_eq!(
        digest(
            &["fx", "render"],
            &["--game-number", "1", "--mixing-rate", "15769", "--frames", "20"]
        ),
        "b48e9de4d20f0fd561a997a1b47cd0349be3b3eec08c4575463aea48b42289c2"
    );
}
