use std::io::{self, Write};

use super::*;
use crate::ErrorKind;

/// Every file below `folder`, with its text.
fn contents(folder: &Path) -> Vec<String> {
    let entries = walkdir::WalkDir::new(folder).min_depth(1).into_iter().map(|it| it.unwrap());
    let describe = |path: &Path| {
        let name = path.strip_prefix(folder).unwrap().display();
        format!("{name} {}", fs::read_to_string(path).unwrap_or_default()).replace('\\', "/")
    };
    let mut all: Vec<_> = entries.map(|entry| describe(entry.path())).collect();
    all.sort();
    all
}

#[test]
fn an_unfinished_file_leaves_the_old_one_and_nothing_else() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("song.wav");
    write(&path, b"old", Overwrite::Refuse).unwrap();
    let mut file = OutputFile::create(&path, Overwrite::Replace).unwrap();
    file.write_all(b"new").unwrap();
    drop(file);
    assert_eq!(contents(folder.path()), ["song.wav old"]);
}

#[test]
fn a_file_that_appears_meanwhile_is_not_replaced() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("song.wav");
    let file = OutputFile::create(&path, Overwrite::Refuse).unwrap();
    fs::write(&path, b"theirs").unwrap();
    assert_eq!(file.finish().unwrap_err().kind(), ErrorKind::Io(io::ErrorKind::AlreadyExists));
    assert_eq!(contents(folder.path()), ["song.wav theirs"]);
}

#[cfg(unix)]
#[test]
fn an_endless_input_is_refused_at_the_limit() {
    let error = read(Path::new("/dev/zero"), 1 << 20, "a test").unwrap_err();
    assert_eq!(error.to_string(), "/dev/zero: over the limit of 1 MiB for a test");
}

#[test]
fn a_folder_changes_whole_and_keeps_other_files() {
    let folder = tempfile::tempdir().unwrap();
    for name in ["a", "notes", "stale"] {
        fs::write(folder.path().join(name), "old").unwrap();
    }
    let before = contents(folder.path());
    let start = || {
        let mut output = OutputFolder::create(folder.path(), Overwrite::Replace).unwrap();
        output.remove("stale").unwrap();
        output.write("a", b"new").unwrap();
        output.write("in/b", b"new").unwrap();
        output
    };
    drop(start());
    assert_eq!(contents(folder.path()), before);

    // This name fails only when everything else is in place.
    let mut failing = start();
    failing.write("x".repeat(300), b"new").unwrap();
    failing.finish().unwrap_err();
    assert_eq!(contents(folder.path()), before);

    start().finish().unwrap();
    assert_eq!(contents(folder.path()), ["a new", "in ", "in/b new", "notes old"]);
}

#[test]
fn updates_at_once_lose_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("new/count");
    let add_one = |old: Option<Vec<u8>>| Ok([old.unwrap_or_default(), vec![1]].concat());
    std::thread::scope(|scope| {
        for _ in 0..16 {
            scope.spawn(|| update(&path, 1 << 20, "a test", add_one).unwrap());
        }
    });
    assert_eq!(fs::read(&path).unwrap(), [1; 16]);
}
