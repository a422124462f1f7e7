//! A row as driver calls, and as sound.

use std::sync::Arc;
use std::time::Duration;

use super::speech::{self, STAND_IN_EFFECT};
use super::{Effects, Row};
use crate::cue::{Cue, Runner, frames_until_silence};
use crate::engine::{Call, Engine, Flags, Setup};
use crate::error::Result;
use crate::gax::{FRAMES_PER_SECOND, Pitch, SpeechClip};
use crate::mixer::ExactMixer;

const SECOND: u64 = 60;
/// An effect that still sounds after this long is taken to loop.
const MAX_FRAMES: u64 = 115 * SECOND;
/// An effect that would sound on for longer after its release is faded out.
const MAX_RELEASE: u64 = 10 * SECOND;
const FADE: u64 = SECOND / 2;
/// The most of one effect that a [`Clip`] holds.
const MAX_CLIP: u64 = 10 * SECOND;

/// The start of an effect, as the driver mixes it.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(super) struct Clip {
    pub(super) rate: u32,
    pub(super) samples: Vec<i8>,
}

impl Effects {
    /// How long a looping effect is held unless the user says otherwise.
    pub const USUAL_HOLD: Duration = Duration::from_secs(2);

    /// The calls that play a row: `GAX_fx_ex` and, if the row has a volume, `GAX_set_fx_volume`.
    /// Without a `voice`, any is taken and the volume goes to all. A row that plays no effect has none.
    pub(crate) fn calls(&self, row: &Row, voice: Option<u32>) -> Vec<Call> {
        let Some(effect) = row.effect(&self.bank) else { return Vec::new() };
        let mut calls = vec![Call::FxEx {
            id: effect.0.into(),
            channel: voice,
            priority: row.priority.unwrap_or(0),
            note: row.note.filter(|&note| note != Row::OWN_NOTE).map(Pitch),
        }];
        if let Some(volume) = row.volume {
            calls.push(Call::FxVolume { channel: voice, volume });
        }
        calls
    }

    /// The video frames until a row's effect falls silent by itself, or `None` if it loops.
    pub fn frames(&self, row: &Row) -> Option<u64> {
        if let Some(clip) = row.speech(&self.bank) {
            return Some(speech::timeline(&self.bank.bank, clip).len() as u64);
        }
        frames_until_silence(&mut self.started(row)?, MAX_FRAMES)
    }

    /// A row alone, from frame 0. If its effect loops, it is released after `hold`. Speech is
    /// decoded as the GSM standard says, which the driver does only nearly.
    pub fn cue(&self, row: &Row, hold: Duration) -> Cue {
        if let Some(clip) = row.speech(&self.bank) {
            return self.decoded_speech_cue(clip);
        }
        let mut cue = Cue::new(self.setup());
        for call in self.calls(row, None) {
            cue.push(0, call);
        }
        if self.frames(row).is_some() {
            return cue;
        }
        let Some(mut engine) = self.started(row) else { return cue };
        // A stop in the frame of the start would not stop it.
        let release = ((hold.as_secs_f64() * FRAMES_PER_SECOND).round() as u64).max(1);
        let stop = Call::StopFx { channel: None };
        for _ in 0..release.min(MAX_FRAMES) {
            engine.step();
        }
        engine.call(&stop);
        cue.push(release, stop);
        if frames_until_silence(&mut engine, MAX_RELEASE).is_none() {
            let full = u64::from(row.heard_volume());
            for step in 1..=FADE {
                let volume = (full * (FADE - step) / FADE) as u32;
                cue.push(release.saturating_add(step), Call::FxVolume { channel: None, volume });
            }
        }
        cue
    }

    fn decoded_speech_cue(&self, clip: SpeechClip) -> Cue {
        let mut setup = Setup::new(None, Some(speech::stand_in(&self.bank.bank, clip)));
        setup.params.mixing_rate = self.params.mixing_rate;
        let mut cue = Cue::new(setup);
        cue.push(0, Call::Fx { id: STAND_IN_EFFECT.0.into() });
        cue
    }

    /// A speech clip as a game asks for it. Only the game's own driver makes sound of that.
    pub(crate) fn driver_speech_cue(&self, clip: SpeechClip) -> Cue {
        let mut cue = Cue::new(self.setup());
        cue.setup.params.flags.insert(Flags::SPEECH);
        cue.push(0, Call::Fx { id: Row::FIRST_SPEECH as u16 + clip.number });
        // The driver may take a frame to start.
        cue.frames = Some(speech::timeline(&self.bank.bank, clip).len() as u64 + 1);
        cue
    }

    fn setup(&self) -> Setup {
        let mut setup = Setup::new(None, Some(Arc::clone(&self.bank)));
        setup.params = self.params.clone();
        setup
    }

    /// An engine that has been asked for the row's effect, at full volume.
    fn started(&self, row: &Row) -> Option<Engine> {
        let mut engine = Engine::new(&self.setup()).ok()?;
        if let Some(start) = self.calls(row, None).first() {
            engine.call(start);
        }
        Some(engine)
    }

    pub(super) fn clip(&self, row: &Row) -> Result<Clip> {
        let cue = self.cue(row, Self::USUAL_HOLD);
        let mut runner = Runner::new(&cue)?;
        let mut mixer = ExactMixer::new(runner.engine())?;
        let mut samples = Vec::new();
        for _ in 0..self.frames(row).map_or(MAX_CLIP, |frames| MAX_CLIP.min(frames + 1)) {
            samples.extend_from_slice(mixer.mix(runner.step()).music);
        }
        // The driver's silence is a constant, but not always 0.
        let silence = samples.last().copied();
        while samples.pop_if(|sample| Some(*sample) == silence).is_some() {}
        Ok(Clip { rate: runner.engine().rate().nominal(), samples })
    }
}
