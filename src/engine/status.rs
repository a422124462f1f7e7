//! What a display can know of a running engine.

use super::playhead::POSITION_BITS;
use super::voice::{IDLE, Voice};
use super::{Engine, Frame, VoiceId};
use crate::gax::Pitch;

/// The row that is playing.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
#[non_exhaustive]
pub struct Position {
    /// The place in the order lists.
    pub order: usize,
    /// The row in that order's patterns.
    pub row: u16,
    /// Frames per row; 0 once the song has stopped.
    pub speed: u8,
    /// How many times the song has reached its end.
    pub passes: u32,
}

/// One voice in the latest frame.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct VoiceStatus {
    /// Which voice this is.
    pub id: VoiceId,
    /// Its instrument, which for an effect is the bank number; 0 for none.
    pub instrument: u8,
    /// The note that sounds, with slides and arpeggios but without the wave's tune.
    pub pitch: Option<Pitch>,
    /// What it multiplies its sample by: about 1 at full level, and 0 when silent or muted.
    pub gain: f32,
    /// Whether it started a note in this frame.
    pub triggered: bool,
    /// What an effect needs to take this voice; `None` if the voice is free or is a channel.
    pub priority: Option<i32>,
    /// The wave slot in use, from 0.
    pub slot: u8,
    /// The byte of the sample that it has reached.
    pub sample_offset: i32,
    /// The time in its envelope.
    pub envelope_time: u16,
    /// The next step of its sequence.
    pub next_step: u16,
}

impl Engine {
    /// Where the song, or the jingle while there is one, has got to.
    pub fn position(&self) -> Position {
        let transport = &self.current().transport;
        Position {
            order: transport.order(),
            row: transport.row,
            speed: transport.speed,
            passes: transport.passes,
        }
    }

    /// The channels and then the effect voices.
    pub fn voices(&self) -> impl Iterator<Item = VoiceStatus> {
        let channels = (0..=u8::MAX).map(VoiceId::Channel).zip(self.current().voices());
        let effects =
            (0..=u8::MAX).map(VoiceId::Effect).zip(self.effects.iter().map(|effect| &effect.voice));
        channels.chain(effects).map(|(id, voice)| self.status(id, voice))
    }

    /// Adds a voice's own sound over the latest frame to `out`, for an oscilloscope, or nothing if it was silent.
    #[cfg(feature = "playback")]
    pub(crate) fn append_scope(&self, id: VoiceId, out: &mut Vec<f32>) {
        let heard =
            self.soundings.iter().find(|sounding| sounding.voice == id && sounding.level > 0);
        let Some(&sounding) = heard else { return };
        let start = out.len();
        out.resize(start + sounding.samples as usize, 0.0);
        let values = &mut out[start..];
        let frame = Frame::new(self);
        let (bank, gain) = (frame.bank(id), sounding.level as f32 * frame.gain_per_level() / 128.0);
        let (bytes, silence) = (bank.image.bytes(), bank.silence());
        let origin = sounding.sample.address.0.wrapping_sub(bank.image.base().0);
        super::Sounding { half_rate: false, ..sounding }.walk(|run| {
            for (index, value) in (0..).zip(&mut values[run.first..][..run.count]) {
                let offset = run.position.wrapping_add(index * run.step) >> POSITION_BITS;
                let byte = bytes.get(origin.wrapping_add_signed(offset) as usize);
                *value = byte.map_or(0.0, |byte| f32::from((byte ^ silence) as i8) * gain);
            }
        });
    }

    fn status(&self, id: VoiceId, voice: &Voice) -> VoiceStatus {
        let sounding = self.soundings.iter().find(|sounding| sounding.voice == id);
        VoiceStatus {
            id,
            instrument: voice.instrument,
            pitch: sounding.map(|sounding| Pitch(sounding.pitch.0 - i32::from(sounding.wave.tune))),
            gain: sounding
                .map_or(0.0, |sounding| sounding.level as f32 * Frame::new(self).gain_per_level()),
            triggered: sounding.is_some_and(|sounding| sounding.triggered),
            priority: Some(voice.priority).filter(|&priority| priority != IDLE),
            slot: voice.slot,
            sample_offset: voice.playhead.position >> POSITION_BITS,
            envelope_time: voice.env_time,
            next_step: voice.seq_index,
        }
    }
}
