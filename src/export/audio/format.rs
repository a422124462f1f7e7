//! The kinds of audio file, and what each can hold.

use std::fmt;
use std::path::Path;

use crate::error::{Error, Result};
use crate::render::Rate;

const OPUS_RATES: &[u32] = &[48_000];
const MP3_RATES: &[u32] = &[8000, 11_025, 12_000, 16_000, 22_050, 24_000, 32_000, 44_100, 48_000];

/// A kind of audio file. Each that needs an encoder has a cargo feature of its name.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
#[non_exhaustive]
pub enum Format {
    /// Up to 4 GiB.
    #[default]
    Wav,
    /// At 16 or 24 bits.
    Flac,
    /// In Ogg, at 48 kHz.
    Opus,
    /// In Ogg.
    Vorbis,
    /// At the usual rates from 8 to 48 kHz.
    Mp3,
    /// No header: the driver's signed bytes at its own rate, as
    /// [`RawRenderer`](crate::render::RawRenderer) gives them.
    S8,
}

impl Format {
    /// Those that this build can write.
    pub(crate) const ALL: &[Self] = &[
        Self::Wav,
        #[cfg(feature = "flac")]
        Self::Flac,
        #[cfg(feature = "opus")]
        Self::Opus,
        #[cfg(feature = "vorbis")]
        Self::Vorbis,
        #[cfg(feature = "mp3")]
        Self::Mp3,
        Self::S8,
    ];

    /// The format that a file name's extension stands for.
    pub fn of_path(path: &Path) -> Option<Self> {
        let known = [Self::Wav, Self::Flac, Self::Vorbis, Self::Opus, Self::Mp3, Self::S8];
        let extension = path.extension()?;
        let fits = |name: &&str| extension.eq_ignore_ascii_case(name);
        known.into_iter().find(|format| format.extensions().iter().any(fits))
    }

    /// The usual one, without the dot.
    pub fn extension(self) -> &'static str {
        self.extensions()[0]
    }

    /// All that such a file may have.
    pub(crate) fn extensions(self) -> &'static [&'static str] {
        match self {
            Self::Wav => &["wav"],
            Self::Flac => &["flac"],
            Self::Opus => &["opus", "ogg", "oga"],
            Self::Vorbis => &["ogg", "oga"],
            Self::Mp3 => &["mp3"],
            Self::S8 => &["s8"],
        }
    }

    pub(crate) fn is_lossy(self) -> bool {
        matches!(self, Self::Opus | Self::Vorbis | Self::Mp3)
    }

    /// Fails if such a file cannot hold such samples.
    pub(crate) fn check(self, depth: Depth, rate: Rate) -> Result<()> {
        if !Self::ALL.contains(&self) {
            return Err(Error::unsupported(format!("this build has no {self} encoder")));
        }
        if self == Self::Flac && depth == Depth::Float32 {
            return Err(Error::request("FLAC holds 16 or 24 bits; 32 need WAV"));
        }
        let rates = match self {
            Self::Opus => OPUS_RATES,
            Self::Mp3 => MP3_RATES,
            _ => return Ok(()),
        };
        if matches!(rate, Rate::Hz(hz) if rates.contains(&hz)) {
            return Ok(());
        }
        let rates: Vec<_> = rates.iter().map(u32::to_string).collect();
        Err(Error::request(format!("{self} is written only at {} Hz", rates.join(", "))))
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Wav => "WAV",
            Self::Flac => "FLAC",
            Self::Opus => "Opus",
            Self::Vorbis => "Ogg Vorbis",
            Self::Mp3 => "MP3",
            Self::S8 => "s8",
        })
    }
}

/// How a WAV or FLAC file stores each sample.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
#[non_exhaustive]
pub enum Depth {
    /// Enough for the exact mix, which has 8 bits.
    #[default]
    Int16,
    /// For further processing.
    Int24,
    /// WAV only.
    Float32,
}

// Both round without dither, since the samples' own 8-bit noise is far above the last bit. A
// renderer's values are at least -1 and below 1, so nothing needs clamping. Adding a number whose
// last bit is worth one step rounds in vectors on any processor, which `round` and `as` do not.

#[inline]
pub(super) fn to_16_bits(value: f32) -> i16 {
    const ROUNDER: f32 = 1.5 * (1 << (23 - 15)) as f32;
    (value + ROUNDER).to_bits() as i16
}

#[inline]
pub(super) fn to_24_bits(value: f32) -> i32 {
    const ROUNDER: f64 = 1.5 * (1 << (52 - 23)) as f64;
    (f64::from(value) + ROUNDER).to_bits() as i32
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn samples_go_to_the_nearest_step() {
        for value in [-1.0, -0.995, -0.300_01, -1e-9, 0.0, 2e-5, 0.123_456, 127.0 / 128.0, 0.995] {
            assert_eq!(to_16_bits(value), (value * 32_768.0).round_ties_even() as i16);
            assert_eq!(to_24_bits(value), (value * 8_388_608.0).round_ties_even() as i32);
        }
    }
}
