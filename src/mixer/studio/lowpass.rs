//! GAX 2's resonant low-pass filter, carried over to the output rate.

use super::ramp::Ramp;
use super::stereo::{Stereo, flush};
use crate::gax::MixRate;

/// The settings of a trapezoidal state-variable filter, which stays stable while they change.
#[derive(Debug, Clone, Copy)]
pub(super) struct Tuning {
    /// Of each integrator: the tangent of half the cutoff in radians.
    gain: f32,
    damping: f32,
    /// The cutoff over the frequency from which the response levels off, as the driver's does.
    shelf: f32,
}

impl Tuning {
    /// None for the smallest depths, at which the driver's filter takes nothing away.
    ///
    /// With its coefficient `k`, the driver's filter divides the power at `w` radians a sample by
    /// `1 - (1 - k) u + (1 - k) u^2`, where `u = (2 sin(w / 2) / k)^2`. With `x` for the squared
    /// tangent of half the same frequency at the output rate, `u` is close to `c x / (1 + b x)`,
    /// which gives two poles and a double zero.
    pub(super) fn new(depth: u8, mix_rate: MixRate, rate_hz: u32) -> Option<Self> {
        // At depth 85 the driver's output would freeze at one value. Here it closes to silence.
        let k = f64::from((((85 - i32::from(depth)) * 820) >> 8).max(1)) / 256.0;
        (k < 1.0).then(|| {
            let ratio = f64::from(rate_hz) / mix_rate.hardware_hz();
            let (b, c) = ((ratio * ratio + 2.0) / 3.0, (2.0 * ratio / k).powi(2));
            let gain = (b * b + (1.0 - k) * c * (c - b)).powf(-0.25);
            let damping = (2.0 + (2.0 * b - (1.0 - k) * c) * gain * gain).sqrt();
            Self { gain: gain as f32, damping: damping as f32, shelf: (b.sqrt() * gain) as f32 }
        })
    }

    fn towards(self, other: Self, share: f32) -> Self {
        let blend = |from: f32, to: f32| from + (to - from) * share;
        Self {
            gain: blend(self.gain, other.gain),
            damping: blend(self.damping, other.damping),
            shelf: blend(self.shelf, other.shelf),
        }
    }

    #[inline]
    fn filter(self, sample: f32, state: &mut [f32; 2]) -> f32 {
        let Self { gain, damping, shelf } = self;
        let feedback = 1.0 / (1.0 + gain * (gain + damping));
        let band = feedback * (state[0] + gain * (sample - state[1]));
        let low = state[1] + gain * band;
        *state = [flush(2.0 * band - state[0]), flush(2.0 * low - state[1])];
        low + shelf * (2.0 * band + shelf * (sample - damping * band - low))
    }
}

#[derive(Debug, Clone, Default)]
pub(super) struct Lowpass {
    last: Option<Tuning>,
    /// For each side, the band-pass and the low-pass integrator.
    states: [[f32; 2]; 2],
}

impl Lowpass {
    /// Filters a frame. A change of depth, or switching on or off, takes `fade_len` samples.
    pub(super) fn run(&mut self, wanted: Option<Tuning>, fade_len: usize, sound: &mut Stereo) {
        let last = std::mem::replace(&mut self.last, wanted);
        let (Some(from), Some(to)) = (last.or(wanted), wanted.or(last)) else { return };
        if last.is_none() {
            self.states = Default::default();
        }
        let [was_on, is_on] = [last, wanted].map(|tuning| f32::from(tuning.is_some()));
        let ramp = Ramp::eased(0.0, 1.0, fade_len);
        let [left, right] = sound.sides_mut();
        for (index, (left, right)) in left.iter_mut().zip(right).enumerate() {
            let share = if index < fade_len { ramp.at(index as i32) } else { 1.0 };
            let (tuning, amount) = (from.towards(to, share), was_on + (is_on - was_on) * share);
            for (sample, state) in [left, right].into_iter().zip(&mut self.states) {
                *sample = *sample * (1.0 - amount) + tuning.filter(*sample, state) * amount;
            }
        }
    }
}
