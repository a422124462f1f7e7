//! FLAC files, encoded a few blocks at a time on all cores.

use std::io::{self, Write};

use flacenc::bitsink::ByteSink;
use flacenc::component::{BitRepr, MetadataBlockData, Stream, StreamInfo};
use flacenc::config;
use flacenc::error::{Verified, Verify};
use flacenc::source::{Context, Fill, FrameBuf};
use rayon::prelude::*;

use super::{Blocks, Depth, Metadata};
use crate::error::{Error, Result};
use crate::render::Renderer;
use crate::text::printable;

const BLOCK: usize = 4096;
/// The blocks that are encoded side by side.
const BATCH: usize = 32;
const VORBIS_COMMENT: u8 = 4;
/// The encoder's limit, not the format's.
const MAX_RATE: u32 = 96_000;

fn refused(error: impl std::fmt::Display) -> io::Error {
    io::Error::other(format!("the FLAC encoder refused: {error}"))
}

/// Returns a header of the same length as the one written, but with the checksum of the sound.
pub(super) fn write(
    blocks: &mut Blocks<'_>,
    depth: Depth,
    metadata: &Metadata,
    out: &mut dyn Write,
) -> Result<Vec<u8>> {
    if depth == Depth::Float32 {
        return Err(Error::request("FLAC holds 16 or 24 bits, not floating point"));
    }
    if blocks.renderer.sample_rate() > MAX_RATE {
        return Err(Error::limit(format!(
            "FLAC is written at up to {MAX_RATE} Hz; WAV goes higher"
        )));
    }
    let comments = comments(metadata, &blocks.renderer);
    let mut encoder = Encoder::new(&blocks.renderer, depth)?;
    out.write_all(&encoder.header(&comments)?)?;
    let batch_len = BATCH * BLOCK * blocks.renderer.channels();
    let mut waiting = Vec::new();
    blocks.for_each(|block| {
        waiting.extend(block.iter().map(|&value| depth.quantise(value)));
        if waiting.len() >= batch_len {
            encoder.write(&waiting[..batch_len], out)?;
            waiting.drain(..batch_len);
        }
        Ok(())
    })?;
    encoder.write(&waiting, out)?;
    encoder.info.set_md5_digest(&encoder.checksum.md5_digest());
    Ok(encoder.header(&comments)?)
}

struct Encoder {
    config: Verified<config::Encoder>,
    info: StreamInfo,
    checksum: Context,
    frames: usize,
}

impl Encoder {
    fn new(renderer: &Renderer, depth: Depth) -> io::Result<Self> {
        let (channels, bits) = (renderer.channels(), usize::from(depth.bits()));
        let mut info =
            StreamInfo::new(renderer.sample_rate() as usize, channels, bits).map_err(refused)?;
        info.set_block_sizes(BLOCK, BLOCK).map_err(refused)?;
        // 0 means unknown, which a pipe's header has to stay.
        info.set_frame_sizes(0, 0).map_err(refused)?;
        info.set_total_samples(renderer.total_samples() as usize);
        let mut config = config::Encoder::default();
        // On such sound they almost never beat the fitted predictor, and they take much of the time.
        config.subframe_coding.use_fixed = false;
        let config = config.into_verified().map_err(|(_, error)| refused(error))?;
        Ok(Self { config, info, checksum: Context::new(bits, channels), frames: 0 })
    }

    fn header(&self, comments: &[u8]) -> io::Result<Vec<u8>> {
        let mut stream = Stream::with_stream_info(self.info.clone());
        stream.add_metadata_block(
            MetadataBlockData::new_unknown(VORBIS_COMMENT, comments).map_err(refused)?,
        );
        bytes_of(&stream)
    }

    /// Only the last call may end inside a block.
    fn write(&mut self, samples: &[i32], out: &mut dyn Write) -> io::Result<()> {
        let Self { config, info, checksum, frames } = self;
        let encode = |(index, block): (usize, &[i32])| {
            let mut input = FrameBuf::with_size(info.channels(), BLOCK).map_err(refused)?;
            input.fill_interleaved(block).map_err(refused)?;
            let frame = flacenc::encode_fixed_size_frame(config, &input, *frames + index, info);
            bytes_of(&frame.map_err(refused)?)
        };
        let blocks = samples.par_chunks(BLOCK * info.channels()).enumerate();
        let (summed, encoded) = rayon::join(
            || checksum.fill_interleaved(samples).map_err(refused),
            || blocks.map(encode).collect::<io::Result<Vec<_>>>(),
        );
        summed?;
        let encoded = encoded?;
        *frames += encoded.len();
        encoded.iter().try_for_each(|frame| out.write_all(frame))
    }
}

fn bytes_of(part: &impl BitRepr) -> io::Result<Vec<u8>> {
    let mut sink = ByteSink::new();
    part.write(&mut sink).map_err(refused)?;
    Ok(sink.into_inner())
}

/// A Vorbis comment block.
fn comments(metadata: &Metadata, renderer: &Renderer) -> Vec<u8> {
    /// Keeps the block far below its limit of 16 MiB, whatever a GSF tag holds.
    const MAX_CHARS: usize = 4096;
    let number = |value: Option<u64>| value.map(|value| value.to_string()).unwrap_or_default();
    let looped = renderer.loop_samples();
    let fields = [
        ("TITLE", metadata.title.clone()),
        ("ARTIST", metadata.artist.clone()),
        ("ALBUM", metadata.album.clone()),
        ("TRACKNUMBER", number(metadata.track.map(|track| track as u64))),
        ("LOOPSTART", number(looped.as_ref().map(|samples| samples.start))),
        ("LOOPLENGTH", number(looped.map(|samples| samples.end - samples.start))),
    ];
    let with_length = |text: &str| [&(text.len() as u32).to_le_bytes(), text.as_bytes()].concat();
    let field = |(name, value): &(&str, String)| {
        with_length(&format!(
            "{name}={}",
            printable(value).chars().take(MAX_CHARS).collect::<String>()
        ))
    };
    let given: Vec<_> = fields.iter().filter(|(_, value)| !value.is_empty()).map(field).collect();
    [with_length("gaxdeck"), (given.len() as u32).to_le_bytes().to_vec(), given.concat()].concat()
}
