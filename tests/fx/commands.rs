use serde_json::{Value, json};

use crate::{Desk, truth};

#[test]
fn a_found_table_is_used_only_once_it_is_saved() {
    let desk = Desk::new();
    for name in ["moon-llama", "moon-llama-2", "turbo-turnip"] {
        let (truth, list) = (truth(name), format!("list @{name}"));
        let found = desk.json(&format!("find @{name}"));
        assert_eq!(found["verdict"], "table");
        assert_eq!(
            found["candidates"][0]["bank_offset"],
            truth["table"]["fields"]["bank"]["offset"]
        );
        assert_eq!(desk.json(&list)["has_table"], false);
        let tried = desk.json(&format!("{list} --candidate 1"));
        desk.text(&format!("find @{name} --save"));
        let listed = desk.json(&list);
        assert_eq!(listed, tried);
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
    desk.text("import @moon-llama --table t.csv --profile p.toml");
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
    assert!(!desk.path("profiles").exists());
}

#[test]
fn an_exported_table_imports_to_the_same_rows() {
    let desk = Desk::new();
    desk.text("export @moon-llama-2 --candidate 1 -o t.csv");
    assert!(desk.failure("export @moon-llama-2 --candidate 1 -o t.csv").contains("already exists"));
    desk.text("import @moon-llama-2 --table t.csv");
    assert_eq!(desk.json("list @moon-llama-2"), desk.json("list @moon-llama-2 --candidate 1"));
}

#[test]
fn a_comparison_comes_in_every_form() {
    let desk = Desk::new();
    let two = "compare @pebble-knight @moon-llama";
    assert_eq!(desk.json(two)["matches"][0], json!({ "a": 1, "b": 51, "kind": "identical" }));
    assert!(desk.text(two).starts_with("A: PEBBLE"));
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
    desk.text("find @moon-llama --save");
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
