//! The reverb and the low-pass filter.

use gaxdeck::engine::{Call, Flags};
use gaxdeck::mixer::StudioOptions;

use crate::measure::{Spectrum, decibels, largest_step, peak, power};
use crate::rig::{C4, RATE, Rig, cosine, exact, left, start_of, studio};

/// The sound at some milliseconds after a 5 ms pulse, relative to that.
fn echoes<const N: usize>(taps: &[(u32, u32)], times_ms: [usize; N]) -> [f32; N] {
    let sound = Rig { taps: taps.to_vec(), ..Rig::once(vec![64; 42], C4) }.left(40);
    let at = |ms: usize| sound[48 * ms + 120];
    times_ms.map(|ms| (at(ms) / at(0) * 256.0).round() / 256.0)
}

#[test]
fn echoes_feed_back_and_ring_on_after_the_last_voice() {
    assert_eq!(echoes(&[(100, 8)], [50, 100, 200, 300]), [0.0, 0.5, 0.25, 0.125]);
}

#[test]
fn the_third_gain_counts_as_one_sixteenth() {
    assert_eq!(echoes(&[(100, 4), (130, 2), (170, 9)], [100, 130, 170]), [0.25, 0.125, 0.0625]);
}

#[test]
fn the_taps_end_at_the_first_without_a_delay() {
    assert_eq!(echoes(&[(100, 4), (0, 8), (170, 9)], [100, 170, 530]), [0.25, 0.0, 0.0]);
}

#[test]
fn an_echo_that_would_run_away_dies_down_to_true_silence() {
    let rig = Rig { taps: vec![(2, 40), (3, 99)], ..Rig::once(vec![64; 42], C4) };
    let sound = rig.left(120);
    assert!(peak(&sound[start_of(2)..]) > 0.01 && peak(&sound[start_of(110)..]) == 0.0);
    assert!(!sound.iter().any(|it| it.is_subnormal()));
}

#[test]
fn only_wet_channels_echo() {
    let mut rig = Rig { taps: vec![(100, 8)], ..Rig::once(vec![64; 42], C4) };
    rig.channels.insert(0, Vec::new());
    let sound = rig.left(20);
    assert!(peak(&sound) > 0.4 && peak(&sound[start_of(2)..]) == 0.0);
}

fn filtered(pitch: i16, depth: u32) -> (Rig, gaxdeck::cue::Cue) {
    let rig = Rig { is_gax2: true, volume: 180, ..Rig::looped(cosine(1, 32), pitch) };
    let mut cue = rig.cue();
    (cue.setup.params.flags, cue.setup.params.filter_depth) = (Flags::LOWPASS, Some(depth));
    (rig, cue)
}

#[test]
fn the_gax2_filter_has_the_drivers_response() {
    for depth in [3, 20, 45, 65, 78] {
        for pitch in [1200, 1900, 2300, 2700, 3000] {
            let (rig, cue) = filtered(pitch, depth);
            let (hz, (theirs, rate)) = (rig.byte_rate() / 32.0, exact(&cue, 50));
            let expected = Spectrum::of(&theirs, rate).power_at(hz);
            let ours = left(&studio(&cue, 24, RATE, StudioOptions::default()));
            let error = decibels(Spectrum::of(&ours, RATE.into()).power_at(hz) / expected);
            assert!(error.abs() < 1.0, "{error:.2} dB at {hz:.0} Hz and depth {depth}");
        }
    }
}

#[test]
fn the_filter_switches_and_moves_without_a_click() {
    let (_, mut cue) = filtered(C4, 0);
    for (frame, depth) in [(5, 70), (10, 30), (15, 84), (25, 0)] {
        cue.push(frame, Call::FilterDepth { depth });
    }
    let sound = left(&studio(&cue, 30, RATE, StudioOptions::default()));
    let open = &sound[start_of(1)..start_of(5)];
    assert!(power(&sound[start_of(22)..start_of(25)]) < power(open) / 100.0);
    assert!(largest_step(&sound[start_of(1)..]) < 2.0 * largest_step(open));
}
