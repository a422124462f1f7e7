//! The parts into which a mix can be taken apart.

use crate::engine::VoiceId;

/// One part of a mix. Every channel, the effects and the reverb add up to the whole.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stem {
    /// One channel, counted from 0, without its reverb.
    Channel(u8),
    /// All sound effects, without their reverb.
    Effects,
    /// The echoes alone.
    Reverb,
}

impl Stem {
    /// Whether the voice's own sound belongs to this stem.
    pub(crate) fn holds(self, voice: VoiceId) -> bool {
        match (self, voice) {
            (Self::Channel(wanted), VoiceId::Channel(channel)) => wanted == channel,
            (Self::Effects, VoiceId::Effect(_)) => true,
            _ => false,
        }
    }
}
