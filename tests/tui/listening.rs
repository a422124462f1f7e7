//! What is remembered from one start to the next, and what the desktop sees.

use std::fs;

use rustix::process::Signal;

use crate::session::{CLEAR, DOWN, Desk, ENTER, ESCAPE, LARGE, RIGHT, SMALL, Session, game};
use crate::support::pulse::wait_until;
use crate::tones;

fn desk() -> Desk {
    let desk = Desk::new();
    tones::write(&desk);
    desk
}

fn quit(mut session: Session) {
    session.press("q");
    assert_eq!(session.wait().exit_code(), 0);
}

/// The time at the left of the position bar, in seconds.
fn position(screen: &str) -> Option<u32> {
    let line = screen.lines().find(|line| line.contains('●'))?;
    let (minutes, seconds) = line.split_whitespace().next()?.split_once(':')?;
    Some(60 * minutes.parse::<u32>().ok()? + seconds.parse::<u32>().ok()?)
}

#[test]
fn the_demos_are_shown_until_there_is_a_game_and_then_the_library_is() {
    let desk = desk();
    let session = desk.open(SMALL, &[]);
    session.sees("Comet Courier").sees("Lantern Bay");
    quit(session);
    quit(desk.open(SMALL, &["tones"]));
    let session = desk.open(SMALL, &[&game("moon-llama")]);
    let text = session.sees("in 2 games").text().to_lowercase();
    assert!(text.find("llama").unwrap() < text.find("tones").unwrap(), "{text}");
    quit(session);
    desk.open(SMALL, &[]).sees("in 2 games").sees("Drone").loses("Comet");
}

#[test]
fn the_games_of_a_folder_are_listed_by_name() {
    let desk = Desk::new();
    fs::create_dir(desk.path("roms")).unwrap();
    fs::copy(game("attic-golf"), desk.path("roms/Part 10.gba")).unwrap();
    fs::copy(game("kelp-patrol"), desk.path("roms/Part 2.gba")).unwrap();
    let session = desk.open(SMALL, &["roms"]);
    let text = session.sees("in 2 games").text();
    assert!(text.find("Part 2").unwrap() < text.find("Part 10").unwrap(), "{text}");
}

#[test]
fn all_that_was_being_listened_to_comes_back_paused_and_is_no_setting() {
    let desk = desk();
    let session = desk.open(SMALL, &["tones"]);
    session.press("aj").press(ENTER).sees("► Chord").press(" t21").press(ENTER).sees("0:21 ");
    session.press("--xrz").sees("shuffle");
    quit(session);

    let session = desk.open(SMALL, &[]);
    session.sees("Paused Chord").sees("0:21 ").sees("Queue 1 song").sees("1 Drone");
    session.sees("shuffle repeat all studio vol 90%");
    session.press(" ").sees("► Chord").until("it to go on", |it| position(it) > Some(21));
    assert!(position(&session.text()) < Some(40));
    assert!(!desk.path("config/settings.toml").exists());
    quit(session);
    desk.open(SMALL, &["--mixer", "exact"]).sees("exact vol 90%");
}

#[test]
fn the_song_and_its_position_survive_a_kill() {
    let desk = desk();
    let mut session = desk.open(SMALL, &["tones", "--song", "2"]);
    session
        .press("+t20")
        .press(ENTER)
        .until("three seconds of play", |it| position(it) >= Some(23));
    session.signal(Signal::KILL);
    session.wait();

    let session = desk.open(SMALL, &[]);
    let position = position(&session.sees("Paused Chord").sees("vol 105%").text());
    assert!(matches!(position, Some(20..=40)), "{position:?}");
}

#[test]
fn a_game_on_an_unplugged_disk_is_kept_passed_over_and_found_again() {
    let desk = desk();
    fs::create_dir(desk.path("disk")).unwrap();
    fs::copy(game("attic-golf"), desk.path("disk/golf.gba")).unwrap();
    quit(desk.open(SMALL, &["disk", "tones"]));
    fs::rename(desk.path("disk"), desk.path("unplugged")).unwrap();

    let session = desk.open(SMALL, &[]);
    session.sees("in 2 games").sees("missing").press("n").sees("► Drone");
    session.press("g").press(ENTER).sees("golf.gba: No such file");
    fs::rename(desk.path("unplugged"), desk.path("disk")).unwrap();
    session.press("R").loses("missing");
}

#[test]
fn favourites_and_playlists_are_kept_and_shared_with_a_second_workstation() {
    let desk = desk();
    let first = desk.open(SMALL, &["tones"]);
    let second = desk.open(SMALL, &[]);
    first.press("jf").sees("Favourites 1 song").press("PNight").press(ENTER).sees("Night 1 song");
    second.sees("Favourites 1 song").sees("Night 1 song");
    second.press("GP").press(ENTER).sees("Night 2 songs");
    first.sees("Night 2 songs");
    quit(first);
    quit(second);

    let session = desk.open(SMALL, &[]);
    session.press("gjljjK").sees("1 Blip").press("j").press(ENTER).sees("► Chord");
    session.press("d").sees("Night 1 song").press("[c").press(CLEAR).press("Day").press(ENTER);
    session.sees("Day 1 song").press("C").sees("deletes the playlist").press("C").loses("Day");
}

