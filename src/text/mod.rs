//! Text from files: decoded, and made safe for terminals and file systems.

mod decode;
mod names;
pub(crate) mod time;

use std::borrow::Cow;
use std::time::Duration;

pub(crate) use decode::{decode, decode_each, spellings};
pub(crate) use names::{FileNames, composed, folded};

/// Replaces whatever could steer a terminal or reorder a line: white space by a space, the rest by `�`.
pub fn printable(text: &str) -> Cow<'_, str> {
    fn steers(c: char) -> bool {
        c.is_control() || matches!(c, '\u{2028}'..='\u{202E}' | '\u{2066}'..='\u{2069}')
    }
    if !text.contains(steers) {
        return text.into();
    }
    let stand_in = |c: char| if c.is_whitespace() { ' ' } else { char::REPLACEMENT_CHARACTER };
    text.chars().map(|c| if steers(c) { stand_in(c) } else { c }).collect()
}

/// Reads `s`, `m:s` or `h:m:s`. Seconds may have a fraction after `.` or `,`, and a field may pass 59.
pub(crate) fn parse_time(text: &str) -> Option<Duration> {
    let mut fields = text.trim().rsplit(':');
    let seconds = fields.next()?.replace(',', ".");
    if !seconds.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.') {
        return None;
    }
    let mut total: f64 = seconds.parse().ok()?;
    for (unit, field) in [60.0, 3600.0].into_iter().zip(&mut fields) {
        total += unit * f64::from(field.parse::<u32>().ok()?);
    }
    if fields.next().is_some() {
        return None;
    }
    Duration::try_from_secs_f64(total).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn control_codes_never_pass() {
        assert_eq!(printable("a\x1b[2J\u{9b}\nb\u{202E}é"), "a�[2J�\u{20}b�é");
    }
}
