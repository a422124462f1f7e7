//! Any mixer, as a source of finished samples at the output's rate.

use std::ops::Range;

use super::bytes::ByteMixer;
use super::master::{self, HEADROOM, Master};
use super::plan::reverb_decay;
use super::seek::Checkpoints;
use super::stream::{Stream, hardware_hz};
use super::take::Take;
use super::{Rate, RenderOptions, Streams};
use crate::engine::Engine;
use crate::error::Result;
use crate::gax::FRAMES_PER_SECOND;
use crate::mixer::DcBlocker;
use crate::mixer::studio::{self, Drift, Sides, UnlimitedMixer};

/// After a seek, the echoes that the studio mixer lacks are this far down.
const FORGOTTEN_DECIBELS: f64 = 100.0;
/// The frames that it mixes to get there. The least is for a cue that starts other songs.
const STUDIO_WARM_UP: Range<u64> = 120..3600;

#[derive(Debug)]
pub(super) enum Sound {
    Console(Box<Console>),
    Studio(Box<Studio>),
}

/// The sound of the console's bytes.
#[derive(Debug)]
pub(super) struct Console {
    mixer: ByteMixer,
    rate_hz: f64,
    streams: Streams,
    /// Carries the second stream when that is wanted alone.
    music: Stream,
    effects: Option<Stream>,
    /// Absent where the samples are the driver's own values.
    master: Option<Master<1>>,
}

#[derive(Debug)]
pub(super) struct Studio {
    mixer: UnlimitedMixer,
    /// One that has heard nothing, to start from after a seek.
    fresh: UnlimitedMixer,
    /// For the sides of the whole mix, and then for those of a stem.
    dc_blockers: [DcBlocker; 4],
    master: Master<2>,
    rate_hz: u32,
    warm_up_frames: u64,
}

/// The most samples of a channel that one frame completes.
pub(super) fn longest_frame(rate_hz: f64) -> usize {
    (rate_hz / FRAMES_PER_SECOND) as usize + 2
}

impl Sound {
    /// A second stream is mixed in only if `effects_may_play`.
    pub(super) fn new(
        engine: &Engine,
        mixer: &ByteMixer,
        options: &RenderOptions,
        effects_may_play: bool,
    ) -> Result<Self> {
        let frame_len = options.streams.frame_len(mixer.frame_lens())?;
        let rate_hz = match options.rate {
            Rate::Native => hardware_hz(frame_len),
            Rate::Hz(hz) => hz.into(),
        };
        if options.is_studio() {
            let rate_hz = (rate_hz.round() as u32).max(*Rate::RANGE.start());
            return Ok(Self::Studio(Box::new(Studio::new(engine, rate_hz, options)?)));
        }
        let effects = match mixer.frame_lens() {
            (_, Some(len)) if effects_may_play && options.streams == Streams::Both => {
                Some(Stream::new(len, rate_hz))
            }
            _ => None,
        };
        let may_overflow = effects.is_some() || !(0.0..=options.ceiling).contains(&options.gain);
        let drive = match options.rate {
            Rate::Hz(_) => Some(HEADROOM * master::boost(options)),
            Rate::Native if may_overflow => Some(master::boost(options)),
            Rate::Native => None,
        };
        Ok(Self::Console(Box::new(Console {
            mixer: mixer.clone(),
            rate_hz,
            streams: options.streams,
            music: Stream::new(frame_len, rate_hz),
            effects,
            master: drive.map(|drive| Master::new(rate_hz, longest_frame(rate_hz), drive)),
        })))
    }

    pub(super) fn rate_hz(&self) -> f64 {
        match self {
            Self::Console(console) => console.rate_hz,
            Self::Studio(studio) => studio.rate_hz.into(),
        }
    }

    pub(super) fn channels(&self) -> usize {
        match self {
            Self::Console(_) => 1,
            Self::Studio(_) => 2,
        }
    }

    /// What makes the console's bytes, unless this is the studio's sound.
    pub(super) fn byte_mixer(&mut self) -> Option<&mut ByteMixer> {
        match self {
            Self::Console(console) => Some(&mut console.mixer),
            Self::Studio(_) => None,
        }
    }

    /// How many frames before the first that is heard [`Self::resume`] should be asked for.
    pub(super) fn warm_up_frames(&self) -> u64 {
        match self {
            Self::Console(_) => master::WARM_UP_FRAMES,
            Self::Studio(studio) => studio.warm_up_frames,
        }
    }

