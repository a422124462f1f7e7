//! Where a game uses its songs and effects.

use std::sync::Arc;

use crate::cue::Cue;
use crate::game::{Game, Scene, SoundUse, SoundUses};
use crate::gax::BankNumber;
use crate::{ErrorKind, Result};

/// The most places that are listed for one sound.
const MAX_LISTED: usize = 1000;

#[derive(Debug, Clone, Default)]
pub(crate) enum Uses {
    /// Nobody has looked yet.
    #[default]
    Unknown,
    /// The search is running, or the game's engine is not one that can be read.
    None,
    Known(Arc<SoundUses>),
}

/// One place in one scene.
#[derive(Debug, Clone)]
pub(crate) struct Use {
    pub(crate) place: String,
    /// When the sound comes in the scene.
    pub(crate) frame: u64,
    uses: Arc<SoundUses>,
    scene: usize,
}

impl Uses {
    pub(crate) fn find(game: &Game) -> Result<Self> {
        match game.sound_uses() {
            Err(error) if error.kind() == ErrorKind::Unsupported => Ok(Self::None),
            found => found.map(|uses| Self::Known(Arc::new(uses))),
        }
    }

    pub(crate) fn of_song(&self, number: usize) -> Vec<Use> {
        self.listed(|used| used.song == Some(number))
    }

    pub(crate) fn of_effect(&self, number: BankNumber) -> Vec<Use> {
        self.listed(|used| used.bank == Some(number))
    }

    /// Which table the uses went through, if the game's profile has none.
    pub(crate) fn assumed_table(&self) -> Option<&str> {
        let Self::Known(uses) = self else { return None };
        (uses.table_basis != crate::a2m::Basis::Given).then_some(&uses.table_origin)
    }

    fn listed(&self, is_wanted: impl Fn(&SoundUse) -> bool) -> Vec<Use> {
        let Self::Known(uses) = self else { return Vec::new() };
        let all = uses
            .scenes
            .iter()
            .enumerate()
            .flat_map(|(index, it)| it.uses.iter().map(move |used| (index, used)));
        let listed = |(scene, used): (usize, &SoundUse)| Use {
            place: format!("{}, {used}", uses.scenes[scene]),
            frame: used.frame.into(),
            uses: Arc::clone(uses),
            scene,
        };
        all.filter(|(_, used)| is_wanted(used)).take(MAX_LISTED).map(listed).collect()
    }
}

impl Use {
    pub(crate) fn scene(&self) -> &Scene {
        &self.uses.scenes[self.scene]
    }

    pub(crate) fn soundtrack(&self, game: &Game) -> Result<Cue> {
        game.scene_cue(&self.uses, self.scene(), 1)
    }
}
