//! `GAX!` files: GAX 3 data in which every pointer is an offset from the start of the file.

use super::too_large;
use crate::error::Result;
use crate::image::{Address, Image};

pub(crate) const MAGIC: &[u8] = b"GAX!";

pub(super) fn image(bytes: Vec<u8>) -> Result<Image> {
    check_len(bytes.len())?;
    Ok(Image::new(Address(0), bytes))
}

pub(super) fn check_len(len: usize) -> Result<()> {
    match len {
        ..=Image::MAX_LEN => Ok(()),
        _ => Err(too_large("a GAX! file", Image::MAX_LEN as u64)),
    }
}

/// The words that may be the offsets of headers, in the file's order. The list has no count and no
/// terminator. In a file that was cut short, some lie outside it.
pub(crate) fn headers(image: &Image) -> impl Iterator<Item = Address> {
    (1..).map_while(|index| {
        let header = Address(image.word(Address(4 * index))?);
        (header.is_aligned() && (4 * index + 4..Image::MAX_LEN as u32).contains(&header.0))
            .then_some(header)
    })
}
