//! `verify`, `--mixer cartridge`, `export gsf`, and minigsfs that are read by running them.

use std::io::Read;
use std::path::Path;
use std::sync::LazyLock;

use assert_cmd::Command;
use gaxdeck::engine::{Call, Engine, Flags, Setup, Timing};
use gaxdeck::game::{Game, OpenOptions};
use gaxdeck::mixer::ExactMixer;
use serde_json::{Value, json};

use crate::build::{Folder, gsf};
use crate::mgba;
use crate::support::{error_of, gaxdeck, json_of, stdout_of};
use crate::toy::{self, Content, Random, Tape};

const SECRET_ADDRESS: u32 = 0x0804_0000;

fn tape(key: u32, setup: &Setup, call: Option<Call>, frames: usize) -> Tape {
    let mut engine = Engine::new(setup).unwrap();
    let mut mixer = ExactMixer::new(&engine).unwrap();
    if let Some(call) = call {
        engine.call(&call);
    }
    let mut samples = Vec::new();
    for _ in 0..frames {
        samples.extend(mixer.mix(engine.step()).music);
    }
    Tape::new(key, frames, 0, Content::Samples(samples)).at_rates(engine.rate(), None)
}

/// Songs and effects, and tapes of how they sound with the 3 voices that the game asks for.
struct Taped {
    data: Vec<u8>,
    fx_bank: u32,
    songs: usize,
    tapes: Vec<Tape>,
}

static TAPED: LazyLock<Taped> = LazyLock::new(|| {
    let (mut data, _) = crate::data("gax2/random-a.gba");
    let game = Game::from_image("a", toy::image(&data), &OpenOptions::default()).unwrap();
    let mut tracks: Vec<_> = game.songs().into_iter().cloned().collect();
    let mut tapes = Vec::new();
    for track in &mut tracks {
        track.params.fx_channels = Some(3);
        let frames = Timing::of(&track.song).frames as usize + 300;
        tapes.push(tape(track.song.address.0, &track.setup(), None, frames));
    }
    let bank = &game.fx_banks()[0];
    let mut setup = Setup::new(None, Some(bank.clone()));
    setup.params.fx_channels = Some(3);
    setup.params.mixing_rate = Some(tracks[0].mix_rate().nominal());
    setup.params.flags.set(Flags::HALFRATE_FX, tracks[0].song.half_rate_fx);
    for (number, _) in bank.effects() {
        tapes.push(tape(number.0.into(), &setup, Some(Call::Fx { id: number.0.into() }), 310));
    }
    toy::poke(&mut data, SECRET_ADDRESS, &Random(7).bytes(4096));
    Taped { data, fx_bank: bank.address.0, songs: tracks.len(), tapes }
});

fn rom_with(program: &str, tapes: &[Tape]) -> Vec<u8> {
    toy::cartridge(&TAPED.data, &toy::program(program), TAPED.fx_bank, tapes)
}

fn rom() -> Vec<u8> {
    rom_with("handler.early", &TAPED.tapes)
}

fn samples(tape: &Tape) -> &[i8] {
    let Content::Samples(samples) = &tape.content else { unreachable!() };
    samples
}

fn verdicts<'a>(report: &'a Value, list: &str) -> Vec<&'a str> {
    report[list].as_array().unwrap().iter().map(|one| one["verdict"].as_str().unwrap()).collect()
}

fn verify(path: &Path) -> Value {
    json_of(gaxdeck().args(["verify", "--json"]).arg(path))
}

/// The report of a `verify` that fails.
fn failed_report(command: &mut Command) -> Value {
    serde_json::from_slice(&command.assert().code(1).get_output().stdout).unwrap()
}

fn rendered(path: &Path, arguments: &[&str]) -> Vec<i8> {
    let mut command = gaxdeck();
    command.arg("render").arg(path).args(["--format", "s8", "-o", "-", "--frames", "60"]);
    stdout_of(command.args(arguments)).into_iter().map(u8::cast_signed).collect()
}

/// The address, the data and the tags of a GSF file.
fn unpacked(path: &Path) -> (u32, Vec<u8>, String) {
    let file = std::fs::read(path).unwrap();
    let word = |bytes: &[u8], at: usize| u32::from_le_bytes(bytes[at..at + 4].try_into().unwrap());
    let (packed, tags) = file[16..].split_at(word(&file, 8) as usize);
    assert_eq!((&file[..4], word(&file, 12)), (&b"PSF\x22"[..], crc32fast::hash(packed)));
    let mut program = Vec::new();
    flate2::read::ZlibDecoder::new(packed).read_to_end(&mut program).unwrap();
    assert_eq!((word(&program, 0), word(&program, 8) as usize), (toy::ROM, program.len() - 12));
    (word(&program, 4), program[12..].to_vec(), String::from_utf8(tags.to_vec()).unwrap())
}

