//! Paths as people type them, and as terminals paste dropped files.

use std::path::{Path, PathBuf};

use percent_encoding::percent_decode_str;

const QUOTES: [char; 2] = ['"', '\''];
const FILE_SCHEME: &str = "file://";

/// One path: perhaps in quotes, with `\ ` for a space, with `~` for the home folder, or as a
/// `file://` address.
pub(crate) fn typed(text: &str) -> PathBuf {
    let text = text.trim();
    let is_quoted = text.starts_with(QUOTES) || text.contains("\\ ");
    match words(text).as_deref() {
        Some([only]) if is_quoted => expanded(only),
        _ => expanded(text),
    }
}

/// Any number of paths, a line each or quoted as for a shell. This looks at the disk, because some
/// terminals do not quote a name that has spaces.
pub(crate) fn dropped(text: &str) -> Vec<PathBuf> {
    let mut paths = Vec::new();
    for line in text.split(['\r', '\n']).map(str::trim) {
        match words(line) {
            Some(words) if !expanded(line).exists() => {
                paths.extend(words.iter().map(|word| expanded(word)));
            }
            _ => paths.push(expanded(line)),
        }
    }
    paths
}

fn words(text: &str) -> Option<Vec<String>> {
    // There a backslash separates folders, and escapes nothing.
    if cfg!(windows) || starts_with_drive(text.trim_start_matches(QUOTES)) {
        shlex::split(&text.replace('\\', "\\\\"))
    } else {
        shlex::split(text)
    }
}

fn expanded(word: &str) -> PathBuf {
    if let Some(address) = word.strip_prefix(FILE_SCHEME) {
        // What comes before the first slash names this machine.
        let path = address.find('/').map_or(address, |start| &address[start..]);
        let path = percent_decode_str(path).decode_utf8_lossy();
        return match path.strip_prefix('/') {
            Some(inner) if starts_with_drive(inner) => inner.into(),
            _ => path.as_ref().into(),
        };
    }
    match (Path::new(word).strip_prefix("~"), std::env::home_dir()) {
        (Ok(inside), Some(home)) => home.join(inside),
        _ => word.into(),
    }
}

fn starts_with_drive(text: &str) -> bool {
    matches!(text.as_bytes(), [letter, b':', b'\\' | b'/', ..] if letter.is_ascii_alphabetic())
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Likeness {
    Path,
    Undecided,
    Other,
}

/// Whether the first letters of a text show it to be a whole path, as that of a dropped file is.
pub(super) fn likeness(start: &str) -> Likeness {
    // The last is what is left of a path whose drive came too early to be taken for one.
    const OPENINGS: [&str; 4] = [FILE_SCHEME, "~/", r"\\", r":\"];
    let bare = start.trim_start_matches(QUOTES);
    if starts_with_drive(bare) || OPENINGS.iter().any(|opening| bare.starts_with(opening)) {
        return Likeness::Path;
    }
    // A slash alone starts a search.
    if let Some(rest) = bare.strip_prefix('/') {
        return if rest.contains('/') || bare != start {
            Likeness::Path
        } else {
            Likeness::Undecided
        };
    }
    let may_be_drive = matches!(bare.as_bytes(), [it] | [it, b':'] if it.is_ascii_uppercase());
    if may_be_drive || OPENINGS.iter().any(|opening| opening.starts_with(bare)) {
        Likeness::Undecided
    } else {
        Likeness::Other
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn dropped_files_are_told_apart_however_the_terminal_quotes_them() {
        for text in [
            r"/no/a\ b.gba /no/é.gba ",
            "'/no/a b.gba' \"/no/é.gba\"",
            "file:///no/a%20b.gba\r\nfile://localhost/no/%C3%A9.gba\r\n",
        ] {
            assert_eq!(dropped(text), ["/no/a b.gba", "/no/é.gba"].map(PathBuf::from), "{text}");
        }
        assert_eq!(dropped(r#""C:\a b.gba" D:\c"#), [r"C:\a b.gba", r"D:\c"].map(PathBuf::from));
    }

    #[test]
    fn a_typed_path_keeps_its_spaces_and_apostrophes() {
        assert_eq!(typed(" Bob's old songs "), Path::new("Bob's old songs"));
        assert_eq!(typed("'my songs'"), Path::new("my songs"));
    }
}
