//! `gaxdeck play` on a real sound server, whose devices come and go.

use std::fs;

use rustix::process::{Pid, Signal, kill_process};

use crate::session::{Desk, Session};
use crate::support::pulse::{Pulse, wait_until};
use crate::support::{error_of, gaxdeck, json_of, stdout_of, vector};
use crate::{WIDE, desk, drone};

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
    on_soundtrack("play", &pulse).args(["--buffer-ms", "500"]).assert().success();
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

fn save_device(desk: &Desk, name: &str) {
    fs::create_dir_all(desk.path("config")).unwrap();
    fs::write(desk.path("config/settings.toml"), format!("device = '{name}'")).unwrap();
}

fn signal_server(pulse: &Pulse, signal: Signal) {
    kill_process(Pid::from_raw(pulse.server_pid() as i32).unwrap(), signal).unwrap();
}

#[test]
fn the_stream_is_stereo_and_is_called_gaxdeck_even_on_sixteen_channels() {
    let desk = desk();
    desk.pulse.add_sink("studio", 16);
    let _session = drone(&desk, &["--device", "studio"]);
    let streams = desk.pulse.pactl(&["list", "sink-inputs"]);
    assert!(streams.contains("application.name = \"gaxdeck\""), "{streams}");
    assert!(streams.contains("Channel Map: front-left,front-right\n"), "{streams}");
}

#[test]
fn a_saved_device_gives_way_to_the_default_while_it_is_absent_and_leaks_nothing() {
    let desk = desk();
    save_device(&desk, "tuba");
    let default = desk.pulse.record();
    let session = drone(&desk, &[]);
    session.sees("`tuba` is absent; playing on Null Output");
    default.hears_sound();
    default.wait(3.5);
    // The stream's, and one for a search that may be under way.
    let clients = desk.pulse.pactl(&["list", "clients"]);
    assert!((1..=2).contains(&clients.matches("\"gaxdeck\"").count()), "{clients}");

    let module = desk.pulse.add_sink("tuba", 2);
    session.sees("Playing on tuba");
    desk.pulse.record_sink("tuba").hears_sound();
    default.hears_silence();
    desk.pulse.pactl(&["unload-module", &module]);
    default.hears_sound();
}

#[test]
fn a_device_that_is_named_on_the_command_line_has_no_stand_in() {
    let desk = desk();
    let module = desk.pulse.add_sink("tuba", 2);
    let default = desk.pulse.record();
    let session = drone(&desk, &["--device", "tuba"]);
    desk.pulse.record_sink("tuba").hears_sound();
    desk.pulse.pactl(&["unload-module", &module]);
    session.sees("no sound device");
    desk.pulse.add_sink("tuba", 2);
    session.loses("no sound device");
    desk.pulse.record_sink("tuba").hears_sound();
    assert!(default.left().iter().all(|&sample| sample == 0));
}

#[test]
fn the_stream_follows_a_new_default_device() {
    let desk = desk();
    let session = drone(&desk, &[]);
    desk.pulse.add_sink("tuba", 2);
    desk.pulse.pactl(&["set-default-sink", "tuba"]);
    session.sees("Playing on tuba");
    desk.pulse.record_sink("tuba").hears_sound();
}

#[test]
fn a_server_that_is_frozen_from_the_start_is_named_as_the_cause() {
    let pulse = Pulse::start();
    signal_server(&pulse, Signal::STOP);
    let message = error_of(&mut on_soundtrack("play", &pulse));
    assert!(message.contains("the sound system does not answer"), "{message}");
}

#[test]
fn the_keys_work_while_the_server_is_frozen_and_the_sound_comes_back() {
    let desk = desk();
    let mut session = drone(&desk, &[]);
    desk.pulse.record().hears_sound();
    signal_server(&desk.pulse, Signal::STOP);
    session.press("-").sees("95%").sees("no sound device");
    signal_server(&desk.pulse, Signal::CONT);
    session.loses("no sound device");
    desk.pulse.record().hears_sound();
    signal_server(&desk.pulse, Signal::STOP);
    session.press("q");
    assert!(session.wait().success());
}

#[test]
fn a_paused_stream_is_stopped_and_starts_again() {
    let desk = desk();
    let recorder = desk.pulse.record();
    let session = drone(&desk, &[]);
    recorder.hears_sound();
    session.press(" ");
    wait_until("the stream to stop", || {
        desk.pulse.pactl(&["list", "sink-inputs"]).contains("Corked: yes")
    });
    session.press(" ");
    recorder.hears_sound();
}

#[test]
fn without_a_server_alsa_plays_and_a_device_that_refuses_is_reported_with_its_cause() {
    let desk = desk();
    let socket = desk.pulse.env().into_iter().find(|(name, _)| *name == "PULSE_SERVER").unwrap().1;
    let devices = format!(
        "pcm.card {{ type pulse server \"{socket}\" hint {{ show on description Card }} }}
         pcm.broken {{ type pulse server \"{socket}.gone\" hint {{ show on description Broken }} }}"
    );
    fs::write(desk.path("alsa.conf"), devices).unwrap();
    let play = |device: &str| {
        let mut command = desk.gaxdeck(&["play", "tones", "--repeat", "--device", device]);
        command.env("PULSE_SERVER", "unix:no-server");
        command.env("ALSA_CONFIG_PATH", desk.path("alsa.conf"));
        Session::start(command, WIDE)
    };
    let recorder = desk.pulse.record();
    let _playing = play("card");
    recorder.hears_sound();

    let mut refused = play("broken");
    refused.sees("the sound device `Broken` cannot be opened: ");
    assert_eq!(refused.wait().exit_code(), 1);
    assert!(!refused.text().contains("ALSA lib"), "{}", refused.text());
}
