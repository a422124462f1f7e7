//! A script or an animation, reduced to its sounds.

use std::collections::BTreeMap;
use std::fmt;

use serde::Serialize;

use crate::a2m::{Action, Command, Keyframe, Object, Reading, Script, Skip};
use crate::fx::{Effects, GameNumber};
use crate::game::Track;
use crate::gax::BankNumber;
use crate::image::Address;

/// A dialogue script or an animation. It displays as `script intro` or `object robot, animation 2`.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Scene {
    /// The name of the script or object in the profile. It may hold any character: see
    /// [`crate::text`].
    pub name: Option<String>,
    /// The address of the script or object.
    pub address: Address,
    /// For an animation, its place in the object's list, from 0.
    pub animation: Option<usize>,
    /// Its length in video frames.
    pub frames: u32,
    /// Its sounds, in order.
    pub uses: Vec<SoundUse>,
    /// What its timing rests on.
    pub readings: Vec<Reading>,
}

impl fmt::Display for Scene {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = self.name.clone().unwrap_or_else(|| self.address.to_string());
        match self.animation {
            Some(index) => write!(f, "object {name}, animation {index}"),
            None => write!(f, "script {name}"),
        }
    }
}

/// What a scene does to the sound.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Sound {
    /// Starts an effect.
    PlayEffect,
    /// Stops an effect.
    StopEffect,
    /// Starts a song, or silence.
    PlayMusic,
    /// Holds the music.
    PauseMusic,
    /// Lets the music go on.
    ResumeMusic,
}

impl Sound {
    /// Whether it is about an effect, and not the music.
    pub(crate) fn is_effect(self) -> bool {
        matches!(self, Self::PlayEffect | Self::StopEffect)
    }
}

impl fmt::Display for Sound {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::PlayEffect => "play effect",
            Self::StopEffect => "stop effect",
            Self::PlayMusic => "play music",
            Self::PauseMusic => "pause music",
            Self::ResumeMusic => "resume music",
        })
    }
}

/// One sound command or trigger. It displays as `frame 70`, with a remark unless it simply plays.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct SoundUse {
    /// The address of the command or keyframe.
    pub address: Address,
    /// The video frame, from the start of the scene.
    pub frame: u32,
    /// What it does.
    pub sound: Sound,
    /// The game's number for the effect or song.
    pub game: Option<u16>,
    /// The effect that this number plays, if any.
    pub bank: Option<BankNumber>,
    /// The [`Track::number`] of the song that this number plays, if any.
    pub song: Option<usize>,
    /// Why it has no effect, if it has none.
    pub skipped: Option<Skip>,
}

impl fmt::Display for SoundUse {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "frame {}", self.frame)?;
        if !matches!(self.sound, Sound::PlayEffect | Sound::PlayMusic) {
            write!(f, ": {}", self.sound)?;
        }
        self.skipped.map_or(Ok(()), |reason| write!(f, " (skipped: {reason})"))
    }
}

/// What the game's numbers stand for.
pub(super) struct Numbers<'a> {
    pub(super) effects: Option<&'a Effects>,
    pub(super) songs: &'a BTreeMap<u16, Track>,
}

impl Numbers<'_> {
    pub(super) fn script_scene(&self, script: &Script) -> Scene {
        Scene {
            name: script.name.clone(),
            address: script.address,
            animation: None,
            frames: script.commands.last().map_or(0, |end| end.frame),
            uses: script.commands.iter().filter_map(|command| self.command_use(command)).collect(),
            readings: script.readings.clone(),
        }
    }

    pub(super) fn animation_scenes(&self, object: &Object) -> Vec<Scene> {
        let scenes = object.animations.iter().enumerate().map(|(index, animation)| Scene {
            name: object.name.clone(),
            address: object.address,
            animation: Some(index),
            frames: animation.frames(),
            uses: animation
                .keyframes
                .iter()
                .filter_map(|keyframe| self.trigger_use(keyframe))
                .collect(),
            readings: object.readings.clone(),
        });
        scenes.collect()
    }

    fn command_use(&self, command: &Command) -> Option<SoundUse> {
        let (sound, game) = match command.action {
            Action::PlayEffect { effect } => (Sound::PlayEffect, Some(effect.into())),
            Action::StopEffect { effect } => (Sound::StopEffect, Some(effect.into())),
            Action::PlayMusic { song } => (Sound::PlayMusic, Some(song.into())),
            Action::MusicUpdates { flag: 0 } => (Sound::PauseMusic, None),
            Action::MusicUpdates { .. } => (Sound::ResumeMusic, None),
            _ => return None,
        };
        Some(SoundUse {
            skipped: command.skipped,
            ..self.resolve(command.address, command.frame, sound, game)
        })
    }

    fn trigger_use(&self, keyframe: &Keyframe) -> Option<SoundUse> {
        let trigger = keyframe.sound?;
        let used =
            self.resolve(keyframe.address, keyframe.start, Sound::PlayEffect, Some(trigger.effect));
        Some(SoundUse { skipped: trigger.muted.then_some(Skip::Muted), ..used })
    }

    fn resolve(&self, address: Address, frame: u32, sound: Sound, game: Option<u16>) -> SoundUse {
        let (bank, song) = match game {
            Some(game) if sound.is_effect() => {
                let bank =
                    |effects: &Effects| effects.table.row(GameNumber(game))?.effect(&effects.bank);
                (self.effects.and_then(bank), None)
            }
            game => (None, game.and_then(|game| self.songs.get(&game)).map(|track| track.number)),
        };
        SoundUse { address, frame, sound, game, bank, song, skipped: None }
    }
}
