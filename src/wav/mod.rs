//! WAV files: the one writer and the one reader.
//!
//! hound can do neither job. It gives no access to `smpl`, must seek to finish a file, and refuses
//! the layouts that recorders and pipes leave.

mod read;
mod write;

use std::ops::Range;

pub(crate) use read::read;
pub(crate) use write::{Coding, Layout, Sample, mono};

/// The values of a `fmt ` chunk's first field.
const INTEGER: u16 = 1;
const FLOAT: u16 = 3;
/// The true coding follows, with the speakers.
const EXTENSIBLE: u16 = 0xFFFE;

/// A sampler's loop.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Loop {
    /// The end is exclusive here, although a file stores the last frame.
    pub(crate) frames: Range<u32>,
    pub(crate) ping_pong: bool,
}

/// How a sampler is to play a file: its `smpl` chunk.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Sampler {
    /// The MIDI note, with its fraction, that sounds at the file's own rate.
    pub(crate) root_note: f64,
    pub(crate) looped: Option<Loop>,
}
