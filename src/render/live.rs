//! What a host needs besides, to change the sound as it plays.

use std::ops::Range;

use super::bytes::ByteMixer;
use super::take::Take;
use super::{RenderOptions, Renderer, sample_at};
use crate::cue::Cue;
use crate::engine::Call;
use crate::error::Result;

/// The state at one frame, made ahead so that a jump there costs nothing.
#[derive(Debug)]
pub(crate) struct Bookmark {
    take: Take,
    /// Our own mixers follow the take wherever it goes. A cartridge's driver does not.
    cartridge: Option<ByteMixer>,
}

impl Renderer {
    /// As [`Self::new`], for a host that will fire effects as the sound plays. To play until told to
    /// stop, give it [`Length::LONGEST`](super::Length::LONGEST).
    ///
    /// ```
    /// use gaxdeck::engine::Call;
    /// use gaxdeck::game::{Game, OpenOptions};
    /// use gaxdeck::render::{RenderOptions, Renderer};
    ///
    /// let game = Game::open(Game::DEMO, &OpenOptions::default())?;
    /// let mut renderer = Renderer::live(&game.tracks()[0].setup().into(), &RenderOptions::default())?;
    /// renderer.set_muted_channels(0b11);
    /// let voice = renderer.call(&Call::Fx { id: 1 });
    /// assert!(voice.is_some_and(|voice| voice >= 0));
    /// assert!(renderer.next_block().is_some());
    /// # Ok::<(), gaxdeck::Error>(())
    /// ```
    pub fn live(cue: &Cue, options: &RenderOptions) -> Result<Self> {
        Self::with_effects(cue, options, true)
    }

    /// Makes a driver call before the next block, as [`Engine::call`](crate::engine::Engine::call)
    /// does. A seek forgets it. A call that a cartridge's driver lacks does nothing.
    pub fn call(&mut self, call: &Call) -> Option<i32> {
        if let Some(mixer) = self.sound.byte_mixer() {
            mixer.call(call).ok()?;
        }
        self.take.engine_mut().call(call)
    }

    /// Changes [`RenderOptions::muted_channels`] from the next block on.
    pub fn set_muted_channels(&mut self, mask: u32) {
        self.muted_channels = mask;
        let Some(mixer) = self.sound.byte_mixer() else {
            self.take.set_muted_channels(mask);
            return;
        };
        if let Err(fault) = mixer.mute(&mut self.take, mask) {
            self.fault = Some(fault);
        }
    }

    /// It serves any renderer of the same cue that is, or is not, a cartridge's as this one is.
    pub(crate) fn bookmark(&self, frame: u64) -> Bookmark {
        if self.checkpoints.are_of_a_cartridge()
            && let Ok((take, mixer)) = self.checkpoints.mixed_to(frame, 0)
        {
            return Bookmark { take, cartridge: Some(mixer) };
        }
        let (take, _) = self.checkpoints.followed_to(frame, 0);
        Bookmark { take, cartridge: None }
    }

    /// Moves the music to a bookmark but lets the reverb ring on, as a jump within a song would.
    /// The bookmark is left with the state that was replaced, so that nothing is freed here.
    pub(crate) fn jump_to(&mut self, bookmark: &mut Bookmark) {
        std::mem::swap(&mut self.take, &mut bookmark.take);
        if let Some(mixer) = self.sound.byte_mixer()
            && let Some(cartridge) = &mut bookmark.cartridge
            && mixer.is_cartridge()
        {
            std::mem::swap(mixer, cartridge);
        }
        self.set_muted_channels(self.muted_channels);
        self.position = sample_at(self.take.frame() as f64, self.sound.rate_hz());
        self.first_heard = 0;
    }

    /// The frames in which the song plays on as the driver has it: no fade, and no halt.
    pub(crate) fn steady_frames(&self) -> Range<f64> {
        let halt = self.plan.cuts.last_pass.map_or(f64::INFINITY, |frame| frame as f64);
        self.plan.start + self.plan.fade_in..self.plan.fade.start.min(self.plan.end).min(halt)
    }

    /// Does a little of the work that makes later seeks quick. Returns whether any is left.
    pub(crate) fn prepare_seeks(&mut self) -> bool {
        self.checkpoints.extend(self.total_frames())
    }

    /// Takes over the saved states of a renderer of the same cue, if they serve this one too.
    pub(crate) fn inherit_checkpoints(&mut self, other: &Self) {
        let are_alike =
            self.checkpoints.are_of_a_cartridge() == other.checkpoints.are_of_a_cartridge();
        if are_alike && self.plan.cuts == other.plan.cuts {
            self.checkpoints = other.checkpoints.clone();
        }
    }
}
