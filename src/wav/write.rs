//! Writing front to back, so that a file can go down a pipe.

use super::{EXTENSIBLE, FLOAT, INTEGER, Loop, Sampler};
use crate::riff;

/// Bits of the speaker mask.
const FRONT_LEFT_AND_RIGHT: u32 = 0b011;
const FRONT_CENTRE: u32 = 0b100;
/// What follows the coding in the identifier of an extensible format.
const GUID_TAIL: [u8; 14] = [0, 0, 0, 0, 0x10, 0, 0x80, 0, 0, 0xAA, 0, 0x38, 0x9B, 0x71];

/// How each sample is stored.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Coding {
    Int8,
    Int16,
    Int24,
    Float32,
}

impl Coding {
    fn bytes(self) -> u16 {
        match self {
            Self::Int8 => 1,
            Self::Int16 => 2,
            Self::Int24 => 3,
            Self::Float32 => 4,
        }
    }
}

/// The shape of a file's sound.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Layout {
    /// 1 or 2.
    pub(crate) channels: u16,
    pub(crate) rate: u32,
    pub(crate) coding: Coding,
    pub(crate) frames: u64,
}

impl Layout {
    fn frame_len(self) -> u16 {
        self.channels * self.coding.bytes()
    }

    /// The bytes that the samples take.
    pub(crate) fn data_len(self) -> u64 {
        self.frames * u64::from(self.frame_len())
    }

    /// What goes before the samples, and what goes after. `tags` are whole chunks. They come first,
    /// where a reader that cannot seek will meet them. `None` if the file would pass 4 GiB.
    pub(crate) fn around_samples(
        self,
        tags: &[u8],
        sampler: Option<&Sampler>,
    ) -> Option<(Vec<u8>, Vec<u8>)> {
        let data_len = u32::try_from(self.data_len()).ok()?;
        let mut after = vec![0; data_len as usize % 2];
        if let Some(sampler) = sampler {
            after.extend(sampler.chunk(self.rate));
        }
        let chunks =
            [b"WAVE", &*self.format_chunk(), tags, b"data", &data_len.to_le_bytes()].concat();
        let riff_len = data_len.checked_add(u32::try_from(chunks.len() + after.len()).ok()?)?;
        let before = [b"RIFF", &riff_len.to_le_bytes(), &*chunks].concat();
        Some((before, after))
    }

    fn format_chunk(self) -> Vec<u8> {
        let bits = 8 * self.coding.bytes();
        let coding = if self.coding == Coding::Float32 { FLOAT } else { INTEGER };
        let is_extensible = bits > 16;
        let mut body = Vec::new();
        body.extend(if is_extensible { EXTENSIBLE } else { coding }.to_le_bytes());
        body.extend(self.channels.to_le_bytes());
        body.extend(self.rate.to_le_bytes());
        body.extend(self.rate.saturating_mul(self.frame_len().into()).to_le_bytes());
        body.extend(self.frame_len().to_le_bytes());
        body.extend(bits.to_le_bytes());
        if is_extensible {
            const EXTENSION_LEN: u16 = 22;
            let speakers = if self.channels == 1 { FRONT_CENTRE } else { FRONT_LEFT_AND_RIGHT };
            body.extend(EXTENSION_LEN.to_le_bytes());
            body.extend(bits.to_le_bytes());
            body.extend(speakers.to_le_bytes());
            body.extend(coding.to_le_bytes());
            body.extend(GUID_TAIL);
        }
        riff::chunk(b"fmt ", &body)
    }
}

impl Sampler {
    fn chunk(&self, rate: u32) -> Vec<u8> {
        let root_note = self.root_note.clamp(0.0, 127.0);
        let nanoseconds = 1_000_000_000 / rate.max(1);
        let fraction = (root_note.fract() * 2_f64.powi(32)) as u32;
        let loops = self.looped.is_some().into();
        let mut words = vec![0, 0, nanoseconds, root_note as u32, fraction, 0, 0, loops, 0];
        if let Some(Loop { frames, ping_pong }) = &self.looped {
            let last = frames.end.saturating_sub(1);
            words.extend([0, u32::from(*ping_pong), frames.start, last, 0, 0]);
        }
        let body: Vec<u8> = words.into_iter().flat_map(u32::to_le_bytes).collect();
        riff::chunk(b"smpl", &body)
    }
}

/// A type of sample that [`mono`] writes.
pub(crate) trait Sample: Copy {
    const CODING: Coding;

    fn append_to(self, file: &mut Vec<u8>);
}

impl Sample for i8 {
    const CODING: Coding = Coding::Int8;

    /// WAV's bytes are unsigned.
    fn append_to(self, file: &mut Vec<u8>) {
        file.push(self as u8 ^ 0x80);
    }
}

impl Sample for i16 {
    const CODING: Coding = Coding::Int16;

    fn append_to(self, file: &mut Vec<u8>) {
        file.extend(self.to_le_bytes());
    }
}

/// A whole file of one channel.
///
/// # Panics
/// If it would pass 4 GiB, which is over a hundred cartridges.
pub(crate) fn mono<S: Sample>(pcm: &[S], rate: u32, sampler: Option<&Sampler>) -> Vec<u8> {
    let layout = Layout { channels: 1, rate, coding: S::CODING, frames: pcm.len() as u64 };
    let (mut file, after) = layout.around_samples(&[], sampler).expect("a sample is under 4 GiB");
    for sample in pcm {
        sample.append_to(&mut file);
    }
    file.extend(after);
    file
}
