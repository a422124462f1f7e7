//! The cartridge header. It is only ever used for naming: many good images have none.

use std::ops::Range;

use crate::image::Image;

pub(crate) const LEN: usize = 0xC0;
pub(crate) const TITLE: Range<usize> = 0xA0..0xAC;
pub(crate) const CODE: Range<usize> = 0xAC..0xB0;

/// The header's title, if it is text.
pub(crate) fn title(image: &Image) -> Option<&str> {
    let title = str::from_utf8(image.bytes().get(TITLE)?).ok()?.trim_end_matches('\0').trim();
    let is_text = title.bytes().all(|byte| byte == b' ' || byte.is_ascii_graphic());
    (is_text && !title.is_empty()).then_some(title)
}

/// The header's game code, if it is one.
pub(crate) fn code(image: &Image) -> Option<&str> {
    let code = str::from_utf8(image.bytes().get(CODE)?).ok()?;
    code.bytes().all(|byte| byte.is_ascii_alphanumeric()).then_some(code)
}
