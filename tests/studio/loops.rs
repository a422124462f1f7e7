//! Loops of every kind, sound and unsound, and the holes of trimmed sets.

use gaxdeck::mixer::{Interpolation, StudioOptions};
use proptest::prelude::*;

use crate::measure::{Spectrum, decibels, largest_kink, largest_step, peak, power};
use crate::rig::{C4, NOTE_OFF, RATE, Rig, STRIKE, cosine, exact, start_of, studio};
use crate::support::seeded;

/// In dB: all but the strongest tone, relative to that.
fn impurity(rig: &Rig) -> f64 {
    let spectrum = Spectrum::of(&rig.left(40), RATE.into());
    let hz = spectrum.strongest_hz();
    let tone = spectrum.power_at(hz);
    decibels(spectrum.power_apart_from([hz]) / tone)
}

#[test]
fn a_loop_hears_nothing_of_the_bytes_around_it() {
    for (len, is_gax2) in [(4, false), (12, true), (1000, false), (1000, true)] {
        let sample = [vec![-100; 40], cosine(len / 4, len), vec![100; 40]].concat();
        let mut rig = Rig { is_gax2, ..Rig::once(sample, C4 + 77) };
        (rig.wave.low, rig.wave.high) = (40, 40 + len as i32);
        assert!(impurity(&rig) < -80.0, "{} for {len} bytes", impurity(&rig));
    }
}

#[test]
fn the_way_into_a_loop_is_as_if_the_sample_went_on() {
    let straight = Rig::once([vec![50; 100], cosine(200, 3200)].concat(), C4);
    let mut looped = straight.clone();
    (looped.wave.low, looped.wave.high) = (100, 116);
    looped.sample[116..].fill(-128);
    assert_eq!(looped.left(20), straight.left(20));
}

fn ping_pong(sample: Vec<i8>, pitch: i16, is_gax2: bool) -> Rig {
    let mut rig = Rig { is_gax2, ..Rig::looped(sample, pitch) };
    rig.wave.ping_pong = true;
    rig
}

#[test]
fn a_ping_pong_loop_turns_without_a_seam() {
    for (len, pitch, is_gax2) in [(9, C4, false), (801, C4, false), (801, 2300, true)] {
        let rig = ping_pong(cosine(300, 1200)[..len].to_vec(), pitch, is_gax2);
        assert!(impurity(&rig) < -80.0, "{} for {len} bytes", impurity(&rig));
    }
}

#[test]
fn a_short_ping_pong_loop_has_the_pitch_that_the_drivers_early_turns_give_it() {
    for pitch in [1400, 1900, 2300] {
        let rig = ping_pong(cosine(1, 62)[..32].to_vec(), pitch, false);
        let (sound, rate) = exact(&rig.cue(), 60);
        let ours = Spectrum::of(&rig.left(40), RATE.into()).strongest_hz();
        let ratio = ours / Spectrum::of(&sound, rate).strongest_hz();
        assert!((ratio - 1.0).abs() < 1e-4, "{ratio} at pitch {pitch}");
    }
}

#[test]
fn a_ping_pong_wave_that_starts_beyond_its_loop_plays_backward() {
    let mut rig = ping_pong((0..2000).map(|at| (at / 20) as i8).collect(), C4, false);
    (rig.wave.start, rig.wave.high) = (1900, 100);
    let (ours, (theirs, _)) = (rig.left(12), exact(&rig.cue(), 12));
    for frame in 1..11 {
        assert!((ours[start_of(frame)] - theirs[352 * frame as usize]).abs() < 0.02);
    }
}

