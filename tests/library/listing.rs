//! What joins the library, and what is shown of it.

use std::fs;

use serde_json::Value;

use crate::home::{ALBUM, Home, OTHER_GAME, songs, titles};
use crate::support::{stdout_of, vector};

#[test]
fn a_folder_gives_its_games_by_name_and_one_line_for_the_roms_without_gax() {
    let home = Home::new();
    home.copy(ALBUM, "roms/game 10.gba").copy(ALBUM, "roms/more/Game 2.gba");
    home.write_rom_without_gax("roms/a.gba").write_rom_without_gax("roms/b.gba");
    home.write("roms/notes.txt", "GAX").write("roms/a.sav", [0xFF; 512]);
    assert_eq!(
        home.add("roms"),
        "No GAX music in 2 files\nAdded 2 games with 12 songs (5 files read)\n"
    );
    assert_eq!(home.names(), ["Game 2", "game 10"]);
}

#[test]
fn a_game_is_listed_once_however_it_is_named() {
    let home = Home::new();
    home.copy(ALBUM, "roms/a.gba");
    for path in ["roms/a.gba", "./roms/../roms/a.gba", "roms/", "."] {
        home.add(path);
    }
    assert_eq!(home.names(), ["a"]);
}

#[test]
fn one_minigsf_brings_its_set_and_no_other_game_of_its_folder() {
    let home = Home::new();
    home.copy_set("set").copy(ALBUM, "set/a.gba").copy("containers/whole.gsf", "set/whole.gsf");
    home.write("set/broken.minigsf", b"PSF\x22 and no more");
    home.add("set/02 The End.minigsf");
    home.add("set/01 Meadow.minigsf");
    let games = home.games();
    assert_eq!(games.len(), 1);
    assert_eq!(titles(&games[0])[..2], ["Meadow", "The End"]);
}

#[test]
fn archives_and_the_discs_of_a_set_are_one_game_each() {
    let home = Home::new();
    home.copy("containers/rom.zip", "music/rom.zip").copy("containers/set.zip", "music/set.zip");
    home.copy_set("music/set");
    fs::create_dir(home.path("music/set/disc 2")).unwrap();
    let minigsf = fs::read(home.path("music/set/02 The End.minigsf")).unwrap();
    let tag = minigsf.windows(5).position(|bytes| bytes == b"_lib=").unwrap() + 5;
    home.write(
        "music/set/disc 2/01 Again.minigsf",
        [&minigsf[..tag], b"../", &minigsf[tag..]].concat(),
    );
    home.add("music");
    let info = stdout_of(&mut home.gaxdeck(&["info", "music", "--json"]));
    let opened = serde_json::Deserializer::from_slice(&info).into_iter::<Value>().count();
    assert_eq!((home.games().len(), opened), (3, 3));
    assert_eq!(home.search(&["again"]).len(), 1);
}

#[test]
fn a_library_in_a_folder_of_its_own_is_part_of_the_set() {
    let home = Home::new();
    home.add(vector("containers/set").to_str().unwrap());
    assert_eq!(home.games().len(), 1);
}

#[test]
fn what_holds_no_game_is_an_error_each_time_and_the_rest_still_joins() {
    let home = Home::new();
    home.write_rom_without_gax("other.gba").copy(ALBUM, "a.gba").write("empty/notes.txt", "");
    for _ in 0..2 {
        assert!(home.messages(&["add", "other.gba"], 1).contains("other.gba: no GAX music"));
    }
    assert!(home.messages(&["add", "empty"], 1).contains("no GAX music"));
    assert!(home.messages(&["add", "typo.gba", "a.gba"], 1).contains("typo.gba"));
    assert_eq!(home.names(), ["a"]);
}

