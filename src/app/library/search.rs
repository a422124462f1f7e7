//! Finding songs by a few words.

use std::path::Path;

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use super::entry::{GameEntry, SongEntry};
use crate::text;

/// Words that a song must all have, in any case, with or without accents.
#[derive(Debug, Clone, Default)]
pub(crate) struct Search {
    words: Vec<String>,
}

impl Search {
    pub(crate) fn new(words: &str) -> Self {
        Self { words: folded(words).split_whitespace().map(str::to_owned).collect() }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.words.is_empty()
    }

    /// Looks in the title and artist, the game's name and code, and the names of their files.
    pub(crate) fn finds(&self, game: &GameEntry, song: &SongEntry) -> bool {
        if self.is_empty() {
            return true;
        }
        let mut facts = format!("{} {} {}", song.title, song.artist, game.name);
        let files = [Some(&*game.path), game.member(), song.minigsf()];
        for name in files.into_iter().flatten().filter_map(Path::file_name) {
            facts.push(' ');
            facts.push_str(&text::decode(name.as_encoded_bytes()));
        }
        facts.push(' ');
        facts.push_str(game.code.as_deref().unwrap_or_default());
        self.finds_in(&facts)
    }

    pub(crate) fn finds_in(&self, text: &str) -> bool {
        let text = folded(text);
        self.words.iter().all(|word| text.contains(word))
    }
}

fn folded(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    text.nfkd().filter(|&c| !is_combining_mark(c)).flat_map(char::to_lowercase).collect()
}
