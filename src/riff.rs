//! RIFF chunks that hound does not write: tags and sampler loops.

use std::ops::Range;

use crate::text::printable;

/// A chunk: its name, its length, its contents, and a byte to make that even.
pub(crate) fn chunk(name: &[u8; 4], contents: &[u8]) -> Vec<u8> {
    let padding = &[0][..contents.len() % 2];
    [name, &(contents.len() as u32).to_le_bytes(), contents, padding].concat()
}

/// A `LIST` chunk of the given kind.
pub(crate) fn list(kind: &[u8; 4], chunks: &[Vec<u8>]) -> Vec<u8> {
    chunk(b"LIST", &[kind.to_vec(), chunks.concat()].concat())
}

/// An `INFO` list of the texts that are not empty, or nothing if all are.
pub(crate) fn info(texts: &[(&[u8; 4], &str)]) -> Vec<u8> {
    let given = texts.iter().filter(|(_, text)| !text.is_empty());
    let chunks: Vec<_> = given
        .map(|(name, text)| chunk(name, format!("{}\0", printable(text)).as_bytes()))
        .collect();
    if chunks.is_empty() { Vec::new() } else { list(b"INFO", &chunks) }
}

/// A loop for a `smpl` chunk.
#[derive(Debug, Clone)]
pub(crate) struct SamplerLoop {
    /// The end is exclusive here, although the chunk stores the last sample.
    pub(crate) samples: Range<u32>,
    pub(crate) ping_pong: bool,
}

/// A `smpl` chunk. `root_note` is the MIDI note, with its fraction, that sounds at `sample_rate`.
pub(crate) fn sampler(sample_rate: u32, root_note: f64, looped: Option<SamplerLoop>) -> Vec<u8> {
    let root_note = root_note.clamp(0.0, 127.0);
    let nanoseconds = 1_000_000_000 / sample_rate.max(1);
    let fraction = (root_note.fract() * 2_f64.powi(32)) as u32;
    let mut words =
        vec![0, 0, nanoseconds, root_note as u32, fraction, 0, 0, looped.is_some().into(), 0];
    if let Some(SamplerLoop { samples, ping_pong }) = looped {
        words.extend([0, ping_pong.into(), samples.start, samples.end.saturating_sub(1), 0, 0]);
    }
    chunk(b"smpl", &words.into_iter().flat_map(u32::to_le_bytes).collect::<Vec<_>>())
}

/// Adds chunks to the end of a whole RIFF file, such as hound writes.
pub(crate) fn append(file: &mut Vec<u8>, chunks: &[u8]) {
    file.resize(file.len().next_multiple_of(2), 0);
    file.extend_from_slice(chunks);
    let len = file.len() as u32 - 8;
    file[4..8].copy_from_slice(&len.to_le_bytes());
}
