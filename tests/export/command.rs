//! `gaxdeck export`.

use std::path::Path;

use assert_cmd::Command;

use crate::support::{error_of, gaxdeck, stdout_of, vector};

fn export(format: &str, file: &str, output: impl AsRef<Path>) -> Command {
    let mut command = gaxdeck();
    command.args(["export", format]).arg(vector(file)).arg("-o").arg(output.as_ref());
    command
}

#[test]
fn all_writes_a_file_for_each_song_and_one_soundfont_for_the_bank() {
    let folder = tempfile::tempdir().unwrap();
    for format in ["midi", "sf2"] {
        export(format, "gax3/soundtrack.gba", folder.path()).arg("--all").assert().success();
    }
    assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 12);
    assert!(folder.path().join("05 boss_ iron heron.mid").is_file());
}

fn names_in(folder: &Path) -> Vec<String> {
    let entries = std::fs::read_dir(folder).unwrap();
    let mut names: Vec<_> =
        entries.map(|it| it.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

/// The names, without extension, of the files that have `extension`.
fn stems_in(folder: &Path, extension: &str) -> Vec<String> {
    let names = names_in(folder);
    names.iter().filter_map(|name| name.strip_suffix(extension)).map(str::to_owned).collect()
}

#[test]
fn midi_files_are_named_as_renderings_are_and_come_with_their_soundfont() {
    let folder = tempfile::tempdir().unwrap();
    export("midi", "containers/trimmed", folder.path()).arg("--all").assert().success();
    let mut render = gaxdeck();
    render.arg("render").arg(vector("containers/trimmed")).args(["--all", "--frames", "1", "-o"]);
    render.arg(folder.path()).assert().success();
    let stems = stems_in(folder.path(), ".mid");
    assert_eq!(stems, stems_in(folder.path(), ".wav"));
    assert_eq!(stems[..2], ["01 Meadow", "02 The End"]);
    assert_eq!(stems_in(folder.path(), ".sf2").len(), 1);
}

#[test]
fn several_chosen_songs_go_into_a_folder() {
    let folder = tempfile::tempdir().unwrap();
    let output = folder.path().join("new");
    export("xm", "containers/album.gba", &output).args(["--song", "1,3-4"]).assert().success();
    assert_eq!(stems_in(&output, ".xm").len(), 3);
}

#[test]
fn a_name_that_promises_another_kind_of_file_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    for (format, name, choice, advice) in [
        ("midi", "a.wav", "--song=1", "gaxdeck render"),
        ("xm", "a.MID", "--song=1", "gaxdeck export midi"),
        ("sf2", "a.xm", "--song=1", "gaxdeck export xm"),
        ("midi", "a.mid", "--all", "folder"),
        ("samples", "a.zip", "--all", "folder"),
    ] {
        let mut command = export(format, "containers/album.gba", folder.path().join(name));
        let output = command.arg(choice).assert().code(2).get_output().clone();
        let message = String::from_utf8(output.stderr).unwrap();
        assert!(message.contains(advice), "{message}");
    }
    assert_eq!(names_in(folder.path()), [""; 0]);
}

#[test]
fn the_game_itself_is_never_the_output() {
    let folder = tempfile::tempdir().unwrap();
    let game = folder.path().join("game");
    let bytes = std::fs::read(vector("containers/album.gba")).unwrap();
    std::fs::write(&game, &bytes).unwrap();
    let mut command = gaxdeck();
    command.args(["export", "midi", "--song", "1", "--force"]).arg(&game).arg("-o").arg(&game);
    command.assert().code(1);
    assert!(std::fs::read(&game).unwrap() == bytes);
}

#[test]
fn skip_existing_finishes_a_batch_and_keeps_what_is_there() {
    for (format, kept, lost) in [("xm", 0, 1), ("samples", 1, 0)] {
        let folder = tempfile::tempdir().unwrap();
        let mut command = export(format, "containers/album.gba", folder.path());
        command.arg("--all").assert().success();
        let names = names_in(folder.path());
        let [kept, lost] = [kept, lost].map(|index| folder.path().join(&names[index]));
        std::fs::write(&kept, "mine").unwrap();
        if lost.is_dir() { std::fs::remove_dir_all(&lost) } else { std::fs::remove_file(&lost) }
            .unwrap();
        command.arg("--skip-existing").assert().success();
        assert_eq!(names_in(folder.path()), names);
        assert_eq!(std::fs::read(kept).unwrap(), b"mine");
    }
}

#[test]
fn the_file_can_go_to_standard_output_and_the_losses_go_to_standard_error() {
    let mut command = export("xm", "gax3/soundtrack.gba", "-");
    let output = command.args(["--song", "2"]).output().unwrap();
    assert!(output.stdout.starts_with(b"Extended Module: harbour town"));
    assert!(String::from_utf8(output.stderr).unwrap().contains("warning: the song's echo"));
}

#[test]
fn one_of_several_songs_must_be_chosen_unless_the_file_chooses() {
    export("midi", "gax3/soundtrack.gba", "-").assert().code(2);
    assert!(
        stdout_of(&mut export("midi", "containers/set/meadow.minigsf", "-")).starts_with(b"MThd")
    );
}

#[test]
fn nothing_is_written_if_one_file_would_be_replaced_without_force() {
    let folder = tempfile::tempdir().unwrap();
    let index = folder.path().join("index.csv");
    std::fs::write(&index, "mine").unwrap();
    let mut command = export("samples", "containers/album.gba", folder.path());
    assert!(error_of(&mut command).contains("--force"));
    assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 1);
    command.arg("--force").assert().success();
    assert!(std::fs::read_to_string(index).unwrap().starts_with("file,length,rate"));
}
