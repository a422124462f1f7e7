//! The two invented games, and small images made on the spot.

use std::path::Path;

use assert_cmd::Command;
use gaxdeck::a2m::{Decoder, Picture, Settings};
use gaxdeck::{Address, Image};
use serde_json::Value;

use crate::support::{gaxdeck, json_of, read_json, stdout_of, vector};

pub(crate) const BASE: Address = Address::CARTRIDGE;

pub(crate) struct Game {
    pub(crate) name: &'static str,
    pub(crate) truth: Value,
}

pub(crate) fn games() -> [Game; 2] {
    ["moon-llama", "moon-llama-2"].map(Game::new)
}

impl Game {
    pub(crate) fn new(name: &'static str) -> Self {
        Self { name, truth: read_json(vector(&format!("games/{name}.truth.json"))) }
    }

    pub(crate) fn bytes(&self) -> Vec<u8> {
        std::fs::read(vector(&format!("games/{}.gba", self.name))).unwrap()
    }

    /// `gaxdeck a2m COMMAND FILE REST...`, from `"COMMAND REST..."`.
    pub(crate) fn command(&self, line: &str) -> Command {
        command_on(&vector(&format!("games/{}.gba", self.name)), line)
    }

    pub(crate) fn json(&self, line: &str) -> Value {
        json_of(self.command(line).arg("--json"))
    }

    pub(crate) fn listing(&self, line: &str) -> String {
        String::from_utf8(stdout_of(&mut self.command(line))).unwrap()
    }

    pub(crate) fn picture(&self, line: &str) -> Png {
        Png::read(&stdout_of(self.command(line).args(["-o", "-"])))
    }

    /// One list under the truth's `a2m` key.
    pub(crate) fn all(&self, key: &str) -> &[Value] {
        items(&self.truth["a2m"][key])
    }
}

pub(crate) fn command_on(file: &Path, line: &str) -> Command {
    let mut words = line.split_whitespace();
    let mut command = gaxdeck();
    command.arg("a2m").args(words.next()).arg(file).args(words);
    command
}

#[track_caller]
pub(crate) fn items(list: &Value) -> &[Value] {
    list.as_array().unwrap_or_else(|| panic!("{list} is not a list"))
}

#[track_caller]
pub(crate) fn str_of(text: &Value) -> &str {
    text.as_str().unwrap_or_else(|| panic!("{text} is not text"))
}

pub(crate) fn address_of(text: &Value) -> Address {
    str_of(text).parse().unwrap()
}

/// Asserts that `found` has every value of `truth`, except under the keys in `but`. The truth files
/// spell addresses in upper case, and some unknown fields with one digit or as `word_`.
#[track_caller]
pub(crate) fn assert_has(found: &Value, truth: &Value, but: &[&str]) {
    fn compare(found: &Value, truth: &Value, but: &[&str], path: &str) {
        match truth {
            Value::Object(fields) => {
                for (key, value) in fields.iter().filter(|(key, _)| !but.contains(&key.as_str())) {
                    let ours = match key.split_once('_') {
                        Some(("unknown" | "word", digit)) if digit.len() == 1 => {
                            format!("unknown_0{digit}")
                        }
                        _ => key.clone(),
                    };
                    let path = format!("{path}.{key}");
                    compare(
                        found.get(ours).unwrap_or_else(|| panic!("no {path}")),
                        value,
                        but,
                        &path,
                    );
                }
            }
            Value::Array(list) => {
                assert_eq!(items(found).len(), list.len(), "the length of {path}");
                for (index, (found, truth)) in items(found).iter().zip(list).enumerate() {
                    compare(found, truth, but, &format!("{path}[{index}]"));
                }
            }
            Value::String(text) if text.starts_with("0x") => {
                assert_eq!(*found, text.to_lowercase(), "{path}")
            }
            _ => assert_eq!(found, truth, "{path}"),
        }
    }
    compare(found, truth, but, "");
}

/// A decoder for `bytes`, with the settings that `toml` holds.
pub(crate) fn decoder(bytes: &[u8], toml: &str) -> Decoder {
    Decoder::new(&Image::new(BASE, bytes.to_vec()), &settings(toml))
}

pub(crate) fn settings(toml: &str) -> Settings {
    toml::from_str(toml).unwrap()
}

/// One entry of the settings, from its fields in TOML.
pub(crate) fn source<T: serde::de::DeserializeOwned>(address: Address, fields: &str) -> T {
    toml::from_str(&format!("address = {address}\n{fields}")).unwrap()
}

pub(crate) fn hex(text: &str) -> Vec<u8> {
    text.split_whitespace().map(|byte| u8::from_str_radix(byte, 16).unwrap()).collect()
}

pub(crate) fn put(bytes: &mut [u8], address: Address, new: &[u8]) {
    bytes[(address.0 - BASE.0) as usize..][..new.len()].copy_from_slice(new);
}

#[derive(Debug, PartialEq)]
pub(crate) struct Png {
    pub(crate) width: usize,
    pub(crate) height: usize,
    pub(crate) pixels: Vec<[u8; 4]>,
}

impl Png {
    pub(crate) fn read(file: &[u8]) -> Self {
        Self::frames(file).swap_remove(0).0
    }

    pub(crate) fn of(picture: &Picture) -> Self {
        let [width, height] = [picture.width(), picture.height()].map(|side| side as usize);
        Self { width, height, pixels: picture.pixels().to_vec() }
    }

    pub(crate) fn of_truth(item: &Value) -> Self {
        Self::read(&std::fs::read(vector("games").join(str_of(&item["png"]))).unwrap())
    }

    /// Each frame with its delay in seconds.
    pub(crate) fn frames(file: &[u8]) -> Vec<(Self, f64)> {
        let mut reader = png::Decoder::new(std::io::Cursor::new(file)).read_info().unwrap();
        let count = reader.info().animation_control.map_or(1, |control| control.num_frames);
        let frame = |_| {
            let mut bytes = vec![0; reader.output_buffer_size().unwrap()];
            let info = reader.next_frame(&mut bytes).unwrap();
            let control = reader.info().frame_control;
            let delay = control.map_or(0.0, |c| f64::from(c.delay_num) / f64::from(c.delay_den));
            let pixels = bytes.as_chunks().0.to_vec();
            (Self { width: info.width as usize, height: info.height as usize, pixels }, delay)
        };
        (0..count).map(frame).collect()
    }

    pub(crate) fn at(&self, x: usize, y: usize) -> [u8; 4] {
        self.pixels[y * self.width + x]
    }

    pub(crate) fn crop(&self, [left, top]: [usize; 2], [width, height]: [usize; 2]) -> Self {
        let pixels = (0..width * height).map(|at| self.at(left + at % width, top + at / width));
        Self { width, height, pixels: pixels.collect() }
    }
}
