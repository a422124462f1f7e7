//! The calls that a game makes between frames.

use std::sync::Arc;

use super::effect::EffectVoice;
use super::rules::Rules;
use super::sequencer::Sequencer;
use super::voice::IDLE;
use super::{Engine, Flags, Music};
use crate::gax::{Note, Pitch, Song};

/// The highest pitch that [`Call::FxNote`] takes.
const MAX_FX_NOTE: i32 = 3820;
/// What a call that starts an effect returns when it gets no voice.
const REFUSED: i32 = -1;

/// A call to the driver.
///
/// A `channel` of `None` means any voice when starting an effect, and otherwise all of them. A call
/// that names a voice that does not exist does nothing. A volume above 255 counts as 255. Every call
/// works on every version, also where the original lacks it.
#[derive(Debug, Clone)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the fields are the driver's arguments, which each call describes")]
pub enum Call {
    /// `GAX_fx`: plays effect `id` at priority 0, on the voice of lowest priority however high that
    /// is. Returns the voice. From 2.3 an `id` from 256 up is speech, which is refused.
    Fx { id: u16 },
    /// `GAX_fx_ex`: plays an effect unless the voice is busy at a higher priority. Returns the voice,
    /// or -1.
    FxEx { id: u16, channel: Option<u32>, priority: i32, note: Option<Pitch> },
    /// `GAX2_fx` (3.x): as [`Self::FxEx`], with a volume. Without a priority it has the highest.
    FxParams {
        id: u16,
        channel: Option<u32>,
        priority: Option<i32>,
        note: Option<Pitch>,
        volume: Option<u32>,
    },
    /// `GAX_fx_note`: changes the pitch of a playing effect.
    FxNote { channel: u32, note: Pitch },
    /// `GAX_stop_fx`: sends note off.
    StopFx { channel: Option<u32> },
    /// `GAX_fx_status` (3.x): returns the effect that holds the voice, or 0.
    FxStatus { channel: u32 },
    /// `GAX_set_fx_volume`: sets a voice's volume, which outlasts its effect.
    FxVolume { channel: Option<u32>, volume: u32 },
    /// `GAX_set_music_volume`: sets a channel's volume in the song or jingle that is playing.
    MusicVolume { channel: Option<u32>, volume: u32 },
    /// Changes [`Params::volume`](super::Params::volume).
    MasterVolume { volume: u32 },
    /// Changes [`Params::filter_depth`](super::Params::filter_depth).
    FilterDepth { depth: u32 },
    /// Changes [`Params::speed_adjust`](super::Params::speed_adjust).
    SpeedAdjust { frames: i8 },
    /// `GAX_pause` and `GAX_stop`: nothing advances or sounds, but calls still take effect.
    Pause,
    /// `GAX_resume`.
    Resume,
    /// `GAX_pause_music` (3.x): holds the music while effects go on.
    PauseMusic,
    /// `GAX_resume_music` (3.x).
    ResumeMusic,
    /// `GAX2_jingle`: after one silent frame plays `song` once, and then the music goes on.
    Jingle { song: Arc<Song> },
    /// `GAX2_init`: starts up again with another song or with silence, which stops all effects. The
    /// bank, the parameters and the rates stay.
    Start { song: Option<Arc<Song>> },
    /// `GAX_backup_fx` (from 3.03): saves effect voices, so that they can survive [`Self::Start`].
    BackupFx { channel: Option<u32> },
    /// `GAX_restore_fx` (from 3.03): puts saved voices back.
    RestoreFx { channel: Option<u32> },
}

pub(super) fn level(volume: u32) -> u8 {
    u8::try_from(volume).unwrap_or(u8::MAX)
}

/// The item that `channel` names, or all of them for `None`.
fn select<T>(items: impl IntoIterator<Item = T>, channel: Option<u32>) -> impl Iterator<Item = T> {
    (0..)
        .zip(items)
        .filter(move |(index, _)| channel.is_none_or(|named| named == *index))
        .map(|(_, item)| item)
}

