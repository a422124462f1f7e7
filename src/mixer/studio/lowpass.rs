//! GAX 2's resonant low-pass filter, carried over to the output rate.

use std::f64::consts::PI;

use super::ramp::Ramp;
use super::stereo::{Stereo, flush};
use crate::gax::MixRate;

/// The highest cutoff, as a share of the output rate.
const MAX_CUTOFF: f64 = 0.49;

/// The coefficients of a trapezoidal state-variable filter, which can change without a click.
#[derive(Debug, Clone, Copy)]
pub(super) struct Tuning {
    gain: f32,
    feedback: f32,
}

impl Tuning {
    /// None for the smallest depths, at which the driver's filter takes nothing away.
    ///
    /// With the driver's coefficient `k`, and `u` for the square of the frequency over `k`, its
    /// filter divides the power by `1 - (1 - k) u + (1 - k) u^2`. That gives cutoff and damping.
    pub(super) fn new(depth: u8, mix_rate: MixRate, rate_hz: u32) -> Option<Self> {
        // At depth 85 the driver's output would freeze at one value. Here it closes to silence.
        let k = f64::from((((85 - i32::from(depth)) * 820) >> 8).max(1)) / 256.0;
        (k < 1.0).then(|| {
            let cutoff_hz = k / (1.0 - k).powf(0.25) * mix_rate.hardware_hz() / (2.0 * PI);
            let gain = (PI * (cutoff_hz / f64::from(rate_hz)).min(MAX_CUTOFF)).tan();
            let damping = (2.0 - (1.0 - k).sqrt()).sqrt();
            Self { gain: gain as f32, feedback: (1.0 / (1.0 + gain * (gain + damping))) as f32 }
        })
    }
}

#[derive(Debug, Clone, Default)]
pub(super) struct Lowpass {
    last: Option<Tuning>,
    /// For each side, the band-pass and the low-pass integrator.
    states: [[f32; 2]; 2],
}

impl Lowpass {
    /// Filters a frame. Switching on or off is a cross-fade of `fade_len` samples.
    pub(super) fn run(&mut self, wanted: Option<Tuning>, fade_len: usize, sound: &mut Stereo) {
        let last = std::mem::replace(&mut self.last, wanted);
        let Some(Tuning { gain, feedback }) = wanted.or(last) else { return };
        if last.is_none() {
            self.states = Default::default();
        }
        let [from, to] = [last, wanted].map(|tuning| f32::from(tuning.is_some()));
        let ramp = Ramp::eased(from, to, fade_len);
        let [left, right] = sound.sides_mut();
        for (index, (left, right)) in left.iter_mut().zip(right).enumerate() {
            let share = if index < fade_len { ramp.at(index as i32) } else { to };
            for (sample, state) in [left, right].into_iter().zip(&mut self.states) {
                let band = feedback * (state[0] + gain * (*sample - state[1]));
                let low = state[1] + gain * band;
                *state = [flush(2.0 * band - state[0]), flush(2.0 * low - state[1])];
                *sample = *sample * (1.0 - share) + low * share;
            }
        }
    }
}
