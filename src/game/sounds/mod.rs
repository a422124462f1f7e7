//! Where a game on A2M's engine uses each song and effect.

mod scene;
mod soundtrack;

use std::collections::BTreeMap;

pub use scene::{Scene, Sound, SoundUse};

use self::scene::Numbers;
use super::{Game, Track};
use crate::a2m::{Basis, Decoder, ObjectSource, ScriptSource, Settings};
use crate::error::{Error, Result};
use crate::fx::{Effects, Origin};
use crate::gax::BankNumber;

/// The most dialogue commands and keyframes that are read from one game.
const MAX_STEPS: usize = 1 << 18;
/// What a script or object that fails may have cost: the higher of their own limits.
const FAILURE_STEPS: usize = 8192;

/// The sound commands of a game's dialogue scripts, and the triggers of its animations.
///
/// Uses in code and in the engine's other scripts cannot be read, so a sound that has none here may
/// still be used.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct SoundUses {
    /// Each script and animation that has a sound. Scripts come first.
    pub scenes: Vec<Scene>,
    /// The effects, with the table that gave the bank numbers. `None` if the game has no effects.
    pub effects: Option<Effects>,
    /// Whether that table is the profile's, is what [`find`](crate::fx::find) proposes, or is a mere identity.
    pub table_basis: Basis,
    /// Where that table came from, in plain words.
    pub table_origin: String,
    /// The scripts and objects that could not be read.
    pub warnings: Vec<String>,
    /// The song that each of the game's numbers plays.
    songs: BTreeMap<u16, Track>,
}

impl SoundUses {
    /// Every use, with its scene.
    pub fn all(&self) -> impl Iterator<Item = (&Scene, &SoundUse)> {
        self.scenes.iter().flat_map(|scene| scene.uses.iter().map(move |used| (scene, used)))
    }

    /// The uses of the song with this [`Track::number`].
    pub fn of_song(&self, number: usize) -> impl Iterator<Item = (&Scene, &SoundUse)> {
        self.all().filter(move |(_, used)| used.song == Some(number))
    }

    /// The uses of an effect, under any of its game numbers.
    pub fn of_effect(&self, bank: BankNumber) -> impl Iterator<Item = (&Scene, &SoundUse)> {
        self.all().filter(move |(_, used)| used.bank == Some(bank))
    }

    /// The game's numbers for the song with this [`Track::number`].
    pub fn song_numbers(&self, number: usize) -> impl Iterator<Item = u16> {
        self.songs.iter().filter(move |(_, track)| track.number == number).map(|(&game, _)| game)
    }
}

impl Game {
    /// Finds the uses of every song and effect. This searches the whole image.
    ///
    /// # Errors
    /// Of the kind [`Unsupported`](crate::ErrorKind::Unsupported), for a game that does not use
    /// A2M's engine.
    pub fn sound_uses(&self) -> Result<SoundUses> {
        let decoder = Decoder::new(&self.image, self.profile.a2m());
        decoder.require_engine().map_err(|error| error.in_file(self.location()))?;
        self.sound_uses_in(&decoder, &decoder.scripts(), &decoder.objects())
    }

    /// As [`Self::sound_uses`], in these scripts and objects alone. `decoder` is one for
    /// [`Self::image`], and may have other settings than the profile's.
    pub(crate) fn sound_uses_in(
        &self,
        decoder: &Decoder,
        scripts: &[ScriptSource],
        objects: &[ObjectSource],
    ) -> Result<SoundUses> {
        let (effects, table_basis, table_origin) = self.numbered_effects()?;
        let songs = self.numbered_songs(decoder)?;
        let numbers = Numbers { effects: effects.as_ref(), songs: &songs };
        let scripts = scripts.iter().map(|source| {
            let script = decoder.script(source)?;
            Ok((script.commands.len(), vec![numbers.script_scene(&script)]))
        });
        let objects = objects.iter().map(|source| {
            let object = decoder.object(source)?;
            let steps = object.animations.iter().map(|animation| animation.keyframes.len()).sum();
            Ok((steps, numbers.animation_scenes(&object)))
        });
        let (mut scenes, mut warnings, mut total) = (Vec::new(), Vec::new(), 0);
        for read in scripts.chain(objects) {
            let (steps, found) = read.unwrap_or_else(|error: Error| {
                warnings.push(error.to_string());
                (FAILURE_STEPS, Vec::new())
            });
            scenes.extend(found.into_iter().filter(|scene| !scene.uses.is_empty()));
            total += steps;
            if total > MAX_STEPS {
                warnings.push(format!(
                    "reading stopped at the limit of {MAX_STEPS} commands and keyframes"
                ));
                break;
            }
        }
        Ok(SoundUses { scenes, effects, table_basis, table_origin, warnings, songs })
    }

    fn numbered_effects(&self) -> Result<(Option<Effects>, Basis, String)> {
        if self.fx_banks.is_empty() {
            return Ok((None, Basis::Assumed, "none, since the game has no effect bank".into()));
        }
        let effects = self.effects()?;
        let (basis, origin) = match effects.origin {
            Origin::Found(Some(address)) => {
                (Basis::Detected, format!("the one that `fx find` proposes, at {address}"))
            }
            Origin::Found(None) => (Basis::Detected, "the one that `fx find` proposes".into()),
            Origin::Direct => (Basis::Detected, "none, since the code passes bank numbers".into()),
            _ if effects.has_table => (Basis::Given, "the profile's".into()),
            _ => (Basis::Assumed, "unknown, so game numbers are taken to be bank numbers".into()),
        };
        Ok((Some(effects), basis, origin))
    }

    /// The tracks' own game numbers, unless `decoder` has been told of another song table.
    fn numbered_songs(&self, decoder: &Decoder) -> Result<BTreeMap<u16, Track>> {
        let place = |settings: &Settings| (settings.song_table, settings.song_count);
        let songs: Vec<_> = self.tracks.iter().map(|track| track.song.address).collect();
        let moved = place(decoder.settings()) != place(self.profile.a2m());
        let table = if moved { decoder.song_table(&songs)? } else { None };
        let numbered = self.tracks.iter().flat_map(|track| {
            let numbers = table.as_ref().map_or_else(
                || track.game_numbers.clone(),
                |table| table.game_numbers(track.song.address),
            );
            numbers.into_iter().map(|number| (number, track.clone()))
        });
        Ok(numbered.collect())
    }
}
