//! Folders and archives of many games.

use gaxdeck::game::{Game, OpenOptions};
use serde_json::json;

use crate::build::{Folder, album, library, minigsf, open, sample, zip};
use crate::support::{error_of, gaxdeck, stdout_of, vector};
use crate::{assert_says, column, info_text, json_lines, rendered};

const MEMBERS: [&str; 5] = [
    "a.gba",
    "B.zip/one.gba",
    "B.zip/two.gax",
    "sets/set.zip/Album (GBA)/AGB-ZGXE-USA.gsflib",
    "z.gba",
];

fn collection() -> Folder {
    let folder = Folder::new();
    folder.add("a.gba", album());
    folder.add("B.zip", zip([("two.gax", sample("music.gax")), ("one.gba", album())]));
    folder.add("notes.txt", "not a game");
    folder.add("other.gba", &album()[..0xC0]);
    folder.add("sets/set.zip", sample("set.zip"));
    folder.add(".trash/old.gba", album());
    folder.add("z.gba", sample("two-games.gba"));
    folder
}

#[test]
fn a_folder_gets_one_line_for_each_game_in_the_order_of_names() {
    let folder = collection();
    let text = stdout_of(gaxdeck().current_dir(folder.path()).args(["info", "."]));
    insta::assert_snapshot!(String::from_utf8(text).unwrap().replace('\\', "/"), @"
    Code  Driver      Songs   Length  Effects  File
    ZGXE  3.01            6     0:47        6  ./a.gba (a)
    ZGXE  3.01            6     0:47        6  ./B.zip/one.gba (one)
    -     3.05            6     0:47        0  ./B.zip/two.gax (two; driver not verified)
    -     -               -        -        -  ./other.gba: no GAX music or effects were found, and no GAX banner
    ZGXE  3.01            2     0:14        0  ./sets/set.zip/Album (GBA)/AGB-ZGXE-USA.gsflib (Album (GBA))
    ZGXE  2.01D,3.01     23     1:32        6  ./z.gba (z)
    ");
    assert_eq!(info_text(folder.path(), &["--all"]).matches("\nSongs ").count(), MEMBERS.len());
}

#[test]
fn a_bad_file_fails_the_run_but_does_not_end_it() {
    let folder = collection();
    folder.add("bad.gsf", sample("broken/bad-crc.gsf"));
    let run = gaxdeck().args(["info", "--json"]).arg(folder.path()).assert().code(1);
    assert_eq!(column(&json_lines(&run.get_output().stdout), "member"), json!(MEMBERS));
    assert_says(
        String::from_utf8_lossy(&run.get_output().stderr),
        &["bad.gsf: ", "other.gba: no GAX"],
    );
}

#[test]
fn several_files_are_listed_in_turn_past_a_bad_one() {
    let files = ["album.gba", "absent", "fx.gax"];
    let run = gaxdeck()
        .current_dir(vector("containers"))
        .args(["info", "--json"])
        .args(files)
        .assert()
        .code(1);
    assert_eq!(
        column(&json_lines(&run.get_output().stdout), "file"),
        json!(["album.gba", "fx.gax"])
    );
}

#[test]
fn roms_without_gax_data_get_one_line_in_all() {
    let folder = Folder::new();
    folder.add("game.gba", album());
    for number in 0..5 {
        folder.add(format!("{number}.gba"), &album()[..0xC0]);
    }
    let mut command = gaxdeck();
    command.current_dir(folder.path()).args("render . --all --frames 1 -o out".split(' '));
    let messages =
        String::from_utf8(command.assert().success().get_output().stderr.clone()).unwrap();
    assert_eq!(messages.matches("no GAX").count(), 1, "{messages}");
    assert_says(messages, &["5 files"]);
    assert!(folder.path().join("out/01 meadow.wav").exists());
}

#[test]
fn several_albums_get_folders_named_after_their_games() {
    let folder = Folder::new();
    for (place, tags) in [("a", "game=Moon Llama"), ("b", "game=Moon Llama"), ("Pebble Knight", "")]
    {
        folder.add(format!("{place}/AGB-ZGXE-USA.gsflib"), library());
        let tags = format!("{tags}\n_lib=AGB-ZGXE-USA.gsflib");
        folder.add(format!("{place}/Dawn.minigsf"), minigsf(2, tags));
    }
    let mut files = rendered(folder.path(), &[".", "--all"]);
    files.retain(|file| file.ends_with("Dawn"));
    assert_eq!(files, ["Moon Llama/01 Dawn", "Moon Llama (b)/01 Dawn", "Pebble Knight/01 Dawn"]);
}

#[test]
fn every_kind_of_file_opens_from_bytes() {
    let from_bytes = |name: &str, bytes| {
        let neighbours = |path: &std::path::Path| (path == "here/set.gsflib").then(library);
        Game::from_bytes(name, bytes, neighbours, &OpenOptions::default())
    };
    for name in ["album.gba", "whole.gsf", "music.gax", "data.gob", "music.o", "rom.zip"] {
        assert_eq!(from_bytes("x", sample(name)).unwrap().tracks().len(), 6, "{name}");
    }
    assert_eq!(from_bytes("here/x", minigsf(3, "")).unwrap().selected().unwrap().number, 4);
    assert_says(from_bytes("there/x", minigsf(3, "")).unwrap_err(), &["is missing"]);
}

#[test]
fn hundreds_of_games_come_in_order() {
    let folder = Folder::new();
    let (names, image): (Vec<_>, _) =
        ((1..300).map(|number| format!("{number}.gba")).collect(), album());
    for name in &names {
        folder.add(name, &image);
    }
    let games = Game::open_all(folder.path(), &OpenOptions::default()).unwrap();
    let found: Vec<_> =
        games.map(|game| game.unwrap().member().unwrap().display().to_string()).collect();
    assert_eq!(found, names);
}

#[test]
fn one_game_of_several_has_to_be_chosen() {
    let folder = collection();
    let error = error_of(gaxdeck().arg("speech").arg(folder.path()));
    assert_says(error, &["several games", "`a.gba`", "--member"]);
    let with = |member: &str| {
        let mut options = OpenOptions::default();
        options.member = Some(member.into());
        Game::open(folder.path(), &options)
    };
    for member in MEMBERS {
        let game = with(member).unwrap().reopen().unwrap();
        assert_eq!(game.member().unwrap(), member);
    }
    assert_eq!(with("sets").unwrap().tracks()[0].title, "Meadow");
    assert_says(with("b.zip").unwrap_err(), &["several games"]);
    assert_says(with("c.gba").unwrap_err(), &["no member `c.gba`"]);
}

#[test]
fn a_project_opens_as_one_game_alone_or_among_others() {
    let folder = Folder::new();
    let (rom, project) = (folder.add("a.gba", album()), folder.path().join("b"));
    let table = folder.add("table.toml", "[effects.rows]\n7 = { bank = 3 }\n");
    gaxdeck()
        .arg("unpack")
        .arg(rom)
        .arg("-o")
        .arg(&project)
        .arg("--profile")
        .arg(table)
        .assert()
        .success();

    let all = json_lines(&stdout_of(gaxdeck().args(["info", "--json"]).arg(folder.path())));
    assert_eq!(column(&all, "container"), json!(["cartridge", "project"]));
    assert_eq!(column(&all[0]["songs"], "frames"), column(&all[1]["songs"], "frames"));

    let table_of = |game: Game| game.profile().effects().read(game.image()).unwrap().unwrap();
    let with = |text: &str, file: &std::path::Path| {
        let mut options = OpenOptions::default();
        options.profile = Some(folder.add("chosen.toml", text));
        table_of(Game::open(file, &options).unwrap())
    };
    let (own, other) = ("[effects.rows]\n7 = { bank = 3 }\n", "[effects.rows]\n7 = { bank = 5 }\n");
    let rom = folder.path().join("a.gba");
    assert_eq!(table_of(open(project.join("project.toml")).unwrap()), with(own, &rom));
    assert_eq!(with(other, &project), with(other, &rom));
}
