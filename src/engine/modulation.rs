//! What changes a voice in every frame: envelope, vibrato, sweep and slides.

use super::rules::Rules;
use super::voice::Voice;
use crate::gax::{Envelope, Instrument, Wave};

/// The first quarter of `127.5 * sin(2πi / 64)`, rounded towards zero.
const QUARTER_SINE: [i16; 17] =
    [0, 12, 24, 37, 48, 60, 70, 80, 90, 98, 106, 112, 117, 122, 125, 126, 127];

fn sine(phase: u8) -> i16 {
    let half = usize::from(phase % 32);
    let size = QUARTER_SINE[half.min(32 - half)];
    if phase < 32 { size } else { -size }
}

impl Voice {
    /// One frame of the sequence and of all modulation.
    #[inline]
    pub(super) fn update(&mut self, instrument: Option<&Instrument>, rules: Rules) {
        if let Some(instrument) = instrument {
            self.run_sequence(instrument, rules);
            self.follow_envelope(&instrument.envelope);
            self.vibrate(instrument, rules);
            if self.playhead.sweeping
                && let Some(wave) = self.wave(instrument)
            {
                self.sweep(wave, rules);
            }
        }
        self.slide();
    }

    fn follow_envelope(&mut self, envelope: &Envelope) {
        let now = self.env_time;
        self.env_level = envelope.level_at(now);
        let Some(last) = envelope.points.last() else { return self.kill() };
        let held_at = |point| !self.released && envelope.time_of(point) == Some(now);
        self.env_time = match envelope.time_of(envelope.loop_start) {
            Some(loop_start) if held_at(envelope.loop_end) => loop_start,
            _ if now >= last.time || held_at(envelope.sustain) => now,
            _ => now + 1,
        };
        // A loop that reaches the last point keeps the voice alive, even after its release.
        let loops_to_last =
            envelope.loop_end.is_some_and(|end| usize::from(end) + 1 >= envelope.points.len());
        if now >= last.time && last.level == 0 && !loops_to_last {
            self.kill();
        }
    }

    fn vibrate(&mut self, instrument: &Instrument, rules: Rules) {
        if instrument.vibrato_depth == 0 {
            self.vibrato = 0;
            return;
        }
        if rules.is_running(self.vibrato_wait) {
            self.vibrato_wait -= 1;
        } else {
            self.vibrato_phase = self.vibrato_phase.wrapping_add(instrument.vibrato_rate) % 64;
        }
        self.vibrato = (sine(self.vibrato_phase) * i16::from(instrument.vibrato_depth)) >> 8;
    }

    fn sweep(&mut self, wave: &Wave, rules: Rules) {
        self.window_timer = self.window_timer.wrapping_sub(1);
        if rules.is_running(self.window_timer) {
            return;
        }
        self.window_timer = wave.interval as u8;
        let window = self.playhead.window;
        // The move after a turn is not checked against the other limit.
        self.window_falling = if self.window_falling {
            window.wrapping_sub(wave.stride) >= wave.low
        } else {
            window.wrapping_add(wave.stride).wrapping_add(wave.width) > wave.high
        };
        self.playhead.move_window(if self.window_falling {
            wave.stride.wrapping_neg()
        } else {
            wave.stride
        });
    }

    fn slide(&mut self) {
        let faded = |level: u8, fade: i16| (i16::from(level) + fade).clamp(0, 255) as u8;
        self.row_level = faded(self.row_level, self.row_fade);
        self.wave_level = faded(self.wave_level, self.seq_fade);
        self.note_pitch = self.note_pitch.wrapping_add(self.row_slide);
        self.seq_pitch = self.seq_pitch.wrapping_add(self.seq_slide);
        if self.glide_rate != 0 {
            let was_above = self.note_pitch > self.glide_target;
            self.note_pitch = self.note_pitch.wrapping_add(self.glide_rate);
            // A rising glide that lands exactly has not arrived yet, and takes one frame more.
            if was_above != (self.note_pitch > self.glide_target) {
                self.note_pitch = std::mem::take(&mut self.glide_target);
                self.glide_rate = 0;
            }
        }
    }
}
