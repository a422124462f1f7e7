//! Audio files as other programs read them.

use std::path::Path;

use crate::probe::{names_in, probe, run, samples_of, tag};
use crate::render_soundtrack;
use crate::support::{gaxdeck, read_json, sha256, stdout_of, vector};

#[test]
fn every_format_holds_the_drivers_bytes_and_the_tags() {
    let folder = tempfile::tempdir().unwrap();
    let expected = &read_json(vector("gax3/soundtrack-10.json"))["expect"]["sha256"];
    for (name, bits, codec) in [
        ("a.wav", 16, "pcm_s16le"),
        ("b.wav", 24, "pcm_s24le"),
        ("c.wav", 32, "pcm_f32le"),
        ("d.flac", 16, "flac"),
        ("e.FLAC", 24, "flac"),
    ] {
        let file = folder.path().join(name);
        stdout_of(
            render_soundtrack(&format!("--song 11 --frames 176 --rate native --bits {bits} -o"))
                .arg(&file),
        );
        let probed = probe(&file);
        assert_eq!(
            [&probed["streams"][0]["codec_name"], &probed["streams"][0]["sample_rate"]],
            [codec, "15768"]
        );
        assert_eq!(
            ["title", "artist", "album", "track"].map(|name| tag(&probed, name)),
            [
                "stage clear",
                "Gaxdeck Project",
                "soundtrack",
                if codec == "flac" { "11" } else { "11/11" }
            ]
        );
        assert_eq!(
            *expected,
            sha256(&run("ffmpeg", "-v error -i FILE -f s8 -", &file).stdout),
            "{name}"
        );
        if codec == "flac" {
            run("flac", "-t -w FILE", &file);
        }
    }
}

#[test]
fn the_default_is_a_16_bit_wav_at_48_khz_and_a_pipe_gets_the_same_bytes() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("jingle.wav");
    stdout_of(render_soundtrack("--song 11 -o").arg(&file));
    let spec = hound::WavReader::open(&file).unwrap().spec();
    assert_eq!((spec.sample_rate, spec.bits_per_sample, spec.channels), (48_000, 16, 1));
    assert!(stdout_of(&mut render_soundtrack("--song 11 -o -")) == std::fs::read(&file).unwrap());
}

#[test]
fn loop_points_are_stored_alike_in_wav_and_flac() {
    let folder = tempfile::tempdir().unwrap();
    let [wav, flac] = ["loop.wav", "loop.flac"].map(|name| folder.path().join(name));
    for file in [&wav, &flac] {
        stdout_of(render_soundtrack("--song 11 --loop-points -o").arg(file));
    }
    let [start, len] =
        ["LOOPSTART", "LOOPLENGTH"].map(|name| tag(&probe(&flac), name).parse::<u32>().unwrap());
    assert_eq!((start + len) as usize, samples_of(&wav).len());
    let bytes = std::fs::read(&wav).unwrap();
    let chunk = &bytes[bytes.len() - 68..];
    let word = |at: usize| u32::from_le_bytes(chunk[at..at + 4].try_into().unwrap());
    assert_eq!(
        (&chunk[..4], word(36), word(52), word(56)),
        (&b"smpl"[..], 1, start, start + len - 1)
    );
}

#[test]
fn an_album_has_safe_distinct_names_and_a_playlist() {
    let folder = tempfile::tempdir().unwrap();
    let album = vector("containers/album.gba");
    stdout_of(
        gaxdeck()
            .arg("render")
            .arg(album)
            .args(["--all", "--frames", "60", "--name", "{title}", "-o"])
            .arg(folder.path()),
    );
    let (lists, songs): (Vec<_>, Vec<_>) =
        names_in(folder.path()).into_iter().partition(|name| name.ends_with(".m3u8"));
    assert_eq!(
        songs[1..],
        ["Title_UI.wav", "café’s end.wav", "meadow.wav", "twin (2).wav", "twin.wav"]
    );
    assert!(songs[0].starts_with("0x08"));
    let playlist = std::fs::read_to_string(folder.path().join(&lists[0])).unwrap();
    let listed: Vec<_> = playlist.lines().filter(|line| !line.starts_with('#')).collect();
    assert_eq!(
        listed,
        ["meadow.wav", "Title_UI.wav", &songs[0], "twin.wav", "twin (2).wav", "café’s end.wav"]
    );
}

