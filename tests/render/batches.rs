//! Several files at once: their names, their order, and going on after an interruption.

use crate::probe::{names_in, probe, tag};
use crate::render_soundtrack;
use crate::support::{gaxdeck, stdout_of, vector};

fn stderr_of(command: &mut assert_cmd::Command) -> String {
    String::from_utf8(command.assert().success().get_output().stderr.clone()).unwrap()
}

#[test]
fn chosen_songs_go_into_a_folder_under_their_places_in_the_album() {
    let folder = tempfile::tempdir().unwrap();
    let out = folder.path().join("out");
    stdout_of(render_soundtrack("--song 11,2-3 --frames 1 -o").arg(&out));
    assert_eq!(
        names_in(&out),
        ["02 harbour town.wav", "03 glass caverns.wav", "11 stage clear.wav"]
    );
}

#[test]
fn a_playlist_of_minigsfs_is_an_album_in_its_order() {
    let folder = tempfile::tempdir().unwrap();
    let [list, out] = ["list.m3u", "out"].map(|name| folder.path().join(name));
    let lines = ["02 The End", "01 Meadow"].map(|name| {
        format!("{}\n", vector(&format!("containers/trimmed/{name}.minigsf")).display())
    });
    std::fs::write(&list, lines.concat()).unwrap();
    stdout_of(gaxdeck().arg("render").arg(list).args(["--all", "--frames", "1", "-o"]).arg(&out));
    assert_eq!(names_in(&out)[..2], ["01 The End.wav", "02 Meadow.wav"]);
    assert_eq!(tag(&probe(&out.join("02 Meadow.wav")), "track"), "2/2");
}

#[test]
fn skip_existing_finishes_a_batch_at_the_same_gain_and_touches_nothing_that_is_there() {
    let folder = tempfile::tempdir().unwrap();
    let batch = |more: &str| {
        let words = format!("--all --frames 10 --name {{track}} --normalize peak {more} -o");
        stderr_of(render_soundtrack(&words).arg(folder.path()))
    };
    batch("");
    let [kept, lost, playlist] =
        ["01.wav", "03.wav", "soundtrack.m3u8"].map(|it| folder.path().join(it));
    let [sound, list] = [&lost, &playlist].map(|path| std::fs::read(path).unwrap());
    std::fs::write(&kept, "mine").unwrap();
    std::fs::remove_file(&lost).unwrap();
    std::fs::write(&playlist, "#EXTM3U\n").unwrap();

    let said = batch("--skip-existing");
    assert!(said.contains("03.wav (0:00)\nSkipped 10 existing files"), "{said}");
    assert_eq!([&lost, &playlist].map(|path| std::fs::read(path).unwrap()), [sound, list]);
    assert_eq!(std::fs::read(&kept).unwrap(), b"mine");

    std::fs::write(&playlist, "03.wav\n01.wav\n").unwrap();
    batch("--skip-existing");
    assert_eq!(std::fs::read(&playlist).unwrap(), b"03.wav\n01.wav\n");
}

#[test]
fn a_file_is_what_its_extension_says() {
    let folder = tempfile::tempdir().unwrap();
    for (words, advice) in [
        ("-o x.mid", "`gaxdeck export midi` writes .mid files"),
        ("-o x.minigsf", "`gaxdeck export gsf` writes .minigsf files"),
        ("-o x.m4a", ".m4a files are not written"),
        ("--format flac -o x.wav", "x.wav names a file of WAV, but --format asks for FLAC"),
        ("--all -o album.flac", "try `--format flac -o album`"),
        ("--song 1,2 -o two.zip", "this would be a folder"),
        ("--stems -o x.xm", "`gaxdeck export xm` writes .xm files"),
    ] {
        let refusal = render_soundtrack(words).current_dir(&folder).assert().code(2);
        let said = String::from_utf8_lossy(&refusal.get_output().stderr);
        assert!(said.contains(advice), "{said}");
        assert!(names_in(folder.path()).is_empty(), "{words}");
    }
}

#[test]
fn an_album_is_written_even_if_no_thread_can_be_made() {
    let folder = tempfile::tempdir().unwrap();
    let more_than_any_system_has = (1_u64 << 60).to_string();
    stdout_of(
        render_soundtrack("--all --frames 2 --normalize peak -o")
            .arg(folder.path())
            .env("RUST_MIN_STACK", more_than_any_system_has),
    );
    assert_eq!(names_in(folder.path()).len(), 11 + 1);
}
