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
