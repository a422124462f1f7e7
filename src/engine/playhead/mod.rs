//! How a voice moves through its sample within a frame.
//!
//! A frame's reads split into [`Run`]s at constant step. The engine follows them to learn where the
//! voice ends up, and the exact mixers follow the same ones to fetch the bytes.

use super::frame::Sounding;
use crate::gax::{Generation, Looping, Wave};

/// The fraction bits of a position.
pub(crate) const POSITION_BITS: u32 = 11;

/// GAX 2 can turn for ever on a loop of about one step. Sound data never needs this many runs.
const MAX_RUNS_PER_SAMPLE: i32 = 16;

fn position_of(bytes: i32) -> i32 {
    bytes << POSITION_BITS
}

/// Where a voice is in its sample. Nothing confines it to the sample.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub(crate) struct Playhead {
    /// In 1/2048 byte.
    pub(crate) position: i32,
    pub(crate) backward: bool,
    /// Set when a wave starts, so it can outlive that wave's instrument.
    pub(crate) sweeping: bool,
    /// The first byte of the sweeping window.
    pub(crate) window: i32,
}

impl Playhead {
    pub(super) fn start(&mut self, wave: &Wave) {
        let sweeping = wave.looping() == Looping::Sweep;
        let window = if sweeping { wave.start } else { self.window };
        *self = Self { position: position_of(wave.start), backward: false, sweeping, window };
    }

    pub(super) fn move_window(&mut self, bytes: i32) {
        self.window = self.window.wrapping_add(bytes);
        self.shift(position_of(bytes));
    }

    fn shift(&mut self, distance: i32) {
        self.position = self.position.wrapping_add(distance);
    }

    /// How many reads at `step` apart lie before `edge`, counting up to `most`.
    #[inline]
    fn reads_before(&self, edge: i32, step: i32, most: i32) -> i32 {
        let distance = (i64::from(edge) - i64::from(self.position)) * i64::from(step.signum());
        let size = step.unsigned_abs();
        if distance > i64::from(size) * i64::from(most - 1) {
            most
        } else {
            (distance.max(0) as u32).div_ceil(size) as i32
        }
    }

    /// Makes `count` reads from output sample `first` on, and moves past them.
    #[inline]
    fn read(&mut self, first: i32, count: i32, step: i32, paired: bool) -> Run {
        let run = Run {
            first: first as usize,
            count: count as usize,
            position: self.position,
            step,
            paired,
        };
        self.shift(step * count);
        run
    }
}

/// Reads at a constant step.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Run {
    /// The output sample that the first read makes.
    pub(crate) first: usize,
    /// At least 1.
    pub(crate) count: usize,
    pub(crate) position: i32,
    /// Negative when going backward.
    pub(crate) step: i32,
    /// GAX 2 at half rate: each read makes two output samples.
    pub(crate) paired: bool,
}

/// A frame that only goes round and round a short loop, which needs no runs.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Cycle {
    /// The first read's position, below `end`.
    pub(crate) position: i32,
    /// The position at which the loop wraps.
    pub(crate) end: i32,
    /// The loop's length, at least one step.
    pub(crate) back: i32,
}

impl Cycle {
    /// The position of a read that comes after at least one wrap.
    fn position_after(&self, distance: i32) -> i32 {
        self.end - self.back + (self.position + distance - self.end) % self.back
    }
}

impl Sounding {
    /// Moves `head` from the start of this frame to its end. Returns whether the sample has ended.
    #[inline]
    pub(super) fn advance(&self, head: &mut Playhead) -> bool {
        let distance = self.step * self.samples;
        if self.is_straight() {
            head.position += distance;
        } else if let Some(cycle) = self.cycle() {
            head.position = match self.generation {
                // GAX 2 wraps before a read and GAX 3 after one.
                Generation::Gax2 => cycle.position_after(distance - self.step) + self.step,
                Generation::Gax3 => cycle.position_after(distance),
            };
        } else {
            let ended;
            (*head, ended) = self.walk(|_| {});
            return ended;
        }
        false
    }

    /// Whether the frame is one forward run that meets no edge, as most are.
    #[inline]
    pub(crate) fn is_straight(&self) -> bool {
        let (wave, head) = (&self.wave, &self.playhead);
        let edge = match (head.sweeping, wave.sweep) {
            (false, false) if wave.low < wave.high => wave.high,
            (false, _) => self.sample.len as i32,
            (true, true) => head.window.wrapping_add(wave.width),
            (true, false) => return false,
        };
        let end = i64::from(head.position) + i64::from(self.step * self.samples);
        head.position >= 0 && end < position_of(edge).into() && !head.backward && !self.half_rate
    }

    /// The frame as a [`Cycle`], if it wraps more than once and does nothing odd.
    #[inline]
    pub(crate) fn cycle(&self) -> Option<Cycle> {
        /// In bytes: far from where positions overflow.
        const SANE: std::ops::Range<i32> = 0..1 << 19;
        let (wave, head) = (&self.wave, &self.playhead);
        let (start, len) = match (wave.looping(), head.sweeping) {
            (Looping::Forward, false) => (wave.low, wave.high.wrapping_sub(wave.low)),
            (Looping::Sweep, true) => (head.window, wave.width),
            _ => return None,
        };
        let distance = self.step * self.samples;
        let short = (1..distance >> POSITION_BITS).contains(&len);
        if !short || !SANE.contains(&start) || head.position < 0 || head.backward || self.half_rate
        {
            return None;
        }
        let (end, back) = (position_of(start + len), position_of(len));
        let wraps_first = self.generation == Generation::Gax2 && head.position >= end;
        let position = head.position - if wraps_first { back } else { 0 };
        let steady =
            self.step <= back && position < end && position + distance - self.step >= end + back;
        steady.then_some(Cycle { position, end, back })
    }

