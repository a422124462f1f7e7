//! Recordings as samples: tuned, brought down to the mixing rate, and cut to 8 bits.

use rubato::audioadapter_buffers::direct::InterleavedSlice;
use rubato::{
    Async, FixedAsync, Resampler, SincInterpolationParameters, SincInterpolationType,
    WindowFunction,
};

use crate::error::{Error, Result};
use crate::gax::write::MAX_SAMPLE_LEN;
use crate::gax::{Note, Pitch, Wave};
use crate::wav::{self, Sampler};

/// C-4, at which a WAV file plays at its own rate unless it names another root.
pub(crate) const MIDDLE_C: Note = Note(50);
/// MIDI's number for a note, less GAX's.
const MIDI_OFFSET: u8 = 10;
/// The highest note that a `smpl` chunk can name.
pub(super) const MAX_ROOT: Note = Note(127 - MIDI_OFFSET);
/// A file this short is a few cycles of a wave, which plays best with all its detail.
pub(crate) const MAX_CYCLE_FRAMES: usize = 2048;
const FILTER_LEN: usize = 256;

/// A loop in frames, as a bank's file may have it. Its end is exclusive.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Loop {
    pub(crate) low: i32,
    pub(crate) high: i32,
    pub(crate) ping_pong: bool,
}

impl Loop {
    pub(super) fn is_inside(self, len: usize) -> bool {
        0 <= self.low && self.low < self.high && self.high as usize <= len
    }
}

/// What a recording says about playing it.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Tuning {
    /// Frames in a second.
    rate: u32,
    /// The note that was recorded.
    pub(super) root: Note,
    /// How far above that note, in semitones.
    fraction: f64,
    pub(super) looped: Option<Loop>,
    /// The stored bytes for each frame.
    pub(crate) scale: f64,
}

impl Tuning {
    pub(crate) fn new(rate: u32, root: Note, looped: Option<Loop>) -> Self {
        Self { rate, root, fraction: 0.0, looped, scale: 1.0 }
    }

    /// At the driver's own rate for C-4.
    pub(super) fn neutral() -> Self {
        Self::new(MIDDLE_C.pitch().sample_rate().round() as u32, MIDDLE_C, None)
    }

    /// The wave's tune at which `root` plays the recording at its own speed.
    pub(crate) fn tune(&self, root: Note) -> i32 {
        let octaves = (f64::from(self.rate) * self.scale / root.pitch().sample_rate()).log2();
        ((12.0 * octaves - self.fraction) * f64::from(Pitch::SEMITONE)).round() as i32
    }

    /// A count of the recording's frames, in stored bytes.
    pub(crate) fn bytes(&self, frames: i32) -> i32 {
        (f64::from(frames) * self.scale).round() as i32
    }

    pub(crate) fn set_loop(&self, wave: &mut Wave, looped: Loop) {
        wave.ping_pong = looped.ping_pong;
        wave.low = self.bytes(looped.low);
        // Rounding the length, not the end, keeps a short loop in tune.
        wave.high = wave.low.wrapping_add(self.bytes(looped.high.wrapping_sub(looped.low)));
    }
}

/// A WAV file, converted.
pub(super) struct Recording {
    pub(super) pcm: Vec<i8>,
    pub(super) tuning: Tuning,
    frames: usize,
    /// Whether it looks as [`write`] left it, so that it is the game's own sample.
    is_as_unpacked: bool,
}

impl Recording {
    /// Says so if the last written loop, which ends at frame `end`, was meant for another recording.
    pub(super) fn doubt_about_loop(&self, end: i32) -> Option<String> {
        let (end, frames) = (usize::try_from(end).ok()?, self.frames);
        let found = if self.is_as_unpacked {
            return None;
        } else if end > frames {
            format!("the loop ends after the {frames} frames of the WAV file")
        } else if end < frames - frames / 10 {
            format!("the loop leaves {} of the WAV file's {frames} frames unheard", frames - end)
        } else {
            return None;
        };
        Some(found + "; if the recording is new, correct or remove `loop` and `start`")
    }
}

