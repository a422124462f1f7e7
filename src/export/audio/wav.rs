//! WAV files, written front to back so that they can go down a pipe.

use std::io::{self, Write};

use hound::{Sample, SampleFormat, WavSpec};

use super::{Blocks, Depth, Metadata};
use crate::error::{Error, Result};
use crate::render::Renderer;
use crate::riff::{self, SamplerLoop};

const MIDDLE_C: f64 = 60.0;
/// Where the extensible header, which hound uses above 16 bits, names the speakers.
const SPEAKER_MASK: usize = 40;
const FRONT_CENTRE: u8 = 4;

pub(super) fn write(
    blocks: &mut Blocks<'_>,
    depth: Depth,
    metadata: &Metadata,
    out: &mut dyn Write,
) -> Result<()> {
    let renderer = &blocks.renderer;
    let data_len =
        renderer.total_samples() * renderer.channels() as u64 * u64::from(depth.bits() / 8);
    let mut trailer = vec![0; (data_len % 2) as usize];
    trailer.extend(tags(metadata));
    if let Some(looped) = renderer.loop_samples() {
        let samples = looped.start as u32..looped.end as u32;
        trailer.extend(riff::sampler(
            renderer.sample_rate(),
            MIDDLE_C,
            Some(SamplerLoop { samples, ping_pong: false }),
        ));
    }
    out.write_all(&header(renderer, depth, data_len, trailer.len())?)?;
    let mut bytes = Vec::new();
    blocks.for_each(|block| {
        bytes.resize(block.len() * usize::from(depth.bits() / 8), 0);
        encode(block, depth, &mut bytes).map_err(io::Error::other)?;
        out.write_all(&bytes)
    })?;
    Ok(out.write_all(&trailer)?)
}

/// Hound would seek back to fill in the lengths. They are known beforehand, so they go in at once.
fn header(renderer: &Renderer, depth: Depth, data_len: u64, trailer_len: usize) -> Result<Vec<u8>> {
    let spec = WavSpec {
        channels: renderer.channels() as u16,
        sample_rate: renderer.sample_rate(),
        bits_per_sample: depth.bits(),
        sample_format: if depth == Depth::Float32 {
            SampleFormat::Float
        } else {
            SampleFormat::Int
        },
    };
    let mut header = spec.into_header_for_infinite_file();
    let file_len = (header.len() + trailer_len) as u64 + data_len;
    let Ok(file_len) = u32::try_from(file_len) else {
        let size = file_len as f64 / f64::from(1 << 30);
        return Err(Error::limit(format!(
            "{size:.1} GiB is over WAV's limit of 4 GiB; FLAC has none"
        )));
    };
    let data_len_at = header.len() - 4;
    header[4..8].copy_from_slice(&(file_len - 8).to_le_bytes());
    header[data_len_at..].copy_from_slice(&(data_len as u32).to_le_bytes());
    // Hound calls a lone channel "front left", and some players take that at its word.
    if spec.channels == 1 && depth != Depth::Int16 {
        header[SPEAKER_MASK] = FRONT_CENTRE;
    }
    Ok(header)
}

fn encode(block: &[f32], depth: Depth, bytes: &mut [u8]) -> hound::Result<()> {
    fn each<const N: usize, S: Sample>(
        block: &[f32],
        bytes: &mut [u8],
        convert: impl Fn(f32) -> S,
    ) -> hound::Result<()> {
        let mut places = block.iter().zip(bytes.as_chunks_mut::<N>().0);
        places
            .try_for_each(|(&value, place)| convert(value).write(&mut &mut place[..], 8 * N as u16))
    }
    match depth {
        Depth::Int16 => each::<2, _>(block, bytes, |value| Depth::Int16.quantise(value) as i16),
        Depth::Int24 => each::<3, _>(block, bytes, |value| Depth::Int24.quantise(value)),
        Depth::Float32 => each::<4, _>(block, bytes, |value| value),
    }
}

fn tags(metadata: &Metadata) -> Vec<u8> {
    let track = metadata.track.map(|track| track.to_string()).unwrap_or_default();
    riff::info(&[
        (b"INAM", &metadata.title),
        (b"IART", &metadata.artist),
        (b"IPRD", &metadata.album),
        (b"ITRK", &track),
    ])
}
