//! Every format, with its tags, cover and levels.

use std::path::{Path, PathBuf};

use crate::probe::{decoded, probe, run, tag};
use crate::support::{error_of, gaxdeck, stdout_of, vector};
use crate::{difference, render_soundtrack, rms};

const FORMATS: [(&str, &str); 5] =
    [("wav", "pcm_s16le"), ("flac", "flac"), ("opus", "opus"), ("ogg", "vorbis"), ("mp3", "mp3")];

fn cover_in(folder: &Path) -> PathBuf {
    let path = folder.join("cover.png");
    let file = std::fs::File::create(&path).unwrap();
    png::Encoder::new(file, 5, 3).write_header().unwrap().write_image_data(&[0x80; 15]).unwrap();
    path
}

#[test]
fn ffprobe_reads_the_tags_and_the_cover_of_every_format() {
    let folder = tempfile::tempdir().unwrap();
    let cover = cover_in(folder.path());
    let tags = [
        ("title", "星の海 – é"),
        ("date", "2003"),
        ("genre", "Chiptune"),
        ("copyright", "© Someone"),
        ("comment", "one\ntwo"),
        ("ripper", "Caitsith"),
        ("composer", "Nobody"),
        ("own_tag", "a=b"),
    ];
    for (extension, codec) in FORMATS {
        let file = folder.path().join(format!("a.{extension}"));
        let mut command = render_soundtrack("--song 11 --length 1 --tag disc=2 --tag artist= -o");
        command.arg(&file).arg("--cover").arg(&cover);
        for (key, value) in tags {
            command.arg("--tag").arg(format!("{key}={value}"));
        }
        stdout_of(&mut command);

        let probed = probe(&file);
        for (key, value) in tags.into_iter().chain([("disc", "2"), ("artist", "")]) {
            assert_eq!(tag(&probed, key), value, "{extension}: {key}");
        }
        let place = [tag(&probed, "track"), tag(&probed, "tracktotal")];
        assert!(place == ["11", "11"] || place == ["11/11", ""], "{extension}: {place:?}");
        let [sound, picture] = [0, 1].map(|index| &probed["streams"][index]);
        assert_eq!([&sound["codec_name"], &picture["codec_name"]], [codec, "png"]);
        assert_eq!([&picture["width"], &picture["height"]], [5, 3]);
        let seconds: f64 = probed["format"]["duration"].as_str().unwrap().parse().unwrap();
        assert!((seconds - 1.0).abs() < 0.06, "{extension}: {seconds}");
    }
}

#[test]
fn every_format_holds_the_same_sound_to_the_sample_and_says_how_it_was_made() {
    let folder = tempfile::tempdir().unwrap();
    for mixer in ["exact", "studio"] {
        let mut original = None;
        for (extension, _) in FORMATS {
            let file = folder.path().join(format!("{mixer}.{extension}"));
            let words = format!("--song 11 --loops 1 --fade 0 --start 2 --mixer {mixer} -o");
            stdout_of(render_soundtrack(&words).arg(&file));
            let sound = decoded(&file);
            let original = original.get_or_insert(sound.clone());
            assert_eq!(sound.len(), original.len(), "{mixer} {extension}");
            let allowed = if extension == "flac" { 0.0 } else { rms(original) / 5.0 };
            assert!(rms(&difference(&sound, original)) <= allowed, "{mixer} {extension}");
            let made_by = format!("gaxdeck {}, {mixer} mixer, 1 loop", env!("CARGO_PKG_VERSION"));
            assert_eq!(tag(&probe(&file), "encoder"), made_by, "{extension}");
        }
    }
}

#[test]
fn a_pipe_gets_a_whole_file_of_any_format_with_the_tags_first() {
    let folder = tempfile::tempdir().unwrap();
    for (extension, _) in FORMATS {
        let words = format!("--frames 20 --tag title=海 --format {extension} -o");
        let file = folder.path().join(format!("a.{extension}"));
        stdout_of(render_soundtrack(&words).arg(&file));
        let piped = stdout_of(render_soundtrack(&words).arg("-"));
        assert!(piped[..600].windows(3).any(|bytes| bytes == "海".as_bytes()), "{extension}");
        if extension == "flac" {
            let copy = folder.path().join("piped.flac");
            std::fs::write(&copy, piped).unwrap();
            run("flac", "-t FILE", &copy);
            assert_eq!(decoded(&copy), decoded(&file));
        } else {
            assert!(piped == std::fs::read(&file).unwrap(), "{extension}");
        }
    }
}

