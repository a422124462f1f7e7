//! "Used in": where a game uses the chosen song or effect, and the scenes in which it does.

mod draw;

use std::collections::HashMap;
use std::sync::Arc;

pub(crate) use draw::draw;

use super::deck::Piece;
use super::shell::Action::Activate;
use super::shell::keys::{Section, bind};
use super::shell::{App, View};
use super::widgets::Cursor;
use crate::app::library::GameId;
use crate::export::audio::{Metadata, Recording};
use crate::game::{SoundUse, SoundUses};
use crate::gax::BankNumber;
use crate::{ErrorKind, Result};

/// The most places that are listed for one sound.
const MAX_LISTED: usize = 1000;
/// A scene starts no longer than this before the chosen sound.
const SCENE_LEAD_FRAMES: u64 = 180;

#[rustfmt::skip]
pub(crate) const KEYS: Section = Section { title: "Used in", bindings: &[
    bind("enter", "play scene", "Play the scene", &[("enter", Activate)]),
]};

#[derive(Debug, Default)]
pub(crate) struct UseList {
    /// For each loaded game that has been looked at. `None` while the search runs, and if the
    /// game's engine is not one that can be read.
    found: HashMap<GameId, Option<SoundUses>>,
    /// Those of the chosen song or effect.
    pub(crate) places: Vec<Place>,
    pub(crate) cursor: Cursor,
}

/// One place in one scene.
#[derive(Debug)]
pub(crate) struct Place {
    description: String,
    scene: usize,
    /// When the sound comes in the scene.
    frame: u64,
}

#[derive(Debug, Clone, Copy)]
enum Sound {
    Song(usize),
    Effect(BankNumber),
}

impl Sound {
    fn is_in(self, used: &SoundUse) -> bool {
        match self {
            Self::Song(number) => used.song == Some(number),
            Self::Effect(number) => used.bank == Some(number),
        }
    }

    fn places(self, uses: &SoundUses) -> Vec<Place> {
        let in_scenes = uses.scenes.iter().enumerate().flat_map(|(index, scene)| {
            scene.uses.iter().filter(move |used| self.is_in(used)).map(move |used| Place {
                description: format!("{scene}, {used}"),
                scene: index,
                frame: used.frame.into(),
            })
        });
        in_scenes.take(MAX_LISTED).collect()
    }
}

impl UseList {
    pub(crate) fn forget(&mut self, game: GameId) {
        self.found.remove(&game);
    }
}

impl App {
    fn known_uses(&self) -> Option<&SoundUses> {
        self.uses.found.get(&self.game?)?.as_ref()
    }

    pub(crate) fn settle_uses(&mut self) {
        self.find_uses();
        self.uses.places = match (self.chosen_sound(), self.known_uses()) {
            (Some(sound), Some(uses)) => sound.places(uses),
            _ => Vec::new(),
        };
    }

    fn chosen_sound(&self) -> Option<Sound> {
        match self.view {
            View::Library => {
                let (_, song) = self.games.song(self.library.selected_song()?)?;
                Some(Sound::Song(song.number))
            }
            View::Effects => self.table()?.chosen_effect().map(Sound::Effect),
            _ => None,
        }
    }

    /// Only a game that has been loaded for another reason is looked at.
    fn find_uses(&mut self) {
        let Some(id) = self.game else { return };
        let Some(game) = self.games.game(id).cloned() else { return };
        if self.uses.found.contains_key(&id) {
            return;
        }
        self.uses.found.insert(id, None);
        let searched = Arc::downgrade(&game);
        self.jobs.start(
            move || game.sound_uses(),
            move |app, uses| {
                let is_current = app.games.game(id).map(Arc::as_ptr) == Some(searched.as_ptr());
                match uses {
                    Ok(uses) if is_current => {
                        app.uses.found.insert(id, Some(uses));
                    }
                    Err(error) if error.kind() != ErrorKind::Unsupported => return Err(error),
                    _ => {}
                }
                Ok(())
            },
        );
    }

    /// The soundtrack of the scene under the cursor.
    pub(crate) fn chosen_scene(&self) -> Result<Option<Recording>> {
        let game = self.game.and_then(|game| self.games.game(game));
        let place = self.uses.places.get(self.uses.cursor.index());
        let (Some(game), Some(uses), Some(place)) = (game, self.known_uses(), place) else {
            return Ok(None);
        };
        let scene = &uses.scenes[place.scene];
        let mut recording = self.deck.plain_recording(game.scene_cue(uses, scene, 1)?, game);
        recording.metadata.title = scene.to_string();
        recording.metadata.album = game.name().into();
        Ok(Some(recording))
    }

    pub(crate) fn play_scene(&mut self) -> Result<()> {
        let (Some(scene), Some(game)) = (self.chosen_scene()?, self.game) else { return Ok(()) };
        let Metadata { title, artist, album, .. } = scene.metadata.clone();
        let piece = Piece { game, song: None, title, artist, album, frames: 0 };
        let sound = self.uses.places[self.uses.cursor.index()].frame;
        self.deck.play(piece, scene, sound.saturating_sub(SCENE_LEAD_FRAMES))
    }
}
