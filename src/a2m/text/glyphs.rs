//! Glyph streams to text and back.

use std::collections::{BTreeMap, HashMap};

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::a2m::fields::hex_keys;
use crate::a2m::readings::GlyphSet;
use crate::error::{Error, Result};

const CONTROL: u16 = 0xFF00;
pub(super) const SPACE: [u8; 2] = [0xFF, 0xFC];
pub(super) const END: [u8; 2] = [0xFF, 0xFE];
/// The engine's own tool writes glyphs from this one on in two bytes.
const FIRST_WIDE: u16 = 0x7B;
const LAST_GLYPH: u16 = 0x7EFF;
const WIDE_FLAG: u16 = 0x8000;

/// The only glyphs beyond ASCII and plain kana that have been published.
const PUBLISHED: [(u16, char); 6] =
    [(0x61, 'à'), (0x63, 'ç'), (0x64, 'é'), (0x67, 'è'), (0x69, 'î'), (0x101, 'が')];
const FIRST_KANA: u16 = 0xC1;
const KANA: &str =
    "あいうえおかきくけこさしすせそたちつてとなにぬねのはひふへほまみむめもやゆよらりるれろわをん";

/// A game's own glyph table: one character for each glyph number, or control from 0xFF00.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Glyphs(BTreeMap<u16, char>);

impl Serialize for Glyphs {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        hex_keys::serialize(&self.0, serializer)
    }
}

impl<'de> Deserialize<'de> for Glyphs {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
        let table: BTreeMap<u16, char> = hex_keys::deserialize(deserializer)?;
        let mut seen = HashMap::new();
        for (&glyph, &character) in &table {
            let fault = if (LAST_GLYPH + 1..CONTROL).contains(&glyph) || glyph.to_be_bytes() == END
            {
                format!("{glyph:#04x} is neither a glyph nor a control that can stand in text")
            } else if let Some(other) = seen.insert(character, glyph) {
                format!(
                    "{other:#04x} and {glyph:#04x} are both `{character}`, so it cannot be encoded"
                )
            } else {
                continue;
            };
            return Err(serde::de::Error::custom(fault));
        }
        Ok(Self(table))
    }
}

/// A one-to-one map between glyphs and characters. Whatever it lacks is written as an escape.
#[derive(Debug, Default)]
pub(super) struct Alphabet {
    characters: HashMap<u16, char>,
    glyphs: HashMap<char, u16>,
}

impl Alphabet {
    pub(super) fn new(set: GlyphSet, own: &Glyphs) -> Self {
        let mut alphabet = Self::default();
        alphabet.add([(u16::from_be_bytes(SPACE), ' ')]);
        alphabet.add((1..).zip('!'..='~'));
        if set == GlyphSet::Published {
            alphabet.add(PUBLISHED);
            alphabet.add((FIRST_KANA..).zip(KANA.chars()));
        }
        alphabet.add(own.0.clone());
        alphabet
    }

    /// A later pair displaces earlier ones that have its glyph or its character.
    fn add(&mut self, pairs: impl IntoIterator<Item = (u16, char)>) {
        for (glyph, character) in pairs {
            if let Some(old) = self.characters.remove(&glyph) {
                self.glyphs.remove(&old);
            }
            if let Some(old) = self.glyphs.insert(character, glyph) {
                self.characters.remove(&old);
            }
            self.characters.insert(glyph, character);
        }
    }

    /// The text of `stream`, up to its end mark if it has one.
    pub(super) fn decode(&self, stream: &[u8]) -> String {
        let mut text = String::new();
        for token in tokens(stream).take_while(|&token| token != END) {
            let glyph = match *token {
                [only] if u16::from(only) < FIRST_WIDE => u16::from(only),
                [first, second] => glyph_of(u16::from_be_bytes([first, second])),
                _ => {
                    text += &format!("{{{:02X}}}", token[0]);
                    continue;
                }
            };
            match self.characters.get(&glyph) {
                Some('{') => text += "{{",
                Some(&character) => text.push(character),
                None => text += &format!("{{{glyph:04X}}}"),
            }
        }
        text
    }

    /// The stream for `text`, with its end mark.
    pub(super) fn encode(&self, text: &str) -> Result<Vec<u8>> {
        let mut stream = Vec::new();
        let mut characters = text.chars();
        while let Some(character) = characters.next() {
            let rest = characters.as_str();
            if character == '{' && !rest.starts_with('{') {
                let (digits, after) = rest.split_once('}').ok_or_else(|| bad_escape(rest))?;
                push_escape(&mut stream, digits)?;
                characters = after.chars();
                continue;
            }
            if character == '{' {
                characters.next();
            }
            let glyph = self.glyphs.get(&character).ok_or_else(|| {
                Error::request(format!(
                    "no glyph is known for `{character}` (U+{:04X}); add it to [a2m.glyphs] in \
                     the profile, or write its glyph number like {{006E}}",
                    u32::from(character)
                ))
            })?;
            push_glyph(&mut stream, *glyph);
        }
        stream.extend(END);
        Ok(stream)
    }
}

/// Splits a stream from the left, the only way that tells a control from a glyph's second byte.
pub(super) fn tokens(mut stream: &[u8]) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || {
        let len = if *stream.first()? < 0x80 { 1 } else { stream.len().min(2) };
        stream.split_off(..len)
    })
}

/// A control, or a narrow glyph written wide, keeps its two bytes as its number.
fn glyph_of(pair: u16) -> u16 {
    let glyph = pair & !WIDE_FLAG;
    if (FIRST_WIDE..=LAST_GLYPH).contains(&glyph) { glyph } else { pair }
}

fn push_glyph(stream: &mut Vec<u8>, glyph: u16) {
    if glyph < FIRST_WIDE {
        stream.push(glyph as u8);
    } else {
        stream.extend((glyph | WIDE_FLAG).to_be_bytes());
    }
}

fn push_escape(stream: &mut Vec<u8>, digits: &str) -> Result<()> {
    let number = if digits.starts_with('+') { None } else { u16::from_str_radix(digits, 16).ok() };
    match (digits.len(), number) {
        (2, Some(byte @ ..0x80)) => stream.push(byte as u8),
        (4, Some(number)) if number.to_be_bytes() == END => {
            return Err(Error::request("{FFFE} ends a text, so it cannot stand inside one"));
        }
        (4, Some(number @ (..=LAST_GLYPH | WIDE_FLAG..))) => push_glyph(stream, number),
        _ => return Err(bad_escape(digits)),
    }
    Ok(())
}

fn bad_escape(inside: &str) -> Error {
    Error::request(format!(
        "`{{{inside}` does not start an escape: write a glyph as {{0000}} to {{7EFF}}, a control \
         as {{FF00}} to {{FFFF}}, and a brace as {{{{"
    ))
}
