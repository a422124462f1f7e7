//! Changes of level without clicks. Each starts with its frame and is over within it.

const ATTACK_SECONDS: f64 = 0.0003;
const RISE_SECONDS: f64 = 0.001;
const FADE_SECONDS: f64 = 0.003;
/// A change of at most this share of the level is taken for a step of an envelope or a slide.
const GENTLE: f32 = 0.125;

/// The lengths of ramps, in output samples.
#[derive(Debug, Clone, Copy)]
pub(super) struct RampLengths {
    /// The start of a note.
    pub(super) attack: usize,
    /// A jump up within a note.
    pub(super) rise: usize,
    /// A jump down, a note that is cut off, and every cross-fade.
    pub(super) fade: usize,
}

impl RampLengths {
    pub(super) fn new(rate_hz: u32) -> Self {
        let [attack, rise, fade] = [ATTACK_SECONDS, RISE_SECONDS, FADE_SECONDS]
            .map(|seconds| (seconds * f64::from(rate_hz)).round() as usize);
        Self { attack, rise, fade }
    }

    /// The way from one level to the next within a note.
    pub(super) fn change(self, from: f32, to: f32, frame_len: usize) -> Ramp {
        if from == to {
            Ramp::eased(from, to, 0)
        } else if (to - from).abs() <= GENTLE * from.max(to) {
            // Straight lines from frame to frame leave no 60 Hz staircase.
            Ramp { from, to, len: frame_len, eased: false }
        } else {
            Ramp::eased(from, to, if to > from { self.rise } else { self.fade })
        }
    }
}

/// A gain that moves for `len` samples and then stays.
#[derive(Debug, Clone, Copy)]
pub(super) struct Ramp {
    pub(super) from: f32,
    pub(super) to: f32,
    pub(super) len: usize,
    eased: bool,
}

impl Ramp {
    /// An S-curve. One up and one down of the same length add up to a constant.
    pub(super) fn eased(from: f32, to: f32, len: usize) -> Self {
        Self { from, to, len, eased: true }
    }

    /// The gain at a sample before `len`.
    #[inline]
    pub(super) fn at(self, index: i32) -> f32 {
        let time = (index + 1) as f32 * (1.0 / self.len as f32);
        let share = if self.eased { time * time * (3.0 - 2.0 * time) } else { time };
        self.from + (self.to - self.from) * share
    }

    /// Applies the moving part.
    pub(super) fn shape(self, samples: &mut [f32]) {
        // Counting in 32 bits lets the loop go in vectors.
        let mut index = 0;
        for sample in &mut samples[..self.len] {
            *sample *= self.at(index);
            index = index.wrapping_add(1);
        }
    }

    /// How much of a frame can be heard.
    pub(super) fn audible_len(self, frame_len: usize) -> usize {
        match (self.from, self.to) {
            (0.0, 0.0) => 0,
            (_, 0.0) => self.len,
            _ => frame_len,
        }
    }
}