#[test]
fn everything_is_identical_with_the_parameters_from_the_code() {
    let folder = Folder::new();
    let report = verify(&folder.add("a.gba", rom()));
    assert_eq!(verdicts(&report, "songs"), vec!["identical"; TAPED.songs]);
    assert_eq!(verdicts(&report, "effects"), vec!["identical"; TAPED.tapes.len() - TAPED.songs]);
    assert_eq!(report["songs"][0]["params"], json!({"fx_channels": 3}));
}

#[test]
fn one_wrong_byte_is_reported_with_its_frame_and_level() {
    let mut tapes = TAPED.tapes.clone();
    let tape = &mut tapes[1];
    let Content::Samples(samples) = &mut tape.content else { unreachable!() };
    samples[70 * tape.lens[0] + 5] ^= 64;
    let folder = Folder::new();
    let path = folder.add("a.gba", rom_with("handler.early", &tapes));
    let run = |arguments: &[&str]| {
        let result = gaxdeck().arg("verify").arg(&path).args(arguments).assert().code(1);
        String::from_utf8(result.get_output().stdout.clone()).unwrap()
    };
    let report: Value = serde_json::from_str(&run(&["--json", "--song", "1,2"])).unwrap();
    assert_eq!(verdicts(&report, "songs"), ["identical", "differs"]);
    let song = &report["songs"][1];
    let figures = [&song["first_frame"], &song["differing_frames"], &song["peak_db"]];
    assert_eq!(figures, [&json!(70), &json!(1), &json!(-6.0)]);
    let text = run(&["--song", "2"]);
    assert!(text.contains("from frame 70") && text.contains("1 song: 1 differing"), "{text}");
}

#[test]
fn an_image_without_code_is_no_pass_and_says_why() {
    let image = crate::support::vector("gax3/layout-301.gba");
    let report = failed_report(gaxdeck().args(["verify", "--json"]).arg(image));
    assert_eq!(verdicts(&report, "songs"), ["not_run"]);
    assert_eq!(report["songs"][0]["reason"], "there is no code of GAX 3.01 to run here");
    let folder = Folder::new();
    let mut export = gaxdeck();
    export.args(["export", "gsf", "demo:", "--all", "-o"]).arg(folder.path().join("set"));
    assert!(error_of(&mut export).contains("there is no code of GAX"));
    assert!(!folder.path().join("set").exists());
}

#[test]
fn a_profile_names_the_entry_points_of_an_unknown_driver() {
    let folder = Folder::new();
    let mut rom = rom();
    let known = json_of(gaxdeck().args(["verify", "--json", "-s1"]).arg(folder.add("a.gba", &rom)));
    for mark in [&b"2XAG"[..], b"GAX2_INIT"] {
        while let Some(offset) = memchr::memmem::find(&rom, mark) {
            rom[offset + 1] = b'?';
        }
    }
    let path = folder.add("b.gba", rom);
    let mut command = gaxdeck();
    command.args(["verify", "--json", "-s1"]).arg(&path);
    assert_eq!(verdicts(&failed_report(&mut command), "songs"), ["not_run"]);
    let line = |name: &&str| format!("{name} = {}\n", known["entry_points"][name]);
    let section: String = ["new", "init", "irq", "play"].iter().map(line).collect();
    command.arg("--profile").arg(folder.add("b.toml", format!("[driver]\n{section}")));
    assert_eq!(verdicts(&json_of(&mut command), "songs"), ["identical"]);
}

#[test]
fn the_cartridge_mixer_gives_the_driver_s_bytes_and_not_the_engine_s() {
    let mut tapes = TAPED.tapes.clone();
    let len = 60 * tapes[0].lens[0];
    let noise: Vec<i8> = Random(1).bytes(len).into_iter().map(u8::cast_signed).collect();
    tapes[0] = Tape { frames: 60, content: Content::Samples(noise.clone()), ..tapes[0].clone() };
    let folder = Folder::new();
    let path = folder.add("a.gba", rom_with("handler.early", &tapes));
    assert!(rendered(&path, &["-s1", "--mixer", "cartridge"]) == noise);
    assert!(rendered(&path, &["-s1"]) == samples(&TAPED.tapes[0])[..len]);
}

#[test]
fn a_minigsf_s_index_means_what_its_code_makes_of_it() {
    // An order that no guess would come to. The game also starts the first tape before the chosen.
    let tapes = [2, 4, 0, 3, 1].map(|index| TAPED.tapes[index].clone());
    let folder = Folder::new();
    folder.add("a.gsflib", gsf(toy::ROM, &rom_with("handler.early", &tapes), ""));
    for (index, number) in [(1, 5), (3, 4)] {
        let path =
            folder.add(format!("{index}.minigsf"), gsf(toy::CHOSEN, &[index], "_lib=a.gsflib"));
        let game = Game::open(&path, &OpenOptions::default()).unwrap();
        let track = game.selected().unwrap();
        assert_eq!((track.number, track.params.fx_channels), (number, Some(3)));
        assert!(!track.rip.as_ref().unwrap().is_guess);
        let report = json_of(gaxdeck().args(["verify", "--json"]).arg(&path));
        assert_eq!(verdicts(&report, "songs"), ["identical"]);
        assert_eq!(report["songs"][0]["number"], number);
    }
}

