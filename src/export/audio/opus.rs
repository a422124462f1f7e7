//! Opus files: libopus's packets in Ogg pages, as RFC 7845 lays them out.

use std::io::Write;

use ogg::{PacketWriteEndInfo, PacketWriter};
use opus::{Application, Bitrate, Channels, Encoder};

use super::Blocks;
use super::tags::{Tags, bytes_of};
use crate::error::{Error, Result};

const RATE_HZ: u32 = 48_000;
/// 20 ms.
const PACKET_SAMPLES: usize = 960;
/// A page a second keeps seeks quick.
const PACKETS_PER_PAGE: u64 = 50;
/// What libopus advises allowing.
const MAX_PACKET_BYTES: usize = 4000;
/// In bits a second. Above the encoder's defaults, since square waves and 8-bit noise are hard on it.
const MONO_BITRATE: i32 = 96_000;
const STEREO_BITRATE: i32 = 160_000;

fn refused(error: opus::Error) -> Error {
    Error::request(error).during("the Opus encoder refused")
}

pub(super) fn write(
    blocks: &mut Blocks<'_, '_>,
    tags: &Tags<'_>,
    out: &mut dyn Write,
) -> Result<()> {
    let channels = blocks.renderer.channels();
    let (layout, bitrate) = match channels {
        1 => (Channels::Mono, MONO_BITRATE),
        _ => (Channels::Stereo, STEREO_BITRATE),
    };
    let mut encoder = Encoder::new(RATE_HZ, layout, Application::Audio).map_err(refused)?;
    encoder.set_bitrate(Bitrate::Bits(bitrate)).map_err(refused)?;
    encoder.set_vbr_constraint(false).map_err(refused)?;
    let delay = encoder.get_lookahead().map_err(refused)? as u16;

    let serial = tags.ogg_serial();
    let mut pages = PacketWriter::new(out);
    let comments = [b"OpusTags", &*bytes_of(&tags.ogg_comments())?].concat();
    for header in [identification(channels as u8, delay), comments] {
        pages.write_packet(header, serial, PacketWriteEndInfo::EndPage, 0)?;
    }

    let end = u64::from(delay) + blocks.renderer.total_samples();
    let mut stream = Stream { encoder, pages, serial, packets: 0, end };
    let packet_len = PACKET_SAMPLES * channels;
    let mut waiting = Vec::new();
    blocks.for_each(|block| {
        waiting.extend_from_slice(block);
        while waiting.len() >= packet_len {
            stream.add(&waiting[..packet_len])?;
            waiting.drain(..packet_len);
        }
        Ok(())
    })?;
    // Silence pushes out what the encoder's delay holds back.
    while stream.position() < end {
        waiting.resize(packet_len, 0.0);
        stream.add(&waiting)?;
        waiting.clear();
    }
    Ok(())
}

fn identification(channels: u8, delay: u16) -> Vec<u8> {
    const VERSION: u8 = 1;
    const NO_GAIN: [u8; 2] = [0, 0];
    const MONO_OR_STEREO: u8 = 0;
    let mut header = b"OpusHead".to_vec();
    header.extend([VERSION, channels]);
    header.extend(delay.to_le_bytes());
    header.extend(RATE_HZ.to_le_bytes());
    header.extend(NO_GAIN);
    header.push(MONO_OR_STEREO);
    header
}

struct Stream<'a> {
    encoder: Encoder,
    pages: PacketWriter<'static, &'a mut dyn Write>,
    serial: u32,
    packets: u64,
    /// The position at which players cut the last packet, so that the length is exact.
    end: u64,
}

impl Stream<'_> {
    fn position(&self) -> u64 {
        self.packets * PACKET_SAMPLES as u64
    }

    fn add(&mut self, samples: &[f32]) -> Result<()> {
        let packet = self.encoder.encode_vec_float(samples, MAX_PACKET_BYTES).map_err(refused)?;
        self.packets += 1;
        let then = if self.position() >= self.end {
            PacketWriteEndInfo::EndStream
        } else if self.packets.is_multiple_of(PACKETS_PER_PAGE) {
            PacketWriteEndInfo::EndPage
        } else {
            PacketWriteEndInfo::NormalPacket
        };
        let position = self.position().min(self.end);
        Ok(self.pages.write_packet(packet, self.serial, then, position)?)
    }
}
