//! Profiles, effect tables, their search, and the comparison of banks.

#[path = "../support/mod.rs"]
mod support;

mod banks;
mod commands;
mod compare;
mod csv;
mod find;
mod names;
mod page;
mod patch;
mod sound;
mod speech;
mod unused;

use std::path::PathBuf;
use std::sync::Arc;

use gaxdeck::gax::{self, FxBank};
use gaxdeck::{Address, Image};

/// Where `moon-llama` has its table of halfwords.
const LLAMA_TABLE: usize = 0x2ACC;

/// An invented game's cartridge.
fn rom(name: &str) -> PathBuf {
    support::vector(&format!("games/{name}.gba"))
}

fn truth(name: &str) -> serde_json::Value {
    support::read_json(support::vector(&format!("games/{name}.truth.json")))
}

fn image(name: &str) -> Image {
    Image::new(Address::CARTRIDGE, std::fs::read(rom(name)).unwrap())
}

fn bank_in(image: &Image) -> Arc<FxBank> {
    gax::scan(image, None).unwrap().fx_banks.remove(0)
}

/// A folder for one test, with the user's profiles inside it.
struct Desk(tempfile::TempDir);

impl Desk {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, contents).unwrap();
        path
    }

    fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    fn bytes(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    /// A copy of an invented game with one byte changed.
    fn poked(&self, game: &str, name: &str, offset: usize, byte: u8) {
        let mut bytes = std::fs::read(rom(game)).unwrap();
        bytes[offset] = byte;
        self.write(name, bytes);
    }

    fn fx(&self, words: &str) -> assert_cmd::Command {
        self.gaxdeck(&format!("fx {words}"))
    }

    /// The program with these words. `@NAME` stands for an invented game.
    fn gaxdeck(&self, words: &str) -> assert_cmd::Command {
        let mut command = support::gaxdeck();
        let word = |word: &str| word.strip_prefix('@').map_or(word.into(), rom);
        command.current_dir(self.0.path()).env("GAXDECK_CONFIG", self.0.path());
        command.args(words.split(' ').map(word));
        command
    }

    fn text(&self, words: &str) -> String {
        String::from_utf8(support::stdout_of(&mut self.fx(words))).unwrap()
    }

    fn json(&self, words: &str) -> serde_json::Value {
        support::json_of(self.fx(words).arg("--json"))
    }

    /// The messages of a command that must succeed.
    fn messages(&self, words: &str) -> String {
        String::from_utf8(self.fx(words).assert().success().get_output().stderr.clone()).unwrap()
    }

    /// Imports this CSV. `words` name the game, and perhaps options.
    fn import(&self, words: &str, csv: &str) {
        self.write("sheet.csv", csv);
        self.text(&format!("import {words} --table sheet.csv"));
    }

    /// The row that `fx list` shows for a game number.
    fn row(&self, words: &str, game: u64) -> serde_json::Value {
        let listed = self.json(&format!("list {words}"));
        let row = listed["rows"].as_array().unwrap().iter().find(|row| row["game"] == game);
        row.cloned().unwrap_or_default()
    }

    /// The messages of a command that must fail with status 1.
    fn failure(&self, words: &str) -> String {
        String::from_utf8(self.fx(words).assert().code(1).get_output().stderr.clone()).unwrap()
    }
}
