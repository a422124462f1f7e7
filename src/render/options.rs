//! What can be chosen about a rendering.

use std::fmt;
use std::ops::RangeInclusive;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::SharedCartridge;
use crate::cue::Cue;
use crate::error::{Error, Result};
use crate::mixer::{Mixed, Stem, StudioOptions, studio};

const DEFAULT_FADE: Duration = Duration::from_secs(10);

/// Which mixer makes the sound.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum MixerKind {
    /// The console's own sound: 8 bits, mono, without interpolation.
    #[default]
    Exact,
    /// The same music at full quality, in stereo.
    Studio,
    /// The game's own driver, run as code: see [`RenderOptions::cartridge`].
    Cartridge,
}

impl MixerKind {
    /// Every kind, the default first.
    pub(crate) const ALL: [Self; 3] = [Self::Exact, Self::Studio, Self::Cartridge];
}

impl fmt::Display for MixerKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Exact => "exact",
            Self::Studio => "studio",
            Self::Cartridge => "cartridge",
        })
    }
}

/// The output's sample rate.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Rate {
    /// The driver's own, so that the exact mix is not resampled.
    Native,
    /// Within [`Rate::RANGE`].
    Hz(u32),
}

impl Rate {
    /// The rates that can be asked for.
    pub const RANGE: RangeInclusive<u32> = studio::RATES_HZ;
}

/// What happens after the last pass of a song that loops. One that stops always rings out.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
#[non_exhaustive]
pub enum Ending {
    /// A fade, except that a jingle, or a song whose loop has no notes, plays once and rings out.
    #[default]
    Auto,
    /// The song plays on under a fade.
    Fade,
    /// The song stops, and its last notes ring out.
    Stop,
    /// One pass, and just enough of the next for a seamless loop: see
    /// [`Renderer::loop_samples`](super::Renderer::loop_samples).
    LoopPoints,
}

/// A fixed length, counted from [`RenderOptions::start`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Length {
    /// It includes the fade.
    Time(Duration),
    /// Video frames, just as the driver plays them: nothing rings out, and nothing fades unasked.
    Frames(u64),
}

impl Length {
    /// As long as anything may be, for playing a song until told to stop.
    pub const LONGEST: Self = Self::Frames(Cue::MAX_FRAMES);
}

/// Which of the driver's streams to render. From GAX 2.3 there is a second when effects have their own rate.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
#[non_exhaustive]
pub enum Streams {
    /// Their sum, as the hardware plays it. Raw bytes cannot be summed, and give the first.
    #[default]
    Both,
    /// The first alone.
    Music,
    /// The second alone. For [`Rate::Native`] it has its own rate.
    Effects,
}

impl Streams {
    /// The length of what [`Self::bytes`] picks, given those of the first and the second stream.
    pub(super) fn frame_len(self, (first, second): (usize, Option<usize>)) -> Result<usize> {
        if self != Self::Effects {
            return Ok(first);
        }
        second.ok_or_else(|| {
            Error::request("there is no second stream: the effects are mixed at the music's rate")
        })
    }

    pub(super) fn bytes(self, mixed: Mixed<'_>) -> &[i8] {
        match mixed.effects {
            Some(effects) if self == Self::Effects => effects,
            _ => mixed.music,
        }
    }
}

/// How to render. The default is the exact mix at 48 kHz: two passes and a fade.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct RenderOptions {
    /// Which mixer makes the sound.
    pub mixer: MixerKind,
    /// Whether the user asked for that mixer. If not, a song that needs another may get it.
    pub mixer_is_chosen: bool,
    /// For [`MixerKind::Cartridge`].
    pub cartridge: Option<SharedCartridge>,
    /// For [`MixerKind::Studio`].
    pub studio: StudioOptions,
    /// The output's sample rate.
    pub rate: Rate,
    /// Passes before the ending, at least 1. The intro is played once.
    pub loops: u32,
    /// What follows them.
    pub ending: Ending,
    /// Overrides the length that passes and ending give, and that of the cue.
    pub length: Option<Length>,
    /// By default [`Self::usual_fade`], or for a [`Length::Time`] a tenth of it, up to 10 seconds.
    pub fade: Option<Duration>,
    /// The fade after the last pass, where neither the caller nor the song has one of its own.
    pub usual_fade: Duration,
    /// Counted from [`Self::start`].
    pub fade_in: Duration,
    /// How much of the beginning to leave out.
    pub start: Duration,
    /// What every sample is multiplied by. Peaks that would then reach full scale are limited.
    pub gain: f32,
    /// A bit for each channel to silence, channel 0 being the lowest.
    pub muted_channels: u32,
    /// Render only this part. Not for [`MixerKind::Cartridge`].
    pub stem: Option<Stem>,
    /// Not for [`MixerKind::Studio`].
    pub streams: Streams,
    /// The share of their usual height to which peaks are limited.
    pub(crate) ceiling: f32,
}

impl Default for RenderOptions {
    fn default() -> Self {
        Self {
            mixer: MixerKind::default(),
            mixer_is_chosen: false,
            cartridge: None,
            studio: StudioOptions::default(),
            rate: Rate::Hz(48_000),
            loops: 2,
            ending: Ending::default(),
            length: None,
            fade: None,
            usual_fade: DEFAULT_FADE,
            fade_in: Duration::ZERO,
            start: Duration::ZERO,
            gain: 1.0,
            muted_channels: 0,
            stem: None,
            streams: Streams::default(),
            ceiling: 1.0,
        }
    }
}

impl RenderOptions {
    /// The fade at the end of a rendering that is to last for `time`.
    pub(crate) fn fade_within(&self, time: Duration) -> Duration {
        self.fade.unwrap_or(DEFAULT_FADE.min(time / 10))
    }

    pub(crate) fn is_studio(&self) -> bool {
        self.mixer == MixerKind::Studio
    }

    pub(crate) fn is_muted(&self, channel: u8) -> bool {
        self.muted_channels.unbounded_shr(channel.into()) & 1 == 1
    }

    pub(crate) fn check(&self) -> Result<()> {
        let (lowest, highest) = Rate::RANGE.into_inner();
        let cut_into = !self.start.is_zero() || !self.fade_in.is_zero() || self.length.is_some();
        let fault = match self.rate {
            Rate::Hz(hz) if !Rate::RANGE.contains(&hz) => {
                format!("the rate must be from {lowest} to {highest} Hz, not {hz}")
            }
            _ if self.streams != Streams::Both && self.is_studio() => {
                "the studio mixer has no second stream".into()
            }
            _ if self.loops == 0 => "the number of loops must be at least 1".into(),
            _ if !self.gain.is_finite() => format!("the gain must be a number, not {}", self.gain),
            _ if self.ending == Ending::LoopPoints && cut_into => {
                "loop points do not go with a start, a fade-in or a length".into()
            }
            _ => return Ok(()),
        };
        Err(Error::request(fault))
    }
}