#[test]
fn flac_has_padding_and_the_seek_points_that_metaflac_would_give_it() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("a.flac");
    stdout_of(render_soundtrack("--length 25 --rate native -o").arg(&file));
    run("flac", "-t -w FILE", &file);
    let listed = |kind: &str| {
        let output = run("metaflac", &format!("--list --block-type={kind} FILE"), &file);
        String::from_utf8(output.stdout).unwrap()
    };
    let points = || -> Vec<String> {
        listed("SEEKTABLE").lines().filter(|line| line.contains("point ")).map(Into::into).collect()
    };
    assert!(listed("PADDING").contains("length: 4096"));
    let ours = points();
    run("metaflac", "--remove --block-type=SEEKTABLE FILE", &file);
    run("metaflac", "--add-seekpoint=10s FILE", &file);
    assert_eq!((ours.len(), ours), (3, points()));
}

#[test]
fn flac_takes_every_rate() {
    let folder = tempfile::tempdir().unwrap();
    for rate in [8000, 100_001, 192_000] {
        let file = folder.path().join(format!("{rate}.flac"));
        stdout_of(render_soundtrack(&format!("--frames 10 --bits 24 --rate {rate} -o")).arg(&file));
        run("flac", "-t -w FILE", &file);
    }
}

/// As ffmpeg measures it, and with mono on two speakers.
fn loudness(files: &[PathBuf]) -> f64 {
    let list = files[0].with_extension("list");
    let lines: Vec<_> = files.iter().map(|file| format!("file '{}'\n", file.display())).collect();
    std::fs::write(&list, lines.concat()).unwrap();
    let words = "-nostats -f concat -safe 0 -i FILE -af ebur128=dualmono=true -f null -";
    let report = String::from_utf8(run("ffmpeg", words, &list).stderr).unwrap();
    report.rsplit_once("I:").unwrap().1.split_whitespace().next().unwrap().parse().unwrap()
}

#[test]
fn loudness_is_brought_to_minus_18_lufs_as_it_is_heard_whatever_the_gain() {
    let folder = tempfile::tempdir().unwrap();
    for (name, words) in [("a.wav", ""), ("b.wav", "--mixer studio --gain 12")] {
        let file = folder.path().join(name);
        let words = format!("--song 5 --frames 240 --rate 16000 --normalize loudness {words} -o");
        stdout_of(render_soundtrack(&words).arg(&file));
        let loudness = loudness(&[file]);
        assert!((loudness + 18.0).abs() <= 0.2, "{name}: {loudness}");
    }
}

#[test]
fn replaygain_tags_give_each_tracks_gain_and_the_albums() {
    let folder = tempfile::tempdir().unwrap();
    let files_of = |format: &str| {
        let words =
            format!("--song 3,5 --frames 240 --replaygain --name {{number}} --format {format} -o");
        stdout_of(render_soundtrack(&words).arg(folder.path()));
        ["03", "05"].map(|name| folder.path().join(format!("{name}.{format}")))
    };
    let (waves, opuses) = (files_of("wav"), files_of("opus"));
    let number = |file: &Path, name: &str| -> f64 {
        tag(&probe(file), name).trim_end_matches(" dB").parse().unwrap()
    };
    for (scope, measured) in [("TRACK", loudness(&waves[..1])), ("ALBUM", loudness(&waves))] {
        let gain = number(&waves[0], &format!("REPLAYGAIN_{scope}_GAIN"));
        assert!((measured + gain + 18.0).abs() <= 0.25, "{scope}: {measured} {gain}");
        let opus_gain = number(&opuses[0], &format!("R128_{scope}_GAIN")) / 256.0;
        assert!((opus_gain + 5.0 - gain).abs() < 0.01, "{scope}");
    }
    let peak = f64::from(crate::peak(&decoded(&waves[1])));
    assert!((number(&waves[1], "REPLAYGAIN_TRACK_PEAK") - peak).abs() < 1e-4);
}

#[test]
fn a_minigsfs_tags_reach_the_file() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("a.ogg");
    let minigsf = vector("containers/set/tagged.minigsf");
    stdout_of(gaxdeck().arg("render").arg(minigsf).args(["--frames", "5", "-o"]).arg(&file));
    let probed = probe(&file);
    assert_eq!(
        ["album", "comment", "ripper"].map(|name| tag(&probed, name)),
        ["Album", "first line\nsecond line", "Gaxtapper"]
    );
}

#[test]
fn a_cover_must_be_a_picture() {
    let message = error_of(render_soundtrack("-o - --cover").arg(vector("gax3/01-one-note.json")));
    assert!(message.contains("01-one-note.json: a cover must be a PNG or JPEG"), "{message}");
}

#[test]
fn a_loud_song_in_a_lossy_format_decodes_below_full_scale() {
    let folder = tempfile::tempdir().unwrap();
    for extension in ["opus", "ogg", "mp3"] {
        let file = folder.path().join(format!("a.{extension}"));
        stdout_of(render_soundtrack("--song 9 --frames 120 --mixer studio --gain 3 -o").arg(&file));
        let peak = crate::peak(&decoded(&file));
        assert!((0.8..1.0).contains(&peak), "{extension}: {peak}");
    }
}
