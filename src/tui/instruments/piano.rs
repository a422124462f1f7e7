//! The keyboard as a piano: which keys are down, and on which voices they sound.

use std::time::{Duration, Instant};

use crate::engine::Call;
use crate::gax::Pitch;

pub(super) const VOICES: usize = 8;
/// Of the lowest key. The driver's pitches end in octave 9.
const HIGHEST_OCTAVE: u8 = 7;
const FIRST_OCTAVE: u8 = 3;
/// How long a note lasts if nothing will say that its key has been let go.
const NOTE_TIME: Duration = Duration::from_millis(600);
/// Nobody strikes a key again so soon: it is being held, and the terminal repeats it.
const REPEAT_TIME: Duration = Duration::from_millis(80);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Touch {
    Keyboard,
    Mouse,
}

#[derive(Debug, Clone, Copy)]
struct HeldKey {
    semitone: u8,
    touch: Touch,
    last_seen: Instant,
}

#[derive(Debug)]
pub(super) struct Piano {
    pub(super) octave: u8,
    /// By voice.
    held: [Option<HeldKey>; VOICES],
    latest_voice: usize,
    /// Whether the terminal has shown that it reports keys being let go.
    hears_releases: bool,
}

impl Piano {
    pub(super) fn new() -> Self {
        // Windows always does.
        let hears_releases = cfg!(windows);
        Self { octave: FIRST_OCTAVE, held: [None; VOICES], latest_voice: 0, hears_releases }
    }

    pub(super) fn change_octave(&mut self, steps: i8) {
        self.octave = self.octave.saturating_add_signed(steps).min(HIGHEST_OCTAVE);
    }

    pub(super) fn is_held(&self, semitone: u8) -> bool {
        self.voice_of(semitone).is_some()
    }

    fn voice_of(&self, semitone: u8) -> Option<usize> {
        self.held.iter().position(|key| key.is_some_and(|key| key.semitone == semitone))
    }

    fn awaits_release(&self, key: HeldKey) -> bool {
        self.hears_releases && key.touch == Touch::Keyboard
    }

    /// Notes that a key is still down. Only a terminal that reports releases reports that.
    pub(super) fn hold(&mut self) {
        self.hears_releases = true;
    }

    pub(super) fn press(
        &mut self,
        semitone: u8,
        touch: Touch,
        instrument: u8,
        now: Instant,
    ) -> Option<Call> {
        let sounding = self.voice_of(semitone);
        // Windows reports a held key as pressed again and again, with no release between.
        let is_repeat = sounding.and_then(|voice| self.held[voice]).is_some_and(|key| {
            self.awaits_release(key) || now.duration_since(key.last_seen) < REPEAT_TIME
        });
        let voice = sounding.unwrap_or_else(|| self.next_voice());
        self.held[voice] = Some(HeldKey { semitone, touch, last_seen: now });
        if is_repeat && touch == Touch::Keyboard {
            return None;
        }
        self.latest_voice = voice;
        let note = Some(Pitch(i32::from(self.octave * 12 + semitone) * Pitch::SEMITONE));
        Some(Call::FxEx { id: instrument.into(), channel: Some(voice as u32), priority: 0, note })
    }

    /// Taking the voices in turn lets released notes ring.
    fn next_voice(&self) -> usize {
        let turn = |steps| (self.latest_voice + steps) % VOICES;
        let free = (1..=VOICES).map(turn).find(|&voice| self.held[voice].is_none());
        free.unwrap_or(turn(1))
    }

    pub(super) fn release(&mut self, semitone: u8) -> Option<Call> {
        self.hears_releases = true;
        let voice = self.voice_of(semitone)?;
        Some(self.let_go(voice))
    }

    /// Ends the notes that have had their time.
    pub(super) fn expire(&mut self, now: Instant) -> Vec<Call> {
        let mut calls = Vec::new();
        for voice in 0..VOICES {
            if let Some(key) = self.held[voice]
                && !self.awaits_release(key)
                && now.duration_since(key.last_seen) > NOTE_TIME
            {
                calls.push(self.let_go(voice));
            }
        }
        calls
    }

    fn let_go(&mut self, voice: usize) -> Call {
        self.held[voice] = None;
        Call::StopFx { channel: Some(voice as u32) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn piano_that_hears_releases() -> Piano {
        let mut piano = Piano::new();
        piano.release(0);
        piano
    }

    #[test]
    fn a_clicked_note_ends_by_itself_where_a_pressed_one_waits_for_its_release() {
        let (mut piano, start) = (piano_that_hears_releases(), Instant::now());
        piano.press(0, Touch::Mouse, 1, start);
        piano.press(7, Touch::Keyboard, 1, start);
        assert_eq!(piano.expire(start + 2 * NOTE_TIME).len(), 1);
        assert!(!piano.is_held(0) && piano.is_held(7));
    }

    #[test]
    fn a_held_key_strikes_once_however_late_it_repeats() {
        let (mut piano, start) = (piano_that_hears_releases(), Instant::now());
        assert!(piano.press(0, Touch::Keyboard, 1, start).is_some());
        assert!(piano.press(0, Touch::Keyboard, 1, start + NOTE_TIME).is_none());
        piano.release(0);
        assert!(piano.press(0, Touch::Keyboard, 1, start + NOTE_TIME).is_some());
    }
}
