//! Sound from a driver outside gaxdeck: the game's own code.

use std::fmt::Debug;
use std::sync::Arc;

use crate::engine::{Call, Setup};
use crate::error::Result;
use crate::mixer::Mixed;

/// A game's own driver, not yet started. [`MixerKind::Cartridge`](super::MixerKind::Cartridge)
/// plays through one.
pub trait Cartridge: Debug + Send + Sync {
    /// Starts the driver, as [`Engine::new`](crate::engine::Engine::new) starts ours.
    ///
    /// # Errors
    /// If it cannot be run, with the reason.
    fn start(&self, setup: &Setup) -> Result<Box<dyn RunningDriver>>;
}

/// A driver that gives its own bytes, a frame at a time.
pub trait RunningDriver: Debug + Send + Sync {
    /// The bytes in every frame of the first stream, and of the second if there is one.
    fn frame_lens(&self) -> (usize, Option<usize>);

    /// Makes a call before the next frame.
    ///
    /// # Errors
    /// If this driver lacks the call, or its code fails.
    fn call(&mut self, call: &Call) -> Result<()>;

    /// Plays one video frame, without allocating. The first is the one after start-up.
    ///
    /// # Errors
    /// If its code fails.
    fn mix(&mut self) -> Result<Mixed<'_>>;

    /// A copy that goes on from here.
    fn save(&self) -> Box<dyn RunningDriver>;
}

/// A [`Cartridge`] for [`RenderOptions`](super::RenderOptions). It equals only its own clones.
#[derive(Debug, Clone)]
pub struct SharedCartridge(pub(super) Arc<dyn Cartridge>);

impl SharedCartridge {
    /// Makes `cartridge` cheap to clone.
    pub fn new(cartridge: impl Cartridge + 'static) -> Self {
        Self(Arc::new(cartridge))
    }
}

impl PartialEq for SharedCartridge {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}
