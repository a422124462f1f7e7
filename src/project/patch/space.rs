//! Where new data can go in a ROM.

use std::ops::Range;

use super::Rom;
use crate::error::{Error, Result};
use crate::image::Address;

/// What is left alone at each end of a run of padding. Its first bytes may still be data, and a
/// 32 MiB cartridge has its save chip in the last 256.
const MARGIN: usize = 256;
/// What erased memory holds.
const ERASED: u8 = 0xFF;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    /// An earlier patch had it.
    Reused,
    Appended,
    Padding,
}

/// At least `len` aligned bytes below the offset `reach`, by the first way that works, from the
/// safest down. `released` is what earlier patches no longer need.
pub(super) fn find(
    rom: &Rom,
    released: &[Range<Address>],
    len: usize,
    reach: usize,
) -> Result<(Range<Address>, Kind)> {
    let image = &rom.image;
    let offset = |address: Address| (address.0 - image.base().0) as usize;
    let from = |start: usize| image.address_of(start)..image.address_of(start + len);
    let can_grow_from = |start: usize| start + len + MARGIN <= reach;
    for range in released {
        let (start, end) = (offset(range.start), offset(range.end));
        if start + len <= end && end <= reach {
            return Ok((range.clone(), Kind::Reused));
        }
        if end == image.bytes().len() && can_grow_from(start) {
            return Ok((from(start), Kind::Reused));
        }
    }
    let end = image.bytes().len().next_multiple_of(4);
    if can_grow_from(end) {
        return Ok((from(end), Kind::Appended));
    }
    let start = in_padding(rom, len, reach).ok_or_else(|| {
        Error::limit(format!(
            "no room for {len} bytes: the ROM has no free space that large, and cannot grow past \
             the limit of {} MiB",
            reach >> 20
        ))
    })?;
    Ok((from(start), Kind::Padding))
}

/// A blank picture or table looks like padding, but the game has a pointer to it.
fn in_padding(rom: &Rom, len: usize, reach: usize) -> Option<usize> {
    let bytes = &rom.image.bytes()[..reach.min(rom.image.bytes().len())];
    let mut targets: Vec<_> = rom.pointers().map(|(_, target)| target).collect();
    targets.sort_unstable();
    let is_pointed_into = |run: &Range<usize>| {
        let start = rom.image.address_of(run.start.saturating_sub(MARGIN));
        let first = targets.get(targets.partition_point(|target| *target < start));
        first.is_some_and(|target| *target < rom.image.address_of(run.end))
    };
    let mut best = None;
    let mut end = 0;
    for equal in bytes.chunk_by(|a, b| a == b) {
        let run = end..end + equal.len();
        end = run.end;
        // Zeros inside a ROM are too often data that is reached by an offset.
        let is_padding = equal[0] == ERASED || (equal[0] == 0 && end == rom.image.bytes().len());
        let start = (run.start + MARGIN).next_multiple_of(4);
        if is_padding && start + len + MARGIN <= end && !is_pointed_into(&run) {
            best = Some(start);
        }
    }
    best
}
