//! One stream of the console's bytes as samples at the output's rate.

use crate::gax::FRAMES_PER_SECOND;
use crate::mixer::Resampler;

/// The rate at which the hardware plays frames of this many bytes.
pub(super) fn hardware_hz(frame_len: usize) -> f64 {
    frame_len as f64 * FRAMES_PER_SECOND
}

/// Turns frames of bytes into samples, and holds them until they are taken.
#[derive(Debug)]
pub(super) struct Stream {
    frame_len: usize,
    /// Absent when the rates are equal, and the samples are then the driver's own values.
    resampler: Option<Resampler>,
    samples: Vec<f32>,
    waiting: usize,
}

impl Stream {
    pub(super) fn new(frame_len: usize, rate_hz: f64) -> Self {
        let speed = hardware_hz(frame_len) / rate_hz;
        // A stream waits for another that lags, but never for a whole frame.
        let room = 2 * (rate_hz / FRAMES_PER_SECOND).ceil() as usize + Resampler::SPARE;
        Self {
            frame_len,
            resampler: (speed != 1.0).then(|| Resampler::new(frame_len, speed)),
            samples: vec![0.0; room],
            waiting: 0,
        }
    }

    /// Starts again at `frame`, which begins with `sample`.
    pub(super) fn restart(&mut self, frame: u64, sample: u64) {
        self.waiting = 0;
        if let Some(resampler) = &mut self.resampler {
            resampler.restart(frame * self.frame_len as u64, sample);
        }
    }

    pub(super) fn push(&mut self, bytes: &[i8]) {
        let room = &mut self.samples[self.waiting..];
        self.waiting += match &mut self.resampler {
            Some(resampler) => resampler.run(bytes, room),
            None => {
                for (sample, &byte) in room.iter_mut().zip(bytes) {
                    *sample = f32::from(byte) / 128.0;
                }
                bytes.len()
            }
        };
    }

    pub(super) fn waiting(&mut self) -> &mut [f32] {
        &mut self.samples[..self.waiting]
    }

    pub(super) fn discard(&mut self, count: usize) {
        self.samples.copy_within(count..self.waiting, 0);
        self.waiting -= count;
    }
}
