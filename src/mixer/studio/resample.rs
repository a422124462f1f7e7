//! From a voice's tape to the output rate.
//!
//! The stretch of tape that a frame needs is doubled in rate by a long filter, after which a short
//! interpolator is enough. Where that would reach beyond half the output rate, it is read at twice
//! the output rate and filtered down; a tape too quick even for that is first halved in rate.
//!
//! Every filter is symmetric and reads ahead on the tape, so there is no delay and no state.

use super::Interpolation;
use super::filters::FILTERS;
use super::voice::Voice;
use crate::gax::trimmed;
use crate::mixer::float::{BLOCK, Branch, Kernel, ONE, POINTS, TAPS};

/// In bytes per output sample. A doubled tape holds sound up to 0.6 of its own rate.
const MAX_DIRECT_SPEED: f64 = 0.5 / 0.6;
/// At twice the output rate, sound up to 1.5 of it folds no lower than the output filter removes.
const MAX_OVERSAMPLED_SPEED: f64 = 1.5 / 0.6;
/// The most output samples in one go, which keeps the work in the first-level cache.
const MAX_CHUNK: usize = 1024;
/// The most bytes that may pass in one go.
const MAX_CHUNK_BYTES: f64 = 4096.0;
/// Holds a chunk and the reach of every filter, at the highest speed into the lowest rate.
const BUFFER_LEN: usize = 40 << 10;

/// Evenly spaced places on a tape.
#[derive(Debug, Clone, Copy)]
struct Span {
    first: f64,
    speed: f64,
    count: usize,
}

impl Span {
    fn place(self, index: usize) -> f64 {
        self.first + index as f64 * self.speed
    }
}

/// Working memory only.
pub(super) struct Resampler {
    kernel: &'static dyn Kernel,
    interpolation: Interpolation,
    bytes: Vec<u8>,
    source: Vec<f32>,
    /// The even and the odd samples of a signal, or other halves of a job.
    halves: [Vec<f32>; 2],
    doubled: Vec<f32>,
}

impl Clone for Resampler {
    fn clone(&self) -> Self {
        Self::new(self.kernel, self.interpolation)
    }
}

impl std::fmt::Debug for Resampler {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Resampler").field(&self.kernel).field(&self.interpolation).finish()
    }
}

impl Resampler {
    pub(super) fn new(kernel: &'static dyn Kernel, interpolation: Interpolation) -> Self {
        std::sync::LazyLock::force(&FILTERS);
        Self {
            kernel,
            interpolation,
            bytes: vec![0; BUFFER_LEN + 2 * trimmed::CONTEXT],
            source: vec![0.0; BUFFER_LEN],
            halves: [(); 2].map(|()| vec![0.0; BUFFER_LEN / 2]),
            doubled: vec![0.0; 8 * MAX_CHUNK],
        }
    }

    /// Reads `count` samples from `first` on, `speed` bytes apart. `out` has a [`BLOCK`] to spare.
    pub(super) fn read(
        &mut self,
        voice: &Voice,
        first: f64,
        speed: f64,
        count: usize,
        out: &mut [f32],
    ) {
        let whole = Span { first, speed, count };
        let chunk = ((MAX_CHUNK_BYTES / speed) as usize).clamp(BLOCK, MAX_CHUNK) / BLOCK * BLOCK;
        for done in (0..count).step_by(chunk) {
            let span = Span { first: whole.place(done), speed, count: chunk.min(count - done) };
            let out = &mut out[done..][..span.count.next_multiple_of(BLOCK)];
            match self.interpolation {
                Interpolation::Sinc if speed <= MAX_DIRECT_SPEED => self.direct(voice, span, out),
                Interpolation::Sinc => self.oversampled(voice, span, out),
                Interpolation::Linear => {
                    self.plain(voice, span, out, |[a, b], share| a + (b - a) * share);
                }
                Interpolation::Nearest => {
                    self.plain(voice, span, out, |pair, share| pair[usize::from(share >= 0.5)]);
                }
            }
        }
    }

