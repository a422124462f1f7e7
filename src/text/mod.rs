//! Text from files, made safe for terminals and file systems.

pub(crate) mod time;

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use std::time::Duration;

use encoding_rs::{Encoding, WINDOWS_1252};

/// Leaves room for a counter and an extension within the 255 bytes that file systems allow.
const MAX_STEM_BYTES: usize = 200;

/// Replaces whatever could steer a terminal or reorder a line: white space by a space, the rest by `�`.
pub fn printable(text: &str) -> Cow<'_, str> {
    fn steers(c: char) -> bool {
        c.is_control() || matches!(c, '\u{2028}'..='\u{202E}' | '\u{2066}'..='\u{2069}')
    }
    if !text.contains(steers) {
        return text.into();
    }
    let stand_in = |c: char| if c.is_whitespace() { ' ' } else { char::REPLACEMENT_CHARACTER };
    text.chars().map(|c| if steers(c) { stand_in(c) } else { c }).collect()
}

/// Decodes a file that a person saved: by its byte-order mark, else as UTF-8, else as Windows-1252.
pub(crate) fn decode(bytes: &[u8]) -> Cow<'_, str> {
    if let Some((encoding, mark_len)) = Encoding::for_bom(bytes) {
        return encoding.decode_without_bom_handling(&bytes[mark_len..]).0;
    }
    match std::str::from_utf8(bytes) {
        Ok(text) => text.into(),
        Err(_) => WINDOWS_1252.decode_without_bom_handling(bytes).0,
    }
}

/// Reads `s`, `m:s` or `h:m:s`. Seconds may have a fraction after `.` or `,`, and a field may pass 59.
pub fn parse_time(text: &str) -> Option<Duration> {
    let mut fields = text.trim().rsplit(':');
    let seconds = fields.next()?.replace(',', ".");
    let plain = seconds.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.');
    let mut total: f64 = seconds.parse().ok().filter(|_| plain)?;
    for (unit, field) in [60.0, 3600.0].into_iter().zip(&mut fields) {
        total += unit * f64::from(field.parse::<u32>().ok()?);
    }
    Duration::try_from_secs_f64(total).ok().filter(|_| fields.next().is_none())
}

/// Hands out names for the files of one folder: legal on every system, and distinct even where
/// case is ignored.
#[derive(Debug, Default)]
pub struct FileNames {
    taken: HashSet<String>,
    /// How far each wanted name has been counted, so that thousands of twins stay quick.
    copies: HashMap<String, usize>,
}

impl FileNames {
    /// A name without extension that is as close to `wanted` as is safe, and new to this set.
    pub fn unique(&mut self, wanted: &str) -> String {
        let stem = safe_stem(wanted);
        let mut name = stem.clone();
        let copy = self.copies.entry(stem.to_lowercase()).or_insert(1);
        while !self.taken.insert(name.to_lowercase()) {
            *copy += 1;
            name = format!("{stem} ({copy})");
        }
        name
    }
}

fn safe_stem(wanted: &str) -> String {
    let text = printable(wanted).replace(char::REPLACEMENT_CHARACTER, "_");
    // A leading dot hides a file, and a leading dash reads as an option.
    let text = text[..text.floor_char_boundary(MAX_STEM_BYTES)].trim_start_matches(['.', '-', ' ']);
    let options = sanitize_filename::Options { windows: true, truncate: false, replacement: "_" };
    let stem = sanitize_filename::sanitize_with_options(text.trim_end(), options);
    if stem.is_empty() { "untitled".into() } else { stem }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn control_codes_never_pass() {
        assert_eq!(printable("a\x1b[2J\u{9b}\nb\u{202E}é"), "a�[2J�\u{20}b�é");
    }

    #[test]
    fn names_are_safe_and_unique_whatever_the_case() {
        let mut names = FileNames::default();
        let wanted = ["Title/UI", "twin", "TWIN", "../up", "CON", "", "-rf"];
        let given = wanted.map(|name| names.unique(name));
        assert_eq!(given, ["Title_UI", "twin", "TWIN (2)", "_up", "_", "untitled", "rf"]);
        assert_eq!(names.unique(&"é".repeat(300)), "é".repeat(100));
    }

    #[test]
    fn saved_text_decodes_however_it_was_saved() {
        for bytes in [&b"\xEF\xBB\xBF\xC3\xA9"[..], b"\xC3\xA9", b"\xE9", b"\xFF\xFE\xE9\0"] {
            assert_eq!(decode(bytes), "é");
        }
    }
}
