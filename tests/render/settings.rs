//! The settings file.

use crate::probe::samples_of;
use crate::render_soundtrack;
use crate::support::{error_of, gaxdeck, stdout_of, vector};

fn folder_with(text: &str) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("settings.toml"), text).unwrap();
    folder
}

#[test]
fn render_follows_the_settings_and_flags_win_over_them() {
    let folder = folder_with("mixer = \"studio\"\nstereo_width = 1\n");
    let with_settings =
        |words| stdout_of(render_soundtrack(words).env("GAXDECK_CONFIG", folder.path()));
    let without = |words| stdout_of(&mut render_soundtrack(words));
    assert!(
        with_settings("--frames 20 -o -")
            == without("--frames 20 --mixer studio --stereo-width 1 -o -")
    );
    assert!(with_settings("--frames 20 --mixer exact -o -") == without("--frames 20 -o -"));
    assert!(
        with_settings("--frames 20 --format s8 -o -") == without("--frames 20 --format s8 -o -")
    );
}

#[test]
fn a_mistake_in_the_settings_is_named() {
    for (text, cause) in [
        ("loops = 3\nmixre = \"studio\"", "line 2: unknown field `mixre`"),
        ("loops = 0", "`loops` must be from 1 to 65535, not 0"),
        ("fade = nan", "`fade` must be from 0 to 3600"),
        ("format = 2\nnew = 1", "settings format 2, but this gaxdeck reads format 1"),
    ] {
        let message = error_of(
            render_soundtrack("--frames 1 -o -").env("GAXDECK_CONFIG", folder_with(text).path()),
        );
        assert!(message.contains("settings.toml: ") && message.contains(cause), "{message}");
    }
}

/// What `render` says, and the samples in the file.
fn outcome(settings: &str, file: &str, words: &str) -> (String, usize) {
    let folder = folder_with(settings);
    let mut command = gaxdeck();
    command.arg("render").arg(vector(file)).args(words.split_whitespace());
    command.args(["--rate", "8000", "-o", "a.wav"]).current_dir(&folder);
    let result = command.env("GAXDECK_CONFIG", folder.path()).assert().success();
    let said = String::from_utf8_lossy(&result.get_output().stderr).into_owned();
    (said, samples_of(&folder.path().join("a.wav")).len())
}

#[test]
fn a_minigsfs_length_and_fade_win_over_the_settings() {
    let rendered = |settings| outcome(settings, "containers/set/tagged.minigsf", "");
    assert_eq!(rendered("fade = 30\nloops = 5"), rendered(""));
}

#[test]
fn the_settings_that_shaped_a_file_are_named() {
    let said =
        |words| outcome("mixer = 'studio'\nfade = 0.5\nloops = 1", "gax3/soundtrack.gba", words).0;
    assert_eq!(said("-s 11 --loops 2"), "Wrote a.wav (0:06) with mixer = studio, fade = 0.5\n");
    assert_eq!(said("-s 9 --mixer exact --fade 0").split_once(')').unwrap().1, " with loops = 1\n");
    assert_eq!(said("-s 11 --mixer exact --frames 60"), "Wrote a.wav (0:01)\n");
}
