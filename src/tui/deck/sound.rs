//! How the music sounds: mutes, the volume and the mixer.

use super::Deck;
use crate::render::MixerKind;

/// In percent.
pub(super) const FULL_VOLUME: u16 = 100;
const MAX_VOLUME: u16 = 200;

/// The mixer that the key for it goes back to from the studio's.
pub(super) fn faithful(mixer: MixerKind) -> MixerKind {
    if mixer == MixerKind::Studio { MixerKind::Exact } else { mixer }
}

impl Deck {
    pub(crate) fn is_muted(&self, channel: usize) -> bool {
        self.muted.unbounded_shr(channel as u32) & 1 != 0
    }

    pub(crate) fn set_muted(&mut self, mask: u32) {
        self.muted = mask;
        self.player.set_muted_channels(mask);
    }

    pub(super) fn set_volume(&mut self, percent: u16) {
        self.volume_percent = percent.min(MAX_VOLUME);
        self.player.set_volume(self.volume() as f32);
    }

    /// What the sound is multiplied by.
    pub(super) fn volume(&self) -> f64 {
        f64::from(self.volume_percent) / f64::from(FULL_VOLUME)
    }

    /// The one that is heard. A song that only the cartridge's driver can play has its own.
    pub(super) fn mixer(&self) -> MixerKind {
        self.music.as_ref().map_or(self.options.mixer, |music| music.options.mixer)
    }

    /// Takes the mixer of the settings, in place of any that was switched to.
    pub(crate) fn set_usual_mixer(&mut self, mixer: MixerKind) {
        self.options.mixer = mixer;
        self.options.mixer_is_chosen = false;
        self.switched_mixer = None;
        self.faithful_mixer = faithful(mixer);
    }

    /// Chooses the mixer for what is played from now on.
    pub(super) fn switch_mixer_to(&mut self, mixer: MixerKind) {
        self.options.mixer = mixer;
        // The exact mixer leaves it to the cartridge's driver to play what only that can.
        self.options.mixer_is_chosen = mixer != MixerKind::Exact;
        self.switched_mixer = Some(mixer);
    }

    /// Changes the mixer of what is playing.
    pub(super) fn set_mixer(&mut self, mixer: MixerKind) {
        if let Some(music) = &mut self.music {
            music.options.mixer = mixer;
            self.player.set_mixer(mixer, self.options.studio);
        }
    }
}
