//! The few places in a game's own GAX data that a patch changes.

use crate::gax::{FxBank, Generation, Layout, Song};
use crate::image::{Address, Image};

/// Where a GAX 2 node points at its data.
const NODE_DATA: u32 = 24;
/// Where a GAX 2 song record points at its clock node, whose data is the header.
const CLOCK: u32 = 8;

fn song_header(image: &Image, song: &Song) -> Option<Address> {
    match song.bank.layout.generation() {
        Generation::Gax2 => image.pointer(image.pointer(song.address + CLOCK)? + NODE_DATA),
        Generation::Gax3 => Some(song.address),
    }
}

fn tables_in(header: Address, layout: Layout) -> Address {
    header + if layout == Layout::Gax199 { 12 } else { 16 }
}

/// The address of a song's pointers to its instrument table and its sample table.
pub(crate) fn song_tables_at(image: &Image, song: &Song) -> Option<Address> {
    Some(tables_in(song_header(image, song)?, song.bank.layout))
}

/// The address of an effect bank's pointers to its instrument table and its sample table.
pub(crate) fn fx_tables_at(image: &Image, effects: &FxBank) -> Option<Address> {
    let header = match effects.bank.layout.generation() {
        Generation::Gax2 => {
            // A node starts with an odd address, and a voice list with a pointer to the node.
            let node = image.pointer(effects.address).unwrap_or(effects.address);
            image.pointer(node + NODE_DATA)?
        }
        Generation::Gax3 => effects.address,
    };
    Some(tables_in(header, effects.bank.layout))
}

/// Two bytes that hide a GAX 2 song from scans, and their address. They stand for the header's
/// channel count, which the driver does not read, so code that still reaches the song plays it.
pub(crate) fn retirement(image: &Image, song: &Song) -> Option<(Address, [u8; 2])> {
    Some((song_header(image, song)?, crate::gax::read::RETIRED.to_le_bytes()))
}