/// Converts a WAV file. One that is not 8-bit mono already is brought down to about `max_rate`.
/// `looped` stands for its own loop.
pub(super) fn read(file: &[u8], max_rate: u32, looped: Option<Loop>) -> Result<Recording> {
    let sound = wav::read(file)?;
    let own_loop = sound.looped.map(|it| Loop {
        low: it.frames.start as i32,
        high: it.frames.end as i32,
        ping_pong: it.ping_pong,
    });
    let mut tuning = Tuning::new(sound.rate, MIDDLE_C, own_loop);
    if let Some(midi) = sound.root_note {
        tuning.root = Note(midi as u8 - MIDI_OFFSET);
        tuning.fraction = midi.fract();
    }
    let frames = sound.frames.len();
    let is_kept = sound.is_8_bit_mono || sound.rate <= max_rate || frames <= MAX_CYCLE_FRAMES;
    let scale = if is_kept { 1.0 } else { f64::from(max_rate) / f64::from(sound.rate) };
    let pcm = convert(sound.frames, scale, looped.or(own_loop), &mut tuning)?;
    let is_as_unpacked = sound.is_8_bit_mono && sound.root_note.is_some();
    Ok(Recording { pcm, tuning, frames, is_as_unpacked })
}

/// Resamples by about `scale`, so that `looped` stays a whole number of bytes long and so in tune.
/// The exact scale goes into `tuning`.
pub(crate) fn convert(
    mut frames: Vec<f32>,
    scale: f64,
    looped: Option<Loop>,
    tuning: &mut Tuning,
) -> Result<Vec<i8>> {
    let looped = looped.filter(|it| it.is_inside(frames.len()));
    let loop_len = looped.map(|it| f64::from(it.high - it.low));
    tuning.scale = loop_len.map_or(scale, |len| (len * scale).round().max(1.0) / len);
    let len = (tuning.bytes(frames.len() as i32) as usize).max(frames.len().min(1));
    if len > MAX_SAMPLE_LEN {
        let message =
            format!("its {len} bytes are over the limit of {MAX_SAMPLE_LEN} for a sample");
        return Err(Error::limit(message));
    }
    if tuning.scale != 1.0 {
        let mut resampled = resample(&frames, tuning.scale)?;
        resampled.resize(len, 0.0);
        if let Some(looped) = looped {
            let start = tuning.bytes(looped.low) as usize;
            let cycle = resample_loop(&frames, looped, tuning)?;
            resampled.resize(len.max(start + cycle.len()), 0.0);
            resampled[start..start + cycle.len()].copy_from_slice(&cycle);
        }
        frames = resampled;
    }
    Ok(frames.iter().map(|value| (value * 128.0).round() as i8).collect())
}

/// At either end of a loop the filter must see what the player hears there, or the loop clicks.
fn resample_loop(frames: &[f32], looped: Loop, tuning: &Tuning) -> Result<Vec<f32>> {
    let cycle = &frames[looped.low as usize..looped.high as usize];
    let heard_at = |position: isize| {
        let (pass, at) =
            (position.div_euclid(cycle.len() as isize), position.rem_euclid(cycle.len() as isize));
        let is_backwards = looped.ping_pong && pass % 2 != 0;
        cycle[if is_backwards { cycle.len() - 1 - at as usize } else { at as usize }]
    };
    // Whole passes, so that the loop starts on a whole byte.
    let lead = FILTER_LEN.next_multiple_of(cycle.len());
    let heard: Vec<_> = (-(lead as isize)..(cycle.len() + lead) as isize).map(heard_at).collect();
    let resampled = resample(&heard, tuning.scale)?;
    let (skipped, len) = (tuning.bytes(lead as i32), tuning.bytes(cycle.len() as i32));
    Ok(resampled.into_iter().skip(skipped as usize).take(len as usize).collect())
}

fn resample(frames: &[f32], scale: f64) -> Result<Vec<f32>> {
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
    let input = InterleavedSlice::new(frames, 1, frames.len()).map_err(|error| failed(&error))?;
    let output =
        resampler.process_all(&input, frames.len(), None).map_err(|error| failed(&error))?;
    Ok(output.take_data())
}

/// An 8-bit mono file, which [`read`] takes as it is.
pub(super) fn write(pcm: &[i8], tuning: &Tuning) -> Vec<u8> {
    let looped = tuning
        .looped
        .map(|it| wav::Loop { frames: it.low as u32..it.high as u32, ping_pong: it.ping_pong });
    let root_note = (tuning.root.0 + MIDI_OFFSET).into();
    wav::mono(pcm, tuning.rate, Some(&Sampler { root_note, looped }))
}
