//! The Instruments view: the bank of one song, and a piano that plays it.

mod draw;
mod keys;
mod piano;

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Instant;

pub(crate) use draw::draw;
pub(crate) use keys::{KEYS, PIANO_KEYS, note_command};

use self::piano::{Piano, Touch};
use super::shell::{App, View};
use super::widgets::{Cursor, Motion};
use crate::Result;
use crate::cue::Cue;
use crate::engine::{Call, Setup};
use crate::gax::{FxBank, Instrument, Song};

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Command {
    NextWave(isize),
    OpenPiano,
    NextOctave(i8),
    /// Keys go by their semitone, from the piano's lowest C.
    PressKey(u8),
    HoldKey,
    ReleaseKey(u8),
    ClickKey(u8),
}

#[derive(Debug, Default)]
pub(crate) struct InstrumentsView {
    song: Option<Arc<Song>>,
    /// Those that the song plays come first.
    numbers: Vec<u8>,
    used: BTreeSet<u8>,
    cursor: Cursor,
    /// Counts the presses that choose among the instrument's waves.
    wave: isize,
    /// Present while the keyboard is a piano.
    piano: Option<Piano>,
}

impl InstrumentsView {
    pub(crate) fn has_piano(&self) -> bool {
        self.piano.is_some()
    }

    pub(crate) fn list(&mut self) -> (usize, &mut Cursor) {
        (self.numbers.len(), &mut self.cursor)
    }

    fn shows(&self, song: Option<&Arc<Song>>) -> bool {
        self.song.as_ref().map(Arc::as_ptr) == song.map(Arc::as_ptr)
    }

    /// Keeps to the same instrument if the song has it.
    fn show(&mut self, song: Option<Arc<Song>>) {
        let chosen = self.numbers.get(self.cursor.index()).copied();
        self.used = song.iter().flat_map(|song| used_by(song)).collect();
        let all = song.iter().flat_map(|song| song.bank.numbered_instruments());
        self.numbers = all.map(|(number, _)| number).collect();
        self.numbers.sort_by_key(|number| !self.used.contains(number));
        let place = self.numbers.iter().position(|&number| Some(number) == chosen);
        self.cursor.go(Motion::To(place.unwrap_or(0)), self.numbers.len());
        self.song = song;
    }

    fn at(&self, index: usize) -> Option<(u8, &Instrument)> {
        let number = *self.numbers.get(index)?;
        Some((number, self.song.as_ref()?.bank.instrument(number)?))
    }

    fn selected(&self) -> Option<(u8, &Instrument)> {
        self.at(self.cursor.index())
    }

    /// A driver that waits for the piano's notes.
    fn piano_cue(&self) -> Option<Cue> {
        let song = self.song.as_ref()?;
        let mut cue = Cue::new(Setup::new(None, Some(Arc::new(FxBank::of_instruments(song)))));
        cue.setup.params.mixing_rate = Some(song.mix_rate().nominal());
        cue.setup.params.fx_channels = Some(piano::VOICES as u8);
        cue.frames = Some(Cue::MAX_FRAMES);
        Some(cue)
    }

    /// Carries out a command, and returns the call for the piano's driver that follows from it.
    fn take(&mut self, command: Command) -> Option<Call> {
        let (instrument, _) = self.selected()?;
        let piano = self.piano.as_mut()?;
        match command {
            Command::PressKey(key) => piano.press(key, Touch::Keyboard, instrument, Instant::now()),
            Command::ClickKey(key) => piano.press(key, Touch::Mouse, instrument, Instant::now()),
            Command::ReleaseKey(key) => piano.release(key),
            Command::HoldKey => {
                piano.hold();
                None
            }
            Command::NextOctave(steps) => {
                piano.change_octave(steps);
                None
            }
            Command::NextWave(_) | Command::OpenPiano => None,
        }
    }
}

fn used_by(song: &Song) -> impl Iterator<Item = u8> {
    let patterns: BTreeSet<_> = song.channels.iter().flatten().map(|it| it.pattern).collect();
    patterns.into_iter().flat_map(|pattern| song.pattern(pattern)).map(|row| row.instrument)
}

impl App {
    pub(crate) fn command_instruments(&mut self, command: Command) -> Result<()> {
        match command {
            Command::NextWave(steps) => self.instruments.wave += steps,
            Command::OpenPiano => self.open_piano()?,
            on_piano => {
                if let Some(call) = self.instruments.take(on_piano) {
                    self.deck.audition_call(call);
                }
            }
        }
        Ok(())
    }

    pub(crate) fn open_piano(&mut self) -> Result<()> {
        if self.instruments.selected().is_some()
            && let Some(cue) = self.instruments.piano_cue()
        {
            self.deck.audition_piano(cue)?;
            self.instruments.piano.get_or_insert_with(Piano::new);
        }
        Ok(())
    }

    pub(crate) fn close_piano(&mut self) -> Result<()> {
        match self.instruments.piano.take() {
            Some(_) => self.deck.end_audition(),
            None => Ok(()),
        }
    }

    /// Ends the notes that have had their time, and says whether there were any.
    pub(crate) fn release_piano_keys(&mut self) -> bool {
        let Some(piano) = &mut self.instruments.piano else { return false };
        let calls = piano.expire(Instant::now());
        let has_released = !calls.is_empty();
        for call in calls {
            self.deck.audition_call(call);
        }
        has_released
    }

    pub(crate) fn settle_instruments(&mut self) {
        if let Err(error) = self.follow_song() {
            self.messages.error(error);
        }
    }

    /// The instruments are the playing song's, or else the chosen song's.
    fn follow_song(&mut self) -> Result<()> {
        if self.view != View::Instruments || self.overlay.is_some() {
            return self.close_piano();
        }
        let song = match &self.deck.piece {
            // The last song's stay on show until the next has been loaded.
            Some(_) if self.deck.is_waiting() => return Ok(()),
            Some(_) => self.deck.song(),
            None => {
                let chosen = self.library.selected_songs(&self.games).first().copied();
                chosen.and_then(|song| self.games.track(song)).map(|(_, track)| &track.song)
            }
        };
        if self.instruments.shows(song) {
            return Ok(());
        }
        self.instruments.show(song.cloned());
        if self.instruments.has_piano() { self.open_piano() } else { Ok(()) }
    }

    fn why_no_instruments(&self) -> String {
        let playing = self.deck.piece.as_ref().map(|piece| piece.game);
        let game = playing.or(self.library.selected_game());
        game.and_then(|game| self.games.why_not_loaded(game)).unwrap_or_else(|| {
            "There are no instruments to show. Choose a song in the library.".into()
        })
    }
}
