//! Damaged copies of each kind of file open and play, or fail with an error.

use std::path::Path;

use gaxdeck::ErrorKind;
use gaxdeck::game::{Game, OpenOptions, Track};
use gaxdeck::render::{Length, RawRenderer, RenderOptions};
use proptest::prelude::*;
use proptest::sample::Index;

use crate::archives::seven_zip;
use crate::build::{
    FREE, FX_BANK, Folder, ROM, SONGS, album, compressed, gsf, psf, sample, tar, words, zlib,
};
use crate::support::seeded;

const FRAMES: u64 = 40;

#[derive(Debug, Clone)]
struct Damage {
    edits: Vec<(Place, Index, Vec<u8>)>,
    cut: Option<Index>,
}

/// Formats keep their structure at the ends, and samples in the middle.
#[derive(Debug, Clone, Copy)]
enum Place {
    Start,
    Anywhere,
    LastThird,
    End,
}

fn damage() -> impl Strategy<Value = Damage> {
    let place =
        prop::sample::select(&[Place::Start, Place::Anywhere, Place::LastThird, Place::End][..]);
    let extreme =
        prop::sample::select(&[0, 1, 0x7FFF_FFFF, 0x8000_0000, u32::MAX, ROM, SONGS[0]][..]);
    let bytes = prop_oneof![
        any::<u8>().prop_map(|byte| vec![byte]),
        extreme.prop_map(|word| words(&[word]))
    ];
    let edits = prop::collection::vec((place, any::<Index>(), bytes), 1..8);
    (edits, prop::option::weighted(0.1, any::<Index>()))
        .prop_map(|(edits, cut)| Damage { edits, cut })
}

impl Damage {
    fn of(&self, mut file: Vec<u8>) -> Vec<u8> {
        let len = file.len();
        for (place, index, bytes) in &self.edits {
            let at = match place {
                Place::Start => index.index(len.min(64)),
                Place::Anywhere => index.index(len),
                Place::LastThird => len - 1 - index.index(len / 3),
                Place::End => len - 1 - index.index(len.min(512)),
            };
            for (old, new) in file[at - at % bytes.len()..].iter_mut().zip(bytes) {
                *old = *new;
            }
        }
        file.truncate(self.cut.map_or(len, |cut| cut.index(len)));
        file
    }
}

fn open_and_play(path: &Path) {
    let games = Game::open_all(path, &OpenOptions::default())
        .map_or_else(|error| vec![Err(error)], Vec::from_iter);
    assert!(!games.is_empty());
    for game in games {
        match game {
            Ok(game) => game.tracks().iter().for_each(play),
            Err(error) => assert!(error.to_string().contains(path.to_str().unwrap()), "{error}"),
        }
    }
}

fn play(track: &Track) {
    let mut options = RenderOptions::default();
    options.length = Some(Length::Frames(FRAMES));
    let mut renderer = match RawRenderer::new(&track.setup().into(), &options) {
        Ok(renderer) => renderer,
        // The driver refuses some parameters, and so does gaxdeck.
        Err(error) => {
            return assert!(
                matches!(error.kind(), ErrorKind::Request | ErrorKind::Limit),
                "{error}"
            );
        }
    };
    let frames = std::iter::from_fn(|| renderer.next_frame().map(<[i8]>::len));
    assert!(frames.eq([track.mix_rate().samples_per_frame(); FRAMES as usize]));
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn damaged_files_never_panic(damage in damage()) {
        let folder = Folder::new();
        for name in ["two-games.gba", "music.gax", "fx.gax", "data.gob", "music.o", "whole.gsf", "set.zip", "rom.zip"] {
            open_and_play(&folder.add(name, damage.of(sample(name))));
        }
        let in_tar = tar([("a.gba", album())]);
        open_and_play(&folder.add("a.tar.zst", compressed("zst", &damage.of(in_tar))));
        open_and_play(&folder.add("a.7z", damage.of(std::fs::read(seven_zip("trimmed.7z")).unwrap())));
    }

    /// The damage is done before packing, so that it gets past the CRC.
    #[test]
    fn damaged_gsf_programs_never_panic(damage in damage()) {
        let folder = Folder::new();
        let program = [words(&[ROM, ROM, album().len() as u32]), album()].concat();
        let stub = words(&[SONGS[0], FX_BANK, 0xFFFF, u32::MAX]);
        let tags = damage.of(b"length=1:02.5\nfade=10\nvolume=0.5\n_lib3=a\ntitle=abc".to_vec());
        folder.add("lib", psf(&zlib(&damage.of(program)), ""));
        folder.add("whole", gsf(FREE, &stub, "_lib=lib"));
        folder.add("damaged", [gsf(FREE, &damage.of(stub), "_lib=lib\n"), tags].concat());
        open_and_play(folder.path());
    }
}
