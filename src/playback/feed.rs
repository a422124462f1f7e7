//! The ring of samples between the mixing thread and whichever stream is open, and its clock.

use std::sync::Mutex;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize};

use ringbuf::traits::{Consumer, Split};
use ringbuf::{HeapCons, HeapProd, HeapRb};

use super::Stereo;
use super::shared::Bell;

/// Room for the longest lead at the highest rate.
const RING_SAMPLES: usize = 1 << 18;

/// The stream's end of the ring. Times and lengths count samples, across all streams used.
pub(super) struct Feed {
    pub(super) mixing: Bell,
    /// Only ever tried, so nobody waits. It lets one stream go on where the last left off.
    ring: Mutex<HeapCons<Stereo>>,
    taken: AtomicU64,
    /// From taking a sample to hearing it.
    latency: AtomicU64,
    gaps: AtomicU64,
    /// How far ahead sound is to be made, in the ring and the device together.
    lead: AtomicUsize,
    /// The ring's part of that, which depends on how much the stream holds.
    ring_share: AtomicUsize,
    /// Whether the stream should run.
    is_wanted: AtomicBool,
    /// Whether there is anything to hear. A gap in silence is none.
    is_sounding: AtomicBool,
}

impl Feed {
    pub(super) fn new() -> (HeapProd<Stereo>, Self) {
        let (producer, ring) = HeapRb::new(RING_SAMPLES).split();
        let feed = Self {
            mixing: Bell::default(),
            ring: Mutex::new(ring),
            taken: AtomicU64::new(0),
            latency: AtomicU64::new(0),
            gaps: AtomicU64::new(0),
            lead: AtomicUsize::new(0),
            ring_share: AtomicUsize::new(0),
            is_wanted: AtomicBool::new(false),
            is_sounding: AtomicBool::new(false),
        };
        (producer, feed)
    }

    /// Hands up to `count` samples to `put`, and returns how many there were.
    pub(super) fn take(&self, count: usize, mut put: impl FnMut(Stereo)) -> usize {
        let Ok(mut ring) = self.ring.try_lock() else { return 0 };
        let mut given = 0;
        for sample in ring.pop_iter().take(count) {
            put(sample);
            given += 1;
        }
        self.taken.fetch_add(given as u64, Relaxed);
        given
    }

    /// Has the mixing thread fill the ring to `ring_share`. The last sample taken is heard after
    /// `latency`.
    pub(super) fn refill(&self, ring_share: usize, latency: usize) {
        self.ring_share.store(ring_share, Relaxed);
        self.latency.store(latency as u64, Relaxed);
        self.mixing.ring();
    }

    pub(super) fn ring_share(&self) -> usize {
        self.ring_share.load(Relaxed)
    }

    pub(super) fn lead(&self) -> usize {
        self.lead.load(Relaxed)
    }

    pub(super) fn set_lead(&self, samples: usize) {
        self.lead.store(samples, Relaxed);
    }

    pub(super) fn taken(&self) -> u64 {
        self.taken.load(Relaxed)
    }

    pub(super) fn heard(&self) -> u64 {
        self.taken().saturating_sub(self.latency.load(Relaxed))
    }

    pub(super) fn gaps(&self) -> u64 {
        self.gaps.load(Relaxed)
    }

    /// The device has run dry.
    pub(super) fn note_gap(&self) {
        if self.is_sounding.load(Relaxed) {
            self.gaps.fetch_add(1, Relaxed);
        }
    }

    pub(super) fn set_sounding(&self, is_sounding: bool) {
        self.is_sounding.store(is_sounding, Relaxed);
    }

    pub(super) fn is_wanted(&self) -> bool {
        self.is_wanted.load(Acquire)
    }

    pub(super) fn set_wanted(&self, is_wanted: bool) {
        self.is_wanted.store(is_wanted, Release);
    }
}
