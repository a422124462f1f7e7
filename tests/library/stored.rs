//! The database file: its version, damage, and two programs at once.

use std::fs;
use std::path::Path;
use std::thread;

use rusqlite::Connection;

use crate::home::{ALBUM, Home, songs, title};

const DATABASE: &str = "config/library.sqlite";

fn fixture() -> Vec<u8> {
    let path =
        Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/library-1/library.sqlite");
    fs::read(path).unwrap()
}

fn favourite_titles(home: &Home) -> Vec<String> {
    let games = home.games();
    games.iter().flat_map(songs).filter(|song| song["favourite"] == true).map(title).collect()
}

#[test]
fn a_library_of_version_1_opens_whole_and_finds_its_music_in_a_new_place() {
    let home = Home::new();
    home.write(DATABASE, fixture());
    assert_eq!(home.names(), ["album?", "set?"]);
    assert_eq!(favourite_titles(&home), ["meadow", "The End"]);
    assert_eq!(home.titles_in_playlist(), ["meadow", "Meadow"]);

    home.copy(ALBUM, "music/album.gba").copy_set("music/set").add("music");
    assert_eq!(home.names(), ["album", "set"]);
    assert_eq!(favourite_titles(&home), ["meadow", "The End"]);
    assert_eq!(home.titles_in_playlist(), ["meadow", "Meadow"]);
}

#[test]
fn a_damaged_library_is_set_aside_whole_and_never_over_another() {
    let sound = fixture();
    let mut scribbled = sound.clone();
    let page = usize::from(u16::from_be_bytes([sound[16], sound[17]]));
    scribbled[sound.len() - 3 * page..].fill(0x55);
    let damaged = [b"not a database".repeat(99), sound[..sound.len() / 2].to_vec(), scribbled];

    let home = Home::new();
    home.copy(ALBUM, "a.gba");
    for (number, bytes) in (1..).zip(&damaged) {
        home.write(DATABASE, bytes);
        let message = home.add("a.gba");
        assert!(message.contains(&format!("library-damaged-{number}.sqlite")), "{message}");
        assert_eq!(home.names(), ["a"]);
    }
    for (number, bytes) in (1..).zip(&damaged) {
        let kept = fs::read(home.path(format!("config/library-damaged-{number}.sqlite"))).unwrap();
        assert!(kept == *bytes, "{number}");
    }
}

#[test]
fn a_library_that_lacks_a_table_is_damaged() {
    let home = Home::new();
    home.write(DATABASE, fixture());
    Connection::open(home.path(DATABASE)).unwrap().execute("DROP TABLE favourites", []).unwrap();
    assert!(home.messages(&["list"], 0).contains("damaged"));
}

#[test]
fn a_library_of_a_later_version_is_left_alone() {
    let home = Home::new();
    home.copy(ALBUM, "a.gba").write(DATABASE, fixture());
    Connection::open(home.path(DATABASE)).unwrap().pragma_update(None, "user_version", 2).unwrap();
    let before = fs::read(home.path(DATABASE)).unwrap();
    assert!(home.messages(&["add", "a.gba"], 1).contains("a later gaxdeck"));
    assert!(fs::read(home.path(DATABASE)).unwrap() == before);
    assert_eq!(fs::read_dir(home.path("config")).unwrap().count(), 1);
}

#[test]
fn programs_that_start_together_lose_nothing_and_list_nothing_twice() {
    let home = Home::new();
    home.copy(ALBUM, "shared.gba");
    thread::scope(|scope| {
        for name in ["a.gba", "b.gba", "c.gba", "d.gba"] {
            let home = home.copy(ALBUM, name);
            scope.spawn(move || home.messages(&["add", "shared.gba", name], 0));
        }
    });
    assert_eq!(home.names(), ["a", "b", "c", "d", "shared"]);
}

#[cfg(target_os = "linux")]
#[test]
fn it_lies_in_the_platforms_data_folder() {
    let home = Home::new();
    let mut command = home.copy(ALBUM, "a.gba").gaxdeck(&["library", "add", "a.gba"]);
    command.env_remove("GAXDECK_CONFIG").env("XDG_CONFIG_HOME", home.path("config"));
    command.env("XDG_DATA_HOME", home.path("data")).assert().success();
    assert!(home.path("data/gaxdeck/library.sqlite").is_file());
}

#[test]
fn a_few_bad_bytes_anywhere_never_leave_the_library_unusable() {
    const PLACES: usize = 12;
    let sound = fixture();
    let texts = ["without_music", "\"queue", "pass_frames", "is_listed", "Title/UI"];
    let find = |text: &str| sound.windows(text.len()).position(|bytes| bytes == text.as_bytes());
    let spread = (1..=PLACES).map(|place| place * sound.len() / (PLACES + 1));
    for start in spread.chain(texts.into_iter().map(|text| find(text).unwrap())) {
        let mut bytes = sound.clone();
        bytes[start..start + 3].copy_from_slice(b"\xFF\"x");
        let home = Home::new();
        home.write(DATABASE, bytes).copy(ALBUM, "a.gba").add("a.gba");
        assert!(home.names().contains(&"a".into()), "at {start}");
    }
}
