//! Lengths, rates, and the files that steer a rendering.

use crate::trial::{MIB, Trial};

/// Orders of 511 rows of 127 frames: 18 minutes each.
pub(crate) fn slow_song(orders: usize) -> String {
    format!(
        "rows = 511\nrate = 5735\n[order]\n{}[pattern a]\n0 | C-4 01 F7F |",
        "a\n".repeat(orders)
    )
}

#[test]
fn a_rendering_has_24_hours_and_a_pass_two() {
    let trial = Trial::with_song(slow_song(6));
    trial.says("render . --loops 1 --format s8 -o /dev/null", "(1:48:");
    trial.add("a.song", slow_song(255)).refuses("render . -o a.flac", "limit of 2 hours");
    trial.says("render . --frames 5200000 --format s8 -o /dev/null", "(24:11:");
    trial.refuses("render . --frames 5200001 --format s8 -o /dev/null", "limit of 24 hours");
    trial.refuses("render . --length 13h -o b.wav", "limit of 4 GiB");
    let sheet =
        |frame| format!(r#"{{"song": 1, "events": [{{"frame": {frame}, "call": "pause"}}]}}"#);
    trial.add("a.json", sheet(5_200_000)).says("cue a.json --json", "returns");
    trial.add("a.json", sheet(5_200_001)).refuses("cue a.json --json", "limit of 5200000 frames");
}

#[test]
fn reverb_has_ten_seconds_and_cannot_run_away() {
    let reverb = "reverb = { channels = 1, taps = [[4000000, 99], [9, 99]] }";
    let trial = Trial::with_song(format!("{reverb}\n[pattern a]\n0 | C-4 01 |"));
    for mixer in ["exact", "studio"] {
        trial.says(
            &format!("render . --mixer {mixer} --length 60 -fo b.wav"),
            "limit of 10 seconds",
        );
    }
    let mut sound = hound::WavReader::open(trial.path("b.wav")).unwrap();
    let peak = sound.samples::<i16>().map(|sample| sample.unwrap().unsigned_abs()).max().unwrap();
    assert!(f64::from(peak) <= (0.995 * 32768.0_f64).ceil(), "{peak}");
}

#[test]
fn rates_run_from_8000_to_192000_and_stereo_widths_to_1() {
    let trial = Trial::new();
    for mixer in ["exact", "studio"] {
        let render = |rest| format!("render -s 1 --length 60 --mixer {mixer} -f {rest}");
        for rest in ["--rate 8000 -o a.wav", "--rate 192000 -o a.wav", "--rate 192000 -o a.flac"] {
            trial.says(&render(rest), "(1:00)");
        }
        trial.refuses(&render("--rate 7999 -o a.wav"), "from 8000 to 192000");
        trial.refuses(&render("--rate 192001 -o a.wav"), "from 8000 to 192000");
    }
    trial.refuses("render --mixer studio --stereo-width 1.1 -o b.wav", "0 to 1");
}

#[test]
fn a_cue_sheet_has_16_mib_and_settings_one() {
    let call = r#"{"frame": 1, "call": "resume"},"#;
    let sheet = |len: usize| {
        let calls = call.repeat(len / call.len());
        format!(r#"{{"song": 1, "frames": 60, "events": [{}]}}"#, calls.trim_end_matches(','))
    };
    let trial = Trial::new();
    trial.add("a.json", sheet(16 * MIB - 99)).says("cue a.json -o a.wav", "Wrote a.wav");
    trial.add("a.json", sheet(17 * MIB)).refuses("cue a.json -o b.wav", "limit of 16 MiB");
    let render = "render --frames 1 -fo c.wav";
    trial.add("config/settings.toml", "#\n".repeat(MIB / 2)).says(render, "Wrote c.wav");
    trial.add("config/settings.toml", "#\n".repeat(MIB)).refuses(render, "limit of 1 MiB");
}

#[test]
fn a_cover_has_15_mib() {
    let picture = |len: usize| {
        let mut bytes = b"\x89PNG\r\n\x1A\n".to_vec();
        bytes.resize(len, 0);
        bytes
    };
    let trial = Trial::new();
    let render = |name| format!("render --frames 1 --cover a.png -o {name}");
    trial.add("a.png", picture(15 * MIB));
    for name in ["a.wav", "a.flac", "a.opus", "a.ogg", "a.mp3"] {
        trial.says(&render(name), "Wrote a.");
    }
    trial.add("a.png", picture(15 * MIB + 1)).refuses(&render("b.flac"), "limit of 15 MiB");
}
