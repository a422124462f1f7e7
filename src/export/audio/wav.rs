//! WAV files, with tags as ID3, which has Unicode and a cover, and where possible as INFO too.

use std::io::Write;

use super::format::{to_16_bits, to_24_bits};
use super::tags::{Tags, bytes_of};
use super::{Blocks, Depth};
use crate::error::{Error, Result};
use crate::riff;
use crate::wav::{Coding, Layout, Loop, Sampler};

const MIDDLE_C: f64 = 60.0;

pub(super) fn write(
    blocks: &mut Blocks<'_, '_>,
    depth: Depth,
    tags: &Tags<'_>,
    out: &mut dyn Write,
) -> Result<()> {
    let renderer = &blocks.renderer;
    let layout = Layout {
        channels: renderer.channels() as u16,
        rate: renderer.sample_rate(),
        coding: match depth {
            Depth::Int16 => Coding::Int16,
            Depth::Int24 => Coding::Int24,
            Depth::Float32 => Coding::Float32,
        },
        frames: renderer.total_samples(),
    };
    let sampler = renderer.loop_samples().map(|samples| {
        let frames = samples.start as u32..samples.end as u32;
        Sampler { root_note: MIDDLE_C, looped: Some(Loop { frames, ping_pong: false }) }
    });
    let Some((before, after)) = layout.around_samples(&tag_chunks(tags)?, sampler.as_ref()) else {
        let size = layout.data_len() as f64 / f64::from(1 << 30);
        return Err(Error::limit(format!(
            "{size:.1} GiB is over WAV's limit of 4 GiB; FLAC has none"
        )));
    };
    out.write_all(&before)?;
    match depth {
        Depth::Int16 => write_samples(blocks, out, |value| to_16_bits(value).to_le_bytes()),
        Depth::Int24 => write_samples(blocks, out, |value| {
            let [low, middle, high, _] = to_24_bits(value).to_le_bytes();
            [low, middle, high]
        }),
        Depth::Float32 => write_samples(blocks, out, f32::to_le_bytes),
    }?;
    Ok(out.write_all(&after)?)
}

fn tag_chunks(tags: &Tags<'_>) -> Result<Vec<u8>> {
    let mut id3 = bytes_of(&tags.id3())?;
    // Some readers lose their place after a chunk of odd length.
    id3.resize(id3.len().next_multiple_of(2), 0);
    let info = tags.riff_info().as_ref().map(bytes_of).transpose()?.unwrap_or_default();
    Ok([info, riff::chunk(b"id3 ", &id3)].concat())
}

fn write_samples<const N: usize>(
    blocks: &mut Blocks<'_, '_>,
    out: &mut dyn Write,
    encode: impl Fn(f32) -> [u8; N],
) -> Result<()> {
    let mut encoded = Vec::new();
    blocks.for_each(|block| {
        encoded.clear();
        encoded.extend(block.iter().map(|&value| encode(value)));
        Ok(out.write_all(encoded.as_flattened())?)
    })
}
