//! Unpacking and packing every test image.

use std::path::PathBuf;
use std::sync::Arc;

use gaxdeck::cue::Sheet;
use gaxdeck::engine::{Call, Engine};
use gaxdeck::game::Game;
use gaxdeck::gax::Song;
use gaxdeck::mixer::ExactMixer;
use gaxdeck::project::PackOptions;

use crate::common::{Folder, effect_sounds, for_driver, game_of, open, song_sound, unpack};
use crate::support::{read_json, sha256, vector};

fn files_in(folder: &str, extension: &str) -> Vec<PathBuf> {
    let paths = walkdir::WalkDir::new(vector(folder)).into_iter().map(|it| it.unwrap().into_path());
    paths.filter(|path| path.extension().is_some_and(|it| it == extension)).collect()
}

/// Gives the titles of the songs that `unpack` names.
#[track_caller]
fn check(game: &Game) -> Vec<String> {
    let (name, warnings) = (game.path().display(), unpack(game).warnings().to_vec());
    let folder = Folder::unpacked(game);
    let packed = folder.game();
    assert!(Folder::unpacked(&packed).files() == folder.files(), "{name} unpacks to other text");
    assert_eq!(packed.songs().len(), game.songs().len(), "{name}");
    let mut named = Vec::new();
    for (old, new) in game.songs().iter().zip(packed.songs()) {
        assert_eq!((&old.song.title, &old.song.driver), (&new.song.title, &new.song.driver));
        if warnings.iter().any(|it| it.starts_with(&format!("song {} ", old.number))) {
            named.push(old.song.title.clone());
        } else {
            assert!(song_sound(old) == song_sound(new), "{name}: song {}", old.number);
        }
    }
    let effects = |game: &Game| game.fx_banks().iter().map(effect_sounds).collect::<Vec<_>>();
    assert!(effects(game) == effects(&packed), "{name}: effects");
    assert_eq!(warnings.len(), named.len(), "{warnings:?}");
    named
}

fn check_folder(folder: &str, count: usize) -> Vec<String> {
    let images = files_in(folder, "gba");
    assert_eq!(images.len(), count);
    images.iter().flat_map(|image| check(&open(image))).collect()
}

#[test]
fn gax3_images_keep_their_sound_and_text_but_for_the_song_that_strays() {
    assert_eq!(check_folder("gax3", 9), ["pitch-range"]);
}

#[test]
fn gax2_images_keep_their_sound_and_text_but_for_the_song_that_strays() {
    assert_eq!(check_folder("gax2", 14), ["sweep"]);
}

#[test]
fn whole_games_keep_their_sound_and_text() {
    assert_eq!(check_folder("games", 10), [""; 0]);
}

#[test]
fn two_games_in_one_cartridge_keep_their_own_drivers_and_effects() {
    assert_eq!(check(&open(vector("containers/two-games.gba"))), ["sweep"]);
}

#[test]
fn a_trimmed_rip_keeps_its_sound() {
    assert_eq!(check(&open(vector("containers/trimmed/01 Meadow.minigsf"))), [""; 0]);
}

