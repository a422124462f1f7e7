//! N-Gage `data.gob`: a count, a table of blocks, and the blocks, each packed with BriefLZ.

use std::collections::BTreeSet;

use super::{MAX_FILE_LEN, brieflz, gax_file, too_large};
use crate::error::Result;
use crate::image::{Image, Record};

/// A larger first word is no count, and the file is something else.
const MAX_BLOCKS: u32 = 0xFFFF;
const ENTRY_LEN: usize = 12;

/// The blocks that are `GAX!` files. There are none if this is no such archive.
///
/// The table's hashes and lengths are not confirmed, and not needed.
pub(super) fn gax_files(bytes: &[u8]) -> Result<Vec<Result<Image>>> {
    let mut files = Vec::new();
    let mut total = 0;
    for offset in block_offsets(bytes).unwrap_or_default() {
        let Some((len, packed)) = bytes.get(offset..).and_then(<[u8]>::split_first_chunk) else {
            continue;
        };
        let len = u32::from_le_bytes(*len) as usize;
        let start = brieflz::unpack(packed, len, gax_file::MAGIC.len());
        if !start.is_ok_and(|start| start == gax_file::MAGIC) {
            continue;
        }
        gax_file::check_len(len)?;
        total += len as u64;
        if total > MAX_FILE_LEN {
            return Err(too_large("the unpacked GAX data", MAX_FILE_LEN));
        }
        let file = brieflz::unpack(packed, len, len).and_then(gax_file::image);
        files.push(file.map_err(|error| error.during(format_args!("the block at {offset:#x}"))));
    }
    Ok(files)
}

fn block_offsets(bytes: &[u8]) -> Option<BTreeSet<usize>> {
    let (count, rest) = bytes.split_first_chunk()?;
    let count = u32::from_le_bytes(*count);
    if count > MAX_BLOCKS {
        return None;
    }
    let (table, _) = rest.get(..count as usize * ENTRY_LEN)?.as_chunks::<ENTRY_LEN>();
    let offsets = table.iter().map(|entry| Record(entry).u32(4) as usize);
    Some(offsets.filter(|&offset| offset >= 4 + size_of_val(table)).collect())
}
