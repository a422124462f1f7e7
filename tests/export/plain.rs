//! MIDI files of bare notes.

use gaxdeck::export::{Exported, MidiOptions, soundfont};
use gaxdeck::game::{Game, OpenOptions};
use midly::{MetaMessage, MidiMessage, TrackEventKind};

use crate::listen::{by_rustysynth, compare, original};
use crate::midi::{events, notes};
use crate::songs::{assert_loses, first_piece, one_pattern};

fn plain(game: &Game) -> Exported {
    let mut options = MidiOptions::default();
    options.plain = true;
    options.export(&first_piece(game)).unwrap()
}

fn note_ends(file: &Exported) -> Vec<(u32, u8)> {
    events(file, |kind| match kind {
        TrackEventKind::Midi { message: MidiMessage::NoteOff { key, .. }, .. } => {
            Some(key.as_int())
        }
        _ => None,
    })
}

#[test]
fn each_instrument_has_a_track_whichever_channels_play_it() {
    let lines = ["00 | C-4 01 ... | E-4 01 ... |", "04 | G-4 03 ... | C-4 02 ... |"];
    let file = plain(&one_pattern(8, &lines));
    let names = events(&file, |kind| match kind {
        TrackEventKind::Meta(MetaMessage::TrackName(name)) => Some(name.to_vec()),
        _ => None,
    });
    let names: Vec<_> =
        names.into_iter().map(|(_, name)| String::from_utf8(name).unwrap()).collect();
    assert_eq!(names, ["Tune", "001 Chip", "002 Kick", "003 Arpeggio"]);
    assert_eq!(notes(&file), [(0, (0, 60)), (0, (0, 64)), (960, (9, 36)), (960, (1, 67))]);
}

#[test]
fn legato_and_glides_are_notes_and_a_note_ends_at_its_note_off() {
    let lines =
        ["00 | C-4 01 ... |", "02 | E-4 .. ... |", "04 | G-4 .. 306 |", "08 | === .. ... |"];
    let file = plain(&one_pattern(16, &lines));
    assert_eq!(notes(&file), [(0, (0, 60)), (480, (0, 64)), (960, (0, 67))]);
    assert_eq!(note_ends(&file), [(480, 60), (960, 64), (1920, 67)]);
    assert_loses(&file.losses, "glides");
}

#[test]
fn an_echo_on_the_same_key_does_not_cut_itself_short() {
    let lines = [
        "00 | C-4 01 ... | ... .. ... |",
        "02 | ... .. ... | C-4 01 C40 |",
        "04 | === .. ... | ... .. ... |",
    ];
    assert_eq!(note_ends(&plain(&one_pattern(8, &lines))), [(480, 60), (1920, 60)]);
}

#[test]
fn sampled_drums_are_on_channel_10_and_tuned_samples_are_not() {
    let game = Game::open("demo:lantern-bay", &OpenOptions::default()).unwrap();
    let file = plain(&game);
    let mut drums = Vec::new();
    for track in midly::Smf::parse(&file.bytes).unwrap().tracks {
        let is_drum = track
            .iter()
            .any(|it| matches!(it.kind, TrackEventKind::Midi { channel, .. } if channel == 9));
        if let (true, TrackEventKind::Meta(MetaMessage::TrackName(name))) = (is_drum, track[0].kind)
        {
            drums.push(String::from_utf8(name.to_vec()).unwrap());
        }
    }
    // The tom, number 12, plays on three keys.
    let kit = ["010 Kick", "011 Snare", "013 Hi-hat", "014 Cymbal", "015 Cymbal", "016 Snare"];
    assert_eq!(drums, kit);
}

#[test]
fn a_whole_song_has_a_few_controllers_and_still_sounds_like_itself() {
    let game = Game::open("demo:lantern-bay", &OpenOptions::default()).unwrap();
    let file = plain(&game);
    let controls = events(&file, |kind| match kind {
        TrackEventKind::Midi { message: MidiMessage::Controller { .. }, .. } => Some(()),
        TrackEventKind::Midi { message: MidiMessage::PitchBend { .. }, .. } => panic!("a bend"),
        _ => None,
    });
    assert!(controls.len() < 100 && notes(&file).len() > 500, "{}", controls.len());
    let track = &game.tracks()[0];
    let font = soundfont(&game, &[track]).unwrap();
    let likeness = compare(&original(track), &by_rustysynth(&file.bytes, &font.bytes));
    assert!(likeness.chroma > 0.9 && likeness.loudness_db.abs() < 3.0, "{likeness:?}");
}
