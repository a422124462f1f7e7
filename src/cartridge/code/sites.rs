//! Finding the callers of one function without reading all the code.

use memchr::memmem;

use super::entries::{MAX_LEAD_IN, prologues};
use super::function::{Function, Place};
use crate::image::{Address, Image};

/// A Thumb call reaches this many blocks either way. Its first half names the block.
const REACH_IN_BLOCKS: i32 = 1024;
const BLOCK_LEN: i32 = 4096;
/// How far a function may begin before a call that it makes, or before its literal pool.
const MAX_FUNCTION_LEN: usize = 0x2000;
/// How many of the prologues before a place are tried. The others among them are data.
const MAX_PROLOGUES: usize = 4;

/// The instructions that call `callee`, and the words that hold its address.
pub(crate) fn callers_of(image: &Image, callee: Place) -> impl Iterator<Item = Address> {
    let calls =
        if callee.is_thumb() { thumb_calls(image, callee) } else { arm_calls(image, callee) };
    let pointer = memmem::Finder::new(&callee.0.to_le_bytes()).into_owned();
    let pointers = pointer.find_iter(image.bytes()).into_owned().filter(|offset| offset % 4 == 0);
    calls.into_iter().chain(pointers.map(|offset| image.address_of(offset)))
}

fn thumb_calls(image: &Image, callee: Place) -> Vec<Address> {
    let Some(target) = image.offset_of(callee.address()) else { return Vec::new() };
    let bytes = image.bytes();
    let mut sites = Vec::new();
    for block in -REACH_IN_BLOCKS..REACH_IN_BLOCKS {
        // The site from which the second half would add nothing.
        let last = target as i32 - 4 - block * BLOCK_LEN;
        let start = (last - BLOCK_LEN + 2).max(0) as usize;
        let end = bytes.len().min((last + 2).max(0) as usize);
        let Some(span) = bytes.get(start..end) else { continue };
        let first_half = (0xF000 | block as u16 & 0x7FF).to_le_bytes();
        for offset in memmem::find_iter(span, &first_half).map(|found| start + found) {
            let second_half = (0xF800 | (last as usize - offset) as u16 >> 1).to_le_bytes();
            if offset % 2 == 0 && bytes[offset + 2..].starts_with(&second_half) {
                sites.push(image.address_of(offset));
            }
        }
    }
    sites
}

fn arm_calls(image: &Image, callee: Place) -> Vec<Address> {
    let mut sites = Vec::new();
    for (index, word) in image.bytes().as_chunks().0.iter().enumerate() {
        let site = image.address_of(4 * index);
        let distance = callee.0.wrapping_sub(site.0).wrapping_sub(8) >> 2;
        // Under any condition, and with or without a return.
        if u32::from_le_bytes(*word) & 0x0EFF_FFFF == 0x0A00_0000 | distance & 0xFF_FFFF {
            sites.push(site);
        }
    }
    sites
}

/// Where the function that holds `site` may begin, likeliest first.
pub(crate) fn entries_before(image: &Image, site: Address) -> Vec<Place> {
    let Some(end) = image.offset_of(site) else { return Vec::new() };
    let mut entries = prologues(image, end.saturating_sub(MAX_FUNCTION_LEN)..end);
    entries.sort_unstable_by(|a, b| b.cmp(a));
    entries.truncate(MAX_PROLOGUES);
    entries
}

/// The linker's veneer that `site` is the end of, as the address of `callee` or a branch there.
pub(crate) fn veneer_before(image: &Image, site: Address, callee: Place) -> Option<Place> {
    let starts = [4, 8, 12].map(|distance| site.0.wrapping_sub(distance));
    let is_veneer = |&entry: &Place| {
        let target = Function::read(image, entry).and_then(|function| function.veneer_target());
        target == Some(callee) && callers_of(image, entry).next().is_some()
    };
    starts.into_iter().flat_map(|start| [Place(start | 1), Place(start & !3)]).find(is_veneer)
}

/// Where a function is called, given that `entry` may lie a little early, in the pool before it.
pub(crate) fn called_entry(image: &Image, entry: Place) -> Place {
    let lead_in = if entry.is_thumb() { MAX_LEAD_IN as u32 } else { 0 };
    let mut starts = (0..=lead_in).map(|instructions| entry.after(2 * instructions));
    starts.find(|&start| callers_of(image, start).next().is_some()).unwrap_or(entry)
}
