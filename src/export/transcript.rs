//! One pass of a song as the engine plays it: every channel in every frame.

use std::collections::BTreeMap;
use std::ops::Range;

use crate::engine::{Controls, Engine, Flags, RowTime, VoiceId, row_times};
use crate::error::{Error, Result};
use crate::export::Piece;
use crate::gax::{FRAMES_PER_SECOND, Generation, Pitch};
use crate::losses::Losses;

/// The longest pass that is exported.
const MAX_MINUTES: u64 = 30;
/// How long the last notes of a song that stops may ring on: 4 seconds.
const MAX_TAIL_FRAMES: usize = 240;

/// A channel in one frame.
#[derive(Debug, Clone, Copy)]
pub(super) struct Moment {
    pub(super) controls: Controls,
    /// What sounds, with the sequence and the vibrato but without the wave's tune.
    pub(super) pitch: Pitch,
    /// What the sample is multiplied by; 0 when nothing sounds.
    pub(super) gain: f32,
    /// Where the envelope will be in the next frame.
    pub(super) envelope_time: u16,
}

impl Moment {
    pub(super) fn is_heard(&self) -> bool {
        self.gain > 0.0
    }

    /// The pattern's pitch before this frame's slide and glide, which act from a note's first frame.
    pub(super) fn struck_pitch(&self) -> Pitch {
        let glide = self.controls.glide.map_or(0, |(_, rate)| rate);
        Pitch(self.controls.pitch.0 - i32::from(self.controls.slide) - i32::from(glide))
    }

    pub(super) fn is_legato_after(&self, before: &Self) -> bool {
        let glides = self.controls.glide.or(before.controls.glide).is_some();
        !glides && !self.controls.released && self.struck_pitch() != before.controls.pitch
    }
}

/// The nearest semitone above C-0.
pub(super) fn key_of(pitch: Pitch) -> i32 {
    (pitch.0 + Pitch::SEMITONE / 2).div_euclid(Pitch::SEMITONE)
}

/// A sound from its start to its last audible frame.
#[derive(Debug, Clone)]
pub(super) struct Played {
    pub(super) instrument: u8,
    pub(super) key: i32,
    pub(super) frames: Range<usize>,
    /// Whether it only changes the pitch of the note before.
    pub(super) is_legato: bool,
}

/// How songs use an instrument.
#[derive(Debug, Clone, Default)]
pub(super) struct Usage {
    /// The number of notes on each key.
    pub(super) keys: BTreeMap<i32, usize>,
    pub(super) longest_frames: usize,
}

#[derive(Debug)]
pub(super) struct Transcript {
    /// They follow on without a gap, and cover every frame.
    pub(super) rows: Vec<RowTime>,
    /// The index of the row that follows the last, unless the song stops.
    pub(super) loop_row: Option<usize>,
    pub(super) channels: Vec<Vec<Moment>>,
    /// What the song's volume and the driver make of a voice at full level.
    pub(super) gain: f32,
    repeats_differ: bool,
    /// How many of `rows` are the song's own. The rest let its last notes ring out.
    written_rows: usize,
}

impl Transcript {
    pub(super) fn of(piece: &Piece) -> Result<Self> {
        let times = || row_times(&piece.song, piece.params.speed_adjust.unwrap_or(0));
        let rows: Vec<_> = times().take_while(|time| time.pass == 0).collect();
        let frames = rows.last().map_or(0, |last| last.frames().end);
        if frames as f64 / FRAMES_PER_SECOND > (MAX_MINUTES * 60) as f64 {
            return Err(Error::limit(format!(
                "song {} is longer than the {MAX_MINUTES} minutes that can be exported",
                piece.number
            )));
        }
        let next = times().nth(rows.len());
        let loop_row = next.and_then(|next| rows.iter().position(|row| row.order == next.order));
        let repeats_differ = loop_row.is_some_and(|first| {
            rows[first..].iter().zip(times().skip(rows.len())).any(|(a, b)| a.frames != b.frames)
        });
        let channels = vec![Vec::with_capacity(frames); piece.song.channels.len()];
        let written_rows = rows.len();
        let mut transcript =
            Self { rows, loop_row, channels, gain: 0.0, repeats_differ, written_rows };
        let mut engine = Engine::new(&piece.setup())?;
        for _ in 0..frames {
            transcript.record_frame(&mut engine, piece);
        }
        if loop_row.is_none() {
            transcript.ring_out(&mut engine, piece);
        }
        for moments in &mut transcript.channels {
            drop_unheard_notes(moments);
        }
        Ok(transcript)
    }

