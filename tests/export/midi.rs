//! MIDI files and the SoundFont.

use std::collections::BTreeSet;

use gaxdeck::export::{Exported, midi, soundfont};
use gaxdeck::game::Game;
use midly::{MetaMessage, MidiMessage, Smf, TrackEventKind};

use crate::listen::{by_rustysynth, compare, original, synthesiser};
use crate::songs::{assert_loses, composed, one_pattern};

fn exported(game: &Game) -> Exported {
    midi(game, &game.tracks()[0]).unwrap()
}

/// What `pick` takes from each event, with the event's tick, track by track.
pub(crate) fn events<T>(
    file: &Exported,
    pick: impl Fn(TrackEventKind<'_>) -> Option<T>,
) -> Vec<(u32, T)> {
    let mut found = Vec::new();
    for track in Smf::parse(&file.bytes).unwrap().tracks {
        let mut tick = 0;
        for event in track {
            tick += event.delta.as_int();
            found.extend(pick(event.kind).map(|it| (tick, it)));
        }
    }
    found
}

/// The channel and key of each.
pub(crate) fn notes(file: &Exported) -> Vec<(u32, (u8, u8))> {
    events(file, |kind| match kind {
        TrackEventKind::Midi { channel, message: MidiMessage::NoteOn { key, .. } } => {
            Some((channel.as_int(), key.as_int()))
        }
        _ => None,
    })
}

pub(crate) fn tempos(file: &Exported) -> Vec<(u32, u32)> {
    events(file, |kind| match kind {
        TrackEventKind::Meta(MetaMessage::Tempo(beat)) => Some(beat.as_int()),
        _ => None,
    })
}

fn ports(file: &Exported) -> BTreeSet<u8> {
    let port = |kind: TrackEventKind<'_>| match kind {
        TrackEventKind::Meta(MetaMessage::MidiPort(port)) => Some(port.as_int()),
        _ => None,
    };
    events(file, port).into_iter().map(|(_, port)| port).collect()
}

#[test]
fn rows_are_sixteenths_at_the_true_tempo_and_c4_is_middle_c() {
    let file = exported(&one_pattern(16, &["00 | C-4 01 ... |", "03 | G-4 .. ... |"]));
    assert_eq!(notes(&file), [(0, (0, 60)), (720, (0, 67))]);
    // 24 frames of 280896 cycles at 2^24 Hz.
    assert_eq!(tempos(&file), [(0, 401_825)]);
}

#[test]
fn alternating_speeds_have_one_tempo_and_swing_delays_the_off_beats() {
    let file = exported(&one_pattern(
        16,
        &["00 | C-4 01 784 |", "01 | D-4 01 ... |", "02 | E-4 01 ... |"],
    ));
    assert_eq!(tempos(&file), [(0, 401_825)]);
    assert_eq!(Vec::from_iter(notes(&file).iter().map(|note| note.0)), [0, 320, 480]);
}

#[test]
fn an_arpeggio_is_one_note_that_is_bent() {
    let file = exported(&one_pattern(1, &["00 | C-5 03 ... |"]));
    let bends = events(&file, |kind| match kind {
        TrackEventKind::Midi { message: MidiMessage::PitchBend { bend }, .. } => {
            Some((bend.as_f32() * 12.0).round() as i32)
        }
        _ => None,
    });
    assert_eq!((notes(&file).len(), bends), (1, vec![(0, 0), (80, 4), (160, 7)]));
}

#[test]
fn an_instrument_of_fixed_pitch_is_a_drum_on_channel_10() {
    let file = exported(&one_pattern(16, &["00 | C-4 02 ... |", "04 | A-6 02 ... |"]));
    assert_eq!(notes(&file), [(0, (9, 36)), (960, (9, 36))]);
}

#[test]
fn tracks_are_named_and_markers_show_the_loop() {
    let game = composed("rows = 16\n[order]\na\nloop\na\n[pattern a]\n00 | C-4 03 ... |\n");
    let texts = events(&exported(&game), |kind| match kind {
        TrackEventKind::Meta(MetaMessage::Marker(text) | MetaMessage::TrackName(text)) => {
            Some(String::from_utf8_lossy(text).into_owned())
        }
        _ => None,
    });
    let expected =
        [(0, "Tune"), (3840, "loopStart"), (7680, "loopEnd"), (0, "Channel 1: 003 Arpeggio")];
    assert_eq!(texts, expected.map(|(tick, text)| (tick, text.to_owned())));
}

#[test]
fn twenty_channels_that_move_alike_share_the_channels_of_one_port() {
    let keys =
        (2..7).flat_map(|octave| ["C", "E", "G", "A"].map(|name| format!("{name}-{octave}")));
    let cells: String = keys.map(|key| format!(" {key} 01 C14 |")).collect();
    let game = one_pattern(16, &[&format!("00 |{cells}")]);
    let track = &game.tracks()[0];
    let (file, font) = (exported(&game), soundfont(&game, &[track]).unwrap());
    assert_eq!(Smf::parse(&file.bytes).unwrap().tracks.len(), 21);
    assert_eq!(ports(&file), BTreeSet::new());
    let likeness = compare(&original(track), &by_rustysynth(&file.bytes, &font.bytes));
    assert!(likeness.chroma >= 0.9, "{likeness:?}");
}

#[test]
fn sixteen_notes_that_cannot_share_a_channel_get_a_second_port() {
    let cells: String = (1..=16).map(|slide| format!(" C-4 01 1{slide:02X} |")).collect();
    let file = exported(&one_pattern(4, &[&format!("00 |{cells}")]));
    assert_eq!(ports(&file), BTreeSet::from([0, 1]));
    assert!(notes(&file).iter().all(|(_, (channel, _))| *channel != 9));
    assert_loses(&file.losses, "ports");
}

#[test]
fn a_keyboard_preset_has_the_instruments_attack_sustain_and_release() {
    let game = one_pattern(16, &["00 | C-4 01 ... |"]);
    let mut synthesiser = synthesiser(&soundfont(&game, &[&game.tracks()[0]]).unwrap().bytes);
    synthesiser.process_midi_message(0, 0xB0, 0, 1);
    synthesiser.note_on(0, 60, 127);
    let frames = |synthesiser: &mut rustysynth::Synthesizer| -> [f32; 30] {
        std::array::from_fn(|_| {
            let [mut left, mut right] = [[0.0; 804]; 2];
            synthesiser.render(&mut left, &mut right);
            left.iter().map(|value| value.abs()).sum()
        })
    };
    let held = frames(&mut synthesiser);
    synthesiser.note_off(0, 60);
    let released = frames(&mut synthesiser);
    let [attack, sustain, release, end] =
        [held[2], held[29], released[2], released[29]].map(|level| level / held[6]);
    assert!((0.3..0.55).contains(&attack) && (0.45..0.6).contains(&sustain), "{held:?}");
    assert!((0.2..0.4).contains(&release) && end < 0.01, "{released:?}");
}

#[test]
fn a_pass_of_more_than_30_minutes_is_refused() {
    let game = composed("rows = 500\n[order]\na\na\n[pattern a]\n000 | C-4 01 F7F |\n");
    let error = midi(&game, &game.tracks()[0]).unwrap_err();
    assert!(error.to_string().contains("30 minutes"), "{error}");
}
