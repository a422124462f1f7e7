//! The expectations that come with the vectors, checked through the program.

use std::path::PathBuf;

use serde_json::{Value, json};

use crate::build::{Folder, open, sample};
use crate::support::{gaxdeck, read_json, sha256, stdout_of, vector};
use crate::{assert_says, column, info, info_error};

fn path(name: &str) -> PathBuf {
    vector("containers").join(name)
}

fn digest(name: &str, song: Option<&Value>) -> String {
    let frames = read_json(path("expected.json"))["frames"].to_string();
    let mut command = gaxdeck();
    command.arg("render").arg(path(name)).args(["--format", "s8", "--frames", &frames, "-o", "-"]);
    command.args(song.iter().flat_map(|song| ["--song", song.as_str().unwrap()]));
    sha256(&stdout_of(&mut command))
}

fn songs_of_generation(found: &Value, digit: char) -> Value {
    let songs = found["songs"].as_array().unwrap().iter();
    songs.filter(|song| song["driver"].as_str().unwrap().starts_with(digit)).cloned().collect()
}

fn check_songs(name: &str, found: &Value, expected: &Value) {
    let songs = songs_of_generation(found, '3');
    assert_eq!(column(&songs, "address"), column(expected, "address"), "{name}");
    for (song, expected) in songs.as_array().unwrap().iter().zip(expected.as_array().unwrap()) {
        for (key, value) in expected.as_object().unwrap() {
            match key.as_str() {
                "sha256" => {
                    assert_eq!(*value, digest(name, Some(&song["address"])), "{name} {song}")
                }
                _ => assert_eq!(song[key], *value, "{name} {key}"),
            }
        }
    }
}

fn check(name: &str, found: &Value, key: &str, expected: &Value) {
    let same = |found: &Value| assert_eq!(found, expected, "{name} {key}");
    let other = || path(expected.as_str().unwrap());
    let selected = || {
        let mut songs = found["songs"].as_array().unwrap().iter();
        songs.find(|song| song["address"] == found["selected_song"]).unwrap()
    };
    match key {
        "songs" => check_songs(name, found, expected),
        "song_addresses" => same(&column(&found["songs"], "address")),
        "gax2_song_addresses" => same(&column(&songs_of_generation(found, '2'), "address")),
        "song" => same(found.get("selected_song").unwrap()),
        "fx_bank" if name.ends_with(".minigsf") => same(found.get("fx_bank").unwrap()),
        "fx_bank" => {
            let banks: Value = expected.as_str().into_iter().collect();
            assert_eq!(column(&found["fx_banks"], "address"), banks, "{name}");
        }
        "effects" => same(&found["fx_banks"][0]["effects"]),
        "params" => same(&found["params"]),
        "rate" => same(&selected()["rate"]),
        "sha256" => same(&digest(name, None).into()),
        "tags" => {
            for (tag, value) in expected.as_object().unwrap() {
                assert_eq!(found["tags"][tag], *value, "{name} {tag}");
            }
        }
        "length_s" | "fade_s" | "volume" => {
            assert_eq!(found[key].as_f64(), expected.as_f64(), "{name} {key}")
        }
        "same_image_as" => {
            assert_eq!(open(path(name)).unwrap().image(), open(other()).unwrap().image())
        }
        "same_songs_as" | "same_files_as" => {
            assert_eq!(found["songs"], info(other())["songs"], "{name}")
        }
        "blocks" => {
            let [music, effects] = [1, 2].map(|block| path(expected[block].as_str().unwrap()));
            assert_eq!(open(path(name)).unwrap().image(), open(&music).unwrap().image());
            assert_eq!(found["songs"].as_array().unwrap().len(), 6);
            assert_eq!(found["fx_banks"], info(effects)["fx_banks"]);
        }
        _ => panic!("{name}: nothing checks `{key}`"),
    }
}

