//! What the engine hands to a mixer.

use super::pitch::Tuning;
use super::playhead::Playhead;
use super::rules::Rules;
use super::voice::{OFF, Voice};
use super::{Engine, Flags};
use crate::gax::{Bank, Generation, Instrument, MixRate, Pitch, Sample, Tap, Wave};

/// A voice of the driver, counted from 0.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum VoiceId {
    /// A channel of the song or of the jingle.
    Channel(u8),
    /// A voice for effects.
    Effect(u8),
}

/// Where a voice enters the mix. A frame lists its voices in this order.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Route {
    /// Before the reverb.
    Wet,
    /// After the reverb, and before the GAX 2 filter.
    Dry,
    /// After both, or in the second stream if there is one.
    Effects,
}

/// One voice for one frame, in which its pitch and level are constant.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Sounding {
    pub(crate) voice: VoiceId,
    pub(crate) route: Route,
    pub(crate) instrument: u8,
    /// Whether the voice took its instrument in this frame: a new note.
    pub(crate) triggered: bool,
    /// Whether the playhead was put at the wave's start in this frame.
    pub(crate) wave_started: bool,
    pub(crate) wave: Wave,
    pub(crate) sample: Sample,
    /// At the start of the frame, after any move of the window.
    pub(crate) playhead: Playhead,
    /// With the wave's tune, and within the driver's limits.
    pub(crate) pitch: Pitch,
    /// How far the playhead moves for each output sample. Always above 0.
    pub(crate) step: i32,
    /// The driver's own multiplier: see [`Frame::gain_per_level`]. A voice sounds even at 0.
    pub(crate) level: u32,
    /// The length of the frame in this voice's stream.
    pub(crate) samples: i32,
    pub(crate) half_rate: bool,
    pub(crate) generation: Generation,
}

/// What a group of voices shares in one frame.
pub(super) struct Output {
    pub(super) rules: Rules,
    pub(super) half_rate: bool,
    tuning: Tuning,
    samples: i32,
    route: Route,
    master_volume: u8,
    song_volume: u16,
}

/// How many bits GAX 3 takes off each level and gives back after multiplying, for loud songs.
fn boost(song_volume: u16) -> u32 {
    match song_volume {
        ..=256 => 0,
        257..=512 => 1,
        513.. => 2,
    }
}

impl Output {
    pub(super) fn new(
        rules: Rules,
        rate: MixRate,
        route: Route,
        master_volume: u8,
        song_volume: u16,
    ) -> Self {
        let (tuning, samples) =
            (Tuning::new(rules.generation, rate), rate.samples_per_frame() as i32);
        Self { rules, half_rate: false, tuning, samples, route, master_volume, song_volume }
    }

    /// Adds what an updated voice plays in this frame, if anything, and moves it on to the frame's end.
    #[inline]
    pub(super) fn play<'a>(
        &self,
        id: VoiceId,
        voice: &mut Voice,
        (instrument, bank): (&Instrument, &Bank),
        transpose: i8,
        soundings: &'a mut Vec<Sounding>,
    ) -> Option<&'a mut Sounding> {
        if voice.seq_pitch == OFF {
            return None;
        }
        let wave = voice.wave(instrument)?;
        let sample = bank.sample(wave.sample)?;
        let note = i32::from(voice.note_pitch) + i32::from(transpose) * Pitch::SEMITONE;
        let own = i32::from(voice.seq_pitch) + i32::from(voice.vibrato) + i32::from(wave.tune);
        let pitch = self.tuning.limit(if voice.fixed { own } else { own + note });
        // Built in place: copying it just after its fields were written would stall the processor.
        let sounding = soundings.push_mut(Sounding {
            voice: id,
            route: self.route,
            instrument: voice.instrument,
            triggered: voice.triggered,
            wave_started: voice.wave_started,
            wave: *wave,
            sample,
            playhead: voice.playhead,
            pitch,
            step: self.tuning.step(pitch),
            level: self.level(id, voice),
            samples: self.samples,
            half_rate: self.half_rate,
            generation: self.rules.generation,
        });
        if sounding.advance(&mut voice.playhead) {
            voice.end_sample(self.rules);
        }
        Some(sounding)
    }

    #[inline]
    fn level(&self, id: VoiceId, voice: &Voice) -> u32 {
        let scale = |level: u32, factor: u32| (level * factor) >> 8;
        let factors = [voice.wave_level, voice.row_level, voice.user_level, self.master_volume]
            .map(u32::from);
        let song_volume =
            if matches!(id, VoiceId::Channel(_)) { self.song_volume.into() } else { 256 };
        match self.rules.generation {
            Generation::Gax2 => {
                let exact = |factor: u32| if factor == 255 { 256 } else { factor };
                let level =
                    factors.into_iter().map(exact).fold(exact(voice.env_level.into()), scale);
                scale(level, song_volume)
            }
            // Here 255 is not unity: five of them give 251.
            Generation::Gax3 => {
                let level = factors.into_iter().fold(voice.env_level.into(), scale);
                scale(level, song_volume) >> boost(self.song_volume)
            }
        }
    }
}

