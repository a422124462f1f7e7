//! The same music at full quality: floating point, band-limited, in stereo and without clicks.
//!
//! [`voice`] follows the engine, [`tape`] lays out what each voice reads, and [`resample`] brings that
//! to the output rate. The sum passes through [`reverb`], [`lowpass`] and a limiter.

pub(super) mod filters;
mod lowpass;
mod options;
mod ramp;
mod resample;
mod reverb;
mod stereo;
mod tape;
mod unlimited;
mod voice;

use std::ops::RangeInclusive;

pub use options::{Interpolation, StudioOptions};
pub(crate) use unlimited::{Sides, UnlimitedMixer, first_sample};
pub(crate) use voice::Drift;

use super::Limiter;
use crate::engine::{Engine, Frame};
use crate::error::Result;

pub(crate) const RATES_HZ: RangeInclusive<u32> = 8000..=192_000;

/// Mixes what the driver plays in floating point, straight at the output rate.
///
/// Give it every frame of one engine in turn. It can start anywhere in a song, and then lacks only
/// the echoes of what came before. A clone made together with the engine's is a saved state.
#[derive(Debug, Clone)]
pub struct StudioMixer {
    mixer: UnlimitedMixer,
    limiter: Limiter<2>,
    out: Vec<f32>,
}

impl StudioMixer {
    /// A mixer for `engine`'s frames, on the fastest instructions that this processor has.
    ///
    /// # Errors
    /// If the rate is not from 8000 to 192000 Hz or the stereo width not from 0 to 1.
    pub fn new(engine: &Engine, rate_hz: u32, options: StudioOptions) -> Result<Self> {
        let mixer = UnlimitedMixer::new(engine, rate_hz, options)?;
        let longest = unlimited::longest_frame(rate_hz);
        let mut limiter = Limiter::new(rate_hz, longest, 1.0);
        limiter.start_at(first_sample(engine.frames_played(), rate_hz));
        Ok(Self { mixer, limiter, out: vec![0.0; 2 * longest] })
    }

    /// The samples on each side by which the sound comes late, as the limiter looks ahead: 2.3 ms.
    pub fn latency(&self) -> usize {
        self.limiter.latency()
    }

    /// Mixes one frame into left and right samples in turn, which stay between -1 and 1.
    ///
    /// Frame `f` ends before sample `(f + 1) * rate * 280896 / 2^24`, rounded down, so lengths differ
    /// by one. It allocates only when the driver has started up again.
    pub fn mix(&mut self, frame: Frame<'_>) -> &[f32] {
        let sides = self.mixer.mix(frame).whole.map(|side| &*side);
        let out = &mut self.out[..2 * sides[0].len()];
        self.limiter.run(sides, None, out);
        out
    }
}
