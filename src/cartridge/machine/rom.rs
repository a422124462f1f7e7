//! The cartridge as the bus sees it: an image, a minigsf's bytes over it, and a record of reads.

use std::ops::Range;
use std::sync::Arc;

use super::bus::little_endian;
use crate::image::Image;

/// Bytes that are laid over an image, which many minigsfs share.
#[derive(Debug, Clone, Default)]
pub(crate) struct Overlay {
    /// This and the length are multiples of 4, so that no read is partly inside.
    offset: usize,
    bytes: Arc<[u8]>,
}

impl Overlay {
    pub(crate) fn new(image: &Image, offset: usize, patch: &[u8]) -> Self {
        let start = offset & !3;
        let end = (offset + patch.len()).next_multiple_of(4);
        let under = |at| image.bytes().get(at).copied().unwrap_or(0);
        let mut bytes: Vec<u8> = (start..end).map(under).collect();
        bytes[offset - start..][..patch.len()].copy_from_slice(patch);
        Self { offset: start, bytes: bytes.into() }
    }
}

/// Which words of an image have been read.
#[derive(Debug, Clone)]
pub(crate) struct Reads(Vec<bool>);

impl Reads {
    /// The runs of words that were read, as offsets in the image.
    pub(crate) fn ranges(&self) -> Vec<Range<usize>> {
        let mut ranges = Vec::new();
        let mut start = 0;
        for run in self.0.chunk_by(|a, b| a == b) {
            let end = start + 4 * run.len();
            if run[0] {
                ranges.push(start..end);
            }
            start = end;
        }
        ranges
    }
}

#[derive(Debug, Clone)]
pub(super) struct Rom {
    image: Image,
    overlay: Overlay,
    pub(super) reads: Option<Reads>,
}

impl Rom {
    pub(super) fn new(image: Image, overlay: Overlay) -> Self {
        Self { image, overlay, reads: None }
    }

    pub(super) fn note_reads(&mut self) {
        self.reads = Some(Reads(vec![false; self.image.bytes().len().div_ceil(4)]));
    }

    /// `None` past the end. `offset` is a multiple of `N`.
    #[inline(always)]
    pub(super) fn read<const N: usize>(&mut self, offset: usize) -> Option<u32> {
        if let Some(Reads(words)) = &mut self.reads
            && let Some(word) = words.get_mut(offset / 4)
        {
            *word = true;
        }
        let within_overlay = offset.wrapping_sub(self.overlay.offset);
        if within_overlay < self.overlay.bytes.len() {
            return little_endian::<N>(&self.overlay.bytes, within_overlay);
        }
        little_endian::<N>(self.image.bytes(), offset)
    }
}
