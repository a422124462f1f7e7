//! Patterns, order lists and titles, which all layouts store alike.

use std::collections::{BTreeSet, HashMap};

use encoding_rs::WINDOWS_1252;

use super::{SongDraft, Writer};
use crate::error::{Error, Result};
use crate::gax::{Command, Note, Order, PatternReader, Row};
use crate::image::Address;

/// The highest note that a pattern can hold, F-10.
pub(crate) const MAX_NOTE: Note = Note(0x7F);
/// Higher notes have no two-byte form: their first byte would be a marker.
const MAX_SHORT_NOTE: u8 = 0x79;
/// The longest title, with its quotes and its artist, that is found again.
const MAX_TITLE_LEN: usize = 1024;

/// What a song plays. Each pattern is stored once, in order of first use, so two scores that play
/// the same rows are equal.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Score {
    pub(crate) rows: u16,
    pub(crate) loop_order: u16,
    /// For each order, what each channel plays.
    pub(crate) orders: Vec<Vec<Order>>,
    patterns: Vec<u8>,
    offsets: HashMap<Vec<u8>, u16>,
}

impl Score {
    pub(crate) fn new(rows: u16, loop_order: u16) -> Self {
        Self { rows, loop_order, orders: Vec::new(), patterns: Vec::new(), offsets: HashMap::new() }
    }

    /// Stores a pattern unless it is there already, and gives its offset. Missing rows are empty.
    pub(crate) fn store(&mut self, rows: impl Iterator<Item = Row>) -> Result<u16> {
        let rows: Vec<_> =
            rows.chain(std::iter::repeat(Row::default())).take(self.rows.into()).collect();
        let packed = pack(&rows);
        if let Some(&offset) = self.offsets.get(&packed) {
            return Ok(offset);
        }
        let offset = u16::try_from(self.patterns.len())
            .map_err(|_| Error::limit("over the limit of 64 KiB of patterns in a song"))?;
        self.patterns.extend(&packed);
        self.offsets.insert(packed, offset);
        Ok(offset)
    }

    pub(crate) fn pattern(&self, offset: u16) -> impl Iterator<Item = Row> {
        let mut reader = PatternReader::open(&self.patterns, offset);
        (0..self.rows).map(move |_| reader.next_row(&self.patterns))
    }

    /// The instruments that the patterns name.
    pub(crate) fn instruments(&self) -> BTreeSet<u8> {
        let rows = self.offsets.values().flat_map(|&offset| self.pattern(offset));
        rows.map(|row| row.instrument).filter(|&number| number != 0).collect()
    }

    pub(crate) fn channels(&self) -> usize {
        self.orders.first().map_or(0, Vec::len)
    }

    /// The bytes that the patterns and the order lists take.
    pub(crate) fn len(&self) -> usize {
        self.patterns.len() + 4 * self.orders.len() * self.channels()
    }

    /// The four numbers with which every song header starts.
    pub(super) fn shape(&self) -> [u16; 4] {
        [self.channels() as u16, self.rows, self.orders.len() as u16, self.loop_order]
    }
}

fn pack(rows: &[Row]) -> Vec<u8> {
    let is_empty = |row: &Row| *row == Row::default();
    if rows.iter().all(is_empty) {
        return vec![1];
    }
    let mut packed = vec![0];
    let runs = rows.chunk_by(|a, b| is_empty(a) && is_empty(b)).flat_map(|run| run.chunks(255));
    for run in runs {
        let Row { note: Note(note), instrument, command: Command { code, parameter } } = run[0];
        match (note, instrument, code, parameter) {
            (0, 0, 0, 0) if run.len() == 1 => packed.push(0x80),
            (0, 0, 0, 0) => packed.extend([0xFF, run.len() as u8]),
            (0, 0, ..) => packed.extend([0xFA, code, parameter]),
            (1..=MAX_SHORT_NOTE, _, 0, 0) => packed.extend([0x80 + note, instrument]),
            _ => packed.extend([note, instrument, code, parameter]),
        }
    }
    packed
}

/// `"title" © artist` as it is stored.
pub(crate) fn encode_title(title: &str, artist: &str) -> Result<Vec<u8>> {
    let text = format!("\"{title}\" © {artist}");
    let is_storable = |c: &char| *c != '\0' && !WINDOWS_1252.encode(&c.to_string()).2;
    if let Some(c) = text.chars().find(|c| !is_storable(c)) {
        return Err(Error::malformed(format!(
            "titles are stored in Windows-1252, which has no {c:?}"
        )));
    }
    let bytes = WINDOWS_1252.encode(&text).0;
    if bytes.len() > MAX_TITLE_LEN {
        let message = format!("over the limit of {MAX_TITLE_LEN} bytes for a title and its artist");
        return Err(Error::limit(message));
    }
    Ok(bytes.into_owned())
}

/// Where the parts of a song that come before its header went.
pub(super) struct Body {
    pub(super) patterns: Address,
    pub(super) order_lists: Vec<Address>,
}

pub(super) fn write(out: &mut Writer, song: &SongDraft) -> Result<Body> {
    let score = &song.score;
    let patterns = out.align();
    out.bytes(&score.patterns);
    out.bytes(&encode_title(&song.title, &song.artist)?);
    let entry = |order: Order| u32::from(order.pattern) | u32::from(order.transpose as u8) << 16;
    let order_lists = (0..score.channels())
        .map(|channel| out.words(score.orders.iter().map(|order| entry(order[channel]))))
        .collect();
    Ok(Body { patterns, order_lists })
}