impl Engine {
    /// Makes a call, and gives back the driver's return value where there is one.
    ///
    /// A song of the other GAX generation cannot be a jingle or be started, and is ignored.
    pub fn call(&mut self, call: &Call) -> Option<i32> {
        self.drop_finished_jingle();
        match *call {
            Call::Fx { id: 256.. } if self.rules.has_speech => Some(REFUSED),
            Call::Fx { id } => Some(self.start_effect(None, i32::MAX, |effect, rules| {
                effect.ask(id as u8, 0, None, rules)
            })),
            Call::FxEx { id, channel, priority, note } => {
                Some(self.start_effect(channel, priority, |effect, rules| {
                    effect.ask(id as u8, priority, note, rules)
                }))
            }
            Call::FxParams { id, channel, priority, note, volume } => {
                let priority = priority.unwrap_or(i32::MAX);
                Some(self.start_effect(channel, priority, |effect, rules| {
                    effect.ask(id as u8, priority, note, rules);
                    effect.request.level = volume.map_or(u8::MAX, level);
                }))
            }
            Call::FxStatus { channel } => {
                let busy = self
                    .effects
                    .get(channel as usize)
                    .filter(|effect| effect.voice.priority != IDLE);
                Some(busy.map_or(0, |effect| effect.last_id.into()))
            }
            _ => {
                self.change_state(call);
                None
            }
        }
    }

    /// Takes the voice of lowest priority, and among equals the last.
    fn start_effect(
        &mut self,
        channel: Option<u32>,
        limit: i32,
        ask: impl FnOnce(&mut EffectVoice, Rules),
    ) -> i32 {
        let candidates = select((0..).zip(&mut self.effects), channel);
        let chosen = candidates.min_by_key(|(index, effect)| (effect.voice.priority, -index));
        chosen.filter(|(_, effect)| effect.voice.priority <= limit).map_or(
            REFUSED,
            |(index, effect)| {
                ask(effect, self.rules);
                index
            },
        )
    }

    fn change_state(&mut self, call: &Call) {
        match *call {
            Call::FxNote { channel, note: Pitch(note @ 0..=MAX_FX_NOTE) } => {
                for effect in
                    select(&mut self.effects, Some(channel)).filter(|it| it.voice.instrument != 0)
                {
                    effect.voice.note_pitch = note as i16;
                    effect.unfixed = self.rules.fine_requests;
                }
            }
            Call::StopFx { channel } => {
                select(&mut self.effects, channel)
                    .for_each(|effect| effect.request.note = Note::OFF);
            }
            Call::FxVolume { channel, volume } => {
                select(&mut self.effects, channel)
                    .for_each(|effect| effect.voice.user_level = level(volume));
            }
            Call::MusicVolume { channel, volume } => {
                select(self.current_mut().voices_mut(), channel)
                    .for_each(|voice| voice.user_level = level(volume));
            }
            Call::MasterVolume { volume } => self.master_volume = level(volume),
            Call::FilterDepth { depth } => self.filter_depth = level(depth),
            Call::SpeedAdjust { frames } => self.speed_adjust = frames,
            Call::Pause => self.paused = true,
            Call::Resume => self.paused = false,
            Call::PauseMusic => self.music = Music::Held,
            Call::ResumeMusic => self.music = Music::On,
            Call::Jingle { ref song } => self.start_jingle(song),
            Call::Start { ref song } => self.restart(song.clone()),
            Call::BackupFx { channel } => {
                for (saved, effect) in select(self.backup.iter_mut().zip(&self.effects), channel) {
                    *saved = Some(effect.clone());
                }
            }
            Call::RestoreFx { channel } => {
                for (saved, effect) in select(self.backup.iter().zip(&mut self.effects), channel) {
                    *effect = saved.as_ref().unwrap_or(effect).clone();
                }
            }
            Call::Fx { .. }
            | Call::FxEx { .. }
            | Call::FxParams { .. }
            | Call::FxStatus { .. }
            | Call::FxNote { .. } => {}
        }
    }

    fn start_jingle(&mut self, song: &Arc<Song>) {
        if self.startup.params.flags.contains(Flags::NO_JINGLES)
            || song.driver.generation() != self.generation()
        {
            return;
        }
        self.jingle = Some(Sequencer::new(Arc::clone(song), true));
        self.music = Music::Starting;
        self.paused = false;
        self.latest_taps = song.reverb.taps;
    }

    fn restart(&mut self, song: Option<Arc<Song>>) {
        let song = song.unwrap_or_else(|| {
            let old = &self.song.song;
            let mut silent = Song::silent(old.driver.clone());
            silent.fx_voices = old.fx_voices;
            Arc::new(silent)
        });
        if song.driver.generation() != self.generation() {
            return;
        }
        let fresh = Self::start(self.startup.clone(), song);
        let mut backup = std::mem::take(&mut self.backup);
        backup.resize(backup.len().max(fresh.backup.len()), None);
        let Self { muted_channels, frames_played, epoch, .. } = *self;
        *self =
            Self { backup, muted_channels, frames_played, epoch: epoch.wrapping_add(1), ..fresh };
    }
}
