//! The driver parameters of each track, and whose they are.

use std::sync::Arc;

use serde::Serialize;

use super::{Game, Track};
use crate::cartridge::{Cartridge, StartUp};
use crate::engine::Params;
use crate::gax::FxBank;

/// Who has a say in a driver parameter. A later one wins.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Origin {
    /// The song's own data.
    Header,
    /// What the game passes to the driver as it starts it.
    Code,
    Profile,
    Minigsf,
}

impl Game {
    pub(super) fn set_params(&mut self) {
        self.cartridge = Cartridge::of_rom(&self.image, self.profile.driver());
        for track in &mut self.tracks {
            if let Some(own) = &track.own.cartridge {
                track.cartridge = own.clone();
            } else if std::ptr::eq(track.song.bank.image.bytes(), self.image.bytes()) {
                // Shared, so that the game's code is read once.
                track.cartridge = self.cartridge.clone();
            }
            let StartUp { mut params, fx_bank, .. } = start_up_in_code(track);
            let generation = track.song.driver.generation();
            let is_named = |it: &&Arc<FxBank>| {
                Some(it.address) == fx_bank && it.driver.generation() == generation
            };
            if let Some(bank) = self.fx_banks.iter().find(is_named)
                && self.options.fx_file.is_none()
            {
                track.fx_bank = Some(Arc::clone(bank));
            }
            self.profile.lay_params_over(&mut params, generation);
            params.overlay(&track.own.params);
            track.params = params;
        }
    }

    /// What each origin says about a track, the strongest first.
    pub(crate) fn params_by_origin(&self, track: &Track) -> [(Origin, Params); 3] {
        let mut of_profile = Params::default();
        self.profile.lay_params_over(&mut of_profile, track.song.driver.generation());
        [
            (Origin::Minigsf, track.own.params.clone()),
            (Origin::Profile, of_profile),
            (Origin::Code, start_up_in_code(track).params),
        ]
    }
}

/// A minigsf that is known to start the driver by itself leaves the game's code out of it.
fn start_up_in_code(track: &Track) -> StartUp {
    if track.own.cartridge.is_some() || track.own.params != Params::default() {
        return StartUp::default();
    }
    track.cartridge.start_up(Some(&track.song))
}
