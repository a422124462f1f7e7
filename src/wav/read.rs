//! Reading samples as editors, recorders and pipes leave them.

use super::{EXTENSIBLE, FLOAT, INTEGER, Loop};
use crate::error::{Error, Result};
use crate::image::Record;

/// Twice what any recorder uses.
const MAX_RATE: u32 = 768_000;
/// The 64-bit forms, which recorders use whatever the size, differ only in a `ds64` chunk.
const SIGNATURES: [&[u8; 4]; 3] = [b"RIFF", b"RF64", b"BW64"];
const HEADER_LEN: usize = 12;

/// What a WAV file holds.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Sound {
    pub(crate) rate: u32,
    /// The mean of the channels, from -1 to 1.
    pub(crate) frames: Vec<f32>,
    pub(crate) is_8_bit_mono: bool,
    /// The MIDI note that was recorded, with its fraction.
    pub(crate) root_note: Option<f64>,
    /// It lies inside the frames.
    pub(crate) looped: Option<Loop>,
}

/// Reads a whole file of integer or floating-point samples.
pub(crate) fn read(file: &[u8]) -> Result<Sound> {
    let is_wav = SIGNATURES.iter().any(|signature| file.starts_with(*signature))
        && file.get(8..HEADER_LEN) == Some(b"WAVE");
    if !is_wav {
        return Err(not_wav(file));
    }
    let chunks = Chunks::of(&file[HEADER_LEN..]);
    let format = Format::parse(chunks.format.unwrap_or_default())?;
    let data = chunks.data.ok_or_else(|| Error::malformed("the WAV file has no data"))?;
    let frames = format.mono(data);
    let sampler = chunks.sampler.unwrap_or_default();
    Ok(Sound {
        rate: format.rate,
        is_8_bit_mono: format.channels * format.stored_len == 1,
        root_note: root_note(sampler),
        looped: first_loop(sampler, frames.len()),
        frames,
    })
}

fn not_wav(file: &[u8]) -> Error {
    match infer::get(file) {
        Some(kind) => {
            let kind = kind.extension().to_uppercase();
            Error::malformed(format!("expected a WAV file, but this is {kind}; save it as WAV"))
        }
        None => Error::malformed("expected a WAV file"),
    }
}

/// The body of the first chunk of each kind that matters.
#[derive(Default)]
struct Chunks<'a> {
    format: Option<&'a [u8]>,
    data: Option<&'a [u8]>,
    sampler: Option<&'a [u8]>,
}

impl<'a> Chunks<'a> {
    fn of(mut rest: &'a [u8]) -> Self {
        let mut chunks = Self::default();
        let mut long_data_len = None;
        while let Some((head, after)) = rest.split_first_chunk::<8>() {
            let mut len = u64::from(Record(head).u32(4));
            if head.starts_with(b"data") {
                if len == u64::from(u32::MAX) {
                    len = long_data_len.unwrap_or(len);
                }
                // A recorder that was stopped short, or one on a pipe, never filled the size in.
                if len == 0 && !starts_with_chunk(after) {
                    len = u64::MAX;
                }
            }
            let (body, after) = after.split_at(len.min(after.len() as u64) as usize);
            match &head[..4] {
                b"fmt " => chunks.format = chunks.format.or(Some(body)),
                b"data" => chunks.data = chunks.data.or(Some(body)),
                b"smpl" => chunks.sampler = chunks.sampler.or(Some(body)),
                b"ds64" => long_data_len = data_len_in_ds64(body),
                _ => {}
            }
            // Not every program pads a chunk to an even length.
            let is_padded = body.len() % 2 == 1
                && after.first().is_some_and(|byte| !byte.is_ascii_alphabetic());
            rest = &after[usize::from(is_padded)..];
        }
        chunks
    }
}

fn data_len_in_ds64(body: &[u8]) -> Option<u64> {
    Some(u64::from_le_bytes(*body.get(8..)?.first_chunk()?))
}

