//! Finding where a driver that is left alone falls silent.

use crate::engine::{Engine, VoiceId};

/// How many frames to wait for a silent voice's sequence to start another sound: five seconds.
const PATIENCE: u64 = 300;

/// For how many frames each kind of voice may sound before it is taken to go on for ever.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Limits {
    pub(crate) music: u64,
    pub(crate) effects: u64,
}

/// How the sound ends, in frames from where the search began.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Decay {
    /// Nothing is heard after this many frames.
    Ends(u64),
    /// Something was still heard in the last of this many, which is past its limit.
    Drones(u64),
}

impl Decay {
    /// Plays on until there has been silence for a while, or until a limit is passed.
    pub(crate) fn of(engine: &mut Engine, limits: Limits) -> Self {
        let mut played = 0;
        let mut last_heard = 0;
        while played < last_heard + PATIENCE {
            played += 1;
            let heard = engine.step().soundings().iter().filter(|sounding| sounding.level > 0);
            let limit = heard.map(|sounding| match sounding.voice {
                VoiceId::Channel(_) => limits.music,
                VoiceId::Effect(_) => limits.effects,
            });
            match limit.max() {
                Some(limit) if played > limit => return Self::Drones(played),
                Some(_) => last_heard = played,
                None => {}
            }
        }
        Self::Ends(last_heard)
    }
}

/// The frames until nothing more is heard, or `None` if something still is after `limit`.
pub(crate) fn frames_until_silence(engine: &mut Engine, limit: u64) -> Option<u64> {
    match Decay::of(engine, Limits { music: limit, effects: limit }) {
        Decay::Ends(frames) => Some(frames),
        Decay::Drones(_) => None,
    }
}
