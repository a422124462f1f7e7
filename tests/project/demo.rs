//! The built-in games.

use std::path::{Path, PathBuf};

use gaxdeck::engine::Timing;
use gaxdeck::files::Overwrite;
use gaxdeck::project::{DEMOS, Demo, PackOptions, Project, save_demos};

use crate::common::{Folder, effect_sounds, files, game_of, song_sound};

fn source(demo: &Demo) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("examples").join(demo.name())
}

#[test]
fn the_built_in_bytes_and_tables_are_what_the_examples_pack_to() {
    for demo in DEMOS {
        let project = Project::open(source(demo)).unwrap();
        assert_eq!(project.warnings(), [""; 0]);
        let packed = project.pack(&PackOptions::default()).unwrap();
        assert!(
            packed.image == demo.image(),
            "gaxdeck pack examples/{0} -o data/demo/{0}.gba",
            demo.name()
        );
        let built_in = game_of(demo.image()).profile().effects().read(&demo.image()).unwrap();
        assert_eq!(Some(&built_in.unwrap()), project.table());
    }
}

#[test]
fn demo_writes_every_file_of_the_examples() {
    let folder = Folder::empty();
    save_demos(folder.path(), Overwrite::Refuse).unwrap();
    for demo in DEMOS {
        assert!(files(&folder.path().join(demo.name())) == files(&source(demo)), "{}", demo.name());
    }
}

#[test]
fn every_song_is_loud_without_clipping_and_each_jingle_ends_in_silence() {
    for game in DEMOS.iter().map(|demo| game_of(demo.image())) {
        for track in game.tracks() {
            let sound = song_sound(track);
            let peak = sound.iter().map(|value| value.unsigned_abs()).max().unwrap();
            assert!((90..127).contains(&peak), "{} peaks at {peak}", track.title);
            let is_jingle = track.number == game.tracks().len();
            assert_eq!(Timing::of(&track.song).loop_frame.is_none(), is_jingle);
            // GAX 2's echo rounds down, so its line rests at -1, which the output gain makes -2.
            let is_silent = sound[sound.len() - 999..].iter().all(|value| matches!(value, 0 | -2));
            assert_eq!(is_silent, is_jingle, "{}", track.title);
        }
    }
}

#[test]
fn each_game_has_two_dozen_audible_effects_and_they_share_some() {
    let [first, second] = [0, 1].map(|index| game_of(DEMOS[index].image()).fx_banks()[0].clone());
    for sounds in [&first, &second].map(effect_sounds) {
        assert_eq!(sounds.values().filter(|sound| sound.iter().any(|&it| it > 20)).count(), 24);
    }
    let [first, second] = [first, second].map(|fx| {
        fx.bank.samples.iter().flatten().map(|&sample| fx.bank.pcm(sample)).collect::<Vec<_>>()
    });
    assert_eq!(first.iter().filter(|pcm| second.contains(pcm)).count(), 16);
}
