//! The original drivers' mixers, byte for byte.

mod delay;
mod fetch;
mod gax2;
mod gax3;

use super::Stem;
use super::kernel::{BLOCK, Instructions};
use crate::engine::{Engine, Frame, Route, Sounding};
use crate::error::Result;
use crate::gax::{Generation, MixRate, Tap};
use delay::DelayLine;
use fetch::Fetcher;

const MAX_SAMPLES: usize = MixRate::MAX_SAMPLES_PER_FRAME;

/// Produces the bytes that the original driver puts in its sound buffers.
///
/// It remembers sound (reverb, filter), so give it every frame of one engine in turn. A clone made
/// together with the engine's is a saved state.
#[derive(Debug, Clone)]
pub struct ExactMixer {
    bus: Bus,
    filter: gax2::Lowpass,
    epoch: u32,
    music: Vec<i8>,
    effects: Option<Vec<i8>>,
}

/// One frame of signed 8-bit mono sound.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct Mixed<'a> {
    /// At [`Engine::rate`]. It includes the effects unless they have a stream of their own.
    pub music: &'a [i8],
    /// At [`Engine::fx_rate`]. The hardware adds the two streams at equal weight.
    pub effects: Option<&'a [i8]>,
}

impl<'a> Mixed<'a> {
    /// For a [`RunningDriver`](crate::render::RunningDriver) to return.
    pub fn new(music: &'a [i8], effects: Option<&'a [i8]>) -> Self {
        Self { music, effects }
    }
}

/// What both generations mix with.
#[derive(Debug, Clone)]
struct Bus {
    sums: Box<Aligned<[u16; MAX_SAMPLES]>>,
    fetcher: Fetcher,
    delay: DelayLine,
    stem: Option<Stem>,
}

impl Bus {
    /// Whether a voice adds anything to what is being mixed.
    fn hears(&self, sounding: &Sounding) -> bool {
        match self.stem {
            None => true,
            Some(Stem::Reverb) => sounding.route == Route::Wet,
            Some(stem) => stem.holds(sounding.voice),
        }
    }

    /// Runs the reverb on the first `samples` sums, which must be signed.
    fn reverberate(&mut self, taps: [Tap; 3], rate: MixRate, samples: usize) {
        let sums = &mut self.sums.0[..samples];
        match self.stem {
            None => self.delay.run(taps, rate, sums),
            Some(Stem::Reverb) => {
                let mut dry = [0; MAX_SAMPLES];
                dry[..samples].copy_from_slice(sums);
                self.delay.run(taps, rate, sums);
                sums.iter_mut().zip(dry).for_each(|(sum, dry)| *sum = sum.wrapping_sub(dry));
            }
            Some(_) => {}
        }
    }
}

/// Keeps vector loads and stores within cache lines.
#[derive(Debug, Clone)]
#[repr(align(64))]
struct Aligned<T>(T);

/// A frame's length in whole kernel blocks. What lies beyond the frame is never output.
fn padded(samples: usize) -> usize {
    samples.next_multiple_of(BLOCK)
}

impl ExactMixer {
    /// A mixer for `engine`'s frames, on the fastest instructions that this processor has.
    ///
    /// # Errors
    /// Never: every engine can be mixed.
    pub fn new(engine: &Engine) -> Result<Self> {
        let fetcher = Fetcher::new(Instructions::chosen().kernel());
        Ok(Self {
            bus: Bus {
                sums: Box::new(Aligned([0; MAX_SAMPLES])),
                fetcher,
                delay: DelayLine::new(engine.reverb_len()),
                stem: None,
            },
            filter: gax2::Lowpass::default(),
            epoch: engine.epoch(),
            music: vec![0; engine.rate().samples_per_frame()],
            effects: engine.fx_rate().map(|rate| vec![0; rate.samples_per_frame()]),
        })
    }

    /// From now on mixes only one part. Each part is rounded and clipped to 8 bits on its own.
    pub(crate) fn isolate(&mut self, stem: Stem) {
        self.bus.stem = Some(stem);
    }

    /// The bytes in a frame of the first stream, and of the second if there is one.
    pub(crate) fn frame_lens(&self) -> (usize, Option<usize>) {
        (self.music.len(), self.effects.as_ref().map(Vec::len))
    }

    /// Mixes one frame. It allocates only when the driver has started up again.
    ///
    /// # Panics
    /// If the frame's engine has other rates than the one that this mixer was made for.
    pub fn mix(&mut self, frame: Frame<'_>) -> Mixed<'_> {
        let samples = |rate: MixRate| rate.samples_per_frame();
        assert_eq!(self.music.len(), samples(frame.engine().rate()), "another engine's frame");
        assert_eq!(self.effects.as_ref().map(Vec::len), frame.engine().fx_rate().map(samples));
        if self.epoch != frame.epoch() {
            self.epoch = frame.epoch();
            self.bus.delay = DelayLine::new(frame.reverb_len());
            self.bus.sums.0.fill(0);
            self.filter = gax2::Lowpass::default();
        }
        match frame.engine().generation() {
            _ if frame.is_paused() => {
                self.music.fill(0);
                if let Some(effects) = &mut self.effects {
                    effects.fill(0);
                }
            }
            Generation::Gax2 => gax2::mix(
                frame,
                &mut self.bus,
                &mut self.filter,
                &mut self.music,
                self.effects.as_deref_mut(),
            ),
            Generation::Gax3 => {
                gax3::mix(frame, &mut self.bus, &mut self.music, self.effects.as_deref_mut())
            }
        }
        Mixed { music: &self.music, effects: self.effects.as_deref() }
    }
}
