//! Exports, played by other programs, against the exact mix.

use gaxdeck::export::{midi, soundfont, xm};
use gaxdeck::game::{Game, OpenOptions, Track};

use crate::listen::{Likeness, by_fluidsynth, by_openmpt, by_rustysynth, compare, original};
use crate::songs::open;

fn font_for_all(game: &Game) -> Vec<u8> {
    soundfont(game, &Vec::from_iter(game.tracks())).unwrap().bytes
}

/// By libopenmpt, RustySynth and FluidSynth.
fn measure(game: &Game, track: &Track, font: &[u8]) -> [Likeness; 3] {
    let (ours, notes) = (original(track), midi(game, track).unwrap().bytes);
    let module = by_openmpt(&xm(game, track).unwrap().bytes);
    let copies = [module, by_rustysynth(&notes, font), by_fluidsynth(&notes, font)];
    copies.map(|copy| compare(&ours, &copy))
}

fn row(track: &Track, [module, rusty, fluid]: [Likeness; 3]) -> String {
    let heard = |it: Likeness| format!("{:.3} | {:+.1}", it.chroma, it.loudness_db);
    let (lengths, heard) =
        ([module, rusty].map(|it| it.length_error), [module, rusty, fluid].map(heard));
    let ([xm_length, midi_length], [module, rusty, fluid]) = (lengths, heard);
    format!(
        "| {} | {xm_length:+.2} | {module} | {midi_length:+.2} | {rusty} | {fluid} |",
        track.number
    )
}

fn check_soundtrack(numbers: impl Iterator<Item = usize>) {
    let game = open("gax3/soundtrack.gba");
    let font = font_for_all(&game);
    for track in numbers.map(|number| &game.tracks()[number - 1]) {
        let measured @ [module, rusty, _] = measure(&game, track, &font);
        let row = row(track, measured);
        println!("{row}");
        assert!([module, rusty].iter().all(|it| it.length_error.abs() < 0.5), "{row}");
        assert!(measured.iter().all(|it| it.chroma >= 0.9), "{row}");
        assert!([module, rusty].iter().all(|it| it.loudness_db.abs() < 3.0), "{row}");
    }
}

#[test]
fn two_soundtrack_songs_keep_their_length_harmony_and_loudness() {
    check_soundtrack([6, 11].into_iter());
}

#[test]
#[ignore = "takes minutes"]
fn every_soundtrack_song_keeps_its_length_harmony_and_loudness() {
    check_soundtrack(1..=11);
}

#[test]
fn the_measure_tells_different_songs_apart() {
    let game = open("gax3/soundtrack.gba");
    let [jingle, other] = [10, 5].map(|index| original(&game.tracks()[index]));
    assert!(compare(&jingle, &other).chroma < 0.5);
}

#[test]
#[ignore = "takes minutes"]
fn songs_of_the_other_vectors_and_the_demos_mostly_keep_their_harmony() {
    let demo = |name| Game::open(name, &OpenOptions::default()).unwrap();
    let sets = [
        ("demos", ["demo:comet-courier", "demo:lantern-bay"].map(demo), 0.9),
        ("GAX 2", ["gax2/instruments.gba", "gax2/patterns.gba"].map(open), 0.9),
        ("random", ["gax3/random-a.gba", "gax2/random-a.gba"].map(open), 0.5),
    ];
    for (name, games, least) in sets {
        let mut songs = Vec::new();
        for game in &games {
            let font = |track| soundfont(game, &[track]).unwrap().bytes;
            songs.extend(game.tracks().iter().map(|track| measure(game, track, &font(track))));
        }
        // A silent song has no chroma.
        songs.retain(|players| players.iter().all(|it| it.chroma.is_finite()));
        let medians = [0, 1, 2].map(|player| {
            songs.sort_by(|a, b| a[player].chroma.total_cmp(&b[player].chroma));
            songs[songs.len() / 2][player].chroma
        });
        println!("{name}: {} songs, {medians:.3?}", songs.len());
        assert!(medians.iter().all(|&median| median >= least));
    }
}
