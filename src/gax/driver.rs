//! Driver versions, the data layouts that go with them, and the banner that names them.

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use memchr::memmem;
use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::image::{Address, Image};

const BANNER: &[u8] = b"GAX Sound Engine ";
/// A cartridge holds a banner for each game and multiboot program in it: a handful.
const MAX_BANNERS: usize = 64;
/// As in `A-NJ`, with room to spare.
const MAX_SUFFIX_LEN: usize = 8;

/// The two families of drivers. They share a sequencer and mix differently.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Generation {
    /// 1.99 to 2.35: signed samples, and a low-pass filter.
    Gax2,
    /// 3.0 to 3.05A: unsigned samples.
    Gax3,
}

/// How data is arranged in memory. It is always told from the data itself.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Layout {
    /// As [`Self::Gax2`], with a short header that has no volume or rate.
    Gax199,
    /// A song is a tree of nodes.
    Gax2,
    /// A song is one header, and instruments are still those of 2.x.
    Gax30,
    /// Instruments store only the waves that they use.
    Gax301,
    /// Sample entry 0 lists several silent blocks, so that a bank may pass 1 MB. Some builds of
    /// 3.03A have it already.
    Gax304,
}

impl Layout {
    /// The family of drivers that reads this layout.
    pub fn generation(self) -> Generation {
        if self <= Self::Gax2 { Generation::Gax2 } else { Generation::Gax3 }
    }

    /// The version assumed for data that comes without a banner.
    pub(crate) fn usual_driver(self) -> Driver {
        let (name, number) = match self {
            Self::Gax199 => ("1.99d", 199),
            Self::Gax2 => ("2.01D", 201),
            Self::Gax30 => ("3.0", 300),
            Self::Gax301 => ("3.01", 301),
            Self::Gax304 => ("3.05", 305),
        };
        Driver { name: name.into(), number }
    }
}

/// A version of the GAX Sound Engine, such as `2.01D` or `3.05A`.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Driver {
    name: Arc<str>,
    /// In hundredths: 2.3 is 230, and so later than 2.11.
    number: u16,
}

impl Driver {
    /// The layout that this version reads.
    pub fn layout(&self) -> Layout {
        match self.number {
            ..200 => Layout::Gax199,
            200..300 => Layout::Gax2,
            300 => Layout::Gax30,
            301..304 => Layout::Gax301,
            304.. => Layout::Gax304,
        }
    }

    /// The family that this version belongs to.
    pub fn generation(&self) -> Generation {
        self.layout().generation()
    }

    /// The nearest version whose output was compared with the running original: 2.01D or 3.01.
    pub(crate) fn nearest_verified(&self) -> Self {
        match self.generation() {
            Generation::Gax2 => Layout::Gax2,
            Generation::Gax3 => Layout::Gax301,
        }
        .usual_driver()
    }

    /// Whether this very version was compared with the running original.
    pub fn is_verified(&self) -> bool {
        self.name.eq_ignore_ascii_case(&self.nearest_verified().name)
    }

    /// Whether this is version `hundredths` (305 for 3.05) or later.
    pub(crate) fn is_at_least(&self, hundredths: u16) -> bool {
        self.number >= hundredths
    }

    /// From 2.3: a header of 32 bytes, the rate 9079 Hz, a second stream for effects, and speech.
    pub(crate) fn is_at_least_2_3(&self) -> bool {
        self.is_at_least(230)
    }

    /// From 3.03A: the reverb stands still while the driver thinks that it cannot be heard.
    pub(crate) fn rests_reverb(&self) -> bool {
        let has_letter =
            self.name.as_bytes().get("3.03".len()).is_some_and(u8::is_ascii_alphabetic);
        self.number > 303 || (self.number == 303 && has_letter)
    }

    /// The version assumed for a GAX 2 header of 32 bytes that comes without a banner.
    pub(crate) fn last_of_gax2() -> Self {
        Self { name: "2.35".into(), number: 235 }
    }

    fn parse(text: &str) -> Option<Self> {
        let name = text.strip_prefix(['v', 'V']).unwrap_or(text);
        let (major, rest) = name.split_once('.')?;
        let major = ["1", "2", "3"].iter().position(|known| *known == major)? as u16 + 1;
        let (minor, suffix) = rest.split_at(rest.bytes().take_while(u8::is_ascii_digit).count());
        let hundredths = match minor.len() {
            1 => minor.parse::<u16>().ok()? * 10,
            2 => minor.parse().ok()?,
            _ => return None,
        };
        let plain = suffix.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-');
        (plain && suffix.len() <= MAX_SUFFIX_LEN)
            .then(|| Self { name: name.into(), number: major * 100 + hundredths })
    }
}

impl fmt::Display for Driver {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.name)
    }
}

impl FromStr for Driver {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Self::parse(text.trim()).ok_or_else(|| {
            Error::request(format!("`{text}` is not a GAX version like 2.01D, 3.01 or 3.05A"))
        })
    }
}

impl TryFrom<String> for Driver {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        text.parse()
    }
}

impl From<Driver> for String {
    fn from(driver: Driver) -> Self {
        driver.to_string()
    }
}

/// Every version banner in the image, with its address.
pub(super) fn banners(image: &Image) -> Vec<(Address, Driver)> {
    let bytes = image.bytes();
    memmem::find_iter(bytes, BANNER)
        .filter_map(|offset| {
            let text = &bytes[offset + BANNER.len()..];
            let len = text.iter().take(32).take_while(|byte| byte.is_ascii_graphic()).count();
            let driver = Driver::parse(str::from_utf8(&text[..len]).ok()?)?;
            Some((image.address_of(offset), driver))
        })
        .take(MAX_BANNERS)
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_known_spelling_of_a_version_reads() {
        for (text, number, layout) in [
            ("v1.99d", 199, Layout::Gax199),
            ("2.11", 211, Layout::Gax2),
            ("2.3B", 230, Layout::Gax2),
            ("3.0", 300, Layout::Gax30),
            ("3.03A-NJ", 303, Layout::Gax301),
            ("3.05-ND", 305, Layout::Gax304),
        ] {
            let driver: Driver = text.parse().unwrap();
            assert_eq!((driver.number, driver.layout()), (number, layout), "{text}");
        }
        for text in ["", "3", "4.0", "3.", "3.051", "3.05\x1b"] {
            assert!(text.parse::<Driver>().is_err(), "{text:?}");
        }
    }

    #[test]
    fn only_two_versions_are_verified() {
        let verified = |text: &str| text.parse::<Driver>().unwrap().is_verified();
        assert_eq!(["2.01d", "3.01", "2.01b", "3.05A"].map(verified), [true, true, false, false]);
    }
}
