//! A file is what its extension says.

use std::path::Path;

use crate::error::{Error, Result};

/// The kinds of file that gaxdeck writes, by the command that does.
const WRITTEN: [(&str, &[&str]); 14] = [
    ("render", &["wav", "flac", "mp3", "ogg", "oga", "opus", "s8"]),
    ("render --all", &["m3u", "m3u8"]),
    ("export midi", &["mid", "midi"]),
    ("export sf2", &["sf2"]),
    ("export xm", &["xm"]),
    ("export gsf", &["gsf", "minigsf", "gsflib"]),
    ("pack", &["gba", "agb", "gax"]),
    ("pack --into", &["bps", "ips"]),
    ("unpack", &["toml", "song"]),
    ("fx export", &["csv"]),
    ("fx compare", &["html", "htm", "json"]),
    ("speech", &["gsm"]),
    ("a2m", &["png"]),
    ("anm render", &["apng"]),
];

/// Extensions that other programs go by, and that would be a lie on any file of ours.
const FOREIGN: [&str; 52] = [
    "aac", "ac3", "aif", "aifc", "aiff", "alac", "ape", "au", "caf", "m4a", "mka", "w64", "wma",
    "wv", "avi", "mkv", "mov", "mp4", "webm", "dls", "it", "mod", "s3m", "sf3", "sfz", "ppf",
    "ups", "xdelta", "elf", "7z", "bz2", "gz", "rar", "tar", "xz", "zip", "zst", "bmp", "gif",
    "jpeg", "jpg", "svg", "webp", "docx", "md", "ods", "pdf", "pls", "txt", "xls", "xlsx", "xml",
];

/// In lower case. It is empty where there is none.
pub(crate) fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// Fails if the extension of `path` promises a kind of file other than `allowed`.
///
/// With nothing allowed, `path` is to be a folder. An unknown extension promises nothing.
pub(crate) fn require(path: &Path, allowed: &[&str]) -> Result<()> {
    let extension = extension(path);
    let is_folder = path.is_dir() || path.to_string_lossy().ends_with(std::path::is_separator);
    if is_folder || allowed.contains(&&*extension) {
        return Ok(());
    }
    let writer = WRITTEN.iter().find(|(_, kinds)| kinds.contains(&&*extension));
    let elsewhere = match writer {
        Some((command, _)) => format!("`gaxdeck {command}` writes .{extension} files"),
        None if FOREIGN.contains(&&*extension) => format!(".{extension} files are not written"),
        None => return Ok(()),
    };
    let wanted = match allowed {
        [] => "a folder".to_owned(),
        [only] => format!(".{only}"),
        [most @ .., last] => format!(".{} or .{last}", most.join(", .")),
    };
    Err(Error::request(format!("this would be {wanted}; {elsewhere}")).in_file(path))
}
