//! XM modules.

use gaxdeck::export::{Exported, XmOptions, xm};
use gaxdeck::game::Game;

use crate::listen::{by_libxmp, by_openmpt, compare, original};
use crate::songs::{assert_loses, composed, composed_for, first_piece, one_pattern, open, titled};

fn exported(game: &Game) -> Exported {
    xm(game, &game.tracks()[0]).unwrap()
}

/// Note, instrument, volume, effect and parameter.
pub(crate) type Cell = [u8; 5];

#[derive(Debug)]
pub(crate) struct Module {
    restart: usize,
    orders: Vec<u8>,
    patterns: Vec<Vec<Vec<Cell>>>,
    /// As stored: each value is the difference from the one before.
    pub(crate) samples: Vec<Vec<u8>>,
}

/// Reads a module, and holds it to FastTracker 2's limits.
pub(crate) fn parse(bytes: &[u8]) -> Module {
    let word = |at: usize| usize::from(u16::from_le_bytes([bytes[at], bytes[at + 1]]));
    let long = |at: usize| word(at) | word(at + 2) << 16;
    let [orders, restart, channels, patterns, instruments] = [64, 66, 68, 70, 72].map(word);
    assert!(restart < orders && orders <= 256 && patterns <= 256 && instruments <= 128);
    assert!(channels <= 32 && channels % 2 == 0);
    let mut at = 60 + long(60);
    let pattern = |_| {
        let (rows, size) = (word(at + 5), word(at + 7));
        assert!((1..=256).contains(&rows));
        at += long(at) + size;
        let mut data = bytes[at - size..at].iter().copied();
        let mut cell = |_| {
            let mask = data.next().unwrap();
            std::array::from_fn(|bit| if mask >> bit & 1 == 1 { data.next().unwrap() } else { 0 })
        };
        (0..rows).map(|_| (0..channels).map(&mut cell).collect()).collect()
    };
    let patterns: Vec<Vec<Vec<Cell>>> = (0..patterns).map(pattern).collect();
    assert!(patterns.iter().flatten().flatten().all(|cell| cell[0] <= 97));
    let mut sounds = Vec::new();
    for _ in 0..instruments {
        let (samples, points) = (word(at + 27), bytes[at + 225]);
        assert!(samples <= 16 && points <= 12);
        assert!(bytes[at + 227..at + 230].iter().all(|&point| point < points));
        at += long(at);
        let headers = (at..).step_by(40).take(samples);
        assert!(headers.clone().all(|it| long(it + 4) + long(it + 8) <= long(it)));
        at += 40 * samples;
        for len in headers.map(long) {
            sounds.push(bytes[at..at + len].to_vec());
            at += len;
        }
    }
    assert!(bytes[at..].starts_with(b"CNAM"));
    Module { restart, orders: bytes[80..80 + orders].to_vec(), patterns, samples: sounds }
}

pub(crate) fn column(module: &Module, channel: usize) -> Vec<Cell> {
    module.patterns[0].iter().map(|row| row[channel]).collect()
}

#[test]
fn notes_legato_slides_levels_delays_and_releases_are_ordinary_cells() {
    let lines = [
        "00 | C-4 01 C80 |",
        "01 | E-4 .. ... |",
        "02 | G-4 .. 304 |",
        "03 | ... .. 105 |",
        "04 | C-4 01 ED3 |",
        "05 | ... .. B08 |",
        "06 | === .. ... |",
    ];
    let cells = column(&parse(&exported(&one_pattern(7, &lines)).bytes), 0);
    let effects =
        |cell: &Cell| if cell[3] == 0xF { [cell[0], cell[1], cell[2], 0, 0] } else { *cell };
    let expected = [
        [49, 1, 0x30, 0, 0],
        [53, 0, 0, 3, 0xFF],
        [56, 0, 0, 3, 12],
        [0, 0, 0, 1, 3],
        [49, 1, 0, 0xE, 0xD3],
        [0, 0, 0x62, 0, 0],
        [97, 0, 0x44, 0, 0],
    ];
    assert_eq!(Vec::from_iter(cells.iter().map(effects)), expected);
}

#[test]
fn alternating_speeds_are_set_row_by_row_in_a_channel_of_their_own() {
    let module = parse(&exported(&one_pattern(4, &["00 | C-4 01 743 |"])).bytes);
    assert_eq!(column(&module, 1), [4, 3, 4, 3].map(|speed| [0, 0, 0, 0xF, speed]));
}

