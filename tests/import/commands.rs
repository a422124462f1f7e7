//! `import` on the command line.

use std::fs;

use assert_cmd::Command;
use tempfile::TempDir;

use crate::modules::{Format, Tune};
use crate::support::{error_of, gaxdeck, json_of, vector};

fn folder_with(name: &str, file: &[u8]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join(name), file).unwrap();
    folder
}

fn run(folder: &TempDir, arguments: &str) -> Command {
    let mut command = gaxdeck();
    command.current_dir(folder.path()).args(arguments.split(' '));
    command
}

fn titles(folder: &TempDir, file: &str) -> Vec<String> {
    let info = json_of(run(folder, "info --json").arg(file));
    let mut songs = info["songs"].as_array().unwrap().clone();
    songs.sort_by_key(|song| song["number"].as_u64());
    songs.iter().map(|song| song["title"].as_str().unwrap().into()).collect()
}

#[test]
fn a_song_is_added_to_a_project_which_otherwise_stays_as_it_was_written() {
    let folder = folder_with("one.xm", &Tune::of("0 | C-4 2").file(Format::Xm));
    let untitled = Tune { title: "", ..Tune::of("0 | C-4 2") };
    fs::write(folder.path().join("Två 歌.dat"), untitled.file(Format::It)).unwrap();
    run(&folder, "import one.xm -o p").assert().success();
    let manifest = folder.path().join("p/project.toml");
    fs::write(&manifest, "# mine\nformat = 1\nsongs = [\n  'songs/one.song',\n]\n").unwrap();
    run(&folder, "import -o p").arg("Två 歌.dat").assert().success();
    assert_eq!(titles(&folder, "p"), ["Test", "Två Ge"]);
    let listed =
        "# mine\nformat = 1\nsongs = [\n  'songs/one.song',\n  \"songs/två-歌.song\",\n]\n";
    assert_eq!(fs::read_to_string(&manifest).unwrap(), listed);

    assert!(error_of(&mut run(&folder, "import one.xm -o p")).contains("already exists (--force"));
    run(&folder, "import one.xm -o p --force").assert().success();
    assert_eq!(fs::read_to_string(&manifest).unwrap(), listed);
}

#[test]
fn a_song_for_a_game_fits_it_and_replaces_the_song_that_was_named() {
    let cells = "| C-4 1 ".repeat(12);
    let wide = Tune { channels: 12, rows: 8, ..Tune::of(&format!("0 {cells}")) };
    for (game, title, index, channels) in
        [("moon-llama", "Boss", 3, 6), ("turbo-turnip", "Credits", 1, 10)]
    {
        let folder = folder_with("wide.xm", &wide.file(Format::Xm));
        fs::copy(vector(&format!("games/{game}.gba")), folder.path().join("game.gba")).unwrap();
        let mut expected = titles(&folder, "game.gba");
        run(&folder, "import wide.xm -o p --for game.gba --replaces").arg(title).assert().success();
        let song = &json_of(&mut run(&folder, "info p --json"))["songs"][0];
        assert_eq!(song["channels"], channels);
        let packed = run(&folder, "pack p --into game.gba -o new.gba").assert().success();
        assert!(!String::from_utf8_lossy(&packed.get_output().stderr).contains("clips"));
        expected[index] = "Test".into();
        expected.sort();
        let mut found = titles(&folder, "new.gba");
        found.sort();
        assert_eq!(found, expected);
    }
}

#[test]
fn what_is_no_module_is_refused_and_leaves_no_folder() {
    let folder = folder_with("notes.mod", "These are notes.\n".repeat(200).as_bytes());
    let error = error_of(&mut run(&folder, "import notes.mod -o p"));
    assert!(error.contains("notes.mod: expected a whole XM, MOD, S3M or IT module"), "{error}");
    assert!(!folder.path().join("p").exists());
}

#[test]
fn first_imports_at_the_same_time_all_join_the_project() {
    let folder = tempfile::tempdir().unwrap();
    std::thread::scope(|scope| {
        for name in ["a.xm", "b.xm", "c.xm", "d.xm"] {
            fs::write(folder.path().join(name), Tune::of("0 | C-4 2").file(Format::Xm)).unwrap();
            let mut command = run(&folder, &format!("import {name} -o p"));
            scope.spawn(move || command.assert().success());
        }
    });
    assert_eq!(titles(&folder, "p").len(), 4);
}

#[test]
fn in_the_games_own_project_the_replaced_song_is_not_added_again() {
    let folder = folder_with("one.xm", &Tune::of("0 | C-4 2").file(Format::Xm));
    fs::copy(vector("games/moon-llama.gba"), folder.path().join("game.gba")).unwrap();
    for line in [
        "unpack game.gba -o p",
        "import one.xm -o p --for game.gba --replaces Boss",
        "pack p --into game.gba -o new.gba",
    ] {
        run(&folder, line).assert().success();
    }
    assert_eq!(titles(&folder, "new.gba"), ["Map", "Up the Hill", "Night Shift", "Test", "Title"]);
}
