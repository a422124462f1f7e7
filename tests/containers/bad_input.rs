//! Files that cannot be played, and files over a limit.

use std::path::Path;

use flate2::{Compress, Compression, FlushCompress};

use crate::archives::seven_zip;
use crate::build::{Folder, ROM, SONGS, album, compressed, poke, psf, sample, words, zip};
use crate::support::{error_of, gaxdeck, vector};
use crate::{assert_says, info, info_error, info_text};

#[test]
fn each_unplayable_file_gets_one_line_with_its_name_and_cause() {
    let folder = Folder::new();
    let other_driver = [&album()[..0xC0], b"Smsh"].concat();
    let cases: [(&[u8], &str); 12] = [
        (b"", "is empty"),
        (b"just some text", "this is text"),
        (b"\n<!doctype html>\n<html>", "this is a web page"),
        (&[0; 999], "no GAX music or effects were found, and no GAX banner"),
        (b"%PDF-1.4\n", "PDF"),
        (&album()[..0x1000], "banner of GAX 3.01"),
        (&other_driver, "MP2K"),
        (b"Rar!\x1A\x07\x01\0", "RAR archive; unpack it first"),
        (b"RIFF\0\0\0\0WAVE", "WAV"),
        (b"GAX!\0\0\0\0", "lists no song"),
        (&sample("music.gax")[..0x7000], "cut short"),
        (&sample("data.gob")[..0x1000], "cut short"),
    ];
    for (bytes, cause) in cases {
        assert_says(info_error(folder.add("input", bytes)), &["input: ", cause]);
    }
    assert_says(info_error(folder.path().join("absent")), &["absent: "]);
    assert_says(info_error(Folder::new().path()), &["no GAX music"]);
}

#[test]
fn what_is_not_read_is_never_said_to_hold_no_music() {
    let folder = Folder::new();
    folder.add("a.rar", b"Rar!\x1A\x07\x01\0");
    folder.add("b.zip", "<html><body>Please wait");
    folder.add("c.zip", [7; 999]);
    folder.add("d.zip", std::fs::read(seven_zip("locked.zip")).unwrap());
    let text = gaxdeck().arg("info").arg(folder.path()).assert().code(1).get_output().clone();
    let text = String::from_utf8([text.stdout, text.stderr].concat()).unwrap();
    assert_says(&text, &["RAR archive", "web page", "later part", "password"]);
    assert!(!text.contains("no GAX"), "{text}");
    assert_says(error_of(gaxdeck().arg("speech").arg(folder.path())), &["RAR archive"]);
}

