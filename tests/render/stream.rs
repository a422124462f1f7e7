//! Resampling, seeking, mutes and stems.

use std::time::Duration;

use gaxdeck::cue::Cue;
use gaxdeck::engine::Call;
use gaxdeck::export::audio::Recording;
use gaxdeck::game::{Game, OpenOptions};
use gaxdeck::gax::FRAMES_PER_SECOND;
use gaxdeck::render::{Length, MixerKind, Rate, RawRenderer, Renderer, Streams};
use realfft::RealFftPlanner;

use crate::support::vector;
use crate::{
    HEADROOM, difference, for_frames, options, peak, render, rest_of, rms, song, whole_case,
};

#[test]
fn the_native_rate_is_the_drivers_bytes() {
    let cue = whole_case("gax3/61-everything");
    let mut raw = RawRenderer::new(&cue, &options(|_| {})).unwrap();
    let mut expected = Vec::new();
    while let Some(bytes) = raw.next_frame() {
        expected.extend(bytes.iter().map(|&byte| f32::from(byte) / 128.0));
    }
    assert_eq!(render(&cue, &options(|it| it.streams = Streams::Music)), expected);
}

/// Seen late in a song, so that the nominal rate's error of 60 parts in a million would show.
#[test]
fn resampling_is_from_the_hardwares_true_rate_and_adds_no_delay() {
    let cue = song("gax3/soundtrack-03");
    let native = render(&cue, &for_frames(1800));
    let mut options = for_frames(1800);
    options.rate = Rate::Hz(48_000);
    let resampled = render(&cue, &options);
    let ratio = 48_000.0 / (264.0 * FRAMES_PER_SECOND);
    let error_at = |lag: isize| {
        let picked = |index: usize| {
            resampled[((index as f64 * ratio).round() as usize).wrapping_add_signed(lag)] / HEADROOM
        };
        rms(&(440_000..460_000).map(|index| native[index] - picked(index)).collect::<Vec<_>>())
    };
    let best = (-40..=40).min_by(|&a, &b| error_at(a).total_cmp(&error_at(b))).unwrap();
    assert!(best.abs() <= 1, "{best}");
    assert!(error_at(best) < rms(&native) / 4.0);
}

#[test]
fn resampling_leaves_no_images_above_the_drivers_band() {
    const LEN: usize = 1 << 15;
    let mut options = for_frames(120);
    options.rate = Rate::Hz(48_000);
    let values = render(&song("gax3/soundtrack-03"), &options);
    let window = |index: usize| (std::f64::consts::PI * index as f64 / LEN as f64).sin().powi(4);
    let mut input: Vec<_> =
        (0..LEN).map(|index| f64::from(values[index + LEN]) * window(index)).collect();
    let fft = RealFftPlanner::new().plan_fft_forward(LEN);
    let mut spectrum = fft.make_output_vec();
    fft.process(&mut input, &mut spectrum).unwrap();
    let (band, images) = spectrum.split_at(7900 * LEN / 48_000);
    let [band, images] =
        [band, images].map(|bins| bins.iter().map(|bin| bin.norm_sqr()).sum::<f64>());
    assert!(10.0 * (images / band).log10() < -90.0, "{}", 10.0 * (images / band).log10());
}

#[test]
fn the_second_stream_is_added_at_equal_weight() {
    let cue = whole_case("gax3/55-fx-own-rate");
    let [both, music, effects] = [Streams::Both, Streams::Music, Streams::Effects].map(|streams| {
        render(&cue, &options(|it| (it.streams, it.rate) = (streams, Rate::Hz(48_000))))
    });
    assert!(rms(&effects) > 0.01);
    assert!(rms(&difference(&difference(&both, &music), &effects)) < 1e-6);
}

#[test]
fn a_2_3_driver_mixes_effects_into_their_own_stream_and_not_into_the_music() {
    let file = vector("scanner/2.31-effects-at-11-khz.gba");
    let game = Game::open(file, &OpenOptions::default()).unwrap();
    let track = game.tracks().iter().find(|track| track.song.fx_rate != 0).unwrap();
    let plain = Cue::new(track.setup());
    let mut cue = plain.clone();
    cue.push(0, Call::Fx { id: 1 });
    let stream = |cue: &Cue, streams| {
        let mut options = for_frames(20);
        options.streams = streams;
        render(cue, &options)
    };
    assert_eq!(stream(&cue, Streams::Music), stream(&plain, Streams::Music));
    let effects = stream(&cue, Streams::Effects);
    assert_eq!(effects.len(), 20 * 192);
    assert!(rms(&effects) > 0.01);
}

