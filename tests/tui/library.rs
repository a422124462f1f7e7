//! Finding, ordering, queueing, naming and exporting songs.

use std::fs;

use crate::session::{CLEAR, DOWN, Desk, ENTER, ESCAPE, LARGE, LEFT, RIGHT, SMALL, game};
use crate::support::{gaxdeck, json_of, stdout_of};
use crate::tones;

fn desk() -> Desk {
    let desk = Desk::new();
    tones::write(&desk);
    desk
}

#[test]
fn a_search_keeps_the_songs_with_every_word_until_escape() {
    let desk = desk();
    let session = desk.open(SMALL, &["tones"]);
    session
        .press("/ORD ch")
        .sees("1 with")
        .loses("Drone")
        .press(ENTER)
        .press(ENTER)
        .sees("► Chord");
    session.press(ESCAPE).sees("Drone");
}

#[test]
fn the_queue_comes_first_and_then_the_list_goes_on_to_its_end() {
    let desk = desk();
    let session = desk.open(SMALL, &["tones"]);
    session.press("jaj").sees("Queue 1 song").press(ENTER).sees("► Chord").loses("Queue");
    session.press("............").sees("Stopped").sees("3 Blip");
    session.press("r").sees("repeat all").press("G").press(ENTER).sees("► Drone");
}

#[test]
fn shuffle_plays_every_song_before_any_again() {
    let desk = desk();
    fs::write(desk.path("tones/3.song"), tones::song("Third", "C-5 01")).unwrap();
    let session = desk.open(SMALL, &["tones"]);
    session.press("z").press(ENTER).sees("► Drone").press("n").loses("► Drone");
    session.until("another song", |it| it.contains("► Chord") || it.contains("► Third"));
    let (second, last) =
        if session.text().contains("► Chord") { ("Chord", "Third") } else { ("Third", "Chord") };
    session.press("n").sees(&format!("► {last}")).press(" t");
    session.press("0").press(ENTER).press("p").sees(&format!("► {second}"));
}

#[test]
fn songs_sort_by_game_number_with_the_unused_last() {
    let info = json_of(gaxdeck().args(["info", "--json", &game("moon-llama")]));
    let mut songs = info["songs"].as_array().unwrap().clone();
    songs.sort_by_key(|song| song["game_numbers"][0].as_u64().unwrap_or(u64::MAX));
    let desk = Desk::new();
    let session = desk.open(SMALL, &[&game("moon-llama")]);
    let text = session.press("ss").sees("by game number").sees("unused").text();
    for (line, song) in text.lines().skip(4).zip(&songs) {
        assert!(line.contains(song["title"].as_str().unwrap()), "{text}");
    }
}

#[test]
fn a_new_title_is_saved_in_the_profile_and_wide_characters_keep_the_columns() {
    let desk = Desk::new();
    let session = desk.open(SMALL, &[&game("attic-golf")]);
    session.press("c").press(CLEAR).press(&"屋根裏".repeat(9)).press(ENTER).sees("Saved in");
    drop(session);
    let session = desk.open(SMALL, &[&game("attic-golf")]);
    let text = session.sees("屋根裏屋根裏").text();
    let widths: Vec<_> =
        text.lines().skip(4).take(2).map(unicode_width::UnicodeWidthStr::width).collect();
    assert_eq!(widths, [78, 78], "{text}");
}

#[test]
fn the_picker_and_a_dropped_path_open_files() {
    let desk = desk();
    fs::create_dir(desk.path("my games")).unwrap();
    fs::copy(game("attic-golf"), desk.path("my games/golf.gba")).unwrap();
    let session = desk.open(SMALL, &["tones"]);
    session.press("o").sees("tones/ project").press("/my").press(ENTER).sees("golf.gba");
    session.press(ENTER).sees("in 2 games").press("CC").sees("in 1 game");
    session.press("\x1b[200~my\\ games/golf.gba \x1b[201~").sees("in 2 games");
    session.press(&format!("o/{}{ENTER}", game("kelp-patrol"))).sees("in 3 games");
}