    fn record_frame(&mut self, engine: &mut Engine, piece: &Piece) {
        let frame = engine.step();
        let voices = frame.engine().controls().zip(frame.engine().voices());
        for (moments, (controls, status)) in self.channels.iter_mut().zip(voices) {
            let envelope_time = status.envelope_time;
            moments.push(Moment { controls, pitch: controls.pitch, gain: 0.0, envelope_time });
        }
        for sounding in frame.soundings() {
            if let VoiceId::Channel(channel) = sounding.voice
                && let Some(moment) = self.channels[usize::from(channel)].last_mut()
            {
                moment.pitch = Pitch(sounding.pitch.0 - i32::from(sounding.wave.tune));
                moment.gain = sounding.level as f32 * frame.gain_per_level();
            }
        }
        let driver_gain = match piece.song.driver.generation() {
            Generation::Gax2 => frame.gain_per_level() * 256.0,
            Generation::Gax3 => (255.0_f32 / 256.0).powi(5),
        };
        let master = piece.params.volume.map_or(1.0, |volume| volume.min(255) as f32 / 255.0);
        self.gain = driver_gain * master * f32::from(piece.song.volume) / 256.0;
    }

    /// Releases the last notes, and adds rows for as long as they take to fade.
    fn ring_out(&mut self, engine: &mut Engine, piece: &Piece) {
        let Some(mut row) = self.rows.pop() else { return };
        let limit = self.frames() + MAX_TAIL_FRAMES;
        let sounds = |it: &Self| it.channels.iter().any(|m| m.last().is_some_and(Moment::is_heard));
        engine.release_notes();
        while self.frames() < limit && sounds(self) {
            self.record_frame(engine, piece);
        }
        let speed = self.rows.last().map_or(6, |before| before.frames);
        while let left @ 1.. = self.frames() - row.frames().start {
            row.frames = usize::from(speed).min(left) as u16;
            self.rows.push(row);
            row.row += 1;
            row.frame += u64::from(row.frames);
        }
    }

    pub(super) fn frames(&self) -> usize {
        self.channels.first().map_or(0, Vec::len)
    }

    /// The number of rows that are played of each order.
    pub(super) fn written_orders(&self) -> impl Iterator<Item = usize> {
        let written = &self.rows[..self.written_rows.min(self.rows.len())];
        written.chunk_by(|a, b| a.order == b.order).map(<[_]>::len)
    }

    /// A channel's notes. A legato note counts as one of its own if `splits` says so of its instrument.
    pub(super) fn notes(&self, channel: usize, splits: impl Fn(u8) -> bool) -> Vec<Played> {
        let moments = &self.channels[channel];
        let mut notes: Vec<Played> = Vec::new();
        for (frame, moment) in moments.iter().enumerate() {
            let Controls { instrument, triggered, .. } = moment.controls;
            let is_legato = !triggered && moment.is_legato_after(&moments[frame.saturating_sub(1)]);
            if instrument != 0 && (triggered || is_legato && splits(instrument)) {
                let key = key_of(moment.struck_pitch());
                notes.push(Played { instrument, key, frames: frame..frame, is_legato });
            }
            if let Some(note) = notes.last_mut()
                && moment.is_heard()
            {
                note.frames.end = frame + 1;
            }
        }
        notes.retain(|note| !note.frames.is_empty());
        notes
    }

    pub(super) fn add_usage(&self, usage: &mut BTreeMap<u8, Usage>, splits: impl Fn(u8) -> bool) {
        for note in (0..self.channels.len()).flat_map(|channel| self.notes(channel, &splits)) {
            let used = usage.entry(note.instrument).or_default();
            *used.keys.entry(note.key).or_default() += 1;
            used.longest_frames = used.longest_frames.max(note.frames.len());
        }
    }

    /// What neither MIDI nor XM can hold.
    pub(super) fn losses(&self, piece: &Piece) -> Losses {
        let mut losses = Losses::default();
        if piece.song.has_reverb() {
            losses.state("the song's echo is left out");
        }
        let filters = piece.params.flags.contains(Flags::LOWPASS)
            && piece.params.filter_depth.is_some_and(|depth| depth > 0);
        if filters && piece.song.driver.generation() == Generation::Gax2 {
            losses.state("the low-pass filter is left out");
        }
        if self.repeats_differ {
            losses
                .state("the loop keeps the speed of the first pass, although the song changes it");
        }
        losses
    }
}

/// Turns each note that never sounds into a plain stop of the note before.
fn drop_unheard_notes(moments: &mut [Moment]) {
    for note in moments.chunk_by_mut(|_, next| !next.controls.triggered) {
        if !note.iter().any(Moment::is_heard) {
            for moment in note {
                moment.controls.instrument = 0;
            }
        }
    }
}

/// The frames that a row covers.
pub(super) trait RowFrames {
    fn frames(&self) -> Range<usize>;
}

impl RowFrames for RowTime {
    fn frames(&self) -> Range<usize> {
        self.frame as usize..self.frame as usize + usize::from(self.frames)
    }
}
