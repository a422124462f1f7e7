//! Follows the engine's voices from frame to frame, and turns each jump into a cross-fade.

use super::ramp::{Ramp, RampLengths};
use super::stereo::pan;
use super::tape::Tape;
use crate::engine::{Frame, POSITION_BITS, Route, Sounding, VoiceId};
use crate::gax::Song;
use crate::mixer::float::Pan;

/// What one voice plays in one frame.
#[derive(Debug, Clone)]
pub(super) struct Voice {
    pub(super) id: VoiceId,
    pub(super) route: Route,
    pub(super) tape: Tape,
    /// On the tape, at the start of the frame.
    pub(super) place: f64,
    /// The bytes that pass in the frame.
    pub(super) pace: f64,
    /// The driver reads one byte in this many.
    pub(super) stride: usize,
    pub(super) gain: Ramp,
    pub(super) pan: Pan,
}

/// The voices that sound in the present frame.
#[derive(Debug)]
pub(super) struct Voices {
    ramps: RampLengths,
    stereo_width: f32,
    /// The epoch and the number of the last frame.
    last_frame: Option<(u32, u64)>,
    playing: Vec<Voice>,
    /// Those that the engine has dropped or moved, which play on just long enough to fade out.
    fading: Vec<Voice>,
}

const MAX_VOICES: usize = Song::MAX_CHANNELS + u8::MAX as usize;

/// How far the voices have moved from where the driver has them.
///
/// A long ping-pong loop turns on its end bytes here and a little earlier there, so its place
/// depends on all of its note so far. This follows just those voices, at little cost, for a seek.
#[derive(Debug, Clone, Default)]
pub(crate) struct Drift {
    last_frame: Option<(u32, u64)>,
    playing: Vec<Voice>,
    spare: Vec<Voice>,
}

impl Drift {
    pub(crate) fn follow(&mut self, frame: Frame<'_>) {
        // No ramp or pan is heard, so any will do.
        let mut voices = Voices {
            ramps: RampLengths { attack: 0, rise: 0, fade: 0 },
            stereo_width: 0.0,
            last_frame: self.last_frame,
            playing: std::mem::take(&mut self.playing),
            fading: std::mem::take(&mut self.spare),
        };
        voices.follow(frame, 0, Tape::turns_back);
        *self =
            Self { last_frame: voices.last_frame, playing: voices.playing, spare: voices.fading };
    }
}

impl Clone for Voices {
    /// Keeps the room, so that a clone does not allocate as it plays.
    fn clone(&self) -> Self {
        let mut clone = Self::new(self.ramps, self.stereo_width);
        clone.last_frame = self.last_frame;
        clone.playing.extend_from_slice(&self.playing);
        clone
    }
}

impl Voices {
    pub(super) fn new(ramps: RampLengths, stereo_width: f32) -> Self {
        let [playing, fading] = [(); 2].map(|()| Vec::with_capacity(MAX_VOICES));
        Self { ramps, stereo_width, last_frame: None, playing, fading }
    }

    pub(super) fn take_up(&mut self, drift: &Drift) {
        self.last_frame = drift.last_frame;
        self.playing.clear();
        self.playing.extend_from_slice(&drift.playing);
    }

    /// Moves on to `frame`, which is `len` samples long and may or may not follow on from the last.
    pub(super) fn follow(
        &mut self,
        frame: Frame<'_>,
        len: usize,
        is_wanted: impl Fn(&Sounding) -> bool,
    ) {
        let number = frame.engine().frames_played();
        let follows_on = self.last_frame == Some((frame.epoch(), number - 1));
        self.last_frame = Some((frame.epoch(), number));
        std::mem::swap(&mut self.playing, &mut self.fading);
        self.playing.clear();
        for voice in &mut self.fading {
            voice.place += voice.pace;
        }
        for sounding in frame.soundings().iter().filter(|sounding| is_wanted(sounding)) {
            let gain = sounding.level as f32 * frame.gain_per_level();
            let earlier = self.fading.iter().position(|voice| voice.id == sounding.voice);
            let goes_on = |&index: &usize| {
                let Voice { tape, place, .. } = &self.fading[index];
                follows_on
                    && !sounding.wave_started
                    && tape.leads_to(*place, sounding, frame.bank(sounding.voice))
            };
            let (tape, place, gain) = if let Some(index) = earlier.filter(goes_on) {
                let voice = self.fading.swap_remove(index);
                (voice.tape, voice.place, self.ramps.change(voice.gain.to, gain, len))
            } else {
                let (tape, place) = Tape::locate(sounding, frame.bank(sounding.voice));
                (tape, place, Ramp::eased(0.0, gain, self.entry_len(sounding, earlier.is_some())))
            };
            self.playing.push(Voice {
                id: sounding.voice,
                route: sounding.route,
                pace: tape.pace(sounding),
                stride: (sounding.step as usize).div_ceil(1 << POSITION_BITS),
                pan: pan(sounding.voice, frame.engine().song().channels.len(), self.stereo_width),
                tape,
                place,
                gain,
            });
        }
        for voice in &mut self.fading {
            voice.gain = Ramp::eased(voice.gain.to, 0.0, self.ramps.fade);
        }
    }

    fn entry_len(&self, sounding: &Sounding, takes_over: bool) -> usize {
        match (sounding.wave_started, takes_over) {
            (true, _) => self.ramps.attack,
            (false, true) => self.ramps.fade,
            (false, false) => self.ramps.rise,
        }
    }

    pub(super) fn routed(&self, route: Route) -> impl Iterator<Item = &Voice> {
        self.playing.iter().chain(&self.fading).filter(move |voice| voice.route == route)
    }
}