    /// Visits the frame's runs in order. Returns where the voice ends up, and whether its sample has ended.
    #[inline]
    pub(crate) fn walk(&self, visit: impl FnMut(Run)) -> (Playhead, bool) {
        let (wave, head) = (&self.wave, &self.playhead);
        if self.generation == Generation::Gax2 {
            return self.walk_gax2(visit);
        }
        let (end, back) = match wave.looping() {
            _ if head.sweeping => (head.window.wrapping_add(wave.width), wave.width),
            Looping::PingPong => return (self.bounce_gax3(visit), false),
            Looping::Forward => (wave.high, wave.high.wrapping_sub(wave.low)),
            // A one-shot sound jumps to the bank's silent block, and reads on there.
            Looping::Once | Looping::Sweep => {
                let end = self.sample.address + self.sample.len;
                (self.sample.len as i32, end.0.wrapping_sub(self.sample.silent_block.0) as i32)
            }
        };
        let head = self.wrap_gax3(position_of(end), position_of(back), visit);
        (head, head.position < 0)
    }

    #[inline]
    fn wrap_gax3(&self, end: i32, back: i32, mut visit: impl FnMut(Run)) -> Playhead {
        let (mut head, mut done) = (self.playhead, 0);
        while done < self.samples {
            let count = head.reads_before(end, self.step, self.samples - done).max(1);
            visit(head.read(done, count, self.step, false));
            done += count;
            // Only once, so a loop shorter than a step runs away.
            if head.position >= end {
                head.shift(back.wrapping_neg());
            }
        }
        head
    }

    fn bounce_gax3(&self, mut visit: impl FnMut(Run)) -> Playhead {
        let (low, high) = (position_of(self.wave.low), position_of(self.wave.high));
        let (mut head, mut done) = (self.playhead, 0);
        while done < self.samples {
            let (edge, step) =
                if head.backward { (low.wrapping_sub(1), -self.step) } else { (high, self.step) };
            let count = head.reads_before(edge, step, self.samples - done).max(1);
            visit(head.read(done, count, step, false));
            done += count;
            // A move that would leave the loop is made the other way instead, unchecked.
            if head.reads_before(edge, step, 1) == 0 {
                head.shift(-2 * step);
                head.backward = !head.backward;
            }
        }
        head
    }

    fn walk_gax2(&self, mut visit: impl FnMut(Run)) -> (Playhead, bool) {
        let (mut head, mut done) = (self.playhead, 0);
        let mut two_runs_ago = [None; 2];
        for turn in 0..MAX_RUNS_PER_SAMPLE * self.samples {
            let edge = self.edge_gax2(&head);
            done = if self.half_rate && !head.backward {
                self.paired_run_gax2(&mut head, done, edge, &mut visit)
            } else {
                self.run_gax2(&mut head, done, edge, &mut visit)
            };
            if done == self.samples {
                break;
            }
            if !self.turn_gax2(&mut head) {
                return (head, true);
            }
            let stuck = two_runs_ago[turn as usize % 2].replace((done, head)) == Some((done, head));
            if done < 0 || stuck {
                break;
            }
        }
        (head, false)
    }

    fn edge_gax2(&self, head: &Playhead) -> i32 {
        position_of(match self.wave.looping() {
            _ if head.backward => self.wave.low,
            Looping::Forward | Looping::PingPong => self.wave.high,
            _ if head.sweeping => head.window.wrapping_add(self.wave.width),
            _ => self.sample.len as i32,
        })
    }

    fn run_gax2(
        &self,
        head: &mut Playhead,
        mut done: i32,
        edge: i32,
        visit: &mut impl FnMut(Run),
    ) -> i32 {
        let step = if head.backward { -self.step } else { self.step };
        while done < self.samples {
            let mut count = head.reads_before(edge, step, self.samples - done);
            if count == 0 {
                if !head.sweeping || self.wave.width == 0 {
                    break;
                }
                head.shift(position_of(self.wave.width).wrapping_neg());
                count = head.reads_before(edge, step, self.samples - done).max(1);
            }
            visit(head.read(done, count, step, false));
            done += count;
        }
        done
    }

    fn paired_run_gax2(
        &self,
        head: &mut Playhead,
        mut done: i32,
        edge: i32,
        visit: &mut impl FnMut(Run),
    ) -> i32 {
        let count = head.reads_before(edge, 2 * self.step, (self.samples - done + 1) / 2);
        if count > 0 {
            visit(head.read(done, count, 2 * self.step, true));
            done += 2 * count;
        }
        if head.position > edge || done > self.samples {
            head.shift(-self.step);
            done -= 1;
        }
        done
    }

    /// What happens at an edge. Returns whether the sound goes on.
    fn turn_gax2(&self, head: &mut Playhead) -> bool {
        let wave = &self.wave;
        match wave.looping() {
            Looping::PingPong => {
                head.shift(if head.backward { 2 * self.step } else { -2 * self.step });
                head.backward = !head.backward;
            }
            // Left by an instrument with a ping-pong wave. The driver would stall.
            Looping::Forward if head.backward => return false,
            Looping::Forward => {
                let len = position_of(wave.high.wrapping_sub(wave.low));
                let beyond = head.position.wrapping_sub(position_of(wave.high));
                // The driver takes an empty run for each wrap, which at half rate has side effects.
                let wraps = if self.half_rate || len <= 0 { 1 } else { beyond.max(0) / len + 1 };
                head.shift(len.wrapping_mul(-wraps));
            }
            _ if head.sweeping => head.shift(position_of(wave.width).wrapping_neg()),
            _ => return false,
        }
        true
    }
}

#[cfg(test)]
mod tests;
