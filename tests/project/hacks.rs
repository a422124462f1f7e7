//! Patching as a ROM hacker does it: on the command line, and more than once.

use assert_cmd::Command;
use serde_json::Value;

use crate::common::{Folder, effect_sounds, open, song_sound, wav8};
use crate::support::{error_of, gaxdeck, json_of, read_json, vector};

const LLAMA: &str = "games/moon-llama.gba";
const TURNIP: &str = "games/turbo-turnip.gba";

fn run(folder: &Folder, arguments: &str) -> Command {
    let mut command = gaxdeck();
    command.current_dir(folder.path()).args(arguments.split(' '));
    command
}

/// All that a command prints.
#[track_caller]
fn said(folder: &Folder, arguments: &str) -> String {
    let output = run(folder, arguments).assert().success().get_output().clone();
    String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
}

fn bytes(folder: &Folder, name: &str) -> Vec<u8> {
    std::fs::read(folder.path().join(name)).unwrap()
}

/// A small project, with `rom` beside it as `rom.gba`.
fn hack_of(rom: &str, replaces: &str) -> Folder {
    let folder = Folder::small();
    folder.write("rom.gba", std::fs::read(vector(rom)).unwrap());
    folder.edit("a.song", "rows", &format!("title = 'Mine'\nreplaces = {replaces}\nrows"));
    folder
}

fn titles(folder: &Folder, name: &str) -> Vec<String> {
    let game = open(folder.path().join(name));
    game.songs().iter().map(|track| track.title.clone()).collect()
}

#[test]
fn patching_again_updates_the_same_song_in_the_same_space() {
    for replaces in ["4", "{ game = 0 }", "{ title = 'boss' }", "'0x0800cec8'"] {
        let folder = hack_of(LLAMA, replaces);
        let log = said(&folder, "pack . --into rom.gba -o one.gba");
        assert!(log.contains("0x0800cec8: \"Mine\", in place of song 4 \"Boss\""), "{log}");
        folder.edit("a.song", "Mine", "Ours");
        folder.edit("a.song", "A-4", "B-4");
        folder.write("a.wav", wav8(&[[90; 16], [-90; 16]].concat()));
        said(&folder, "pack . --into one.gba -o two.gba");
        said(&folder, "pack . --into rom.gba -o fresh.gba");
        assert_eq!(
            titles(&folder, "two.gba"),
            ["Map", "Up the Hill", "Night Shift", "Ours", "Title"]
        );
        assert!(bytes(&folder, "two.gba") == bytes(&folder, "fresh.gba"), "{replaces}");
    }
}

#[test]
fn a_number_that_a_moved_song_has_made_ambiguous_is_refused() {
    // A GAX 2 song with more channels does not fit the old one's record.
    let folder = hack_of(TURNIP, "2");
    folder.edit("a.song", "A-4 01 ... |", "A-4 01 ... | | | | |");
    said(&folder, "pack . --into rom.gba -o one.gba");
    assert_eq!(titles(&folder, "one.gba"), ["Shop", "Up the Hill", "Map", "Mine"]);
    let error = error_of(&mut run(&folder, "pack . --into one.gba -o two.gba"));
    assert!(error.contains("ambiguous") && error.contains("replaces = \"0x0802f580\""), "{error}");
    folder.edit("a.song", "replaces = 2", "replaces = '0x0802f580'");
    folder.edit("a.song", "Mine", "A longer title");
    said(&folder, "pack . --into one.gba -o two.gba");
    said(&folder, "pack . --into rom.gba -o fresh.gba");
    assert!(bytes(&folder, "two.gba") == bytes(&folder, "fresh.gba"));
}

