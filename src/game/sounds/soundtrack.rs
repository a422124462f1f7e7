//! A scene as timed driver calls.

use std::collections::BTreeMap;

use super::{Scene, Sound, SoundUse, SoundUses};
use crate::cue::Cue;
use crate::engine::{Call, Engine, Setup};
use crate::error::{Error, Result};
use crate::fx::{Effects, GameNumber, Row};
use crate::game::{Game, Track};

/// About an hour.
const MAX_FRAMES: u64 = 216_000;
const MAX_SOUNDS: usize = 1 << 15;
/// After the scene, the music fades in this many steps of this many frames: about two seconds.
const FADE_STEPS: u32 = 32;
const FADE_STEP_FRAMES: u64 = 4;
const FULL_VOLUME: u32 = 255;

impl Game {
    /// The soundtrack of one of the scenes in `uses`, played `passes` times in a row.
    ///
    /// The first song sets the mixing rate. After the scene the music fades, effects that loop are
    /// released, and the others ring out.
    pub fn scene_cue(&self, uses: &SoundUses, scene: &Scene, passes: u32) -> Result<Cue> {
        let pass_frames = u64::from(scene.frames.max(1));
        let end = pass_frames * u64::from(passes);
        if end > MAX_FRAMES {
            return Err(Error::limit(format!(
                "{scene} would take {end} frames, which is over the limit of {MAX_FRAMES}"
            )));
        }
        if scene.uses.len().saturating_mul(passes as usize) > MAX_SOUNDS {
            return Err(Error::limit(format!(
                "{scene} would be over the limit of {MAX_SOUNDS} sounds"
            )));
        }
        let running = scene.uses.iter().filter(|used| used.skipped.is_none());
        let songs: Vec<_> = running.clone().filter_map(|used| uses.track_of(used)).collect();
        let mut stage = Stage::new(self.scene_setup(uses, &songs), uses)?;
        for start in (0..end).step_by(pass_frames as usize) {
            running.clone().for_each(|used| stage.perform(start + u64::from(used.frame), used));
        }
        Ok(stage.finish(end))
    }

    /// The first song settles the rates, so the driver starts with it even if it comes in later.
    fn scene_setup(&self, uses: &SoundUses, songs: &[&Track]) -> Setup {
        let mut setup = songs.first().map_or_else(Setup::default, |first| first.setup());
        setup.fx_bank = uses.effects.as_ref().map(|effects| effects.bank.clone());
        if songs.is_empty()
            && let Some(effects) = &uses.effects
        {
            setup.params = effects.params.clone();
        }
        // One count for the whole scene, so that a change of song drops no effect.
        // A scene without a song plays over whichever the game has on.
        let count = |track: &Track| track.song.fx_voices.max(1);
        let voices = songs.iter().copied().map(count).max();
        let voices = voices.or_else(|| self.tracks.iter().map(count).max());
        setup.params.fx_channels = setup.params.fx_channels.or(voices);
        setup
    }
}

impl SoundUses {
    fn track_of(&self, used: &SoundUse) -> Option<&Track> {
        self.songs.get(&used.game.filter(|_| used.sound == Sound::PlayMusic)?)
    }
}

/// Builds a cue while running it, since the driver stops effects by voice and scripts by number.
struct Stage<'a> {
    uses: &'a SoundUses,
    cue: Cue,
    engine: Engine,
    /// The row that each voice was last given.
    voices: BTreeMap<u32, &'a Row>,
    has_music: bool,
}

impl<'a> Stage<'a> {
    fn new(setup: Setup, uses: &'a SoundUses) -> Result<Self> {
        let (engine, has_song) = (Engine::new(&setup)?, setup.song.is_some());
        let mut stage =
            Self { uses, cue: Cue::new(setup), engine, voices: BTreeMap::new(), has_music: false };
        if has_song {
            stage.call(0, Call::Start { song: None });
        }
        Ok(stage)
    }

    fn call(&mut self, frame: u64, call: Call) -> Option<i32> {
        while self.engine.frames_played() < frame {
            self.engine.step();
        }
        let returned = self.engine.call(&call);
        self.cue.push(frame, call);
        returned
    }

    fn perform(&mut self, frame: u64, used: &SoundUse) {
        let game = GameNumber(used.game.unwrap_or_default());
        match (used.sound, &self.uses.effects) {
            (Sound::PlayEffect, Some(effects)) => _ = self.play_effect(frame, effects, game),
            (Sound::PlayEffect, None) => {}
            (Sound::StopEffect, _) => self.stop_effects(frame, |row| row.game == game),
            (Sound::PlayMusic, _) => self.play_music(frame, self.uses.track_of(used)),
            (Sound::PauseMusic, _) => _ = self.call(frame, Call::PauseMusic),
            (Sound::ResumeMusic, _) => _ = self.call(frame, Call::ResumeMusic),
        }
    }

    /// `None` if the row plays nothing, or the driver has no voice for it.
    fn play_effect(&mut self, frame: u64, effects: &'a Effects, game: GameNumber) -> Option<()> {
        let row = effects.table.row(game)?;
        let wanted = row.voice.and_then(|voice| voice.try_into().ok());
        let start = effects.calls(row, wanted).into_iter().next()?;
        let voice = self.call(frame, start)?.try_into().ok()?;
        // A voice's volume outlasts its effect.
        let earlier = self.voices.insert(voice, row).and_then(|earlier| earlier.volume);
        if let Some(volume) = row.volume.or(earlier.and(Some(FULL_VOLUME))) {
            self.call(frame, Call::FxVolume { channel: Some(voice), volume });
        }
        Some(())
    }

    fn stop_effects(&mut self, frame: u64, stops: impl Fn(&Row) -> bool) {
        for (voice, _) in self.voices.clone().into_iter().filter(|(_, row)| stops(row)) {
            self.call(frame, Call::StopFx { channel: Some(voice) });
        }
    }

    fn play_music(&mut self, frame: u64, track: Option<&Track>) {
        let start = Call::Start { song: track.map(|track| track.song.clone()) };
        self.has_music = track.is_some();
        if self.voices.is_empty() {
            self.call(frame, start);
            return;
        }
        for call in [Call::BackupFx { channel: None }, start, Call::RestoreFx { channel: None }] {
            self.call(frame, call);
        }
    }

    fn finish(mut self, mut frame: u64) -> Cue {
        let steps = if self.has_music { FADE_STEPS } else { 0 };
        for step in (0..steps).rev() {
            frame += FADE_STEP_FRAMES;
            self.call(
                frame,
                Call::MusicVolume { channel: None, volume: FULL_VOLUME * step / FADE_STEPS },
            );
        }
        if let Some(effects) = &self.uses.effects {
            // The driver ignores a stop in the frame of the start.
            self.stop_effects(frame + 1, |row| effects.frames(row).is_none());
        }
        self.call(frame + 1, Call::PauseMusic);
        self.cue
    }
}
