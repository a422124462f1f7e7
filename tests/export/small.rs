//! XM modules with the game's own samples.

use gaxdeck::export::{Piece, Soundtrack, XmOptions};

use crate::songs::{first_piece, one_pattern, open};
use crate::xm::{column, parse};

pub(crate) fn small(piece: &Piece) -> Vec<u8> {
    let mut options = XmOptions::default();
    options.small = true;
    options.export(piece).unwrap().bytes
}

#[test]
fn an_arpeggio_is_an_effect_on_the_games_own_sample() {
    let module = parse(&small(&first_piece(&one_pattern(2, &["00 | C-4 03 ... |"]))));
    assert_eq!(column(&module, 0), [[49, 1, 0, 0, 0x47], [0, 0, 0, 0, 0x47]]);
    // A square wave of 100 and -100.
    let mut square = [0; 32];
    square[0] = 100;
    square[16] = 56;
    assert_eq!(module.samples, [square]);
}

#[test]
fn every_module_is_smaller_than_the_game() {
    let game = open("gax3/soundtrack.gba");
    for track in game.tracks() {
        let size = small(&game.piece(track)).len();
        assert!(size < game.image().bytes().len(), "song {}: {size} bytes", track.number);
    }
}

#[test]
fn random_and_corner_songs_give_modules_within_fasttrackers_limits() {
    for game in ["gax3/corners.gba", "gax2/random-a.gba"].map(open) {
        for track in game.tracks() {
            parse(&small(&game.piece(track)));
        }
    }
}
