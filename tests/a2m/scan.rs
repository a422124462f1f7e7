//! What `a2m scan` finds with no help, and what it leaves alone.

use gaxdeck::Address;
use serde_json::{Value, json};

use crate::common::*;
use crate::support::{error_of, json_of, vector};

#[test]
fn labels_tag_and_asset_base_are_found() {
    for game in games() {
        let (scan, truth) = (game.json("scan"), &game.truth["a2m"]);
        for key in ["labels", "other_label_hits", "tag", "asset_base"] {
            assert_has(&scan[key], &truth[key], &[]);
        }
        let menu = &truth["debug_menu"];
        assert_has(&scan["debug_menu"], menu, &["address", "label_offset"]);
        let first_pointer =
            address_of(&menu["address"]) + menu["label_offset"].as_u64().unwrap() as u32;
        assert_eq!(address_of(&scan["debug_menu"]["first_pointer"]), first_pointer);
        assert_eq!(scan["code"], game.truth["code"]);
    }
}

#[test]
fn the_song_table_keeps_its_empty_slots_and_repeats() {
    for game in games() {
        assert_has(&game.json("scan")["song_table"], &game.truth["song_table"], &["count"]);
    }
}

#[test]
fn exactly_the_text_records_are_found() {
    for game in games() {
        let banks = game.all("text_banks").iter();
        let records: Value = banks.flat_map(|bank| items(&bank["records"])).cloned().collect();
        assert_has(&game.json("scan")["text"], &records, &[]);
    }
}

#[test]
fn exactly_the_levels_scripts_and_objects_are_found() {
    let only = |list: Vec<&Value>, keys: &[&str]| -> Value {
        let fields =
            |item: &Value| keys.iter().map(|&key| (key, item[key].clone())).collect::<Value>();
        list.into_iter().map(fields).collect()
    };
    for game in games() {
        let scan = game.json("scan");
        let all = |key| game.all(key).iter().collect();
        assert_has(&scan["levels"], &only(all("levels"), &["address", "name"]), &[]);
        assert_has(&scan["objects"], &only(all("objects"), &["address"]), &[]);
        let (regular, irregular) =
            game.all("scripts").iter().partition(|s| s["stride_detectable"] == true);
        assert_has(&scan["scripts"], &only(regular, &["address", "stride"]), &[]);
        assert_has(&scan["irregular_scripts"], &only(irregular, &["address", "stride"]), &[]);
    }
}

#[track_caller]
fn assert_nothing(scan: &Value) {
    assert_eq!(scan["engine"], false);
    for (key, value) in scan.as_object().unwrap() {
        let names_the_file = ["file", "game", "code", "engine"].contains(&key.as_str());
        assert!(names_the_file || value.is_null() || *value == json!([]), "{key}: {value}");
    }
}

#[test]
fn other_games_yield_nothing_and_are_told_so() {
    for game in ["pebble-knight", "turbo-turnip", "kelp-patrol", "attic-golf"].map(Game::new) {
        assert_nothing(&game.json("scan"));
        assert_eq!(game.listing("scan"), "");
        for command in ["text", "dialogue", "level", "sprite", "sounds"] {
            assert!(error_of(&mut game.command(command)).contains("not a game on A2M's engine"));
        }
    }
}

fn noise(len: usize) -> Vec<u8> {
    let step = |state: &u64| {
        Some(state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407))
    };
    let words = std::iter::successors(Some(1), step).take(len / 4);
    words.flat_map(|state| ((state >> 32) as u32).to_le_bytes()).collect()
}

#[test]
fn noise_yields_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("noise.gba");
    std::fs::write(&path, noise(32 << 20)).unwrap();
    assert_nothing(&json_of(&mut command_on(&path, "scan --json")));
}

