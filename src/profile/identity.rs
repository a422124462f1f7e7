//! Which image a profile is for.

use std::ops::Deref;
use std::sync::OnceLock;

use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize};

use super::Profile;
use super::document::Document;
use crate::header;
use crate::image::{Address, Image};

/// A key that takes one string or a list of them.
#[derive(Debug, Clone)]
pub(super) struct OneOrMore<T>(Vec<T>);

impl<T> Default for OneOrMore<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> Deref for OneOrMore<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.0
    }
}

impl<'de, T: TryFrom<String, Error = String>> Deserialize<'de> for OneOrMore<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        #[serde(untagged, expecting = "expected text in quotes, or a list of such")]
        enum Written {
            One(String),
            More(Vec<String>),
        }
        let texts = match Written::deserialize(deserializer)? {
            Written::One(text) => vec![text],
            Written::More(texts) => texts,
        };
        let values: Result<_, _> = texts.into_iter().map(T::try_from).collect();
        values.map(Self).map_err(D::Error::custom)
    }
}

/// The four characters in a cartridge's header, in upper case.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Code(pub(super) String);

impl TryFrom<String> for Code {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        if text.len() == 4 && text.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
            Ok(Self(text.to_ascii_uppercase()))
        } else {
            Err(format!("`{text}` is not a game code, which has four letters or digits"))
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Crc32(u32);

impl TryFrom<String> for Crc32 {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let value = u32::from_str_radix(text.trim_start_matches("0x"), 16);
        value.map(Self).map_err(|_| format!("`{text}` is not a CRC-32 of eight hex digits"))
    }
}

/// How well a profile's `code`, `crc32` and `size` fit an image. A closer fit wins.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Fit {
    Code,
    /// It is for one minigsf's image, and so not for the rest of the set.
    Variant,
    Crc32,
    CodeAndCrc32,
}

/// An image as profiles tell it from others. Its CRC-32 is worked out only when one asks for it.
#[derive(Debug, Clone)]
pub(crate) struct Subject {
    image: Image,
    code: Option<Code>,
    crc32: OnceLock<Crc32>,
    variant: Option<Box<Subject>>,
}

/// What tells a game from others, small enough to be stored.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Identity {
    code: Option<String>,
    crc32s: Vec<u32>,
}

impl Identity {
    /// Whether the document may have a say about the game, or about another release of it.
    pub(super) fn is_concerned_by(&self, document: &Document) -> bool {
        document.code.iter().any(|code| Some(&code.0) == self.code.as_ref())
            || document.crc32.iter().any(|crc32| self.crc32s.contains(&crc32.0))
    }
}

impl Subject {
    pub(crate) fn new(image: &Image) -> Self {
        let code = header::code(image).map(|code| Code(code.to_ascii_uppercase()));
        Self { image: image.clone(), code, crc32: OnceLock::new(), variant: None }
    }

    /// No game at all, for a profile that is read by itself.
    pub(crate) fn none() -> Self {
        Self::new(&Image::new(Address::CARTRIDGE, Vec::new()))
    }

    /// Lets profiles for `image` apply too: a GSF library with one minigsf laid over it.
    pub(crate) fn with_variant(self, image: &Image) -> Self {
        Self { variant: Some(Box::new(Self::new(image))), ..self }
    }

    fn crc32(&self) -> Crc32 {
        *self.crc32.get_or_init(|| Crc32(crc32fast::hash(self.image.bytes())))
    }

    pub(super) fn identity(&self) -> Identity {
        let images = std::iter::once(self).chain(self.variant.as_deref());
        Identity {
            code: self.code.as_ref().map(|code| code.0.clone()),
            crc32s: images.map(|subject| subject.crc32().0).collect(),
        }
    }

    pub(super) fn has_code_of(&self, document: &Document) -> bool {
        self.code.as_ref().is_some_and(|own| document.code.contains(own))
    }

    pub(super) fn fit(&self, document: &Document) -> Option<Fit> {
        let Document { code, crc32, size, .. } = document;
        let fits = (code.is_empty() || self.has_code_of(document))
            && size.is_none_or(|size| size == self.image.bytes().len())
            && (crc32.is_empty() || crc32.contains(&self.crc32()));
        if !fits {
            return self.variant.as_ref()?.fit(document).and(Some(Fit::Variant));
        }
        match (code.is_empty(), crc32.is_empty()) {
            (true, true) => None,
            (false, true) => Some(Fit::Code),
            (true, false) => Some(Fit::Crc32),
            (false, false) => Some(Fit::CodeAndCrc32),
        }
    }

    /// Whether a profile's text could be for this image. It need not be valid TOML.
    pub(super) fn is_mentioned_in(&self, text: &str) -> bool {
        let text = text.to_ascii_uppercase();
        let mut words = text.split(|c: char| !c.is_ascii_alphanumeric());
        self.code.as_ref().is_some_and(|code| words.any(|word| word == code.0))
            || text.contains("CRC32") && text.contains(&format!("{:X}", self.crc32().0))
            || self.variant.as_ref().is_some_and(|variant| variant.is_mentioned_in(&text))
    }

    pub(super) fn file_name(&self) -> String {
        let code = self.code.as_ref().map_or("game", |code| &code.0);
        format!("{code}-{:08X}.toml", self.crc32().0)
    }

    /// The text of a profile that says only which image it is for. What gets saved in it holds
    /// addresses, so it is tied to this very release.
    pub(super) fn new_profile(&self) -> String {
        let code = self.code.as_ref().map(|code| format!("code = \"{}\"\n", code.0));
        let code = code.unwrap_or_default();
        format!("format = {}\n{code}crc32 = \"{:08X}\"\n", Profile::FORMAT, self.crc32().0)
    }
}
