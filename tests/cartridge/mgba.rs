//! mGBA, as the judge of what a cartridge plays.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

/// The program of `code/mgba.c`.
pub(crate) fn command() -> Command {
    static PROGRAM: LazyLock<PathBuf> = LazyLock::new(|| {
        let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cartridge/code/mgba.c");
        // Another process may be running the old one.
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR"));
        let built = folder.join(format!("mgba-{}", std::process::id()));
        let mut cc = Command::new("cc");
        cc.arg("-O2").arg(source).arg("-o").arg(&built).arg("-lmgba");
        assert!(cc.status().unwrap().success(), "this needs libmgba-dev: use scripts/with-deps");
        std::fs::rename(built, folder.join("mgba")).unwrap();
        folder.join("mgba")
    });
    Command::new(&*PROGRAM)
}

/// What each of mGBA's sound queues plays in the first `frames`.
pub(crate) fn played(image: &[u8], frames: usize) -> [Vec<i8>; 2] {
    let folder = tempfile::tempdir().unwrap();
    let [rom, a, b] = ["a.gba", "a", "b"].map(|name| folder.path().join(name));
    std::fs::write(&rom, image).unwrap();
    assert!(command().arg(rom).arg(frames.to_string()).args([&a, &b]).status().unwrap().success());
    [a, b].map(|path| std::fs::read(path).unwrap().into_iter().map(u8::cast_signed).collect())
}

/// mGBA plays `wanted`, after what its queue held at the start.
#[track_caller]
pub(crate) fn assert_plays(played: &[i8], wanted: &[i8], frame_len: usize) {
    const MAX_LEAD: usize = 64;
    assert!(wanted.iter().any(|&sample| sample != 0));
    let agreeing =
        |lead: usize| played[lead..].iter().zip(wanted).take_while(|(a, b)| a == b).count();
    let best = (0..MAX_LEAD).map(agreeing).max().unwrap();
    let (frame, byte) = (best / frame_len, best % frame_len);
    assert_eq!(best, wanted.len(), "mGBA differs in frame {frame}, at byte {byte}");
}
