//! A game's effects, by its own numbers: the table in force, and a row as driver calls.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use super::{Game, Track};
use crate::cue::Cue;
use crate::engine::{Call, Engine, Flags, Params, Setup};
use crate::error::{Error, Result};
use crate::fx::{Clip, Comparison, Effects, Row, Table, TableDefinition};
use crate::gax::{FRAMES_PER_SECOND, FxBank, Pitch};
use crate::mixer::ExactMixer;
use crate::profile::Profile;

const SECOND: u64 = 60;
/// An effect that still sounds after this long is taken to loop.
const MAX_FRAMES: u64 = 115 * SECOND;
/// How long to wait for a silent effect's sequence to start another sound.
const PATIENCE: u64 = 5 * SECOND;
/// An effect that would sound on for longer after its release is faded out.
const MAX_RELEASE: u64 = 10 * SECOND;
const FADE: u64 = SECOND / 2;
/// The most of one effect that a comparison's page holds.
const MAX_CLIP: u64 = 10 * SECOND;

impl Game {
    /// The first effect bank, with the table in force.
    ///
    /// # Errors
    /// If the game has no effects, or its profile's table cannot be read.
    pub fn effects(&self) -> Result<Effects> {
        let none = || Error::request("there are no sound effects here").in_file(self.location());
        self.effects_in(self.fx_banks.first().ok_or_else(none)?)
    }

    /// One of [`Self::fx_banks`], with the table in force.
    pub fn effects_in(&self, bank: &Arc<FxBank>) -> Result<Effects> {
        Effects::defined(&self.name, bank, self.profile.effects(), &self.image)
            .map_err(|error| error.in_file(self.location()))
    }

    /// Puts a table in force without saving it.
    pub fn use_effect_table(&mut self, table: TableDefinition) {
        self.profile.use_table(table);
    }

    /// Puts the table of a CSV file in force, or that of a profile if the name ends in `.toml`.
    pub fn use_effect_table_file(&mut self, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        let table = if path.extension().is_some_and(|end| end.eq_ignore_ascii_case("toml")) {
            let table = Profile::alone(super::read_profile(path)?)?.effects().clone();
            let none = || Error::request("this profile has no effect table").in_file(path);
            table.read(&self.image).map_err(|error| error.in_file(path))?.ok_or_else(none)?
        } else {
            Table::read_csv(path)?
        };
        self.use_effect_table(table.into());
        Ok(())
    }

    /// The parameters that make effects alone sound as they do in the game, or during one song.
    pub fn effect_params(&self, during: Option<&Track>) -> Params {
        let rates = self.profile.rates();
        let mut params = Params {
            mixing_rate: rates.effects.or(rates.music).map(u32::from),
            ..Params::default()
        };
        if let Some(track) = during {
            let (song, own) = (&track.song, &track.params);
            let fx_rate = own.fx_mixing_rate.or((song.fx_rate != 0).then_some(song.fx_rate.into()));
            params.mixing_rate = fx_rate.or(Some(track.mix_rate().nominal()));
            params.fx_channels = Some(own.fx_channels.unwrap_or(song.fx_voices).max(1));
            params.flags.set(Flags::HALFRATE_FX, song.half_rate_fx);
        }
        params
    }
}

impl Effects {
    /// How long a looping effect is held unless the user says otherwise.
    pub const USUAL_HOLD: Duration = Duration::from_secs(2);

    /// The calls that play a row: `GAX_fx_ex` and, if the row has a volume, `GAX_set_fx_volume`.
    /// Without a `voice`, any is taken and the volume goes to all. A row that plays nothing has none.
    pub fn calls(&self, row: &Row, voice: Option<u32>) -> Vec<Call> {
        let Some(effect) = row.effect(&self.bank) else { return Vec::new() };
        let (id, priority) = (effect.0.into(), row.priority.unwrap_or(0));
        let note = row.note.filter(|&note| note != -1).map(Pitch);
        let volume = row.volume.map(|volume| Call::FxVolume { channel: voice, volume });
        [Call::FxEx { id, channel: voice, priority, note }].into_iter().chain(volume).collect()
    }

    /// The video frames until a row's effect falls silent by itself, or `None` if it loops.
    pub fn frames(&self, row: &Row) -> Option<u64> {
        frames_until_silence(&mut self.started(row)?, MAX_FRAMES)
    }

    /// A row alone, from frame 0. If its effect loops, it is released after `hold`.
    pub fn cue(&self, row: &Row, hold: Duration) -> Cue {
        let mut cue = Cue::new(self.setup());
        self.calls(row, None).into_iter().for_each(|call| cue.push(0, call));
        let Some(mut engine) = self.started(row).filter(|_| self.frames(row).is_none()) else {
            return cue;
        };
        // A stop in the frame of the start would not stop it.
        let release = ((hold.as_secs_f64() * FRAMES_PER_SECOND).round() as u64).max(1);
        let stop = Call::StopFx { channel: None };
        for _ in 0..release.min(MAX_FRAMES) {
            engine.step();
        }
        engine.call(&stop);
        cue.push(release, stop);
        if frames_until_silence(&mut engine, MAX_RELEASE).is_none() {
            let full = u64::from(row.volume.unwrap_or(255).min(255));
            for step in 1..=FADE {
                let volume = (full * (FADE - step) / FADE) as u32;
                cue.push(release.saturating_add(step), Call::FxVolume { channel: None, volume });
            }
        }
        cue
    }

    fn setup(&self) -> Setup {
        Setup::new(None, Some(Arc::clone(&self.bank)))
    }

    /// An engine that has been asked for the row's effect, at full volume.
    fn started(&self, row: &Row) -> Option<Engine> {
        let mut engine = Engine::new(&self.setup()).ok()?;
        if let Some(start) = self.calls(row, None).first() {
            engine.call(start);
        }
        Some(engine)
    }

    fn clip(&self, row: &Row) -> Result<Clip> {
        let cue = self.cue(row, Self::USUAL_HOLD);
        let mut engine = Engine::new(&cue.setup)?;
        let (mut mixer, mut samples) = (ExactMixer::new(&engine)?, Vec::new());
        for frame in 0..self.frames(row).map_or(MAX_CLIP, |frames| MAX_CLIP.min(frames + 1)) {
            for event in cue.events.iter().filter(|event| event.frame == frame) {
                engine.call(&event.call);
            }
            samples.extend_from_slice(mixer.mix(engine.step()).music);
        }
        let end = samples.last().copied();
        samples.truncate(
            samples.iter().rposition(|&sample| Some(sample) != end).map_or(0, |last| last + 1),
        );
        Ok(Clip { rate: engine.rate().nominal(), samples })
    }
}

/// `None` if it still sounds after `limit` frames.
fn frames_until_silence(engine: &mut Engine, limit: u64) -> Option<u64> {
    let (mut frame, mut heard) = (0, 0);
    while frame < heard + PATIENCE && heard <= limit {
        frame += 1;
        if engine.step().soundings().iter().any(|sounding| sounding.level > 0) {
            heard = frame;
        }
    }
    (heard <= limit).then_some(heard)
}

impl Comparison {
    /// One HTML page that needs no other file, with a waveform and a play button for every sound.
    ///
    /// # Errors
    /// As [`ExactMixer::new`].
    pub fn to_html(&self) -> Result<String> {
        self.page(&Effects::clip)
    }
}
