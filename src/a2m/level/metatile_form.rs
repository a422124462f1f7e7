//! Telling from the data whether metatiles have the absolute form, which a tilemap does not say.
//!
//! Read as pairs of halfwords, normal entries are two tiles alike in kind. An absolute entry is a
//! small number for the palette row and the flips, and then a tile.

use std::collections::BTreeSet;

use crate::image::{Address, Image};

/// The first halfword of an absolute entry has six bits.
const MAX_ATTRIBUTES: u16 = 0x3F;

/// Whether the `count` entries at `address` are absolute. `None` if they make sense either way.
pub(super) fn is_absolute(image: &Image, address: Address, count: usize) -> Option<bool> {
    let Some(bytes) = image.tail(address).get(..4 * count) else { return Some(false) };
    let halves = |&[a, b, c, d]: &[u8; 4]| (u16::from_le_bytes([a, b]), u16::from_le_bytes([c, d]));
    let (firsts, seconds): (Vec<u16>, Vec<u16>) = bytes.as_chunks().0.iter().map(halves).unzip();
    if firsts.iter().any(|&first| first > MAX_ATTRIBUTES) {
        return Some(false);
    }
    // With so few tiles, either form has small first halves. What tells is how the two differ.
    let variety = |values: &[u16]| values.iter().collect::<BTreeSet<_>>().len();
    let large = seconds.iter().filter(|&&second| second > MAX_ATTRIBUTES).count();
    let are_often_larger = 4 * large >= count;
    let are_more_varied = variety(&seconds) > 2 * variety(&firsts);
    (are_often_larger || are_more_varied).then_some(true)
}
