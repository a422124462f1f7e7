//! The ring of samples, and all that runs in the device's callback: no lock, allocation or I/O.

use std::sync::Arc;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize};

use cpal::{FromSample, Sample};
use ringbuf::HeapCons;
use ringbuf::traits::Consumer;

/// A left and a right sample.
pub(super) type Stereo = [f32; 2];

/// What the callback tells the other threads. Times count samples, across all devices used.
#[derive(Debug, Default)]
pub(super) struct Clock {
    taken: AtomicU64,
    /// From taking a sample to hearing it.
    latency: AtomicU64,
    /// Times that the ring ran dry.
    underruns: AtomicU64,
    /// Times that the device did, because its callback came late.
    late_callbacks: AtomicU64,
    largest_request: AtomicUsize,
    /// An empty ring is no fault before the sound starts, or while it drains at the end.
    is_fed: AtomicBool,
}

impl Clock {
    pub(super) fn taken(&self) -> u64 {
        self.taken.load(Relaxed)
    }

    pub(super) fn heard(&self) -> u64 {
        self.taken().saturating_sub(self.latency.load(Relaxed))
    }

    pub(super) fn underruns(&self) -> u64 {
        self.underruns.load(Relaxed)
    }

    /// Gaps in the sound, from either cause.
    pub(super) fn gaps(&self) -> u64 {
        self.underruns() + self.late_callbacks.load(Relaxed)
    }

    pub(super) fn count_late_callbacks(&self, count: u64) {
        self.late_callbacks.fetch_add(count, Relaxed);
    }

    pub(super) fn largest_request(&self) -> usize {
        self.largest_request.load(Relaxed)
    }

    pub(super) fn set_fed(&self, is_fed: bool) {
        self.is_fed.store(is_fed, Release);
    }

    /// For a new device: what was left in the last one's ring counts as heard.
    pub(super) fn restart_at(&self, time: u64) {
        self.set_fed(false);
        self.taken.store(time, Relaxed);
        self.latency.store(0, Relaxed);
        self.largest_request.store(0, Relaxed);
    }
}

/// The device's end of the ring.
pub(super) struct Feed {
    pub(super) ring: HeapCons<Stereo>,
    pub(super) clock: Arc<Clock>,
}

impl Feed {
    /// Fills a buffer of any sample format and channel count. Speakers beyond the first two are silent.
    pub(super) fn fill<T: Sample + FromSample<f32>>(
        &mut self,
        buffer: &mut [T],
        channels: usize,
        latency: u64,
    ) {
        // Some integer formats wrap at exactly 1.
        let convert = |value: f32| T::from_sample(value.clamp(-1.0, 1.0 - f32::EPSILON));
        buffer.fill(T::EQUILIBRIUM);
        let is_fed = self.clock.is_fed.load(Acquire);
        let (wanted, mut given) = (buffer.len() / channels, 0);
        for (speakers, [left, right]) in buffer.chunks_exact_mut(channels).zip(self.ring.pop_iter())
        {
            match speakers {
                [only] => *only = convert((left + right) / 2.0),
                [first, second, ..] => (*first, *second) = (convert(left), convert(right)),
                [] => {}
            }
            given += 1;
        }
        self.clock.taken.fetch_add(given as u64, Relaxed);
        if is_fed {
            self.clock.latency.store(latency + given as u64, Relaxed);
            self.clock.largest_request.fetch_max(wanted, Relaxed);
            self.clock.underruns.fetch_add((given < wanted).into(), Relaxed);
        }
    }

    /// Stands in for a device: drops up to `samples`.
    pub(super) fn discard(&mut self, samples: usize) {
        self.clock.taken.fetch_add(self.ring.skip(samples) as u64, Relaxed);
    }
}

#[cfg(test)]
mod tests {
    use ringbuf::HeapRb;
    use ringbuf::traits::{Producer, Split};

    use super::*;

    fn feed_of(samples: &[Stereo]) -> Feed {
        let (mut producer, ring) = HeapRb::new(samples.len()).split();
        producer.push_slice(samples);
        Feed { ring, clock: Arc::new(Clock { is_fed: true.into(), ..Clock::default() }) }
    }

    #[test]
    fn the_callback_does_not_allocate_even_when_it_runs_dry() {
        let mut feed = feed_of(&[[0.25, -0.25]; 700]);
        let mut buffer = [0_i16; 1024];
        let counted =
            allocation_counter::measure(|| (0..3).for_each(|_| feed.fill(&mut buffer, 2, 0)));
        assert_eq!(counted.count_total, 0);
        assert_eq!((feed.clock.taken(), feed.clock.underruns()), (700, 2));
    }

    #[test]
    fn a_ring_that_is_left_to_drain_is_played_out_and_is_no_underrun() {
        let mut feed = feed_of(&[[0.5, 0.5]]);
        feed.clock.set_fed(false);
        let mut buffer = [1_i16; 2];
        feed.fill(&mut buffer, 1, 0);
        assert_eq!((buffer, feed.clock.taken(), feed.clock.underruns()), ([16384, 0], 1, 0));
    }

    #[test]
    fn any_channel_count_and_sample_format_is_served() {
        let mut mono = [0_u8; 2];
        feed_of(&[[1.0, 0.0]]).fill(&mut mono, 1, 0);
        assert_eq!(mono, [192, 128]);
        let mut surround = [1_i16; 4];
        feed_of(&[[2.0, -0.5]]).fill(&mut surround, 4, 0);
        assert_eq!(surround, [32767, -16384, 0, 0]);
    }
}