#[test]
fn noise_and_other_games_after_a_game_add_nothing_to_it() {
    let mut bytes = Game::new("moon-llama").bytes();
    let alone = decoder(&bytes, "").scan(&[]).unwrap();
    bytes.extend(
        ["pebble-knight", "turbo-turnip", "kelp-patrol"]
            .iter()
            .flat_map(|name| Game::new(name).bytes()),
    );
    bytes.extend(noise(8 << 20));
    // Maps and pictures are made of small numbers.
    bytes.extend(noise(1 << 20).iter().map(|byte| byte & 7));
    assert_eq!(decoder(&bytes, "").scan(&[]).unwrap(), alone);
}

#[test]
fn without_labels_the_text_shows_the_engine_and_the_longest_run_is_the_song_table() {
    let game = Game::new("moon-llama");
    let mut bytes = game.bytes();
    let table = address_of(&game.truth["song_table"]["address"]);
    let labels = address_of(&game.all("labels")[0]["address"]);
    put(&mut bytes, labels, &vec![0xEE; (table.0 - labels.0) as usize]);
    let songs: Vec<_> =
        items(&game.truth["songs"]).iter().map(|song| address_of(&song["address"])).collect();
    let scan = decoder(&bytes, "").scan(&songs).unwrap();
    assert_eq!(scan.evidence, ["text records", "level footers", "tag"]);
    assert_eq!(scan.song_table.unwrap().address, table);
}

#[test]
fn a_tag_alone_does_not_make_an_engine() {
    assert!(!decoder(b"\0\0\0\0 A2M4\0\0\0MapX\0\0\0\0MapY\0\0\0\0", "").is_engine());
}

#[test]
fn a_zero_before_the_song_table_is_pointed_out_and_can_be_made_slot_0() {
    let songs = [Address(0x0800_1000), Address(0x0800_2000)];
    let mut bytes = b"FX PLAYER\0\0\0music player\0\0\0\0".to_vec();
    bytes.extend([0, songs[1].0, songs[0].0, 0, 1].iter().flat_map(|word| word.to_le_bytes()));
    let table = |toml| decoder(&bytes, toml).song_table(&songs).unwrap().unwrap();
    assert!(table("").zero_before);
    assert_eq!(table("").game_numbers(songs[0]), [1]);
    assert_eq!(table("song_table = 0x0800001c").game_numbers(songs[0]), [2]);
    assert_eq!(table("song_count = 3").entries, [Some(songs[1]), Some(songs[0]), None]);
}

#[test]
fn a_known_header_code_names_the_game_and_settles_the_engine() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("game.gba");
    let scan_as = |file: &str, code: &[u8; 4]| {
        let mut bytes = std::fs::read(vector(file)).unwrap();
        put(&mut bytes, BASE + 0xAC, code);
        std::fs::write(&path, bytes).unwrap();
        json_of(&mut command_on(&path, "scan --json"))
    };
    assert_has(
        &scan_as("games/attic-golf.gba", b"BCHE"),
        &json!({ "game": "Chicken Little", "engine": true }),
        &[],
    );
    assert_has(
        &scan_as("games/moon-llama.gba", b"BQ7E"),
        &json!({ "game": "Monster House", "scripts": [] }),
        &[],
    );
    assert_nothing(&scan_as("games/moon-llama.gba", b"AIAE"));
}

#[test]
fn info_shows_the_game_numbers() {
    let info = json_of(
        crate::support::gaxdeck().args(["info", "--json"]).arg(vector("games/moon-llama.gba")),
    );
    let both = |song: &Value| json!([song["number"], song["game_numbers"]]);
    let numbers: Value = items(&info["songs"]).iter().map(both).collect();
    assert_eq!(numbers, json!([[4, [0]], [2, [1, 4]], [5, [2]], [1, [5]], [3, []]]));
}

#[test]
fn the_listing_marks_silent_slots_and_unused_songs() {
    let listing = Game::new("moon-llama").listing("scan");
    let line = |word| {
        listing
            .lines()
            .find(|line| line.contains(word))
            .unwrap()
            .split_whitespace()
            .collect::<Vec<_>>()
    };
    assert_eq!(line("(silence)"), ["3", "-", "-", "(silence)"]);
    assert_eq!(line("Night Shift"), ["unused", "3", "0x0800ca40", "Night", "Shift"]);
}
