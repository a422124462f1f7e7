//! Time signatures in MIDI files.

use gaxdeck::export::{Exported, MidiOptions, midi};
use gaxdeck::game::{Game, OpenOptions};
use midly::{MetaMessage, TrackEventKind};

use crate::midi::{events, notes, tempos};
use crate::songs::{composed, first_piece, titled};
use crate::support::{gaxdeck, stdout_of};

fn metres(file: &Exported) -> Vec<(u32, String)> {
    events(file, |kind| match kind {
        TrackEventKind::Meta(MetaMessage::TimeSignature(count, halvings, ..)) => {
            Some(format!("{count}/{}", 1 << halvings))
        }
        _ => None,
    })
}

/// A bass note on each bar line and a drum on each beat, twice through a pattern.
fn march(rows: usize, speed: u8, beat: usize, bar: usize, last_line: &str) -> Game {
    let line = |row: usize| {
        let bass = if row.is_multiple_of(bar) { "C-3 01" } else { "... .." };
        format!("{row:02} | {bass} ... | C-4 02 F{speed:02X} |\n")
    };
    let lines: String = (0..rows).step_by(beat).map(line).collect();
    let pattern_rows = if last_line.is_empty() { rows } else { 64 };
    composed(&format!("rows = {pattern_rows}\n[order]\na\na\n[pattern a]\n{lines}{last_line}"))
}

fn metre_of(game: &Game) -> Vec<(u32, String)> {
    metres(&midi(game, &game.tracks()[0]).unwrap())
}

#[test]
fn each_demo_song_has_the_metre_that_it_was_composed_in() {
    let lantern_bay = Game::open("demo:lantern-bay", &OpenOptions::default()).unwrap();
    let comet_courier = Game::open("demo:comet-courier", &OpenOptions::default()).unwrap();
    for (game, title, metre, bpm) in [
        (&lantern_bay, "Harbour Lights", "3/4", 149),
        (&lantern_bay, "Catch of the Day", "3/4", 179),
        (&lantern_bay, "Low Tide Shuffle", "4/4", 119),
        (&comet_courier, "Slow Orbit", "4/4", 90),
        (&comet_courier, "Signed For", "4/4", 179),
    ] {
        let file = midi(game, titled(game, title)).unwrap();
        assert_eq!(metres(&file), [(0, metre.into())], "{title}");
        assert_eq!((60e6 / f64::from(tempos(&file)[0].1)).round(), f64::from(bpm), "{title}");
    }
}

#[test]
fn the_notes_decide_among_the_metres_that_fit_the_pattern() {
    for (rows, speed, beat, bar, metre) in [
        (48, 6, 4, 12, "3/4"),
        (48, 6, 4, 16, "4/4"),
        (96, 3, 8, 24, "3/4"),
        (48, 12, 4, 12, "3/4"),
        (48, 8, 3, 12, "12/8"),
        (48, 8, 6, 12, "6/8"),
        (40, 6, 4, 20, "5/4"),
        (56, 6, 4, 28, "7/4"),
    ] {
        let found = metre_of(&march(rows, speed, beat, bar, ""));
        assert_eq!(found, [(0, metre.into())], "{rows} rows, {beat} to the beat, {bar} to the bar");
    }
}

#[test]
fn a_waltz_that_breaks_off_longer_patterns_is_a_waltz() {
    let game = march(48, 6, 4, 12, "47 | ... .. D00 | ... .. ... |\n");
    assert_eq!(metre_of(&game), [(0, "3/4".into())]);
}

#[test]
fn a_chosen_metre_holds_throughout_and_moves_no_note() {
    let game = march(64, 6, 4, 16, "");
    let mut options = MidiOptions::default();
    options.metre = Some("3/4".parse().unwrap());
    let file = options.export(&first_piece(&game)).unwrap();
    assert_eq!(metres(&file), [(0, "3/4".into())]);
    assert_eq!(notes(&file), notes(&midi(&game, &game.tracks()[0]).unwrap()));
}

#[test]
fn the_option_takes_a_metre_and_nothing_else() {
    let command = |metre| {
        let mut command = gaxdeck();
        command.args(["export", "midi", "--song", "4", "-o", "-", "--metre", metre]);
        command
    };
    let bytes = stdout_of(&mut command("7/8"));
    assert!(bytes.windows(5).any(|event| event == [0xFF, 0x58, 4, 7, 3]));
    for wrong in ["3", "0/4", "3/5", "waltz"] {
        command(wrong).assert().code(2);
    }
}
