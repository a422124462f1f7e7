//! One video frame of the music, for a display.
//!
//! The mixing thread fills in captures, which go round between it and the player and never grow.
//! The player makes a [`Snapshot`] only of the one that is being heard.

use ringbuf::traits::{Consumer, Observer, Producer, Split};
use ringbuf::{HeapCons, HeapProd, HeapRb};

use super::deck::Deck;
use crate::engine::{Position, VoiceStatus};
use crate::error::Error;
use crate::gax::{MixRate, Song};

/// A second and more of music and audition, which covers the longest lead.
const CAPTURES: usize = 160;
/// The channels, and as many effect voices. A display is not told of any beyond.
const MAX_VOICES: usize = 2 * Song::MAX_CHANNELS;

/// The music at one moment.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Snapshot {
    /// Video frames from the start.
    pub frame: u64,
    /// The length of the whole, with its loops and its ending.
    pub total_frames: u64,
    /// The order and the row.
    pub position: Position,
    /// The channels and then the effect voices.
    pub voices: Vec<VoiceView>,
    /// The latest samples of the music in mono, oldest first, before the player's volume.
    pub samples: Vec<f32>,
    /// Their rate in Hz.
    pub sample_rate: u32,
    /// Whether the music has played to its end.
    pub finished: bool,
    /// Why it has ended early, as [`Renderer::fault`](crate::render::Renderer::fault) says.
    pub fault: Option<Error>,
}

/// One voice of a [`Snapshot`].
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct VoiceView {
    /// What it plays.
    pub status: VoiceStatus,
    /// Its own sound over the frame, at its level, at the driver's rate. Empty when it is silent.
    pub scope: Vec<f32>,
}

impl Snapshot {
    /// The length of [`Self::samples`].
    pub(crate) const SAMPLES: usize = 2048;

    pub(super) fn of(deck: &Deck) -> Self {
        let mut buffers = Buffers::default();
        buffers.fill(deck);
        buffers.snapshot(Self::without_sound(deck))
    }

    /// All that needs no memory.
    fn without_sound(deck: &Deck) -> Self {
        let renderer = deck.renderer();
        Self {
            frame: deck.frame(),
            total_frames: renderer.total_frames(),
            position: renderer.engine().position(),
            voices: Vec::new(),
            samples: Vec::new(),
            sample_rate: renderer.sample_rate(),
            finished: deck.is_finished(),
            fault: renderer.fault().cloned(),
        }
    }
}

/// Each load and audition gets a new one, so that what was made for an earlier one is known.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Serial(u64);

impl Serial {
    pub(super) fn next(self) -> Self {
        Self(self.0 + 1)
    }
}

#[derive(Debug, Default)]
struct Buffers {
    /// Each with the place in `scopes` where its own ends.
    voices: Vec<(VoiceStatus, usize)>,
    scopes: Vec<f32>,
    samples: Vec<f32>,
}

impl Buffers {
    fn with_room() -> Self {
        Self {
            voices: Vec::with_capacity(MAX_VOICES),
            scopes: Vec::with_capacity(MAX_VOICES * MixRate::MAX_SAMPLES_PER_FRAME),
            samples: Vec::with_capacity(Snapshot::SAMPLES),
        }
    }

    fn fill(&mut self, deck: &Deck) {
        let engine = deck.renderer().engine();
        self.voices.clear();
        self.scopes.clear();
        self.samples.clear();
        for status in engine.voices().take(MAX_VOICES) {
            engine.append_scope(status.id, &mut self.scopes);
            self.voices.push((status, self.scopes.len()));
        }
        self.samples.extend(deck.recent());
    }

    fn snapshot(&self, mut snapshot: Snapshot) -> Snapshot {
        let mut start = 0;
        for &(status, end) in &self.voices {
            snapshot.voices.push(VoiceView { status, scope: self.scopes[start..end].to_vec() });
            start = end;
        }
        snapshot.samples.clone_from(&self.samples);
        snapshot
    }
}

struct Capture {
    serial: Serial,
    /// When this is heard, on the feed's clock.
    time: u64,
    outline: Snapshot,
    buffers: Buffers,
}

/// The mixing thread's side.
pub(super) struct Camera {
    blank: HeapCons<Buffers>,
    filled: HeapProd<Capture>,
    has_missed: bool,
}

/// The player's side.
pub(super) struct Viewer {
    blank: HeapProd<Buffers>,
    filled: HeapCons<Capture>,
}

pub(super) fn camera() -> (Camera, Viewer) {
    let (mut blank_in, blank_out) = HeapRb::new(CAPTURES).split();
    let (filled_in, filled_out) = HeapRb::new(CAPTURES).split();
    blank_in.push_iter(std::iter::repeat_with(Buffers::with_room).take(CAPTURES));
    let camera = Camera { blank: blank_out, filled: filled_in, has_missed: false };
    (camera, Viewer { blank: blank_in, filled: filled_out })
}

impl Camera {
    pub(super) fn capture(&mut self, deck: &Deck, serial: Serial, time: u64) {
        let Some(mut buffers) = self.blank.try_pop() else {
            self.has_missed = true;
            return;
        };
        buffers.fill(deck);
        let outline = Snapshot::without_sound(deck);
        // Each ring has room for all the buffers that there are.
        let _ = self.filled.try_push(Capture { serial, time, outline, buffers });
    }

    /// Whether the display has fallen so far behind, since this was last asked, that it missed one.
    pub(super) fn take_has_missed(&mut self) -> bool {
        std::mem::take(&mut self.has_missed)
    }
}

/// What is being heard of one load or audition.
#[derive(Debug, Default)]
pub(super) struct Heard {
    pub(super) serial: Serial,
    pub(super) snapshot: Option<Snapshot>,
}

impl Viewer {
    /// Whether the camera has nothing left to fill in.
    pub(super) fn is_behind(&self) -> bool {
        self.blank.is_empty()
    }

    /// Brings each of `heard` up to `time`.
    pub(super) fn catch_up(&mut self, time: u64, heard: [&mut Heard; 2]) {
        let due = self.filled.iter().take_while(|capture| capture.time <= time).count();
        for heard in heard {
            let captures = self.filled.iter().take(due);
            if let Some(latest) = captures.filter(|it| it.serial == heard.serial).last() {
                heard.snapshot = Some(latest.buffers.snapshot(latest.outline.clone()));
            }
        }
        self.blank.push_iter(self.filled.pop_iter().take(due).map(|capture| capture.buffers));
    }
}