#[test]
fn equal_patterns_are_stored_once_and_the_loop_order_is_the_restart() {
    let patterns = "[pattern a]\n00 | C-4 01 ... |\n[pattern b]\n00 | D-4 01 ... |\n";
    let game = composed(&format!("rows = 16\n[order]\na\nloop\nb\na\n{patterns}"));
    let module = parse(&exported(&game).bytes);
    assert_eq!((module.orders, module.restart), (vec![0, 1, 0], 1));
}

#[test]
fn long_patterns_and_slow_rows_are_split_and_keep_their_time() {
    let game = one_pattern(300, &["000 | C-4 01 F28 |", "002 | D-4 01 F01 |"]);
    let file = exported(&game);
    assert_eq!(Vec::from_iter(parse(&file.bytes).patterns.iter().map(Vec::len)), [256, 46]);
    let likeness = compare(&original(&game.tracks()[0]), &by_openmpt(&file.bytes));
    assert!(likeness.length_error.abs() < 0.3, "{likeness:?}");
}

#[test]
fn what_xm_cannot_hold_is_reported_and_nothing_else() {
    assert_eq!(exported(&one_pattern(8, &["00 | C-4 01 ... |"])).losses, [""; 0]);
    assert_loses(&exported(&one_pattern(8, &["00 | C-4 04 ... |"])).losses, "12 points");
    let game = open("gax3/features.gba");
    assert_loses(&xm(&game, titled(&game, "reverb-1")).unwrap().losses, "echo");
}

#[test]
fn sequences_sweeps_and_envelopes_sound_as_in_the_engine() {
    let game = open("gax3/features.gba");
    for title in ["seq-arpeggio", "seq-waves", "seq-slides", "sweep", "envelope-loop", "transpose"]
    {
        let track = titled(&game, title);
        let likeness = compare(&original(track), &by_openmpt(&xm(&game, track).unwrap().bytes));
        assert!(
            likeness.chroma > 0.98 && likeness.loudness_db.abs() < 1.5,
            "{title}: {likeness:?}"
        );
    }
}

#[test]
fn random_and_corner_songs_give_modules_within_fasttrackers_limits() {
    for game in ["gax3/corners.gba", "gax3/random-a.gba", "gax2/random-a.gba"].map(open) {
        for track in game.tracks() {
            parse(&xm(&game, track).unwrap().bytes);
        }
    }
}

#[test]
fn a_legato_note_takes_back_a_note_off_in_libxmp_too() {
    let lines =
        ["00 | C-4 05 ... |", "02 | === .. ... |", "03 | E-4 .. ... |", "12 | === .. ... |"];
    let sound = by_libxmp(&exported(&one_pattern(24, &lines)).bytes);
    assert!(sound.level_of_row(11) > 0.5);
    assert!(sound.level_of_row(22) < 0.01);

    let game = open("gax3/features.gba");
    let sound = by_libxmp(&xm(&game, titled(&game, "legato")).unwrap().bytes);
    assert!(sound.level_of_row(30) > 0.5);
}

#[test]
fn a_note_that_its_sequence_revives_after_a_cut_sounds_again() {
    let game =
        composed_for("2.01D", "rows = 8\n[pattern a]\n00 | C-4 03 ... |\n02 | === .. ... |\n");
    assert!(original(&game.tracks()[0]).level_of_row(6) > 0.5);
    assert!(by_libxmp(&exported(&game).bytes).level_of_row(6) > 0.5);
}

#[test]
fn a_level_of_0_silences_the_note() {
    let lines = ["00 | C-4 05 ... |", "02 | ... .. C00 |", "04 | ... .. CFF |"];
    let sound = by_libxmp(&exported(&one_pattern(8, &lines)).bytes);
    assert!(sound.level_of_row(3) < 0.01 && sound.level_of_row(5) > 0.5);
}

#[test]
fn a_title_is_transliterated() {
    let mut piece = first_piece(&one_pattern(1, &["00 | C-4 01 ... |"]));
    piece.title = "Cafés à Straße".into();
    let bytes = XmOptions::default().export(&piece).unwrap().bytes;
    assert_eq!(&bytes[17..37], b"Cafes a Strasse\0\0\0\0\0");
}
