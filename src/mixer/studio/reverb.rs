//! The song's echo, with the driver's taps but neither its overflow nor its muting.

use super::ramp::Ramp;
use super::stereo::{Stereo, flush};
use crate::gax::{MixRate, Tap};

/// The most that the taps may feed back together. From 1 on, the driver's echo grows until it wraps.
const MAX_FEEDBACK: f32 = 15.0 / 16.0;

/// A tap at the output rate.
#[derive(Debug, Clone, Copy, PartialEq)]
struct Echo {
    lag: usize,
    gain: f32,
}

const NO_ECHOES: [Echo; 3] = [Echo { lag: 1, gain: 0.0 }; 3];

#[derive(Debug, Clone)]
pub(super) struct Reverb {
    mix_rate: MixRate,
    /// The length of the driver's own line.
    driver_len: usize,
    /// Output samples for each of the driver's.
    scale: f64,
    fade_len: usize,
    line: [Vec<f32>; 2],
    cursor: usize,
    /// The song's.
    echoes: [Echo; 3],
    /// Those in force at the end of the last frame.
    heard: [Echo; 3],
}

impl Reverb {
    pub(super) fn new(driver_len: usize, mix_rate: MixRate, rate_hz: u32, fade_len: usize) -> Self {
        let scale = f64::from(rate_hz) / mix_rate.hardware_hz();
        let len = (driver_len as f64 * scale).ceil() as usize;
        let line = [vec![0.0; len], vec![0.0; len]];
        let (echoes, heard) = (NO_ECHOES, NO_ECHOES);
        Self { mix_rate, driver_len, scale, fade_len, line, cursor: 0, echoes, heard }
    }

    pub(super) fn set_taps(&mut self, taps: [Tap; 3]) {
        let len = self.driver_len;
        if len == 0 {
            return;
        }
        let delays = taps.map(|tap| self.mix_rate.samples_in(tap.delay_ms));
        let used = 1 + delays[1..].iter().take_while(|&&delay| delay != 0).count();
        // The driver never reads the third gain.
        let mut gains = [taps[0].gain, taps[1].gain, 1].map(|gain| gain as i32 as f32 / 16.0);
        gains[used..].fill(0.0);
        let feedback: f32 = gains.iter().map(|gain| gain.abs()).sum();
        self.echoes = std::array::from_fn(|tap| {
            // A delay of 0 reads the place about to be written: a whole turn ago.
            let lag = ((delays[tap] + len - 1) % len + 1) as f64 * self.scale;
            let gain = gains[tap] * (MAX_FEEDBACK / feedback).min(1.0);
            Echo { lag: (lag.round() as usize).max(1), gain }
        });
    }

    /// Whether [`Self::run`] would do nothing.
    pub(super) fn is_idle(&self) -> bool {
        self.echoes == NO_ECHOES
    }

    /// Adds a frame of echoes to silent `out`, and takes in `input`.
    pub(super) fn run(&mut self, input: Option<&Stereo>, out: &mut Stereo) {
        let mut done = self.move_to(self.echoes, input, out);
        while done < out.len() {
            done += self.stretch(&{ self.heard }, input, out, done..out.len());
        }
    }

    /// Fades the echoes out into silent `out`, and after that stands still.
    pub(super) fn rest(&mut self, input: Option<&Stereo>, out: &mut Stereo) {
        self.move_to(NO_ECHOES, input, out);
    }

    /// Cross-fades to other taps, if they are other. Returns the samples that it took.
    fn move_to(&mut self, next: [Echo; 3], input: Option<&Stereo>, out: &mut Stereo) -> usize {
        let last = std::mem::replace(&mut self.heard, next);
        if last == next {
            return 0;
        }
        for index in 0..self.fade_len {
            let share = Ramp::eased(0.0, 1.0, self.fade_len).at(index as i32);
            let both = [(last, 1.0 - share), (next, share)]
                .map(|(echoes, share)| echoes.map(|it| Echo { gain: it.gain * share, ..it }));
            self.stretch(both.as_flattened(), input, out, index..index + 1);
        }
        self.fade_len
    }

    /// Does as much of `range` as wraps nowhere and hears nothing of itself, and returns how much.
    fn stretch(
        &mut self,
        echoes: &[Echo],
        input: Option<&Stereo>,
        out: &mut Stereo,
        range: std::ops::Range<usize>,
    ) -> usize {
        let (size, cursor) = (self.line[0].len(), self.cursor);
        let start = |echo: &Echo| (cursor + size - echo.lag) % size;
        let echoes = echoes.iter().filter(|echo| echo.gain != 0.0);
        let limits = echoes.clone().map(|echo| echo.lag.min(size - start(echo)));
        let len = limits.fold(range.len().min(size - cursor), usize::min);
        // Each echo changes sides, which widens the sound and leaves the mono sum as it is.
        for (side, line) in out.sides_mut().into_iter().zip(self.line.iter().rev()) {
            for echo in echoes.clone() {
                let sums = side[range.start..][..len].iter_mut();
                sums.zip(&line[start(echo)..]).for_each(|(sum, past)| *sum += past * echo.gain);
            }
        }
        for (side, line) in self.line.iter_mut().enumerate() {
            let line = &mut line[cursor..][..len];
            let echo = &out.sides()[side][range.start..];
            line.iter_mut().zip(echo).for_each(|(kept, &echo)| *kept = flush(echo));
            if let Some(input) = input {
                let fresh = &input.sides()[side][range.start..];
                line.iter_mut().zip(fresh).for_each(|(kept, fresh)| *kept += fresh);
            }
        }
        self.cursor = (cursor + len) % size;
        len
    }
}
