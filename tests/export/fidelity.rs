//! Exports, played by other programs, against the exact mix.

use gaxdeck::export::{Soundtrack, midi, soundfont, xm};
use gaxdeck::game::{Game, Track};
use rayon::prelude::*;

use crate::listen::{Likeness, by_fluidsynth, by_openmpt, by_rustysynth, compare, original};
use crate::small::small;
use crate::songs::open;

fn font_for_all(game: &Game) -> Vec<u8> {
    soundfont(game, &Vec::from_iter(game.tracks())).unwrap().bytes
}

/// How like the song each export sounds.
struct Measures {
    module: Likeness,
    small_module: Likeness,
    rustysynth: Likeness,
    fluidsynth: Likeness,
}

fn measure(game: &Game, track: &Track, font: &[u8]) -> Measures {
    let ours = original(track);
    let notes = midi(game, track).unwrap().bytes;
    Measures {
        module: compare(&ours, &by_openmpt(&xm(game, track).unwrap().bytes)),
        small_module: compare(&ours, &by_openmpt(&small(&game.piece(track)))),
        rustysynth: compare(&ours, &by_rustysynth(&notes, font)),
        fluidsynth: compare(&ours, &by_fluidsynth(&notes, font)),
    }
}

fn row(track: &Track, measures: &Measures) -> String {
    let Measures { module, small_module, rustysynth, fluidsynth } = measures;
    let heard = |it: &Likeness| format!("{:.3} | {:+.1}", it.chroma, it.loudness_db);
    format!(
        "| {} | {:+.2} | {} | {} | {:+.2} | {} | {} |",
        track.number,
        module.length_error,
        heard(module),
        heard(small_module),
        rustysynth.length_error,
        heard(rustysynth),
        heard(fluidsynth)
    )
}

#[test]
fn every_soundtrack_song_keeps_its_length_harmony_and_loudness() {
    let game = open("gax3/soundtrack.gba");
    let font = font_for_all(&game);
    let measured: Vec<_> =
        game.tracks().par_iter().map(|track| measure(&game, track, &font)).collect();
    let rows: Vec<_> =
        game.tracks().iter().zip(&measured).map(|(track, it)| row(track, it)).collect();
    println!("{}", rows.join("\n"));
    for (measures, row) in measured.into_iter().zip(rows) {
        let Measures { module, small_module, rustysynth, fluidsynth } = measures;
        for copy in [module, small_module, rustysynth] {
            assert!(copy.length_error.abs() < 0.5 && copy.loudness_db.abs() < 3.0, "{row}");
        }
        assert!([module, rustysynth, fluidsynth].iter().all(|it| it.chroma >= 0.9), "{row}");
        assert!(small_module.chroma >= 0.8, "{row}");
    }
}

#[test]
fn the_measure_tells_different_songs_apart() {
    let game = open("gax3/soundtrack.gba");
    let [jingle, other] = [10, 5].map(|index| original(&game.tracks()[index]));
    assert!(compare(&jingle, &other).chroma < 0.5);
}
