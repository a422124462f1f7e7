//! A name stays with its row or its sound, whatever is found, imported or saved.

use std::collections::BTreeMap;
use std::path::Path;

use proptest::prelude::*;
use serde_json::json;

use crate::{Desk, LLAMA_TABLE, support, truth};

const LLAMA: &str = "@moon-llama";

/// The name that `fx list` gives an effect.
fn effect_name(desk: &Desk, words: &str, bank: u64) -> serde_json::Value {
    let listed = desk.json(&format!("list {words}"));
    let names = listed["bank_names"].as_array().unwrap();
    names.iter().find(|it| it["bank"] == bank).map(|it| it["name"].clone()).unwrap_or_default()
}

#[test]
fn a_profile_of_format_2_opens() {
    let desk = Desk::new();
    let fixture =
        Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/format-2/profile.toml");
    desk.write("profiles/llama.toml", std::fs::read(fixture).unwrap());
    let names = [0, 1, 2, 7].map(|game| desk.row(LLAMA, game)["name"].take());
    assert_eq!(json!(names), json!(["Jump", "Land", "Splash", null]));
    assert_eq!(
        json!([7, 66].map(|it| effect_name(&desk, LLAMA, it))),
        json!(["Unused bell", "Boing"])
    );
    desk.import(LLAMA, "game,bank\n100,3");
    assert_eq!(desk.row(LLAMA, 100)["name"], "Secret");
}

#[test]
fn format_1_named_effects_where_it_had_no_table() {
    let desk = Desk::new();
    let old =
        "format = 1\ncode = 'ZMLE'\n\n[effects.names]\n# by ear\n24 = 'Splash' # wet\n7 = 'Bell'\n";
    desk.write("profiles/old.toml", old);
    for is_saved in [false, true] {
        if is_saved {
            desk.text("find @moon-llama --save");
        }
        let names = [2, 7, 24].map(|game| desk.row(LLAMA, game)["name"].take());
        assert_eq!(json!(names), json!(["Splash", null, null]));
        assert_eq!(effect_name(&desk, LLAMA, 7), "Bell");
    }
    let saved = desk.read("profiles/old.toml");
    assert!(saved.starts_with("format = 2\n"), "{saved}");
    assert!(saved.contains("[effects.bank_names]\n# by ear\n24 = 'Splash' # wet\n"), "{saved}");
}

#[test]
fn format_1_named_rows_where_it_or_a_weaker_layer_had_a_table() {
    let desk = Desk::new();
    let rows = "format = 1\ncode = 'ZMLE'\n[effects.rows]\n7 = { bank = 3 }\n";
    desk.write("profiles/own.toml", format!("{rows}[effects.names]\n7 = 'Door'\n"));
    desk.write("profiles/demo.toml", "format = 1\ncode = 'ZCCE'\n[effects.names]\n7 = 'Ring'\n");
    for (game, name) in [(LLAMA, "Door"), ("demo:", "Ring")] {
        assert_eq!(desk.row(game, 7)["name"], name);
        desk.import(game, "bank,name\n1,First");
        assert_eq!(desk.row(game, 7)["name"], name);
    }
    assert_eq!(desk.row("demo:", 0)["name"], "Cursor");
    assert!(!desk.read("profiles/demo.toml").contains("Cursor"));
}

#[test]
fn an_import_is_laid_over_the_table_and_only_force_drops_rows() {
    let desk = Desk::new();
    let game = "@turbo-turnip";
    let before = desk.row(game, 4);
    desk.import(game, "game,name\n3,Jump");
    desk.import(game, "game,bank\n4,9");
    desk.import(game, "game,volume\n5,17");
    let after = desk.row(game, 4);
    assert_eq!((&after["bank"], &after["volume"]), (&json!(9), &before["volume"]));
    assert_eq!(desk.row(game, 5)["volume"], 17);
    assert_eq!(desk.row(game, 3)["name"], "Jump");
    let rows = || desk.json("list @turbo-turnip")["rows"].as_array().unwrap().len();
    assert_eq!(json!(rows()), truth("turbo-turnip")["table"]["count"]);
    desk.import("@turbo-turnip --force", "game,bank\n4,9");
    assert_eq!(rows(), 1);
    desk.text("find @turbo-turnip --save --force");
    assert_eq!(desk.row(game, 3)["name"], "Jump");
    desk.fx("import --table sheet.csv").assert().code(2);
}

