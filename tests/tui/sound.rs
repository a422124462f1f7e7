//! What the keys do to the sound, in a recording of a PulseAudio null sink.

use crate::session::{Desk, ENTER, ESCAPE, SMALL};
use crate::support::pulse::{Recorder, wait_until};
use crate::tones::{self, CHORD_HZ, DRONE_HZ, EFFECT_HZ};

const TONES: [f64; 4] = [DRONE_HZ, CHORD_HZ[0], CHORD_HZ[1], EFFECT_HZ];

fn desk_with_a_device() -> Desk {
    let mut desk = Desk::new();
    desk.pulse.restart();
    tones::write(&desk);
    desk
}

/// Waits until these tones, and none of the others, are being recorded.
fn hears(recorder: &Recorder, wanted: &[f64]) {
    let only_those = TONES.map(|hz| wanted.contains(&hz));
    wait_until(&format!("{wanted:?} Hz"), || tones::heard(&recorder.left(), TONES) == only_those);
}

#[test]
fn the_chosen_song_a_muted_channel_and_a_fired_effect_are_each_in_the_recording() {
    let desk = desk_with_a_device();
    let recorder = desk.pulse.record();
    let session = desk.open(SMALL, &["tones"]);
    let [low, high] = CHORD_HZ;

    session.press("j").press(ENTER).sees("► Chord");
    hears(&recorder, &[low, high]);
    session.press("2m").sees("muted");
    hears(&recorder, &[high]);
    session.press("4").press(ENTER).sees("of the music").sees("1 1 0 ━");
    hears(&recorder, &[high, EFFECT_HZ]);

    session.press("s2s");
    hears(&recorder, &[low]);
    session.press("ux").sees("studio");
    hears(&recorder, &[low, high]);
    session.press(" ").sees("Paused");
    hears(&recorder, &[]);
}

#[test]
fn the_piano_plays_each_key_at_its_pitch_for_as_long_as_it_is_held() {
    let desk = desk_with_a_device();
    let recorder = desk.pulse.record();
    let session = desk.open(SMALL, &["tones"]);
    let release = |key: char| format!("\x1b[{};1:3u", u32::from(key));

    session.press("3").press(ENTER).sees("from C-3").press(&release('z')).press("zt");
    hears(&recorder, &[DRONE_HZ, CHORD_HZ[1]]);
    session.press(&release('z'));
    hears(&recorder, &[CHORD_HZ[1]]);
    session.press(ESCAPE).loses("from C-3");
    hears(&recorder, &[]);
}

#[test]
fn a_device_that_goes_away_is_reported_and_found_again() {
    let mut desk = desk_with_a_device();
    let session = desk.open(SMALL, &["tones", "--song", "1", "--loops", "9"]);
    hears(&desk.pulse.record(), &[DRONE_HZ]);
    desk.pulse.stop();
    session.sees("device lost").sees("► Drone");
    desk.pulse.restart();
    session.loses("device lost");
    hears(&desk.pulse.record(), &[DRONE_HZ]);
}
