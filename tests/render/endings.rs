//! How long a song is rendered, and how it ends.

use std::time::Duration;

use gaxdeck::engine::{Call, Setup, Timing};
use gaxdeck::gax::FRAMES_PER_SECOND;
use gaxdeck::render::{Ending, Length, MixerKind, Rate, Renderer};

use crate::{options, render, rms, song, whole_case};

const JINGLE: &str = "gax3/soundtrack-10";

fn frames(case: &str, change: impl FnOnce(&mut gaxdeck::render::RenderOptions)) -> u64 {
    Renderer::new(&song(case), &options(change)).unwrap().total_frames()
}

#[test]
fn a_looping_song_gets_two_passes_and_a_ten_second_fade() {
    let timing = Timing::of(&song("gax3/soundtrack-01").setup.song.unwrap());
    let two_passes = 2 * timing.frames - timing.loop_frame.unwrap();
    assert_eq!(
        frames("gax3/soundtrack-01", |_| {}),
        two_passes + (10.0 * FRAMES_PER_SECOND).ceil() as u64
    );
    assert_eq!(
        frames("gax3/soundtrack-01", |it| (it.loops, it.fade) = (1, Some(Duration::ZERO))),
        timing.frames
    );
}

#[test]
fn a_fade_starts_after_the_last_pass_and_ends_at_zero() {
    let with_fade = |seconds| {
        let fade = Some(Duration::from_secs(seconds));
        render(&song(JINGLE), &options(|it| (it.ending, it.fade) = (Ending::Fade, fade)))
    };
    let (cut, faded) = (with_fade(0), with_fade(6));
    assert_eq!(cut.len(), 2 * 176 * 264);
    assert_eq!(faded[..cut.len()], cut);
    let levels: Vec<_> = faded[cut.len()..].chunks(176 * 264).map(rms).collect();
    assert!(levels[0] < rms(&cut) && levels[1] < levels[0] / 3.0, "{levels:?}");
    assert_eq!(faded.last(), Some(&0.0));
}

#[test]
fn a_jingle_plays_once_by_default() {
    let by_default = render(&song(JINGLE), &options(|_| {}));
    assert_eq!(
        by_default,
        render(&song(JINGLE), &options(|it| (it.ending, it.loops) = (Ending::Stop, 1)))
    );
    let looped = render(&song(JINGLE), &options(|it| it.length = Some(Length::Frames(200))));
    assert_eq!(by_default[..176 * 264], looped[..176 * 264]);
    assert_ne!(by_default[176 * 264..looped.len()], looped[176 * 264..]);
}

#[test]
fn a_song_that_would_drone_on_rings_out_to_silence() {
    let cases = [
        "gax3/24-stop-on-end",
        "gax3/25-speed-zero",
        "gax3/72-reverb-overflow",
        "gax2/16-stop-effect",
        "gax2/17-stop-at-end",
        "gax2/28-echo-runaway",
    ];
    for (case, mixer) in
        cases.into_iter().flat_map(|case| [(case, MixerKind::Exact), (case, MixerKind::Studio)])
    {
        let values =
            render(&song(case), &options(|it| (it.mixer, it.rate) = (mixer, Rate::Hz(8000))));
        let pass = Timing::of(&song(case).setup.song.unwrap()).frames;
        assert!((pass..pass + 10 * 60).contains(&frames(case, |it| it.mixer = mixer)), "{case}");
        assert!(rms(&values) > 0.01, "{case}");
        assert!(values[values.len() - 100..].iter().all(|&value| value == 0.0), "{case}");
    }
}

#[test]
fn stopping_can_come_after_several_passes() {
    let stop_after = |passes| frames(JINGLE, |it| (it.ending, it.loops) = (Ending::Stop, passes));
    assert_eq!(stop_after(3), stop_after(1) + 2 * 176);
}

#[test]
fn a_length_is_kept_to_the_sample_even_when_the_song_stops_sooner() {
    for case in [JINGLE, "gax3/25-speed-zero"] {
        let length = Some(Length::Time(Duration::from_millis(12_500)));
        assert_eq!(
            render(&song(case), &options(|it| (it.length, it.rate) = (length, Rate::Hz(8000))))
                .len(),
            100_000
        );
    }
    let length = Some(Length::Time(Duration::from_secs(12)));
    let stopped = render(&song("gax3/25-speed-zero"), &options(|it| it.length = length));
    assert_eq!(rms(&stopped[stopped.len() / 2..]), 0.0);
}

#[test]
fn a_cue_without_a_length_lasts_until_its_last_effect_has_ended() {
    let mut cue = gaxdeck::cue::Cue::new(Setup::new(None, whole_case("gax3/48-fx").setup.fx_bank));
    cue.push(600, Call::Fx { id: 1 });
    let whole = render(&cue, &options(|_| {}));
    let mut longer = render(&cue, &options(|it| it.length = Some(Length::Frames(1200))));
    assert!(rms(&whole[600 * 264..]) > 0.01);
    assert_eq!(rms(&longer.split_off(whole.len())), 0.0);
    assert_eq!(whole, longer);
}

#[test]
fn a_looped_files_seam_is_the_step_that_the_music_took_there_the_first_time() {
    for (case, mixer) in [
        ("gax3/23-loop-point", MixerKind::Exact),
        ("gax3/39-reverb-3", MixerKind::Studio),
        (JINGLE, MixerKind::Exact),
        ("gax2/26-echo", MixerKind::Studio),
    ] {
        let options = options(|it| {
            (it.ending, it.mixer, it.rate) = (Ending::LoopPoints, mixer, Rate::Hz(48_000))
        });
        let renderer = Renderer::new(&song(case), &options).unwrap();
        let (looped, channels) = (renderer.loop_samples().unwrap(), renderer.channels());
        let left: Vec<_> = render(&song(case), &options).into_iter().step_by(channels).collect();
        let (start, end) = (looped.start as usize, looped.end as usize);
        assert_eq!(end, left.len());

        let timing = Timing::of(&song(case).setup.song.unwrap());
        let pass =
            (timing.frames - timing.loop_frame.unwrap()) as f64 / FRAMES_PER_SECOND * 48_000.0;
        assert!(((end - start) as f64 - pass).abs() <= 1.0, "{case}");
        assert!((left[end - 1] - left[start - 1]).abs() < 1e-6, "{case}");
        let steps = |values: &[f32]| {
            values.windows(2).map(|pair| (pair[1] - pair[0]).abs()).fold(0.0, f32::max)
        };
        let neighbours = steps(&left[end - 200..]).max(steps(&left[start..start + 200]));
        assert!((left[start] - left[end - 1]).abs() <= neighbours, "{case}");
    }
}

#[test]
fn a_start_inside_the_fade_finds_it_under_way() {
    let from = |start: u64| {
        let options = options(|it| {
            it.start = Duration::from_millis(start);
            it.length = Some(gaxdeck::render::Length::Time(Duration::from_millis(3000 - start)));
            it.fade = Some(Duration::from_secs(2));
        });
        render(&song("gax3/soundtrack-01"), &options)
    };
    let (whole, end) = (from(0), from(2500));
    let ratio = crate::rms(&end) / crate::rms(&whole[whole.len() - end.len()..]);
    assert!((ratio - 1.0).abs() < 0.02, "{ratio}");
}
