//! Exports, played by other programs, against the exact mix.

use gaxdeck::export::{midi, soundfont, xm};
use gaxdeck::game::{Game, Track};
use rayon::prelude::*;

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

#[test]
fn every_soundtrack_song_keeps_its_length_harmony_and_loudness() {
    let game = open("gax3/soundtrack.gba");
    let font = font_for_all(&game);
    let measured: Vec<_> =
        game.tracks().par_iter().map(|track| measure(&game, track, &font)).collect();
    let rows: Vec<_> =
        game.tracks().iter().zip(&measured).map(|(track, it)| row(track, *it)).collect();
    println!("{}", rows.join("\n"));
    for (measured @ [module, rusty, _], row) in measured.into_iter().zip(rows) {
        assert!([module, rusty].iter().all(|it| it.length_error.abs() < 0.5), "{row}");
        assert!(measured.iter().all(|it| it.chroma >= 0.9), "{row}");
        assert!([module, rusty].iter().all(|it| it.loudness_db.abs() < 3.0), "{row}");
    }
}

#[test]
fn the_measure_tells_different_songs_apart() {
    let game = open("gax3/soundtrack.gba");
    let [jingle, other] = [10, 5].map(|index| original(&game.tracks()[index]));
    assert!(compare(&jingle, &other).chroma < 0.5);
}
