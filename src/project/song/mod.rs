//! Song files: TOML settings, an order list, and patterns with their channels side by side.

mod doubts;
mod header;
mod score;
mod text;

pub(crate) use doubts::LONGEST_PLAIN_ROW;
pub(super) use header::{Header, JingleRoom};
pub(super) use text::text;

use std::collections::BTreeMap;

use super::text::TextFile;
use crate::error::Result;
use crate::gax::write::Score;
use crate::gax::{Row, Song};

/// The line of the order list at which a song goes on after its end.
const LOOP_MARK: &str = "loop";

/// A song as its file has it, before its paths are followed.
pub(super) struct SongFile<'a> {
    pub(super) header: Header,
    pub(super) score: Score,
    /// The first mention of each instrument.
    pub(super) instruments: BTreeMap<u8, &'a str>,
}

pub(super) fn read<'a>(file: &'a TextFile, warnings: &mut Vec<String>) -> Result<SongFile<'a>> {
    let header: Header = file.toml_before(score::start(&file.text))?;
    let rows =
        header.rows.as_ref().map(|rows| file.within(rows, 1..=Song::MAX_ROWS)).transpose()?;
    let mut instruments = BTreeMap::new();
    let mut doubts = doubts::Doubts::default();
    let score = score::read(file, rows, &mut |cell: Row, text| {
        instruments.entry(cell.instrument).or_insert(text);
        doubts.check(cell, text);
    })?;
    warnings.extend(header.doubts(file, score.channels()));
    warnings.extend(doubts.warnings(file));
    Ok(SongFile { header, score, instruments })
}
