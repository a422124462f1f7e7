//! One voice: its state, how it takes notes and instruments, and its instrument's sequence.

use super::playhead::Playhead;
use super::rules::Rules;
use crate::gax::{Bank, Instrument, Looping, Note, StepAction, Wave};

/// The sequence pitch of a silent voice. It has to be a number, since a slide can move off it.
pub(super) const OFF: i16 = -30_000;
/// The priority of a voice that any effect may take.
pub(super) const IDLE: i32 = i32::MIN;

/// A channel's or an effect's voice. They differ only in where their notes come from.
#[derive(Debug, Clone, Default)]
pub(super) struct Voice {
    /// 0 for none.
    pub(super) instrument: u8,
    pub(super) released: bool,
    /// Whether an instrument was taken in this frame.
    pub(super) triggered: bool,
    /// Whether a wave was started in this frame.
    pub(super) wave_started: bool,

    pub(super) note_pitch: i16,
    pub(super) seq_pitch: i16,
    pub(super) fixed: bool,
    pub(super) row_slide: i16,
    pub(super) seq_slide: i16,
    pub(super) glide_target: i16,
    pub(super) glide_rate: i16,
    pub(super) vibrato: i16,
    pub(super) vibrato_phase: u8,
    pub(super) vibrato_wait: u8,

    pub(super) env_time: u16,
    pub(super) env_level: u8,
    pub(super) wave_level: u8,
    pub(super) row_level: u8,
    pub(super) user_level: u8,
    pub(super) row_fade: i16,
    pub(super) seq_fade: i16,

    pub(super) seq_index: u16,
    pub(super) seq_period: u8,
    seq_timer: u8,
    seq_repeats: u8,

    pub(super) slot: u8,
    pub(super) playhead: Playhead,
    pub(super) window_falling: bool,
    pub(super) window_timer: u8,

    /// Matters for effects only.
    pub(super) priority: i32,
}

impl Voice {
    pub(super) fn new() -> Self {
        Self {
            seq_pitch: OFF,
            row_level: u8::MAX,
            user_level: u8::MAX,
            priority: IDLE,
            ..Self::default()
        }
    }

    pub(super) fn begin_frame(&mut self) {
        self.triggered = false;
        self.wave_started = false;
    }

    /// Looked up anew each frame: a new instrument that starts no wave inherits slot and position.
    pub(super) fn wave<'a>(&self, instrument: &'a Instrument) -> Option<&'a Wave> {
        instrument.waves.get(usize::from(self.slot))
    }

    /// Silences the voice. Its sequence runs on, and a later step can revive it.
    pub(super) fn kill(&mut self) {
        self.seq_pitch = OFF;
        self.seq_slide = 0;
        self.priority = IDLE;
    }

    pub(super) fn end_sample(&mut self, rules: Rules) {
        self.seq_pitch = OFF;
        self.seq_slide = 0;
        if !rules.voice_waits_for_sequence || self.seq_period == 0 {
            self.priority = IDLE;
        }
    }

    pub(super) fn take_note(&mut self, note: Note, bank: &Bank, rules: Rules) {
        match note {
            Note::NONE => {}
            Note::OFF => {
                self.released = true;
                if bank.instrument(self.instrument).is_some_and(|it| it.envelope.sustain.is_none())
                {
                    self.kill();
                    if rules.cut_drops_instrument {
                        self.instrument = 0;
                    }
                }
            }
            _ => (self.note_pitch, self.released) = (note.pitch().0 as i16, false),
        }
    }

    /// Leaves pitch, wave and position alone: it is the instrument's first step that starts a sound.
    pub(super) fn take_instrument(&mut self, number: u8, bank: &Bank) {
        if number == 0 {
            return;
        }
        let instrument = bank.instrument(number);
        *self = Self {
            instrument: if instrument.is_some() { number } else { 0 },
            released: false,
            triggered: true,
            env_time: 0,
            vibrato_phase: 0,
            vibrato_wait: instrument.map_or(0, |it| it.vibrato_delay),
            seq_index: 0,
            seq_period: instrument.map_or(0, |it| it.period),
            seq_timer: 0,
            seq_repeats: 0,
            glide_rate: 0,
            glide_target: 0,
            row_level: u8::MAX,
            ..*self
        };
    }

    #[inline]
    pub(super) fn run_sequence(&mut self, instrument: &Instrument, rules: Rules) {
        if self.seq_period == 0 {
            return;
        }
        if self.seq_timer == 0 {
            self.perform_step(instrument, rules);
            self.seq_timer = self.seq_period;
        }
        self.seq_timer = self.seq_timer.wrapping_sub(1);
    }

    fn perform_step(&mut self, instrument: &Instrument, rules: Rules) {
        let Some(step) = instrument.steps.get(usize::from(self.seq_index)) else {
            // The last step's slides stay in force.
            self.seq_period = 0;
            if rules.voice_waits_for_sequence && self.seq_pitch == OFF {
                self.priority = IDLE;
            }
            return;
        };
        self.seq_index += 1;
        if step.note != Note::NONE {
            self.seq_pitch = step.note.pitch().0 as i16;
            self.fixed = step.fixed;
            if let Some(slot) = step.wave.checked_sub(1) {
                self.start_wave(slot, instrument);
            }
        }
        self.seq_slide = 0;
        self.seq_fade = 0;
        for action in step.actions() {
            self.apply(action);
        }
    }

    fn start_wave(&mut self, slot: u8, instrument: &Instrument) {
        self.slot = slot;
        let wave = self.wave(instrument).copied().unwrap_or_default();
        self.playhead.start(&wave);
        self.wave_level = u8::MAX;
        self.wave_started = true;
        if wave.looping() == Looping::Sweep {
            self.window_timer = wave.interval as u8;
            self.window_falling = wave.start.wrapping_add(wave.width) > wave.high;
        }
    }

    fn apply(&mut self, action: StepAction) {
        match action {
            StepAction::SlidePitch(slide) => self.seq_slide = slide,
            StepAction::Jump(index) => {
                if self.seq_repeats != 1 {
                    self.seq_index = index.into();
                }
                self.seq_repeats = self.seq_repeats.saturating_sub(1);
            }
            StepAction::Repeat(count) if self.seq_repeats == 0 && count != 0 => {
                self.seq_repeats = count.wrapping_add(1);
            }
            StepAction::SlideLevel(fade) => self.seq_fade = fade,
            StepAction::Level(level) => self.wave_level = level,
            StepAction::Period(period) => self.seq_period = period,
            StepAction::Repeat(_) | StepAction::None => {}
        }
    }
}
