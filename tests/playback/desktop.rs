//! The desktop's player controls, through `playerctl` on a private bus.

use crate::support::pulse::wait_until;
use crate::{desk, drone};

#[test]
fn playerctl_sees_and_steers_the_player() {
    let mut desk = desk();
    desk.pulse.start_bus();
    let session = drone(&desk, &[]);
    let tell = |command: &[&str]| desk.pulse.playerctl(command);
    let comes_to =
        |question: &[&str], answer: &str| wait_until(answer, || tell(question) == answer);

    comes_to(&["metadata", "--format", "{{status}} {{title}} {{album}}"], "Playing Drone tones");
    tell(&["next"]);
    comes_to(&["metadata", "title"], "Chord");
    tell(&["play-pause"]);
    session.sees("[paused]");
    comes_to(&["status"], "Paused");
    tell(&["position", "20"]);
    session.sees("0:20");
    tell(&["position", "10+"]);
    session.sees("0:30");
    tell(&["volume", "0.5"]);
    session.sees("[50%]");
    comes_to(&["volume"], "0.500000");
    tell(&["loop", "Playlist"]);
    comes_to(&["loop"], "Playlist");
    tell(&["shuffle", "on"]);
    session.sees("[shuffle]");
}
