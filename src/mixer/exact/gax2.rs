//! The GAX 2 mix: signed sums, a low-pass filter, and effects at half rate.

use super::{Bus, padded};
use crate::engine::{Frame, Route, Sounding};

pub(super) fn mix(
    frame: Frame<'_>,
    bus: &mut Bus,
    filter: &mut Lowpass,
    music: &mut [i8],
    effects: Option<&mut [i8]>,
) {
    let samples = music.len();
    let mut stream = Stream { frame, bus, samples, filled: false };
    stream.add(Route::Wet);
    if frame.engine().song().has_reverb() {
        stream.clear();
    }
    if let Some(taps) = frame.reverb() {
        stream.bus.reverberate(taps, frame.engine().rate(), samples);
    }
    stream.add(Route::Dry);
    // With nothing mixed, the filter runs on what the last frame left.
    if let Some(depth) = frame.filter_depth() {
        filter.run(depth, frame.engine().song().channels.len(), &mut stream.bus.sums.0[..samples]);
    }
    let Some(effects) = effects else {
        stream.add(Route::Effects);
        return stream.output(music);
    };
    stream.output(music);

    // From 2.3 the effects can have a stream of their own. The filter must not hear it next frame.
    let music_sums = bus.sums.0;
    let mut stream = Stream { frame, bus, samples: effects.len(), filled: false };
    stream.add(Route::Effects);
    stream.output(effects);
    bus.sums.0 = music_sums;
}

struct Stream<'a> {
    frame: Frame<'a>,
    bus: &'a mut Bus,
    samples: usize,
    /// Whether the sums hold this frame's sound, and not still the last one's.
    filled: bool,
}

impl Stream<'_> {
    fn clear(&mut self) {
        if !self.filled {
            self.filled = true;
            self.bus.sums.0[..self.samples].fill(0);
        }
    }

    fn add(&mut self, route: Route) {
        if self.frame.half_rate_route() == Some(route) {
            self.clear();
        }
        let kernel = self.bus.fetcher.kernel;
        for sounding in self.frame.routed(route) {
            self.clear();
            if !self.bus.hears(sounding) {
                continue;
            }
            if sounding.half_rate {
                self.add_at_half_rate(sounding);
            } else if sounding.level != 0 {
                let bytes = self.bus.fetcher.frame(sounding, self.frame.bank(sounding.voice));
                kernel.add_signed(
                    bytes,
                    sounding.level,
                    &mut self.bus.sums.0[..padded(self.samples)],
                );
            }
        }
    }

    fn output(&self, out: &mut [i8]) {
        let gain = if self.filled { self.frame.output_gain() as i16 } else { 0 };
        for (byte, &sum) in out.iter_mut().zip(&self.bus.sums.0) {
            *byte = ((i32::from(sum as i16) * i32::from(gain)) >> 10).clamp(-128, 127) as i8;
        }
    }

    fn add_at_half_rate(&mut self, sounding: &Sounding) {
        let bank = self.frame.bank(sounding.voice);
        let Bus { sums, fetcher, .. } = &mut *self.bus;
        sounding.walk(|run| {
            let bytes = fetcher.run(run, sounding, bank).iter();
            let values =
                bytes.map(|&byte| ((i32::from(byte as i8) * sounding.level as i32) >> 8) as u16);
            if !run.paired {
                return sums.0[run.first..]
                    .iter_mut()
                    .zip(values)
                    .for_each(|(sum, value)| *sum = sum.wrapping_add(value));
            }
            for (pair, value) in
                sums.0[run.first & !1..].as_chunks_mut::<2>().0.iter_mut().zip(values)
            {
                // From an odd sample the driver's word access is misaligned, which swaps the halves.
                let [first, second] = if run.first % 2 == 0 { *pair } else { [pair[1], pair[0]] };
                let (low, carry) = first.overflowing_add(value);
                *pair = [low, second.wrapping_add(value).wrapping_add(carry.into())];
            }
        });
    }
}

/// A two-pole state-variable filter.
#[derive(Debug, Clone, Default)]
pub(super) struct Lowpass {
    band: i64,
    low: i64,
}

impl Lowpass {
    fn run(&mut self, depth: u8, channels: usize, sums: &mut [u16]) {
        let coefficient = ((85 - i64::from(depth)) * 820) >> 8;
        let top = 32_512 * channels as i64;
        let limit = |value: i64| value.clamp(-top - 1, top);
        for sum in sums {
            let high = limit(i64::from(*sum as i16) * 256 - self.band - self.low);
            self.band = limit(self.band + ((high * coefficient) >> 8));
            self.low = limit(self.low + ((self.band * coefficient) >> 8));
            *sum = (self.low >> 8) as u16;
        }
    }
}
