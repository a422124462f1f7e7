//! Either mixer, as a source of samples at the output's rate.

use super::resample::Converter;
use super::seek::Checkpoints;
use super::take::Take;
use super::{MixerKind, Rate, RenderOptions, Streams};
use crate::engine::{Engine, Frame};
use crate::error::Result;
use crate::mixer::{ExactMixer, StudioMixer};

/// Enough to fill a resampler's filter.
const EXACT_WARM_UP: u64 = 2;
/// Enough for the reverb to have most of what it would have had.
const STUDIO_WARM_UP: u64 = 120;

#[derive(Debug)]
pub(super) enum Sound {
    Exact(Box<Exact>),
    Studio(Box<Studio>),
}

#[derive(Debug)]
pub(super) struct Exact {
    mixer: ExactMixer,
    rate: f64,
    streams: Streams,
    /// Carries the second stream when that is wanted alone.
    music: Converter,
    effects: Option<Converter>,
}

#[derive(Debug)]
pub(super) struct Studio {
    mixer: StudioMixer,
    /// One that has heard nothing, to start from after a seek.
    fresh: StudioMixer,
    rate: u32,
    /// The values that the mixer's look-ahead puts before the first real one.
    to_drop: usize,
}

impl Sound {
    pub(super) fn new(
        engine: &Engine,
        options: &RenderOptions,
        effects_may_play: bool,
    ) -> Result<Self> {
        let first = options.streams.rate(engine)?;
        let rate = match options.rate {
            Rate::Native => first.hardware_hz(),
            Rate::Hz(hz) => hz.into(),
        };
        Ok(match options.mixer {
            MixerKind::Cartridge => {
                return Err(crate::Error::request("there is no driver code to run"));
            }
            MixerKind::Exact => {
                let fx_rate = engine
                    .fx_rate()
                    .filter(|_| effects_may_play && options.streams == Streams::Both);
                let effects = fx_rate.map(|from| Converter::new(from, rate)).transpose()?;
                let (mixer, music) = (ExactMixer::new(engine)?, Converter::new(first, rate)?);
                Self::Exact(Box::new(Exact {
                    mixer,
                    rate,
                    streams: options.streams,
                    music,
                    effects,
                }))
            }
            MixerKind::Studio => {
                let rate = (rate.round() as u32).max(*Rate::RANGE.start());
                let mut mixer = StudioMixer::new(engine, rate, options.studio)?;
                options.stem.into_iter().for_each(|stem| mixer.isolate(stem));
                Self::Studio(Box::new(Studio { fresh: mixer.clone(), mixer, rate, to_drop: 0 }))
            }
        })
    }

    pub(super) fn rate(&self) -> f64 {
        match self {
            Self::Exact(exact) => exact.rate,
            Self::Studio(studio) => studio.rate.into(),
        }
    }

    pub(super) fn channels(&self) -> usize {
        match self {
            Self::Exact(_) => 1,
            Self::Studio(_) => 2,
        }
    }

    /// How many frames before the first that is heard [`Self::resume`] should be asked for.
    pub(super) fn warm_up_frames(&self) -> u64 {
        match self {
            Self::Exact(_) => EXACT_WARM_UP,
            Self::Studio(_) => STUDIO_WARM_UP,
        }
    }

    /// Makes ready to mix from `frame` on, and gives the performance at that point.
    pub(super) fn resume(
        &mut self,
        checkpoints: &Checkpoints,
        frame: u64,
        muted_channels: u32,
    ) -> Take {
        match self {
            Self::Exact(exact) => {
                let (take, mixer) = checkpoints.mixed_to(frame, muted_channels);
                exact.mixer = mixer;
                exact.music.reset();
                exact.effects.iter_mut().for_each(Converter::reset);
                take
            }
            Self::Studio(studio) => {
                studio.mixer = studio.fresh.clone();
                studio.to_drop = 2 * studio.mixer.latency();
                checkpoints.take_at(frame, muted_channels)
            }
        }
    }

    /// Replaces `out` by the samples that this frame completes.
    pub(super) fn mix(&mut self, frame: Frame<'_>, out: &mut Vec<f32>) {
        out.clear();
        match self {
            Self::Exact(exact) => exact.mix(frame, out),
            Self::Studio(studio) => {
                let values = studio.mixer.mix(frame);
                let dropped = studio.to_drop.min(values.len());
                out.extend_from_slice(&values[dropped..]);
                studio.to_drop -= dropped;
            }
        }
    }
}

impl Exact {
    fn mix(&mut self, frame: Frame<'_>, out: &mut Vec<f32>) {
        let mixed = self.mixer.mix(frame);
        self.music.push(self.streams.bytes(mixed));
        let Some((effects, bytes)) = self.effects.as_mut().zip(mixed.effects) else {
            return std::mem::swap(out, &mut self.music.output);
        };
        effects.push(bytes);
        let both = self.music.output.len().min(effects.output.len());
        let pairs = self.music.output.drain(..both).zip(effects.output.drain(..both));
        out.extend(pairs.map(|(music, effect)| music + effect));
    }
}
