//! A look-ahead limiter, so that nothing clips. Below its ceiling it is only a delay.
//!
//! It decides on a gain for each block of a third of a millisecond, and draws lines between them.
//! A lone peak, such as a drum's, gets a dip of a few milliseconds, which costs little more loudness
//! than clipping does. Peaks that keep coming draw a slow gain down, so that a loud note is turned
//! down as a whole and not distorted.

use std::ops::Range;

/// Just under full scale, with room for dither.
const CEILING: f32 = 0.995;
const BLOCKS_PER_SECOND: u32 = 3000;
const MAX_BLOCK_LEN: usize = super::studio::RATES_HZ.end().div_ceil(BLOCKS_PER_SECOND) as usize;
/// How the gain eases down before a peak: a window over as many blocks, which sums to 1.
const ATTACK: [f32; 6] = [0.0625, 0.1875, 0.25, 0.25, 0.1875, 0.0625];
/// The blocks by which the sound is delayed, and for which a peak holds the quick gain down.
const LOOK_AHEAD: usize = ATTACK.len() + 1;
/// The blocks for which a peak draws the slow gain down: longer than half a wave of the lowest bass.
const HOLD: usize = 48;
/// The share of its way that each gain goes in a block.
const QUICK_RELEASE: f32 = 1.0 / 6.0;
const SLOW_ATTACK: f32 = 1.0 / 200.0;
const SLOW_RELEASE: f32 = 1.0 / 60.0;
/// A reduction this small is over.
const NEGLIGIBLE: f32 = 1e-5;

/// 0, 1, 2 and so on, for the longest block. Counting in floats would keep a loop out of vectors.
static STEPS: [f32; MAX_BLOCK_LEN] = {
    let (mut steps, mut index) = ([0.0; MAX_BLOCK_LEN], 0);
    while index < steps.len() {
        steps[index] = index as f32;
        index += 1;
    }
    steps
};

/// For `N` channels, which share one gain.
#[derive(Debug, Clone)]
pub(crate) struct Limiter<const N: usize> {
    /// What the sound is multiplied by, and the peak that this brings to the ceiling.
    drive: f32,
    threshold: f32,
    block_len: usize,
    /// The samples of the present block so far, and their peak.
    filled: usize,
    peak: f32,
    /// The gains that the latest blocks allow, and that those allow which are yet to be output.
    recent: Lowest<HOLD>,
    ahead: Lowest<LOOK_AHEAD>,
    slow: f32,
    /// The latest gains before easing, the newest last.
    held: [f32; ATTACK.len()],
    gain: f32,
    /// Whether no peak is left to hold or to recover from.
    is_idle: bool,
    /// A gain for each sample of the frame, and up to a block more that are already decided.
    gains: Vec<f32>,
    decided: usize,
    /// The sound that is on its way out, and room for a frame after it.
    delayed: [Vec<f32>; N],
}

impl<const N: usize> Limiter<N> {
    /// It multiplies the sound by `drive`, which is above 0, wherever that stays below the ceiling.
    pub(crate) fn new(rate_hz: u32, longest_frame: usize, drive: f32) -> Self {
        let block_len = rate_hz.div_ceil(BLOCKS_PER_SECOND) as usize;
        let room = longest_frame + LOOK_AHEAD * block_len;
        Self {
            drive,
            threshold: CEILING / drive,
            block_len,
            filled: 0,
            peak: 0.0,
            recent: Lowest::new(),
            ahead: Lowest::new(),
            slow: 1.0,
            held: [1.0; ATTACK.len()],
            gain: 1.0,
            is_idle: true,
            gains: vec![1.0; longest_frame + block_len],
            decided: block_len,
            delayed: std::array::from_fn(|_| vec![0.0; room]),
        }
    }

    /// Lays the blocks as if it had run from sample 0, so that a seek gives the same sound.
    pub(crate) fn start_at(&mut self, sample: u64) {
        self.filled = (sample % self.block_len as u64) as usize;
        self.decided = self.block_len - self.filled;
    }

    pub(crate) fn latency(&self) -> usize {
        LOOK_AHEAD * self.block_len
    }

    /// Interleaves `sound` into `out`, delayed, and at a gain that keeps it below the ceiling. If it
    /// is a stem, that gain does the same for the `whole` mix.
    pub(crate) fn run(&mut self, sound: [&[f32]; N], whole: Option<[&[f32]; N]>, out: &mut [f32]) {
        let (len, latency) = (sound[0].len(), self.latency());
        for (delayed, side) in self.delayed.iter_mut().zip(sound) {
            delayed[latency..][..len].copy_from_slice(side);
        }
        let peak_in = |range: Range<usize>| {
            let sides = sound.iter().chain(whole.iter().flatten());
            sides.map(|side| peak(&side[range.clone()])).fold(0.0, larger)
        };
        let out = &mut out.as_chunks_mut::<N>().0[..len];
        if self.is_at_rest() && peak_in(0..len) <= self.threshold {
            self.pass(out);
        } else {
            self.listen(len, peak_in);
            self.limit(out);
        }
        for side in &mut self.delayed {
            side.copy_within(len..len + latency, 0);
        }
    }

