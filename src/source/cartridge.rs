//! The cartridge header. It is only ever used for naming: many good images have none.

use memchr::memmem;

use crate::image::Image;

pub(super) const HEADER_LEN: usize = 0xC0;
/// A multiboot program fills at most the console's work memory.
pub(crate) const MAX_MULTIBOOT_LEN: usize = 256 << 10;

/// Text that other sound drivers leave in a cartridge.
const OTHER_DRIVERS: [(&[u8], &str); 3] =
    [(b"Krawall", "Krawall"), (b"*maxmod*", "Maxmod"), (b"Smsh", "Nintendo's MP2K (Sappy)")];

pub(super) fn starts_with_branch(head: &[u8]) -> bool {
    head.get(3) == Some(&0xEA)
}

pub(super) fn has_fixed_byte(head: &[u8]) -> bool {
    head.get(0xB2..0xB4) == Some(&[0x96, 0])
}

/// The header's title, if it is text.
pub(crate) fn title(image: &Image) -> Option<String> {
    let title = str::from_utf8(image.bytes().get(0xA0..0xAC)?).ok()?.trim_end_matches('\0').trim();
    let is_text = title.bytes().all(|byte| byte == b' ' || byte.is_ascii_graphic());
    (is_text && !title.is_empty()).then(|| title.into())
}

/// The header's game code, if it is one.
pub(crate) fn code(image: &Image) -> Option<String> {
    let code = str::from_utf8(image.bytes().get(0xAC..0xB0)?).ok()?;
    code.bytes().all(|byte| byte.is_ascii_alphanumeric()).then(|| code.into())
}

/// The sound driver that an image without GAX data seems to use.
pub(crate) fn other_driver(image: &Image) -> Option<&'static str> {
    let is_there = |mark| memmem::find(image.bytes(), mark).is_some();
    OTHER_DRIVERS.into_iter().find(|(mark, _)| is_there(mark)).map(|(_, name)| name)
}