#[test]
fn a_sheet_exported_by_bank_number_names_effects_and_leaves_the_table() {
    let desk = Desk::new();
    let table = desk.json("list @moon-llama")["rows"].take();
    let by_bank = desk.text("export @moon-llama --no-table");
    desk.import(LLAMA, &by_bank.replace("\n,7,,,,,", "\n,7,,,,,Bell"));
    // As gaxdeck 0.1 exported a game for which no table was saved.
    let name = |bank| if bank == 26 { "Gong" } else { "" };
    let lines: String = (1..=72).map(|bank| format!("{bank},{bank},{}\n", name(bank))).collect();
    desk.import(LLAMA, &format!("game,bank,name\n{lines}"));
    assert_eq!(desk.json("list @moon-llama")["rows"], table);
    assert!(desk.text("export @moon-llama").ends_with("\n,7,,,,,Bell\n,26,,,,,Gong\n"));
}

#[test]
fn a_name_given_before_there_is_a_table_stays_with_its_sound() {
    let desk = Desk::new();
    desk.import("@attic-golf", "game,name\n7,Putt");
    assert_eq!(desk.json("list @attic-golf")["has_table"], false);
    desk.import("@attic-golf", "game,bank\n0,7\n7,1");
    let names = [0, 7].map(|game| desk.row("@attic-golf", game)["name"].take());
    assert_eq!(json!(names), json!(["Putt", null]));
}

#[test]
fn a_patched_copy_keeps_its_game_s_names_and_shows_its_own_rows() {
    let desk = Desk::new();
    desk.import(LLAMA, "game,bank,name\n0,66,Jump\n2,9,\n,7,Bell");
    desk.poked("moon-llama", "hack.gba", LLAMA_TABLE + 2 * 2, 7);
    desk.import("hack.gba", "game,name\n1,Only in the hack");
    let rows = [0, 1, 2].map(|game| desk.row("hack.gba", game));
    let shown = rows.map(|row| json!([row["bank"], row["name"]]));
    assert_eq!(json!(shown), json!([[66, "Jump"], [23, "Only in the hack"], [7, "Bell"]]));
    assert_eq!(desk.row(LLAMA, 1)["name"], json!(null));
}

#[test]
fn names_are_carried_to_the_matching_sounds_of_another_game() {
    let desk = Desk::new();
    // Bank 1 of the first game is bank 51 of the second, and bank 3 has no match.
    desk.import("@pebble-knight", "bank,name\n1,Bell\n3,Coin");
    desk.text("carry @pebble-knight @moon-llama --dry-run");
    assert_eq!(effect_name(&desk, LLAMA, 51), json!(null));
    desk.text("carry @pebble-knight @moon-llama");
    assert_eq!(
        desk.json("list @moon-llama")["bank_names"],
        json!([{ "bank": 51, "name": "Bell" }])
    );
    desk.import("@pebble-knight", "bank,name\n1,Gong");
    for (force, name) in [("", "Bell"), (" --force", "Gong")] {
        desk.text(&format!("carry @pebble-knight @moon-llama{force}"));
        assert_eq!(desk.row(LLAMA, 12)["name"], name);
    }
}

#[test]
fn a_name_in_one_of_two_banks_stays_out_of_the_other() {
    let desk = Desk::new();
    let click = support::vector("../examples/comet-courier/effects/cursor.wav");
    desk.write("two/click.wav", std::fs::read(click).unwrap());
    desk.write("two/project.toml", "format = 1\neffects = ['a.toml', 'b.toml']");
    desk.write("two/a.toml", "[effect.1]\nsample = 'click.wav'");
    desk.write("two/b.toml", "[effect.1]\nsample = 'click.wav'\ntune = 9");
    desk.gaxdeck("pack two -o two.gba").assert().success();
    let [first, second] = ["two.gba --fx-bank 1", "two.gba --fx-bank 2"];
    desk.import(second, "bank,name\n1,Tick");
    assert_eq!(json!([first, second].map(|it| effect_name(&desk, it, 1))), json!([null, "Tick"]));
    desk.write("sheet.csv", "bank,name\n1,Tock");
    assert!(desk.failure(&format!("import {first} --table sheet.csv")).contains("--profile"));
    let first = format!("{first} --profile first.toml");
    desk.import(&first, "bank,name\n1,Tock");
    assert_eq!(
        json!([&first, second].map(|it| effect_name(&desk, it, 1))),
        json!(["Tock", "Tick"])
    );
}

