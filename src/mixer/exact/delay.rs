//! The reverb's delay line, which both generations run the same way.

use crate::gax::{MixRate, Tap};

#[derive(Debug, Clone)]
pub(super) struct DelayLine {
    ring: Vec<u16>,
    cursor: usize,
}

impl DelayLine {
    pub(super) fn new(len: usize) -> Self {
        Self { ring: vec![0; len], cursor: 0 }
    }

    /// Adds the echoes to signed `sums` and feeds the result back. Everything wraps at 16 bits.
    pub(super) fn run(&mut self, taps: [Tap; 3], rate: MixRate, mut sums: &mut [u16]) {
        let len = self.ring.len();
        if len == 0 {
            return;
        }
        let delays = taps.map(|tap| rate.samples_in(tap.delay_ms));
        let used = 1 + delays[1..].iter().take_while(|&&delay| delay != 0).count();
        // A delay of 0 reads the place about to be written: a whole turn ago.
        let lags = delays.map(|delay| (delay + len - 1) % len + 1);
        // The driver never reads the third gain.
        let gains = [taps[0].gain as i32, taps[1].gain as i32, 1];

        while !sums.is_empty() {
            let starts = lags.map(|lag| (self.cursor + len - lag) % len);
            // A stretch that wraps nowhere and hears nothing of itself can go tap by tap, in vectors.
            let limits = (0..used).map(|tap| lags[tap].min(len - starts[tap]));
            let (stretch, rest) =
                sums.split_at_mut(limits.fold(sums.len().min(len - self.cursor), usize::min));
            for (&start, gain) in starts[..used].iter().zip(gains) {
                for (sum, &past) in stretch.iter_mut().zip(&self.ring[start..]) {
                    *sum =
                        sum.wrapping_add((i32::from(past as i16).wrapping_mul(gain) >> 4) as u16);
                }
            }
            self.ring[self.cursor..][..stretch.len()].copy_from_slice(stretch);
            self.cursor = (self.cursor + stretch.len()) % len;
            sums = rest;
        }
    }
}
