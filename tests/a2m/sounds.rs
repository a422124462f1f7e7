//! Where each sound is used, and scenes as cue sheets and sound.

use std::path::Path;

use gaxdeck::engine::Call;
use gaxdeck::game::{self, OpenOptions};
use gaxdeck::{Address, Image};
use serde_json::{Value, json};

use crate::common::*;
use crate::support::{error_of, gaxdeck, json_of, stdout_of};

/// The true sound commands and triggers, in the order of the scenes.
fn true_uses(game: &Game) -> Vec<Value> {
    let mut uses = Vec::new();
    for script in game.all("scripts") {
        let mut frame = 0;
        for command in items(&script["commands"]) {
            frame += command["wait"].as_u64().unwrap();
            let (params, name) = (&command["params"], str_of(&command["name"]));
            let sound = match name {
                "play_effect" | "stop_effect" | "play_music" => name,
                "music_updates" if params["flag"] == 0 => "pause_music",
                "music_updates" => "resume_music",
                _ => continue,
            };
            let number = params.get("effect").or(params.get("song"));
            uses.push(json!({ "scene": script["address"], "frame": frame, "sound": sound, "game": number, "bank": command["bank"], "runs": command["runs"] }));
        }
    }
    for object in game.all("objects") {
        for animation in items(&object["animations"]) {
            let mut frame = 0;
            for keyframe in items(&animation["keyframes"]) {
                if let Some(sound) = keyframe["sound"].as_object() {
                    uses.push(json!({ "scene": object["address"], "frame": frame, "sound": "play_effect", "game": sound["effect"], "bank": sound["bank"], "runs": sound["muted"] == false }));
                }
                frame += keyframe["speed"].as_i64().unwrap().abs();
            }
        }
    }
    uses
}

#[test]
fn every_trigger_and_sound_command_is_listed_with_its_bank_number() {
    for game in games() {
        let (found, truth) = (game.json("sounds"), true_uses(&game));
        assert_eq!(found["effect_table"]["basis"], "detected");
        let in_scenes = items(&found["scenes"]).iter().flat_map(|scene| {
            items(&scene["uses"]).iter().cloned().map(|mut used| {
                (used["scene"], used["runs"]) =
                    (scene["address"].clone(), used["skipped"].is_null().into());
                used
            })
        });
        assert_has(&in_scenes.collect(), &truth.clone().into(), &[]);

        let lines = items(&found["songs"]).iter().chain(items(&found["effects"]));
        assert_eq!(lines.map(|line| items(&line["uses"]).len()).sum::<usize>(), truth.len());
        for line in items(&found["effects"]) {
            assert!(
                items(&line["uses"])
                    .iter()
                    .all(|it| it["game"] == line["game"] && it["bank"] == line["bank"])
            );
        }
        let unreached = items(&found["effects"]).iter().filter(|line| line["game"].is_null());
        assert_eq!(
            unreached.map(|line| line["bank"].clone()).collect::<Value>(),
            game.truth["unreached"]
        );
    }
}

#[test]
fn songs_are_listed_through_the_song_table_wherever_the_user_puts_it() {
    let game = Game::new("moon-llama");
    let songs = |line: &str| -> Value {
        let found = game.json(&format!("sounds --script 0x080435A8 {line}"));
        let music =
            items(&found["scenes"][0]["uses"]).iter().filter(|used| used["sound"] == "play_music");
        music.map(|used| used["song"].clone()).collect()
    };
    assert_eq!(songs(""), json!([4, 2, 5, null, 2, 1]));
    assert_eq!(songs("--song-table 0x08002F84"), json!([2, 5, null, 2, 1, null]));
}

#[test]
fn a_profiles_table_and_names_win_over_the_search() {
    let profile = tempfile::NamedTempFile::new().unwrap();
    let toml = "[effects.rows]\n54 = { bank = 7, name = 'Step' }\n[[a2m.objects]]\nname = 'robot'\naddress = 0x08040E20";
    std::fs::write(&profile, toml).unwrap();
    let listing =
        stdout_of(Game::new("moon-llama").command("sounds --profile").arg(profile.path()));
    let listing = String::from_utf8(listing).unwrap();
    let words = listing.split_whitespace().collect::<Vec<_>>().join(" ");
    assert!(words.contains("Effect table: the profile's"), "{listing}");
    assert!(words.contains("54 7 Step object robot, animation 0, frame 0"), "{listing}");
    assert!(
        words.contains("35 - object robot, animation 2, frame 5 (skipped: it is muted)"),
        "{listing}"
    );
}

fn sheet_of(game: &Game, scene: &str) -> Value {
    json_of(&mut game.command(&format!("sounds {scene} --sheet -")))
}

fn render(sheet: &Value, folder: &Path) -> Vec<u8> {
    let path = folder.join("sheet.json");
    std::fs::write(&path, sheet.to_string()).unwrap();
    stdout_of(gaxdeck().arg("cue").arg(path).args(["--format", "s8", "-o", "-"]))
}

#[test]
fn a_sheet_starts_the_true_effects_on_the_true_frames() {
    for game in games() {
        let truth = true_uses(&game);
        for script in game.all("scripts") {
            let sheet = sheet_of(&game, &format!("--script {}", str_of(&script["address"])));
            let starts = items(&sheet["events"]).iter().filter(|event| event["call"] == "fx_ex");
            let sounding = truth.iter().filter(|used| {
                used["scene"] == script["address"]
                    && used["sound"] == "play_effect"
                    && used["runs"] == true
                    && !used["bank"].is_null()
            });
            let expected =
                sounding.map(|used| json!({ "frame": used["frame"], "id": used["bank"] }));
            assert_has(&starts.cloned().collect(), &expected.collect(), &[]);
        }
    }
}