fn starts_with_chunk(bytes: &[u8]) -> bool {
    let Some((head, body)) = bytes.split_first_chunk::<8>() else { return false };
    let is_named = head[..4].iter().all(|&byte| byte.is_ascii_alphanumeric() || byte == b' ');
    is_named && Record(head).u32(4) as usize <= body.len()
}

struct Format {
    is_float: bool,
    channels: usize,
    rate: u32,
    /// The bytes of a sample's value, and of its place in the file, which may be more.
    value_len: usize,
    stored_len: usize,
}

impl Format {
    fn parse(body: &[u8]) -> Result<Self> {
        let Some(head) = body.first_chunk::<16>().map(Record) else {
            return Err(Error::malformed("the WAV file does not say what format its sound has"));
        };
        let coding = match (head.u16(0), body.first_chunk::<26>()) {
            (EXTENSIBLE, Some(longer)) => Record(longer).u16(24),
            (coding, _) => coding,
        };
        let channels = usize::from(head.u16(2));
        let rate = head.u32(4);
        let frame_len = usize::from(head.u16(12));
        let value_len = usize::from(head.u16(14)).div_ceil(8);
        if !matches!((coding, value_len), (INTEGER, 1..=4) | (FLOAT, 4 | 8)) {
            return Err(Error::unsupported("the WAV file is compressed; save it as PCM"));
        }
        if channels == 0 || !(1..=MAX_RATE).contains(&rate) {
            return Err(Error::malformed(format!(
                "the WAV file has {channels} channels at {rate} Hz; \
                 expected 1 to {MAX_RATE} Hz, and a channel"
            )));
        }
        // Any other frame length that disagrees with the bits is a writer's slip.
        let stored_len = if value_len == 3 && frame_len == 4 * channels { 4 } else { value_len };
        Ok(Self { is_float: coding == FLOAT, channels, rate, value_len, stored_len })
    }

    fn mono(&self, data: &[u8]) -> Vec<f32> {
        // The standard puts a spare byte first and makes it 0. ALSA's recorder puts it last.
        let spare = self.stored_len - self.value_len;
        let mut samples = data.chunks_exact(self.stored_len);
        let starts_blank = samples.clone().all(|sample| sample[..spare].iter().all(|&it| it == 0));
        // Sound of 16 bits starts blank either way. A last byte that holds only a sign is the spare one.
        let ends_in_sound = samples.any(|sample| !matches!(sample.last(), Some(0 | 0xFF)));
        let skipped = if starts_blank && ends_in_sound { spare } else { 0 };
        let mean = |frame: &[u8]| {
            let samples = frame.chunks_exact(self.stored_len);
            let sum: f32 = samples.map(|it| self.value(&it[skipped..][..self.value_len])).sum();
            sum / self.channels as f32
        };
        data.chunks_exact(self.channels * self.stored_len).map(mean).collect()
    }

    fn value(&self, bytes: &[u8]) -> f32 {
        let mut top = [0; 8];
        top[8 - bytes.len()..].copy_from_slice(bytes);
        let bits = u64::from_le_bytes(top);
        let value = match (self.is_float, bytes.len()) {
            (true, 8) => f64::from_bits(bits) as f32,
            (true, _) => f32::from_bits((bits >> 32) as u32),
            (false, 1) => f32::from(bytes[0]) / 128.0 - 1.0,
            (false, _) => bits as i64 as f32 / i64::MAX as f32,
        };
        if value.is_nan() { 0.0 } else { value.clamp(-1.0, 1.0) }
    }
}

fn root_note(sampler: &[u8]) -> Option<f64> {
    let head = Record(sampler.first_chunk::<36>()?);
    let note = head.u32(12);
    let fraction = f64::from(head.u32(16)) / 2_f64.powi(32);
    // Programs that know no root write 0.
    (12..=127).contains(&note).then(|| f64::from(note) + fraction)
}

