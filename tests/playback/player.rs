//! The player, without a device.

use gaxdeck::engine::{Call, Timing};
use gaxdeck::game::{Game, OpenOptions, Track};
use gaxdeck::mixer::StudioOptions;
use gaxdeck::playback::{Player, Snapshot};
use gaxdeck::render::{Length, MixerKind, RenderOptions};

use crate::support::pulse::wait_until;
use crate::support::vector;

fn silent_player() -> (Player, Track) {
    let player = Player::silent().unwrap();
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
