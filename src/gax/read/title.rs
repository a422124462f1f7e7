//! Song titles: `"name" © artist`, between the patterns and the order lists. Nothing points to one.

use encoding_rs::WINDOWS_1252;

use crate::image::{Address, Image};

/// How far back to look when the patterns do not lead to the title.
const MAX_SEARCH: usize = 256;
/// The longest title that the patterns may lead to.
const MAX_LEN: usize = 1024;
const MAX_PADDING: usize = 3;

/// The name and the artist, both empty if there is no title.
pub(super) fn read(image: &Image, patterns_end: Address, order_lists: Address) -> (String, String) {
    let text = image.offset_of(order_lists).and_then(|end| {
        let before = &image.bytes()[..end];
        let padding = before.iter().rev().take(MAX_PADDING).take_while(|&&byte| byte == 0).count();
        let before = &before[..end - padding];
        let after_patterns = image.offset_of(patterns_end).and_then(|start| before.get(start..));
        after_patterns.filter(|text| is_title(text)).or_else(|| from_second_quote(before))
    });
    text.and_then(|text| split(&WINDOWS_1252.decode_without_bom_handling(text).0))
        .unwrap_or_default()
}

/// An unused pattern can start with a quote too, but soon has a zero.
fn is_title(text: &[u8]) -> bool {
    text.starts_with(b"\"") && text.len() <= MAX_LEN && !text.contains(&0)
}

/// Pattern bytes are often printable, so a quote is the only safe start.
fn from_second_quote(before: &[u8]) -> Option<&[u8]> {
    let text =
        before.iter().enumerate().rev().take(MAX_SEARCH).take_while(|(_, byte)| **byte >= b' ');
    let (start, _) = text.filter(|(_, byte)| **byte == b'"').nth(1)?;
    Some(&before[start..])
}

fn split(title: &str) -> Option<(String, String)> {
    let title = title.strip_prefix('"')?;
    let (name, artist) = title.rsplit_once("\" ©").or_else(|| title.rsplit_once('"'))?;
    Some((name.to_owned(), artist.trim().to_owned()))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn title_of(bytes: &[u8], patterns_end: u32) -> (String, String) {
        let image = Image::new(Address(0x100), [bytes, &[0; 4]].concat());
        read(&image, Address(0x100 + patterns_end), Address(0x100 + bytes.len() as u32))
    }

    #[test]
    fn quotes_inside_a_title_survive_when_the_patterns_lead_to_it() {
        let (name, artist) = title_of(b"ab\"say \"hi\"\" \xA9 A \"B\" C\0", 2);
        assert_eq!((name.as_str(), artist.as_str()), ("say \"hi\"", "A \"B\" C"));
    }

    #[test]
    fn a_title_behind_unused_patterns_starts_at_its_quote() {
        let (name, artist) = title_of(b"\0\0text\"caf\xE9\x92s\" \xA9 me", 1);
        assert_eq!((name.as_str(), artist.as_str()), ("café’s", "me"));
    }
}
