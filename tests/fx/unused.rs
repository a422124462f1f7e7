//! `gaxdeck unused`.

use serde_json::{Value, json};

use crate::{Desk, support, truth};

fn unused(desk: &Desk, words: &str) -> Value {
    support::json_of(&mut desk.gaxdeck(&format!("unused {words} --json")))
}

fn column(list: &Value, key: &str) -> Value {
    list.as_array().unwrap().iter().map(|item| item[key].clone()).collect()
}

#[test]
fn the_effects_and_songs_that_no_table_reaches_are_found() {
    let desk = Desk::new();
    for name in ["pebble-knight", "moon-llama", "turbo-turnip", "kelp-patrol", "attic-golf"] {
        let found = unused(&desk, &format!("@{name}"));
        let truth = truth(name);
        assert_eq!(column(&found["effects"], "bank"), truth["unreached"], "{name}");
        let unlisted = truth["song_table"]["unlisted"].to_string().to_lowercase();
        assert_eq!(column(&found["songs"], "address").to_string(), unlisted, "{name}");
        assert_eq!(found["unknown"] == json!([]), name != "attic-golf");
    }
}

/// A ROM with one song. Instrument 2 is only in a pattern after the song has stopped, instrument 3
/// is in none, and no instrument has sample 3.
fn leftovers(desk: &Desk) {
    for (name, source) in [("a", "flute"), ("b", "harp"), ("c", "tom")] {
        let path = support::vector(&format!("../examples/comet-courier/samples/{source}.wav"));
        desk.write(&format!("game/{name}.wav"), std::fs::read(path).unwrap());
    }
    desk.write("game/project.toml", "format = 1\nsongs = ['tune.song']");
    desk.write(
        "game/instruments.toml",
        "samples = ['a.wav', 'b.wav', 'c.wav']\n[instrument.1]\nsample = 'a.wav'\n\
         [instrument.2]\nsample = 'b.wav'\n[instrument.3]\nsample = 'a.wav'",
    );
    desk.write(
        "game/tune.song",
        "title = 'Tune'\nrows = 4\n[order]\nstart\nend\nafter\n\
         [pattern start]\n00 | C-4 01 ... |\n[pattern end]\n02 | E-4 01 F00 |\n\
         [pattern after]\n00 | G-4 02 ... |\n",
    );
    desk.gaxdeck("pack game -o game.gba").assert().success();
}

#[test]
fn instruments_samples_and_patterns_that_nothing_plays_are_certain() {
    let desk = Desk::new();
    leftovers(&desk);
    let found = unused(&desk, "game.gba");
    assert_eq!(column(&found["instruments"], "number"), json!([2, 3]));
    assert_eq!(column(&found["samples"], "number"), json!([2, 3]));
    assert_eq!(
        column(&found["patterns"], "reason"),
        json!(["the song stops before the orders that name it"])
    );
    assert_eq!(column(&found["samples"], "certainty"), json!(["certain", "certain"]));
}

#[test]
fn a_pattern_that_no_order_names_is_found_before_between_or_after_the_others() {
    let desk = Desk::new();
    leftovers(&desk);
    let image = desk.bytes("game.gba");
    let game = gaxdeck::game::Game::open(desk.path("game.gba"), &Default::default()).unwrap();
    let orders = &game.tracks()[0].song.channels[0];
    let list: Vec<_> = orders.iter().flat_map(|it| u32::from(it.pattern).to_le_bytes()).collect();
    let at = image.windows(list.len()).rposition(|bytes| bytes == list).unwrap();
    for (dropped, order) in orders.iter().enumerate() {
        let mut bytes = image.clone();
        let other = at + 4 * ((dropped + 1) % 3);
        bytes.copy_within(other..other + 4, at + 4 * dropped);
        desk.write("cut.gba", bytes);
        let found = unused(&desk, "cut.gba");
        let mut unnamed = found["patterns"].as_array().unwrap().clone();
        unnamed.retain(|it| it["reason"] == "no order names it");
        assert_eq!(column(&json!(unnamed), "offset"), json!([order.pattern]));
    }
}

#[test]
fn each_is_written_as_sound_with_a_page_and_a_table_for_a_wiki() {
    let desk = Desk::new();
    leftovers(&desk);
    desk.write("name.toml", "name = 'A<B>]]'");
    desk.gaxdeck("unused game.gba -o out --profile name.toml").assert().success();
    let wiki = desk.read("out/table.wiki");
    let files: Vec<_> =
        wiki.split("[[File:").skip(1).map(|it| it.split("]]").next().unwrap()).collect();
    assert_eq!(files.len(), 5, "{wiki}");
    for file in files {
        let mut wav = hound::WavReader::open(desk.path(&format!("out/{file}"))).unwrap();
        assert!(wav.samples::<i32>().any(|sample| sample.unwrap().abs() > 30), "{file}");
    }
    let page = desk.read("out/index.html");
    assert_eq!(page.matches("<audio").count(), 5);
    assert!(page.contains("A&lt;B&gt;") && wiki.contains("A&#60;B&#62;&#93;&#93;"), "{wiki}");
    desk.gaxdeck("unused game.gba -o out --profile name.toml").assert().code(1);
}
