//! Files and profiles that change behind the library's back.

use std::fs;

use crate::home::{ALBUM, Home, OTHER_GAME, songs, titles};

#[test]
fn only_files_that_are_new_or_have_changed_are_read() {
    let home = Home::new();
    home.copy(ALBUM, "roms/a.gba").copy_set("roms/set").write_rom_without_gax("roms/other.gba");
    home.write("roms/broken.zip", b"PK\x03\x04 and no more");
    assert!(home.messages(&["add", "roms"], 1).contains("4 files read"));
    assert!(home.messages(&["add", "roms"], 1).contains("0 files read"));
    assert_eq!(home.messages(&["list"], 0), "");

    // Were it read again, it would have no songs.
    let file = fs::File::options().write(true).open(home.path("roms/a.gba")).unwrap();
    let before = file.metadata().unwrap();
    home.write_rom_without_gax("roms/a.gba");
    file.set_modified(before.modified().unwrap()).unwrap();
    assert_eq!(songs(&home.search(&["a.gba"])[0]).len(), 6);

    home.copy(ALBUM, "roms/other.gba").copy(OTHER_GAME, "roms/new.gba");
    assert_eq!(home.games().len(), 4);
}

#[test]
fn an_unplugged_disk_is_missing_and_comes_back_without_being_read() {
    let home = Home::new();
    home.copy(ALBUM, "disk/a.gba").write_rom_without_gax("disk/other.gba").add("disk");
    home.rename("disk", "drawer");
    assert_eq!(home.names(), ["a?"]);
    assert_eq!(songs(&home.games()[0]).len(), 6);
    home.rename("drawer", "disk");
    assert!(home.add("disk").contains("0 files read"));
    assert_eq!(home.names(), ["a"]);
}

#[test]
fn a_missing_game_can_be_removed() {
    let home = Home::new();
    home.copy(ALBUM, "disk/a.gba").add("disk");
    home.rename("disk", "drawer");
    assert_eq!(home.messages(&["remove", "disk"], 0), "Removed 1 game\n");
}

#[test]
fn a_game_that_is_moved_or_renamed_keeps_its_place_in_playlists() {
    let home = Home::new();
    home.copy(ALBUM, "old/a.gba").copy_set("old/set").add("old");
    home.make_playlist(&["old/a.gba::GAX,1", "old/set/02 The End.minigsf"]);
    home.rename("old/a.gba", "old/b.gba");
    assert_eq!(home.titles_in_playlist(), ["meadow", "The End"]);
    home.rename("old", "new");
    home.add("new");
    home.rename("new/set/02 The End.minigsf", "new/set/00 Finale.minigsf");
    assert_eq!(home.names(), ["b", "set"]);
    assert_eq!(home.titles_in_playlist(), ["meadow", "Finale"]);
}

#[test]
fn a_copy_of_a_game_on_an_unplugged_disk_does_not_hide_it_when_it_is_back() {
    let home = Home::new();
    home.copy(ALBUM, "disk/a.gba").add("disk");
    home.rename("disk", "drawer");
    home.copy(ALBUM, "copy.gba").add("copy.gba");
    home.rename("drawer", "disk");
    assert_eq!(home.names(), ["a", "copy"]);
}

#[test]
fn two_minigsfs_of_one_song_are_two_songs() {
    let home = Home::new();
    home.copy_set("set").copy("containers/trimmed/01 Meadow.minigsf", "set/03 Encore.minigsf");
    home.make_playlist(&["set/03 Encore.minigsf"]);
    fs::remove_file(home.path("set/01 Meadow.minigsf")).unwrap();
    home.copy("containers/trimmed/01 Meadow.minigsf", "set/00 Prelude.minigsf");
    let games = home.games();
    let lists: Vec<_> = songs(&games[0]).iter().map(|song| song["playlists"].to_string()).collect();
    assert_eq!(lists, ["[]", "[]", r#"["mine"]"#]);
}

#[test]
fn a_song_of_a_project_is_known_again_after_others_are_put_before_it() {
    let home = Home::new();
    home.gaxdeck(&["unpack", "demo:lantern-bay", "-o", "bay"]).assert().success();
    home.add("bay/project.toml");
    home.make_playlist(&["bay::GAX,2"]);
    let title = home.titles_in_playlist();
    assert_eq!(title, ["Low Tide Shuffle"]);

    let manifest = fs::read_to_string(home.path("bay/project.toml")).unwrap();
    home.write("bay/new.song", "title = 'New'\n[pattern a]\n00 | C-4 01 ... |\n");
    home.write("bay/project.toml", manifest.replace("songs = [", "songs = ['new.song',"));
    assert!(titles(&home.games()[0]).contains(&"New".into()));
    assert_eq!(home.titles_in_playlist(), title);

    home.write("bay/new.song", "a mistake");
    assert_eq!(home.titles_in_playlist(), title);
    assert_eq!(home.names(), ["Lantern Bay"]);
}

#[test]
fn a_profile_shows_when_it_is_made_changed_or_deleted_and_only_its_game_is_read() {
    let home = Home::new();
    home.copy(ALBUM, "roms/a.gba").copy(OTHER_GAME, "roms/b.gba").add("roms");
    let first_title = || titles(&home.search(&["a.gba"])[0]).swap_remove(0);
    for title in ["One", "Two"] {
        let profile = format!("format = 1\ncode = 'ZGXE'\n[songs.names]\n1 = '{title}'");
        home.write("config/profiles/a.toml", profile);
        assert!(home.add("roms").contains("1 file read"));
        assert_eq!(first_title(), title);
    }
    fs::remove_file(home.path("config/profiles/a.toml")).unwrap();
    assert_eq!(first_title(), "meadow");
}

#[test]
fn a_game_that_a_broken_profile_kept_out_joins_when_that_is_mended() {
    let home = Home::new();
    home.copy(ALBUM, "roms/a.gba")
        .write("config/profiles/a.toml", "format = 1\ncode = 'ZGXE'\nname =");
    assert!(home.messages(&["add", "roms"], 1).contains("a.toml"));
    home.write("config/profiles/a.toml", "format = 1\ncode = 'ZGXE'\nname = 'Mended'");
    assert_eq!(home.names(), ["Mended"]);
}

#[test]
fn a_gsf_is_listed_once_when_a_library_turns_up_in_the_folder_above() {
    let home = Home::new();
    home.copy("containers/whole.gsf", "music/single/whole.gsf").add("music");
    home.copy_set("music");
    assert_eq!(home.games().len(), 2);
}
