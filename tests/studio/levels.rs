//! Attacks, changes of level, the stereo image and the limiter.

use gaxdeck::engine::Call;
use gaxdeck::mixer::StudioOptions;

use crate::measure::{Spectrum, decibels, largest_step, peak, power};
use crate::rig::{
    C4, FULL_GAIN, NOTE_OFF, RATE, REST, Rig, STRIKE, cosine, exact, left, start_of, studio,
};

/// A constant, so that the output is the voice's gain times a half.
fn flat() -> Rig {
    Rig::looped(vec![64; 32], C4)
}

const FLAT: f32 = 0.5 * FULL_GAIN as f32;

#[test]
fn notes_start_on_the_frames_of_the_exact_mix_and_within_half_a_millisecond() {
    for is_gax2 in [false, true] {
        let mut rig = Rig { is_gax2, ..Rig::once(vec![64; 300], C4) };
        let delayed = [2, 1, 0xE, 0xD3];
        rig.channels[0] = vec![REST, STRIKE, REST, delayed, REST, STRIKE];
        let (ours, (theirs, _)) = (rig.left(40), exact(&rig.cue(), 40));
        let starts =
            (1..40).filter(|frame| theirs[352 * frame - 1] == 0.0 && theirs[352 * frame] > 0.0);
        let starts: Vec<_> = starts.map(|frame| start_of(frame as u64)).collect();
        assert_eq!(starts, [6, 21, 30].map(start_of));
        for start in starts {
            assert_eq!(peak(&ours[start - 500..start]), 0.0);
            assert!(ours[start] > 0.0 && ours[start + 24] > 0.9 * ours[start + 500]);
        }
    }
}

#[test]
fn jumps_of_level_and_cut_notes_are_ramps() {
    let mut rig = flat();
    rig.channels[0] = vec![STRIKE, [0, 0, 0xC, 0], [0, 0, 0xC, 255], NOTE_OFF];
    let sound = rig.left(20);
    assert!(largest_step(&sound[100..]) < FLAT / 30.0);
    let settled = [0, 6, 12, 18].map(|frame| sound[start_of(frame) + 400]);
    let error = settled.iter().zip([FLAT, 0.0, FLAT, 0.0]).map(|(found, level)| found - level);
    assert!(peak(&error.collect::<Vec<_>>()) < 1e-4, "{settled:?}");
}

#[test]
fn a_slow_fade_is_a_line_and_no_staircase() {
    let mut rig = flat();
    rig.channels[0] = vec![STRIKE, [0, 0, 0xB, 8], [0, 0, 0xB, 8]];
    let sound = rig.left(18);
    assert!(sound[start_of(17)] < 0.7 * FLAT);
    assert!(largest_step(&sound[start_of(1)..]) < 9.0 / 256.0 * 0.5 / 800.0);
}

#[test]
fn a_note_that_is_cut_off_by_the_next_fades_under_it() {
    // The next note starts with silence.
    let mut rig = Rig::once([vec![0; 200], vec![64; 2000]].concat(), C4);
    rig.channels[0] = vec![STRIKE, STRIKE];
    let sound = &rig.left(8)[start_of(5)..start_of(7)];
    assert!(sound[0] > 0.99 * FLAT && sound[sound.len() - 1] == 0.0);
    assert!(largest_step(sound) < FLAT / 90.0);
}

#[test]
fn pausing_resuming_and_starting_up_again_make_no_click_even_in_the_echo() {
    let mut cue = Rig { taps: vec![(30, 6)], ..flat() }.cue();
    cue.push(20, Call::Pause);
    cue.push(24, Call::Resume);
    cue.push(40, Call::Start { song: None });
    let sound = left(&studio(&cue, 44, RATE, StudioOptions::default()));
    assert!(largest_step(&sound[start_of(15)..]) < FLAT / 20.0);
    assert_eq!(peak(&sound[start_of(21)..start_of(24)]), 0.0);
    assert!(sound[start_of(25)] > 1.5 * FLAT, "the echo has waited");
    assert_eq!(peak(&sound[start_of(41)..]), 0.0);
}

/// The left and right gain of one channel of eight.
fn place(channel: usize, width: Option<f32>) -> [f32; 2] {
    let mut rig = Rig { channels: vec![vec![]; 8], ..flat() };
    rig.channels[channel].push(STRIKE);
    let mut options = StudioOptions::default();
    options.stereo_width = width.unwrap_or(options.stereo_width);
    let sound = studio(&rig.cue(), 2, RATE, options);
    [sound[2000] / FLAT, sound[2001] / FLAT]
}

#[test]
fn the_spread_is_balanced_and_keeps_loudness_in_stereo_and_nearly_in_mono() {
    let places: Vec<_> = (0..8).map(|channel| place(channel, None)).collect();
    for [left, right] in &places {
        assert!((left * left + right * right - 2.0).abs() < 1e-3);
        assert!(decibels(f64::from((left + right) / 2.0).powi(2)) > -0.2);
    }
    assert!(places.iter().map(|[left, right]| left - right).sum::<f32>().abs() < 1e-4);
    assert!(places[0][0] == places[0][1] && places[1][0] > 1.2 * places[1][1]);
}

#[test]
fn width_goes_from_mono_to_one_side_alone() {
    assert!((0..8).map(|channel| place(channel, Some(0.0))).all(|[left, right]| left == right));
    assert_eq!(place(3, Some(1.0))[0], 0.0);
}

#[test]
fn a_tone_that_the_driver_would_clip_comes_out_clean_at_full_scale() {
    for pitch in [0, C4 - 1000, C4, C4 + 700] {
        let rig = Rig { channels: vec![vec![STRIKE]; 2], ..Rig::looped(cosine(1, 4), pitch) };
        let sound = rig.left(60);
        assert!((0.98..1.0).contains(&peak(&sound)));
        let added = Spectrum::of(&sound, RATE.into()).power_apart_from([rig.byte_rate() / 4.0]);
        assert!(decibels(added / power(&sound)) < -70.0, "{}", decibels(added / power(&sound)));
    }
}

#[test]
fn the_limiter_lets_go_completely() {
    let alone = Rig { channels: vec![vec![STRIKE], vec![]], ..Rig::looped(cosine(1, 16), C4) };
    let mut joined = alone.clone();
    joined.channels[1] = vec![STRIKE, NOTE_OFF];
    assert_eq!(joined.left(50)[start_of(40)..], alone.left(50)[start_of(40)..]);
}
