//! Follows the engine's voices from frame to frame, and turns each jump into a cross-fade.

use super::ramp::{Ramp, RampLengths};
use super::stereo::{Pan, pan};
use super::tape::Tape;
use crate::engine::{Frame, POSITION_BITS, Route, Sounding, VoiceId};
use crate::gax::Song;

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
    playing: Vec<Voice>,
    /// Those that the engine has dropped or moved, which play on just long enough to fade out.
    fading: Vec<Voice>,
}

const MAX_VOICES: usize = Song::MAX_CHANNELS + u8::MAX as usize;

impl Clone for Voices {
    /// Keeps the room, so that a clone does not allocate as it plays.
    fn clone(&self) -> Self {
        let mut clone = Self::new(self.ramps, self.stereo_width);
        clone.playing.extend_from_slice(&self.playing);
        clone
    }
}

impl Voices {
    pub(super) fn new(ramps: RampLengths, stereo_width: f32) -> Self {
        let [playing, fading] = [(); 2].map(|()| Vec::with_capacity(MAX_VOICES));
        Self { ramps, stereo_width, playing, fading }
    }

    /// Moves on to `frame`, which is `len` samples long and may or may not follow on from the last.
    pub(super) fn follow(&mut self, frame: Frame<'_>, len: usize, follows_on: bool) {
        std::mem::swap(&mut self.playing, &mut self.fading);
        self.playing.clear();
        self.fading.iter_mut().for_each(|voice| voice.place += voice.pace);
        for sounding in frame.soundings() {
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
