//! The settings file.

use gaxdeck::render::MixerKind;
use gaxdeck::settings::Settings;

use crate::render_soundtrack;
use crate::support::{error_of, stdout_of};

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

#[test]
fn saving_keeps_comments() {
    let folder = folder_with("# Mine.\nmixer = \"exact\" # the real thing\n\n# Slow.\nfade = 12\n");
    let path = folder.path().join("settings.toml");
    let mut settings = Settings::open(&path).unwrap();
    settings.mixer = Some(MixerKind::Studio);
    settings.save(&path).unwrap();
    let expected =
        "# Mine.\nmixer = \"studio\" # the real thing\n\n# Slow.\nfade = 12.0\nformat = 1\n";
    assert_eq!(std::fs::read_to_string(&path).unwrap(), expected);
}
