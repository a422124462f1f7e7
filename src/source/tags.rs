//! The tags of a PSF file.

use std::collections::HashMap;
use std::time::Duration;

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

    /// The number that a tag such as `track` starts with: 3, of `03` or `3/12`.
    pub(crate) fn number(&self, name: &str) -> Option<usize> {
        let value = self.get(name).or_else(|| self.get(&format!("{name}number")))?;
        value.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()
    }

    /// Takes the decoded [`lines`] of a file.
    pub(super) fn parse(lines: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let is_space = |c: char| c <= ' ';
        let mut tags: Vec<(String, String)> = Vec::new();
        let mut places = HashMap::new();
        for line in lines {
            let Some((name, value)) = line.as_ref().split_once('=') else { continue };
            let name = name.trim_matches(is_space).to_lowercase();
            let value = value.trim_matches(is_space);
            if name.is_empty() {
                continue;
            }
            let place = *places.entry(name.clone()).or_insert(tags.len());
            match tags.get_mut(place) {
                Some(_) if name.starts_with('_') => {}
                Some((_, lines)) => lines.extend(["\n", value]),
                None => tags.push((name, value.into())),
            }
        }
        Self(tags)
    }
}

/// The lines of a file's tags, not yet decoded.
pub(super) fn lines(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    let text = &text[..memchr::memchr(0, text).unwrap_or(text.len())];
    text.split(|byte| matches!(byte, b'\n' | b'\r')).filter(|line| !line.is_empty())
}

/// The first value of a tag, if it says something, not yet decoded.
pub(super) fn raw_value<'a>(text: &'a [u8], name: &str) -> Option<&'a [u8]> {
    let value = lines(text).find_map(|line| {
        let (own_name, value) = line.split_at(memchr::memchr(b'=', line)?);
        trim(own_name).eq_ignore_ascii_case(name.as_bytes()).then(|| trim(&value[1..]))
    });
    value.filter(|value| !value.is_empty())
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
            Tags::parse([format!("length={text}")]).length().map(|time| time.as_secs_f64())
        };
        assert_eq!(["90", "1:02,5", "1:75:0.25"].map(seconds), [90.0, 62.5, 8100.25].map(Some));
        for text in ["", "soon", "-1", "1e3", "inf", "1:2:3:4", "1.5:00", &"9".repeat(400)] {
            assert_eq!(seconds(text), None, "{text}");
        }
    }

    #[test]
    fn repeated_names_join_unless_they_start_with_an_underscore() {
        let text = b"_Lib=a\r\n_lib=b\n\x01Note = x=1 \nno sign\nnote=y\0title=lost";
        let tags = Tags::parse(lines(text).map(String::from_utf8_lossy));
        assert_eq!(tags.iter().collect::<Vec<_>>(), [("_lib", "a"), ("note", "x=1\ny")]);
    }
}
