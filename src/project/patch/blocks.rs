//! The mark in front of each song and bank that a patch writes. By it a later patch finds the same
//! song again, and the space that it may reuse.
//!
//! After the signature come four words: the block's length, and the address, the room and the
//! length of the title of the song that it replaced. That title follows in UTF-8.

use std::ops::Range;

use memchr::memmem;

use crate::image::{Address, Image};

const SIGNATURE: &[u8; 16] = b"gaxdeck patch 1\0";
const FIXED_LEN: usize = 32;
/// What a block holds beyond its data. Other tools would take `00` or `FF` for free space.
pub(super) const SPARE: u8 = b'.';

#[derive(Debug, Clone)]
pub(super) struct Block {
    /// With the mark.
    pub(super) range: Range<Address>,
    /// Absent for a bank, an added song and spare space.
    pub(super) origin: Option<Origin>,
}

/// A song as the game was released.
#[derive(Debug, Clone)]
pub(super) struct Origin {
    pub(super) address: Address,
    /// The length of its record.
    pub(super) room: usize,
    pub(super) title: String,
}

/// The mark of a block of `len` bytes. Its own length does not depend on `len`.
pub(super) fn mark(len: usize, origin: Option<&Origin>) -> Vec<u8> {
    let (address, room, title) = match origin {
        Some(origin) => (origin.address.0, origin.room, origin.title.as_str()),
        None => (0, 0, ""),
    };
    let mut bytes = SIGNATURE.to_vec();
    for word in [len as u32, address, room as u32, title.len() as u32] {
        bytes.extend(word.to_le_bytes());
    }
    bytes.extend(title.as_bytes());
    bytes.resize(bytes.len().next_multiple_of(4), 0);
    bytes
}

/// In the order of their addresses, without overlap.
pub(super) fn find(image: &Image) -> Vec<Block> {
    let mut blocks: Vec<Block> = Vec::new();
    for offset in memmem::find_iter(image.bytes(), SIGNATURE) {
        let start = image.address_of(offset);
        if start.is_aligned() && blocks.last().is_none_or(|last| last.range.end <= start) {
            blocks.extend(read(image, start));
        }
    }
    blocks
}

fn read(image: &Image, start: Address) -> Option<Block> {
    let head = image.record::<FIXED_LEN>(start)?;
    let (len, address, room) = (head.u32(16), head.address(20), head.u32(24) as usize);
    let after_head = image.get(start, len as usize)?.get(FIXED_LEN..)?;
    let title = String::from_utf8_lossy(after_head.get(..head.u32(28) as usize)?).into_owned();
    let is_replacement = image.get(address, room).is_some();
    let origin = if is_replacement { Some(Origin { address, room, title }) } else { None };
    len.is_multiple_of(4).then_some(Block { range: start..start + len, origin })
}
