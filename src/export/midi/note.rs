//! A note with the pitch and level that the SoundFont's preset must be given in each frame.

use std::ops::Range;

use super::channels::DRUMS;
use crate::export::patch::Timbre;
use crate::export::soundfont::{MIDI_KEY_OF_C0, Program};
use crate::export::transcript::{Moment, Played, Transcript};
use crate::gax::Pitch;
use crate::losses::Losses;

#[derive(Debug, Clone)]
pub(super) struct MidiNote {
    pub(super) instrument: u8,
    pub(super) program: Program,
    pub(super) channel: u8,
    pub(super) key: u8,
    pub(super) frames: Range<usize>,
    /// Each frame's distance from the key, in pitch steps. Drums and plain notes have none.
    pub(super) bends: Vec<i32>,
    /// Each frame's gain. Drums and plain notes have just one.
    pub(super) gains: Vec<f32>,
}

/// Volume, velocity and expression all act by their square.
pub(super) fn level(gain: f32) -> u8 {
    (127.0 * gain.sqrt()).round().min(127.0) as u8
}

impl MidiNote {
    pub(super) fn new(
        transcript: &Transcript,
        channel: usize,
        played: Played,
        timbre: &Timbre,
        losses: &mut Losses,
    ) -> Self {
        let Played { instrument, frames, key, is_legato } = played;
        let program = Program::of(instrument);
        let moments = &transcript.channels[channel][frames.clone()];
        let fraction = |level: u8| f32::from(level) / 255.0;
        let row_gain = |it: &Moment| transcript.gain * fraction(it.controls.row_level);
        if let Some(drum) = timbre.drum {
            if moments.iter().any(|it| it.controls.row_level != moments[0].controls.row_level) {
                losses.count("changes of level during a drum hit are left out");
            }
            let gains = vec![drum.gain * moments.iter().map(row_gain).fold(0.0, f32::max)];
            return Self {
                instrument,
                program,
                channel: DRUMS,
                key: drum.key,
                frames,
                bends: vec![],
                gains,
            };
        }
        if is_legato {
            losses.count("legato notes start their sample again");
        }
        let key = (key + MIDI_KEY_OF_C0).clamp(0, 127);
        let offset = timbre.steady.as_ref().map(|_| timbre.home());
        let play = |moment: &Moment| {
            let controls = &moment.controls;
            let (pitch, gain) = match offset {
                _ if !moment.is_heard() => (None, 0.0),
                Some(offset) => (Some(moment.pitch.0 - offset.0), moment.gain),
                // The sequence is in the recording.
                None => (
                    Some(controls.pitch.0 + i32::from(controls.vibrato)),
                    row_gain(moment) * timbre.peak * fraction(controls.envelope_level),
                ),
            };
            let unbent = (key - MIDI_KEY_OF_C0) * Pitch::SEMITONE;
            (pitch.map_or(0, |pitch| pitch - unbent), gain)
        };
        let (bends, gains) = moments.iter().map(play).unzip();
        Self { instrument, program, channel: 0, key: key as u8, frames, bends, gains }
    }

    /// Whether this note can share a channel with one that started no later.
    pub(super) fn agrees_with(&self, earlier: &Self) -> bool {
        let overlap = earlier.controls().skip(self.frames.start - earlier.frames.start);
        self.key != earlier.key && overlap.zip(self.controls()).all(|(theirs, ours)| theirs == ours)
    }

    /// Each frame's bend and expression.
    pub(super) fn controls(&self) -> impl Iterator<Item = (i32, u8)> {
        let peak = self.peak();
        self.bends.iter().zip(&self.gains).map(move |(&bend, gain)| (bend, level(gain / peak)))
    }

    pub(super) fn peak(&self) -> f32 {
        self.gains.iter().copied().fold(0.0, f32::max)
    }
}