#[test]
fn a_folder_of_games_gets_a_folder_each_and_a_bad_file_stops_none() {
    let folder = tempfile::tempdir().unwrap();
    let [games, out] = ["games", "out"].map(|name| folder.path().join(name));
    std::fs::create_dir(&games).unwrap();
    for name in ["gax3/layout-30.gba", "containers/broken/bad-crc.gsf", "gax2/layout-199d.gba"] {
        std::fs::copy(vector(name), games.join(Path::new(name).file_name().unwrap())).unwrap();
    }
    gaxdeck()
        .arg("render")
        .arg(&games)
        .args(["--all", "--frames", "5", "-o"])
        .arg(&out)
        .assert()
        .code(1);
    assert_eq!(names_in(&out), ["layout-199d", "layout-30"]);
    assert_eq!(names_in(&out.join("layout-199d")).len(), 4 + 1);
}

#[test]
fn an_album_can_follow_the_games_own_order_with_unused_songs_last() {
    let folder = tempfile::tempdir().unwrap();
    let words = ["--all", "--frames", "1", "--sort", "game", "--name", "{game_number}", "-o"];
    stdout_of(
        gaxdeck().arg("render").arg(vector("games/moon-llama.gba")).args(words).arg(folder.path()),
    );
    let (lists, songs): (Vec<_>, Vec<_>) =
        names_in(folder.path()).into_iter().partition(|name| name.ends_with(".m3u8"));
    let playlist = std::fs::read_to_string(folder.path().join(&lists[0])).unwrap();
    assert_eq!(playlist.lines().filter(|line| !line.starts_with('#')).collect::<Vec<_>>(), songs);
    assert_eq!(songs[4], "unused.wav");
    assert_eq!(tag(&probe(&folder.path().join(&songs[1])), "track"), format!("2/{}", songs.len()));
}

#[test]
fn stems_are_named_after_the_file() {
    let folder = tempfile::tempdir().unwrap();
    stdout_of(
        render_soundtrack("--song 2 --frames 5 --mute 2-5 --stems -o")
            .arg(folder.path().join("town.flac")),
    );
    assert_eq!(
        names_in(folder.path()),
        ["town - channel 01.flac", "town - channel 06.flac", "town - reverb.flac"]
    );
}

#[test]
fn normalising_gives_a_whole_album_one_gain() {
    let peaks = |words: &str| -> Vec<f64> {
        let folder = tempfile::tempdir().unwrap();
        stdout_of(
            render_soundtrack(&format!("--all --frames 120 --rate native {words} -o"))
                .arg(folder.path()),
        );
        let songs = names_in(folder.path()).into_iter().filter(|name| name.ends_with(".wav"));
        songs
            .map(|name| {
                samples_of(&folder.path().join(name))
                    .iter()
                    .map(|it| f64::from(*it).abs())
                    .fold(0.0, f64::max)
            })
            .collect()
    };
    let (plain, normalised) = (peaks(""), peaks("--normalize peak"));
    let gain = 32_768.0 * 10_f64.powf(-1.0 / 20.0) / plain.iter().copied().fold(0.0, f64::max);
    assert_eq!(plain.len(), 11);
    assert!(
        plain.iter().zip(&normalised).all(|(before, after)| (before * gain - after).abs() <= 1.0)
    );
}

#[test]
fn a_minigsfs_length_fade_and_volume_apply_unless_overridden() {
    let (folder, name) = (tempfile::tempdir().unwrap(), "set/tagged.minigsf");
    let tags = &read_json(vector("containers/expected.json"))["files"][name];
    let rendered = |words: &[&str]| {
        let file = folder.path().join("out.wav");
        stdout_of(
            gaxdeck()
                .arg("render")
                .arg(vector(&format!("containers/{name}")))
                .args(words)
                .args(["-f", "-o"])
                .arg(&file),
        );
        samples_of(&file)
    };
    let seconds = tags["length_s"].as_f64().unwrap() + tags["fade_s"].as_f64().unwrap();
    assert_eq!(rendered(&["--rate", "8000"]).len(), (seconds * 8000.0).round() as usize);
    let raw = stdout_of(
        gaxdeck()
            .arg("render")
            .arg(vector(&format!("containers/{name}")))
            .args(["--frames", "30", "--format", "s8", "-o", "-"]),
    );
    let scaled = raw.iter().map(|&byte| {
        (f64::from(byte as i8) * 256.0 * tags["volume"].as_f64().unwrap()).round() as i16
    });
    assert_eq!(rendered(&["--frames", "30", "--rate", "native"]), scaled.collect::<Vec<_>>());
}
