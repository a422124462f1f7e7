//! FLAC files. The frames are libFLAC's. The header is ours, since libFLAC's binding can add no
//! block to it, and completes it only in a file that libFLAC has opened itself.

use std::io::{self, Write};

use flac_bound::{FlacEncoder, WriteWrapper};
use md5::{Digest, Md5};

use super::format::{to_16_bits, to_24_bits};
use super::tags::{Tags, bytes_of};
use super::{Blocks, Depth};
use crate::error::{Error, Result};

/// The `flac` program's defaults.
const LEVEL: u32 = 5;
const FRAME_SAMPLES: u64 = 4096;
const SECONDS_BETWEEN_SEEK_POINTS: u64 = 10;
/// Its default is 8. This takes 3% off the size, for a tenth more time.
const PREDICTOR_ORDER: u32 = 12;
/// Room for a tagger to add tags without writing the whole file again.
const PADDING_BYTES: usize = 4096;

#[derive(Clone, Copy)]
enum Block {
    StreamInfo = 0,
    Padding = 1,
    SeekTable = 3,
    VorbisComment = 4,
    Picture = 6,
}

/// Returns a header of the same length as the one written, with the checksum and the seek points.
pub(super) fn write(
    blocks: &mut Blocks<'_, '_>,
    depth: Depth,
    tags: &Tags<'_>,
    out: &mut dyn Write,
) -> Result<Vec<u8>> {
    let stream = Stream {
        rate: blocks.renderer.sample_rate(),
        channels: blocks.renderer.channels() as u32,
        bits: if depth == Depth::Int16 { 16 } else { 24 },
        samples: blocks.renderer.total_samples(),
    };
    out.write_all(&stream.header(tags, &Summary::default())?)?;
    let mut frames = Frames {
        out,
        fault: None,
        count: 0,
        bytes: 0,
        per_seek_point: stream.frames_per_seek_point(),
        seek_offsets: Vec::new(),
    };
    let checksum = stream.encode(blocks, &mut frames);
    if let Some(fault) = frames.fault {
        return Err(fault.into());
    }
    stream.header(tags, &Summary { checksum: checksum?, seek_offsets: frames.seek_offsets })
}

/// What is known beforehand.
struct Stream {
    rate: u32,
    channels: u32,
    bits: u32,
    samples: u64,
}

/// What is known afterwards. The default says "unknown", which a pipe's header has to stay.
#[derive(Default)]
struct Summary {
    checksum: [u8; 16],
    seek_offsets: Vec<u64>,
}

impl Stream {
    /// Returns the checksum of the samples.
    fn encode(&self, blocks: &mut Blocks<'_, '_>, out: &mut dyn Write) -> Result<[u8; 16]> {
        let refused = || Error::request("the FLAC encoder refused the sound");
        let mut out = WriteWrapper(out);
        // The subset that can be joined in mid-stream has no room for a rate such as 100001 Hz.
        let fits_subset = self.rate <= u32::from(u16::MAX) || self.rate.is_multiple_of(10);
        let mut encoder = FlacEncoder::new()
            .ok_or_else(refused)?
            .channels(self.channels)
            .bits_per_sample(self.bits)
            .sample_rate(self.rate)
            .streamable_subset(fits_subset)
            .compression_level(LEVEL)
            .max_lpc_order(PREDICTOR_ORDER)
            .blocksize(FRAME_SAMPLES as u32)
            .init_write(&mut out)
            .map_err(|_| refused())?;
        let mut checksum = Md5::new();
        let mut samples: Vec<i32> = Vec::new();
        blocks.for_each(|block| {
            samples.clear();
            if self.bits == 16 {
                samples.extend(block.iter().map(|&value| i32::from(to_16_bits(value))));
                checksum.update(low_bytes::<2>(&samples).as_flattened());
            } else {
                samples.extend(block.iter().map(|&value| to_24_bits(value)));
                checksum.update(low_bytes::<3>(&samples).as_flattened());
            }
            let each = samples.len() as u32 / self.channels;
            encoder.process_interleaved(&samples, each).map_err(|()| refused())
        })?;
        encoder.finish().map_err(|_| refused())?;
        Ok(checksum.finalize().into())
    }

    fn frames_per_seek_point(&self) -> u64 {
        SECONDS_BETWEEN_SEEK_POINTS * u64::from(self.rate) / FRAME_SAMPLES
    }

    fn header(&self, tags: &Tags<'_>, summary: &Summary) -> Result<Vec<u8>> {
        const IS_LAST: u8 = 0x80;
        let mut header = b"fLaC".to_vec();
        let mut add = |kind: u8, body: &[u8]| {
            header.push(kind);
            header.extend(&(body.len() as u32).to_be_bytes()[1..]);
            header.extend(body);
        };
        add(Block::StreamInfo as u8, &self.info(summary));
        if self.samples > 0 {
            add(Block::SeekTable as u8, &self.seek_table(summary));
        }
        add(Block::VorbisComment as u8, &bytes_of(&tags.comments())?);
        if let Some(picture) = tags.flac_picture() {
            add(Block::Picture as u8, &picture);
        }
        add(Block::Padding as u8 | IS_LAST, &[0; PADDING_BYTES]);
        Ok(header)
    }

    fn info(&self, summary: &Summary) -> Vec<u8> {
        let frame_samples = (FRAME_SAMPLES as u16).to_be_bytes();
        let unknown_frame_sizes = [0; 6];
        let shape = u64::from(self.rate) << 44
            | u64::from(self.channels - 1) << 41
            | u64::from(self.bits - 1) << 36
            | self.samples;
        let shape = shape.to_be_bytes();
        [&frame_samples[..], &frame_samples, &unknown_frame_sizes, &shape, &summary.checksum]
            .concat()
    }

    fn seek_table(&self, summary: &Summary) -> Vec<u8> {
        const PLACEHOLDER: u64 = u64::MAX;
        let spacing = self.frames_per_seek_point() * FRAME_SAMPLES;
        let mut table = Vec::new();
        for (point, sample) in (0..self.samples).step_by(spacing as usize).enumerate() {
            let (first, offset, len) = match summary.seek_offsets.get(point) {
                Some(&offset) => (sample, offset, FRAME_SAMPLES.min(self.samples - sample)),
                None => (PLACEHOLDER, 0, 0),
            };
            table.extend(first.to_be_bytes());
            table.extend(offset.to_be_bytes());
            table.extend((len as u16).to_be_bytes());
        }
        table
    }
}

fn low_bytes<const N: usize>(samples: &[i32]) -> Vec<[u8; N]> {
    samples.iter().map(|sample| std::array::from_fn(|byte| sample.to_le_bytes()[byte])).collect()
}

/// Passes libFLAC's frames on, and notes where they lie. Each comes in a write of its own.
struct Frames<'a> {
    out: &'a mut dyn Write,
    /// The binding would drop the cause.
    fault: Option<io::Error>,
    count: u64,
    bytes: u64,
    per_seek_point: u64,
    seek_offsets: Vec<u64>,
}

impl Write for Frames<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        const SYNC_CODE: [u8; 2] = [0xFF, 0xF8];
        let is_part_of_header = !bytes.starts_with(&SYNC_CODE);
        if is_part_of_header {
            return Ok(bytes.len());
        }
        if let Err(fault) = self.out.write_all(bytes) {
            self.fault = Some(fault);
            return Err(io::ErrorKind::Other.into());
        }
        if self.count.is_multiple_of(self.per_seek_point) {
            self.seek_offsets.push(self.bytes);
        }
        self.count += 1;
        self.bytes += bytes.len() as u64;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}
