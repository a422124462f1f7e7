//! Every kind of file that gaxdeck opens, and `info` and `speech`.

#[path = "../support/mod.rs"]
mod support;

mod archives;
mod bad_input;
mod build;
mod cartridges;
mod choosing;
mod folders;
mod gsf;
mod mutation;
mod objects;
mod playlists;
mod sets;
mod spelling;
mod vectors;

use std::path::Path;

use serde_json::Value;

use self::support::{gaxdeck, json_of, stdout_of};

fn info(path: impl AsRef<Path>) -> Value {
    json_of(gaxdeck().args(["info", "--json"]).arg(path.as_ref()))
}

fn info_text(path: impl AsRef<Path>, options: &[&str]) -> String {
    String::from_utf8(stdout_of(gaxdeck().arg("info").arg(path.as_ref()).args(options))).unwrap()
}

fn info_error(path: impl AsRef<Path>) -> String {
    support::error_of(gaxdeck().arg("info").arg(path.as_ref()))
}

/// What `info --json` prints for a command line that is run in `folder`.
#[track_caller]
fn info_in(folder: &Path, arguments: &[&str]) -> Value {
    json_lines(&stdout_of(gaxdeck().current_dir(folder).args(["info", "--json"]).args(arguments)))
}

fn titles(game: &Value) -> Value {
    column(&game["songs"], "title")
}

/// Renders one frame of each song into `out`, and returns the audio files' paths in there.
#[track_caller]
fn rendered(folder: &Path, arguments: &[&str]) -> Vec<String> {
    let out = tempfile::tempdir().unwrap();
    let mut command = gaxdeck();
    command.current_dir(folder).arg("render").args(arguments).args(["--frames", "1", "-o"]);
    command.arg(out.path()).assert().success();
    let files = walkdir::WalkDir::new(out.path()).sort_by_file_name().into_iter().flatten();
    let name = |file: walkdir::DirEntry| {
        let name = file.path().strip_prefix(out.path()).unwrap().to_str().unwrap();
        name.strip_suffix(".wav").map(|name| name.replace('\\', "/"))
    };
    files.filter_map(name).collect()
}

/// One key of each object in a list.
fn column(list: &Value, key: &str) -> Value {
    list.as_array().unwrap().iter().map(|object| object[key].clone()).collect()
}

fn json_lines(output: &[u8]) -> Value {
    serde_json::Deserializer::from_slice(output).into_iter::<Value>().map(Result::unwrap).collect()
}

#[track_caller]
fn assert_says(text: impl ToString, parts: &[&str]) {
    let text = text.to_string();
    for part in parts {
        assert!(text.contains(part), "`{part}` is not in: {text}");
    }
}