#[test]
fn an_empty_slot_takes_a_new_song_or_an_unused_one() {
    let in_slot_3 = |folder: &Folder, name: &str| {
        let game = open(folder.path().join(name));
        let track = game.tracks().iter().find(|track| track.game_numbers == [3]).unwrap();
        (track.title.clone(), game.tracks().len())
    };
    let folder = hack_of(LLAMA, "{ game = 3 }");
    said(&folder, "pack . --into rom.gba -o new.gba");
    assert_eq!(in_slot_3(&folder, "new.gba"), ("Mine".into(), 6));

    said(&folder, "unpack rom.gba --song 3 -o unused");
    folder.edit("unused/songs/01-night-shift.song", "rows", "replaces = { game = 3 }\nrows");
    let log = said(&folder, "pack unused --into rom.gba -o used.gba");
    assert!(log.contains("the game's song 3, which was empty, is \"Night Shift\""), "{log}");
    assert_eq!(in_slot_3(&folder, "used.gba"), ("Night Shift".into(), 5));
    assert_eq!(bytes(&folder, "used.gba").len(), bytes(&folder, "rom.gba").len());

    folder.edit("a.song", "game = 3", "game = 6");
    assert!(error_of(&mut run(&folder, "pack . --into rom.gba -o no.gba")).contains("that slot"));
}

#[test]
fn a_song_is_unpacked_with_just_its_instruments_and_sounds_the_same() {
    for rom in [LLAMA, TURNIP] {
        let (folder, whole) = (hack_of(rom, "1"), open(vector(rom)));
        said(&folder, "unpack rom.gba --song 1 -o one");
        let alone = open(folder.path().join("one"));
        let (song, mut original) = (&alone.tracks()[0].song, whole.songs()[0].clone());
        let rows = song.channels.iter().flatten().flat_map(|order| song.pattern(order.pattern));
        let played: Vec<_> = rows.map(|row| row.instrument).collect();
        assert!(song.bank.numbered_instruments().all(|(number, _)| played.contains(&number)));
        assert_eq!((alone.tracks().len(), alone.fx_banks().len()), (1, 0));
        original.fx_bank = None;
        assert!(song_sound(&alone.tracks()[0]) == song_sound(&original), "{rom}");
    }
}

#[test]
fn another_games_effects_are_written_only_when_asked_for() {
    let folder = hack_of(LLAMA, "1");
    run(&folder, "unpack -o other").arg(vector("games/moon-llama-2.gba")).assert().success();
    let manifest = folder.read("other/project.toml");
    let (before, rest) = manifest.split_once("songs = ").unwrap();
    let effects = "effects = ['effects.toml']";
    assert!(rest.contains("songs/01-chase.song"));
    folder
        .write("other/project.toml", format!("{before}songs = ['songs/01-chase.song']\n{effects}"));
    folder.edit("other/songs/01-chase.song", "rows", "replaces = 2\nrows");
    let sounds = |name: &str| effect_sounds(&open(folder.path().join(name)).fx_banks()[0]);
    let log = said(&folder, "pack other --into rom.gba -o song.gba --insist");
    assert!(log.contains("the game's effects stay as they are (--effects"), "{log}");
    assert!(sounds("song.gba") == sounds("rom.gba"));
    said(&folder, "pack other --into rom.gba -o all.gba --insist --effects");
    assert!(sounds("all.gba") == sounds("other"));
}

