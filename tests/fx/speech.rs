//! Speech clips play like effects.

use oxideav_gsm::EncoderState;
use serde_json::json;

use crate::{Desk, support};

/// A project whose clip 2 is 32 GSM frames of a tone with a period of 16 samples. It pauses for 8
/// video frames in the middle. Game number 1 plays it.
fn project() -> Desk {
    let desk = Desk::new();
    let tone = std::array::from_fn(|index| {
        (12_000.0 * (index as f64 * std::f64::consts::TAU / 16.0).sin()) as i16
    });
    let mut encoder = EncoderState::new();
    let frames: Vec<_> = (0..32).map(|_| encoder.encode_frame(&tone).to_gsm_byte_frame()).collect();
    desk.write("game/hello.gsm", frames.concat());
    let click = crate::support::vector("../examples/comet-courier/effects/cursor.wav");
    desk.write("game/click.wav", std::fs::read(click).unwrap());
    desk.write("game/project.toml", "format = 1\ndriver = '3.05A'\neffects = ['effects.toml']");
    desk.write(
        "game/effects.toml",
        "samples = ['click.wav', { number = 2, speech = 'hello.gsm', gate = 'FF FF 00 FF FF' }]\n\
         [effect.1]\nsample = 'click.wav'",
    );
    desk.write("t.csv", "game,bank\n0,1\n1,258");
    desk
}

#[test]
fn a_clip_sounds_with_its_pause_at_the_driver_s_speed_and_is_said_to_be_inexact() {
    const FRAME: usize = 264;
    let desk = project();
    let render = |choice: &str| {
        support::stdout_of(&mut desk.fx(&format!("render game {choice} --format s8 -o -")))
    };
    let sound = render("-b 258");
    assert!(sound == render("--table t.csv -g 1"));
    let peak = |frame: usize| {
        sound[frame * FRAME..][..FRAME].iter().map(|&it| (it as i8).abs()).max().unwrap()
    };
    // The tone's own peak is 47.
    assert!((3..15).chain(26..39).all(|frame| (38..56).contains(&peak(frame))));
    assert!((17..23).all(|frame| peak(frame) <= 1));
    let is_high: Vec<_> = sound[4 * FRAME..14 * FRAME].iter().map(|&it| it as i8 > 0).collect();
    let cycles = is_high.chunk_by(|a, b| a == b).filter(|run| run[0]).count();
    assert!((100..=101).contains(&cycles), "{cycles}");
    assert!(desk.messages("render game -b 258 -o clip.wav").contains("inexact"));
}

#[test]
fn a_row_that_plays_a_clip_has_its_length_and_does_not_dangle() {
    let listed = project().json("list game --table t.csv");
    assert_eq!(json!([listed["rows"][1]["frames"], listed["dangling"]]), json!([40, []]));
}