/// Leaving a start out of the sheet must first change the sound in that very frame. Of several songs
/// started in one frame only the last is heard, so they are left out together.
#[test]
fn a_rendered_scene_has_each_sound_on_its_frame() {
    const FRAMES: usize = 900;
    let folder = tempfile::tempdir().unwrap();
    let game = Game::new("moon-llama");
    let mut checked = 0;
    for scene in ["--script 0x080435A8", "--script 0x08043650", "--object 0x0804347C --repeat 2"] {
        let mut sheet = sheet_of(&game, scene);
        sheet["frames"] = FRAMES.into();
        let whole = stdout_of(
            &mut game.command(&format!("sounds {scene} --frames {FRAMES} --format s8 -o -")),
        );
        assert!(whole == render(&sheet, folder.path()));
        let events = items(&sheet["events"]);
        for start in
            events.iter().filter(|event| event["call"] == "fx_ex" || event["song"].is_string())
        {
            let same = |event: &Value| {
                event == start
                    || start["song"].is_string()
                        && event["song"].is_string()
                        && event["frame"] == start["frame"]
            };
            let mut without = sheet.clone();
            without["events"] = events.iter().filter(|event| !same(event)).cloned().collect();
            let changed =
                whole.iter().zip(render(&without, folder.path())).position(|(&a, b)| a != b);
            assert_eq!(
                json!(changed.map(|sample| sample / (whole.len() / FRAMES))),
                start["frame"],
                "{start}"
            );
            checked += 1;
        }
    }
    assert_eq!(checked, 11 + 1 + 2);
}

#[test]
fn a_scene_ends_by_itself_and_its_sheet_finds_the_game_from_its_own_folder() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("game.gba"), Game::new("moon-llama").bytes()).unwrap();
    let command = |line: &str| {
        command_on(&folder.path().join("game.gba"), &format!("sounds --script 0x080435A8 {line}"))
    };
    command("--sheet scene.json").current_dir(folder.path()).assert().success();
    command("--sheet scene.json").current_dir(folder.path()).assert().code(1);
    let sheet = crate::support::read_json(folder.path().join("scene.json"));
    assert_eq!(sheet["image"], "game.gba");
    let rendered = stdout_of(&mut command("--format s8 -o -"));
    assert!(rendered == render(&sheet, folder.path()));
    let frames = rendered.len() / stdout_of(&mut command("--frames 1 --format s8 -o -")).len();
    // The script takes 460 frames, and the fade 128.
    assert!((460 + 128..460 + 300).contains(&frames), "{frames}");
}

/// The calls for a script of commands given as wait, type and one parameter.
fn calls(name: &'static str, commands: &[[u8; 3]]) -> Vec<(u64, Call)> {
    let source = Game::new(name);
    let (mut bytes, address) = (source.bytes(), address_of(&source.all("scripts")[0]["address"]));
    let records =
        commands.iter().map(|&[wait, kind, value]| [wait, 0, 0, 5, kind, value, 0, 0, 0, 0, 0, 0]);
    put(
        &mut bytes,
        address,
        records.chain([[0, 0, 0, 5, 5, 0, 2, 0, 0, 0, 0, 0]]).collect::<Vec<_>>().as_flattened(),
    );
    let game = game::Game::from_image(
        name,
        Image::new(Address::CARTRIDGE, bytes),
        &OpenOptions::default(),
    )
    .unwrap();
    let uses = game.sound_uses().unwrap();
    let cue = game.scene_cue(&uses, &uses.scenes[0], 1).unwrap();
    cue.events.into_iter().map(|event| (event.frame, event.call)).collect()
}

#[test]
fn stop_effect_stops_only_the_voice_that_has_that_number() {
    // The driver gives out its last voice first.
    let calls = calls(
        "moon-llama",
        &[[0, 0x0C, 48], [0, 0x0C, 23], [2, 0x0F, 29], [1, 0x0F, 23], [1, 0x0F, 48]],
    );
    let stops: Vec<_> = calls
        .iter()
        .filter_map(|(frame, call)| match call {
            Call::StopFx { channel: Some(voice) } if *frame <= 4 => Some((*frame, *voice)),
            _ => None,
        })
        .collect();
    assert!(matches!(stops[..], [(3, second), (4, first)] if first == second + 1), "{stops:?}");
}

#[test]
fn a_rows_priority_and_volume_go_to_its_own_voice() {
    let game = Game::new("moon-llama-2");
    let row = items(&game.truth["rows"])
        .iter()
        .find(|row| !row["bank"].is_null() && row["priority"] != 0)
        .unwrap();
    let calls = calls(game.name, &[[7, 0x0C, row["game"].as_u64().unwrap() as u8], [0, 0x0D, 0]]);
    let [
        (7, Call::FxEx { id, priority, .. }),
        (7, Call::FxVolume { channel: Some(_), volume }),
        ..,
    ] = calls[..]
    else {
        panic!("{calls:?}");
    };
    assert_has(row, &json!({ "bank": id, "priority": priority, "volume": volume }), &[]);
}

#[test]
fn what_cannot_be_played_is_said() {
    let game = Game::new("moon-llama");
    for (line, cause) in [
        ("--object 0x08042970 -o -", "no sound"),
        ("--object 0x08040E20 --animation 3", "no animation 3"),
        ("--script 0x08000400", "expected a dialogue script"),
        ("--script intro", "no script is called"),
        ("--script 0x080435A8 --repeat 1000 -o -", "limit of 216000"),
    ] {
        assert!(error_of(&mut game.command(&format!("sounds {line}"))).contains(cause), "{line}");
    }
    game.command("sounds --object 0x08040E20 -o -").assert().code(2);
    game.command("sounds --play").assert().code(2);
}
