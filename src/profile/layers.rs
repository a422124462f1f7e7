//! Profile files, parsed once for however many games.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Identity;
use super::document::Document;
use crate::error::Result;

/// One profile file.
#[derive(Debug, Clone)]
pub(crate) struct Layer {
    pub(super) path: PathBuf,
    pub(super) document: Document,
}

impl Layer {
    pub(crate) const MAX_BYTES: u64 = 4 << 20;

    pub(crate) fn parse(path: &Path, text: &str) -> Result<Self> {
        let document = Document::parse(text).map_err(|error| error.in_file(path))?;
        Ok(Self { path: path.to_owned(), document })
    }
}

/// A user's own profiles. Each applies to the games that it names. A clone shares them.
#[derive(Debug, Clone, Default)]
pub struct Profiles {
    pub(super) files: Arc<[UserFile]>,
    /// About files that apply to no game.
    pub(super) warnings: Arc<[String]>,
}

#[derive(Debug)]
pub(super) struct UserFile {
    pub(super) text: String,
    /// A mistake in one game's profile must not get in the way of other games, so it waits here.
    pub(super) layer: Result<Layer>,
}

impl Profiles {
    /// From each file's name, for messages, and its text. Of two that fit alike, the later wins.
    pub fn new(files: impl IntoIterator<Item = (PathBuf, String)>) -> Self {
        Self::with_warnings(files, Vec::new())
    }

    pub(crate) fn with_warnings(
        texts: impl IntoIterator<Item = (PathBuf, String)>,
        mut warnings: Vec<String>,
    ) -> Self {
        let mut files = Vec::new();
        for (path, text) in texts {
            let layer = Layer::parse(&path, &text);
            if layer.as_ref().is_ok_and(|layer| !layer.document.names_a_game()) {
                let path = path.display();
                warnings.push(format!("{path} has no `code` or `crc32`, so it fits no game"));
            } else if let Err(error) = &layer
                && !has_identity_key(&text)
            {
                warnings.push(error.to_string());
            }
            files.push(UserFile { text, layer });
        }
        Self { files: files.into(), warnings: warnings.into() }
    }

    /// A number that changes whenever a profile does that may concern the game.
    pub(crate) fn fingerprint(&self, game: &Identity) -> u32 {
        let mut hasher = crc32fast::Hasher::new();
        for UserFile { text, layer } in self.files.iter() {
            if layer.as_ref().map_or(true, |layer| game.is_concerned_by(&layer.document)) {
                hasher.update(text.as_bytes());
            }
        }
        hasher.finalize()
    }
}

/// Whether text that cannot be parsed seems to name a game, whose opening will then report it.
fn has_identity_key(text: &str) -> bool {
    let keys = text.lines().filter_map(|line| line.split_once('='));
    keys.map(|(key, _)| key.trim().to_lowercase()).any(|key| key == "code" || key == "crc32")
}