#[test]
fn the_log_names_each_effect_and_row_that_changes_and_an_edited_table_is_written() {
    let folder = Folder::empty();
    folder.write("rom.gba", std::fs::read(vector("games/pebble-knight.gba")).unwrap());
    let table = &read_json(vector("games/pebble-knight.truth.json"))["table"];
    let (address, count) = (&table["address"], &table["count"]);
    folder.write(
        "profile.toml",
        format!(
            "format = 1\n[effects.layout]\naddress = {address}\ncount = {count}\nstride = 1\n\
             none = 255\nbank = {{ offset = 0, type = 'u8' }}"
        ),
    );
    let rows = |name: &str| -> Vec<Value> {
        let list = json_of(run(&folder, "fx list --json --profile profile.toml").arg(name));
        list["rows"].as_array().unwrap().iter().map(|row| row["bank"].clone()).collect()
    };
    said(&folder, "unpack rom.gba --profile profile.toml -o p");
    let mut expected = rows("rom.gba");
    let first = expected[0].clone();
    let row = expected.iter().position(|bank| bank.is_number() && *bank != first).unwrap();
    let second = expected[row].clone();
    let names = folder.files().into_keys().map(|path| path.display().to_string());
    let sample = names.filter(|name| name.contains(&format!("/effect-{second}-sample-"))).min();
    folder.write(&sample.unwrap(), wav8(&[50; 1120]));
    folder.edit("p/table.toml", &format!("\n0 = {{ bank = {first}"), "\n0 = { bank = 200");
    let pack = "pack p --into rom.gba --profile profile.toml -o new.gba";
    assert!(error_of(&mut run(&folder, pack)).contains("the bank has no effect 200"));
    folder.edit("p/table.toml", "bank = 200", &format!("bank = {second}"));
    let log = said(&folder, pack);
    for line in [
        format!("effect {second} changes"),
        format!("game number {row} plays it"),
        format!("game 0: bank {first} to {second}"),
    ] {
        assert!(log.contains(&line), "{log}");
    }
    assert_eq!(log.matches(" changes\n").count(), 2, "one effect, and the last line: {log}");
    expected[0] = second;
    assert_eq!(rows("new.gba"), expected);
}

fn apply_ips(rom: &[u8], patch: &[u8]) -> Vec<u8> {
    let (mut rom, mut rest) = (rom.to_vec(), patch.strip_prefix(b"PATCH").unwrap());
    while !rest.starts_with(b"EOF") {
        let number = |bytes: &[u8]| bytes.iter().fold(0, |sum, &byte| sum << 8 | usize::from(byte));
        let (at, len) = (number(&rest[..3]), number(&rest[3..5]));
        rom.resize(rom.len().max(at + len), 0);
        rom[at..at + len].copy_from_slice(&rest[5..5 + len]);
        rest = &rest[5 + len..];
    }
    rom
}

fn apply_bps(rom: &[u8], patch: &[u8]) -> Vec<u8> {
    fn number(rest: &mut &[u8]) -> usize {
        let byte = usize::from(*rest.split_off_first().unwrap());
        if byte >= 0x80 { byte - 0x80 } else { byte + 0x80 * (number(rest) + 1) }
    }
    let (body, sums) = patch.split_at(patch.len() - 12);
    let mut rest = body.strip_prefix(b"BPS1").unwrap();
    let [source_len, target_len, metadata_len] = [(); 3].map(|()| number(&mut rest));
    let (mut new, mut from) = (Vec::<u8>::new(), 0);
    while !rest.is_empty() {
        let action = number(&mut rest);
        let len = action / 4 + 1;
        new.extend(match action % 4 {
            0 => &rom[new.len()..][..len],
            1 => rest.split_off(..len).unwrap(),
            kind => {
                assert_eq!(kind, 2);
                let step = number(&mut rest);
                from = len + if step.is_multiple_of(2) { from + step / 2 } else { from - step / 2 };
                &rom[from - len..from]
            }
        });
    }
    assert_eq!([source_len, target_len, metadata_len], [rom.len(), new.len(), 0]);
    let checked = [rom, &new, &patch[..patch.len() - 4]];
    assert_eq!(sums, checked.map(|bytes| crc32fast::hash(bytes).to_le_bytes()).concat());
    new
}

