//! Every conformance case, through the library and through the program on each kernel.

use std::io::Write;
use std::path::{Path, PathBuf};

use gaxdeck::cue::{Cue, Sheet};
use gaxdeck::engine::Engine;
use gaxdeck::mixer::ExactMixer;
use gaxdeck::{Address, Image};

use crate::support::{error_of, gaxdeck, read_json, sha256, stdout_of, vector};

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

fn check_program(kernel: &str) {
    let folder = tempfile::tempdir().unwrap();
    let second = folder.path().join("second.s8");
    for case in [cases("gax3"), cases("gax2")].concat() {
        let expect = &read_json(&case)["expect"];
        let mut command = gaxdeck();
        command
            .env("GAXDECK_KERNEL", kernel)
            .arg("cue")
            .arg(&case)
            .args(["--format", "s8", "-f", "-o", "-"]);
        if expect["fx"].is_object() {
            command.arg("--fx-output").arg(&second);
        }
        assert_eq!(expect["sha256"], sha256(&stdout_of(&mut command)), "{case:?}");
        if expect["fx"].is_object() {
            assert_eq!(
                expect["fx"]["sha256"],
                sha256(&std::fs::read(&second).unwrap()),
                "{case:?}"
            );
        }
    }
}

#[test]
fn every_case_matches_on_the_scalar_kernel() {
    check_program("scalar");
}

#[test]
fn every_case_matches_on_the_portable_kernel() {
    check_program("portable");
}

#[test]
fn every_case_matches_on_the_avx2_kernel() {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma") {
        return check_program("avx2");
    }
    // Unlike `eprintln!`, this shows when the test passes.
    writeln!(std::io::stderr(), "This processor has no AVX2, so its own choice is tried.").unwrap();
    check_program("");
}

#[test]
fn an_unknown_kernel_is_refused_by_name() {
    let message = error_of(
        gaxdeck().env("GAXDECK_KERNEL", "mmx").args(["render", "--frames", "1", "-o", "-"]),
    );
    assert!(
        message.contains("GAXDECK_KERNEL is `mmx`, but this processor has: scalar, portable"),
        "{message}"
    );
}

#[test]
fn the_benchmark_piece_gives_the_drivers_bytes() {
    let case = Path::new(env!("CARGO_MANIFEST_DIR")).join("benches/data/dense.json");
    assert_eq!(read_json(&case)["expect"]["sha256"], sha256(&mix(&cue_of(&case)).0));
}

#[test]
fn a_running_engine_and_mixer_do_not_allocate() {
    for case in ["gax3/61-everything.json", "gax2/48-everything.json"] {
        let mut engine = Engine::new(&cue_of(&vector(case)).setup).unwrap();
        let mut mixer = ExactMixer::new(&engine).unwrap();
        mixer.mix(engine.step());
        let counted = allocation_counter::measure(|| {
            for _ in 0..500 {
                mixer.mix(engine.step());
            }
        });
        assert_eq!(counted.count_total, 0);
    }
}
