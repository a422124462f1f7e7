//! The console's bytes, from our exact mixer or from a cartridge's own driver.

use super::cartridge::RunningDriver;
use super::take::{Cuts, Take};
use super::{MixerKind, RenderOptions};
use crate::cue::Cue;
use crate::engine::{Call, Engine, Flags};
use crate::error::{Error, Result};
use crate::mixer::{ExactMixer, Mixed};

/// A clone is a saved state.
#[derive(Debug)]
pub(super) enum ByteMixer {
    Exact(ExactMixer),
    /// Our engine runs beside it, for lengths and for whoever shows the song.
    Cartridge(Box<dyn RunningDriver>),
}

impl Clone for ByteMixer {
    fn clone(&self) -> Self {
        match self {
            Self::Exact(mixer) => Self::Exact(mixer.clone()),
            Self::Cartridge(driver) => Self::Cartridge(driver.save()),
        }
    }
}

impl ByteMixer {
    /// The cartridge's driver if the options ask for that, and else the exact mixer.
    pub(super) fn new(
        cue: &Cue,
        cuts: Cuts,
        engine: &Engine,
        options: &RenderOptions,
    ) -> Result<Self> {
        if options.mixer != MixerKind::Cartridge {
            let mut mixer = ExactMixer::new(engine)?;
            if let Some(stem) = options.stem {
                mixer.isolate(stem);
            }
            return Ok(Self::Exact(mixer));
        }
        if options.stem.is_some() {
            return Err(Error::request(
                "a cartridge's driver gives only its whole mix, and no stems",
            ));
        }
        let Some(cartridge) = &options.cartridge else {
            return Err(Error::request(
                "there is no driver code here for the cartridge mixer to run",
            ));
        };
        let mut setup = cue.setup.clone();
        if cuts.halts_the_song() {
            setup.params.flags |= Flags::STOP_ON_SONG_END;
        }
        cartridge.0.start(&setup).map(Self::Cartridge)
    }

    pub(super) fn is_cartridge(&self) -> bool {
        matches!(self, Self::Cartridge(_))
    }

    /// The bytes in a frame of the first stream, and of the second if there is one.
    pub(super) fn frame_lens(&self) -> (usize, Option<usize>) {
        match self {
            Self::Exact(mixer) => mixer.frame_lens(),
            Self::Cartridge(driver) => driver.frame_lens(),
        }
    }

    /// Passes on a call that is not the cue's. The exact mixer hears of it from the engine.
    pub(super) fn call(&mut self, call: &Call) -> Result<()> {
        match self {
            Self::Exact(_) => Ok(()),
            Self::Cartridge(driver) => driver.call(call),
        }
    }

    /// Changes which of `take`'s channels are silent.
    pub(super) fn mute(&mut self, take: &mut Take, mask: u32) -> Result<()> {
        let changed = take.set_muted_channels(mask) ^ mask;
        for channel in 0..take.engine().song().channels.len() as u32 {
            if changed >> channel & 1 == 1 {
                let volume = if mask >> channel & 1 == 1 { 0 } else { u8::MAX.into() };
                self.call(&Call::MusicVolume { channel: Some(channel), volume })?;
            }
        }
        Ok(())
    }

    /// Plays `take`'s next frame.
    #[inline]
    pub(super) fn mix(&mut self, take: &mut Take) -> Result<Mixed<'_>> {
        match self {
            Self::Exact(mixer) => Ok(mixer.mix(take.step())),
            Self::Cartridge(driver) => {
                for event in take.due() {
                    driver.call(&event.call)?;
                }
                take.step();
                driver.mix()
            }
        }
    }

    /// Plays on, unheard, up to `frame`.
    pub(super) fn mix_to(&mut self, take: &mut Take, frame: u64) -> Result<()> {
        while take.frame() < frame {
            self.mix(take)?;
        }
        Ok(())
    }
}