#[test]
fn a_start_time_gives_what_a_straight_rendering_has_there() {
    // Echoes, and at a start that is rounded up to its sample. Then a long note on a ping-pong loop.
    for (case, millis) in [("gax3/soundtrack-02", 13_250), ("gax3/06-ping-pong", 3250)] {
        for mixer in [MixerKind::Exact, MixerKind::Studio] {
            let from = |start: u64| {
                let options = options(|it| {
                    it.mixer = mixer;
                    it.rate = Rate::Hz(8000);
                    it.start = Duration::from_millis(start);
                    it.length = Some(Length::Time(Duration::from_millis(millis + 500 - start)));
                    it.fade = Some(Duration::ZERO);
                });
                render(&song(case), &options)
            };
            let (straight, later) = (from(0), from(millis));
            let error = difference(&straight[straight.len() - later.len()..], &later);
            assert!(rms(&later) > 0.01 && peak(&error) < 2e-5, "{case} {mixer}: {}", peak(&error));
        }
    }
}

#[test]
fn after_a_seek_the_exact_mix_is_that_of_playing_from_the_start() {
    for case in ["gax3/soundtrack-02", "gax2/27-echo-three-taps", "gax2/48-everything"] {
        let (cue, options) = (whole_case(case), for_frames(1500));
        let whole = render(&cue, &options);
        let mut renderer = Renderer::new(&cue, &options).unwrap();
        for frame in [1300, 1, 77, 0] {
            renderer.seek(frame);
            assert_eq!(renderer.frame(), frame);
            assert!(
                rest_of(&mut renderer) == whole[whole.len() / 1500 * frame as usize..],
                "{case} at {frame}"
            );
        }
    }
}

#[test]
fn a_start_time_leaves_out_the_beginning_and_a_fade_in_rises_from_it() {
    let (cue, mut options) = (song("gax3/soundtrack-02"), for_frames(240));
    let whole = render(&cue, &for_frames(480));
    options.start = Duration::from_secs(2);
    let later = render(&cue, &options);
    assert!(whole[31_536..].starts_with(&later));
    options.fade_in = Duration::from_secs(1);
    let faded = render(&cue, &options);
    assert!(rms(&faded[..2000]) < rms(&later[..2000]) / 20.0);
    assert_eq!(faded[15_768..], later[15_768..]);
}

#[test]
fn stems_sum_to_the_mix() {
    // The exact mixer rounds each of its four stems down to 8 bits.
    for (mixer, rounding) in [(MixerKind::Exact, 4.0 / 128.0), (MixerKind::Studio, 1e-5)] {
        for case in ["gax3/38-reverb-2", "gax2/26-echo"] {
            let mut recording = Recording::new(song(case), for_frames(100));
            recording.options.mixer = mixer;
            let mut rest = render(&recording.cue, &recording.options);
            let stems = recording.stems();
            assert_eq!(stems.last().unwrap().0, "reverb");
            for (name, stem) in stems {
                let values = render(&stem.cue, &stem.options);
                assert!(rms(&values) > 0.005, "{case}: {name}");
                rest = difference(&rest, &values);
            }
            assert!(
                rest.iter().all(|value| value.abs() <= rounding),
                "{case} {mixer:?}: {}",
                rms(&rest)
            );
        }
    }
}

#[test]
fn muting_all_channels_but_one_leaves_its_stem() {
    let recording = Recording::new(song("gax3/soundtrack-00"), for_frames(1600));
    let mut options = recording.options.clone();
    options.muted_channels = !0b100;
    let solo = render(&recording.cue, &options);
    assert!(rms(&solo) > 0.0);
    assert_eq!(solo, render(&recording.cue, &recording.stems()[2].1.options));
}

#[test]
fn an_hour_of_output_takes_no_more_memory_than_a_minute() {
    let peak = |seconds| {
        let length = Some(Length::Time(Duration::from_secs(seconds)));
        let recording =
            Recording::new(song("gax3/soundtrack-08"), options(|it| it.length = length));
        allocation_counter::measure(|| {
            _ = recording.write_to(&mut std::io::sink(), &mut |_| Ok(())).unwrap()
        })
        .bytes_max
    };
    let (minute, hour) = (peak(60), peak(3600));
    assert!(hour <= minute && hour < 1 << 20, "{minute} and {hour} bytes");
}