fn first_loop(sampler: &[u8], frames: usize) -> Option<Loop> {
    let head = Record(sampler.first_chunk::<60>()?);
    let has_loops = head.u32(28) > 0;
    let start = head.u32(44);
    // The end is inclusive, though some programs write the length of the file there.
    let end = head.u32(48).saturating_add(1).min(u32::try_from(frames).ok()?);
    (has_loops && start < end).then(|| Loop { frames: start..end, ping_pong: head.u32(40) == 1 })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::riff::chunk;
    use crate::wav::{Sampler, mono};

    const VALUES: [i32; 4] = [0, 0x12_3456, -0x65_4321, 0x7F_FFFF];

    fn format_24(frame_len: u8) -> Vec<u8> {
        chunk(b"fmt ", &[1, 0, 1, 0, 0x40, 0x1F, 0, 0, 0, 0, 0, 0, frame_len, 0, 24, 0])
    }

    fn packed() -> Vec<u8> {
        VALUES.iter().flat_map(|value| value.to_le_bytes()[..3].to_vec()).collect()
    }

    #[track_caller]
    fn assert_holds_the_values(signature: &[u8], parts: &[&[u8]]) {
        let file = [signature, b"\0\0\0\0WAVE", &parts.concat()].concat();
        assert_eq!(read(&file).unwrap().frames, VALUES.map(|value| value as f32 / 8_388_608.0));
    }

    #[test]
    fn three_bytes_in_four_are_found_at_either_end() {
        for shift in [0, 8] {
            let data = VALUES.map(|value| (value << shift).to_le_bytes());
            assert_holds_the_values(
                b"RIFF",
                &[&format_24(4), &chunk(b"data", data.as_flattened())],
            );
        }
    }

    #[test]
    fn sound_of_16_bits_before_a_spare_byte_keeps_its_level() {
        let data = [0x40_0000, -0x20_0000_i32].map(i32::to_le_bytes);
        let parts = [format_24(4), chunk(b"data", data.as_flattened())].concat();
        assert_eq!(read(&[b"RIFF\0\0\0\0WAVE", &parts[..]].concat()).unwrap().frames, [0.5, -0.25]);
    }

    #[test]
    fn a_size_that_was_never_filled_in_reaches_the_end_of_the_file() {
        for size in [0, u32::MAX, 0x7FFF_0000] {
            let size = size.to_le_bytes();
            assert_holds_the_values(b"RIFF", &[&format_24(3), b"data", &size, &packed()]);
        }
    }

    #[test]
    fn a_64_bit_file_takes_its_size_from_ds64() {
        let sizes = chunk(b"ds64", [0, 12, 4_u64].map(u64::to_le_bytes).as_flattened());
        let notes = chunk(b"LIST", b"INFO");
        let parts: [&[u8]; _] = [&sizes, &format_24(3), b"data\xFF\xFF\xFF\xFF", &packed(), &notes];
        assert_holds_the_values(b"RF64", &parts);
    }

    #[test]
    fn what_is_written_is_read_back_even_when_it_is_empty() {
        let looped = Some(Loop { frames: 1..3, ping_pong: true });
        let sampler = Sampler { root_note: 60.25, looped: looped.clone() };
        let sound = read(&mono(&[-128_i8, 0, 64], 8000, Some(&sampler))).unwrap();
        let frames = vec![-1.0, 0.0, 0.5];
        let root_note = Some(60.25);
        assert_eq!(sound, Sound { rate: 8000, frames, is_8_bit_mono: true, root_note, looped });
        assert!(read(&mono::<i16>(&[], 8000, Some(&sampler))).unwrap().frames.is_empty());
    }

    #[test]
    fn another_kind_of_file_is_named() {
        assert!(read(b"fLaC\0\0\0\x22").unwrap_err().to_string().contains("this is FLAC"));
    }
}
