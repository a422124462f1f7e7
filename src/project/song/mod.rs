//! Song files: TOML settings, an order list, and patterns with their channels side by side.

mod header;
mod score;
mod text;

pub(super) use header::{Header, JingleRoom};
pub(super) use text::text;

use std::collections::BTreeMap;

use super::fields::Document;
use super::folder::TextFile;
use crate::error::Result;
use crate::gax::write::Score;

/// The line of the order list at which a song goes on after its end.
const LOOP_MARK: &str = "loop";

/// A song as its file has it, before its paths are followed.
pub(super) struct SongFile<'a> {
    pub(super) header: Header<'a>,
    pub(super) score: Score,
    /// The first mention of each instrument.
    pub(super) instruments: BTreeMap<u8, &'a str>,
}

/// The TOML with which a song file starts.
pub(super) fn settings(file: &TextFile) -> Result<Document<'_>> {
    Document::parse_start(file, score::start(&file.text))
}

pub(super) fn read<'a>(file: &'a TextFile, settings: &'a Document<'a>) -> Result<SongFile<'a>> {
    let header = Header::read(settings)?;
    let (score, instruments) = score::read(file, header.rows)?;
    Ok(SongFile { header, score, instruments })
}
