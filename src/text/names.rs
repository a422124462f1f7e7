//! File names: safe ones for output, and comparing those that people and other systems wrote.

use std::collections::{HashMap, HashSet};

use unicode_normalization::UnicodeNormalization;

use super::printable;

/// Leaves room for a counter and an extension within the 255 bytes that file systems allow.
const MAX_STEM_BYTES: usize = 200;

/// Text with its accents composed, as everything but macOS writes it.
pub(crate) fn composed(text: &str) -> String {
    text.nfc().collect()
}

/// A name as it is compared: whatever its case and its Unicode form.
pub(crate) fn folded(name: &str) -> String {
    composed(name).to_lowercase()
}

/// Hands out names for the files of one folder: legal on every system, and distinct even where
/// case is ignored.
#[derive(Debug, Default)]
pub(crate) struct FileNames {
    taken: HashSet<String>,
    /// How far each wanted name has been counted, so that thousands of twins stay quick.
    copies: HashMap<String, usize>,
}

impl FileNames {
    /// A name without extension that is as close to `wanted` as is safe, and new to this set.
    pub(crate) fn unique(&mut self, wanted: &str) -> String {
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
    fn names_are_safe_and_unique_whatever_the_case() {
        let mut names = FileNames::default();
        let wanted = ["Title/UI", "twin", "TWIN", "../up", "CON", "", "-rf"];
        let given = wanted.map(|name| names.unique(name));
        assert_eq!(given, ["Title_UI", "twin", "TWIN (2)", "_up", "_", "untitled", "rf"]);
        assert_eq!(names.unique(&"é".repeat(300)), "é".repeat(100));
    }
}