#[test]
fn a_playlist_is_saved_as_a_file_and_opened_from_it_elsewhere() {
    let desk = desk();
    let session = desk.open(SMALL, &["tones"]);
    session.press("jakal").sees("Queue 2 songs").press("w").press(CLEAR).press("mix").press(ENTER);
    session.sees("Wrote mix.m3u8").press("w").press(CLEAR).press("mix").press(ENTER).sees("exists");
    drop(session);
    fs::remove_dir_all(desk.path("config")).unwrap();

    for _ in 0..2 {
        let session = desk.open(SMALL, &["mix.m3u8"]);
        session.sees("mix 2 songs").sees("1 Chord").press(ENTER).sees("► Chord");
        session.press("n").sees("► Drone").loses("mix (2)");
        quit(session);
    }
}

#[test]
fn a_search_limits_what_plays_and_all_that_it_finds_can_be_queued() {
    let desk = desk();
    fs::write(desk.path("tones/3.song"), tones::song("Long Drone", "C-5 01")).unwrap();
    let session = desk.open(SMALL, &["tones", &game("attic-golf")]);
    session.press("/drone").press(ENTER).sees("2 with").press(ENTER).sees("► Drone");
    session.press("n").sees("► Long Drone").press("n").sees("► Drone");
    session.press("A").sees("Queue 2 songs").press("D").loses("Queue 2");
    session.press(ESCAPE).press("n").sees("► Chord");
    session.press("/attic-golf.gba").press(ENTER).loses("Drone").loses(" 0 with");
}

#[test]
fn games_fold_and_the_playing_song_is_found_again() {
    let desk = desk();
    let session = desk.open(SMALL, &["tones", &game("attic-golf")]);
    session.press("j").press(ENTER).press(" Z").loses("Drone").sees("► ▸ tones");
    session.press("]]i").sees("Drone").press("h").loses("Drone").press("l").sees("Drone");
}

#[test]
fn a_songs_own_settings_are_edited_in_place_and_every_command_obeys() {
    let desk = Desk::new();
    let session = desk.open(SMALL, &[&game("attic-golf")]);
    session.press("c").press(CLEAR).press("Tee").press(DOWN).press(CLEAR).press("Caddie");
    session.press(DOWN).press("3").press(DOWN).press("1:11").press(ENTER).sees("either loops or");
    session
        .press("\x1b[A")
        .press(CLEAR)
        .press(&DOWN.repeat(3))
        .press(CLEAR)
        .press("2")
        .press(ENTER);
    session.sees("2 Tee Caddie 1:11").press(ENTER).sees("► Tee").sees("─ 1:11");
    session.press("gc").press(CLEAR).press("Loft Links").press(ENTER).sees("Caddie · Loft Links");

    session.press("Sjjc").press(&DOWN.repeat(6)).press(RIGHT).press(ENTER).loses("Tee");
    session.press("H").sees("Tee (hidden)");
    let info = Session::start(desk.gaxdeck(&["info", &game("attic-golf")]), LARGE);
    info.sees("Loft Links").sees("Tee");
}

#[test]
fn the_settings_form_saves_only_the_rows_that_were_edited() {
    let desk = desk();
    let session = desk.open(SMALL, &["tones", "--song", "1"]);
    session.press("xO").press(&DOWN.repeat(3)).press("3").press(ENTER).sees("Saved").sees("studio");
    let saved = fs::read_to_string(desk.path("config/settings.toml")).unwrap();
    assert!(saved.contains("loops = 3") && !saved.contains("mixer"), "{saved}");
}

#[test]
fn the_terminals_title_shows_the_song_as_plain_text() {
    let desk = desk();
    fs::write(
        desk.path("tones/2.song"),
        tones::song("Chord", "C-4 01").replace("'Chord'", r#""Ch\u0007ord""#),
    )
    .unwrap();
    let session = desk.open(SMALL, &["tones", "--song", "1"]);
    session.sees("► Drone");
    wait_until("the title", || session.title() == "Drone · tones · gaxdeck");
    session.press("S");
    wait_until("the title to go", || session.title() == "gaxdeck");
    session.press("n");
    wait_until("the next title", || session.title().contains("ord · tones"));
}

#[cfg(all(target_os = "linux", feature = "mpris"))]
#[test]
fn the_desktops_player_controls_work() {
    let mut desk = desk();
    desk.pulse.start_bus();
    let session = desk.open(SMALL, &["tones", "--song", "1"]);
    let answers = |args: &[&str], answer: &str| {
        wait_until(answer, || desk.pulse.playerctl(args).trim() == answer);
    };
    let obeys = |args: &[&str], shown: &str| {
        desk.pulse.playerctl(args);
        session.sees(shown);
    };
    answers(&["metadata", "--format", "{{status}} {{title}} {{album}}"], "Playing Drone tones");
    obeys(&["next"], "► Chord");
    obeys(&["play-pause"], "Paused Chord");
    answers(&["status"], "Paused");
    obeys(&["position", "30"], "0:30 ");
    obeys(&["volume", "0.4"], "vol 40%");
    obeys(&["loop", "Track"], "repeat song");
    obeys(&["shuffle", "On"], "shuffle");
    obeys(&["play"], "► Chord");
    obeys(&["stop"], "Stopped");
}

#[test]
fn after_quitting_a_copy_of_the_one_file_is_a_backup() {
    let desk = desk();
    quit(desk.open(SMALL, &["tones"]));
    let other = Desk::new();
    fs::create_dir(other.path("config")).unwrap();
    fs::copy(desk.path("config/library.sqlite"), other.path("config/library.sqlite")).unwrap();
    other.open(SMALL, &[]).sees("Drone");
}
