//! MP3 files, by the system's LAME.

mod lame;

use std::io::{self, Seek, SeekFrom, Write};

use super::Blocks;
use super::tags::{Tags, bytes_of};
use crate::error::Result;
use lame::Lame;

/// About ten minutes. More goes to a temporary file.
const MAX_BYTES_IN_MEMORY: usize = 16 << 20;

/// Only the first frame tells players the length and how to play without a gap, and LAME makes it
/// last. So the frames are held back, and a pipe gets as good a file as a disk does.
pub(super) fn write(
    blocks: &mut Blocks<'_, '_>,
    tags: &Tags<'_>,
    out: &mut dyn Write,
) -> Result<()> {
    let mut lame = Lame::new(blocks.renderer.sample_rate(), blocks.renderer.channels())?;
    let mut frames = tempfile::spooled_tempfile(MAX_BYTES_IN_MEMORY);
    blocks.for_each(|block| Ok(frames.write_all(lame.encode(block)?)?))?;
    frames.write_all(lame.flush()?)?;

    out.write_all(&bytes_of(&tags.id3())?)?;
    let first_frame = lame.first_frame();
    out.write_all(first_frame)?;
    frames.seek(SeekFrom::Start(first_frame.len() as u64))?;
    io::copy(&mut frames, out)?;
    Ok(())
}
