//! The list of what a save wrote, so that a later one can clear that away and nothing else.
//!
//! Names alone cannot tell: people name their own songs and samples as `unpack` does.

use std::fs;

use super::folder::Folder;
use super::save::Files;

pub(super) const NAME: &str = ".unpacked.txt";

/// A line for each file: its CRC-32 and its name.
pub(super) fn text(files: &Files) -> String {
    files.iter().map(|(name, bytes)| format!("{} {name}\n", checksum(bytes))).collect()
}

/// The listed files that still are as they were written.
pub(super) fn unedited_files(folder: &Folder<'_>) -> Vec<String> {
    // They are no inputs, so they are not read as such.
    let read = |name: &str| fs::read(folder.file(name).ok()?).ok();
    let receipt = read(NAME).unwrap_or_default();
    let mut names = Vec::new();
    for line in String::from_utf8_lossy(&receipt).lines() {
        if let Some((written, name)) = line.split_once(' ')
            && read(name).is_some_and(|bytes| checksum(&bytes) == written)
        {
            names.push(name.to_owned());
        }
    }
    names
}

fn checksum(bytes: &[u8]) -> String {
    format!("{:08X}", crc32fast::hash(bytes))
}
