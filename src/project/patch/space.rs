//! Where new data can go in a ROM.

use std::ops::Range;

use crate::error::{Error, Result};
use crate::image::{Address, Image};

/// What is left alone at each end of a run of padding. Its first bytes may still be data, and a
/// 32 MiB cartridge has its save chip in the last 256.
const MARGIN: usize = 256;
/// What erased memory holds.
const ERASED: u8 = 0xFF;

/// An aligned address with `len` free bytes, by the first way that works, from the safest down.
pub(super) fn find(rom: &Image, len: usize) -> Result<Address> {
    let bytes = rom.bytes();
    let trailing = |padding: u8| {
        bytes.len() - bytes.iter().rev().take_while(|&&byte| byte == padding).count()..bytes.len()
    };
    let fit = |run: Range<usize>| {
        let start = (run.start + MARGIN).next_multiple_of(4);
        (start + len + MARGIN <= run.end).then_some(start)
    };
    let at_the_end = bytes.len().next_multiple_of(4);
    fit(trailing(ERASED))
        .or((at_the_end + len + MARGIN <= Image::MAX_LEN).then_some(at_the_end))
        // Zeros come later, since they may be a blank table or picture.
        .or_else(|| fit(trailing(0)))
        .or_else(|| fit(longest_erased_run(bytes)))
        .map(|offset| rom.address_of(offset))
        .ok_or_else(|| {
            Error::limit(format!(
                "no room for {len} bytes: the ROM has no free space that large, and cannot grow past \
                 the limit of {} MiB",
                Image::MAX_LEN >> 20
            ))
        })
}

fn longest_erased_run(bytes: &[u8]) -> Range<usize> {
    let runs = bytes.split(|&byte| byte != ERASED).scan(0, |start, run| {
        let range = *start..*start + run.len();
        *start = range.end + 1;
        Some(range)
    });
    runs.max_by_key(Range::len).unwrap_or_default()
}
