//! What the names of files say, and their order.

use std::cmp::Ordering;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use super::compression::Compression;
use crate::text;

/// Where macOS puts what it adds to an archive.
pub(super) const MAC_FOLDER: &str = "__MACOSX";

pub(super) const PLAYLISTS: [&str; 2] = ["m3u", "m3u8"];
pub(super) const LIBRARIES: [&str; 1] = ["gsflib"];
const ARCHIVES: [&str; 5] = ["zip", "7z", "rar", "tar", "tgz"];
const GAMES: [&str; 6] = ["gba", "mb", "gsf", "minigsf", "gsflib", "gax"];

const NOTES: [&str; 21] = [
    "txt", "nfo", "diz", "md", "log", "cue", "sfv", "md5", "ini", "url", "htm", "html", "xml",
    "json", "toml", "csv", "pdf", "rtf", "doc", "docx", "odt",
];
const PICTURES: [&str; 9] = ["png", "jpg", "jpeg", "gif", "bmp", "webp", "tif", "tiff", "psd"];
const RECORDINGS: [&str; 17] = [
    "wav", "flac", "mp3", "ogg", "opus", "m4a", "aac", "aif", "aiff", "wma", "pcm", "s8", "mp4",
    "mkv", "avi", "webm", "mov",
];

pub(super) fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    let own = path.extension().unwrap_or_default();
    extensions.iter().any(|extension| own.eq_ignore_ascii_case(extension))
}

pub(crate) fn is_archive(path: &Path) -> bool {
    has_extension(path, &ARCHIVES) || has_extension(path, &Compression::EXTENSIONS)
}

pub(crate) fn is_library(path: &Path) -> bool {
    has_extension(path, &LIBRARIES)
}

pub(crate) fn is_playlist(path: &Path) -> bool {
    has_extension(path, &PLAYLISTS)
}

/// Whether it is named as a note, a picture or a recording, or as what macOS keeps about a file.
/// In a folder or archive such a file is never read, so nothing in it can matter.
pub(crate) fn is_side_file(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default();
    name.as_encoded_bytes().starts_with(b"._")
        || [&NOTES[..], &PICTURES, &RECORDINGS].iter().any(|kind| has_extension(path, kind))
}

/// Whether its owner must think that it holds music, and should hear if it does not.
pub(crate) fn promises_music(path: &Path) -> bool {
    has_extension(path, &GAMES) || has_extension(path, &ARCHIVES)
}

pub(super) fn is_hidden_folder(name: &OsStr) -> bool {
    name == MAC_FOLDER || name.as_encoded_bytes().starts_with(b".")
}

/// A file's name without its extension, or the two of `game.gba.gz`.
pub(super) fn raw_stem(path: &Path) -> &[u8] {
    let mut stem = path.file_stem().unwrap_or_default();
    if has_extension(path, &Compression::EXTENSIONS) {
        stem = Path::new(stem).file_stem().unwrap_or_default();
    }
    stem.as_encoded_bytes()
}

pub(crate) fn stem(path: &Path) -> String {
    text::composed(&text::decode(raw_stem(path)))
}

/// The name of a folder, or that of an archive without its extension.
pub(crate) fn of_folder(folder: &Path) -> Option<String> {
    let name = text::composed(&text::decode(folder.file_name()?.as_encoded_bytes()));
    Some(if is_archive(folder) { stem(folder) } else { name })
}

/// A path as it is compared: whatever its case, its encoding and its Unicode form.
pub(super) fn folded(path: &Path) -> PathBuf {
    path.iter().map(|step| text::folded(&text::decode(step.as_encoded_bytes()))).collect()
}

/// Orders paths as a file manager does: in any case, and with 2 before 10.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct NameOrder(Vec<Step>);

#[derive(Debug, Clone, PartialEq, Eq)]
struct Step {
    /// Compared first, so that `Theme` comes before `Theme (slow)`.
    stem: String,
    extension: String,
}

impl NameOrder {
    pub(crate) fn of(path: &Path) -> Self {
        let text = |part: Option<&OsStr>| part.unwrap_or_default().to_string_lossy().into_owned();
        let step = |name: &OsStr| {
            let name = Path::new(name);
            Step { stem: text(name.file_stem()), extension: text(name.extension()) }
        };
        Self(folded(path).iter().map(step).collect())
    }
}

impl Ord for Step {
    fn cmp(&self, other: &Self) -> Ordering {
        alphanumeric_sort::compare_str(&self.stem, &other.stem)
            .then_with(|| alphanumeric_sort::compare_str(&self.extension, &other.extension))
    }
}

impl PartialOrd for Step {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}
