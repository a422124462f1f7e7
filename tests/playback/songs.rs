//! Which songs `gaxdeck play` plays, in what order, and how loud.

use std::fs;

use crate::session::Desk;
use crate::support::pulse::{RATE, wait_until};
use crate::support::{gaxdeck, vector};
use crate::{desk, drone, tones};

/// What each song is announced as, less its number.
#[track_caller]
fn played(desk: &Desk, arguments: &[&str]) -> Vec<String> {
    let mut command = gaxdeck();
    command.envs(desk.pulse.env()).current_dir(desk.path(""));
    command.arg("play").args(arguments).args(["--frames", "1", "--buffer-ms", "20"]);
    let said = String::from_utf8(command.assert().success().get_output().stderr.clone()).unwrap();
    let songs = said.lines().filter_map(|line| line.strip_prefix("Playing "));
    songs.map(|song| song.rsplit("  ").next().unwrap().to_owned()).collect()
}

fn titles(songs: &[String]) -> Vec<&str> {
    songs.iter().map(|song| song.split(" · ").next().unwrap()).collect()
}

fn add_project(desk: &Desk, name: &str, titles: [&str; 3]) {
    fs::create_dir_all(desk.path(name)).unwrap();
    for entry in fs::read_dir(desk.path("tones")).unwrap().map(Result::unwrap) {
        fs::copy(entry.path(), desk.path(name).join(entry.file_name())).unwrap();
    }
    for (number, title) in (1..).zip(titles) {
        let song = tones::song(title, "C-3 01");
        fs::write(desk.path(&format!("{name}/{number}.song")), song).unwrap();
    }
}

#[test]
fn files_and_chosen_songs_play_in_the_order_given() {
    let desk = desk();
    add_project(&desk, "other", ["A", "B", "C"]);
    let titles_of = |arguments: &[&str]| titles(&played(&desk, arguments)).join(" ");
    assert_eq!(titles_of(&["other", "tones"]), "A B C Drone Chord Blip");
    assert_eq!(titles_of(&["other", "--song", "2"]), "B");
    assert_eq!(titles_of(&["other", "--song", "2", "--all"]), "B C");
    assert_eq!(titles_of(&["other", "--song", "3,1"]), "C A");
    assert_eq!(titles_of(&["other", "tones", "--title", "chord"]), "Chord");
}

#[test]
fn a_playlist_keeps_its_order_across_games_and_the_line_names_game_and_artist() {
    let desk = desk();
    fs::copy(vector("gax3/soundtrack.gba"), desk.path("harbour.gba")).unwrap();
    fs::copy(vector("games/moon-llama.gba"), desk.path("llama.gba")).unwrap();
    let list = "harbour.gba::GAX,2\r\nllama.gba::GAX,1\r\nharbour.gba::GAX,1\r\n";
    fs::write(desk.path("mix.m3u"), list).unwrap();
    let alone = |file, song| played(&desk, &[file, "--song", song]).remove(0);
    let expected = [alone("harbour.gba", "2"), alone("llama.gba", "1"), alone("harbour.gba", "1")];
    assert_eq!(played(&desk, &["mix.m3u"]), expected);
    assert_eq!(expected[0].split(" · ").count(), 3, "{}", expected[0]);
    assert!(expected[0].starts_with("harbour town · harbour · "), "{}", expected[0]);
}

#[test]
fn a_shuffle_plays_each_song_once_in_another_order() {
    let desk = desk();
    let soundtrack = vector("gax3/soundtrack.gba").display().to_string();
    let mut in_order = played(&desk, &[&soundtrack, "tones"]);
    let mut shuffled = played(&desk, &[&soundtrack, "tones", "--shuffle"]);
    assert_ne!(shuffled, in_order);
    in_order.sort();
    shuffled.sort();
    assert_eq!(shuffled, in_order);
    assert_eq!(titles(&played(&desk, &["tones", "--shuffle", "--song", "3"]))[0], "Blip");
}

#[test]
fn a_song_is_as_long_as_its_profile_says() {
    let desk = desk();
    fs::write(desk.path("short.toml"), "[songs.settings.1]\nlength = '0:07'\nartist = 'Ann'")
        .unwrap();
    let command = desk.gaxdeck(&["play", "tones", "--profile", "short.toml"]);
    crate::Session::start(command, crate::WIDE).sees("0:07 1/3 Drone · tones · Ann");
}

#[test]
fn the_volume_keys_change_the_level() {
    let desk = desk();
    let recorder = desk.pulse.record();
    let session = drone(&desk, &[]);
    let level = || {
        let samples = recorder.left();
        let latest = samples[samples.len().saturating_sub(RATE / 10)..].iter();
        f64::from(latest.map(|sample| sample.unsigned_abs()).max().unwrap())
    };
    recorder.hears_sound();
    recorder.wait(0.5);
    let full = level();
    session.press(&"-".repeat(10)).sees("[50%]");
    wait_until("half the level", || (level() / full - 0.5).abs() < 0.02);
    session.press(&"+".repeat(10)).loses("%");
    wait_until("the full level", || (level() / full - 1.0).abs() < 0.02);
}
