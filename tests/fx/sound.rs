use serde_json::{Value, json};

use crate::support::{self, pulse::Pulse};
use crate::{Desk, rom, truth};

/// What `gaxdeck cue` makes of these events with a game's effects.
fn cue(desk: &Desk, name: &str, rate: u32, events: Value, format: &str) -> Vec<u8> {
    let sheet = json!({ "image": rom(name), "fx_bank": truth(name)["fx_bank"]["address"], "params": { "mixing_rate": rate }, "events": events });
    let sheet = desk.write("sheet.json", sheet.to_string());
    support::stdout_of(
        support::gaxdeck().arg("cue").arg(sheet).args(["--format", format, "-o", "-"]),
    )
}

fn start(id: &Value, priority: &Value, note: i32) -> Value {
    json!({ "frame": 0, "call": "fx_ex", "id": id, "channel": -1, "priority": priority, "note": note })
}

fn render(desk: &Desk, words: &str) -> Vec<u8> {
    support::stdout_of(&mut desk.fx(&format!("render {words} -o -")))
}

fn samples(wav: Vec<u8>) -> Vec<i16> {
    hound::WavReader::new(&wav[..]).unwrap().samples().map(Result::unwrap).collect()
}

#[test]
fn an_effect_by_game_number_equals_the_cue_sheet_with_the_same_calls() {
    let desk = Desk::new();
    for (name, rate) in [("moon-llama-2", 15769), ("turbo-turnip", 15769), ("kelp-patrol", 13380)] {
        for row in truth(name)["rows"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|row| !row["bank"].is_null())
            .take(3)
        {
            let volume =
                json!({ "frame": 0, "call": "fx_volume", "channel": -1, "volume": row["volume"] });
            let events = json!([start(&row["bank"], &row["priority"], -1), volume]);
            let words = format!("@{name} --game-number {}", row["game"]);
            let own = render(&desk, &format!("{words} --format s8"));
            assert!(own.iter().any(|&byte| (byte as i8).abs() > 2), "{words}");
            assert!(own == cue(&desk, name, rate, events.clone(), "s8"), "{words}");
            assert!(
                samples(render(&desk, &words)) == samples(cue(&desk, name, rate, events, "wav")),
                "{words}"
            );
        }
    }
}

#[test]
fn effects_sound_at_the_game_s_rate_or_else_at_its_songs_commonest() {
    let desk = Desk::new();
    let rate = |game: &str| {
        let wav = render(&desk, &format!("@{game} -b 1 --rate native"));
        hound::WavReader::new(&wav[..]).unwrap().spec().sample_rate
    };
    // The hardware plays each rate a little under its name.
    // Two of the first game's four songs have 21025 Hz. The second has two at that and two at 15769.
    assert_eq!([rate("pebble-knight"), rate("moon-llama")], [21024, 15768]);
    desk.write("profiles/a.toml", "code = 'ZPKE'\nrates.music = 10513");
    assert_eq!(rate("pebble-knight"), 10512);
}

#[test]
fn several_games_get_a_folder_or_a_sheet_each() {
    let desk = Desk::new();
    desk.text("render @moon-llama @attic-golf -b 1 --format s8 -o sounds");
    desk.text("export @moon-llama @attic-golf -o sheets");
    for game in ["moon-llama", "attic-golf"] {
        assert!(desk.path(&format!("sounds/{game}/bank 001.s8")).exists());
        assert_eq!(desk.read(&format!("sheets/{game}.csv")), desk.text(&format!("export @{game}")));
    }
}

#[test]
fn a_row_s_note_is_applied_and_a_bank_number_goes_past_the_table() {
    let desk = Desk::new();
    desk.write("t.csv", "game,bank,note\n5,5,100");
    let [by_game, by_bank] = ["-g", "-b"]
        .map(|by| render(&desk, &format!("@moon-llama --table t.csv {by} 5 --format s8")));
    let [with_note, plain] = [100, -1].map(|note| {
        cue(&desk, "moon-llama", 15769, json!([start(&json!(5), &json!(0), note)]), "s8")
    });
    assert!(by_game == with_note && by_bank == plain && by_game != by_bank);
}

#[test]
fn files_say_which_numbering_they_use_and_silent_rows_are_left_out() {
    let desk = Desk::new();
    desk.write("t.csv", "game,bank,name\n1,5,../Door\n2,none,\n3,200,\n9,6,");
    let files = |choice: &str, folder: &str| {
        desk.text(&format!("render @attic-golf --table t.csv {choice} --format s8 -o {folder}"));
        let entries = std::fs::read_dir(desk.path(folder)).unwrap();
        let mut names: Vec<_> =
            entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    };
    assert_eq!(files("-g 0-9", "a"), ["game 001 .._Door.s8", "game 009.s8"]);
    assert_eq!(files("-b 6,0x7", "b"), ["bank 006.s8", "bank 007.s8"]);
    assert_eq!(
        ["--all", "--unused", "--all --by-bank"].map(|choice| files(
            choice,
            &choice.replace(['-', ' '], "")
        )
        .len()),
        [2, 34, 36]
    );
    for (choice, message) in [
        ("-g 2", "game number 2 means no sound"),
        ("-g 3", "game number 3 names bank number 200, which is no effect"),
        ("-g 4", "no row has game number 4; they run from 1 to 9"),
        ("-b 37", "no effect has bank number 37; they run from 1 to 36"),
    ] {
        assert!(
            desk.failure(&format!("render @attic-golf --table t.csv {choice} -o x.wav"))
                .contains(message)
        );
    }
}

#[test]
fn a_looping_effect_is_marked_held_and_released() {
    let desk = Desk::new();
    let listed = desk.json("list");
    let looping =
        listed["rows"].as_array().unwrap().iter().find(|row| row["loops"] == true).unwrap();
    assert!(desk.text("list").contains("loops"));
    let seconds = |hold: &str| {
        let words = format!("render -g {} -o -{hold}", looping["game"]);
        let output = desk.fx(&words).assert().success().get_output().clone();
        assert!(String::from_utf8_lossy(&output.stderr).contains("and then released"));
        let samples = samples(output.stdout);
        assert_eq!(samples.last(), Some(&0));
        samples.len() as f64 / 48_000.0
    };
    let (usual, longer) = (seconds(""), seconds(" --hold 5"));
    assert!((2.0..3.5).contains(&usual) && (longer - usual - 3.0).abs() < 0.05, "{usual} {longer}");
}

#[test]
fn playing_an_effect_sounds_and_ends_by_itself() {
    let (desk, pulse) = (Desk::new(), Pulse::start());
    let recorder = pulse.record();
    desk.fx("play @moon-llama --candidate 1 -g 0-1").envs(pulse.env()).assert().success();
    support::pulse::wait_until("the effect is heard", || {
        recorder.left().iter().any(|sample| sample.abs() > 1000)
    });
}
