//! Other programs' reading of our files.

use std::path::Path;
use std::process::{Command, Output};

use serde_json::Value;

/// `FILE` among the words stands for the file.
pub(crate) fn run(program: &str, words: &str, file: &Path) -> Output {
    let words =
        words.split(' ').map(|word| if word == "FILE" { file.as_os_str() } else { word.as_ref() });
    let output = Command::new(program).args(words).output();
    let output = output.unwrap_or_else(|_| panic!("{program} is needed: see scripts/with-deps"));
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    output
}

pub(crate) fn probe(file: &Path) -> Value {
    let output = run("ffprobe", "-v error -of json -show_format -show_streams FILE", file);
    serde_json::from_slice(&output.stdout).unwrap()
}

/// Empty if there is none. Ogg's tags belong to the stream, and the others' to the file.
pub(crate) fn tag(probed: &Value, name: &str) -> String {
    let places = [&probed["format"]["tags"], &probed["streams"][0]["tags"]];
    let mut tags = places.into_iter().filter_map(Value::as_object).flatten();
    let found = tags.find(|(key, _)| key.eq_ignore_ascii_case(name));
    found.map_or("", |(_, value)| value.as_str().unwrap()).to_owned()
}

pub(crate) fn names_in(folder: &Path) -> Vec<String> {
    let entries = std::fs::read_dir(folder).unwrap();
    let mut names: Vec<_> =
        entries.map(|it| it.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

pub(crate) fn samples_of(file: &Path) -> Vec<i16> {
    hound::WavReader::open(file).unwrap().samples().map(Result::unwrap).collect()
}

/// The sound of a file of any format.
pub(crate) fn decoded(file: &Path) -> Vec<f32> {
    let bytes = run("ffmpeg", "-v error -i FILE -f f32le -", file).stdout;
    bytes.as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)).collect()
}