#[test]
fn a_patch_file_gives_the_patched_rom_and_bps_leaves_the_games_samples_out() {
    let folder = hack_of(LLAMA, "1");
    let rom = bytes(&folder, "rom.gba");
    said(&folder, "unpack rom.gba -o p");
    folder.edit("p/effects.toml", "\n[effect.1]\n", "\n[effect.255]\nsample = 1\n[effect.1]\n");
    said(&folder, "pack p --into rom.gba -o new.gba");
    said(&folder, "pack p --into rom.gba -o new.BPS");
    assert!(said(&folder, "pack p --into rom.gba -o new.ips").contains("of the game's own data"));
    let (new, bps, ips) =
        (bytes(&folder, "new.gba"), bytes(&folder, "new.BPS"), bytes(&folder, "new.ips"));
    assert!(apply_bps(&rom, &bps) == new && apply_ips(&rom, &ips) == new);
    assert!(4 * bps.len() < ips.len(), "{} and {} bytes", bps.len(), ips.len());
}

#[test]
fn no_file_is_written_under_the_name_of_another_kind_or_over_an_input() {
    let folder = hack_of(LLAMA, "1");
    let before = folder.files();
    for (command, cause) in [
        ("pack . -o x.ips", "`gaxdeck pack --into` writes .ips"),
        ("pack . --format gba -o x.gax", "this would be .gba"),
        ("pack . --into rom.gba -o x.ups", ".ups files are not written"),
        ("pack . --into rom.gba -o x.patch", "a patch is written as .bps or .ips"),
        ("pack . -fo project.toml", "this would be .gba"),
        ("unpack . -fo .", "input"),
    ] {
        let error = error_of(&mut run(&folder, command));
        assert!(error.contains(cause), "{command}: {error}");
    }
    assert!(folder.files() == before);
}

#[test]
fn unpacking_over_a_project_leaves_none_of_it_and_all_else() {
    let folder = hack_of(TURNIP, "1");
    said(&folder, "unpack rom.gba -o p");
    folder.write("p/notes.txt", "mine");
    folder.write("p/samples/200.wav", "mine");
    said(&folder, "unpack demo:lantern-bay -fo p");
    said(&folder, "unpack demo:lantern-bay -o clean");
    folder.write("clean/notes.txt", "mine");
    folder.write("clean/samples/200.wav", "mine");
    let files = |name: &str| crate::common::files(&folder.path().join(name));
    assert!(files("p") == files("clean"));
}

#[test]
fn a_song_that_clips_is_named() {
    let folder = hack_of(LLAMA, "1");
    assert!(!said(&folder, "pack . -o soft.gba").contains("clips"));
    folder.edit("a.song", "A-4 01 ... |", "A-4 01 | A-4 01 |");
    for command in ["pack . -o loud.gba", "pack . --into rom.gba -o new.gba"] {
        assert!(said(&folder, command).contains("\"Mine\" clips in 100.0% of its samples"));
    }
}

#[test]
fn a_row_that_only_the_profile_has_so_far_is_written() {
    let folder = Folder::empty();
    folder.write("rom.gba", std::fs::read(vector("games/pebble-knight.gba")).unwrap());
    folder.write("edit.csv", "game,bank\n13,7\n");
    said(&folder, "fx import rom.gba --table edit.csv --profile mine.toml");
    said(&folder, "unpack rom.gba --profile mine.toml -o p");
    let log = said(&folder, "pack p --into rom.gba --profile mine.toml -o new.gba");
    assert!(log.contains("game 13: bank 56 to 7"), "{log}");
}

#[test]
fn untitled_songs_are_not_paired_by_numbers_that_a_patch_has_moved() {
    let folder = Folder::small();
    let song = std::fs::read_to_string(folder.path().join("a.song")).unwrap();
    folder.write("b.song", song.replace("A-4", "C-4"));
    folder.edit("project.toml", "a.song\"", "a.song\", \"b.song\"");
    said(&folder, "pack . --driver 2.01D -o rom.gba");
    folder.edit("a.song", "A-4 01 ... |", "A-4 01 ... | | | | |");
    said(&folder, "pack . --into rom.gba --insist -o one.gba");
    folder.edit("a.song", "A-4", "B-4");
    folder.edit("b.song", "C-4", "D-4");
    let error = error_of(&mut run(&folder, "pack . --into one.gba --insist -o two.gba"));
    assert!(error.contains("which song does"), "{error}");
}