#[test]
fn imports_at_the_same_time_all_take_effect() {
    let desk = Desk::new();
    std::thread::scope(|scope| {
        for game in 0..6 {
            desk.write(&format!("{game}.csv"), format!("game,bank,name\n{game},7,Row {game}"));
            let desk = &desk;
            scope.spawn(move || desk.text(&format!("import @moon-llama --table {game}.csv")));
        }
    });
    let listed = desk.json("list @moon-llama");
    for (game, row) in listed["rows"].as_array().unwrap().iter().take(6).enumerate() {
        assert_eq!(json!([row["bank"], row["name"]]), json!([7, format!("Row {game}")]));
    }
}

#[derive(Debug, Clone)]
enum Step {
    NameEffect(u64),
    NameRow(u64),
    SetRow { game: u64, bank: u64, force: bool },
    SaveFound,
    ExportAndImport { force: bool },
}

fn step() -> impl Strategy<Value = Step> {
    prop_oneof![
        (21..28_u64).prop_map(Step::NameEffect),
        (0..5_u64).prop_map(Step::NameRow),
        (0..5_u64, 21..28_u64, any::<bool>()).prop_map(|(game, bank, force)| Step::SetRow {
            game,
            bank,
            force
        }),
        Just(Step::SaveFound),
        any::<bool>().prop_map(|force| Step::ExportAndImport { force }),
    ]
}

/// What the profile should hold.
#[derive(Default)]
struct Model {
    banks: BTreeMap<u64, Option<u64>>,
    row_names: BTreeMap<u64, String>,
    effect_names: BTreeMap<u64, String>,
}

proptest! {
    #![proptest_config(ProptestConfig { max_shrink_iters: 20, ..support::seeded(8) })]

    #[test]
    fn no_name_is_lost_or_moved(
        old_name in proptest::option::of(21..28_u64),
        steps in proptest::collection::vec(step(), 6),
    ) {
        let desk = Desk::new();
        let truth = truth("moon-llama");
        let rows = truth["rows"].as_array().unwrap().iter();
        let found: BTreeMap<_, _> =
            rows.map(|row| (row["game"].as_u64().unwrap(), row["bank"].as_u64())).collect();
        let mut model = Model { banks: found.clone(), ..Model::default() };
        if let Some(bank) = old_name {
            desk.write("profiles/old.toml", format!("format = 1\ncode = 'ZMLE'\neffects.names.{bank} = 'old'"));
            model.effect_names.insert(bank, "old".into());
        }
        let words = |force| if force { "@moon-llama --force" } else { LLAMA };
        // The last step brings back every row, with the name that it had.
        for (index, step) in steps.into_iter().chain([Step::SaveFound]).enumerate() {
            let name = format!("name {index}");
            match step {
                Step::NameEffect(bank) => {
                    desk.import(LLAMA, &format!("bank,name\n{bank},{name}"));
                    model.effect_names.insert(bank, name);
                }
                Step::NameRow(game) => {
                    desk.import(LLAMA, &format!("game,name\n{game},{name}"));
                    model.row_names.insert(game, name);
                }
                Step::SetRow { game, bank, force } => {
                    desk.import(words(force), &format!("game,bank\n{game},{bank}"));
                    if force {
                        model.banks.clear();
                    }
                    model.banks.insert(game, Some(bank));
                }
                Step::SaveFound => {
                    desk.text("find @moon-llama --save --force");
                    model.banks = found.clone();
                }
                Step::ExportAndImport { force } => desk.import(words(force), &desk.text("export @moon-llama")),
            }
            let listed = desk.json("list @moon-llama");
            let shown = listed["rows"].as_array().unwrap().iter();
            let shown: Vec<_> = shown.map(|row| json!([row["game"], row["bank"], row["name"]])).collect();
            let wanted = model.banks.iter().map(|(game, bank)| {
                let of_effect = bank.and_then(|bank| model.effect_names.get(&bank));
                json!([game, bank, model.row_names.get(game).or(of_effect)])
            });
            prop_assert_eq!(shown, wanted.collect::<Vec<_>>());
            for (bank, name) in &model.effect_names {
                let entry = json!({ "bank": bank, "name": name });
                prop_assert!(listed["bank_names"].as_array().unwrap().contains(&entry), "{}", entry);
            }
        }
    }
}

#[test]
fn an_empty_bank_cell_neither_silences_a_row_nor_is_passed_over() {
    let desk = Desk::new();
    desk.write("sheet.csv", "game,bank,name\n1,,Door\n");
    for command in ["import @moon-llama", "patch @moon-llama -o new.gba"] {
        let message = desk.failure(&format!("{command} --table sheet.csv"));
        assert!(message.contains("write 23 to keep its sound, or `none`"), "{message}");
    }
    desk.text("import @moon-llama --table sheet.csv --force");
    assert_eq!(desk.row("@moon-llama", 1)["bank"], json!(null));
}
