//! WAV files as samples.
//!
//! The chunks are read here, since hound gives no access to `smpl`, and refuses 64-bit samples and
//! the sizes that a program leaves when it writes to a pipe.

use rubato::audioadapter_buffers::direct::InterleavedSlice;
use rubato::{
    Async, FixedAsync, Resampler, SincInterpolationParameters, SincInterpolationType,
    WindowFunction,
};

use super::notation::MIDDLE_C;
use crate::error::{Error, Result};
use crate::gax::write::MAX_SAMPLE_LEN;
use crate::gax::{Note, Pitch, Wave};
use crate::image::Record;
use crate::riff::{self, SamplerLoop};

const INTEGER: u16 = 1;
const FLOAT: u16 = 3;
const EXTENSIBLE: u16 = 0xFFFE;
/// MIDI's number for a note, less GAX's.
const MIDI_OFFSET: u8 = 10;
/// The highest note that a `smpl` chunk can name.
pub(super) const MAX_ROOT: Note = Note(127 - MIDI_OFFSET);
/// A file this short is a few cycles of a wave, which plays best with all its detail.
const MAX_CYCLE_FRAMES: usize = 2048;
/// Twice what any recorder uses.
const MAX_RATE: u32 = 768_000;
const FILTER_LEN: usize = 256;

/// A loop in frames. Its end is exclusive.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Loop {
    pub(super) low: i32,
    pub(super) high: i32,
    pub(super) ping_pong: bool,
}

/// What a WAV file says about playing it.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Tuning {
    /// Frames in a second.
    pub(super) rate: u32,
    /// The note that was recorded.
    pub(super) root: Note,
    /// How far above that note, in semitones.
    pub(super) fraction: f64,
    pub(super) looped: Option<Loop>,
    /// The stored bytes for each frame of the file.
    pub(super) scale: f64,
}

impl Tuning {
    pub(super) fn new(rate: u32, root: Note, looped: Option<Loop>) -> Self {
        Self { rate, root, fraction: 0.0, looped, scale: 1.0 }
    }

    /// The wave's tune at which `root` plays the recording at its own speed.
    pub(super) fn tune(&self, root: Note) -> i32 {
        let octaves = (f64::from(self.rate) * self.scale / root.pitch().sample_rate()).log2();
        ((12.0 * octaves - self.fraction) * f64::from(Pitch::SEMITONE)).round() as i32
    }

    /// A count of the file's frames, in stored bytes.
    pub(super) fn bytes(&self, frames: i32) -> i32 {
        (f64::from(frames) * self.scale).round() as i32
    }

    pub(super) fn set_loop(&self, wave: &mut Wave, looped: Loop) {
        wave.ping_pong = looped.ping_pong;
        wave.low = self.bytes(looped.low);
        // Rounding the length, not the end, keeps a short loop in tune.
        wave.high = wave.low.wrapping_add(self.bytes(looped.high.wrapping_sub(looped.low)));
    }
}

/// Converts a WAV file. One that is not 8-bit mono already is brought down to about `max_rate`,
/// so that `looped`, or else its own loop, stays a whole number of bytes long and so in tune.
pub(super) fn read(file: &[u8], max_rate: u32, looped: Option<Loop>) -> Result<(Vec<i8>, Tuning)> {
    let format = Format::of(file)?;
    let data = chunk(file, b"data").ok_or_else(|| Error::malformed("the WAV file has no data"))?;
    let mut frames = format.mono(data);
    let mut tuning = Tuning::new(format.rate, MIDDLE_C, None);
    read_smpl(chunk(file, b"smpl").unwrap_or_default(), frames.len(), &mut tuning);
    let looped = looped.or(tuning.looped).filter(|it| is_inside(it, frames.len()));
    if format.frame_len() > 1 && format.rate > max_rate && frames.len() > MAX_CYCLE_FRAMES {
        let scale = f64::from(max_rate) / f64::from(format.rate);
        let loop_len = looped.map(|it| f64::from(it.high - it.low));
        tuning.scale = loop_len.map_or(scale, |len| (len * scale).round().max(1.0) / len);
    }
    let len = tuning.bytes(frames.len() as i32) as usize;
    if len > MAX_SAMPLE_LEN {
        let message =
            format!("its {len} bytes are over the limit of {MAX_SAMPLE_LEN} for a sample");
        return Err(Error::limit(message));
    }
    if tuning.scale != 1.0 {
        frames = resample(frames, tuning.scale, looped)?;
        frames.resize(len, 0.0);
    }
    Ok((frames.iter().map(|value| (value * 128.0).round() as i8).collect(), tuning))
}

pub(super) fn is_inside(looped: &Loop, len: usize) -> bool {
    0 <= looped.low && looped.low < looped.high && looped.high as usize <= len
}

/// The body of the first chunk called `id`, or as much of it as there is: a program that writes to
/// a pipe cannot go back to fill in the size.
fn chunk<'a>(file: &'a [u8], id: &[u8; 4]) -> Option<&'a [u8]> {
    let mut rest = file.get(12..)?;
    loop {
        let (head, body) = rest.split_first_chunk::<8>()?;
        let len = body.len().min(Record(head).u32(4) as usize);
        if head.starts_with(id) {
            return Some(&body[..len]);
        }
        // Not every program pads a chunk to an even length.
        let padding = len % 2 == 1 && body.get(len).is_some_and(|byte| !byte.is_ascii_alphabetic());
        rest = &body[len + usize::from(padding)..];
    }
}

