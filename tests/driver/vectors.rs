//! Every conformance case, through the library.

use std::path::{Path, PathBuf};

use gaxdeck::cue::{Cue, Sheet};
use gaxdeck::engine::Engine;
use gaxdeck::mixer::ExactMixer;
use gaxdeck::{Address, Image};

use crate::support::{read_json, sha256, vector};

pub(crate) fn cases(folder: &str) -> Vec<PathBuf> {
    let files = std::fs::read_dir(vector(folder)).unwrap().map(|entry| entry.unwrap().path());
    files.filter(|path| path.extension().is_some_and(|it| it == "json")).collect()
}

pub(crate) fn cue_of(case: &Path) -> Cue {
    let sheet = Sheet::open(case).unwrap();
    let image = Image::new(Address::CARTRIDGE, std::fs::read(sheet.image().unwrap()).unwrap());
    sheet.resolve(&image, &[], &[]).unwrap()
}

/// The music stream and the second stream, as the driver's bytes.
pub(crate) fn mix(cue: &Cue) -> (Vec<u8>, Vec<u8>) {
    let mut engine = Engine::new(&cue.setup).unwrap();
    let mut mixer = ExactMixer::new(&engine).unwrap();
    let (mut music, mut effects) = (Vec::new(), Vec::new());
    for frame in 0..cue.frames.unwrap() {
        for event in cue.events.iter().filter(|event| event.frame == frame) {
            engine.call(&event.call);
        }
        let mixed = mixer.mix(engine.step());
        music.extend_from_slice(bytemuck::cast_slice(mixed.music));
        effects.extend_from_slice(bytemuck::cast_slice(mixed.effects.unwrap_or_default()));
    }
    (music, effects)
}

fn check(folder: &str, count: usize) {
    let cases = cases(folder);
    assert_eq!(cases.len(), count);
    let wrong = cases.iter().filter(|case| {
        let (written, cue) = (read_json(case), cue_of(case));
        let (music, effects) = mix(&cue);
        let returns = written["events"]
            .as_array()
            .into_iter()
            .flatten()
            .map(|event| event["returns"].as_i64());
        written["expect"]["sha256"] != sha256(&music)
            || written["expect"]["fx"]["sha256"].as_str().unwrap_or(&sha256(&[]))
                != sha256(&effects)
            || !returns.eq(cue.returns().unwrap().into_iter().map(|value| value.map(i64::from)))
    });
    assert_eq!(wrong.collect::<Vec<_>>(), [] as [&PathBuf; 0]);
}

#[test]
fn every_gax3_case_gives_the_drivers_bytes_and_return_values() {
    check("gax3", 161);
}

#[test]
fn every_gax2_case_gives_the_drivers_bytes_and_return_values() {
    check("gax2", 92);
}