#[test]
fn packed_images_give_the_real_drivers_bytes_for_every_cue_sheet() {
    let mut games = std::collections::HashMap::new();
    let mut wrong = Vec::new();
    let cases = [files_in("gax3", "json"), files_in("gax2", "json")].concat();
    assert_eq!(cases.len(), 253);
    for case in cases {
        let sheet = Sheet::open(&case).unwrap();
        let (old, new) =
            games.entry(sheet.image().unwrap().to_owned()).or_insert_with_key(|path| {
                let game = open(path);
                let packed = Folder::unpacked(&game).game();
                (game, packed)
            });
        let moved = |song: &mut Arc<Song>| {
            let index = old.songs().iter().position(|it| it.song.address == song.address);
            *song = Arc::clone(&new.songs()[index.unwrap()].song);
        };
        let mut cue = sheet.resolve(old.image(), &[], &[]).unwrap();
        cue.setup.song.iter_mut().for_each(moved);
        cue.setup.fx_bank = cue.setup.fx_bank.map(|_| Arc::clone(&new.fx_banks()[0]));
        let mut engine = Engine::new(&cue.setup).unwrap();
        let mut mixer = ExactMixer::new(&engine).unwrap();
        let mut music = Vec::new();
        for frame in 0..cue.frames.unwrap() {
            for event in cue.events.iter_mut().filter(|event| event.frame == frame) {
                if let Call::Jingle { song } = &mut event.call {
                    moved(song);
                }
                engine.call(&event.call);
            }
            music.extend_from_slice(bytemuck::cast_slice(mixer.mix(engine.step()).music));
        }
        if read_json(&case)["expect"]["sha256"] != sha256(&music) {
            wrong.push(cue.setup.song.unwrap().title.clone());
        }
    }
    wrong.retain(|title| !["pitch-range", "sweep"].contains(&title.as_str()));
    assert_eq!(wrong, [""; 0]);
}

#[test]
fn the_layouts_of_gax3_sound_alike_and_need_no_warning() {
    let game = open(vector("gax3/layout-301.gba"));
    for driver in ["3.0", "3.03A", "3.05"] {
        let packed = unpack(&game).pack(&for_driver(driver)).unwrap();
        assert_eq!(packed.warnings, [""; 0]);
        let packed = game_of(packed.image);
        let song = &packed.songs()[0].song;
        assert_eq!(
            (song.driver.to_string(), song.bank.layout),
            (driver.into(), song.driver.layout())
        );
        assert!(song_sound(packed.songs()[0]) == song_sound(game.songs()[0]), "{driver}");
    }
}

#[test]
fn each_loss_to_another_driver_is_named() {
    let folder = Folder::small();
    folder.edit("a.song", "rows", "volume = 300\nrate = 9079\nfx_rate = 21025\nrows");
    let warnings = |driver| folder.project().pack(&for_driver(driver)).unwrap().warnings;
    assert_eq!(
        warnings("1.99d"),
        [
            "song 1: GAX 1.99d stores no volume, so the sound changes",
            "song 1: GAX 1.99d stores no separate rate for effects, so the sound changes",
            "song 1: GAX 1.99d plays it at 15769 Hz, not 9079",
            "GAX 1.99d mixes by other rules than GAX 3.05, so the sound changes: \
             the loudness most, and the ends of samples and loops",
        ]
    );
    assert_eq!(warnings("2.01D")[1], "song 1: GAX 2.01D plays it at 10513 Hz, not 9079");
    assert_eq!(warnings("3.05A"), [""; 0]);
    folder.edit("a.song", "rows", "reverb = { channels = 1, taps = [[100, 8]] }\nrows");
    assert_eq!(warnings("3.05A"), [""; 0]);
    assert_eq!(
        warnings("3.01"),
        ["song 1: only from GAX 3.03A is the reverb cut off when a song stops or is muted"]
    );
}

#[test]
fn gax_files_keep_the_songs_with_their_reverb_and_the_effects() {
    let game = open(vector("containers/album.gba"));
    assert!(game.songs().iter().any(|track| track.song.has_reverb()));
    let files = unpack(&game).pack_gax(&PackOptions::default()).unwrap();
    let folder = Folder::empty();
    let [music, effects] =
        [0, 1].map(|it| open(folder.write(&format!("{it}.gax"), files[it].image.bytes())));
    let sounds = |game: &Game| game.songs().into_iter().map(song_sound).collect::<Vec<_>>();
    assert!(sounds(&music) == sounds(&game));
    assert!(effect_sounds(&effects.fx_banks()[0]) == effect_sounds(&game.fx_banks()[0]));
    assert_eq!(check(&music), [""; 0]);
}
