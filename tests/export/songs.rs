//! Games for the tests.

use gaxdeck::export::{Piece, Soundtrack};
use gaxdeck::game::{Game, OpenOptions, Selector, Track};

use crate::support::vector;

/// 1: a square wave. 2: a drum. 3: an arpeggio. 4: a square wave with an envelope of 14 points.
/// 5: one whose envelope loops for as long as the note is held.
const INSTRUMENTS: &str = r#"
[instrument.1]
sample = "square.wav"
loop = [0, 32]
envelope = [[0, 0], [6, 255], [12, 128], [24, 0]]
sustain = 2

[instrument.2]
sample = "square.wav"
loop = [0, 32]
envelope = [[0, 255], [5, 0]]
steps = ["C-2 w1"]

[instrument.3]
sample = "square.wav"
loop = [0, 32]
period = 2
steps = ["+0 w1", "+4", "+7", "+0 501"]

[instrument.4]
sample = "square.wav"
loop = [0, 32]
envelope = [[0, 9], [1, 99], [2, 9], [3, 99], [4, 9], [5, 99], [6, 9], [7, 99], [8, 9], [9, 99],
    [10, 9], [11, 99], [12, 9], [13, 99]]

[instrument.5]
sample = "square.wav"
loop = [0, 32]
envelope = [[0, 255], [20, 128], [40, 255], [45, 0]]
sustain = 2
loop_start = 0
loop_end = 2
"#;

pub(crate) fn open(name: &str) -> Game {
    Game::open(vector(name), &OpenOptions::default()).unwrap()
}

pub(crate) fn titled<'a>(game: &'a Game, title: &str) -> &'a Track {
    game.track(&Selector::Title(title.into())).unwrap()
}

/// A game of one song, given as a project's text.
pub(crate) fn composed(song: &str) -> Game {
    composed_for("3.01", song)
}

pub(crate) fn composed_for(driver: &str, song: &str) -> Game {
    let folder = tempfile::tempdir().unwrap();
    let write = |name, text: &str| std::fs::write(folder.path().join(name), text).unwrap();
    write("project.toml", &format!("format = 1\ndriver = '{driver}'\nsongs = ['a.song']\n"));
    write("instruments.toml", INSTRUMENTS);
    write("a.song", &format!("title = \"Tune\"\nrate = 42049\n{song}"));
    let sample_format = hound::SampleFormat::Int;
    let spec = hound::WavSpec { channels: 1, sample_rate: 8372, bits_per_sample: 8, sample_format };
    let mut square = hound::WavWriter::create(folder.path().join("square.wav"), spec).unwrap();
    (0..32).for_each(|at| square.write_sample(if at < 16 { 100_i8 } else { -100 }).unwrap());
    square.finalize().unwrap();
    Game::open(folder.path(), &OpenOptions::default()).unwrap()
}

/// A song of one pattern with this many rows, of which `lines` are those that are not empty.
pub(crate) fn one_pattern(rows: u16, lines: &[&str]) -> Game {
    composed(&format!("rows = {rows}\n[order]\na\n[pattern a]\n{}\n", lines.join("\n")))
}

pub(crate) fn first_piece(game: &Game) -> Piece {
    game.piece(&game.tracks()[0])
}

#[track_caller]
pub(crate) fn assert_loses(losses: &[String], what: &str) {
    assert!(losses.iter().any(|loss| loss.contains(what)), "{losses:?}");
}
