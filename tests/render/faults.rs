//! What `render` does when it cannot.

use std::io::Read;
use std::process::{Command, Stdio};

use crate::render_soundtrack;
use crate::support::pulse::wait_until;
use crate::support::{error_of, stdout_of, vector};

fn count_files(folder: &tempfile::TempDir) -> usize {
    std::fs::read_dir(folder).unwrap().count()
}

fn endless_render() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_gaxdeck"));
    command
        .arg("render")
        .arg(vector("gax3/soundtrack.gba"))
        .args(["--song", "1", "--length", "2h", "-o"]);
    command
}

#[test]
fn a_file_is_replaced_only_with_force() {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, "mine").unwrap();
    assert!(
        error_of(render_soundtrack("--frames 1 -o").arg(file.path()))
            .contains("already exists (--force replaces it)")
    );
    assert_eq!(std::fs::read(&file).unwrap(), b"mine");
    stdout_of(render_soundtrack("--frames 1 --force -o").arg(file.path()));
    assert!(std::fs::read(file.path()).unwrap().starts_with(b"RIFF"));
}

#[test]
fn an_album_is_not_begun_if_one_of_its_names_is_taken() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("11 stage clear.wav"), "mine").unwrap();
    assert!(
        error_of(render_soundtrack("--all -o").arg(folder.path()))
            .contains("11 stage clear.wav: already exists")
    );
    assert_eq!(count_files(&folder), 1);
}

#[test]
fn each_failure_is_one_line_and_leaves_no_file() {
    let folder = tempfile::tempdir().unwrap();
    for (words, cause) in [
        ("--song 12 -o a.wav", "no song 12"),
        ("-o missing/a.wav", "missing/a.wav: cannot write: No such file or directory"),
        ("--length 13h -o a.wav", "a.wav: 4.2 GiB is over WAV's limit of 4 GiB"),
        ("--length 25h -o a.flac", "over the limit of 24 hours"),
        ("--start 1h -o a.wav", "the start is past the end"),
        ("--mixer cartridge -o a.wav", "soundtrack.gba, song 1: "),
    ] {
        let message = error_of(render_soundtrack(words).current_dir(&folder));
        assert!(message.contains(cause), "{message}");
        assert_eq!(count_files(&folder), 0);
    }
}

#[test]
fn wrong_usage_has_status_2() {
    let folder = tempfile::tempdir().unwrap();
    for words in [
        "--all -o -",
        "--stems -o -",
        "--rate 44100 -o a.opus",
        "--rate native -o a.mp3",
        "--bits 24 -o a.ogg",
        "--tag genre -o a.wav",
        "--tag track=first -o a.wav",
        "--replaygain -o a.s8",
        "--rate 48000 -o a.s8",
        "--bits 32 -o a.flac",
        "--mute 0 -o a.wav",
        "--rate 10 -o a.wav",
        "--fade soon -o a.wav",
        "--all --name {x} -o a",
    ] {
        render_soundtrack(words).current_dir(&folder).assert().code(2);
        assert_eq!(count_files(&folder), 0, "{words}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_is_named_and_a_device_is_never_replaced() {
    assert_eq!(
        error_of(&mut render_soundtrack("--song 11 --force -o /dev/full")),
        "gaxdeck: /dev/full: No space left on device\n"
    );
    assert!(!std::fs::metadata("/dev/full").unwrap().is_file());
}

#[cfg(unix)]
#[test]
fn an_interrupted_render_leaves_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let mut child = endless_render().arg(folder.path().join("long.wav")).spawn().unwrap();
    wait_until("the render to start", || count_files(&folder) == 1);
    rustix::process::kill_process(
        rustix::process::Pid::from_child(&child),
        rustix::process::Signal::TERM,
    )
    .unwrap();
    assert!(!child.wait().unwrap().success());
    assert_eq!(count_files(&folder), 0);
}

#[cfg(target_os = "linux")]
#[test]
fn under_nohup_a_render_outlives_its_terminal() {
    let mut child = Command::new("nohup")
        .args([env!("CARGO_BIN_EXE_gaxdeck"), "render", "--song", "1", "--length", "20", "-o", "-"])
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let mut sound = child.stdout.take().unwrap();
    sound.read_exact(&mut [0; 100]).unwrap();
    let pid = rustix::process::Pid::from_child(&child);
    rustix::process::kill_process(pid, rustix::process::Signal::HUP).unwrap();
    assert!(sound.read_to_end(&mut Vec::new()).unwrap() > 20 * 48_000);
    assert!(child.wait().unwrap().success());
}

#[test]
fn a_song_that_cannot_be_rendered_is_named_and_not_its_output() {
    let folder = tempfile::tempdir().unwrap();
    let message = error_of(render_soundtrack("--song 2 --start 1h -o a.wav").current_dir(&folder));
    assert!(message.contains("soundtrack.gba, song 2: "), "{message}");
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let mut child =
        endless_render().arg("-").stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdout.take().unwrap().read_exact(&mut [0; 100]).unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()));
}

#[test]
fn options_that_cannot_be_followed_are_refused_and_not_dropped() {
    let folder = tempfile::tempdir().unwrap();
    for (words, name, cause) in [
        ("--song 1 --solo 31-32", "a.wav", "--solo names none of them"),
        ("--stop-at-end --loops 2", "a.s8", "only after its first pass"),
        ("--stop-at-end --loops 2 --mixer cartridge", "a.wav", "only after its first pass"),
        ("--song 1,2 --sort title", "album", "--sort"),
        ("--song 1,2 --mixer cartridge", "album", "no code of GAX"),
    ] {
        let mut command = render_soundtrack(&format!("{words} -o"));
        let outcome = command.arg(folder.path().join(name)).assert().failure();
        let message = String::from_utf8_lossy(&outcome.get_output().stderr);
        assert!(message.contains(cause), "{words}: {message}");
        assert_eq!(count_files(&folder), 0, "{words}");
    }
}

#[test]
fn a_length_is_told_to_the_nearest_second() {
    let folder = tempfile::tempdir().unwrap();
    let outcome = render_soundtrack("--frames 179 -o").arg(folder.path().join("a.s8")).assert();
    assert!(String::from_utf8_lossy(&outcome.get_output().stderr).contains("a.s8 (0:03)"));
}
