//! The manual's examples, followed as a reader would.

use std::f64::consts::TAU;

use crate::common::{Folder, open, song_sound};
use crate::support::gaxdeck;

const TUTORIAL: &str = include_str!("../../docs/tutorial.md");
const REFERENCE: &str = include_str!("../../docs/projects.md");

/// Each fenced block's language and text.
fn blocks(page: &str) -> impl Iterator<Item = (&str, &str)> {
    page.split("```").skip(1).step_by(2).map(|block| block.split_once('\n').unwrap())
}

fn run(folder: &Folder, script: &str) {
    let path = |name: &str| folder.path().join(name);
    for line in script.lines() {
        match *line.split('#').next().unwrap().split_whitespace().collect::<Vec<_>>() {
            ["mkdir", name] => std::fs::create_dir(path(name)).unwrap(),
            ["cp", file, to] => {
                std::fs::copy(path(file), path(to).join(path(file).file_name().unwrap())).unwrap();
            }
            ["gaxdeck", ref arguments @ ..] => {
                gaxdeck().current_dir(folder.path()).args(arguments).assert().success();
            }
            _ => panic!("{line}"),
        }
    }
}

fn strength(sound: &[f64], hertz: f64, rate: u32) -> f64 {
    let angle = |at: usize| TAU * hertz * at as f64 / f64::from(rate);
    let part = |wave: fn(f64) -> f64| {
        sound.iter().enumerate().map(|(at, it)| it * wave(angle(at))).sum::<f64>()
    };
    part(f64::sin).hypot(part(f64::cos))
}

#[test]
fn the_tutorial_leads_from_an_empty_folder_to_a_wav_file_with_its_tune_and_from_a_module_to_a_patch()
 {
    let folder = Folder::empty();
    for (language, text) in blocks(TUTORIAL) {
        let name = text.lines().next().unwrap().trim_start_matches("# ");
        match (language, name.strip_suffix(", at the end")) {
            ("sh", _) => run(&folder, text),
            (_, Some(name)) => drop(folder.write(name, folder.read(name) + text)),
            (_, None) => drop(folder.write(name, text)),
        }
    }
    let game = open(folder.path().join("tune"));
    assert_eq!((game.tracks()[0].title.as_str(), game.warnings()), ("First Light", &[][..]));
    assert!(song_sound(&game.tracks()[0]).iter().all(|value| value.unsigned_abs() < 127));

    let patched = open(folder.path().join("hack.gba"));
    assert_eq!(patched.songs()[1].song.title, "Paper Boats");
    assert!(std::fs::read(folder.path().join("hack.bps")).unwrap().starts_with(b"BPS1"));

    let mut wav = hound::WavReader::open(folder.path().join("first-light.wav")).unwrap();
    let hound::WavSpec { channels, sample_rate, .. } = wav.spec();
    let left = wav.samples::<i32>().step_by(channels.into());
    let sound: Vec<_> = left.map(|value| f64::from(value.unwrap())).collect();
    // The tune starts after one bar of 16 rows, and a row is 8 frames.
    let at_row = |row: usize| (row as f64 * 8.0 * f64::from(sample_rate) / 59.7275) as usize;
    assert!(sound.len() >= at_row(16 * 9));
    for (row, hertz) in [(16, 440.0), (20, 523.25), (22, 587.33), (24, 659.26), (32, 698.46)] {
        let strength = |factor: f64| {
            strength(&sound[at_row(row)..at_row(row + 2)], hertz * factor, sample_rate)
        };
        assert!(strength(1.0) > 3.0 * strength(1.059).max(strength(0.944)), "row {row}");
    }
}

#[test]
fn the_examples_of_importing_run() {
    let folder = Folder::empty();
    for (_, script) in blocks(include_str!("../../docs/import.md")) {
        run(&folder, script);
    }
    assert_eq!(open(folder.path().join("games/comet-courier")).tracks().len(), 5);
}

#[test]
fn the_references_examples_run_and_read() {
    let [("sh", script), ("text", song), ("toml", bank)] = *blocks(REFERENCE).collect::<Vec<_>>()
    else {
        panic!("the page has other examples now")
    };
    let folder = Folder::small();
    run(&folder, script);
    assert_eq!(open(folder.path().join("mine-fx.gax")).fx_banks()[0].effects().count(), 24);
    folder.write("a.song", song);
    let in_samples = ["piano", "click", "saw"].map(|name| format!("samples/{name}.wav"));
    folder.write(
        "instruments.toml",
        in_samples.iter().fold(bank.to_owned(), |text, it| text.replace(it, "a.wav")),
    );
    let song = folder.game().tracks()[0].song.clone();
    assert_eq!((song.channels.len(), song.loop_order, song.channels[1][3].transpose), (3, 1, -12));
}
