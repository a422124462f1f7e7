use serde_json::{Value, json};

use crate::{Desk, LLAMA_TABLE, rom, truth};

#[test]
fn a_found_table_is_used_at_once_and_saving_it_changes_nothing() {
    let desk = Desk::new();
    for name in ["moon-llama", "moon-llama-2", "turbo-turnip"] {
        let (truth, list) = (truth(name), format!("list @{name}"));
        let found = desk.json(&format!("find @{name}"));
        assert_eq!(found["verdict"], "table");
        assert_eq!(
            found["candidates"][0]["bank_offset"],
            truth["table"]["fields"]["bank"]["offset"]
        );
        let fresh = desk.json(&list);
        let address = truth["table"]["address"].as_str().unwrap().to_lowercase();
        assert!(desk.text(&list).contains(&format!("from the table found at {address}")));
        assert_eq!(desk.json(&format!("{list} --no-table"))["has_table"], false);
        let tried = desk.json(&format!("{list} --candidate 1"));
        desk.text(&format!("find @{name} --save"));
        let listed = desk.json(&list);
        assert_eq!((&listed, &listed), (&tried, &fresh));
        assert!(desk.text(&list).contains("profiles"));
        for key in ["game", "bank", "priority", "volume"] {
            let column = |of: &Value| {
                of["rows"]
                    .as_array()
                    .unwrap()
                    .iter()
                    .map(|row| row[key].clone())
                    .collect::<Vec<_>>()
            };
            assert_eq!(column(&listed), column(&truth), "{name}: {key}");
        }
        assert_eq!(listed["unreached"], truth["unreached"]);
        assert_eq!(listed["shared"], truth["reached_more_than_once"]);
    }
}

#[test]
fn nothing_is_saved_for_a_game_without_a_table() {
    let desk = Desk::new();
    assert!(
        desk.failure("find @attic-golf --save")
            .contains("the verdict is `direct`, so nothing was saved")
    );
    assert!(!desk.path("profiles").exists());
}

#[test]
fn a_saved_table_is_replaced_only_by_force() {
    let desk = Desk::new();
    desk.write("t.csv", "game,bank,name\n4,1,Door\n5,200,\n6,1,");
    desk.text("import @moon-llama --table t.csv --profile p.toml --force");
    let before = desk.read("p.toml");
    assert!(desk.failure("find @moon-llama --save --profile p.toml").contains("--force"));
    assert_eq!(desk.read("p.toml"), before);
    assert_eq!(desk.json("list @moon-llama --profile p.toml")["dangling"], json!([5]));
    let listed = desk.text("list @moon-llama --profile p.toml");
    assert!(
        listed.contains("no such effect") && listed.contains("share: 1 (game 4, 6)"),
        "{listed}"
    );
    desk.text("find @moon-llama --save --profile p.toml --force");
    assert_eq!(desk.json("list @moon-llama --profile p.toml")["rows"][77]["bank"], 4);
    assert_eq!(desk.row("@moon-llama --profile p.toml", 4)["name"], "Door");
    assert!(!desk.path("profiles").exists());
}

#[test]
fn an_exported_table_imports_to_the_same_rows() {
    let desk = Desk::new();
    desk.text("export @moon-llama-2 --candidate 1 -o t.csv");
    assert!(desk.failure("export @moon-llama-2 --candidate 1 -o t.csv").contains("already exists"));
    desk.text("import @moon-llama-2 --table t.csv");
    assert_eq!(desk.json("list @moon-llama-2"), desk.json("list @moon-llama-2 --candidate 1"));
    desk.write("t.csv", desk.read("t.csv").replacen(",,\n", ",,Jump\n", 1));
    for force in ["", " --force"] {
        desk.text(&format!("import @moon-llama-2 --table t.csv --profile p.toml{force}"));
        let saved = desk.read("p.toml");
        assert!(saved.contains("[effects.layout]") && saved.contains("0 = \"Jump\""), "{saved}");
        assert!(!saved.contains("[effects.rows]"), "{saved}");
    }
}

#[test]
fn a_comparison_comes_in_every_form() {
    let desk = Desk::new();
    let two = "compare @pebble-knight @moon-llama";
    assert_eq!(desk.json(two)["matches"][0], json!({ "a": 1, "b": 51, "kind": "identical" }));
    assert!(desk.text(two).starts_with("A: pebble-knight"));
    for (file, start) in
        [("c.csv", "status,a_game"), ("c.html", "<!doctype"), ("c.json", "{\"games\"")]
    {
        desk.text(&format!("{two} -o {file}"));
        assert!(desk.read(file).starts_with(start));
    }
    let three = desk.json(&format!("{two} @attic-golf"));
    assert_eq!(three["pairs"][0]["matches"], desk.json(two)["matches"]);
    for wrong in
        ["compare @moon-llama", &format!("{two} -o c.pdf"), &format!("{two} --table c.csv")]
    {
        desk.fx(wrong).assert().code(2);
    }
}

#[test]
fn one_game_is_compared_with_itself_under_another_table() {
    let desk = Desk::new();
    desk.write("t.csv", desk.text("export @moon-llama").replace("\n0,66,,", "\n0,66,,100"));
    let changes = desk.json("compare @moon-llama --table t.csv")["changes"].take();
    let changed: Vec<_> =
        changes.as_array().unwrap().iter().filter(|one| one["status"] != "same").collect();
    assert_eq!(changed.len(), 1, "{changed:?}");
    assert_eq!(
        (&changed[0]["a"]["game"], &changed[0]["differs"]),
        (&json!(0), &json!(["row volume"]))
    );
}

