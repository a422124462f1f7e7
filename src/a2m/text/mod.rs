//! Text records, and the search for banks of them.

mod glyphs;

pub use glyphs::Glyphs;

use serde::Serialize;

use crate::a2m::decoder::{before, distance, expected, require_aligned};
use crate::a2m::{Decoder, Reading};
use crate::error::{Error, Result};
use crate::image::{Address, Image, Record};
use glyphs::{Alphabet, END, SPACE, tokens};

const WHAT: &str = "a text record";
const HEADER_LEN: usize = 8;
const MAX_STREAM_LEN: usize = 4096;
/// Of all banks together.
const MAX_RECORDS: usize = 1 << 17;
const MAX_TEXT_BYTES: usize = 8 << 20;
/// The bits that are clear in a record's first word: the font is under 16, the palette under 4096.
const NEVER_SET: u32 = 0xF000_FFF0;
/// The bytes that may lie between two records of a bank.
const GAPS: [u32; 4] = [0, 4, 8, 12];
/// A found bank has at least this many different texts of at least this many glyphs.
const MIN_BANK_TEXTS: usize = 3;
const MIN_TEXT_GLYPHS: usize = 2;

/// One line of a game's text.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct TextRecord {
    /// The address of the header.
    pub address: Address,
    /// The address of the first record of its bank. A game has one bank for each language.
    pub bank: Address,
    /// The word before the header, in a bank that has one before each. Its meaning is unknown.
    pub prefix: Option<u32>,
    /// The font number.
    pub font: u16,
    /// The palette number.
    pub palette: u16,
    /// The portrait number.
    pub portrait: u16,
    /// The text. `{00B3}` is a glyph with no known character, and `{FF10}` a control.
    pub text: String,
    /// The stored glyphs, with the end mark.
    #[serde(serialize_with = "crate::a2m::fields::hex")]
    pub stream: Vec<u8>,
}

/// A record that has been checked but not decoded.
#[derive(Debug, Clone, Copy)]
struct Span<'a> {
    address: Address,
    header: Record<'a, HEADER_LEN>,
    stream: &'a [u8],
}

impl<'a> Span<'a> {
    /// `searching` also refuses two zero bytes in a row. No text has them and every header does,
    /// so a false header cannot swallow a true one, and the search stays linear.
    fn at(
        image: &'a Image,
        address: Address,
        searching: bool,
    ) -> std::result::Result<Self, &'static str> {
        let header = image.record::<HEADER_LEN>(address).ok_or("the data ends")?;
        if header.u16(4) != 0 {
            return Err("the field at offset 4 is not zero");
        }
        if header.u16(0) > 0xFF || searching && header.u32(0) & NEVER_SET != 0 {
            return Err("the font number is too large");
        }
        let rest = image.tail(address + HEADER_LEN as u32);
        let mut len = 0;
        for token in tokens(&rest[..rest.len().min(MAX_STREAM_LEN)]) {
            len += token.len();
            if token == END {
                let padded = rest.iter().take(len.next_multiple_of(4)).skip(len).all(|&b| b == 0);
                let span = Self { address, header, stream: &rest[..len] };
                return padded.then_some(span).ok_or("the padding after its end is not zero");
            }
            if searching && rest[len - 1..].starts_with(&[0, 0]) {
                break;
            }
        }
        Err("no end mark (FF FE) comes within the limit of 4096 bytes")
    }

    fn end(self) -> Address {
        self.address + (HEADER_LEN + self.stream.len().next_multiple_of(4)) as u32
    }

    /// This record and those that follow on from it.
    fn chain(self, image: &'a Image) -> Vec<Self> {
        let next = |span: &Self| {
            GAPS.into_iter().find_map(|gap| Self::at(image, span.end() + gap, true).ok())
        };
        std::iter::successors(Some(self), next).collect()
    }
}

/// Where the record that each end mark closes would start. A stream has no two zero bytes in a row,
/// so the last such pair before the mark starts in the header's second word. End marks are much
/// rarer than words that could start a header, which keeps the search quick on any data.
fn possible_headers(image: &Image) -> impl Iterator<Item = Address> {
    let bytes = image.bytes();
    let mut previous_mark = 0;
    memchr::memmem::find_iter(bytes, &END).filter_map(move |mark| {
        let from = mark.saturating_sub(HEADER_LEN + MAX_STREAM_LEN).max(previous_mark);
        previous_mark = mark;
        let zeros = bytes[from..mark].array_windows().rposition(|pair| *pair == [0, 0])?;
        Some(before(Address(image.address_of(from + zeros).0 & !3), 4))
    })
}