    fn is_at_rest(&self) -> bool {
        self.is_idle
            && self.peak <= self.threshold
            && self.gains[..self.decided].iter().all(|&gain| gain == 1.0)
    }

    /// The short way for a frame that needs no limiting.
    fn pass(&mut self, out: &mut [[f32; N]]) {
        let (sides, drive) = (self.delayed.each_ref().map(|side| &side[..out.len()]), self.drive);
        for (index, values) in out.iter_mut().enumerate() {
            *values = std::array::from_fn(|side| sides[side][index] * drive);
        }
        self.start_at((self.filled + out.len()) as u64);
        self.gains[..self.decided].fill(1.0);
    }

    fn limit(&mut self, out: &mut [[f32; N]]) {
        let (sides, drive) = (self.delayed.each_ref().map(|side| &side[..out.len()]), self.drive);
        let gains = &self.gains[..out.len()];
        for (index, values) in out.iter_mut().enumerate() {
            // The clamp takes off only what rounding has added.
            *values = std::array::from_fn(|side| {
                (sides[side][index] * gains[index] * drive).clamp(-CEILING, CEILING)
            });
        }
        self.gains.copy_within(out.len()..self.decided, 0);
        self.decided -= out.len();
    }

    fn listen(&mut self, len: usize, peak_in: impl Fn(Range<usize>) -> f32) {
        let mut done = 0;
        while done < len {
            let end = len.min(done + self.block_len - self.filled);
            self.peak = larger(self.peak, peak_in(done..end));
            self.filled += end - done;
            done = end;
            if self.filled == self.block_len {
                self.end_block();
            }
        }
    }

    fn end_block(&mut self) {
        let latest = std::mem::take(&mut self.peak);
        let range = self.decided..self.decided + self.block_len;
        self.filled = 0;
        self.decided = range.end;
        if latest <= self.threshold && self.is_idle {
            return self.gains[range].fill(1.0);
        }
        let last = self.gain;
        self.gain = self.next_gain(latest);
        let slope = (self.gain - last) / range.len() as f32;
        for (gain, step) in self.gains[range].iter_mut().zip(&STEPS) {
            *gain = last + slope * step;
        }
    }

    fn next_gain(&mut self, latest_peak: f32) -> f32 {
        let allowed = self.threshold / larger(latest_peak, self.threshold);
        let approach = |gain: f32, goal: f32, share: f32| {
            if (goal - gain).abs() < NEGLIGIBLE { goal } else { gain + (goal - gain) * share }
        };
        let steady = self.recent.push(allowed);
        let share = if steady < self.slow { SLOW_ATTACK } else { SLOW_RELEASE };
        self.slow = approach(self.slow, steady, share);
        let released = approach(self.held[ATTACK.len() - 1], self.slow, QUICK_RELEASE);
        push(&mut self.held, smaller(released, self.ahead.push(allowed)));
        let gain = self.held.iter().zip(ATTACK).map(|(gain, weight)| gain * weight).sum();
        self.is_idle = steady == 1.0 && self.slow == 1.0 && gain == 1.0;
        gain
    }
}

/// The lowest of the last `N` gains.
#[derive(Debug, Clone)]
struct Lowest<const N: usize> {
    ring: [f32; N],
    cursor: usize,
    lowest: f32,
}

impl<const N: usize> Lowest<N> {
    fn new() -> Self {
        Self { ring: [1.0; N], cursor: 0, lowest: 1.0 }
    }

    /// Returns the lowest.
    #[inline]
    fn push(&mut self, gain: f32) -> f32 {
        let oldest = std::mem::replace(&mut self.ring[self.cursor], gain);
        self.cursor = if self.cursor + 1 == N { 0 } else { self.cursor + 1 };
        if gain <= self.lowest {
            self.lowest = gain;
        } else if oldest == self.lowest {
            self.lowest = self.ring.into_iter().fold(1.0, smaller);
        }
        self.lowest
    }
}

#[inline]
fn smaller(a: f32, b: f32) -> f32 {
    if a < b { a } else { b }
}

/// The larger of two numbers in one instruction, which `f32::max` is not.
#[inline]
fn larger(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}

#[inline]
fn peak(samples: &[f32]) -> f32 {
    let (groups, rest) = samples.as_chunks::<8>();
    let lanes = groups.iter().fold([0.0; 8], |lanes, group| {
        std::array::from_fn(|lane| larger(lanes[lane], group[lane].abs()))
    });
    let pairs: [f32; 4] = std::array::from_fn(|lane| larger(lanes[lane], lanes[lane + 4]));
    let top = larger(larger(pairs[0], pairs[2]), larger(pairs[1], pairs[3]));
    rest.iter().map(|sample| sample.abs()).fold(top, larger)
}

/// Drops the oldest value.
#[inline]
fn push<const N: usize>(values: &mut [f32; N], newest: f32) {
    *values = std::array::from_fn(|index| values.get(index + 1).copied().unwrap_or(newest));
}
