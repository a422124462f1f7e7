//! Signs that a file is a cartridge's image, and of whose sound driver.

use memchr::memmem;

use crate::image::Image;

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

/// The sound driver that an image without GAX data seems to use.
pub(crate) fn other_driver(image: &Image) -> Option<&'static str> {
    let is_there = |mark| memmem::find(image.bytes(), mark).is_some();
    OTHER_DRIVERS.into_iter().find(|(mark, _)| is_there(mark)).map(|(_, name)| name)
}
