//! What sounds beside the music: effects in its own driver, and effects and notes in a second one.

use std::sync::Arc;

use super::Deck;
use crate::Result;
use crate::cue::Cue;
use crate::engine::Call;
use crate::export::audio::Recording;
use crate::game::Game;
use crate::gax::FxBank;
use crate::render::{MixerKind, RenderOptions};

impl Deck {
    /// Whether the running music's own driver can play effects of this bank.
    pub(crate) fn can_fire(&self, bank: &Arc<FxBank>) -> bool {
        let own = self.music.as_ref().and_then(|music| music.cue.setup.fx_bank.as_ref());
        let has_voices = !self.effect_voices().is_empty();
        self.is_playing() && has_voices && own.is_some_and(|own| Arc::ptr_eq(own, bank))
    }

    pub(crate) fn fire(&mut self, start: Call, volume: u32) {
        self.player.fire(start, volume);
    }

    pub(crate) fn stop_effects(&mut self) -> Result<()> {
        self.player.call(Call::StopFx { channel: None });
        self.end_audition()
    }

    /// Whether the driver has refused an effect since this was last asked.
    pub(crate) fn take_refusal(&mut self) -> bool {
        let known = self.refusals;
        self.refusals = self.player.refusals();
        self.refusals > known
    }

    /// The user's mixer, without the length and fade that are meant for songs.
    pub(crate) fn plain_options(&self) -> RenderOptions {
        let RenderOptions { mixer, studio, gain, .. } = self.options;
        RenderOptions { mixer, studio, gain, ..RenderOptions::default() }
    }

    /// An effect or a scene of a game, as it is played and exported.
    pub(crate) fn plain_recording(&self, cue: Cue, game: &Game) -> Recording {
        let mut recording = Recording::new(cue, self.plain_options());
        recording.offer_cartridge(game.cartridge());
        recording
    }

    pub(crate) fn audition_effect(&mut self, cue: Cue, game: &Game) -> Result<()> {
        let Recording { cue, options, .. } = self.plain_recording(cue, game);
        self.player.audition(Some(cue), &options)
    }

    /// The cartridge's driver cannot play a bank that is not in the cartridge.
    pub(crate) fn audition_piano(&mut self, cue: Cue) -> Result<()> {
        let mut options = self.plain_options();
        if options.mixer == MixerKind::Cartridge {
            options.mixer = MixerKind::Exact;
        }
        self.player.audition(Some(cue), &options)
    }

    pub(crate) fn end_audition(&mut self) -> Result<()> {
        self.player.audition(None, &self.options)
    }

    pub(crate) fn audition_call(&mut self, call: Call) {
        self.player.audition_call(call);
    }
}