#[test]
fn every_entry_of_expected_json_holds() {
    let expected = read_json(path("expected.json"));
    let files = expected["files"].as_object().unwrap();
    assert_eq!(files.len(), 35);
    for (name, entry) in files {
        if entry["error"] == true {
            assert_says(info_error(path(name)), &[name]);
            continue;
        }
        let found = info(path(name));
        for (key, value) in entry.as_object().unwrap() {
            check(name, &found, key, value);
        }
    }
}

#[test]
fn each_broken_file_gets_its_own_cause() {
    for (name, cause) in [
        ("bad-crc.gsf", "its CRC is"),
        ("cut-short.gsflib", "cut short: it has 500 of its 23922 bytes"),
        ("cycle.minigsf", "form a cycle"),
        ("missing-lib.minigsf", "`absent.gsflib` is missing: it was not found in"),
        ("other-console.psf", "another console"),
        ("out-of-range.gsf", "at 0x09fffff8 is over the limit of 32 MiB"),
        ("project.ghx2", "not playable data"),
    ] {
        assert_says(info_error(path("broken").join(name)), &[name, cause]);
    }
}

#[test]
fn a_files_name_does_not_decide_its_kind() {
    let folder = Folder::new();
    for (name, container) in [
        ("album.gba", "cartridge"),
        ("whole.gsf", "gsf"),
        ("music.gax", "gax"),
        ("data.gob", "gob"),
        ("music.o", "elf"),
        ("set.zip", "gsf_set"),
    ] {
        assert_eq!(info(folder.add("file.o", sample(name)))["container"], container);
    }
}

#[test]
fn the_gax_3_images_hold_what_their_readme_counts() {
    for (name, songs, driver) in [
        ("features", 45, "3.01"),
        ("corners", 12, "3.01"),
        ("layout-30", 1, "3.0"),
        ("layout-301", 1, "3.01"),
        ("layout-305", 1, "3.05A"),
        ("random-a", 21, "3.01"),
        ("random-b", 21, "3.01"),
        ("random-c", 21, "3.01"),
        ("soundtrack", 11, "3.01"),
    ] {
        let found = info(vector(&format!("gax3/{name}.gba")));
        assert_eq!(
            column(&found["songs"], "artist"),
            json!(vec!["Gaxdeck Project"; songs]),
            "{name}"
        );
        assert_eq!(column(&found["fx_banks"], "driver"), json!([driver]), "{name}");
    }
}

#[test]
fn the_soundtrack_has_the_lengths_of_its_cases() {
    let found = info(vector("gax3/soundtrack.gba"));
    let frames = [6144, 5376, 5888, 4824, 6144, 4032, 4928, 4144, 5440, 4176, 176];
    assert_eq!(column(&found["songs"], "frames"), json!(frames));
    assert_eq!(found["fx_banks"][0]["effects"], 40);
}

#[test]
fn the_gax_2_images_hold_exactly_contents_csv() {
    let table = std::fs::read_to_string(vector("gax2/contents.csv")).unwrap();
    let mut expected: Vec<_> = table.lines().skip(1).collect();
    let all = crate::json_lines(&stdout_of(gaxdeck().args(["info", "--json"]).arg(vector("gax2"))));
    let mut lines = Vec::new();
    for found in all.as_array().unwrap() {
        let image = &found["member"];
        for song in found["songs"].as_array().unwrap() {
            let fields = ["address", "title", "channels", "rows", "orders", "loop_order"];
            lines.push(format!(
                "{image},song,{}",
                fields.map(|key| song[key].to_string()).join(",")
            ));
        }
        for bank in found["fx_banks"].as_array().unwrap() {
            lines.push(format!("{image},fx_bank,{},,,,,", bank["address"]));
        }
    }
    let mut lines: Vec<_> = lines.iter().map(|line| line.replace('"', "")).collect();
    lines.sort();
    expected.sort_unstable();
    assert_eq!(lines, expected);
}
