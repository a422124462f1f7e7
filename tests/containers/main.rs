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