#[test]
fn an_exported_set_plays_in_mgba_and_opens_again() {
    let folder = Folder::new();
    let rom = folder.add("Toy Quest.gba", rom());
    let set = folder.path().join("set");
    let mut export = gaxdeck();
    export
        .args(["export", "gsf", "--all", "--loops", "1", "--fade", "2"])
        .arg(&rom)
        .arg("-o")
        .arg(&set);
    export.assert().success();
    assert!(error_of(&mut export).contains("--force"));

    let (_, library, _) = unpacked(&set.join("Toy Quest.gsflib"));
    let at = |address: u32, len: usize| &library[(address - toy::ROM) as usize..][..len];
    assert_eq!(at(SECRET_ADDRESS, 4096), [0; 4096], "data that no song needs");
    assert_eq!(at(toy::CODE, 0x100), [0; 0x100], "the game's own code");

    let original = Game::open(&rom, &OpenOptions::default()).unwrap();
    let again = Game::open(&set, &OpenOptions::default()).unwrap();
    assert_eq!(again.album().len(), TAPED.songs);
    for (track, copy) in original.album().into_iter().zip(again.album()) {
        assert_eq!((&copy.title, copy.song.address), (&track.title, track.song.address));
        let path = set.join(&copy.rip.as_ref().unwrap().file_name);
        let tape = &TAPED.tapes[track.number - 1];
        let pass = Timing::of(&track.song).frames as f64 / gaxdeck::gax::FRAMES_PER_SECOND;
        let tags = copy.tags().unwrap();
        assert!((tags.length().unwrap().as_secs_f64() - pass).abs() < 0.001, "{tags:?}");
        assert_eq!(tags.fade().as_secs(), 2);
        let wanted = &samples(tape)[..60 * tape.lens[0]];
        assert!(rendered(&path, &[]) == wanted, "{path:?}");

        let (address, choice, _) = unpacked(&path);
        let mut image = library.clone();
        toy::poke(&mut image, address, &choice);
        mgba::assert_plays(&mgba::played(&image, 66)[0], wanted, tape.lens[0]);
    }
}

#[test]
fn a_profiles_length_fades_in_a_set_as_it_does_in_a_rendering() {
    let folder = Folder::new();
    let profile = folder.add("p.toml", "songs.settings.1.length = 6");
    let file = folder.path().join("song.gsf");
    let mut export = gaxdeck();
    export.args(["export", "gsf", "--song", "1"]).arg(folder.add("Toy Quest.gba", rom()));
    export.arg("--profile").arg(profile).arg("-o").arg(&file).assert().success();
    let game = Game::open(&file, &OpenOptions::default()).unwrap();
    let tags = game.tags().unwrap();
    assert!((tags.length().unwrap().as_secs_f64() - 5.4).abs() < 0.002, "{tags:?}");
    assert_eq!(tags.fade().as_millis(), 600);
}

#[test]
fn one_song_becomes_a_whole_gsf_whose_title_is_no_other_tag() {
    let folder = Folder::new();
    let rom = folder.add("a.gba", rom());
    let profile = folder.add("a.toml", "[songs.names]\n2 = \"x\\n_lib=evil\"");
    let path = folder.path().join("b.gsf");
    let mut export = gaxdeck();
    export.args(["export", "gsf", "--loops", "1"]).arg(&rom).arg("--profile").arg(profile);
    export.arg("-o").arg(&path).assert().code(2);
    export.arg("-s2").assert().success();
    let (_, _, tags) = unpacked(&path);
    assert!(tags.contains("_lib=evil") && !tags.contains("\n_lib"), "{tags}");
    let tape = &TAPED.tapes[1];
    assert!(rendered(&path, &["--mixer", "cartridge"]) == samples(tape)[..60 * tape.lens[0]]);
}

#[test]
fn no_export_takes_the_library_from_under_other_minigsfs() {
    let folder = Folder::new();
    let rom = folder.add("a.gba", rom());
    let set = folder.path().join("set");
    let export = |songs: &str| {
        let mut command = gaxdeck();
        command.args(["export", "gsf", "--loops", "1", "--fade", "0", "--force", "--song", songs]);
        command.arg(&rom).arg("-o").arg(&set);
        command
    };
    export("1").assert().success();
    let library = std::fs::read(set.join("a.gsflib")).unwrap();
    assert!(error_of(&mut export("2")).contains("would break 1 other minigsf here"));
    assert!(std::fs::read(set.join("a.gsflib")).unwrap() == library);
    export("1,2").assert().success();

    let unused = json_of(gaxdeck().args(["unused", "--json"]).arg(&set));
    let numbers = unused["songs"].as_array().unwrap().iter().map(|song| &song["number"]);
    assert_eq!(numbers.min_by_key(|number| number.as_u64()), Some(&json!(3)));
}
