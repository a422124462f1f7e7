//! Zip and 7z.

use std::path::{Path, PathBuf};

use serde_json::json;

use crate::build::{FREE, Folder, ROM, album, gsf, open, sample, zip};
use crate::support::{gaxdeck, json_of, stdout_of, vector};
use crate::{assert_says, column, info, info_error, json_lines};

/// These were written by 7-Zip.
pub(crate) fn seven_zip(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/containers/data").join(name)
}

#[test]
fn a_solid_7z_holds_the_same_album_as_its_folder() {
    assert_eq!(info(seven_zip("trimmed.7z"))["songs"], info(vector("containers/trimmed"))["songs"]);
}

#[test]
fn a_7z_too_large_to_keep_in_memory_still_yields_every_member() {
    let output = stdout_of(gaxdeck().args(["info", "--json"]).arg(seven_zip("five-padded.7z")));
    let found = json_lines(&output);
    assert_eq!(column(&found, "member"), json!(["1.gba", "2.gba", "3.gba", "4.gba", "5.gba"]));
    assert_eq!(column(&found, "name"), json!(["GAME 1", "GAME 2", "GAME 3", "GAME 4", "GAME 5"]));
}

#[test]
fn a_locked_archive_says_so() {
    for name in ["locked.7z", "locked.zip"] {
        assert_says(info_error(seven_zip(name)), &[name, "password"]);
    }
}

#[test]
fn a_damaged_archive_says_so() {
    let folder = Folder::new();
    for whole in [sample("rom.zip"), std::fs::read(seven_zip("trimmed.7z")).unwrap()] {
        assert_says(info_error(folder.add("cut", &whole[..whole.len() / 2])), &["cut short"]);
        let mut flipped = whole.clone();
        flipped[whole.len() / 2] ^= 0x10;
        assert_says(open(folder.add("flipped", flipped)).unwrap_err(), &["damaged"]);
    }
}

#[test]
fn clutter_in_an_archive_is_passed_over_in_silence() {
    let members = [
        ("__MACOSX/._a.gba", album()),
        ("a.gba", album()),
        ("a.m3u", b"a.gba\n".into()),
        ("b", Vec::new()),
    ];
    let folder = Folder::new();
    let output = gaxdeck()
        .args(["info", "--json"])
        .arg(folder.add("a.zip", zip(members)))
        .assert()
        .success()
        .stderr("");
    assert_eq!(column(&json_lines(&output.get_output().stdout), "member"), json!(["a.gba"]));
}

#[test]
fn a_library_is_never_looked_for_outside_its_archive() {
    let folder = Folder::new();
    folder.add("album.gsflib", gsf(ROM, &album(), ""));
    for library in ["album.gsflib", "../album.gsflib"] {
        let archive = zip([("song.minigsf", gsf(FREE, &[0], &format!("_lib={library}")))]);
        assert_says(
            info_error(folder.add("set.zip", archive)),
            &[library, "is missing", "set.zip"],
        );
    }
}

#[test]
fn a_members_name_cannot_point_outside() {
    let folder = Folder::new();
    for name in ["../../up.gba", "/up.gba", r"C:\..\up.gba"] {
        let archive = folder.add("a.zip", zip([(name, album())]));
        assert_eq!(open(&archive).unwrap().location(), archive.join("up.gba"));
    }
}

#[test]
fn a_minigsf_in_an_archive_can_be_opened_by_itself() {
    let mut command = gaxdeck();
    command
        .args(["info", "--json", "--member", "02 the end.minigsf"])
        .arg(vector("containers/set.zip"));
    let found = json_of(&mut command);
    assert_eq!(found["selected_song"], "0x08008850");
    assert_eq!(found["member"], "Album (GBA)/02 The End.minigsf");
}

#[test]
fn an_archive_in_an_archive_is_named_and_left_shut() {
    let nested = zip([("inner.zip", sample("rom.zip"))]);
    assert_says(
        info_error(Folder::new().add("outer.zip", nested)),
        &["inner.zip", "unpack it first"],
    );
}
