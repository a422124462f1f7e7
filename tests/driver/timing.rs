//! Lengths and loop points, found without running a voice.

use gaxdeck::engine::{Engine, Setup, Timing};

use crate::support::vector;
use crate::vectors::{cases, cue_of};

#[test]
fn a_soundtrack_song_is_as_long_as_the_driver_played_it() {
    for number in 0..=10 {
        let cue = cue_of(&vector(&format!("gax3/soundtrack-{number:02}.json")));
        assert_eq!(Some(Timing::of(&cue.setup.song.unwrap()).frames), cue.frames);
    }
}

#[test]
fn every_songs_timing_is_that_of_the_running_engine() {
    for case in [cases("gax3"), cases("gax2")].concat() {
        let song = cue_of(&case).setup.song.unwrap();
        let mut engine = Engine::new(&Setup::new(Some(song.clone()), None)).unwrap();
        let mut order_frames = Vec::new();
        let (frames, loops) = loop {
            engine.step();
            let (frame, position) = (engine.frames_played() - 1, engine.position());
            if position.passes > 0 {
                break (frame, true);
            }
            if position.order == order_frames.len() {
                order_frames.push(frame);
            }
            if position.speed == 0 {
                break (frame + 1, false);
            }
        };
        let loop_frame = loops.then(|| order_frames[usize::from(song.loop_order)]);
        let timing = Timing::of(&song);
        assert_eq!(
            (timing.frames, timing.loop_frame, timing.order_frames),
            (frames, loop_frame, order_frames),
            "{case:?}"
        );
    }
}
