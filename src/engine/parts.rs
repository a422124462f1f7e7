//! A voice's pitch and level taken apart, for exports that put each part in a different place.

use super::Engine;
use super::frame::{Output, Route, Sounding, VoiceId};
use super::rules::Rules;
use super::voice::Voice;
use crate::gax::{Bank, Driver, Instrument, MixRate, Pitch};

/// What the patterns have done to a channel, whatever its instrument makes of that.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub(crate) struct Controls {
    /// 0 for none.
    pub(crate) instrument: u8,
    pub(crate) triggered: bool,
    pub(crate) released: bool,
    /// With the transpose, and after this frame's slide.
    pub(crate) pitch: Pitch,
    /// The row's slide, in pitch steps per frame.
    pub(crate) slide: i16,
    /// The target and the steps per frame of a glide that has yet to arrive.
    pub(crate) glide: Option<(Pitch, i16)>,
    pub(crate) vibrato: i16,
    pub(crate) row_level: u8,
    pub(crate) envelope_level: u8,
}

impl Engine {
    /// Each channel in the latest frame.
    pub(crate) fn controls(&self) -> impl Iterator<Item = Controls> {
        let order = self.position().order;
        self.current().voices().zip(&self.song().channels).map(move |(voice, orders)| {
            let transpose = orders.get(order).map_or(0, |order| i32::from(order.transpose));
            let transposed = |pitch: i16| Pitch(i32::from(pitch) + transpose * Pitch::SEMITONE);
            Controls {
                instrument: voice.instrument,
                triggered: voice.triggered,
                released: voice.released,
                pitch: transposed(voice.note_pitch),
                slide: voice.row_slide,
                glide: (voice.glide_rate != 0)
                    .then(|| (transposed(voice.glide_target), voice.glide_rate)),
                vibrato: voice.vibrato,
                row_level: voice.row_level,
                envelope_level: voice.env_level,
            }
        })
    }
}

/// One frame of [`held_note`].
#[derive(Debug, Clone, Copy)]
pub(crate) struct HeldFrame {
    pub(crate) sounding: Option<Sounding>,
    pub(crate) wave_level: u8,
    pub(crate) envelope_level: u8,
}

/// Plays `instrument` on a fresh voice and never releases it. It need not be one of `bank`'s own.
pub(crate) fn held_note<'a>(
    bank: &'a Bank,
    driver: &Driver,
    instrument: &'a Instrument,
    pitch: Pitch,
    rate: MixRate,
) -> impl Iterator<Item = HeldFrame> + use<'a> {
    let rules = Rules::of(driver);
    let output = Output::new(rules, rate, Route::Dry, u8::MAX, 256);
    let mut voice = Voice::new();
    voice.note_pitch = pitch.0 as i16;
    voice.vibrato_wait = instrument.vibrato_delay;
    voice.seq_period = instrument.period;
    let mut soundings = Vec::new();
    std::iter::repeat_with(move || {
        voice.begin_frame();
        voice.update(Some(instrument), rules);
        output.play(VoiceId::Channel(0), &mut voice, (instrument, bank), 0, &mut soundings);
        let sounding = soundings.pop();
        HeldFrame { sounding, wave_level: voice.wave_level, envelope_level: voice.env_level }
    })
}
