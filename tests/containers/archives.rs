//! Archives, and compressed files.

use std::collections::HashSet;
use std::io::{Cursor, Write};
use std::path::{Path, PathBuf};

use serde_json::json;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use crate::build::{
    COMPRESSIONS, FREE, Folder, ROM, album, compressed, gsf, library, minigsf, open, sample, tar,
    words, zip,
};
use crate::support::{error_of, gaxdeck, json_of, stdout_of, vector};
use crate::{assert_says, column, info, info_error, info_in, json_lines};

/// These were written by other programs, most by 7-Zip.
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
    let crcs = column(&found, "crc32");
    assert_eq!(crcs.as_array().unwrap().iter().collect::<HashSet<_>>().len(), 5);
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

fn assert_is_the_album(file: impl AsRef<Path>) {
    assert_eq!(open(&file).unwrap().image().bytes(), album(), "{}", file.as_ref().display());
}

#[test]
fn a_zip_opens_whatever_its_method_and_its_kind_of_directory() {
    for name in ["deflate64.zip", "lzma.zip", "zip64.zip"] {
        assert_is_the_album(seven_zip(name));
    }
    let folder = Folder::new();
    for method in [CompressionMethod::Bzip2, CompressionMethod::Zstd] {
        let mut writer = ZipWriter::new(Cursor::new(Vec::new()));
        writer
            .start_file("a.gba", SimpleFileOptions::default().compression_method(method))
            .unwrap();
        writer.write_all(&album()).unwrap();
        assert_is_the_album(folder.add("a.zip", writer.finish().unwrap().into_inner()));
    }
    // A split archive that needed only one part starts with a mark of that.
    for mark in [b"PK\x07\x08", b"PK00"] {
        let mut file = Cursor::new(mark.to_vec());
        file.set_position(4);
        let mut writer = ZipWriter::new(file);
        writer.start_file("a.gba", SimpleFileOptions::default()).unwrap();
        writer.write_all(&album()).unwrap();
        assert_is_the_album(folder.add("a.zip", writer.finish().unwrap().into_inner()));
    }
}

#[test]
fn a_compressed_file_opens_as_what_it_holds() {
    let folder = Folder::new();
    let in_tar = tar([(format!("{}/a.gba", "long".repeat(40)), album())]);
    assert_is_the_album(folder.add("a.tar", &in_tar));
    for kind in COMPRESSIONS {
        let halves =
            album().chunks(30_000).flat_map(|half| compressed(kind, half)).collect::<Vec<_>>();
        let file = folder.add(format!("Llama.gba.{kind}"), &halves);
        assert_is_the_album(&file);
        assert_eq!(open(&file).unwrap().name(), "Llama");
        assert_is_the_album(folder.add(format!("a.tar.{kind}"), compressed(kind, &in_tar)));
        assert_says(
            open(folder.add("cut", &halves[..halves.len() - 9])).unwrap_err(),
            &["cut short"],
        );
    }
}

#[test]
fn a_tar_that_is_cut_short_or_damaged_under_its_compression_says_so() {
    let folder = Folder::new();
    let whole = tar([("a.gba", album())]);
    assert_says(open(folder.add("a.tar", &whole[..30_000])).unwrap_err(), &["cut short"]);
    let mut packed = compressed("gz", &whole);
    let checksum = packed.len() - 8;
    packed[checksum] ^= 1;
    assert_says(open(folder.add("a.tgz", packed)).unwrap_err(), &["damaged"]);
}

#[test]
fn an_archive_in_an_archive_opens_and_can_be_opened_again() {
    let folder = Folder::new();
    let set = std::fs::read(seven_zip("trimmed.7z")).unwrap();
    let pack = zip([("sets.tgz", compressed("gz", &tar([("set.7z", set)])))]);
    let file = folder.add("pack.zip", pack);
    assert_eq!(info(&file)["songs"], info(vector("containers/trimmed"))["songs"]);
    let game = open(&file).unwrap();
    assert!(game.member().unwrap().starts_with("sets.tgz/set.7z"));
    assert_eq!(game.reopen().unwrap().tracks()[1].title, "The End");
}

#[test]
fn archives_nest_four_deep_and_no_deeper() {
    let folder = Folder::new();
    let four = (0..4).fold(album(), |inner, _| zip([("a", inner)]));
    assert_is_the_album(folder.add("a.zip", &four));
    let five = zip([("a", four.clone()), ("b", four)]);
    let error = open(folder.add("a.zip", five)).unwrap_err();
    assert_says(error, &["depth limit of 4"]);
}

#[test]
fn a_member_is_found_by_its_name_in_any_archive_of_a_folder() {
    let folder = Folder::new();
    folder.add("roms/Album (Europe).zip", zip([("Album (Europe).gba", album())]));
    folder.add("roms/Broken.zip", &sample("rom.zip")[..999]);
    folder.add("roms/Two.zip", zip([("Two.gba", sample("two-games.gba"))]));
    for name in
        ["album (europe).GBA", "Album (Europe).zip/Album (Europe).gba", "Album (Europe).zip"]
    {
        let found = info_in(folder.path(), &[".", "--member", name]);
        let member = "roms/Album (Europe).zip/Album (Europe).gba";
        assert_eq!(column(&found, "member"), json!([member]));
    }
    let mut command = gaxdeck();
    command.arg("info").arg(folder.path()).args(["--member", "absent.gba"]);
    assert_says(error_of(&mut command), &["no member `absent.gba`"]);
}

#[test]
fn notes_pictures_and_recordings_change_nothing() {
    let music = || vec![("set.gsflib", library()), ("01.minigsf", minigsf(1, "title=Tune"))];
    let notes = b"This game uses the GAX Sound Engine 3.01 driver.\r\n";
    let mut all = music();
    all.extend([
        ("notes.txt", notes.to_vec()),
        ("README", notes.to_vec()),
        ("about", b"PSF files need a player.".to_vec()),
        // Its fourth byte is that of a cartridge.
        ("tracks", b"\xD2\xF0\xE5\xEA\xE8: 1".to_vec()),
        ("rom.txt", album()),
        ("._01.minigsf", vec![0, 5, 0x16, 7]),
        ("cover", b"\x89PNG\r\n\x1a\n\0\0".to_vec()),
        ("scans.zip", zip([("front.jpg", vec![1; 9])])),
        ("dump.bin", [&[0; 9], &notes[..]].concat()),
    ]);
    let folder = Folder::new();
    let clean = info(folder.add("clean.zip", zip(music())));
    for (name, bytes) in &all {
        folder.add(format!("set/{name}"), bytes);
    }
    // A recording that is larger than any limit, and takes no room.
    for (name, recording, len) in
        [("set.zip", "longplay.wav", 3 << 30), ("raw.zip", "longplay", 70 << 20)]
    {
        let mut archive = zip(all.iter().cloned().chain([(recording, vec![0; 1 << 16])]));
        let directory_entry = memchr::memmem::rfind(&archive, b"PK\x01\x02").unwrap();
        archive[directory_entry + 24..][..4].copy_from_slice(&words(&[len]));
        folder.add(name, archive);
    }
    folder.add("set.tgz", compressed("gz", &tar(all)));
    for name in ["set", "set.zip", "raw.zip", "set.tgz"] {
        let mut command = gaxdeck();
        let run = command.args(["info", "--json"]).arg(folder.path().join(name)).assert();
        let found = json_lines(&run.success().stderr("").get_output().stdout);
        assert_eq!(column(&found, "songs"), json!([clean["songs"]]), "{name}");
    }
}