#[test]
fn a_sweeping_window_moves_without_a_click() {
    // Every move is a jump of a quarter of a cycle.
    let mut rig = Rig::looped(cosine(16, 1024), C4);
    let steady = rig.left(40);
    (rig.wave.sweep, rig.wave.width, rig.wave.stride, rig.wave.interval) = (true, 64, 16, 2);
    let swept = rig.left(40);
    let (steady, swept) = (&steady[start_of(1)..], &swept[start_of(1)..]);
    assert!(largest_step(swept) < 1.6 * largest_step(steady));
    assert!(largest_kink(swept) < 1.6 * largest_kink(steady));
    let theirs = exact(&rig.cue(), 40).0;
    for frame in 1..39 {
        let middle = (start_of(frame) + start_of(frame + 1)) / 2 - start_of(1);
        assert!((swept[middle] - theirs[352 * frame as usize + 176]).abs() < 0.1);
    }
}

/// What trimming leaves of a byte that the driver never read.
const HOLE: i8 = i8::MIN;

#[test]
fn the_unread_end_of_a_trimmed_sample_makes_no_click() {
    // The note ends after six frames, which is 841 bytes.
    let mut rig = Rig { is_trimmed: true, ..Rig::once(vec![60; 2000], C4) };
    rig.channels[0] = vec![STRIKE, NOTE_OFF];
    rig.sample[842..].fill(HOLE);
    let sound = rig.left(9);
    assert!(sound.iter().all(|&it| it > -0.01) && largest_step(&sound[100..]) < 0.01);
}

#[test]
fn the_gaps_between_the_reads_of_a_high_trimmed_note_are_bridged() {
    let whole = Rig::once(cosine(300, 60_000), 3200);
    let mut trimmed = Rig { is_trimmed: true, ..whole.clone() };
    let unread = (0..).zip(&mut trimmed.sample).filter(|(at, _)| at % 8 != 0);
    unread.for_each(|(_, byte)| *byte = HOLE);
    let error: Vec<_> = whole.left(10).iter().zip(trimmed.left(10)).map(|(a, b)| a - b).collect();
    assert!(peak(&error) < 0.02, "{}", peak(&error));
}

#[test]
fn the_floor_of_a_pulse_wave_is_not_taken_for_a_hole() {
    let pulse = Rig { volume: 128, ..Rig::looped([vec![127; 16], vec![HOLE; 48]].concat(), C4) };
    assert_eq!(Rig { is_trimmed: true, ..pulse.clone() }.left(4), pulse.left(4));
}

#[test]
fn a_whole_game_keeps_its_long_runs_of_zeros() {
    assert!(power(&Rig::once(vec![HOLE; 2000], C4).left(4)) > 0.9);
}

fn offset() -> impl Strategy<Value = i32> {
    prop_oneof![4 => -20..300, 1 => any::<i32>(), 1 => Just(i32::MAX), 1 => Just(i32::MIN)]
}

proptest! {
    #![proptest_config(seeded(1500))]

    #[test]
    fn any_wave_at_any_rate_stays_within_full_scale(
        offsets in [offset(), offset(), offset(), offset(), offset()],
        flags in any::<[bool; 4]>(),
        pitch in prop_oneof![0..3900i16, Just(3827)],
        volume in prop_oneof![Just(256), any::<u16>()],
        mixing_rate in prop_oneof![Just(5735), Just(42_049)],
        taps in prop::collection::vec((prop_oneof![0..3u32, any::<u32>()], any::<u32>()), 0..4),
        rate in prop_oneof![Just(8000), 8000..50_000u32, Just(192_000)],
        interpolation in prop::sample::select(&[Interpolation::Sinc, Interpolation::Linear, Interpolation::Nearest]),
    ) {
        let mut rig = Rig { volume, mixing_rate, taps, ..Rig::once(cosine(9, 256), pitch) };
        let wave = &mut rig.wave;
        [wave.start, wave.low, wave.high, wave.width, wave.stride] = offsets;
        [wave.sweep, wave.ping_pong, rig.is_gax2, rig.is_trimmed] = flags;
        wave.interval = 1;
        let mut options = StudioOptions::default();
        options.interpolation = interpolation;
        prop_assert!(peak(&studio(&rig.cue(), 4, rate, options)) < 1.0);
    }
}
