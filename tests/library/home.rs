//! A user's folder, with music and a library of its own.

use std::fs;
use std::path::{Path, PathBuf};

use assert_cmd::Command;
use serde_json::Value;
use tempfile::TempDir;

use crate::support::{gaxdeck, stdout_of, vector};

/// Six songs.
pub(crate) const ALBUM: &str = "containers/album.gba";
pub(crate) const OTHER_GAME: &str = "games/attic-golf.gba";

pub(crate) struct Home(TempDir);

impl Home {
    pub(crate) fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub(crate) fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(name)
    }

    pub(crate) fn write(&self, name: impl AsRef<Path>, bytes: impl AsRef<[u8]>) -> &Self {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
        self
    }

    pub(crate) fn copy(&self, test_vector: &str, name: impl AsRef<Path>) -> &Self {
        self.write(name, fs::read(vector(test_vector)).unwrap())
    }

    /// A set of two minigsfs.
    pub(crate) fn copy_set(&self, folder: &str) -> &Self {
        for name in ["01 Meadow.minigsf", "02 The End.minigsf", "AGB-ZGXE-USA.gsflib"] {
            self.copy(&format!("containers/trimmed/{name}"), format!("{folder}/{name}"));
        }
        self
    }

    pub(crate) fn write_rom_without_gax(&self, name: &str) -> &Self {
        let mut rom = fs::read(vector(ALBUM)).unwrap();
        rom[0xC0..].fill(0);
        self.write(name, rom)
    }

    pub(crate) fn rename(&self, from: &str, to: &str) {
        fs::rename(self.path(from), self.path(to)).unwrap();
    }

    pub(crate) fn gaxdeck(&self, args: &[&str]) -> Command {
        let mut command = gaxdeck();
        command.env("GAXDECK_CONFIG", "config").current_dir(self.0.path()).args(args);
        command
    }

    /// Runs a library command that must end with `status`, and returns its messages.
    #[track_caller]
    pub(crate) fn messages(&self, args: &[&str], status: i32) -> String {
        let assertion = self.gaxdeck(&["library"]).args(args).assert().code(status);
        String::from_utf8(assertion.get_output().stderr.clone()).unwrap()
    }

    #[track_caller]
    pub(crate) fn add(&self, path: &str) -> String {
        self.messages(&["add", path], 0)
    }

    #[track_caller]
    pub(crate) fn search(&self, words: &[&str]) -> Vec<Value> {
        let output = stdout_of(self.gaxdeck(&["library", "list", "--json"]).args(words));
        serde_json::Deserializer::from_slice(&output).into_iter().map(Result::unwrap).collect()
    }

    #[track_caller]
    pub(crate) fn games(&self) -> Vec<Value> {
        self.search(&[])
    }

    /// Each game's name, with `?` after it if it is missing.
    #[track_caller]
    pub(crate) fn names(&self) -> Vec<String> {
        let name = |game: &Value| {
            format!(
                "{}{}",
                game["name"].as_str().unwrap(),
                if game["missing"] == true { "?" } else { "" }
            )
        };
        self.games().iter().map(name).collect()
    }

    /// Makes the playlist `mine` of these lines.
    #[track_caller]
    pub(crate) fn make_playlist(&self, lines: &[&str]) {
        self.write("mine.m3u8", lines.join("\n")).add("mine.m3u8");
    }

    /// The titles of the listed songs that are in that playlist.
    #[track_caller]
    pub(crate) fn titles_in_playlist(&self) -> Vec<String> {
        let games = self.games();
        let all = games.iter().flat_map(songs);
        all.filter(|song| song["playlists"][0] == "mine").map(title).collect()
    }
}

pub(crate) fn songs(game: &Value) -> &[Value] {
    game["songs"].as_array().unwrap()
}

pub(crate) fn title(song: &Value) -> String {
    song["title"].as_str().unwrap().to_owned()
}

pub(crate) fn titles(game: &Value) -> Vec<String> {
    songs(game).iter().map(title).collect()
}