    fn plain(
        &mut self,
        voice: &Voice,
        span: Span,
        out: &mut [f32],
        between: impl Fn([f32; 2], f32) -> f32,
    ) {
        let first = span.first.floor();
        self.load(voice, 0, first as i64, (span.place(span.count) - first) as usize + 3);
        let (mut position, step) = (fixed(span.first - first), fixed(span.speed));
        for sample in &mut out[..span.count] {
            let pair = &self.source[(position / ONE) as usize..][..2];
            *sample = between([pair[0], pair[1]], (position % ONE) as u32 as f32 / ONE as f32);
            position += step;
        }
    }

    fn direct(&mut self, voice: &Voice, span: Span, out: &mut [f32]) {
        let out = &mut out[..span.count.next_multiple_of(POINTS)];
        let position = self.double(voice, 0, Span { count: out.len(), ..span });
        let (table, step) = (&FILTERS.interpolator, fixed(2.0 * span.speed));
        self.kernel.interpolate(table, &self.doubled, position, step, out);
    }

    fn oversampled(&mut self, voice: &Voice, span: Span, out: &mut [f32]) {
        let excess = (span.speed / MAX_OVERSAMPLED_SPEED).ceil() as u32;
        let halvings = excess.next_power_of_two().ilog2();
        let scale = f64::from(1 << halvings);
        let reach = FILTERS.output[0].len() * TAPS;
        // Halving leaves each sample in the middle of those that it stands for.
        let first = (span.first - (scale - 1.0) / 2.0) / scale;
        let speed = span.speed / scale;
        let count = span.count.next_multiple_of(POINTS) + reach;
        let first = first - ((reach / 2) as f64 - 0.25) * speed;
        let position = self.double(voice, halvings, Span { first, speed, count });
        let (table, step) = (&FILTERS.interpolator, fixed(2.0 * speed));
        for (half, start) in self.halves.iter_mut().zip([position, position + step / 2]) {
            self.kernel.interpolate(table, &self.doubled, start, step, &mut half[..count]);
        }
        decimate(self.kernel, &FILTERS.output, &self.halves, out);
    }

    /// Fills `doubled` for a span, and returns the position there of its first place's first point.
    fn double(&mut self, voice: &Voice, halvings: u32, span: Span) -> u64 {
        let lead = (POINTS / 2 - 1) as f64 / 2.0;
        let first = (span.first - lead).floor();
        let len = (span.place(span.count) - first) as usize + POINTS / 2;
        let before = TAPS / 2 - 1;
        self.load(voice, halvings, first as i64 - before as i64, len + TAPS);
        let midpoints = &mut self.halves[0][..len.next_multiple_of(BLOCK)];
        midpoints.fill(0.0);
        self.kernel.convolve(&FILTERS.midpoint[0], &self.source, midpoints);
        self.kernel.interleave(&self.source[before..][..len], midpoints, &mut self.doubled);
        fixed(2.0 * (span.first - lead - first))
    }

    /// Puts `len` samples into `source`, from `first` on of a tape whose rate has been halved.
    fn load(&mut self, voice: &Voice, halvings: u32, first: i64, len: usize) {
        if halvings == 0 {
            let bytes = voice.tape.read(first, len, voice.stride, &mut self.bytes);
            return self.kernel.decode(bytes, voice.tape.silence(), &mut self.source);
        }
        let pairs = len + TAPS;
        self.load(voice, halvings - 1, 2 * first - (TAPS as i64 - 1), 2 * pairs);
        let [even, odd] = &mut self.halves;
        let split = even.iter_mut().zip(odd).zip(&self.source.as_chunks().0[..pairs]);
        split.for_each(|((even, odd), pair)| [*even, *odd] = *pair);
        let out = &mut self.source[..len.next_multiple_of(BLOCK)];
        decimate(self.kernel, &FILTERS.halving, &self.halves, out);
    }
}

fn decimate<const N: usize>(
    kernel: &dyn Kernel,
    filter: &[[Branch; N]; 2],
    halves: &[Vec<f32>; 2],
    out: &mut [f32],
) {
    out.fill(0.0);
    for (branches, half) in filter.iter().zip(halves) {
        for (index, branch) in branches.iter().enumerate() {
            kernel.convolve(branch, &half[index * TAPS..], out);
        }
    }
}

fn fixed(samples: f64) -> u64 {
    (samples * ONE as f64) as u64
}
