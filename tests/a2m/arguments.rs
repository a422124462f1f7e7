//! Addresses as people type them, and outputs that must not be written.

use std::fs;

use crate::common::*;
use crate::support::error_of;

#[test]
fn an_address_can_be_a_file_offset_as_any_hex_editor_shows_it() {
    let game = Game::new("moon-llama");
    for (command, offset) in [("tilemap", "30730"), ("palette", "2f450"), ("text", "43774")] {
        let expected = game.json(&format!("{command} --at 0x080{offset}"));
        let upper = offset.to_uppercase();
        for typed in [format!("0x{offset}"), format!("000{upper}"), format!("{upper}h")] {
            assert_eq!(game.json(&format!("{command} --at {typed}")), expected, "{typed}");
        }
    }
    assert_eq!(
        game.picture("tilemap --at 30730 --tiles $2FC50 --palette 0802F450"),
        game.picture("tilemap --at 0x08030730 --tiles 0x0802fc50 --palette 0x0802f450")
    );
    assert!(error_of(&mut game.command("level --at beach")).contains("no level is called `beach`"));
}

#[test]
fn each_tilemap_s_form_of_metatile_is_found_from_its_data() {
    let game = Game::new("moon-llama");
    for truth in game.all("tilemaps").iter().filter(|it| it["absolute"].is_boolean()) {
        let found = game.json(&format!("tilemap --at {}", str_of(&truth["address"])));
        assert_eq!(found["tilemaps"][0]["absolute"], truth["absolute"]);
    }
    let cave = "tilemap --at 0x080395c4 --tiles 0x08030ce4 --palette 0x0802f450";
    assert_eq!(game.picture(cave), game.picture(&format!("{cave} --level Cave02")));
    assert_eq!(
        game.json("tilemap --at 0x080395c4 --absolute=no")["tilemaps"][0]["absolute"],
        false
    );
}

#[test]
fn metatiles_that_make_sense_either_way_are_not_drawn_unasked() {
    let mut bytes = Game::new("moon-llama").bytes();
    bytes.resize(bytes.len().next_multiple_of(4), 0);
    let metatiles = bytes.len();
    bytes.extend([1, 0, 2, 0].repeat(1024));
    let mut without_levels = bytes.clone();
    without_levels[0x3FC00..0x400F0].fill(0);
    for bytes in [bytes, without_levels] {
        let file = tempfile::NamedTempFile::new().unwrap();
        fs::write(&file, bytes).unwrap();
        let line = format!("tilemap --at 30730 --tiles 2fc50 --metatiles {metatiles:x} -o -");
        assert!(error_of(&mut command_on(file.path(), &line)).contains("say which they are"));
        command_on(file.path(), &line).arg("--absolute").assert().success();
    }
}

#[test]
fn dialogue_shows_the_words_of_the_bank_that_is_named() {
    let game = Game::new("moon-llama");
    let bank = game.json("text --at 0x08043774");
    let line = "dialogue --at 0x08043650 --text 0x08043774";
    let script = game.json(line);
    let commands = items(&script["scripts"][0]["commands"]);
    let spoken: Vec<_> = commands.iter().filter(|it| it["params"]["line"].is_u64()).collect();
    assert!(!spoken.is_empty());
    for command in spoken {
        let record = &bank["text"][command["params"]["line"].as_u64().unwrap() as usize];
        assert_eq!(command["text"], record["text"]);
        assert!(game.listing(line).contains(str_of(&record["text"])));
    }
}

#[test]
fn no_output_replaces_the_game_or_belies_its_extension() {
    let folder = tempfile::tempdir().unwrap();
    let bytes = Game::new("moon-llama").bytes();
    // Without an extension, only its being the input protects it.
    let game = folder.path().join("game");
    fs::write(&game, &bytes).unwrap();
    for line in [
        "sounds --script 0x080435a8 --force --sheet game",
        "sounds --script 0x080435a8 --force -o game",
        "palette --at 0x0802f450 --force -o game",
        "sounds --script 0x080435a8 --sheet scene.wav",
        "sounds --script 0x080435a8 -o scene.json",
        "palette --at 0x0802f450 -o colours.wav",
        "sprite --all -o sprites.png",
    ] {
        command_on(&game, line).current_dir(&folder).assert().failure();
        assert_eq!(fs::read(&game).unwrap(), bytes, "{line}");
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 1, "{line}");
    }
}