#[test]
fn a_search_covers_titles_file_names_and_codes_in_any_case_and_without_accents() {
    let home = Home::new();
    home.copy(ALBUM, "roms/Pokémon Hack.gba").copy(OTHER_GAME, "roms/golf.gba");
    home.write("config/profiles/a.toml", "format = 1\ncode = 'ZGXE'\nname = 'Album'").add("roms");
    for words in [&["POKEMON"][..], &["zgxe"], &["album", "hack"]] {
        let found = home.search(words);
        assert_eq!((found.len(), songs(&found[0]).len()), (1, 6), "{words:?}");
    }
    assert_eq!(titles(&home.search(&["zgxe", "MEADOW"])[0]), ["meadow"]);
    assert!(home.search(&["golf", "zgxe"]).is_empty());
}

#[test]
fn a_length_is_that_of_the_rendering_under_any_settings() {
    let home = Home::new();
    home.copy(ALBUM, "a.gba").add("a.gba");
    for settings in ["", "loops = 3\nfade = 1.5"] {
        home.write("config/settings.toml", settings);
        for song in songs(&home.games()[0]) {
            let number = song["number"].to_string();
            let args = ["render", "a.gba", "--song", &number, "--rate", "native", "-fo", "a.wav"];
            home.gaxdeck(&args).assert().success();
            let file = hound::WavReader::open(home.path("a.wav")).unwrap();
            let seconds = f64::from(file.duration()) / f64::from(file.spec().sample_rate);
            assert!(
                (song["seconds"].as_f64().unwrap() - seconds).abs() < 0.03,
                "{song}: {seconds}"
            );
        }
    }
}

#[test]
fn a_removed_game_stays_out_until_it_is_added_again_and_keeps_its_place_in_playlists() {
    let home = Home::new();
    home.copy(ALBUM, "roms/a.gba").copy(ALBUM, "roms/b.gba").add("roms");
    home.make_playlist(&["roms/a.gba::GAX,1"]);
    assert_eq!(home.messages(&["remove", "roms/a.gba"], 0), "Removed 1 game\n");
    home.copy(OTHER_GAME, "roms/c.gba");
    assert_eq!(home.games().len(), 2);

    home.messages(&["remove", "roms"], 0);
    home.copy(ALBUM, "roms/d.gba");
    assert_eq!(home.names(), [""; 0]);
    assert!(home.messages(&["remove", "roms"], 1).contains("not in the library"));

    home.add("roms/a.gba");
    assert_eq!(home.titles_in_playlist(), ["meadow"]);
}

#[cfg(target_os = "linux")]
#[test]
fn names_that_are_not_unicode_or_could_steer_a_terminal_are_kept_and_shown_safely() {
    use std::os::unix::ffi::OsStrExt;
    let home = Home::new();
    home.copy(ALBUM, std::ffi::OsStr::from_bytes(b"roms/caf\xE9 '; DROP TABLE games\x1B[2J.gba"));
    home.add("roms");
    assert!(home.add("roms").contains("0 files read"));
    let table = String::from_utf8(stdout_of(&mut home.gaxdeck(&["library", "list"]))).unwrap();
    assert!(table.contains("DROP TABLE") && !table.contains(['\x1B']), "{table}");
    assert!(!table.contains("missing"), "{table}");
}

#[test]
fn discs_beside_the_folder_of_their_library_are_one_game() {
    let home = Home::new();
    home.copy("containers/trimmed/AGB-ZGXE-USA.gsflib", "set/lib/AGB-ZGXE-USA.gsflib");
    for (disc, name) in [(1, "01 Meadow.minigsf"), (2, "02 The End.minigsf")] {
        let mut minigsf = fs::read(vector(&format!("containers/trimmed/{name}"))).unwrap();
        let tag = memchr::memmem::find(&minigsf, b"_lib=").unwrap() + 5;
        minigsf.splice(tag..tag, *b"../lib/");
        home.write(format!("set/disc {disc}/{name}"), minigsf);
    }
    home.copy_set("set/another").add("set");
    let mut albums: Vec<_> = home.games().iter().map(titles).collect();
    albums.sort();
    assert_eq!(albums, [["Meadow", "The End"]; 2]);
}
