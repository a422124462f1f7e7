//! Effect voices, which take their notes from the game's requests.

use super::frame::{Output, Sounding, VoiceId};
use super::rules::Rules;
use super::voice::Voice;
use crate::gax::{Bank, Note, Pitch};

/// What an effect plays at when the game names no note. Fixed steps ignore it.
const DEFAULT_NOTE: Note = Note(8);

#[derive(Debug, Clone)]
pub(super) struct EffectVoice {
    pub(super) voice: Voice,
    pub(super) last_id: u8,
    /// Whether the game's note applies to fixed steps too.
    pub(super) unfixed: bool,
    pub(super) request: Request,
}

/// What the game has asked for since the last frame.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Request {
    pub(super) note: Note,
    fine: u8,
    id: u8,
    pub(super) level: u8,
}

impl Default for EffectVoice {
    fn default() -> Self {
        Self { voice: Voice::new(), last_id: 0, unfixed: false, request: Request::default() }
    }
}

impl EffectVoice {
    pub(super) fn ask(&mut self, id: u8, priority: i32, pitch: Option<Pitch>, rules: Rules) {
        let note = pitch.map_or(DEFAULT_NOTE, |pitch| Note(((pitch.0 >> 5) + 2) as u8));
        let fine = if rules.fine_requests { pitch.map(|pitch| (pitch.0 & 31) as u8) } else { None };
        self.request = Request { note, fine: fine.unwrap_or(0), id, level: u8::MAX };
        self.voice.priority = priority;
        self.last_id = id;
        self.unfixed = fine.is_some();
    }

    pub(super) fn run(
        &mut self,
        index: u8,
        bank: &Bank,
        halting: bool,
        output: &Output,
        soundings: &mut Vec<Sounding>,
    ) {
        self.voice.begin_frame();
        if !halting {
            self.serve_request(bank, output.rules);
        }
        let instrument = bank.instrument(self.voice.instrument);
        self.voice.update(instrument, output.rules);
        self.voice.fixed &= !self.unfixed;
        if let Some(instrument) = instrument {
            output.play(VoiceId::Effect(index), &mut self.voice, (instrument, bank), 0, soundings);
        }
    }

    fn serve_request(&mut self, bank: &Bank, rules: Rules) {
        let Request { note, fine, id, level } = self.request;
        if note == Note::NONE || (note != Note::OFF && id == 0) {
            return;
        }
        // A stop after a start in the same frame keeps the id, so the effect plays at the old pitch.
        self.voice.take_note(note, bank, rules);
        self.voice.take_instrument(id, bank);
        if note != Note::OFF {
            self.voice.note_pitch += i16::from(fine);
        }
        if rules.fine_requests {
            self.voice.row_level = level;
        }
        self.request = Request { level, ..Request::default() };
    }
}