#[test]
fn no_song_is_read_at_a_wrong_offset() {
    let folder = Folder::new();
    let soundtrack = std::fs::read(vector("gax3/soundtrack.gba")).unwrap();
    for moved in [
        [vec![1; 4], album()].concat(),
        [vec![0; 512], album()].concat(),
        soundtrack[0xC0..].to_vec(),
    ] {
        assert_says(info_error(folder.add("a.gba", moved)), &["a kind of file that is not read"]);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_name_in_the_wrong_case_is_pointed_out() {
    let folder = Folder::new();
    folder.add("Album.GBA", album());
    assert_says(info_error(folder.path().join("album.gba")), &["Album.GBA` differs only in case"]);
}

#[test]
fn control_codes_in_tags_and_names_never_reach_the_terminal() {
    let folder = Folder::new();
    let file = crate::build::gsf(ROM, &album(), "game=a\x1b[2Jb\ncomment=\u{9b}31m");
    let archive = folder.add("a.zip", zip([("\x1b]0;x\x07.gsf", file)]));
    for option in ["--json", "--summary", "--all"] {
        let text = info_text(&archive, &[option]);
        assert!(!text.contains(|c: char| c.is_control() && c != '\n'), "{text:?}");
    }
}

#[test]
fn a_damaged_song_does_not_stop_the_others() {
    let mut file = sample("music.gax");
    poke(&mut file, ROM + 0x7C28, &[0xFF; 4]);
    let found = info(Folder::new().add("music.gax", file));
    assert_eq!(found["songs"].as_array().unwrap().len(), 5);
    assert_says(&found["warnings"], &["0x00007c28"]);
}

#[test]
fn too_many_songs_are_refused() {
    let mut image = album();
    let header = image[(SONGS[0] - ROM) as usize..][..0xC8].to_vec();
    for volume in 0..5000u16 {
        image.extend([&header[..8], &volume.to_le_bytes(), &header[10..]].concat());
    }
    let folder = Folder::new();
    assert_says(info_error(folder.add("a.gba", image)), &["limit of 4096 songs"]);
    let list = [&b"GAX!"[..], &words(&[0x10_0000; 5000])].concat();
    assert_says(info_error(folder.add("a.gax", list)), &["limit of 4096 songs"]);
}

#[test]
fn songs_too_long_to_measure_are_refused() {
    let mut image = album();
    let mut header = image[(SONGS[0] - ROM) as usize..][..0xC8].to_vec();
    poke(&mut header, ROM, &words(&[32 | 511 << 16, 255]));
    poke(&mut header, ROM + 0x20, &words(&[SONGS[0]; 32]));
    for volume in 0..200 {
        header[8] = volume;
        image.extend(&header);
    }
    assert_says(info_error(Folder::new().add("a.gba", image)), &["limit of 500000000 rows"]);
}

#[test]
fn too_many_members_are_refused() {
    let archive = zip((0..20_001).map(|number| (number.to_string(), Vec::new())));
    assert_says(
        info_error(Folder::new().add("a.zip", archive)),
        &["20001 members", "limit of 20000"],
    );
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let mut command = std::process::Command::new(gaxdeck().get_program());
    let output = command.arg("info").arg(vector("gax2")).stdout(writer).output().unwrap();
    assert_eq!((output.status.code(), &output.stderr[..]), (Some(0), &b""[..]));
}

/// Deflate data for `start` and then a GiB of zeros, without an end.
fn gibibyte(start: &[u8], with_zlib_header: bool) -> Vec<u8> {
    let mut packer = Compress::new(Compression::default(), with_zlib_header);
    let mut pack = |bytes: &[u8]| {
        let mut packed = Vec::with_capacity(1 << 16);
        packer.compress_vec(bytes, &mut packed, FlushCompress::Full).unwrap();
        packed
    };
    [pack(start), pack(&vec![0; 1 << 20]).repeat(1024)].concat()
}

/// A zip file of one member that claims to unpack to `stated_len`.
fn zip_bomb(stated_len: u32) -> Vec<u8> {
    let data = gibibyte(&album()[..0xC0], false);
    let common = words(&[20, 8, 0, 0]);
    let common = [&common[..14], &words(&[data.len() as u32, stated_len, 8])].concat();
    let local = [&b"PK\x03\x04"[..], &common, b"bomb.gba", &data].concat();
    let entry = [&b"PK\x01\x02\x14\0"[..], &common, &[0; 14], b"bomb.gba"].concat();
    let end = words(&[0, 0x0001_0001, entry.len() as u32, local.len() as u32]);
    [&local[..], &entry, b"PK\x05\x06", &end, &[0, 0]].concat()
}

#[cfg(target_os = "linux")]
fn error_within_256_mib(file: &Path) -> String {
    let mut command = assert_cmd::Command::new("sh");
    command.args(["-c", r#"ulimit -v 262144 && exec "$0" info "$1""#]);
    error_of(command.arg(gaxdeck().get_program()).arg(file))
}

#[cfg(target_os = "linux")]
#[test]
fn bombs_are_refused_by_name_in_little_memory() {
    let folder = Folder::new();
    let gsf_bomb = |stated_len| psf(&gibibyte(&words(&[ROM, ROM, stated_len]), true), "");
    // One block, which claims a GiB and starts with four literals.
    let gob = [&words(&[1, 0, 16, 0, 1 << 30])[..], b"G\0\x1fAX!\xff\xff"].concat();
    for (bomb, cause) in [
        (zip_bomb(1 << 30), "`bomb.gba`), over the limit of 256 MiB"),
        (zip_bomb(100 << 20), "bomb.gba: its unpacked size, 100 MiB, is over the limit of 64 MiB"),
        (zip_bomb(1000), "bomb.gba: "),
        (gsf_bomb(1 << 30), "limit of 32 MiB"),
        (gsf_bomb(16), "limit of 32 MiB"),
        (std::fs::read(seven_zip("bomb.7z")).unwrap(), "over the limit of 256 MiB"),
        (gob, "limit of 32 MiB"),
        (compressed("zst", &[0; 1 << 20]).repeat(1024), "limit of 64 MiB"),
        (zip([("inner.zip", zip_bomb(1 << 30))]), "over the limit of 256 MiB"),
    ] {
        assert_says(error_within_256_mib(&folder.add("input", bomb)), &["input", cause]);
    }
}