#[test]
fn several_dropped_files_open_and_a_typed_path_never_runs_as_keys() {
    let desk = desk();
    let copy = |name: &str, to: &str| {
        fs::copy(game(name), desk.path(to)).unwrap();
        desk.path(to).display().to_string()
    };
    let golf = copy("attic-golf", "q x.gba");
    let kelp = copy("kelp-patrol", "k é.gba").replace(" é", "%20%C3%A9");
    let session = desk.open(SMALL, &["tones"]);
    session.press(&format!("\x1b[200~'{golf}' file://{kelp}\x1b[201~")).sees("in 3 games");
    session.press(&copy("moon-llama", "xq z.gba")).sees("in 4 games");
    session.press(r"C:\xq\z.gba").sees("z.gba: No such file").sees("exact");
}

#[test]
fn an_export_follows_the_order_shown_and_comes_with_a_playlist() {
    let desk = desk();
    let session = desk.open(SMALL, &["tones", "--length", "0.2"]);
    session.press("ssss").sees("by title").press("ge").press(DOWN).press(RIGHT).sees("FLAC");
    session.press(DOWN).press("out").press(ENTER).sees("Wrote 3 files in out");
    let playlist = fs::read_to_string(desk.path("out/tones.m3u8")).unwrap();
    let files: Vec<_> = playlist.lines().filter(|line| !line.starts_with('#')).collect();
    assert_eq!(files, ["01 Blip.flac", "02 Chord.flac", "03 Drone.flac"]);
    assert!(files.iter().all(|file| desk.path("out").join(file).is_file()));
}

#[test]
fn a_use_of_a_song_plays_its_scene() {
    let desk = Desk::new();
    let session = desk.open(LARGE, &[&game("moon-llama")]);
    session.sees("script 0x080434a0, frame 10").press("l").sees("enter play scene");
    session.press(ENTER).press(" ").sees("Paused script 0x080434a0").sees("Channels");
}

#[test]
fn an_export_is_what_render_writes_and_replaces_nothing_unasked() {
    let desk = desk();
    let session = desk.open(SMALL, &["tones", "--length", "3"]);
    session.press("e").press(DOWN).press(DOWN).press("out").press(ENTER).sees("Wrote out/");
    let file = fs::read_dir(desk.path("out")).unwrap().next().unwrap().unwrap().path();
    let render = ["--song", "1", "--length", "3", "-o", "-"];
    assert!(
        fs::read(&file).unwrap()
            == stdout_of(gaxdeck().arg("render").arg(desk.path("tones")).args(render))
    );

    session.press("e").press(ENTER).sees("exists").press(RIGHT).press(DOWN);
    session.press(&LEFT.repeat(6)).sees("MIDI").press(ENTER).sees("Wrote 4 files");
    assert!(fs::read(file.with_extension("mid")).unwrap().starts_with(b"MThd"));
}

#[test]
fn a_cancelled_export_leaves_no_file_and_the_music_plays_on() {
    let desk = desk();
    let session =
        desk.open(SMALL, &["tones", "--song", "1", "--length", "6:00:00", "--mixer", "studio"]);
    session
        .press("e")
        .press(DOWN)
        .press(RIGHT)
        .press(DOWN)
        .press("out")
        .press(ENTER)
        .sees("Exporting");
    session
        .press("q")
        .sees("An export is still running")
        .press("E")
        .sees("cancelled")
        .sees("► Drone");
    assert!(!desk.path("out").exists());
}

#[test]
fn settings_are_read_from_the_shared_file_and_saved_in_it() {
    let desk = desk();
    fs::create_dir(desk.path("config")).unwrap();
    fs::write(desk.path("config/settings.toml"), "mixer = 'studio'\nloops = 1 # once\nfade = 0.0")
        .unwrap();
    let session = desk.open(SMALL, &["tones", "--song", "1"]);
    session
        .sees("studio")
        .sees("─ 0:26")
        .press("O")
        .press(&DOWN.repeat(3))
        .press(CLEAR)
        .press("0")
        .press(ENTER);
    session.sees("`loops` must be from 1").press(CLEAR).press("3").press(ENTER).sees("─ 1:17");
    assert!(
        fs::read_to_string(desk.path("config/settings.toml")).unwrap().contains("loops = 3 # once")
    );
}
