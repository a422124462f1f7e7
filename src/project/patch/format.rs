//! The kinds of file that a patched game is written as: the whole ROM, or only what differs.

use std::collections::HashMap;

use crate::error::{Error, Result};
use crate::image::Image;

/// An IPS record has three bytes for its offset.
const IPS_REACH: usize = 1 << 24;
const IPS_MAX_RECORD_LEN: usize = 0xFFFF;
/// An offset that reads as the end of an IPS file.
const IPS_END: &[u8; 3] = b"EOF";
/// Data that has moved is recognised if it holds an aligned block of this many bytes.
const BLOCK_LEN: usize = 32;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub(crate) enum PatchFormat {
    #[default]
    Rom,
    Bps,
    Ips,
}

impl PatchFormat {
    /// The length of the largest ROM that this format can give.
    pub(crate) fn reach(self) -> usize {
        match self {
            Self::Ips => IPS_REACH,
            Self::Rom | Self::Bps => Image::MAX_LEN,
        }
    }

    /// The file that turns `original` into `patched`, which is at least as long.
    pub(crate) fn encode(self, original: &[u8], patched: &[u8]) -> Result<Vec<u8>> {
        match self {
            Self::Rom => Ok(patched.to_vec()),
            Self::Bps => Ok(bps(original, patched)),
            Self::Ips => ips(original, patched),
        }
    }
}

/// The bytes of `original` that `patched` has in a new place. IPS has to spell them out.
pub(crate) fn moved_len(original: &[u8], patched: &[u8]) -> usize {
    let moved = pieces(original, patched).into_iter().map(|piece| match piece {
        Piece::Moved { from, len } if !is_padding(&original[from..from + len]) => len,
        _ => 0,
    });
    moved.sum()
}

fn is_padding(bytes: &[u8]) -> bool {
    bytes.iter().all(|byte| *byte == bytes[0])
}

/// A stretch of the patched ROM.
#[derive(Debug, Clone, Copy)]
enum Piece {
    Kept { len: usize },
    Moved { from: usize, len: usize },
    New { start: usize, len: usize },
}

fn common_len(a: &[u8], b: &[u8]) -> usize {
    a.iter().zip(b).take_while(|(a, b)| a == b).count()
}

fn pieces(original: &[u8], patched: &[u8]) -> Vec<Piece> {
    let mut blocks = HashMap::new();
    for (index, block) in original.as_chunks::<BLOCK_LEN>().0.iter().enumerate() {
        blocks.entry(block).or_insert(index * BLOCK_LEN);
    }
    let mut pieces = Vec::new();
    let mut at = 0;
    while at < patched.len() {
        let rest = &patched[at..];
        let kept = common_len(original.get(at..).unwrap_or_default(), rest);
        if kept > 0 {
            pieces.push(Piece::Kept { len: kept });
            at += kept;
        } else if let Some(&from) = rest.first_chunk().and_then(|block| blocks.get(block)) {
            let len = common_len(&original[from..], rest);
            pieces.push(Piece::Moved { from, len });
            at += len;
        } else {
            match pieces.last_mut() {
                Some(Piece::New { len, .. }) => *len += 1,
                _ => pieces.push(Piece::New { start: at, len: 1 }),
            }
            at += 1;
        }
    }
    pieces
}

/// What has only moved is copied from the user's ROM, so that a rewritten bank does not carry the
/// game's samples into a file that is shared.
fn bps(original: &[u8], patched: &[u8]) -> Vec<u8> {
    const SOURCE_READ: usize = 0;
    const TARGET_READ: usize = 1;
    const SOURCE_COPY: usize = 2;
    const METADATA_LEN: usize = 0;

    let mut out = b"BPS1".to_vec();
    for number in [original.len(), patched.len(), METADATA_LEN] {
        bps_number(&mut out, number);
    }
    let action = |kind: usize, len: usize| (len - 1) << 2 | kind;
    let mut copied_to = 0;
    for piece in pieces(original, patched) {
        match piece {
            Piece::Kept { len } => bps_number(&mut out, action(SOURCE_READ, len)),
            Piece::New { start, len } => {
                bps_number(&mut out, action(TARGET_READ, len));
                out.extend(&patched[start..start + len]);
            }
            Piece::Moved { from, len } => {
                bps_number(&mut out, action(SOURCE_COPY, len));
                bps_number(&mut out, from.abs_diff(copied_to) << 1 | usize::from(from < copied_to));
                copied_to = from + len;
            }
        }
    }
    out.extend(crc32fast::hash(original).to_le_bytes());
    out.extend(crc32fast::hash(patched).to_le_bytes());
    out.extend(crc32fast::hash(&out).to_le_bytes());
    out
}

/// Seven bits to a byte, lowest first. The last byte has its top bit set, and each further byte
/// counts from 1 so that a number has only one form.
fn bps_number(out: &mut Vec<u8>, mut number: usize) {
    while number >= 0x80 {
        out.push((number & 0x7F) as u8);
        number = (number >> 7) - 1;
    }
    out.push(0x80 | number as u8);
}

fn ips(original: &[u8], patched: &[u8]) -> Result<Vec<u8>> {
    let differs = |at: usize| original.get(at) != Some(&patched[at]);
    let offset_bytes = |at: usize| [(at >> 16) as u8, (at >> 8) as u8, at as u8];
    let mut out = b"PATCH".to_vec();
    let mut next = 0;
    while let Some(first) = (next..patched.len()).find(|&at| differs(at)) {
        if first >= IPS_REACH {
            return Err(Error::limit(
                "an IPS patch reaches only the first 16 MiB of a ROM; a .bps patch reaches all",
            ));
        }
        let start = if offset_bytes(first) == *IPS_END { first - 1 } else { first };
        let limit = patched.len().min(start + IPS_MAX_RECORD_LEN);
        next = (first..limit).find(|&at| !differs(at)).unwrap_or(limit);
        out.extend(offset_bytes(start));
        out.extend(((next - start) as u16).to_be_bytes());
        out.extend(&patched[start..next]);
    }
    out.extend(IPS_END);
    Ok(out)
}
