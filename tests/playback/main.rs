//! `gaxdeck play` on a real sound server, and the player without one.

#![cfg(target_os = "linux")]

#[path = "../support/mod.rs"]
mod support;

use gaxdeck::engine::{Call, Timing};
use gaxdeck::game::{Game, OpenOptions, Track};
use gaxdeck::mixer::StudioOptions;
use gaxdeck::playback::{DeviceOptions, Output, Player, Snapshot};
use gaxdeck::render::{Length, MixerKind, RenderOptions};
use support::pulse::{Pulse, wait_until};
use support::{error_of, gaxdeck, json_of, stdout_of, vector};

fn on_soundtrack(command: &str, pulse: &Pulse) -> assert_cmd::Command {
    let mut program = gaxdeck();
    program
        .envs(pulse.env())
        .arg(command)
        .arg(vector("gax3/soundtrack.gba"))
        .args(["--song", "2", "--frames", "180"]);
    program
}

#[test]
fn what_is_played_is_the_rendered_audio_without_a_gap() {
    let pulse = Pulse::start();
    let wav = stdout_of(on_soundtrack("render", &pulse).args(["-o", "-"]));
    let rendered: Vec<i16> =
        hound::WavReader::new(&wav[..]).unwrap().samples().map(Result::unwrap).collect();
    let recorder = pulse.record();
    on_soundtrack("play", &pulse)
        .args(["--buffer-ms", "500"])
        .assert()
        .success()
        .stderr("Playing 2/11  harbour town\n");
    recorder.wait(0.3);

    let recorded = recorder.left();
    let onset =
        |samples: &[i16]| samples.iter().position(|sample| sample.unsigned_abs() > 1000).unwrap();
    let played = &recorded[onset(&recorded) - onset(&rendered)..][..rendered.len()];
    let worst =
        played.iter().zip(&rendered).map(|(played, rendered)| played.abs_diff(*rendered)).max();
    assert!(worst <= Some(1), "{worst:?}");
}

#[test]
fn devices_are_listed_and_chosen_by_name() {
    let pulse = Pulse::start();
    let listed = json_of(gaxdeck().envs(pulse.env()).args(["devices", "--json"]));
    assert_eq!(listed["devices"][0]["name"], "Null Output");
    gaxdeck()
        .envs(pulse.env())
        .args(["play", "--song", "1", "--frames", "2", "--device", "null out"])
        .assert()
        .success();
    let message = error_of(on_soundtrack("play", &pulse).args(["--device", "tuba"]));
    assert!(message.contains("no sound device is called `tuba`"), "{message}");
}

#[test]
fn without_a_device_play_says_so_in_one_line() {
    let message = error_of(&mut on_soundtrack("play", &Pulse::stopped()));
    assert_eq!(
        message,
        "gaxdeck: no sound device was found; `gaxdeck render` writes the sound to a file instead\n"
    );
}

fn silent_player() -> (Player, Track) {
    let mut options = DeviceOptions::default();
    options.device = Some("a device that nobody has".into());
    let player = Player::new(&options).unwrap();
    assert!(matches!(player.output(), Output::Missing(_)));
    (
        player,
        Game::open(vector("gax3/soundtrack.gba"), &OpenOptions::default()).unwrap().tracks()[1]
            .clone(),
    )
}

fn wait_for(player: &mut Player, what: &str, test: impl Fn(&Snapshot) -> bool) -> Snapshot {
    wait_until(what, || player.now().is_some_and(&test));
    player.now().unwrap().clone()
}

#[test]
fn without_a_device_the_music_still_runs_to_its_end() {
    let (mut player, track) = silent_player();
    let mut options = RenderOptions::default();
    options.length = Some(Length::Frames(20));
    player.load(track.setup(), &options, 0).unwrap();
    assert_eq!(wait_for(&mut player, "the end", |now| now.finished).frame, 20);
}

#[test]
fn a_paused_player_shows_each_seek_and_keeps_its_place_across_mixers_and_speeds() {
    let (mut player, track) = silent_player();
    player.set_paused(true);
    player.load(track.setup(), &RenderOptions::default(), 0).unwrap();
    let frame = Timing::of(&track.song).order_frames[3];
    player.seek(frame);
    let now = wait_for(&mut player, "the seek", |now| now.frame == frame);
    assert_eq!((now.position.order, now.position.row), (3, 0));
    assert!(now.voices.iter().any(|voice| voice.scope.iter().any(|&value| value != 0.0)));

    player.set_mixer(MixerKind::Studio, StudioOptions::default());
    player.call(Call::SpeedAdjust { frames: 2 });
    let slower =
        wait_for(&mut player, "the new speed", |later| later.total_frames > now.total_frames);
    assert_eq!((slower.position.order, slower.position.row), (3, 0));
    assert!(slower.frame.abs_diff(Timing::adjusted(&track.song, 2).order_frames[3]) <= 3);
}

#[test]
fn a_looped_range_repeats() {
    let (mut player, track) = silent_player();
    player.set_paused(true);
    player.load(track.setup(), &RenderOptions::default(), 125).unwrap();
    player.loop_range(Some(100..130));
    player.set_paused(false);
    wait_for(&mut player, "the jump back", |now| (100..120).contains(&now.frame));
}
