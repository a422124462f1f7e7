//! The tags of a PSF file.

use std::collections::HashMap;
use std::time::Duration;

use encoding_rs::WINDOWS_1252;

use crate::text::parse_time;

/// The text at the end of a GSF file: `title`, `artist`, `game`, `length` and so on.
///
/// Names are in lower case. Values may hold any character: see [`crate::text`].
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Tags(Vec<(String, String)>);

impl Tags {
    /// The value of the tag `name`, in any case. A repeated tag is one value of several lines.
    pub fn get(&self, name: &str) -> Option<&str> {
        self.iter().find(|(known, _)| known.eq_ignore_ascii_case(name)).map(|(_, value)| value)
    }

    /// Every name and value, in the file's order.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().map(|(name, value)| (name.as_str(), value.as_str()))
    }

    /// The time before the fade starts, if the file gives one.
    pub fn length(&self) -> Option<Duration> {
        self.get("length").and_then(parse_time)
    }

    /// The length of the fade that follows [`Self::length`].
    pub fn fade(&self) -> Duration {
        self.get("fade").and_then(parse_time).unwrap_or_default()
    }

    /// A linear gain: 1 leaves the sound as it is.
    pub fn volume(&self) -> f64 {
        let gain = self.get("volume").and_then(|text| text.replace(',', ".").parse().ok());
        gain.filter(|gain: &f64| gain.is_finite()).unwrap_or(1.0)
    }

    /// The value of a tag that says something.
    pub(crate) fn text(&self, name: &str) -> Option<&str> {
        self.get(name).filter(|value| !value.is_empty())
    }

    pub(super) fn parse(text: &[u8]) -> Self {
        let is_utf8 = fields(text).any(|(name, _)| name.eq_ignore_ascii_case(b"utf8"));
        let decode = |bytes| match str::from_utf8(bytes) {
            Err(_) if !is_utf8 => WINDOWS_1252.decode_without_bom_handling(bytes).0,
            _ => String::from_utf8_lossy(bytes),
        };
        let mut tags: Vec<(String, String)> = Vec::new();
        let mut places = HashMap::new();
        for (name, value) in fields(text) {
            let (name, value) = (decode(name).to_lowercase(), decode(value));
            let place = *places.entry(name.clone()).or_insert(tags.len());
            match tags.get_mut(place) {
                Some(_) if name.starts_with('_') => {}
                Some((_, lines)) => lines.extend(["\n", &value]),
                None => tags.push((name, value.into_owned())),
            }
        }
        Self(tags)
    }
}

fn fields(text: &[u8]) -> impl Iterator<Item = (&[u8], &[u8])> {
    let text = &text[..memchr::memchr(0, text).unwrap_or(text.len())];
    text.split(|byte| matches!(byte, b'\n' | b'\r')).filter_map(|line| {
        let at = memchr::memchr(b'=', line)?;
        Some((trim(&line[..at]), trim(&line[at + 1..]))).filter(|(name, _)| !name.is_empty())
    })
}

fn trim(bytes: &[u8]) -> &[u8] {
    let start = bytes.iter().position(|&byte| byte > b' ').unwrap_or(0);
    let end = bytes.iter().rposition(|&byte| byte > b' ').map_or(0, |last| last + 1);
    &bytes[start..end]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_time_has_up_to_three_fields_and_a_fraction() {
        let seconds = |text: &str| {
            Tags::parse(format!("length={text}").as_bytes()).length().map(|time| time.as_secs_f64())
        };
        assert_eq!(["90", "1:02,5", "1:75:0.25"].map(seconds), [90.0, 62.5, 8100.25].map(Some));
        for text in ["", "soon", "-1", "1e3", "inf", "1:2:3:4", "1.5:00", &"9".repeat(400)] {
            assert_eq!(seconds(text), None, "{text}");
        }
    }

    #[test]
    fn repeated_names_join_unless_they_start_with_an_underscore() {
        let tags = Tags::parse(b"_Lib=a\r\n_lib=b\n\x01Note = x=1 \nno sign\nnote=y\0title=lost");
        assert_eq!(tags.iter().collect::<Vec<_>>(), [("_lib", "a"), ("note", "x=1\ny")]);
    }

    #[test]
    fn text_is_windows_1252_unless_it_is_or_claims_to_be_utf8() {
        let title = |text: &[u8]| Tags::parse(text).get("TITLE").unwrap().to_owned();
        assert_eq!(title(b"title=\xC3\xA9"), "é");
        assert_eq!(title(b"title=\xE9\x92"), "é’");
        assert_eq!(title(b"title=\xE9\nutf8=1"), "\u{FFFD}");
    }
}
