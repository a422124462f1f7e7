//! Timed driver calls, so that music, jingles and effects can be heard together as in a game.

mod json;
mod runner;
mod sheet;
mod silence;

pub use runner::Runner;
pub use sheet::Sheet;
pub(crate) use silence::{Decay, Limits, frames_until_silence};

use crate::engine::{Call, Setup};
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
    /// As [`Runner::new`].
    pub fn returns(&self) -> Result<Vec<Option<i32>>> {
        let mut runner = Runner::new(self)?;
        let mut in_time_order = Vec::new();
        while runner.has_calls_left() {
            runner.step_and_report(|returned| in_time_order.push(returned));
        }
        let mut places: Vec<_> = (0..self.events.len()).collect();
        places.sort_by_key(|&place| self.events[place].frame);
        let mut returns = vec![None; places.len()];
        for (place, returned) in places.into_iter().zip(in_time_order) {
            returns[place] = returned;
        }
        Ok(returns)
    }
}

impl From<Setup> for Cue {
    fn from(setup: Setup) -> Self {
        Self::new(setup)
    }
}
