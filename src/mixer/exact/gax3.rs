//! The GAX 3 mix: unsigned sums, whose offset is tracked and taken off at the end.

use super::{Bus, padded};
use crate::engine::{Frame, Route};

/// What the reverb adds to the bias, so that its signed result is unsigned again.
const REVERB_BIAS: u16 = 256;

pub(super) fn mix(frame: Frame<'_>, bus: &mut Bus, music: &mut [i8], effects: Option<&mut [i8]>) {
    let mut stream = Stream::new(frame, bus, music.len());
    stream.add(Route::Wet);
    stream.reverb();
    stream.add(Route::Dry);
    let last = match effects {
        Some(effects) => {
            stream.output(music);
            stream = Stream::new(frame, bus, effects.len());
            effects
        }
        None => music,
    };
    stream.add(Route::Effects);
    stream.output(last);
}

struct Stream<'a> {
    frame: Frame<'a>,
    bus: &'a mut Bus,
    samples: usize,
    /// A sixteenth of what silence sums to.
    bias: u16,
    has_voices: bool,
}

impl<'a> Stream<'a> {
    fn new(frame: Frame<'a>, bus: &'a mut Bus, samples: usize) -> Self {
        bus.sums.0[..samples].fill(0);
        Self { frame, bus, samples, bias: 0, has_voices: false }
    }

    fn add(&mut self, route: Route) {
        let (boost, kernel) = (self.frame.boost(), self.bus.fetcher.kernel);
        for sounding in self.frame.routed(route) {
            self.has_voices = true;
            if sounding.level != 0 && self.bus.hears(sounding) {
                let bytes = self.bus.fetcher.frame(sounding, self.frame.bank(sounding.voice));
                kernel.add_unsigned(
                    bytes,
                    sounding.level,
                    boost,
                    &mut self.bus.sums.0[..padded(self.samples)],
                );
                self.bias = self.bias.wrapping_add((sounding.level << boost) as u16);
            }
        }
    }

    fn reverb(&mut self) {
        let Some(taps) = self.frame.reverb() else { return };
        let sums = &mut self.bus.sums.0[..self.samples];
        let offset = self.bias.wrapping_mul(16);
        sums.iter_mut().for_each(|sum| *sum = sum.wrapping_sub(offset));
        self.bus.reverberate(taps, self.frame.engine().rate(), self.samples);
        let sums = &mut self.bus.sums.0[..self.samples];
        self.bias = self.bias.wrapping_add(REVERB_BIAS);
        let offset = self.bias.wrapping_mul(16);
        sums.iter_mut().for_each(|sum| *sum = sum.wrapping_add(offset));
    }

    fn output(&self, out: &mut [i8]) {
        // Without a voice the driver skips its output stage, and so mutes the reverb's tail.
        if !self.has_voices {
            return out.fill(0);
        }
        // `(sum - 16 * bias) >> 5` in 16 bits. A bias past the limit clips every sample alike.
        let bias = self.bias.min(i16::MAX as u16) as i16;
        for (byte, &sum) in out.iter_mut().zip(&self.bus.sums.0) {
            *byte = (((sum >> 4) as i16 - bias) >> 1).clamp(-128, 127) as i8;
        }
    }
}
