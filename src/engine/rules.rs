//! Every way in which the sequencers of the driver versions differ.
//!
//! What happens after a voice's step and level are known is in `playhead` and in the exact mixers.

use crate::gax::{Driver, Generation};

#[derive(Debug, Clone, Copy)]
pub(super) struct Rules {
    /// Chooses the formulas for step and level, and how a playhead meets an edge.
    pub(super) generation: Generation,
    /// The row, vibrato and sweep timers are read as `i8`, so that long ones expire at once.
    pub(super) signed_timers: bool,
    /// A note off that cuts the sound also drops the instrument, so that no later step revives it.
    pub(super) cut_drops_instrument: bool,
    /// An effect holds its voice until both its sample and its sequence have ended.
    pub(super) voice_waits_for_sequence: bool,
    /// A request keeps the fraction of its note, overrides fixed steps with it, and carries a level.
    pub(super) fine_requests: bool,
    /// A request waits through the halting frame even if no channel has run before it.
    pub(super) effects_always_see_halt: bool,
    /// A jingle's reverb taps stay in force after it.
    pub(super) jingle_keeps_taps: bool,
    /// The reverb stands still while the master volume, or that of every channel, is 0.
    pub(super) reverb_rests_when_muted: bool,
    /// The reverb stands still once the song has stopped, and while the music is held.
    pub(super) reverb_rests_when_idle: bool,
    /// Effects with a rate of their own are mixed into a stream of their own.
    pub(super) has_second_stream: bool,
    /// Effect numbers from 256 are speech clips, which take no effect voice.
    pub(super) has_speech: bool,
    /// Effects can be mixed at half the rate.
    pub(super) has_half_rate: bool,
    /// The music can pass through a low-pass filter.
    pub(super) has_lowpass: bool,
    /// Memory is kept for jingles whether or not the song asks for it.
    pub(super) always_fits_jingles: bool,
}

impl Rules {
    pub(super) fn of(driver: &Driver) -> Self {
        let generation = driver.generation();
        let gax3 = generation == Generation::Gax3;
        Self {
            generation,
            signed_timers: gax3,
            cut_drops_instrument: gax3,
            voice_waits_for_sequence: gax3,
            fine_requests: gax3,
            effects_always_see_halt: gax3,
            jingle_keeps_taps: !gax3,
            reverb_rests_when_muted: !gax3 || driver.rests_reverb(),
            reverb_rests_when_idle: driver.rests_reverb(),
            has_second_stream: driver.is_at_least_2_3(),
            has_speech: driver.is_at_least_2_3(),
            has_half_rate: !gax3,
            has_lowpass: !gax3,
            always_fits_jingles: !gax3,
        }
    }

    /// Whether a timer has yet to expire.
    pub(super) fn is_running(self, timer: u8) -> bool {
        if self.signed_timers { timer as i8 > 0 } else { timer != 0 }
    }
}
