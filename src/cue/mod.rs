//! Timed driver calls, so that music, jingles and effects can be heard together as in a game.

mod json;
mod sheet;

use std::sync::Arc;

pub use sheet::Sheet;

use crate::engine::{Call, Engine, Frame, Setup};
use crate::error::Result;

/// A start-up, and the calls that follow it. A plain song is a cue without calls.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Cue {
    /// What the driver starts with.
    pub setup: Setup,
    /// In any order of time. Those of one frame happen in the order listed.
    pub events: Vec<Event>,
    /// The exact length. Without one, a renderer decides from the song and the calls.
    pub frames: Option<u64>,
}

/// A call and its time.
#[derive(Debug, Clone)]
pub struct Event {
    /// The call is made before this frame is mixed. Frame 0 is the first after start-up.
    pub frame: u64,
    /// What is called.
    pub call: Call,
}

impl Cue {
    /// The latest frame and the greatest length that anything may ask for: about 24 hours.
    pub const MAX_FRAMES: u64 = 5_200_000;

    /// A cue without calls.
    pub fn new(setup: Setup) -> Self {
        Self { setup, events: Vec::new(), frames: None }
    }

    /// Adds a call.
    pub fn push(&mut self, frame: u64, call: Call) {
        self.events.push(Event { frame, call });
    }

    /// What each of [`Self::events`] returns, in their order. It mixes nothing.
    ///
    /// # Errors
    /// As [`Engine::new`].
    pub fn returns(&self) -> Result<Vec<Option<i32>>> {
        let mut order: Vec<_> = self.events.iter().enumerate().collect();
        order.sort_by_key(|(_, event)| event.frame);
        let mut engine = Engine::new(&self.setup)?;
        let mut returns = vec![None; order.len()];
        for (index, event) in order {
            while engine.frames_played() < event.frame {
                engine.step();
            }
            returns[index] = engine.call(&event.call);
        }
        Ok(returns)
    }
}

impl From<Setup> for Cue {
    fn from(setup: Setup) -> Self {
        Self::new(setup)
    }
}

/// An engine that makes a cue's calls on time. A clone is a saved state.
#[derive(Debug, Clone)]
pub(crate) struct Performance {
    pub(crate) engine: Engine,
    events: Arc<[Event]>,
    next_event: usize,
}

impl Performance {
    pub(crate) fn new(cue: &Cue) -> Result<Self> {
        let mut events = cue.events.clone();
        events.sort_by_key(|event| event.frame);
        Ok(Self { engine: Engine::new(&cue.setup)?, events: events.into(), next_event: 0 })
    }

    pub(crate) fn has_calls_left(&self) -> bool {
        self.next_event < self.events.len()
    }

    #[inline]
    pub(crate) fn step(&mut self) -> Frame<'_> {
        let now = self.engine.frames_played();
        while let Some(event) = self.events.get(self.next_event).filter(|event| event.frame <= now)
        {
            self.engine.call(&event.call);
            self.next_event += 1;
        }
        self.engine.step()
    }
}
