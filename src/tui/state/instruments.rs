//! The instruments of one song's bank, and the piano that plays them.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::{Duration, Instant};

use crate::cue::Cue;
use crate::engine::{Call, Setup};
use crate::gax::{FxBank, Instrument, Pitch, Song};

use super::cursor::{Cursor, Motion};

const PIANO_VOICES: usize = 8;
/// Of the lowest key. The driver's pitches end in octave 9.
const HIGHEST_OCTAVE: u8 = 7;
const FIRST_OCTAVE: u8 = 3;
/// How long a note lasts where the terminal cannot tell when a key is let go.
const NOTE_TIME: Duration = Duration::from_millis(600);
/// Nobody strikes a key again so soon: it is being held, and the terminal repeats it.
const REPEAT_TIME: Duration = Duration::from_millis(80);

#[derive(Debug, Default)]
pub(crate) struct Instruments {
    pub(crate) song: Option<Arc<Song>>,
    /// Those that the song plays come first.
    pub(crate) numbers: Vec<u8>,
    pub(crate) used: BTreeSet<u8>,
    pub(crate) cursor: Cursor,
    /// Counts the presses that choose among the instrument's waves.
    pub(crate) wave: isize,
    /// Present while the keyboard is a piano.
    pub(crate) piano: Option<Piano>,
}

impl Instruments {
    /// Keeps to the same instrument if the song has it. Says whether the song is another.
    pub(crate) fn show(&mut self, song: Option<Arc<Song>>) -> bool {
        if self.song.as_ref().map(Arc::as_ptr) == song.as_ref().map(Arc::as_ptr) {
            return false;
        }
        let chosen = self.selected().map(|(number, _)| number);
        self.used = song.iter().flat_map(|song| used_by(song)).collect();
        let all = song.iter().flat_map(|song| song.bank.numbered_instruments());
        self.numbers = all.map(|(number, _)| number).collect();
        self.numbers.sort_by_key(|number| !self.used.contains(number));
        let place = self.numbers.iter().position(|&number| Some(number) == chosen);
        self.cursor.go(Motion::To(place.unwrap_or(0)), self.numbers.len());
        self.song = song;
        true
    }

    pub(crate) fn at(&self, index: usize) -> Option<(u8, &Instrument)> {
        let number = *self.numbers.get(index)?;
        Some((number, self.song.as_ref()?.bank.instrument(number)?))
    }

    pub(crate) fn selected(&self) -> Option<(u8, &Instrument)> {
        self.at(self.cursor.index())
    }

    /// A driver that waits for the piano's notes.
    pub(crate) fn piano_cue(&self) -> Option<Cue> {
        let song = self.song.as_ref()?;
        let mut cue = Cue::new(Setup::new(None, Some(Arc::new(FxBank::of_instruments(song)))));
        cue.setup.params.mixing_rate = Some(song.mix_rate().nominal());
        cue.setup.params.fx_channels = Some(PIANO_VOICES as u8);
        cue.frames = Some(Cue::MAX_FRAMES);
        Some(cue)
    }
}

fn used_by(song: &Song) -> impl Iterator<Item = u8> {
    let patterns: BTreeSet<_> = song.channels.iter().flatten().map(|it| it.pattern).collect();
    patterns.into_iter().flat_map(|pattern| song.pattern(pattern)).map(|row| row.instrument)
}

#[derive(Debug, Clone, Copy)]
struct HeldKey {
    semitone: u8,
    last_seen: Instant,
}

#[derive(Debug)]
pub(crate) struct Piano {
    pub(crate) octave: u8,
    /// By voice.
    held: [Option<HeldKey>; PIANO_VOICES],
    pub(crate) latest_voice: usize,
    /// Whether the terminal has shown that it reports keys being let go.
    hears_releases: bool,
}

impl Default for Piano {
    fn default() -> Self {
        let held = [None; PIANO_VOICES];
        Self { octave: FIRST_OCTAVE, held, latest_voice: 0, hears_releases: false }
    }
}

impl Piano {
    pub(crate) fn change_octave(&mut self, steps: i8) {
        self.octave = self.octave.saturating_add_signed(steps).min(HIGHEST_OCTAVE);
    }

    pub(crate) fn is_held(&self, semitone: u8) -> bool {
        self.voice_of(semitone).is_some()
    }

    fn voice_of(&self, semitone: u8) -> Option<usize> {
        self.held.iter().position(|key| key.is_some_and(|key| key.semitone == semitone))
    }

    /// Notes that a key is still down, and returns how long ago that was last known.
    pub(crate) fn hold(&mut self, semitone: u8) -> Option<Duration> {
        let key = self.held[self.voice_of(semitone)?].as_mut()?;
        Some(std::mem::replace(&mut key.last_seen, Instant::now()).elapsed())
    }

    pub(crate) fn press(&mut self, semitone: u8, instrument: u8) -> Option<Call> {
        if self.hold(semitone).is_some_and(|gap| gap < REPEAT_TIME) {
            return None;
        }
        // Taking the voices in turn lets released notes ring.
        let turn = |steps| (self.latest_voice + steps) % PIANO_VOICES;
        let free = (1..=PIANO_VOICES).map(turn).find(|&voice| self.held[voice].is_none());
        let voice = self.voice_of(semitone).or(free).unwrap_or(turn(1));
        self.held[voice] = Some(HeldKey { semitone, last_seen: Instant::now() });
        self.latest_voice = voice;
        let note = Some(Pitch(i32::from(self.octave * 12 + semitone) * Pitch::SEMITONE));
        Some(Call::FxEx { id: instrument.into(), channel: Some(voice as u32), priority: 0, note })
    }

    pub(crate) fn release(&mut self, semitone: u8) -> Option<Call> {
        self.hears_releases = true;
        self.voice_of(semitone).map(|voice| self.let_go(voice))
    }

    /// Ends the notes that have had their time.
    pub(crate) fn expire(&mut self) -> Vec<Call> {
        let is_due = |key: HeldKey| !self.hears_releases && key.last_seen.elapsed() > NOTE_TIME;
        let due: Vec<_> =
            (0..PIANO_VOICES).filter(|&it| self.held[it].is_some_and(is_due)).collect();
        due.into_iter().map(|voice| self.let_go(voice)).collect()
    }

    fn let_go(&mut self, voice: usize) -> Call {
        self.held[voice] = None;
        Call::StopFx { channel: Some(voice as u32) }
    }
}