#[test]
fn a_profile_wins_over_the_search_and_can_switch_the_table_off() {
    let desk = Desk::new();
    desk.write("profiles/a.toml", "code = 'ZMLE'\n[effects.rows]\n3 = { bank = 9 }");
    assert_eq!(desk.json("list @moon-llama")["rows"].as_array().unwrap().len(), 1);
    desk.write("profiles/a.toml", "code = 'ZMLE'\n[effects.rows]");
    assert!(
        desk.text("list @moon-llama").contains("bank numbers, since the table is switched off")
    );
    assert!(desk.text("list @attic-golf").contains("bank numbers, which the game's code uses"));
}

#[test]
fn a_comparison_is_the_same_before_and_after_saving_the_tables_of_a_folder() {
    let desk = Desk::new();
    for name in ["moon-llama", "turbo-turnip", "attic-golf"] {
        desk.write(&format!("roms/{name}.gba"), std::fs::read(rom(name)).unwrap());
    }
    let compared = || desk.text("compare @moon-llama @turbo-turnip --json");
    let fresh = compared();
    desk.text("find roms --save");
    assert_eq!(
        std::fs::read_dir(desk.path("profiles")).unwrap().flatten().filter(is_toml).count(),
        2
    );
    assert_eq!(compared(), fresh);
}

fn is_toml(entry: &std::fs::DirEntry) -> bool {
    entry.path().extension().is_some_and(|end| end == "toml")
}

#[test]
fn a_rom_with_one_changed_row_shows_just_that_row() {
    let desk = Desk::new();
    desk.poked("moon-llama", "hack.gba", LLAMA_TABLE + 2 * 2, 7);
    for is_saved in [false, true] {
        if is_saved {
            desk.text("find @moon-llama --save");
        }
        let compared = desk.json("compare @moon-llama hack.gba");
        let rows = compared["rows"].as_array().unwrap();
        let differing: Vec<_> = rows.iter().filter(|row| row["status"] != "same").collect();
        assert_eq!((rows.len(), differing.len(), &differing[0]["game"]), (78, 1, &json!(2)));
    }
    insta::assert_snapshot!(desk.text("compare @moon-llama hack.gba"), @"
    A: moon-llama (moon-llama.gba), 72 effects, by game number
    B: hack (hack.gba), 72 effects, by game number

    Game number      Status    Match
    2: bank 24 to 7  remapped  another sound

    Unused in A but used in B: bank 7 of A
    Unused in B but used in A: bank 24 of B
    By game number: 77 same, 0 changed, 1 remapped, 0 only in A, 0 only in B
    ");
}

#[test]
fn a_layout_that_cannot_be_read_is_reported_and_can_be_replaced() {
    let desk = Desk::new();
    let layout =
        "{ address = 0x09000000, count = 2, stride = 1, bank = { offset = 0, type = 'u8' } }";
    desk.write("profiles/a.toml", format!("code = 'ZMLE'\neffects.layout = {layout}"));
    assert!(desk.failure("list @moon-llama").contains("lies outside the data"));
    desk.text("find @moon-llama --save --force");
    assert_eq!(desk.row("@moon-llama", 2)["bank"], 24);
}

#[test]
fn several_files_are_listed_in_turn() {
    let listed = Desk::new().text("list @moon-llama @attic-golf --json");
    let effects = listed.lines().map(|line| line.parse::<Value>().unwrap()["effects"].take());
    assert_eq!(effects.collect::<Vec<_>>(), [72, 36]);
}

#[test]
fn no_output_replaces_an_input_or_takes_a_false_extension() {
    let desk = Desk::new();
    let game = std::fs::read(rom("moon-llama")).unwrap();
    desk.write("game.dump", &game);
    desk.write("t.csv", "game,bank\n2,7");
    for command in [
        "export game.dump -o game.dump",
        "export game.dump --table t.csv -o t.csv",
        "compare game.dump --table t.csv -o t.csv",
        "compare game.dump @attic-golf --format html -o game.dump",
        "render game.dump -g 0 -o game.dump",
    ] {
        assert!(desk.failure(&format!("{command} --force")).contains("input"), "{command}");
    }
    assert!(desk.bytes("game.dump") == game && desk.read("t.csv") == "game,bank\n2,7");
    assert!(desk.failure("export game.dump -o t.xlsx").contains(".xlsx files are not written"));
    assert!(desk.failure("compare game.dump @attic-golf --json -o c.html").contains(".json"));
}

#[test]
fn all_the_files_of_a_set_are_one_game_and_a_trimmed_set_is_none() {
    let desk = Desk::new();
    let file = |name: &str| crate::support::vector(&format!("containers/{name}"));
    let mut compare = desk.fx("compare --json @moon-llama");
    compare.args(["set/meadow.minigsf", "set/AGB-ZGXE-USA.gsflib"].map(file)).arg("demo:");
    compare.arg(file("trimmed"));
    assert_eq!(crate::support::json_of(&mut compare)["games"].as_array().unwrap().len(), 3);
}
