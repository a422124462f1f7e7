//! One note while it sounds.

use super::{Moment, Note, Stage};
use crate::import::module::{Duplicate, Ending, Format, Instrument, Module, Zone};

/// A note that only rings on behind later ones is let go 30 dB below its loudest moment.
const FADED_ENERGY: f32 = 0.001;
/// A level that 8 bits cannot tell from silence.
const INAUDIBLE: f32 = 1.0 / 512.0;

/// The course of an instrument's envelope and fade-out.
#[derive(Debug, Clone)]
pub(in crate::import) struct Shape {
    tick: usize,
    is_released: bool,
    is_fading: bool,
    fade: f32,
}

impl Shape {
    pub(in crate::import) fn new() -> Self {
        Self { tick: 0, is_released: false, is_fading: false, fade: 1.0 }
    }

    pub(in crate::import) fn release(&mut self, instrument: &Instrument, format: Format) {
        self.is_released = true;
        // Impulse Tracker lets an envelope that has an end get there first.
        let waits = instrument.envelope.as_ref().is_some_and(|it| it.repeat.is_none());
        self.is_fading |= format != Format::It || !waits;
    }

    pub(in crate::import) fn seek(&mut self, tick: usize) {
        self.tick = tick;
    }

    /// The level in this tick.
    pub(in crate::import) fn advance(&mut self, instrument: &Instrument, format: Format) -> f32 {
        if self.is_fading {
            self.fade = (self.fade - instrument.fade_out).max(0.0);
        }
        let Some(envelope) = &instrument.envelope else { return self.fade };
        let level = envelope.value_at(self.tick);
        self.tick = envelope.tick_after(self.tick, self.is_released);
        self.is_fading |= format == Format::It && self.tick > envelope.last_tick();
        level * self.fade
    }
}

#[derive(Debug)]
pub(super) struct Voice {
    note: Note,
    key: u8,
    /// What the channel last made of it.
    pub(super) moment: Moment,
    pub(super) on_new_note: Ending,
    shape: Shape,
    pitch_envelope_tick: usize,
    /// In frames of the sample.
    position: f64,
    peak_energy: f32,
}

impl Voice {
    pub(super) fn start(
        channel: usize,
        instrument: usize,
        key: u8,
        zone: Zone,
        offset: usize,
        stage: &mut Stage<'_>,
    ) -> Self {
        let played = &stage.module.instruments[instrument];
        if played.has_filter {
            stage.losses.count("an instrument's filter is left out");
        }
        let note = Note {
            channel,
            instrument,
            sample: zone.sample,
            offset,
            first_tick: stage.tick,
            moments: Vec::new(),
            release: None,
            runs_out: false,
        };
        Self {
            note,
            key,
            moment: Moment::default(),
            on_new_note: played.on_new_note,
            shape: Shape::new(),
            pitch_envelope_tick: 0,
            position: offset as f64,
            peak_energy: 0.0,
        }
    }

    pub(super) fn instrument(&self) -> usize {
        self.note.instrument
    }

    pub(super) fn sample(&self) -> usize {
        self.note.sample
    }

    pub(super) fn is_like(&self, other: &Self, duplicate: Duplicate) -> bool {
        self.instrument() == other.instrument()
            && match duplicate {
                Duplicate::Note => self.key == other.key,
                Duplicate::Sample => self.sample() == other.sample(),
                Duplicate::Instrument => true,
            }
    }

    pub(super) fn end(&mut self, ending: Ending, module: &Module) {
        match ending {
            Ending::Continue => return,
            Ending::Cut => {
                self.shape.fade = 0.0;
                return;
            }
            Ending::Fade => self.shape.is_fading = true,
            Ending::Release => {
                self.shape.release(&module.instruments[self.instrument()], module.rules.format);
            }
        }
        self.note.release.get_or_insert(self.note.moments.len());
    }

    pub(super) fn restart_envelope(&mut self) {
        self.shape = Shape::new();
    }

    pub(super) fn seek_envelope(&mut self, tick: usize) {
        self.shape.seek(tick);
    }

    pub(super) fn restart_sample(&mut self) {
        self.position = 0.0;
        self.moment.restarts = true;
    }

    /// Adds this tick to the note.
    pub(super) fn sound(&mut self, stage: &mut Stage<'_>) {
        let module = stage.module;
        let instrument = &module.instruments[self.instrument()];
        let sample = &module.samples[self.sample()];
        let mut moment = self.moment;
        self.moment.restarts = false;
        moment.volume *= instrument.gain * sample.gain * stage.global_volume / 64.0;
        moment.shape = self.shape.advance(instrument, module.rules.format);
        if moment.vibrato.depth == 0.0 && self.note.moments.len() >= instrument.vibrato_delay {
            moment.vibrato = instrument.vibrato;
        }
        if let Some(envelope) = &instrument.pitch_envelope {
            let tick = self.pitch_envelope_tick;
            moment.pitch += envelope.value_at(tick);
            self.pitch_envelope_tick = envelope.tick_after(tick, self.shape.is_released);
        }
        if self.position < sample.frames.len() as f64 {
            // A pause within a sample is not its end.
            moment.power = sample.power_at(self.position as usize).max(f32::MIN_POSITIVE);
        }
        self.position += sample.rate_at(moment.pitch + f32::from(moment.arpeggio)) * stage.seconds;
        let has_left_loop = sample.release_ends_loop && self.shape.is_released;
        if let Some(looped) = &sample.looped
            && !has_left_loop
            && self.position >= looped.frames.end as f64
        {
            let start = looped.frames.start as f64;
            self.position = start + (self.position - start) % looped.frames.len() as f64;
        }
        self.peak_energy = self.peak_energy.max(moment.energy());
        self.note.moments.push(moment);
        stage.moments += 1;
    }

    /// Whether a note that no channel controls any more can be let go.
    pub(super) fn has_faded(&self) -> bool {
        let last = self.note.moments.last().copied().unwrap_or_default();
        last.energy() <= FADED_ENERGY * self.peak_energy
    }

    pub(super) fn finish(self, stage: &mut Stage<'_>) {
        let mut note = self.note;
        let is_heard = |moment: &Moment| moment.power > 0.0 && moment.level() >= INAUDIBLE;
        let Some(last) = note.moments.iter().rposition(is_heard) else { return };
        let sample = &stage.module.samples[note.sample];
        let next = note.moments.get(last + 1);
        note.runs_out = sample.looped.is_none() && next.is_some_and(|it| it.power == 0.0);
        note.moments.truncate(last + 1);
        note.release = note.release.filter(|&index| index <= last);
        if sample.release_ends_loop && note.release.is_some() {
            stage.losses.count("a released note stays in its sample's sustain loop");
        }
        stage.finished.push(note);
    }
}
