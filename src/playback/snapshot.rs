//! One video frame of the music, for a display.

use super::deck::Deck;
use crate::engine::{Position, VoiceStatus};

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
    /// The latest [`Self::SAMPLES`] of the music in mono, oldest first, before the player's volume.
    pub samples: Vec<f32>,
    /// Their rate in Hz.
    pub sample_rate: u32,
    /// Whether the music has played to its end.
    pub finished: bool,
    /// When this is heard, on the player's clock.
    pub(super) time: u64,
    pub(super) serial: u64,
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
    pub const SAMPLES: usize = 2048;

    pub(super) fn of(deck: &Deck, serial: u64) -> Self {
        let (renderer, engine) = (deck.renderer(), deck.renderer().engine());
        let view = |status: VoiceStatus| VoiceView { status, scope: engine.scope(status.id) };
        Self {
            frame: deck.frame(),
            total_frames: renderer.total_frames(),
            position: engine.position(),
            voices: engine.voices().map(view).collect(),
            samples: deck.recent().collect(),
            sample_rate: renderer.sample_rate(),
            finished: deck.is_finished(),
            time: 0,
            serial,
        }
    }
}