/// What sounds in one video frame. Hand it to a [mixer](crate::mixer), or drop it to skip ahead.
#[derive(Debug, Clone, Copy)]
pub struct Frame<'a> {
    engine: &'a Engine,
}

impl<'a> Frame<'a> {
    pub(super) fn new(engine: &'a Engine) -> Self {
        Self { engine }
    }

    pub(crate) fn engine(self) -> &'a Engine {
        self.engine
    }

    /// While paused the output is silent, and the reverb and filter stand still.
    pub(crate) fn is_paused(self) -> bool {
        self.engine.paused
    }

    /// Changes when the driver has started up again, which clears the reverb and the filter.
    pub(crate) fn epoch(self) -> u32 {
        self.engine.epoch()
    }

    pub(crate) fn soundings(self) -> &'a [Sounding] {
        &self.engine.soundings
    }

    pub(crate) fn routed(self, route: Route) -> impl Iterator<Item = &'a Sounding> {
        self.soundings().iter().filter(move |sounding| sounding.route == route)
    }

    /// The bank that holds a voice's instrument and sample.
    pub(crate) fn bank(self, voice: VoiceId) -> &'a Bank {
        match (voice, self.engine.fx_bank()) {
            (VoiceId::Effect(_), Some(effects)) => &effects.bank,
            _ => &self.engine.song().bank,
        }
    }

    /// The length of the reverb's delay line, in samples at the music's rate.
    pub(crate) fn reverb_len(self) -> usize {
        self.engine.reverb_len()
    }

    /// The reverb's taps, unless it is off or stands still in this frame.
    pub(crate) fn reverb(self) -> Option<[Tap; 3]> {
        let engine = self.engine;
        let own = engine.song().reverb.taps;
        engine.reverb_runs.then_some(if engine.rules.jingle_keeps_taps {
            engine.latest_taps
        } else {
            own
        })
    }

    /// GAX 2: the low-pass filter's depth, from 1 to 85, if it runs.
    pub(crate) fn filter_depth(self) -> Option<u8> {
        let engine = self.engine;
        let allowed =
            engine.rules.has_lowpass && engine.startup.params.flags.contains(Flags::LOWPASS);
        (allowed && engine.filter_depth > 0).then_some(engine.filter_depth.min(85))
    }

    /// GAX 2: where half-rate effects enter the mix, if effects are at half rate.
    pub(crate) fn half_rate_route(self) -> Option<Route> {
        let startup = &self.engine.startup;
        startup.half_rate_fx.then_some(if startup.fx_through_reverb {
            Route::Wet
        } else {
            Route::Effects
        })
    }

    /// GAX 3: the bits by which every level of this frame has been shifted down.
    pub(crate) fn boost(self) -> u32 {
        boost(self.engine.song().volume)
    }

    /// GAX 2: the output gain, 1024 being unity. It really does grow with the number of voices.
    pub(crate) fn output_gain(self) -> i32 {
        match self.engine.song().channels.len() + self.engine.effects.len() {
            1 => 1024,
            voices => 64 * (voices as i32 + 8),
        }
    }

    /// What a [`Sounding::level`] of 1 makes of a sample: times the level, it is the voice's gain.
    pub(crate) fn gain_per_level(self) -> f32 {
        match self.engine.generation() {
            Generation::Gax2 => self.output_gain() as f32 / (256.0 * 1024.0),
            Generation::Gax3 => (1 << self.boost()) as f32 / 256.0,
        }
    }
}
