//! Keeps changes of volume, and cuts in the sound, from clicking.

use super::Stereo;

/// The share of the way that a level moves in each sample: a few milliseconds in all.
const SMOOTHING: f32 = 1.0 / 128.0;
/// Below this a level has arrived, which also keeps it from becoming denormal.
const ARRIVED: f32 = 1e-3;

pub(super) struct Smoother {
    volume: f32,
    wanted_volume: f32,
    last: Stereo,
    /// The value at which the sound was cut off, dying away.
    remnant: Stereo,
}

impl Smoother {
    pub(super) fn new() -> Self {
        Self { volume: 1.0, wanted_volume: 1.0, last: [0.0; 2], remnant: [0.0; 2] }
    }

    pub(super) fn set_volume(&mut self, volume: f32) {
        self.wanted_volume = volume;
    }

    pub(super) fn cut(&mut self) {
        self.remnant = self.last;
        // What follows silence keeps its attack.
        if self.last != [0.0; 2] {
            self.volume = 0.0;
        }
    }

    /// For a sound that is cut off at `value` while others go on.
    pub(super) fn let_go(&mut self, value: Stereo) {
        self.remnant = [0, 1].map(|side| self.remnant[side] + value[side] * self.volume);
    }

    pub(super) fn apply(&mut self, sample: Stereo) -> Stereo {
        let towards = |value: f32, goal: f32| {
            if (goal - value).abs() < ARRIVED { goal } else { value + (goal - value) * SMOOTHING }
        };
        self.volume = towards(self.volume, self.wanted_volume);
        self.remnant = self.remnant.map(|value| towards(value, 0.0));
        self.last = [0, 1].map(|side| sample[side] * self.volume + self.remnant[side]);
        self.last
    }
}
