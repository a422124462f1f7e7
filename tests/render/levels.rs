//! No clipping and no DC of our own.

use gaxdeck::export::audio::Recording;
use gaxdeck::game::{Game, OpenOptions};
use gaxdeck::render::{Length, MixerKind, Rate, RenderOptions};

use crate::tape::Tape;
use crate::{HEADROOM, difference, options, peak, render, rms, song};

/// The driver clips it from its first frame on.
const LOUD: &str = "gax3/soundtrack-08";
const MIXERS: [MixerKind; 2] = [MixerKind::Exact, MixerKind::Studio];

fn resampled(mixer: MixerKind, frames: u64, gain: f32) -> RenderOptions {
    options(|it| {
        it.mixer = mixer;
        it.rate = Rate::Hz(32_000);
        it.length = Some(Length::Frames(frames));
        it.gain = gain;
    })
}

#[test]
fn where_the_driver_clips_the_overshoot_fits_and_is_not_limited() {
    let [plain, louder] =
        [1.0, 1.1].map(|gain| render(&song(LOUD), &resampled(MixerKind::Exact, 200, gain)));
    assert!((HEADROOM * 1.1..0.99).contains(&peak(&plain)), "{}", peak(&plain));
    assert!(peak(&louder) > peak(&plain) * 1.05);
}

#[test]
fn no_gain_brings_a_sample_to_full_scale() {
    for mixer in MIXERS {
        let plain = rms(&render(&song(LOUD), &resampled(mixer, 60, 1.0)));
        for (gain, rate) in [
            (2.0, Rate::Hz(32_000)),
            (1000.0, Rate::Hz(8000)),
            (2.0, Rate::Native),
            (-1.0, Rate::Native),
            (1e30, Rate::Native),
        ] {
            let mut options = resampled(mixer, 60, gain);
            options.rate = rate;
            let values = render(&song(LOUD), &options);
            assert!(values.iter().all(|value| value.abs() < 0.996), "{mixer} {gain}");
            assert!(gain < 0.0 || rms(&values) > plain, "{mixer} {gain}");
        }
    }
}

#[test]
fn a_gain_below_1_changes_nothing_but_the_level() {
    for mixer in MIXERS {
        let [plain, half] = [1.0, 0.5].map(|gain| render(&song(LOUD), &resampled(mixer, 30, gain)));
        assert!(plain.iter().zip(half).all(|(plain, half)| *plain == 2.0 * half), "{mixer}");
    }
}

#[test]
fn the_mixers_are_equally_loud() {
    for case in ["gax3/soundtrack-01", "gax3/soundtrack-04", LOUD] {
        let [exact, studio] = MIXERS.map(|it| rms(&render(&song(case), &resampled(it, 120, 1.0))));
        assert!((20.0 * (studio / exact).log10()).abs() < 1.0, "{case}: {exact} and {studio}");
    }
}

#[test]
fn the_drivers_offset_is_blocked_except_in_its_own_values() {
    let game = Game::open("demo:lantern-bay", &OpenOptions::default()).unwrap();
    let cue = game.songs()[0].setup().into();
    let mean = |mixer, rate| {
        let mut options = resampled(mixer, 1200, 1.0);
        options.rate = rate;
        let values = render(&cue, &options);
        values.iter().sum::<f32>() / values.len() as f32
    };
    assert!(mean(MixerKind::Exact, Rate::Native) < -0.04);
    for mixer in MIXERS {
        assert!(mean(mixer, Rate::Hz(8000)).abs() < 0.0005, "{mixer}");
    }
}

#[test]
fn a_song_whose_first_byte_is_far_from_zero_does_not_start_on_a_step() {
    let mut options = resampled(MixerKind::Exact, 2, 1.0);
    Tape::new([-70; 2000], 264).put_in(&mut options);
    let values = render(&song(LOUD), &options);
    assert_eq!(values[0], 0.0);
    assert!(peak(&difference(&values[1..], &values)) < 0.06);
    assert!(values[32] < -0.35);
}

#[test]
fn studio_stems_sum_to_the_mix_even_while_it_is_limited() {
    let recording =
        Recording::new(song("gax3/soundtrack-01"), resampled(MixerKind::Studio, 60, 3.0));
    let mut rest = render(&recording.cue, &recording.options);
    assert!(peak(&rest) > 0.99);
    for (_, stem) in recording.stems() {
        rest = difference(&rest, &render(&stem.cue, &stem.options));
    }
    assert!(peak(&rest) < 1e-5, "{}", peak(&rest));
}