struct Format {
    is_float: bool,
    channels: usize,
    rate: u32,
    sample_len: usize,
}

impl Format {
    fn of(file: &[u8]) -> Result<Self> {
        let is_wav = file.starts_with(b"RIFF") && file.get(8..12) == Some(b"WAVE");
        let body = chunk(file, b"fmt ").filter(|_| is_wav).unwrap_or_default();
        let head = Record(
            body.first_chunk::<16>().ok_or_else(|| Error::malformed("expected a WAV file"))?,
        );
        let coding = match (head.u16(0), body.first_chunk::<26>()) {
            (EXTENSIBLE, Some(longer)) => Record(longer).u16(24),
            (coding, _) => coding,
        };
        let (channels, rate) = (usize::from(head.u16(2)), head.u32(4));
        let sample_len = usize::from(head.u16(14)).div_ceil(8);
        if !matches!((coding, sample_len), (INTEGER, 1..=4) | (FLOAT, 4 | 8)) {
            return Err(Error::unsupported("the WAV file is compressed; save it as PCM"));
        }
        if channels == 0 || !(1..=MAX_RATE).contains(&rate) {
            let found = format!("the WAV file has {channels} channels at {rate} Hz");
            return Err(Error::malformed(format!(
                "{found}; expected 1 to {MAX_RATE} Hz, and a channel"
            )));
        }
        Ok(Self { is_float: coding == FLOAT, channels, rate, sample_len })
    }

    fn frame_len(&self) -> usize {
        self.channels * self.sample_len
    }

    fn mono(&self, data: &[u8]) -> Vec<f32> {
        let sum =
            |frame: &[u8]| frame.chunks(self.sample_len).map(|it| self.value(it)).sum::<f32>();
        data.chunks_exact(self.frame_len()).map(|frame| sum(frame) / self.channels as f32).collect()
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

fn read_smpl(body: &[u8], frames: usize, tuning: &mut Tuning) {
    let Some(head) = body.first_chunk::<36>().map(Record) else { return };
    // Programs that know no root write 0.
    if let Ok(midi @ 12..=127) = u8::try_from(head.u32(12)) {
        tuning.root = Note(midi - MIDI_OFFSET);
        tuning.fraction = f64::from(head.u32(16)) / 2_f64.powi(32);
    }
    let first = body.first_chunk::<60>().map(Record).filter(|_| head.u32(28) > 0);
    // The end is inclusive, though some programs write the length of the file there.
    let looped = first.map(|it| Loop {
        low: it.i32(44),
        high: it.i32(48).saturating_add(1).min(frames as i32),
        ping_pong: it.u32(40) == 1,
    });
    tuning.looped = looped.filter(|it| is_inside(it, frames));
}

fn resample(mut frames: Vec<f32>, scale: f64, looped: Option<Loop>) -> Result<Vec<f32>> {
    // The filter should see what the player will hear next, or the loop clicks.
    if let Some(it) = looped.filter(|it| !it.ping_pong && it.high as usize == frames.len()) {
        for index in 0..FILTER_LEN {
            frames.push(frames[it.low as usize + index]);
        }
    }
    let failed =
        |error: &dyn std::fmt::Display| Error::malformed(format!("cannot resample: {error}"));
    let filter = SincInterpolationParameters {
        sinc_len: FILTER_LEN,
        f_cutoff: None,
        interpolation: SincInterpolationType::Linear,
        oversampling_factor: 64,
        window: WindowFunction::Blackman2,
    };
    let mut resampler = Async::<f32>::new_sinc(scale, 1.0, &filter, 1024, 1, FixedAsync::Input)
        .map_err(|error| failed(&error))?;
    let input = InterleavedSlice::new(&frames, 1, frames.len()).map_err(|error| failed(&error))?;
    Ok(resampler
        .process_all(&input, frames.len(), None)
        .map_err(|error| failed(&error))?
        .take_data())
}

/// An 8-bit mono file, which [`read`] takes as it is.
pub(super) fn write(pcm: &[i8], tuning: &Tuning) -> Vec<u8> {
    let words = |words: &[u32]| words.iter().flat_map(|it| it.to_le_bytes()).collect::<Vec<_>>();
    let pair = |low: u16, high: u16| u32::from(low) | u32::from(high) << 16;
    let format = words(&[pair(INTEGER, 1), tuning.rate, tuning.rate, pair(1, 8)]);
    let data: Vec<_> = pcm.iter().map(|&value| value as u8 ^ 0x80).collect();
    let looped = tuning
        .looped
        .map(|it| SamplerLoop { samples: it.low as u32..it.high as u32, ping_pong: it.ping_pong });
    let sampler = riff::sampler(tuning.rate, (tuning.root.0 + MIDI_OFFSET).into(), looped);
    let chunks = [riff::chunk(b"fmt ", &format), riff::chunk(b"data", &data), sampler];
    riff::chunk(b"RIFF", &[&b"WAVE"[..], &chunks.concat()].concat())
}