    /// Makes ready to mix from `frame` on. Gives the take at that point, and the number of the
    /// first sample to come.
    pub(super) fn resume(
        &mut self,
        checkpoints: &Checkpoints,
        frame: u64,
        muted_channels: u32,
    ) -> Result<(Take, u64)> {
        match self {
            Self::Console(console) => {
                let (take, mixer) = checkpoints.mixed_to(frame, muted_channels)?;
                Ok((take, console.resume(mixer, frame)))
            }
            Self::Studio(studio) => {
                let (take, drift) = checkpoints.followed_to(frame, muted_channels);
                Ok((take, studio.resume(&drift, frame)))
            }
        }
    }

    /// Plays `take`'s next frame, and says where in `out` the values are that this completes.
    pub(super) fn mix(&mut self, take: &mut Take, out: &mut [f32]) -> Result<Range<usize>> {
        match self {
            Self::Console(console) => console.mix(take, out),
            Self::Studio(studio) => Ok(studio.mix(take, out)),
        }
    }
}

impl Studio {
    fn new(engine: &Engine, rate_hz: u32, options: &RenderOptions) -> Result<Self> {
        let mut mixer = UnlimitedMixer::new(engine, rate_hz, options.studio)?;
        if let Some(stem) = options.stem {
            mixer.isolate(stem);
        }
        let drive = HEADROOM * master::boost(options);
        let warm_up_frames = reverb_decay(engine.song(), FORGOTTEN_DECIBELS)
            .clamp(STUDIO_WARM_UP.start, STUDIO_WARM_UP.end);
        Ok(Self {
            fresh: mixer.clone(),
            mixer,
            dc_blockers: std::array::from_fn(|_| DcBlocker::new(rate_hz.into())),
            master: Master::new(rate_hz.into(), longest_frame(rate_hz.into()), drive),
            rate_hz,
            warm_up_frames,
        })
    }

    /// Returns the number of the first sample to come.
    fn resume(&mut self, drift: &Drift, frame: u64) -> u64 {
        let sample = studio::first_sample(frame, self.rate_hz);
        self.mixer = self.fresh.clone();
        self.mixer.take_up(drift);
        for blocker in &mut self.dc_blockers {
            blocker.restart();
        }
        self.master.restart(sample);
        sample
    }

    fn mix(&mut self, take: &mut Take, out: &mut [f32]) -> Range<usize> {
        let Sides { mut whole, mut stem } = self.mixer.mix(take.step());
        let sides = whole.iter_mut().chain(stem.iter_mut().flatten());
        for (blocker, side) in self.dc_blockers.iter_mut().zip(sides) {
            blocker.run(side);
        }
        let whole = whole.map(|side| &*side);
        match stem {
            Some(stem) => self.master.run(stem.map(|side| &*side), Some(whole), out),
            None => self.master.run(whole, None, out),
        }
    }
}

impl Console {
    /// Returns the number of the first sample to come.
    fn resume(&mut self, mixer: ByteMixer, frame: u64) -> u64 {
        let sample = (frame as f64 * self.rate_hz / FRAMES_PER_SECOND).round() as u64;
        self.mixer = mixer;
        self.music.restart(frame, sample);
        if let Some(effects) = &mut self.effects {
            effects.restart(frame, sample);
        }
        if let Some(master) = &mut self.master {
            master.restart(sample);
        }
        sample
    }

    fn mix(&mut self, take: &mut Take, out: &mut [f32]) -> Result<Range<usize>> {
        let mixed = self.mixer.mix(take)?;
        self.music.push(self.streams.bytes(mixed));
        let mut samples = self.music.waiting();
        if let Some(effects) = &mut self.effects {
            effects.push(mixed.effects.unwrap_or_default());
            let both = samples.len().min(effects.waiting().len());
            samples = &mut samples[..both];
            for (sum, effect) in samples.iter_mut().zip(effects.waiting()) {
                *sum += *effect;
            }
            effects.discard(both);
        }
        let len = samples.len();
        let values = match &mut self.master {
            Some(master) => master.run([samples], None, out),
            None => {
                out[..len].copy_from_slice(samples);
                0..len
            }
        };
        self.music.discard(len);
        Ok(values)
    }
}
