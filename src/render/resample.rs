//! One stream of the exact mix, from the hardware's true rate to the output's.

use rubato::audioadapter_buffers::direct::InterleavedSlice;
use rubato::{
    Async, FixedAsync, Resampler, SincInterpolationParameters, SincInterpolationType,
    WindowFunction,
};

use crate::error::{Error, Result};
use crate::gax::MixRate;

/// Taps at the lower of the two rates.
const SINC_LEN: f64 = 64.0;
const OVERSAMPLING: usize = 256;

/// Turns frames of bytes into samples, and holds them until they are taken.
pub(super) struct Converter {
    /// Absent when the rates are equal. The true rates are no simple fractions of any usual one, so
    /// rubato's FFT resampler would need blocks of a million samples.
    resampler: Option<Async<f32>>,
    input: Vec<f32>,
    /// What the filter's delay puts before the first real sample.
    to_drop: usize,
    pub(super) output: Vec<f32>,
}

impl Converter {
    pub(super) fn new(from: MixRate, to_hz: f64) -> Result<Self> {
        let ratio = to_hz / from.hardware_hz();
        let resampler = (ratio != 1.0).then(|| {
            let len = ((SINC_LEN / ratio.min(1.0)) as usize).next_multiple_of(8);
            let parameters = SincInterpolationParameters::new(len, WindowFunction::Blackman)
                .oversampling_factor(OVERSAMPLING)
                .interpolation(SincInterpolationType::Linear);
            Async::new_sinc(ratio, 1.0, &parameters, from.samples_per_frame(), 1, FixedAsync::Input)
        });
        let resampler = resampler.transpose().map_err(Error::request)?;
        let mut converter = Self { resampler, input: Vec::new(), to_drop: 0, output: Vec::new() };
        converter.reset();
        Ok(converter)
    }

    pub(super) fn reset(&mut self) {
        self.output.clear();
        if let Some(resampler) = &mut self.resampler {
            resampler.reset();
            self.to_drop = resampler.output_delay();
        }
    }

    pub(super) fn push(&mut self, bytes: &[i8]) {
        let values = bytes.iter().map(|&byte| f32::from(byte) / 128.0);
        let Some(resampler) = &mut self.resampler else { return self.output.extend(values) };
        self.input.clear();
        self.input.extend(values);
        let (kept, room) = (self.output.len(), resampler.output_frames_next());
        self.output.resize(kept + room, 0.0);
        const FITS: &str = "the buffers have the sizes that the resampler asked for";
        let input = InterleavedSlice::new(&self.input[..], 1, bytes.len()).expect(FITS);
        let mut output = InterleavedSlice::new_mut(&mut self.output[kept..], 1, room).expect(FITS);
        let (_, made) = resampler.process_into_buffer(&input, &mut output, None).expect(FITS);
        self.output.truncate(kept + made);
        let dropped = self.to_drop.min(self.output.len());
        self.output.drain(..dropped);
        self.to_drop -= dropped;
    }
}

impl std::fmt::Debug for Converter {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Converter").finish_non_exhaustive()
    }
}
