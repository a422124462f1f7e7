//! FLAC files, encoded a block at a time.

use std::io::{self, Write};

use flacenc::bitsink::ByteSink;
use flacenc::component::{BitRepr, MetadataBlockData, Stream, StreamInfo};
use flacenc::config;
use flacenc::error::{Verified, Verify};
use flacenc::source::{Context, Fill, FrameBuf};

use super::{Depth, Metadata, Source};
use crate::error::{Error, Result};
use crate::render::Renderer;
use crate::text::printable;

const BLOCK: usize = 4096;
const VORBIS_COMMENT: u8 = 4;
/// The encoder's limit, not the format's.
const MAX_RATE: u32 = 96_000;

fn refused(error: impl std::fmt::Display) -> io::Error {
    io::Error::other(format!("the FLAC encoder refused: {error}"))
}

/// Returns a header of the same length as the one written, but with the checksum of the sound.
pub(super) fn write(
    source: &mut Source<'_>,
    depth: Depth,
    metadata: &Metadata,
    out: &mut dyn Write,
) -> Result<Vec<u8>> {
    if depth == Depth::Float32 {
        return Err(Error::request("FLAC holds 16 or 24 bits, not floating point"));
    }
    if source.renderer.sample_rate() > MAX_RATE {
        return Err(Error::limit(format!(
            "FLAC is written at up to {MAX_RATE} Hz; WAV goes higher"
        )));
    }
    let comments = comments(metadata, &source.renderer);
    let mut encoder = Encoder::new(&source.renderer, depth)?;
    out.write_all(&encoder.header(&comments)?)?;
    let block_len = BLOCK * source.renderer.channels();
    let mut waiting = Vec::new();
    source.for_each_block(|block| {
        waiting.extend(block.iter().map(|&value| depth.quantise(value)));
        while waiting.len() >= block_len {
            encoder.frame(&waiting[..block_len], out)?;
            waiting.drain(..block_len);
        }
        Ok(())
    })?;
    if !waiting.is_empty() {
        encoder.frame(&waiting, out)?;
    }
    encoder.info.set_md5_digest(&encoder.input.1.md5_digest());
    Ok(encoder.header(&comments)?)
}

struct Encoder {
    config: Verified<config::Encoder>,
    info: StreamInfo,
    input: (FrameBuf, Context),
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
        let config =
            config::Encoder::default().into_verified().map_err(|(_, error)| refused(error))?;
        let input =
            (FrameBuf::with_size(channels, BLOCK).map_err(refused)?, Context::new(bits, channels));
        Ok(Self { config, info, input, frames: 0 })
    }

    fn header(&self, comments: &[u8]) -> io::Result<Vec<u8>> {
        let mut stream = Stream::with_stream_info(self.info.clone());
        stream.add_metadata_block(
            MetadataBlockData::new_unknown(VORBIS_COMMENT, comments).map_err(refused)?,
        );
        bytes_of(&stream)
    }

    fn frame(&mut self, samples: &[i32], out: &mut dyn Write) -> io::Result<()> {
        self.input.fill_interleaved(samples).map_err(refused)?;
        let frame =
            flacenc::encode_fixed_size_frame(&self.config, &self.input.0, self.frames, &self.info);
        self.frames += 1;
        out.write_all(&bytes_of(&frame.map_err(refused)?)?)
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