fn find_banks(image: &Image) -> impl Iterator<Item = Vec<Span<'_>>> {
    let mut searched_to = Address(0);
    possible_headers(image).filter_map(move |address| {
        if address < searched_to {
            return None;
        }
        let bank = Span::at(image, address, true).ok()?.chain(image);
        searched_to = bank.last()?.end();
        is_bank(&bank).then_some(bank)
    })
}

/// Tables of numbers can pass for a few records, but those are empty or all alike.
fn is_bank(chain: &[Span<'_>]) -> bool {
    let mut texts = Vec::new();
    chain.iter().any(|span| {
        let glyphs = tokens(span.stream).filter(|token| !matches!(token[0], 0 | 0xFF));
        if glyphs.count() >= MIN_TEXT_GLYPHS && !texts.contains(&span.stream) {
            texts.push(span.stream);
        }
        texts.len() >= MIN_BANK_TEXTS
    })
}

/// Whether there is a bank in which the engine's own space is used.
pub(super) fn shows_engine(image: &Image) -> bool {
    find_banks(image).flatten().any(|span| tokens(span.stream).any(|token| token == SPACE))
}

impl Decoder {
    /// The text record at `address`, and the rest of its bank.
    pub fn text(&self, address: Address) -> Result<Vec<TextRecord>> {
        self.decode_banks([self.bank_at(address)])
    }

    /// The records of every bank that is found or in the settings, in address order.
    pub fn all_text(&self) -> Result<Vec<TextRecord>> {
        let given = self.settings.text.iter().map(|&address| self.bank_at(address));
        let mut records = self.decode_banks(find_banks(&self.image).map(Ok).chain(given))?;
        records.sort_by_key(|record| record.address);
        records.dedup_by_key(|record| record.address);
        Ok(records)
    }

    /// The text of a glyph stream, up to its end mark if it has one.
    pub fn decode_text(&self, stream: &[u8]) -> Result<String> {
        match tokens(stream).take_while(|&token| token != END).last() {
            Some(&[half @ 0x80..=0xFF]) => Err(Error::malformed(format!(
                "the stream ends with {half:02X}, which is the first of two bytes"
            ))),
            _ => Ok(self.alphabet(&mut Vec::new()).decode(stream)),
        }
    }

    /// The glyph stream for `text`, with its end mark. Decoded text gives back the same bytes.
    pub fn encode_text(&self, text: &str) -> Result<Vec<u8>> {
        self.alphabet(&mut Vec::new()).encode(text)
    }

    /// The readings that all text rests on.
    pub(crate) fn text_readings(&self) -> Vec<Reading> {
        let mut readings = Vec::new();
        self.alphabet(&mut readings);
        readings
    }

    fn alphabet(&self, used: &mut Vec<Reading>) -> Alphabet {
        Alphabet::new(self.settings.readings.take(used), &self.settings.glyphs)
    }

    fn bank_at(&self, address: Address) -> Result<Vec<Span<'_>>> {
        require_aligned(WHAT, address, 4)?;
        self.image.read(address, HEADER_LEN + END.len(), WHAT)?;
        let first = Span::at(&self.image, address, false);
        Ok(first.map_err(|but| expected(WHAT, address, but))?.chain(&self.image))
    }

    fn decode_banks<'a>(
        &self,
        banks: impl IntoIterator<Item = Result<Vec<Span<'a>>>>,
    ) -> Result<Vec<TextRecord>> {
        let alphabet = self.alphabet(&mut Vec::new());
        let (mut records, mut bytes) = (Vec::new(), 0);
        for bank in banks {
            let bank = bank?;
            bytes += bank.iter().map(|span| span.stream.len()).sum::<usize>();
            if records.len() + bank.len() > MAX_RECORDS || bytes > MAX_TEXT_BYTES {
                let limit = format!("{MAX_RECORDS} records or {} MiB", MAX_TEXT_BYTES >> 20);
                let error = Error::limit(format!("the text is over the limit of {limit}"));
                return Err(error.at(bank[0].address));
            }
            records.extend(self.decode_bank(&bank, &alphabet));
        }
        Ok(records)
    }

    fn decode_bank(&self, bank: &[Span<'_>], alphabet: &Alphabet) -> Vec<TextRecord> {
        let gapped = |pair: &[Span<'_>]| distance(pair[0].end(), pair[1].address) >= 4;
        let prefixed = bank.len() > 1 && bank.windows(2).all(gapped);
        let decode = |span: &Span<'_>| TextRecord {
            address: span.address,
            bank: bank[0].address,
            prefix: if prefixed { self.image.word(before(span.address, 4)) } else { None },
            font: span.header.u16(0),
            palette: span.header.u16(2),
            portrait: span.header.u16(6),
            text: alphabet.decode(span.stream),
            stream: span.stream.to_vec(),
        };
        bank.iter().map(decode).collect()
    }
}
