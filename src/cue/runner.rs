//! Making a cue's calls on time.

use std::sync::Arc;

use super::{Cue, Event};
use crate::engine::{Engine, Frame};
use crate::error::Result;

/// An engine that makes a cue's calls on time. A clone is a saved state.
#[derive(Debug, Clone)]
pub struct Runner {
    engine: Engine,
    /// In order of time.
    events: Arc<[Event]>,
    next_event: usize,
}

impl Runner {
    /// Starts the driver for `cue`.
    ///
    /// # Errors
    /// As [`Engine::new`].
    pub fn new(cue: &Cue) -> Result<Self> {
        let mut events = cue.events.clone();
        events.sort_by_key(|event| event.frame);
        Ok(Self { engine: Engine::new(&cue.setup)?, events: events.into(), next_event: 0 })
    }

    /// The engine, as the latest frame left it.
    pub fn engine(&self) -> &Engine {
        &self.engine
    }

    /// The same, for calls and mutes beside the cue's.
    pub(crate) fn engine_mut(&mut self) -> &mut Engine {
        &mut self.engine
    }

    pub(crate) fn has_calls_left(&self) -> bool {
        self.next_event < self.events.len()
    }

    /// The calls that the next [`Self::step`] makes.
    pub(crate) fn due(&self) -> &[Event] {
        let left = &self.events[self.next_event..];
        let now = self.engine.frames_played();
        &left[..left.partition_point(|event| event.frame <= now)]
    }

    /// Makes the calls that are due, and plays one frame.
    #[inline]
    pub fn step(&mut self) -> Frame<'_> {
        self.step_and_report(|_| {})
    }

    /// As [`Self::step`], and tells `returned` what each call gave back.
    #[inline]
    pub(super) fn step_and_report(&mut self, mut returned: impl FnMut(Option<i32>)) -> Frame<'_> {
        for _ in 0..self.due().len() {
            returned(self.engine.call(&self.events[self.next_event].call));
            self.next_event += 1;
        }
        self.engine.step()
    }
}
